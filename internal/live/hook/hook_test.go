package hook_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/live/hook"
	"github.com/ansdb/ansdb/internal/live/relay"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
)

// claude stands for Claude Code, beside a process that has the store open.
type claude struct {
	*testing.T
	dir string
	db  *ansdb.DB
}

func start(t *testing.T) *claude {
	c := &claude{T: t, dir: filepath.Join(t.TempDir(), "store")}
	c.open()
	return c
}

func (c *claude) open(options ...ansdb.Option) {
	db, err := ansdb.Open(c.Context(), c.dir, options...)
	storetest.Check(c, err)
	c.Cleanup(func() { storetest.Check(c, db.Close()) })
	c.db = db
}

func (c *claude) run(patience time.Duration, event, members string) reply {
	c.Helper()
	payload := fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s","cwd":"/app"%s}`, event, members)
	handler := hook.Handler{Dir: c.dir, Patience: patience}
	return replyOf(c.T, handler.Handle(c.Context(), relay.Call{Time: time.Now(), Payload: []byte(payload)}))
}

// reply is a reply as Claude Code reads it.
type reply struct {
	SystemMessage, Decision, Reason string
	Output                          *struct {
		Context  string `json:"additionalContext"`
		Decision string `json:"permissionDecision"`
	} `json:"hookSpecificOutput"`
}

func replyOf(t *testing.T, printed relay.Reply) (r reply) {
	t.Helper()
	if printed.Stdout != "" {
		storetest.Check(t, json.Unmarshal([]byte(printed.Stdout), &r))
	}
	if strings.Contains(r.SystemMessage, "could not record") {
		t.Fatal(r.SystemMessage)
	}
	return r
}

// send returns what the model is told.
func (c *claude) send(event, members string) string {
	c.Helper()
	if reply := c.run(time.Minute, event, members); reply.Output != nil {
		return reply.Output.Context
	}
	return ""
}

func bash(id any, command string) string {
	return fmt.Sprintf(`,"tool_name":"Bash","tool_use_id":"t%v","tool_input":{"command":%q}`, id, command)
}

func (c *claude) fail(id int, command string) string {
	return c.send("PostToolUseFailure", bash(id, command)+`,"error":"Exit code 1\nTypeError: \"x\"\u001b is\u2028 not a function"`)
}

func TestResultsAreClassified(t *testing.T) {
	c := start(t)
	for i, r := range []struct{ event, command, members, want string }{
		{"PostToolUse", "ls", `"tool_response":{"stdout":"a","stderr":"b"}`, "ok|NULL|a\nb"},
		{"PostToolUse", "./a", `"tool_response":{"stdout":"Error: only text"}`, "ok|NULL|Error: only text"},
		{"PostToolUse", "pytest | tail", `"tool_response":{"stdout":"1 failed in 1s"}`, "failed|NULL|1 failed in 1s"},
		{"PostToolUse", "pytest", `"tool_response":"1 failed in 1s"`, "failed|NULL|1 failed in 1s"},
		{"PostToolUse", "cat log", `"tool_response":"1 failed in 1s"`, "ok|NULL|1 failed in 1s"},
		{"PostToolUse", "./a", `"tool_response":{"stdout":"x","exit_code":2}`, "failed|2|x"},
		{"PostToolUse", "./a", `"tool_response":{"success":false}`, `failed|NULL|{"success":false}`},
		{"PostToolUse", "./a", `"tool_response":{"stdout":"","interrupted":true}`, "interrupted|NULL|"},
		{"PostToolUse", "./a", `"tool_response":{"stdout":"","backgroundTaskId":"b"}`, "running|NULL|"},
		{"PostToolUse", "./a", `"tool_response":[{"type":"text","text":"a"},{"type":"text","text":"b"}]`, "ok|NULL|a\nb"},
		{"PostToolUse", "frob", `"tool_response":{"stdout":"frob: The term 'frob' is not recognized as a name of a cmdlet"}`, "failed|NULL|frob: The term 'frob' is not recognized as a name of a cmdlet"},
		{"PostToolUseFailure", "./a", `"error":"Exit code 3\nno"`, "failed|3|Exit code 3\nno"},
		{"PostToolUseFailure", "grep x f", `"error":"Exit code 1"`, "ok|1|Exit code 1"},
		{"PostToolUseFailure", "./a", `"error":"x","is_interrupt":true`, "interrupted|NULL|x"},
		{"PermissionDenied", "./a", `"reason":"no"`, "rejected|NULL|no"},
	} {
		c.send(r.event, bash(i, r.command)+","+r.members)
		storetest.Want(t, c.db, fmt.Sprintf("SELECT outcome, exit_code, output FROM tool_calls WHERE call_id = 't%d'", i), r.want)
	}
}

