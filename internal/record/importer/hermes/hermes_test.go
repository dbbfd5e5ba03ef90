package hermes_test

import (
	"path/filepath"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

func TestASessionThatGrows(t *testing.T) {
	db, path := storetest.Open(t), filepath.Join(t.TempDir(), "state.db")
	conn := importtest.Database(t, path, `
		CREATE TABLE sessions (id, model, title, parent_session_id, input_tokens, output_tokens, cache_read_tokens, estimated_cost_usd);
		CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_call_id, tool_calls, tool_name, timestamp);
		INSERT INTO sessions VALUES ('s', 'm', 'Tests', NULL, 100, 10, 0, 0.1);
		INSERT INTO messages VALUES (7, 's', 'user', 'Run them.', NULL, NULL, NULL, 1741078800.25),
			(9, 's', 'assistant', NULL, NULL, '[{"id":"c","function":{"name":"terminal","arguments":"{\"command\":\"pytest\"}"}}]', NULL, 1741078801)`)
	importtest.Paths(t, db, path)
	storetest.Check(t, conn.Exec(`
		UPDATE sessions SET input_tokens = 900000, output_tokens = 30, cache_read_tokens = 50;
		INSERT INTO messages VALUES (10, 's', 'tool', '{"output":"1 failed in 1s","exit_code":1,"error":null}', 'c', NULL, 'terminal', 1741078802),
			(11, 's', 'assistant', 'All tests pass.', NULL, NULL, NULL, 1741078803)`))
	if report := importtest.Paths(t, db, path); report.Appended != 3 || report.DamagedLines > 0 {
		t.Errorf("got %+v", report)
	}
	storetest.Want(t, db, "SELECT agent, session, calls, failures FROM sessions", "hermes|s|1|1")
	storetest.Want(t, db, "SELECT verdict, source FROM claims", "contradicted|"+path+":11")
	storetest.Want(t, db, "SELECT input_tokens, cache_read_tokens, output_tokens FROM usage", "900000|50|30")
	// A session's total is no measure of its context.
	storetest.Want(t, db, "SELECT level FROM fatigue", "fresh")
}

func TestHermesOwnWordsAreNoPrompts(t *testing.T) {
	db, path := storetest.Open(t), filepath.Join(t.TempDir(), "state.db")
	importtest.Database(t, path, `
		CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_call_id, tool_calls, timestamp);
		INSERT INTO messages VALUES (1, 's', 'user', '[CONTEXT COMPACTION] So far.', NULL, NULL, 1), (2, 's', 'user', '[SYSTEM: It ended.]', NULL, NULL, 2),
			(3, 's', 'user', 'Go on.', NULL, NULL, 3), (4, 's', 'assistant', NULL, NULL, '[{"id":"c","fun', 4)`)
	if report := importtest.Paths(t, db, path); len(report.Damaged) != 1 || report.Damaged[0].Line != 4 {
		t.Errorf("got %+v", report)
	}
	storetest.Want(t, db, "SELECT kind, body.type FROM events", "compaction|NULL", "system|summary", "system|NULL", "observation|NULL")
}
