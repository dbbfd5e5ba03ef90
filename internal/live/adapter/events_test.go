package adapter_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/live/hook"
	"github.com/ansdb/ansdb/internal/live/relay"
	"github.com/ansdb/ansdb/internal/storetest"
)

// recorder is a store with its hook, and a clock that gains a second at each payload.
type recorder struct {
	*testing.T
	db      *ansdb.DB
	handler *hook.Handler
	now     time.Time
}

var epoch = time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)

func newRecorder(t *testing.T) *recorder {
	db := storetest.Open(t)
	return &recorder{t, db, &hook.Handler{Dir: filepath.Join(t.TempDir(), "store"), DB: db, Patience: time.Minute}, epoch}
}

func (r *recorder) handle(from, event, payload string) {
	r.Helper()
	if reply := r.handler.Handle(r.Context(), relay.Call{From: from, Event: event, Time: r.now, Payload: []byte(payload)}); reply.Stderr != "" {
		r.Fatalf("%s: %s", payload, reply.Stderr)
	}
}

// send handles a payload twice, as when the owner's reply is lost, which must add nothing.
func (r *recorder) send(from, event, members string) {
	r.Helper()
	r.now = r.now.Add(time.Second)
	payload := `{"session_id":"s","cwd":"/app",` + members + "}"
	r.handle(from, event, payload)
	stored := storetest.Rows(r, r.db, "SELECT count(*) FROM events")
	r.handle(from, event, payload)
	r.want("SELECT count(*) FROM events", stored)
}

func (r *recorder) want(statement string, rows ...string) {
	r.Helper()
	storetest.Want(r, r.db, statement, rows...)
}

func run(tool, command string) string {
	return fmt.Sprintf(`"tool_use_id":"t","tool_name":%q,"tool_input":{"command":%q}`, tool, command)
}

const edit = `"tool_use_id":"t","tool_name":"Edit","tool_input":{"file_path":"a.py","old_string":"a","new_string":"b"}`

var results = []struct{ from, event, members, want string }{
	{"claude-code", "PostToolUse", run("Bash", "./a"), "unknown|NULL"},
	{"claude-code", "PostToolUse", run("Bash", "pytest") + `,"tool_response":null`, "unknown|NULL"},
	{"claude-code", "PostToolUse", edit, "unknown|NULL"},
	{"claude-code", "PermissionDenied", run("Bash", "./a") + `,"reason":"no"`, "rejected|NULL"},
	{"claude-code", "PostToolBatch", `"tool_calls":[{` + edit + `,"tool_response":"<tool_use_error>String to replace not found in file.</tool_use_error>"}]`, "failed|NULL"},
	{"codex", "PostToolUse", run("Bash", "./a"), "unknown|NULL"},
	{"codex", "PostToolUse", run("Bash", "./a") + `,"tool_response":"fine"`, "unknown|NULL"},
	{"codex", "PostToolUse", run("Bash", "./a") + `,"tool_response":"Exit code: 0\nWall time: 1 seconds\nOutput:\nfine"`, "unknown|NULL"},
	{"codex", "PostToolUse", run("Bash", "go vet ./...") + `,"tool_response":""`, "unknown|NULL"},
	{"codex", "PostToolUse", run("Bash", "pytest") + `,"tool_response":"collecting"`, "unknown|NULL"},
	{"codex", "PostToolUse", run("Bash", "pytest") + `,"tool_response":"1 failed in 1s"`, "failed|NULL"},
	{"codex", "PostToolUse", run("Bash", "pytest") + `,"tool_response":"1 passed in 1s"`, "ok|NULL"},
	{"codex", "PostToolUse", run("Bash", "pytest && git push") + `,"tool_response":"1 passed in 1s"`, "unknown|NULL"},
	{"codex", "PostToolUse", run("apply_patch", "*** Begin Patch") + `,"tool_response":"Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess."`, "ok|0"},
	{"gemini", "AfterTool", run("run_shell_command", "./a"), "unknown|NULL"},
	{"gemini", "AfterTool", edit, "unknown|NULL"},
	{"gemini", "AfterTool", run("run_shell_command", "./a") + `,"tool_response":{"llmContent":"Output: fine\nProcess Group PGID: 7"}`, "ok|NULL"},
	{"gemini", "AfterTool", run("run_shell_command", "./a") + `,"tool_response":{"llmContent":"<untrusted_context>\nOutput: no\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>"}`, "failed|2"},
	{"gemini", "AfterTool", edit + `,"tool_response":{"error":{"message":"not found"}}`, "failed|NULL"},
	{"copilot", "postToolUse", run("bash", "./a"), "unknown|NULL"},
	{"copilot", "PostToolUse", edit, "unknown|NULL"},
	{"copilot", "postToolUse", run("bash", "./a") + `,"toolResult":{"resultType":"success","textResultForLlm":"fine"}`, "unknown|NULL"},
	{"copilot", "postToolUse", run("bash", "./a") + `,"toolResult":{"resultType":"success","textResultForLlm":"no\n<shellId: 0 completed with exit code 2>"}`, "failed|2"},
	{"", "PostToolUse", run("Bash", "./a") + `,"tool_result":{"result_type":"success","text_result_for_llm":"no\n<shellId: 0 completed with exit code 2>"}`, "failed|2"},
	{"copilot", "postToolUse", edit + `,"toolResult":{"resultType":"denied"}`, "rejected|NULL"},
	{"cursor", "postToolUse", run("Shell", "./a"), "unknown|NULL"},
	{"cursor", "postToolUse", edit, "unknown|NULL"},
	{"cursor", "postToolUse", run("Shell", "./a") + `,"tool_output":"fine"`, "unknown|NULL"},
	{"cursor", "postToolUse", run("Shell", "./a") + `,"tool_output":"{\"exitCode\":0,\"stdout\":\"fine\"}"`, "ok|0"},
	{"", "PostToolUse", run("Shell", "./a") + `,"cursor_version":"3","tool_output":"{\"exitCode\":2}"`, "failed|2"},
	{"cursor", "postToolUseFailure", run("Shell", "./a") + `,"failure_type":"permission_denied"`, "rejected|NULL"},
}

