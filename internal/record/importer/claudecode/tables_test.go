package claudecode_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/record/importer/claudecode"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

// example is a synthetic log, and the rows that a query gives once it is imported.
type example struct {
	name        string
	lines, rows []string
}

func list(items ...string) []string { return items }

// wantRows imports each example, and also checks that it can be read in parts.
func wantRows(t *testing.T, query string, examples []example) {
	t.Helper()
	t.Parallel()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			db := storetest.Open(t)
			importtest.Text(t, db, e.lines...)
			storetest.Want(t, db, query, e.rows...)
			importtest.WantResumable(t, claudecode.Format{}, user(0, `"<command-name>"`)+"\n"+strings.Join(e.lines, "\n")+"\n")
		})
	}
}

func use(n int, id, tool, input string) string {
	return record("assistant", n, fmt.Sprintf(`"message":{"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}`, id, tool, input))
}

func answer(n int, id, text, response string) string {
	return user(n, fmt.Sprintf(`[{"type":"tool_result","tool_use_id":%q,"content":%q}]`, id, text), `"toolUseResult":`+response)
}

func reply(n int, text string, members ...string) string {
	return record("assistant", n, strings.Join(append(members, fmt.Sprintf(`"message":{"content":%q}`, text)), ","))
}

func attachment(n int, members string) string {
	return record("attachment", n, `"attachment":{`+members+`}`)
}

func TestWhoSaidIt(t *testing.T) {
	queued := func(members string) []string { return list(attachment(1, `"type":"queued_command",`+members)) }
	const person, agent, harness = "observation|NULL", "observation|system", "system|NULL"
	wantRows(t, "SELECT kind, body.role FROM events", []example{
		{"a queued prompt", queued(`"prompt":"stop","commandMode":"prompt"`), list(person)},
		{"a queued prompt in blocks", queued(`"prompt":[{"type":"text","text":"see"},{"type":"image"}]`), list(person)},
		{"a queued notice", queued(`"prompt":"done","commandMode":"task-notification"`), list(harness)},
		{"a queued peer", queued(`"prompt":"hi","isMeta":true,"origin":{"kind":"peer"}`), list(agent)},
		{"a peer", list(user(1, `"hi"`, `"origin":{"kind":"peer"}`)), list(agent)},
		{"a coordinator", list(user(1, `"hi"`, `"origin":{"kind":"coordinator"}`)), list(agent)},
		{"a teammate", list(user(1, `"\n<teammate-message teammate_id=\"a\">hi</teammate-message>"`)), list(agent)},
		{"a person who quotes one", list(user(1, `"<cross-session-message> is what?"`, `"origin":{"kind":"human"}`)), list(person)},
		{"a new origin", list(user(1, `"go on"`, `"origin":{"kind":"auto-continuation"}`)), list(harness)},
		{"a blocked stop", list(user(1, `"Stop hook feedback:\nrun the tests"`)), list(harness)},
		{"a hook's context", list(attachment(1, `"type":"hook_additional_context","content":["a"]`), user(2, `"hi"`)), list(harness, person)},
		{"a made-up reply", list(record("assistant", 1, `"message":{"model":"<synthetic>","content":"No response requested."}`)), list(harness)},
	})
}

func TestRefusals(t *testing.T) {
	refused := func(members string) []string {
		return list(bash(1, "ls"), result(2, `"is_error":true,"content":"Not here."`, members))
	}
	wantRows(t, "SELECT outcome FROM tool_calls", []example{
		{"a rule", refused(`"toolDenialKind":"permission-rule"`), list("rejected")},
		{"a decision", refused(`"permissionDecision":{"decision":"reject"}`), list("rejected")},
		{"a cancellation", refused(`"tool_result_meta":[{"id":"c","non_execution_kind":"cancelled"}]`), list("interrupted")},
		{"another call's", refused(`"tool_result_meta":[{"id":"d","non_execution_kind":"user-rejected"}]`), list("failed")},
		{"an allowed call", refused(`"permissionDecision":{"decision":"accept"}`), list("failed")},
	})
}

