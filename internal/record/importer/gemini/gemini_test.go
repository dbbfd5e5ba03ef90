package gemini_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer/gemini"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

const (
	header = `{"sessionId":"s","projectHash":"p","startTime":"2026-01-01T00:00:00Z"}`
	said   = "SELECT role, text FROM messages ORDER BY time, seq"
)

// session imports the lines, and checks that they can be read in parts.
func session(t *testing.T, lines ...string) *ansdb.DB {
	t.Helper()
	db, text := storetest.Open(t), header+"\n"+strings.Join(lines, "\n")
	if report := importtest.Text(t, db, text); report.DamagedLines > 0 {
		t.Errorf("got %v", report.Damaged)
	}
	// A file of one line is read as a document, so a place to go on from needs three.
	importtest.WantResumable(t, gemini.Format{}, text+"\n"+`{"$set":{"lastUpdated":0}}`+"\n")
	return db
}

// message makes one whose id is its second.
func message(second int, messageType, members string) string {
	return fmt.Sprintf(`{"id":"%d","timestamp":"2026-01-01T00:00:%02[1]dZ","type":%q,%s}`, second, messageType, members)
}

func content(texts ...string) string {
	var parts []string
	for _, text := range texts {
		parts = append(parts, fmt.Sprintf(`{"text":%q}`, text))
	}
	return `"content":[` + strings.Join(parts, ",") + "]"
}

func user(second int, texts ...string) string { return message(second, "user", content(texts...)) }

func reply(second int, text string) string {
	return message(second, "gemini", fmt.Sprintf(`"model":"m","content":%q`, text))
}

func response(id, key, text string) string {
	return fmt.Sprintf(`{"functionResponse":{"id":%q,"response":{%q:%q}}}`, id, key, text)
}

func called(second int, calls ...string) string {
	return message(second, "gemini", `"toolCalls":[`+strings.Join(calls, ",")+"]")
}

func shell(id, command, status, result string) string {
	return fmt.Sprintf(`{"id":%q,"name":"run_shell_command","args":{"command":%q},"status":%q,"result":[%s]}`, id, command, status, result)
}

func TestOutcomes(t *testing.T) {
	t.Parallel()
	var lines, want []string
	for i, c := range []struct{ command, status, key, output, want string }{
		{"make", "success", "output", "Command: make\nDirectory: (root)\nOutput: no rule\nError: (none)\nExit Code: 2\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 1", "failed|2"},
		{"grep x y", "success", "output", "Output: (empty)\nExit Code: 1\nProcess Group PGID: 1", "ok|1"},
		{"cat log", "success", "output", "Output: Exit Code: 1\nError: no\nmore\nProcess Group PGID: 1", "ok|NULL"},
		{"pytest | tail", "success", "output", "Output: 1 failed in 0.1s\nProcess Group PGID: 1", "failed|NULL"},
		{"a", "error", "error", "params must have a command", "failed|NULL"},
		{"a", "cancelled", "error", "[Operation Cancelled] Reason: User did not allow tool call", "rejected|NULL"},
		{"a", "cancelled", "error", "[Operation Cancelled] Reason: User cancelled tool execution.", "interrupted|NULL"},
		{"a", "error", "error", "Tool execution denied by policy.", "rejected|NULL"},
		{"a $(b)", "success", "output", "Command injection detected: no.", "rejected|NULL"},
		{"a", "success", "output", "Output: (empty)\nSignal: SIGKILL\nProcess Group PGID: 1", "failed|NULL"},
		{"a", "success", "output", "Output: (empty)\nSignal: 2\nProcess Group PGID: 1", "interrupted|NULL"},
		{"a", "success", "output", "Command was automatically cancelled because it exceeded the timeout of 1.0 minutes without output.", "failed|NULL"},
		{"a", "success", "output", "Command was cancelled by user before it could start.", "interrupted|NULL"},
		{"a", "success", "output", "Command moved to background (PID: 1).", "running|NULL"},
		{"a", "success", "output", "<untrusted_context>\nOutput: no\nExit Code: 3\n</untrusted_context>\n\n<hook_context>Mind.</hook_context>", "failed|3"},
		{"pytest", "success", "output", "<tool_output_masked>\n…\n</tool_output_masked>", "unknown|NULL"},
		{"a", "awaiting_approval", "output", "", "running|NULL"},
	} {
		id := fmt.Sprint("c", i)
		lines, want = append(lines, called(i, shell(id, c.command, c.status, response(id, c.key, c.output)))), append(want, c.want)
	}
	storetest.Want(t, session(t, lines...), "SELECT outcome, exit_code FROM tool_calls ORDER BY seq", want...)
}

func TestEachCallHasItsOwnResult(t *testing.T) {
	t.Parallel()
	const passes, fails = "Output: yes\nProcess Group PGID: 1", "Output: no\nExit Code: 2"
	a, b := response("a", "output", passes), response("b", "output", fails)
	both := func(status, results string) string {
		return called(1, shell("a", "a", status, results), shell("b", "b", status, results))
	}
	for name, lines := range map[string][]string{
		"joined":             {both("success", b+","+a)},
		"joined, with no id": {both("success", response("", "output", passes)+","+response("", "output", fails))},
		"only in the prompt": {both("scheduled", ""), message(2, "user", `"content":[`+a+","+b+"]")},
		"masked later":       {both("success", a+","+b), `{"$set":{"messages":[` + both("success", response("", "output", "<tool_output_masked>")) + "]}}"},
		"from another session": {
			message(1, "gemini", `"content":[{"functionCall":{"id":"a","name":"run_shell_command","args":{"command":"a"}}},{"functionCall":{"id":"b","name":"run_shell_command","args":{"command":"b"}}}]`),
			message(2, "user", `"content":[`+a+","+b+"]"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Want(t, session(t, lines...), "SELECT target, outcome, output FROM tool_calls ORDER BY seq", "a|ok|yes", "b|failed|no")
		})
	}
}