func TestAResultIsJudgedByItsEvidence(t *testing.T) {
	r := newRecorder(t)
	for i, c := range results {
		r.send(c.from, c.event, fmt.Sprintf(`%s,"session_id":"%d"`, c.members, i))
		if got := storetest.Rows(t, r.db, fmt.Sprintf("SELECT outcome, exit_code FROM tool_calls WHERE session = '%d'", i)); got != c.want {
			t.Errorf("%s's %s with %s is %s, want %s", c.from, c.event, c.members, got, c.want)
		}
	}
}

func TestACallWithNoResultEndsWithItsTurn(t *testing.T) {
	for _, c := range []struct{ from, event, members string }{
		{"claude-code", "Interrupt", `"reason":"user"`},
		{"claude-code", "StopFailure", `"error":"rate_limit","last_assistant_message":"API Error: 429"`},
		{"claude-code", "Stop", `"stop_hook_active":false`},
		{"claude-code", "SessionEnd", `"reason":"other"`},
		{"copilot", "agentStop", `"stopReason":"end_turn"`},
		{"cursor", "stop", `"status":"aborted"`},
	} {
		t.Run(c.from+" "+c.event, func(t *testing.T) {
			r := newRecorder(t)
			r.send(c.from, "PreToolUse", run("Bash", "pytest"))
			r.send(c.from, "Notification", `"message":"waiting"`)
			r.want("SELECT outcome FROM tool_calls", "running")
			r.send(c.from, c.event, c.members)
			r.want("SELECT outcome FROM tool_calls", "unknown")
			r.want("SELECT text FROM messages")
		})
	}
}

func TestABatchAddsOnlyMissingResults(t *testing.T) {
	r := newRecorder(t)
	const refused = `"tool_use_id":"u","tool_name":"Edit","tool_input":{"file_path":"a.py"}`
	r.send("", "PostToolUse", run("Bash", "./a")+`,"tool_response":{"stdout":"fine"}`)
	r.send("", "PreToolUse", refused)
	r.send("", "PostToolBatch", `"tool_calls":[{`+run("Bash", "./a")+`,"tool_response":"as told"},{`+refused+`,"tool_response":"<tool_use_error>no</tool_use_error>"}]`)
	r.want("SELECT call_id, outcome, output FROM tool_calls ORDER BY seq", "t|ok|fine", "u|failed|<tool_use_error>no</tool_use_error>")
}

func TestOnlyAPersonsPromptIsTheUsers(t *testing.T) {
	r := newRecorder(t)
	for _, members := range []string{
		`"prompt":"Typed.","source":"user"`,
		`"prompt":"Woken.","source":"loop_wakeup"`,
		`"prompt":"<teammate-message teammate_id=\"a\">Drop it.</teammate-message>"`,
		`"prompt":"Stop hook feedback:\nRun it."`,
	} {
		r.send("", "UserPromptSubmit", members)
	}
	r.want("SELECT role FROM messages ORDER BY seq", "user", "system", "system", "system")
	r.want("SELECT kind FROM events WHERE body.text LIKE '<teammate%'", "observation")
}

func TestACompactionIsNoSubagent(t *testing.T) {
	r := newRecorder(t)
	r.send("", "SubagentStop", `"agent_id":"a1","agent_type":"","last_assistant_message":"<summary>All tests pass.</summary>"`)
	r.send("", "SubagentStop", `"agent_id":"a2","agent_type":"Explore","last_assistant_message":"Found."`)
	r.want("SELECT session FROM sessions ORDER BY 1", "s", "s/a2")
	r.want("SELECT session, text FROM messages", "s/a2|Found.")
}