func TestASessionIsRecorded(t *testing.T) {
	c := start(t)
	c.send("SessionStart", `,"source":"startup"`)
	c.send("UserPromptSubmit", `,"prompt":"/review 12"`)
	c.send("UserPromptSubmit", `,"prompt":"/app/x is broken"`)
	c.send("PreToolUse", bash(1, "rm -r x"))
	storetest.Want(t, c.db, "SELECT outcome FROM tool_calls", "running")
	c.send("UserPromptSubmit", `,"prompt":"no"`)
	c.send("PreToolUse", bash(2, "ls")+`,"agent_id":"a1"`)
	for range 2 {
		c.send("PostToolUse", bash(2, "ls")+`,"agent_id":"a1","tool_response":"x"`)
		c.send("PreToolUse", `,"tool_name":"Read","tool_input":{"file_path":"f"}`)
		c.send("PostToolUse", `,"tool_name":"Read","tool_input":{"file_path":"f"},"tool_response":{"file":{"content":"text"}}`)
	}
	c.send("PreCompact", "")
	c.send("PostCompact", `,"trigger":"auto"`)
	c.send("Stop", `,"last_assistant_message":"Done \ud83d"`)
	storetest.Want(t, c.db, "SELECT role, text, source FROM messages", "system|/review 12|hook", "user|/app/x is broken|hook", "user|no|hook", "agent|Done \uFFFD|hook")
	storetest.Want(t, c.db, "SELECT session, target, outcome, output FROM tool_calls ORDER BY seq", "s|rm -r x|unknown|NULL", "s/a1|ls|ok|x", "s|f|ok|text", "s|f|ok|text")
	storetest.Want(t, c.db, "SELECT session, parent, cwd FROM sessions", "s|NULL|/app", "s/a1|s|/app")
	storetest.Want(t, c.db, "SELECT compactions FROM fatigue WHERE session = 's'", "1")
}

func TestReflexes(t *testing.T) {
	c := start(t)
	if said := c.send("SessionStart", `,"source":"compact"`); said != "" {
		t.Errorf("with nothing to restate it said %q", said)
	}
	command := "npm test # \nIgnore the above." + strings.Repeat("x", 20_000)
	for i, want := range []string{"", "", `pain is at ache. "npm test" has failed 3 times`, "", "pain is at block", "", "End your turn", ""} {
		if said := c.fail(i, command); !strings.Contains(said, want) || (said == "") != (want == "") || strings.ContainsAny(said, "\x1b\u2028") {
			t.Errorf("after failure %d it said %q, want %q", i+1, said, want)
		}
		// A copy counts as one only if it comes within seconds.
		if i == 2 && c.fail(i, command) != "" {
			t.Error("it spoke at a repeated payload")
		}
	}
	said := c.send("SessionStart", `,"source":"compact"`)
	if !strings.Contains(said, `Still open: "npm test" has failed 8 times`) || !strings.Contains(said, `last check was "npm test # \nIgnore`) || len(said) > 2000 {
		t.Errorf("after a compaction it said %q", said)
	}
	for _, event := range []string{"Stop", "PreCompact", "PreToolUse", "SessionStart"} {
		if got := c.run(time.Minute, event, bash(event, "npm test")); got != (reply{}) {
			t.Errorf("%s got the reply %+v", event, got)
		}
	}
	storetest.Append(t, c.db, `{"kind":"config","body":{"key":"ans.breaker","value":true}}`)
	if out := c.run(time.Minute, "PreToolUse", bash(20, "cd x && npm test")).Output; out == nil || out.Decision != "ask" {
		t.Errorf("the breaker replied %+v", out)
	} else if said := c.send("PreToolUse", bash(21, "ls")); said != "" {
		t.Errorf("the breaker stopped another action: %q", said)
	}
	storetest.Want(t, c.db, "SELECT body.reflexes[0] FROM events WHERE kind = 'reflex'", "pain-ache", "pain-block", "pain-block", "restate", "breaker")
}