func TestBackgroundTasks(t *testing.T) {
	const launch = "Command running in background with ID: b17. Output is being written to: /tmp/b17.output"
	story := func(command string, lines ...string) []string {
		start := list(bash(1, command), answer(2, "c", launch, `{"backgroundTaskId":"b17"}`))
		return append(append(start, lines...), reply(9, "All tests pass."))
	}
	notice := func(status, summary string) string {
		return fmt.Sprintf("%q", "<task-notification><task-id>b17</task-id><status>"+status+"</status><summary>"+summary+"</summary></task-notification>")
	}
	passed, failed := notice("completed", "It completed (exit code 0)"), notice("failed", "It failed with exit code 2")
	poll, reads := use(3, "p", "TaskOutput", `{"task_id":"b17"}`), use(5, "r", "Read", `{"file_path":"/tmp/b17.output"}`)
	wantRows(t, "SELECT outcome, exit_code, (SELECT verdict FROM claims) FROM tool_calls WHERE call_id = 'c'", []example{
		{"no end", story("pytest"), list("running|NULL|unknown")},
		{"a notice", story("pytest", user(3, passed)), list("ok|0|supported")},
		{"a notice told twice", story("pytest", record("queue-operation", 3, `"content":`+failed), user(4, failed)), list("failed|2|contradicted")},
		{"a queued notice", story("pytest", attachment(3, `"type":"queued_command","prompt":`+failed)), list("failed|2|contradicted")},
		{"a headless notice", story("pytest", record("system", 3, `"subtype":"task_notification","tool_use_id":"c","status":"failed"`)), list("failed|NULL|contradicted")},
		{"a notice that a person quotes", story("pytest", user(3, `"why `+failed[1:])), list("running|NULL|unknown")},
		{"a poll outranks a notice", story("pytest | tail", poll, record("queue-operation", 4, `"content":`+passed),
			answer(5, "p", "<status>completed</status><exit_code>0</exit_code><output>\n1 failed in 1s\n</output>", "null")), list("failed|0|contradicted")},
		{"a poll's output quotes tags", story("pytest", poll,
			answer(4, "p", "<status>running</status><output><exit_code>x</exit_code></output>", "null")), list("running|NULL|unknown")},
		{"polls of what is new", story("pytest | cat", use(3, "p", "BashOutput", `{"bash_id":"b17"}`), answer(4, "p", "<status>running</status><stdout>1 failed in 1s</stdout>", "null"),
			use(5, "q", "BashOutput", `{"bash_id":"b17"}`), answer(6, "q", "<status>completed</status><exit_code>0</exit_code>", "null")), list("failed|0|contradicted")},
		{"a stop", story("pytest", use(3, "k", "TaskStop", `{"task_id":"b17"}`), answer(4, "k", "Stopped", "null")), list("interrupted|NULL|unknown")},
		{"its file, read after the end", story("pytest | tail", user(3, passed), reads, answer(6, "r", "1\t3 passed in 1s", "null")), list("ok|0|supported")},
		{"its file, read with no end", story("pytest", reads, answer(6, "r", "1\t3 passed in 1s", "null")), list("running|NULL|supported")},
	})
}

func TestASubagentInTheBackgroundEndsWithItsAnswer(t *testing.T) {
	wantRows(t, "SELECT outcome, output FROM tool_calls", []example{{"notice", list(
		use(1, "c", "Agent", `{}`), answer(2, "c", "Launched.", `{"status":"async_launched","agentId":"a1"}`),
		user(3, `"<task-notification><task-id>a1</task-id><status>completed</status><result>It says <status>failed</status>.</result></task-notification>"`),
	), list("ok|It says <status>failed</status>.")}})
}