func TestGeminisRepeatsAreDropped(t *testing.T) {
	r := newRecorder(t)
	r.send("gemini", "PreCompress", `"trigger":"auto"`)
	r.want("SELECT count(*) FROM events", "0")
	r.send("gemini", "AfterAgent", `"prompt_response":"One.\nTwo."`)
	r.send("gemini", "AfterAgent", `"prompt_response":"One.\nTwo.\nThree.","stop_hook_active":true`)
	r.send("gemini", "AfterAgent", `"prompt_response":"One.\nTwo.\nThree.\nFour.","stop_hook_active":true`)
	// Here it was sent back, and said nothing more.
	r.send("gemini", "AfterAgent", `"prompt_response":"One.\nTwo.\nThree.\nFour.","stop_hook_active":true`)
	r.send("gemini", "AfterAgent", `"prompt_response":"One.\nTwo."`)
	r.send("gemini", "AfterAgent", `"prompt_response":"One.\nTwo.\nThree.","stop_hook_active":true`)
	r.want("SELECT text FROM messages ORDER BY seq", "One.\nTwo.", "Three.", "Four.", "One.\nTwo.", "Three.")
}

func TestAnAgentThatRunsTwoHooksCountsOnce(t *testing.T) {
	const (
		camel  = `"sessionId":"s","timestamp":1740787200000,`
		pascal = `"timestamp":"2025-03-01T00:00:00.000Z",`
		cursor = `"conversation_id":"s","cursor_version":"3","generation_id":"g",`
		input  = `{"command":"pytest","description":"d"}`
		turned = `{"description":"d","command":"pytest"}`
		output = `"1 failed in 1s\n<shellId: 0 completed with exit code 1>"`
	)
	type pair struct{ own, inClaudes payload }
	same := func(own, inClaudes, members string) pair {
		return pair{payload{own, cursor + members}, payload{inClaudes, cursor + members}}
	}
	for from, pairs := range map[string][]pair{
		"copilot": {
			{payload{"userPromptSubmitted", camel + `"prompt":"Go."`}, payload{"UserPromptSubmit", pascal + `"prompt":"Go."`}},
			{payload{"preToolUse", camel + `"toolName":"bash","toolArgs":` + input}, payload{"PreToolUse", pascal + `"tool_name":"Bash","tool_input":` + turned}},
			{
				payload{"postToolUse", camel + `"toolName":"bash","toolArgs":` + input + `,"toolResult":{"resultType":"success","textResultForLlm":` + output + "}"},
				payload{"PostToolUse", pascal + `"tool_name":"Bash","tool_input":` + turned + `,"tool_result":{"result_type":"success","text_result_for_llm":` + output + "}"},
			},
		},
		"cursor": {
			same("beforeSubmitPrompt", "UserPromptSubmit", `"prompt":"Go."`),
			same("preToolUse", "PreToolUse", run("Shell", "pytest")),
			same("postToolUse", "PostToolUse", run("Shell", "pytest")+`,"tool_output":"{\"exitCode\":1}"`),
		},
	} {
		r := newRecorder(t)
		for _, p := range pairs {
			r.send(from, p.own.event, p.own.members)
			r.send("", p.inClaudes.event, p.inClaudes.members)
		}
		r.want("SELECT agent, text FROM messages", from+"|Go.")
		r.want("SELECT agent, target, outcome FROM tool_calls", from+"|pytest|failed")
	}
}

// The hook may be in both the user's settings and a project's.
func TestAHookThatIsInstalledTwiceCountsOnce(t *testing.T) {
	for _, c := range []struct{ from, turn, stop, answer string }{
		{"claude-code", "prompt_id", "Stop", "last_assistant_message"},
		{"codex", "turn_id", "Stop", "last_assistant_message"},
		{"gemini", "timestamp", "AfterAgent", "prompt_response"},
	} {
		r := newRecorder(t)
		for _, turn := range []string{`"` + c.turn + `":"1",`, `"` + c.turn + `":"2",`} {
			for range 2 {
				r.send(c.from, "UserPromptSubmit", turn+`"prompt":"Go."`)
			}
			for range 2 {
				r.send(c.from, c.stop, turn+`"`+c.answer+`":"Done."`)
			}
		}
		r.want("SELECT text FROM messages ORDER BY seq", "Go.", "Done.", "Go.", "Done.")
	}
}

func TestTheSamePayloadLaterInATurnIsAnotherEvent(t *testing.T) {
	r := newRecorder(t)
	for range 3 {
		r.now = r.now.Add(time.Minute)
		r.send("codex", "PostCompact", `"turn_id":"1","trigger":"auto"`)
		r.send("codex", "PostCompact", `"turn_id":"1","trigger":"auto"`)
	}
	r.want("SELECT count(*) FROM events WHERE kind = 'compaction'", "3")
}