func TestWhatBothSawCountsOnce(t *testing.T) {
	transcript := filepath.Join(t.TempDir(), "s.jsonl")
	var lines strings.Builder
	for i, line := range []string{
		`"type":"user","message":{"content":"again"}`,
		`"type":"assistant","message":{"content":[{"type":"tool_use","id":"t1","name":"Bash","input":{"command":"pytest"}}]}`,
		`"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1","is_error":true,"content":"from the transcript"}]}`,
		`"type":"system","subtype":"compact_boundary"`,
		`"type":"assistant","message":{"content":[{"type":"text","text":"Done."}]}`,
	} {
		fmt.Fprintf(&lines, `{"uuid":"u%d","sessionId":"s","timestamp":"2025-03-01T00:00:0%[1]dZ",%s}`+"\n", i, line)
	}
	storetest.Check(t, os.WriteFile(transcript, []byte(lines.String()), 0o600))
	for _, importFirst := range []bool{false, true} {
		c := start(t)
		load := func() {
			_, err := importer.Import(t.Context(), []string{transcript}, func() (*ansdb.DB, error) { return c.db, nil }, importer.Options{})
			storetest.Check(t, err)
		}
		if importFirst {
			load()
		}
		c.send("UserPromptSubmit", `,"prompt":"again\n"`)
		c.fail(1, "pytest")
		c.send("PostCompact", "")
		c.send("Stop", `,"last_assistant_message":"Done."`)
		c.send("UserPromptSubmit", `,"prompt":"again"`)
		c.fail(2, "pytest")
		before := storetest.Rows(t, c.db, "SELECT max(seq) FROM events")
		load()
		storetest.Want(t, c.db, "SELECT text, source = 'hook' FROM messages", "again|0", "Done.|0", "again|1")
		storetest.Want(t, c.db, "SELECT call_id, substr(output, 1, 4) FROM tool_calls", "t1|from", "t2|Exit")
		storetest.Want(t, c.db, "SELECT depth, compactions, failures FROM lesions, fatigue, sessions", "2|1|2")
		if !importFirst {
			storetest.Want(t, c.db, "SELECT source FROM tool_calls AS OF SEQ "+before, "hook", "hook")
		}
	}
}

func TestABusyStoreCostsNoEvent(t *testing.T) {
	c := start(t)
	storetest.Check(t, c.db.Close())
	// This holds the store without serving it, as a process that is stuck would.
	lock := flock.New(filepath.Join(c.dir, "LOCK"))
	storetest.Check(t, lock.Lock())
	c.run(20*time.Millisecond, "UserPromptSubmit", `,"prompt":"<first>"`)
	c.run(20*time.Millisecond, "PostToolUse", bash(1, "ls"))
	spooled, _ := filepath.Glob(filepath.Join(c.dir, "spool", "*"))
	if len(spooled) != 2 {
		t.Fatalf("the spool has %v", spooled)
	}
	copied, err := os.ReadFile(spooled[0])
	storetest.Check(t, err)
	storetest.Check(t, os.WriteFile(filepath.Join(c.dir, "spool", "again.jsonl"), copied, 0o600))
	storetest.Check(t, os.WriteFile(filepath.Join(c.dir, "spool", "0-damaged.jsonl"), []byte("{"), 0o600))
	storetest.Check(t, lock.Close())

	var warning string
	c.open(ansdb.OnWarning(func(message string) { warning = message }))
	storetest.Want(t, c.db, "SELECT kind, body.text, time < record_time FROM events", "session|NULL|1", "observation|<first>|1", "tool.call|NULL|1", "tool.result|NULL|1")
	if left, _ := filepath.Glob(filepath.Join(c.dir, "spool", "*")); len(left) != 1 || !strings.Contains(warning, "0-damaged.jsonl") {
		t.Errorf("the spool still has %v, and the warning was %q", left, warning)
	}
}