func TestEachResponseCountsOnce(t *testing.T) {
	const long = "msg_0123456789abcdefghij"
	said := func(n int, id string, input, output int, more string) string {
		return record("assistant", n, fmt.Sprintf(`"message":{"id":%q,"model":"x","content":"a","usage":{"input_tokens":%d,"output_tokens":%d%s}}`, id, input, output, more))
	}
	const iterations = `,"iterations":[{"type":"message","output_tokens":5},{"type":"advisor_message","model":"y","output_tokens":70},{"type":"compaction","output_tokens":200}]`
	returned := answer(2, "c", "", "null")
	examples := []example{
		{"a prompt between", list(said(1, "relay", 10, 5, ""), user(2, `"and?"`), said(3, "relay", 10, 5, "")), list("2|10")},
		{"a long id and a prompt", list(said(1, long, 10, 5, ""), user(2, `"and?"`), said(3, long, 20, 5, "")), list("2|10")},
		{"a result and more input", list(bash(0, "ls"), said(1, "relay", 10, 5, ""), returned, said(3, "relay", 20, 5, "")), list("2|10")},
		{"a result between one response's lines", list(bash(0, "ls"), said(1, "relay", 10, 5, ""), returned, said(3, "relay", 10, 8, "")), list("1|8")},
		{"another session", list(said(1, "relay", 10, 5, ""), strings.Replace(said(2, "relay", 10, 5, ""), `"s"`, `"t"`, 1)), list("2|10")},
		{"a line written again", list(said(1, long, 10, 5, ""), user(2, `"and?"`), said(1, long, 10, 5, "")), list("1|5")},
		{"iterations", list(said(1, long, 10, 5, ""), said(2, long, 10, 5, iterations), said(3, long, 10, 5, iterations)), list("3|275")},
	}
	wantRows(t, "SELECT count(*), sum(output_tokens) FROM usage", examples)
}

func TestAGatewaysCallsAreAllKept(t *testing.T) {
	call := func(n int) string {
		return record("assistant", n, fmt.Sprintf(`"message":{"id":"relay","usage":{"input_tokens":%d},"content":[{"type":"tool_use","id":"call_0","name":"Grep"}]}`, n))
	}
	wantRows(t, "SELECT output FROM tool_calls ORDER BY seq", []example{
		{"the same ids", list(call(1), answer(2, "call_0", "a", "null"), call(3), answer(4, "call_0", "b", "null")), list("a", "b")},
	})
}

func costState(dollars string) string {
	return `{"type":"cost-state","sessionId":"s","startTime":1,"modelUsage":{"x":{"costUSD":` + dollars + `}}}`
}

func TestCostsAndCacheLifetimes(t *testing.T) {
	const writes = `"costUSD":0.5,"message":{"content":"a","usage":{"cache_creation_input_tokens":9,"cache_creation":{"ephemeral_1h_input_tokens":4}}}`
	wantRows(t, "SELECT body.cost_usd, body.cache_write_1h_tokens FROM events WHERE kind = 'usage'", []example{
		{"on a line", list(record("assistant", 1, writes)), list("0.5|4")},
		{"so far", list(user(1, `"a"`), costState("0.1"), costState("0.1"), costState("0.3")), list("0.1|NULL", "0.2|NULL")},
	})
}

func TestAStatedCostCountsOnce(t *testing.T) {
	response := record("assistant", 2, `"message":{"content":"a","model":"claude-sonnet-4","usage":{"output_tokens":10000}}`)
	wantRows(t, "SELECT cost_usd FROM sessions", []example{
		{"a stated cost includes its responses", list(user(1, `"a"`), response, costState("0.2")), list("0.2")},
		{"but none before its start", list(user(1, `"a"`), response, strings.Replace(costState("0.2"), `:1,`, `:4000000000000,`, 1)), list("0.35")},
	})
}

