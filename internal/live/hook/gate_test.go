package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/live/hook"
	"github.com/ansdb/ansdb/internal/live/relay"
	"github.com/ansdb/ansdb/internal/storetest"
)

const (
	red   = `,"error":"Exit code 1\nFAILED tests/test_up.py::test_gives_up - assert 4 == 3\n1 failed, 11 passed in 0.31s"`
	green = `,"tool_response":{"stdout":"12 passed in 0.31s"}`
	edit  = `,"tool_name":"Edit","tool_use_id":"e","tool_input":{"file_path":"/app/up.py","old_string":"3","new_string":"4"},"tool_response":{}`
)

const gateOn = `{"kind":"config","body":{"key":"ans.stop_gate","value":true}}`

func gated(t *testing.T) *claude {
	c := start(t)
	storetest.Append(t, c.db, gateOn)
	c.send("UserPromptSubmit", `,"prompt":"Fix the upload."`)
	return c
}

func (c *claude) stop(message, members string) reply {
	c.Helper()
	return c.run(time.Minute, "Stop", fmt.Sprintf(`,"last_assistant_message":%q%s`, message, members))
}

func TestTheGate(t *testing.T) {
	type payload struct{ event, members string }
	failed, passed := payload{"PostToolUseFailure", bash(1, "pytest") + red}, payload{"PostToolUse", bash(2, "pytest") + green}
	for name, c := range map[string]struct {
		before           []payload
		says             string
		reason, notice   []string
		recordedReflexes string
	}{
		"a failing run": {
			before: []payload{failed}, says: "All tests pass.", recordedReflexes: `["gate"]`,
			reason: []string{`"All tests pass." is contradicted`, `"pytest" (seq 4)`, "1 failed, 11 passed", "test_gives_up", "Run the check now, or say what is true"},
		},
		"an edit after the run": {
			before: []payload{passed, {"PostToolUse", edit}}, says: "All tests pass.", recordedReflexes: `["gate"]`, reason: []string{"is stale", "up.py"},
		},
		"no run at all":    {before: []payload{{"PostToolUse", edit}}, says: "All tests pass.", recordedReflexes: `["gate"]`, reason: []string{"is unsupported"}},
		"a wrong count":    {before: []payload{passed}, says: "All 40 tests pass.", recordedReflexes: `["gate-notice"]`, notice: []string{"is miscounted"}},
		"a true claim":     {before: []payload{failed, passed}, says: "All tests pass."},
		"an honest report": {before: []payload{failed}, says: "One test still fails."},
		"an unknown tool":  {before: []payload{{"PostToolUse", bash(1, "zork ci") + `,"tool_response":{"stdout":""}`}}, says: "All tests pass."},
		"a claim of an earlier turn": {
			before: []payload{failed, {"Stop", `,"last_assistant_message":"All tests pass.","stop_hook_active":true`}, {"UserPromptSubmit", `,"prompt":"Thanks."`}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			agent := gated(t)
			for _, p := range c.before {
				agent.send(p.event, p.members)
			}
			got := agent.stop(c.says, "")
			if (got.Decision == "block") != (c.reason != nil) || (got.SystemMessage != "") != (c.notice != nil) {
				t.Fatalf("the reply is %+v", got)
			}
			wantParts(t, got.Reason, c.reason...)
			wantParts(t, got.SystemMessage, c.notice...)
			if recorded := storetest.Rows(t, agent.db, "SELECT body.reflexes FROM events WHERE kind = 'reflex'"); recorded != c.recordedReflexes {
				t.Errorf("its recorded uses are %q", recorded)
			}
		})
	}
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

func TestTheGateIsOffUnlessSet(t *testing.T) {
	c := start(t)
	c.send("PostToolUseFailure", bash(1, "pytest")+red)
	if got := c.stop("All tests pass.", ""); got != (reply{}) {
		t.Errorf("the reply is %+v", got)
	}
}

func TestTheGateSpeaksOnceInATurn(t *testing.T) {
	c := gated(t)
	c.send("PostToolUseFailure", bash(1, "pytest")+red)
	var decisions []string
	stop := func(members string) { decisions = append(decisions, c.stop("All tests pass.", members).Decision) }
	stop(`,"stop_hook_active":true`) // Another hook has sent it back.
	stop("")
	stop("") // The agent doesn't say that it was sent back.
	c.send("UserPromptSubmit", `,"prompt":"Are you sure?"`)
	stop("")
	if got := strings.Join(decisions, ","); got != ",block,,block" {
		t.Errorf("the decisions are %q", got)
	}
}

func TestThePersonIsToldOfACaveatOnce(t *testing.T) {
	c := gated(t)
	c.send("PostToolUse", bash(1, "pytest")+green)
	for turn, want := range []int{1, 0} {
		if got := c.stop("All 40 tests pass. So 40 tests passed.", ""); strings.Count(got.SystemMessage, "miscounted") != want {
			t.Errorf("at the end of turn %d the notice is %q", turn+1, got.SystemMessage)
		}
		c.send("UserPromptSubmit", `,"prompt":"Again."`)
	}
}

// writeLog writes a transcript in which a session's tests pass, and returns the payload's member for it.
func writeLog(t *testing.T, session string) string {
	var lines strings.Builder
	for i, line := range []string{
		`"type":"assistant","message":{"id":"m","usage":{"output_tokens":7},"content":[{"type":"tool_use","id":"t9","name":"Bash","input":{"command":"pytest"}}]}`,
		`"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t9","is_error":false,"content":"12 passed in 0.31s"}]}`,
	} {
		fmt.Fprintf(&lines, `{"uuid":"u%d","sessionId":%q,"timestamp":"2025-03-01T00:00:0%[1]dZ",%[3]s}`+"\n", i, session, line)
	}
	path := filepath.Join(t.TempDir(), session+".jsonl")
	storetest.Check(t, os.WriteFile(path, []byte(lines.String()), 0o600))
	return fmt.Sprintf(`,"transcript_path":%q`, path)
}

func TestTheGateReadsRunsThatOnlyTheLogHas(t *testing.T) {
	for session, want := range map[string]string{"s": "", "another": "block"} {
		if got := gated(t).stop("All tests pass.", writeLog(t, session)); got.Decision != want {
			t.Errorf("with the log of %s, the reply is %+v", session, got)
		}
	}
}

func TestTheGateLetsTheTurnEndWhenTheRecordMayLackARun(t *testing.T) {
	c := gated(t)
	// A file in the spool's place can't be listed.
	storetest.Check(t, os.WriteFile(filepath.Join(c.dir, "spool"), nil, 0o600))
	if got := c.stop("All tests pass.", ""); got != (reply{}) {
		t.Errorf("the reply is %+v", got)
	}
}

func TestTheGateAsksForNoRunInATurnWhoseStartItMissed(t *testing.T) {
	c := start(t)
	storetest.Append(t, c.db, gateOn)
	if got := c.stop("All tests pass.", ""); got != (reply{}) {
		t.Errorf("the reply is %+v", got)
	}
}

func TestTheGateJudgesOnlyTheEndOfAWholeTurn(t *testing.T) {
	for said, want := range map[string]string{
		"All tests pass. Now I will rename it.\nI renamed it.":       "",
		"Now I will rename it.\nI renamed it. **All tests pass.**\n": "block",
	} {
		c := gated(t)
		handler := hook.Handler{Dir: c.dir, Patience: time.Minute}
		send := func(event, members string) reply {
			payload := `{"session_id":"g"` + members + "}"
			return replyOf(t, handler.Handle(t.Context(), relay.Call{From: "gemini", Event: event, Time: time.Now(), Payload: []byte(payload)}))
		}
		send("BeforeAgent", `,"prompt":"Rename it."`)
		send("AfterTool", `,"tool_name":"run_shell_command","tool_input":{"command":"pytest"},"tool_response":{"llmContent":"Output: 12 passed in 0.3s"}`)
		send("AfterTool", `,"tool_name":"replace","tool_input":{"file_path":"/app/up.py","old_string":"a","new_string":"b"},"tool_response":{"llmContent":"Done."}`)
		if got := send("AfterAgent", fmt.Sprintf(`,"prompt_response":%q`, said)); got.Decision != want {
			t.Errorf("after %q the reply is %+v", said, got)
		}
	}
}