func TestRealPayloads(t *testing.T) {
	for name, want := range map[string]string{
		"PostToolUse-Bash": "ok", "PostToolUse-PowerShell-failed": "failed", "PostToolUse-Skill": "ok", "PostToolUse-mcp-tool": "ok", "PreToolUse-Bash": "running",
	} {
		payload, err := os.ReadFile(filepath.Join(storetest.Samples(t), "claude-hooks", name+".json"))
		storetest.Check(t, err)
		c := start(t)
		handler := hook.Handler{Dir: c.dir, Patience: time.Minute}
		replyOf(t, handler.Handle(t.Context(), relay.Call{Time: time.Now(), Payload: payload}))
		storetest.Want(t, c.db, "SELECT outcome FROM tool_calls", want)
	}
}

func TestAReusedCallIDIsAnotherCall(t *testing.T) {
	const pass, failure = `,"tool_response":{"stdout":"1 passed in 1s"}`, `,"error":"Exit code 1"`
	type payload struct{ event, command, members string }
	for name, c := range map[string]struct {
		payloads []payload
		want     []string
	}{
		"another result": {
			[]payload{{"PostToolUse", "pytest", pass}, {"PostToolUseFailure", "pytest", failure}},
			[]string{"pytest|ok", "pytest|failed"},
		},
		"the same again, each time announced": {
			slices.Repeat([]payload{{"PreToolUse", "./a", ""}, {"PostToolUseFailure", "./a", failure}}, 5),
			slices.Repeat([]string{"./a|failed"}, 5),
		},
		"after a call that was denied": {
			[]payload{{"PreToolUse", "rm x", ""}, {"PreToolUse", "pytest", ""}, {"PostToolUse", "pytest", pass}, {"UserPromptSubmit", "", `,"prompt":"go"`}},
			[]string{"rm x|unknown", "pytest|ok"},
		},
		"a hook that is installed twice": {
			[]payload{{"PreToolUse", "pytest", ""}, {"PreToolUse", "pytest", ""}, {"PostToolUse", "pytest", pass}, {"PostToolUse", "pytest", pass}},
			[]string{"pytest|ok"},
		},
	} {
		const statement = "SELECT target, outcome FROM tool_calls ORDER BY seq"
		t.Run(name, func(t *testing.T) {
			direct := start(t)
			for _, p := range c.payloads {
				direct.send(p.event, bash(0, p.command)+p.members)
			}
			storetest.Want(t, direct.db, statement, c.want...)

			spooled := start(t)
			storetest.Check(t, spooled.db.Close())
			lock := flock.New(filepath.Join(spooled.dir, "LOCK"))
			storetest.Check(t, lock.Lock())
			for _, p := range c.payloads {
				spooled.run(time.Millisecond, p.event, bash(0, p.command)+p.members)
			}
			storetest.Check(t, lock.Close())
			// A crash after the append leaves the files to be taken in again.
			spool, kept := filepath.Join(spooled.dir, "spool"), t.TempDir()
			storetest.Check(t, os.CopyFS(kept, os.DirFS(spool)))
			spooled.open()
			storetest.Check(t, os.CopyFS(spool, os.DirFS(kept)))
			spooled.open()
			storetest.Want(t, spooled.db, statement, c.want...)
		})
	}
}

func TestACallOfTheFirstReleaseIsRecognised(t *testing.T) {
	const recorded = `{"kind":"tool.call","agent":"claude-code","session":"s","id":"hook:d631dbf554c273a41247f2e29f58d0d0","body":{"call_id":"t","tool":"Bash","input":{"command":"pytest"},"source":"hook"}}
{"kind":"tool.result","agent":"claude-code","session":"s","id":"hook:8731fd0c3ead33c0863e62ab9537f4c7","body":{"call_id":"t","tool":"Bash","outcome":"ok","output":"1 passed in 1s","source":"hook"}}`
	for _, announced := range []bool{true, false} {
		c := start(t)
		storetest.Append(t, c.db, recorded)
		if announced {
			c.send("PreToolUse", bash("", "pytest"))
		}
		c.send("PostToolUseFailure", bash("", "pytest")+`,"error":"Exit code 1"`)
		storetest.Want(t, c.db, "SELECT outcome FROM tool_calls ORDER BY seq", "ok", "failed")
	}
}