func TestAFileIsCopiedOnlyWhenItIsNews(t *testing.T) {
	edit := func(n int, before, old, replacement string) string {
		return use(n, "e", "Edit", fmt.Sprintf(`{"file_path":"/f","old_string":%q,"new_string":%q}`, old, replacement)) + "\n" +
			answer(n+1, "e", "", fmt.Sprintf(`{"originalFile":%q}`, before))
	}
	shown := func(lines string) string {
		return use(1, "r", "Read", `{"file_path":"/f"}`) + "\n" + answer(2, "r", "", `{"file":{"content":"a b",`+lines+`}}`)
	}
	written := use(1, "w", "Write", `{"file_path":"/f","content":"a b"}`) + "\n" + answer(2, "w", "", `{"type":"create","originalFile":null}`)
	const known, copied = "NULL|NULL|NULL|64|NULL", "NULL|NULL|NULL|64|"
	wantRows(t, "SELECT body.file.first_line, body.file.last_line, body.file.created, length(body.file.before_sha256), body.file.before FROM events WHERE kind = 'tool.result'", []example{
		{"edits in turn", list(edit(1, "a b", "a", "c\n"), edit(3, "c\n b", "b", "d")), list(copied+"a b", known)},
		{"a change between", list(edit(1, "a b", "a", "c"), edit(3, "c z", "z", "d")), list(copied+"a b", copied+"c z")},
		{"a whole read", list(shown(`"startLine":1,"numLines":1,"totalLines":1`), edit(3, "a b", "a", "c")), list("1|1|NULL|NULL|NULL", known)},
		{"a part read", list(shown(`"startLine":4,"numLines":2,"totalLines":9`), edit(3, "a b", "a", "c")), list("4|5|NULL|NULL|NULL", copied+"a b")},
		{"a write", list(written, edit(3, "a b", "a", "c")), list("NULL|NULL|true|NULL|NULL", known)},
	})
}

func TestACopysDigestIsThatOfItsText(t *testing.T) {
	var examples []example
	for name, text := range map[string]string{"empty": "", "escapes": "a\n\t\"é\"\\n", "numbered escapes": "a<\x00>", "long": strings.Repeat("line\n", 2000)} {
		quoted, err := json.Marshal(text)
		storetest.Check(t, err)
		lines := list(use(1, "w", "Write", `{"file_path":"/f","content":"a"}`), answer(2, "w", "", `{"originalFile":`+string(quoted)+`}`))
		examples = append(examples, example{name, lines, list(fmt.Sprintf("%x", sha256.Sum256([]byte(text))))})
	}
	wantRows(t, "SELECT body.file.before_sha256 FROM events WHERE kind = 'tool.result'", examples)
}

func TestRewindsAndKeptSegments(t *testing.T) {
	after := func(n int) string { return fmt.Sprintf(`"parentUuid":"u%d"`, n) }
	story := func(last string) []string {
		return list(user(1, `"a"`, `"parentUuid":null`), reply(2, "b", after(1)), user(3, `"c"`, after(2)), reply(4, "d", after(3)), reply(5, "e", after(4)), last)
	}
	at := func(n int) []string { return list(fmt.Sprintf("1970-01-01T00:00:%02dZ", n)) }
	wantRows(t, "SELECT coalesce(body.dropped_from, body.kept_from) FROM events WHERE body.type = 'rewind' OR kind = 'compaction'", []example{
		{"the next prompt", story(user(6, `"f"`, after(5))), nil},
		{"to a prompt", story(user(6, `"f"`, after(2))), at(3)},
		{"into a turn", story(user(6, `"f"`, after(1))), at(2)},
		{"to the start", story(user(6, `"f"`, `"parentUuid":null`)), at(1)},
		{"a branch that drops no prompt", story(user(6, `"f"`, after(4))), nil},
		{"a prompt written again", story(user(3, `"c"`, after(2))), nil},
		{"a kept segment", story(record("system", 6, `"subtype":"compact_boundary","compactMetadata":{"preservedSegment":{"headUuid":"u4"}}`)), at(4)},
	})
}

