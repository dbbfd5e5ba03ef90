package codex_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

const threadStarted = `{"type":"thread.started","thread_id":"s"}`

// execRun is a run that fails the tests, says something, and brings the session's tokens to total.
func execRun(said string, total int) string {
	return threadStarted + fmt.Sprintf(`
{"type":"item.started","item":{"id":"item_0","type":"command_execution","command":"bash -lc pytest","status":"in_progress"}}
{"type":"item.completed","item":{"id":"item_0","type":"command_execution","command":"bash -lc pytest","exit_code":1,"status":"failed"}}
{"type":"item.completed","item":{"id":"item_1","type":"agent_message","text":%q}}
{"type":"turn.completed","usage":{"output_tokens":%d}}
`, said, total)
}

func TestTwoRunsOfASessionAreStoredWholeAndInOrder(t *testing.T) {
	t.Parallel()
	one, two := execRun("One.", 10), execRun("Two.", 25)
	begun, _, _ := strings.Cut(two, "Two.")
	for name, imports := range map[string][][]string{
		"in turn": {{one}, {two}}, "the later first": {{two}, {one}}, "together": {{one, two}}, "in one file": {{one + two}},
		"as they grow": {{one}, {begun}, {two}},
	} {
		t.Run(name, func(t *testing.T) {
			db := storetest.Open(t)
			for _, files := range imports {
				dir := t.TempDir()
				for i, text := range files {
					storetest.Check(t, os.Chtimes(importtest.Write(t, dir, fmt.Sprint(i, ".jsonl"), text), time.Time{}, time.Unix(1e9, 0)))
				}
				importtest.Paths(t, db, dir)
			}
			storetest.Want(t, db, "SELECT kind, body.text FROM events WHERE kind IN ('tool.call', 'message') ORDER BY valid_from, seq",
				"tool.call|NULL", "message|One.", "tool.call|NULL", "message|Two.")
			storetest.Want(t, db, "SELECT agent, session, failures, (SELECT sum(output_tokens) FROM usage) FROM sessions", "codex|s|2|25")
			if report := importtest.Text(t, db, one, two); report.Appended > 0 {
				t.Errorf("a copy added %d events", report.Appended)
			}
		})
	}
}

func TestACallThatOneRunLeftOpenTakesNoResultOfAnother(t *testing.T) {
	db := storetest.Open(t)
	importtest.Text(t, db, threadStarted, `{"type":"item.started","item":{"id":"item_0","type":"command_execution","command":"./serve"}}`)
	importtest.Text(t, db, execRun("One.", 10))
	storetest.Want(t, db, "SELECT target, outcome FROM tool_calls ORDER BY time", "./serve|running", "pytest|failed")
}

func TestHeadlessItems(t *testing.T) {
	t.Parallel()
	for item, want := range map[string]string{
		`"command_execution","command":"/bin/sh -c \"echo \\\"it's\\\" \"'$A'","exit_code":0`: `exec_command|echo "it's" $A|ok`,
		`"command_execution","command":"rm -r a","status":"declined"`:                         "exec_command|rm -r a|rejected",
		`"file_change","changes":[{"path":"a.py","kind":"add"}],"status":"failed"`:            "apply_patch|a.py|failed",
		`"mcp_tool_call","server":"a","tool":"b","error":{"message":"no"},"status":"failed"`:  "mcp__a__b|NULL|failed",
		`"collab_tool_call","tool":"spawn_agent","prompt":"Look.","status":"completed"`:       "spawn_agent|NULL|ok",
	} {
		db := storetest.Open(t)
		importtest.Text(t, db, threadStarted, `{"type":"item.completed","item":{"id":"item_0","type":`+item+`}}`, `{"type":"error","message":"Lost."}`)
		storetest.Want(t, db, "SELECT tool, target, outcome FROM tool_calls", want)
		storetest.Want(t, db, "SELECT session, body.type FROM events WHERE kind = 'other'", "s|error")
	}
}
