package copilot_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/copilot"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

const (
	cli    = `session.start {"sessionId":"s"}`
	vscode = `session.start {"sessionId":"s","vscodeVersion":"1"}`
	pytest = `tool.execution_start {"toolCallId":"a","toolName":"bash","arguments":{"command":"pytest"}}`
	claim  = `assistant.message {"content":"All tests pass."}`
	waits  = `tool.execution_complete {"toolCallId":"a","success":true,"result":{"content":"..\n<command with shellId: 3 is still running after 30 seconds.>"}}`
)

// log writes records that are given as "TYPE DATA", a second apart.
func log(records ...string) string {
	var text strings.Builder
	for i, record := range records {
		name, data, _ := strings.Cut(record, " ")
		fmt.Fprintf(&text, `{"type":%q,"data":%s,"id":"%036d","timestamp":%q}`+"\n", name, data, i, time.Unix(int64(i+1), 0).UTC().Format(time.RFC3339))
	}
	return text.String()
}

func complete(members string) string {
	return `tool.execution_complete {"toolCallId":"a",` + members + "}"
}

func shutdown(input, output int) string {
	return fmt.Sprintf(`session.shutdown {"modelMetrics":{"m":{"usage":{"inputTokens":%d,"outputTokens":%d}}}}`, input, output)
}

func TestRecords(t *testing.T) {
	const (
		outcomes = "SELECT outcome, exit_code FROM tool_calls ORDER BY seq"
		tokens   = "SELECT sum(input_tokens), sum(output_tokens) FROM usage"
		said     = "SELECT session, kind, body.role, body.text FROM events WHERE body.text IS NOT NULL"
		reply    = `assistant.message {"model":"m","outputTokens":5}`
	)
	for name, c := range map[string]struct {
		records []string
		query   string
		want    []string
	}{
		"an exit code":         {[]string{cli, pytest, complete(`"success":true,"shellExecution":{"exitCode":2}`)}, outcomes, []string{"failed|2"}},
		"an exit code in text": {[]string{cli, pytest, complete(`"success":true,"result":{"content":"no\n<exited with exit code 2>"}`)}, outcomes, []string{"failed|2"}},
		"a denial":             {[]string{cli, pytest, complete(`"success":false,"error":{"code":"denied","message":"No."}`)}, outcomes, []string{"rejected|NULL"}},
		"a long command":       {[]string{cli, pytest, waits}, outcomes, []string{"running|NULL"}},
		"a poll tells its end": {[]string{
			cli, pytest, waits, `tool.execution_start {"toolCallId":"b","toolName":"read_bash","arguments":{"shellId":"3"}}`,
			`tool.execution_complete {"toolCallId":"b","success":true,"result":{"content":"1 failed\n<shellId: 3 completed with exit code 1>"}}`,
		}, outcomes, []string{"failed|1", "ok|NULL"}},
		"a notification tells its end": {[]string{
			cli, pytest, waits, `system.notification {"content":"Done.","kind":{"type":"shell_completed","shellId":"3","exitCode":0}}`, claim,
		}, "SELECT verdict FROM claims", []string{"supported"}},
		"a range": {[]string{
			cli, `tool.execution_start {"toolCallId":"a","toolName":"view","arguments":{"path":"f","view_range":[2,9]}}`, complete(`"success":true`),
		}, "SELECT body.file FROM events WHERE kind = 'tool.result'", []string{`{"first_line":2,"last_line":9}`}},
		"no run":                   {[]string{cli, claim}, "SELECT verdict FROM claims", []string{"unsupported"}},
		"VS Code with no run":      {[]string{vscode, claim}, "SELECT verdict FROM claims", []string{"unknown"}},
		"VS Code's flag on a test": {[]string{vscode, pytest, complete(`"success":true`), claim}, "SELECT verdict FROM claims", []string{"unknown"}},
		"VS Code's requests": {[]string{
			vscode, `assistant.message {"toolRequests":[{"toolCallId":"a","name":"bash"},{"toolCallId":"b","name":"read_file"}]}`, pytest,
		}, "SELECT call_id FROM tool_calls ORDER BY seq", []string{"a", "b"}},
		"who said it": {[]string{
			cli, `user.message {"content":"Go.","attachments":[{"type":"selection","text":"code"}]}`, `user.message {"content":"Skill.","source":"skill-pdf"}`,
			`user.message {"content":"Peer.","source":"agent-1"}`, `hook.end {"output":{"decision":"block","reason":"Test it."}}`, `user.message {"content":"Test it."}`,
			`assistant.message {"content":"Mine.","parentToolCallId":"t"}`, `system.message {"content":"Rules."}`, `system.message {"content":"Rules."}`,
		}, said, []string{
			"s|observation|NULL|Go.", "s|system|NULL|Skill.", "s|observation|system|Peer.", "s|system|NULL|Test it.", "s/t|message|NULL|Mine.", "s|system|NULL|Rules.",
		}},
		"reasoning logged twice": {[]string{cli, `assistant.reasoning {"content":"Hm."}`, `assistant.message {"reasoningText":"Hm."}`}, said, []string{"s|thinking|NULL|Hm."}},
		"a rewind": {[]string{
			cli, `user.message {"content":"Go."}`, fmt.Sprintf(`session.snapshot_rewind {"upToEventId":"%036d"}`, 1),
		}, "SELECT body.dropped_from FROM events WHERE body.type = 'rewind'", []string{"1970-01-01T00:00:02Z"}},
		"a failed compaction":  {[]string{cli, `session.compaction_complete {"success":false}`}, "SELECT kind FROM events", []string{"session", "other"}},
		"itemised tokens":      {[]string{cli, `session.usage_record {"usage":{"inputTokens":90,"outputTokens":5}}`, reply, shutdown(90, 5)}, tokens, []string{"90|5"}},
		"totals carried over":  {[]string{cli, reply, shutdown(90, 5), reply, shutdown(200, 10)}, tokens, []string{"200|10"}},
		"totals started again": {[]string{cli, reply, shutdown(90, 5), reply, shutdown(110, 5)}, tokens, []string{"200|10"}},
		"output of no model":   {[]string{cli, `assistant.message {"outputTokens":5}`, shutdown(90, 7)}, tokens, []string{"90|7"}},
	} {
		t.Run(name, func(t *testing.T) {
			db := storetest.Open(t)
			importtest.Text(t, db, log(c.records...))
			storetest.Want(t, db, c.query, c.want...)
			importtest.WantResumable(t, copilot.Format{}, log(c.records...))
		})
	}
}

