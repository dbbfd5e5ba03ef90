package codex_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

func messageItem(role, text string) string {
	return fmt.Sprintf(`{"type":"message","role":%q,"content":[{"text":%q}]}`, role, text)
}

func message(role, text string) string { return "response_item " + messageItem(role, text) }

func usageRecord(output, total int) string {
	return fmt.Sprintf(`token_usage_record {"response_id":"r","usage":{"output_tokens":%d},"thread_token_usage":{"output_tokens":%d}}`, output, total)
}

func TestWhoSaidIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"another agent":          {[]string{`response_item {"type":"agent_message","content":[{"text":"Hi."},{"encrypted_content":"x"}]}`}, "system|Hi."},
		"in a record of its own": {[]string{`inter_agent_communication {"author":"/root/a","content":"Hi."}`}, "system|Hi."},
		"in the model's role":    {[]string{message("assistant", `{"author":"a","recipient":"b","content":"Hi.","trigger_turn":false}`)}, "system|Hi."},
		"a hook":                 {[]string{message("user", `<hook_prompt id="1">Test.</hook_prompt>`)}, `system|<hook_prompt id="1">Test.</hook_prompt>`},
		"the harness": {[]string{`response_item {"type":"message","role":"user","content":[{"text":"Test."}],` +
			`"internal_chat_message_metadata_passthrough":{"content_item_metadata":[{"provenance":{"type":"harness"}}]}}`}, "system|Test."},
		"a reviewer's brief":    {[]string{`session_meta {"id":"s","source":{"subagent":"review"}}`, message("user", "Review.")}, "system|Review."},
		"a summary":             {[]string{message("assistant", "So far."), tokenCount(1, 1), `compacted {"message":"Note: So far."}`}, "system|Note: So far."},
		"a reply, then summary": {[]string{message("assistant", "Done."), `compacted {"message":"So far."}`}, "agent|Done.\nsystem|So far."},
		"a last reply":          {[]string{message("assistant", "Done."), tokenCount(1, 1)}, "agent|Done."},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Want(t, session(t, c.lines...), "SELECT role, text FROM messages ORDER BY time, seq", c.want)
		})
	}
}

func TestEachResponseCountsOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"the record first":       {[]string{usageRecord(5, 5), tokenCount(5, 5)}, "1|5"},
		"the count first":        {[]string{tokenCount(5, 5), usageRecord(5, 5)}, "1|5"},
		"only a record":          {[]string{usageRecord(5, 5), usageRecord(7, 12), tokenCount(7, 7)}, "2|12"},
		"two that cost the same": {[]string{usageRecord(5, 5), tokenCount(5, 5), usageRecord(5, 10), tokenCount(10, 5)}, "2|10"},
		"a record written twice": {[]string{usageRecord(5, 5), usageRecord(5, 5)}, "1|5"},
		"a replay, by its start": {[]string{
			`session_meta {"id":"f","forked_from_id":"p"}`, `event_msg {"type":"task_started","turn_id":"a","started_at":999990000}`, usageRecord(5, 5), tokenCount(5, 5),
			`event_msg {"type":"task_started","turn_id":"b","started_at":1000000000}`, usageRecord(7, 12), tokenCount(12, 7),
		}, "1|7"},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Want(t, session(t, c.lines...), "SELECT count(*), sum(output_tokens) FROM usage", c.want)
		})
	}
}

func TestASubagentsOrdinalsTellWhatItInherited(t *testing.T) {
	db, text := storetest.Open(t), ""
	for i, payload := range []string{`session_meta {"id":"c","parent_thread_id":"p","subagent_history_start_ordinal":2}`, tokenCount(5, 5), tokenCount(12, 7)} {
		text += fmt.Sprintf(`{"ordinal":%d,`, i) + rollout(0, payload)[1:]
	}
	importtest.Text(t, db, text)
	storetest.Want(t, db, "SELECT session, output_tokens FROM usage", "p/c|7")
}

func TestWhatLaterQuestionsNeedIsKept(t *testing.T) {
	t.Parallel()
	history := strings.Join([]string{messageItem("developer", "Rules."), messageItem("user", "<a>b</a>"), messageItem("user", "One.")}, ",")
	db := session(t, `session_meta {"id":"s","git":{"branch":"main","commit_hash":"abc"}}`,
		message("user", "One."), message("user", "Two."), message("user", "Three."),
		`event_msg {"type":"thread_rolled_back","num_turns":1}`, `event_msg {"type":"thread_rolled_back","num_turns":1}`,
		`compacted {"message":"So far.","replacement_history":[`+history+`]}`, `event_msg {"type":"thread_name_updated","thread_name":"Counting"}`,
		call("a", "apply_patch", "{}"), `event_msg {"type":"patch_apply_end","call_id":"a","changes":{"a":{"type":"add"},"b":{"type":"delete","content":"old"}}}`, output("a", "Done"))
	storetest.Want(t, db, "SELECT body.git_branch, body.git_commit, body.title FROM events WHERE kind = 'session'", "main|abc|NULL", "NULL|NULL|Counting")
	storetest.Want(t, db, "SELECT body.dropped_from FROM events WHERE body.type = 'rewind'", "2001-09-09T01:46:43Z", "2001-09-09T01:46:42Z")
	storetest.Want(t, db, "SELECT body.kept FROM events WHERE kind = 'compaction'", `["One."]`)
	storetest.Want(t, db, "SELECT body.text FROM events WHERE body.type = 'summary'", "So far.")
	storetest.Want(t, db, "SELECT body.details.changes FROM events WHERE kind = 'tool.result'", `{"b":{"type":"delete","content":"old"}}`)
}

func TestATitleComesFromTheIndex(t *testing.T) {
	db, dir := storetest.Open(t), t.TempDir()
	importtest.Write(t, dir, "session_index.jsonl", `{"id":"s","thread_name":"Old"}`+"\n"+`{"id":"s","thread_name":"New"}`+"\n"+`{"id":"t","thread_name":"s"}`)
	importtest.Write(t, dir, "sessions/rollout.jsonl", rollout(0, `session_meta {"id":"s"}`, message("user", "One.")))
	importtest.Paths(t, db, dir)
	storetest.Want(t, db, "SELECT body.title FROM events WHERE body.title IS NOT NULL", "New")
}

func TestLongInstructionsAreStoredOnce(t *testing.T) {
	rules, tools := strings.Repeat("Be brief. ", 60), strings.Repeat("A tool. ", 80)
	context := func(turn string) string { return fmt.Sprintf(`turn_context {"turn_id":%q,"tools":%q}`, turn, tools) }
	db := session(t, fmt.Sprintf(`session_meta {"id":"s","base_instructions":{"text":%q}}`, rules), message("developer", rules), context("a"), context("b"))
	storetest.Want(t, db, "SELECT count(*) FROM events WHERE kind = 'system'", "1")
	storetest.Want(t, db, "SELECT body.record.payload.turn_id, body.record.repeated FROM events WHERE kind = 'other'", "a|NULL", `b|["tools"]`)
}