func TestTheLastRecordOfAnIDWins(t *testing.T) {
	db := session(t, `{"id":"a","type":"gemini","content":"Dra","tokens":{"input":9,"output":9}}`, `{"id":"b","type":"user","content":"Thanks."}`,
		`{"id":"a","type":"gemini","content":"Draft.","tokens":{"input":5,"output":2}}`)
	storetest.Want(t, db, "SELECT kind, coalesce(body.text, body.output_tokens) FROM events", "session|NULL", "message|Draft.", "usage|2", "observation|Thanks.")
}

func TestWhoSaidIt(t *testing.T) {
	t.Parallel()
	const hook = "<hook_context>Mind.</hook_context>"
	shown := func(second int, display string, texts ...string) string {
		return message(second, "user", fmt.Sprintf(`%s,"displayContent":[{"text":%q}]`, content(texts...), display))
	}
	for name, c := range map[string]struct{ lines, want []string }{
		"a hook before":    {[]string{user(1, hook+"\n\nGo.")}, []string{"system|" + hook, "user|Go."}},
		"a hook after":     {[]string{user(1, "Go.", hook), user(2, "On.", hook)}, []string{"system|" + hook, "user|Go.", "system|" + hook, "user|On."}},
		"a blocked stop":   {[]string{user(1, "Go."), reply(2, "No."), shown(3, "Go.", "Test.")}, []string{"user|Go.", "agent|No.", "system|Test."}},
		"one with context": {[]string{shown(1, "Go.", "Go.", hook), user(2, "Test.", hook)}, []string{"system|" + hook, "user|Go.", "system|Test.\n" + hook}},
		"a command, twice": {[]string{shown(1, "/go", "Go."), shown(2, "/go", "Go.")}, []string{"user|Go.", "user|Go."}},
		"a named file":     {[]string{user(1, "See @a", "--- Content from referenced files ---", "b")}, []string{"system|--- Content from referenced files ---\nb", "user|See @a"}},
		"a slash command":  {[]string{user(1, "/chat save a"), user(2, "/tmp/a is full.")}, []string{"system|/chat save a", "user|/tmp/a is full."}},
		"a nudge":          {[]string{user(1, "System: Please continue.")}, []string{"system|System: Please continue."}},
	} {
		t.Run(name, func(t *testing.T) { storetest.Want(t, session(t, c.lines...), said, c.want...) })
	}
}

func TestAFileWithNoMessageIsNoSession(t *testing.T) {
	storetest.Want(t, session(t, user(1, "<session_context>a</session_context>"), `{"$set":{"sessionId":"s"}}`), "SELECT count(*) FROM events", "0")
}

func TestASubagentIsItsFoldersChild(t *testing.T) {
	db, dir := storetest.Open(t), t.TempDir()
	importtest.Write(t, dir, "chats/p/c.jsonl", `{"sessionId":"c","projectHash":"h","kind":"subagent"}`+"\n"+user(1, "Look.")+"\n")
	importtest.Paths(t, db, dir)
	storetest.Want(t, db, "SELECT session, parent FROM sessions", "p/c|p")
	storetest.Want(t, db, said, "system|Look.")
}

func TestWhatLaterQuestionsNeedIsKept(t *testing.T) {
	t.Parallel()
	edit := func(second int, old, replacement, before, after string) string {
		return called(second, fmt.Sprintf(`{"id":"e%d","name":"replace","args":{"file_path":"a","old_string":%q,"new_string":%q},"status":"success",`+
			`"resultDisplay":{"fileDiff":"diff","originalContent":%q,"newContent":%q}}`, second, old, replacement, before, after))
	}
	part := "\nIMPORTANT: The file content has been truncated.\nStatus: Showing lines 3-4 of 9 total lines.\n"
	db := session(t, user(1, "Go."),
		called(2, `{"id":"r","name":"read_file","args":{"file_path":"a"},"status":"success","result":[`+response("r", "output", part)+"]}"),
		edit(3, "1", "2", "x1", "x2"), edit(4, "2", "3", "x2", "x3 corrected"), edit(5, "3", "4", "x3 corrected", "x4 corrected"),
		called(6, `{"id":"w","name":"write_file","args":{"file_path":"b","content":"y"},"status":"success","resultDisplay":{"isNewFile":true,"newContent":"y"}}`),
		user(7, "Oops."), `{"$rewindTo":"7"}`, `{"$set":{"summary":"Counting"}}`)
	storetest.Want(t, db, "SELECT body.file.first_line, body.file.last_line, body.file.total_lines FROM events WHERE body.file.first_line IS NOT NULL", "3|4|9")
	storetest.Want(t, db, "SELECT body.file.before, body.details.fileDiff FROM events WHERE body.file.before_sha256 IS NOT NULL", "x1|NULL", "NULL|diff", "x3 corrected|NULL")
	storetest.Want(t, db, "SELECT body.call_id FROM events WHERE body.file.created", "w")
	storetest.Want(t, db, "SELECT body.dropped_from FROM events WHERE body.type = 'rewind'", "2026-01-01T00:00:07Z")
	storetest.Want(t, db, "SELECT body.title FROM events WHERE body.title IS NOT NULL", "Counting")
}