func TestARecordThatLacksItsPointIsReported(t *testing.T) {
	report := importtest.Text(t, storetest.Open(t), log(cli, `tool.execution_start {"toolCallId":"a"}`))
	if len(report.Damaged) != 1 || report.Other["tool.execution_start"] != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestOutputThatWasImportedBeforeItsLastLineIsInherited(t *testing.T) {
	begun := []string{pytest, complete(`"success":true,"shellExecution":{"exitCode":0}`)}
	db := storetest.Open(t)
	importtest.Text(t, db, log(begun...))
	importtest.Text(t, db, log(append(begun, claim)...)+`{"type":"result","sessionId":"s"}`)
	storetest.Want(t, db, "SELECT session, verdict FROM claims", "s|supported")
	storetest.Want(t, db, "SELECT count(*) FROM tool_calls", "1")
}

func TestARealRunCountsOnceFromItsLogAndItsOutput(t *testing.T) {
	db := storetest.Open(t)
	logPath := importtest.Capture(t, "copilot/log/events.jsonl")
	output := []string{importtest.Capture(t, "copilot/stdout-one.jsonl"), importtest.Capture(t, "copilot/stdout-two.jsonl")}
	for _, paths := range [][]string{output, {logPath}} {
		importtest.Paths(t, db, paths...)
		storetest.Want(t, db, "SELECT count(*), count(*) FILTER (WHERE outcome = 'failed'), count(DISTINCT session) FROM tool_calls", "7|2|1")
		storetest.Want(t, db, "SELECT verdict FROM claims", "contradicted", "supported")
	}
	storetest.Want(t, db, "SELECT sum(output_tokens) FROM usage", "1055")
	text, err := os.ReadFile(logPath)
	storetest.Check(t, err)
	importtest.WantResumable(t, copilot.Format{}, string(text))
}
