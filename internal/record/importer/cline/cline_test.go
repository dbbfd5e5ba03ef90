package cline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

const prompt = `"role":"user","content":[{"type":"text","text":"<user_input mode=\"act\">Go.</user_input>"}]`

// document writes a file whose messages have those members, a second apart.
func document(agent, session string, messages ...string) string {
	var list []string
	for i, members := range messages {
		list = append(list, fmt.Sprintf(`{"id":"msg_%d","ts":%d,%s}`, i, 1735689600000+1000*i, members))
	}
	return fmt.Sprintf(`{"version":1,"agent":%q,"sessionId":%q,"messages":[%s]}`, agent, session, strings.Join(list, ","))
}

func use(tool, input string) string {
	return `"role":"assistant","metrics":{"inputTokens":9,"outputTokens":2,"cost":0.5},"content":[{"type":"tool_use","id":"a","name":"` + tool + `","input":` + input + `}]`
}

func result(members string) string {
	return `"role":"user","content":[{"type":"tool_result","tool_use_id":"a",` + members + `}]`
}

func TestOutcomes(t *testing.T) {
	two := use("run_commands", `{"commands":["make","ls"]}`)
	for name, c := range map[string]struct {
		use, result string
		want        []string
	}{
		"each command ends in its own way": {
			two, `"content":[{"query":"make","result":"[Command exited with code 2]\nno","error":"Command exited with code 2","success":false},{"query":"ls","result":"a","success":true}]`,
			[]string{"make|failed|2", "ls|ok|NULL"},
		},
		"a denial":           {two, `"is_error":true,"content":"{\"error\":\"Tool \\\"run_commands\\\" was not approved\"}"`, []string{"make|rejected|NULL", "ls|rejected|NULL"}},
		"too few reports":    {two, `"content":[{"query":"make","success":false}]`, []string{"make|unknown|NULL", "ls|unknown|NULL"}},
		"an empty grep":      {use("run_commands", `["grep x f"]`), `"content":[{"query":"","error":"Command failed: Command exited with code 1","success":false}]`, []string{"grep x f|ok|1"}},
		"an abort":           {use("run_commands", `["make"]`), `"content":[{"query":"","error":"Command failed: Command was aborted","success":false}]`, []string{"make|interrupted|NULL"}},
		"an empty search":    {use("search_codebase", `{"queries":["x"]}`), `"content":[{"query":"x","result":"No results found","success":false}]`, []string{"NULL|ok|NULL"}},
		"a report as a text": {use("editor", `{"path":"f"}`), `"content":"{\"query\":\"edit:f\",\"error\":\"No match\",\"success\":false}"`, []string{"f|failed|NULL"}},
	} {
		t.Run(name, func(t *testing.T) {
			db := storetest.Open(t)
			importtest.Text(t, db, document("lead", "s", c.use, result(c.result)))
			storetest.Want(t, db, "SELECT target, outcome, exit_code FROM tool_calls ORDER BY seq", c.want...)
		})
	}
}

var reading = []string{prompt, use("read_files", `{"files":[{"path":"f"}]}`), result(`"content":[{"query":"f:2-9","result":"x","success":true}]`)}

func TestASessionsFolder(t *testing.T) {
	db, dir := storetest.Open(t), t.TempDir()
	importtest.Write(t, dir, "s/s.messages.json", document("lead", "s", reading...))
	importtest.Write(t, dir, "s/s.json", `{"session_id":"s","cwd":"/app","metadata":{"title":"Title"}}`)
	importtest.Write(t, dir, "s/kid.messages.json", document("subagent", "s", `"role":"user","content":"Look."`, `"role":"user","content":"[SYSTEM] Finish."`))
	importtest.Write(t, dir, "s/s.compaction.json", `{"version":1,"source_message_count":3,"messages":[
		{"role":"user","content":"So far.","metadata":{"kind":"compaction_summary","summary":"So far.","tokensBefore":9,"generatedAt":1735689609000}},
		{"role":"user","content":"Go.","ts":1735689600000}]}`)
	importtest.Paths(t, db, dir)
	storetest.Want(t, db, "SELECT session, body.parent, body.cwd, body.title FROM events WHERE kind = 'session' ORDER BY session", "s|NULL|/app|Title", "s/kid|s|/app|NULL")
	storetest.Want(t, db, "SELECT session, kind, body.role, body.text FROM events WHERE body.text IS NOT NULL ORDER BY session, valid_from",
		"s|observation|NULL|Go.", "s|system|NULL|So far.", "s/kid|observation|system|Look.", "s/kid|system|NULL|[SYSTEM] Finish.")
	storetest.Want(t, db, "SELECT body.kept_from FROM events WHERE kind = 'compaction'", "2025-01-01T00:00:00Z")
	storetest.Want(t, db, "SELECT body.file FROM events WHERE kind = 'tool.result'", `{"first_line":2,"last_line":9}`)
	storetest.Want(t, db, "SELECT body.cost_usd FROM events WHERE kind = 'usage'", "0.5")
}

func TestAResumedSessionAndAForkCountOnce(t *testing.T) {
	db := storetest.Open(t)
	importtest.Text(t, db, document("lead", "s", reading...))
	if report := importtest.Text(t, db, strings.Replace(document("lead", "s", reading...), "msg_2", "msg_2_tool_a", 1)); report.Appended != 0 {
		t.Errorf("a longer id added %d events", report.Appended)
	}
	importtest.Text(t, db, document("lead", "fork", reading...))
	storetest.Want(t, db, "SELECT session, body.parent FROM events WHERE kind = 'fork'", "fork|s")
	storetest.Want(t, db, "SELECT sum(output_tokens) FROM usage", "2")
}

func TestANewerLayoutIsReported(t *testing.T) {
	report := importtest.Text(t, storetest.Open(t), strings.Replace(document("lead", "s", prompt), `"version":1`, `"version":2`, 1))
	if len(report.Damaged) != 1 || report.Appended != 2 {
		t.Errorf("got %+v", report)
	}
}