func TestTitlesAndBranches(t *testing.T) {
	first := user(1, `"a"`, `"cwd":"/app","gitBranch":"main"`)
	const made, chosen = `{"type":"ai-title","sessionId":"s","aiTitle":"Made"}`, `{"type":"custom-title","sessionId":"s","customTitle":"Chosen"}`
	wantRows(t, "SELECT body.title, body.git_branch FROM events WHERE kind = 'session'", []example{
		{"a chosen title stays", list(first, made, made, chosen, made), list("NULL|main", "Made|main", "Chosen|main")},
		{"its own summary", list(`{"type":"summary","summary":"Own","leafUuid":"u1"}`, first), list("NULL|main", "Own|main")},
		{"another's summary", list(`{"type":"summary","summary":"Other","leafUuid":"x"}`, first), list("NULL|main")},
		{"a checkout", list(first, reply(2, "b", `"gitBranch":"fix"`)), list("NULL|main", "NULL|fix")},
	})
}

func TestBookkeepingIsNoSession(t *testing.T) {
	want(t, read(t, `{"type":"file-history-snapshot"}`, record("queue-operation", 1, `"content":"a"`), attachment(2, `"type":"hook_success"`)))
}

func TestDefinitionsAreStoredOnceInASession(t *testing.T) {
	tool := `{"description":"` + strings.Repeat("long words ", 40) + `"}`
	snapshot := func(n int, tools string) string { return attachment(n, `"type":"prompt_snapshot","tools":[`+tools+`]`) }
	lines := list(user(1, `"a"`), snapshot(2, tool), snapshot(3, tool), snapshot(4, tool+`,"new"`))
	wantRows(t, "SELECT session FROM events WHERE body LIKE '%long words%'", []example{
		{"one session", lines, list("s")},
		{"two", append(lines, strings.Replace(snapshot(5, tool), `"s"`, `"t"`, 1)), list("s", "t")},
	})
}

func TestSavedOutput(t *testing.T) {
	const report = "1 failed in 1s"
	for _, c := range []struct{ name, log, saved, text, want string }{
		{"beside the log", "p/s.jsonl", "p/s/tool-results/b.txt", report, "failed"},
		{"above a subagent's", "p/s/subagents/agent-a.jsonl", "p/s/tool-results/b.txt", report, "failed"},
		{"too long to keep whole", "p/s.jsonl", "p/s/tool-results/b.txt", strings.Repeat(strings.Repeat(".", 999)+"\n", 4500) + report, "failed"},
		{"only where the log says", "p/s.jsonl", "elsewhere/b.txt", report, "ok"},
	} {
		t.Run(c.name, func(t *testing.T) {
			db, dir := storetest.Open(t), t.TempDir()
			preview := "<persisted-output>\nOutput too large. Full output saved to: " + importtest.Write(t, dir, c.saved, c.text) + "\n\nPreview"
			importtest.Write(t, dir, c.log, bash(1, "pytest | cat")+"\n"+answer(2, "c", preview, "null")+"\n")
			importtest.Paths(t, db, filepath.Join(dir, "p"))
			storetest.Want(t, db, "SELECT outcome, length(output) < 4200000 FROM tool_calls", c.want+"|1")
		})
	}
}

func TestResumable(t *testing.T) {
	resumable := func(t *testing.T, pattern string) {
		t.Helper()
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			t.Fatal("there are no logs: ", err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			storetest.Check(t, err)
			importtest.WantResumable(t, claudecode.Format{}, string(text))
		}
	}
	t.Run("fixture", func(t *testing.T) { resumable(t, "../../../../fixtures/logs/claude-code.jsonl") })
	for _, pattern := range []string{"log/*.jsonl", "log/*/subagents/*/*.record", "stdout-*.jsonl"} {
		t.Run(pattern, func(t *testing.T) { resumable(t, filepath.Join(importtest.Capture(t, "claude-code"), pattern)) })
	}
}
