package opencode_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

func TestTheDatabaseTheExportAndTheOutputCountOnce(t *testing.T) {
	names := []string{"stdout-one.jsonl", "stdout-two.jsonl", "export.json", "log"}
	for first := range names {
		db := storetest.Open(t)
		for i := range names {
			importtest.Paths(t, db, importtest.Capture(t, "opencode/"+names[(first+i)%len(names)]))
		}
		storetest.Want(t, db, "SELECT calls, failures, cwd FROM sessions", "7|2|/home/user/repo")
		storetest.Want(t, db, "SELECT verdict FROM claims ORDER BY time", "contradicted", "supported")
		storetest.Want(t, db, "SELECT count(*) FROM messages WHERE role = 'user'", "2")
		storetest.Want(t, db, "SELECT sum(input_tokens), sum(cache_read_tokens), sum(output_tokens) FROM usage", "9054|1800|954")
	}
}

func TestACompactionAddsNoPromptOrReply(t *testing.T) {
	db := storetest.Open(t)
	importtest.Paths(t, db, importtest.Capture(t, "opencode/compacted"))
	storetest.Want(t, db, "SELECT count(*) FROM messages WHERE role = 'user'", "2")
	storetest.Want(t, db, "SELECT kind, coalesce(body.trigger, body.text) FROM events WHERE kind = 'compaction' OR body.type = 'summary'",
		"compaction|auto", "system|mean() in calc.py was being fixed.")
}

func TestOutcomes(t *testing.T) {
	for _, c := range []struct{ tool, state, want string }{
		{"bash", `"status":"completed","output":"no","metadata":{"exit":2}`, "failed"},
		{"bash", `"status":"completed","output":"Error: only text","metadata":{"exit":0}`, "ok"},
		{"bash", `"status":"completed","output":"\n<bash_metadata>\nbash tool terminated command after exceeding timeout 5 ms\n</bash_metadata>","metadata":{"exit":null}`, "failed"},
		{"bash", `"status":"completed","output":"\n<bash_metadata>\nUser aborted the command\n</bash_metadata>"`, "interrupted"},
		{"bash", `"status":"error","error":"Tool execution aborted"`, "interrupted"},
		{"bash", `"status":"error","error":"Error: The user rejected permission to use this specific tool call."`, "rejected"},
		{"bash", `"status":"running"`, "running"},
		{"invalid", `"status":"completed","output":"The arguments are invalid"`, "failed"},
	} {
		db := storetest.Open(t)
		importtest.Text(t, db, fmt.Sprintf(`{"type":"tool_use","timestamp":1,"sessionID":"s","part":{"id":"p","type":"tool","tool":%q,"state":{"input":{"command":"./x"},%s}}}`, c.tool, c.state))
		if got := storetest.Rows(t, db, "SELECT outcome FROM tool_calls"); got != c.want {
			t.Errorf("%s: got %s, want %s", c.state, got, c.want)
		}
	}
}

const schema = `PRAGMA journal_mode = WAL;
CREATE TABLE session (id, parent_id, directory, title, revert, time_created, time_updated);
CREATE TABLE message (id, session_id, time_created, time_updated, data);
CREATE TABLE part (id, message_id, session_id, data);
INSERT INTO session VALUES ('s', NULL, '/app', 'New session - now', NULL, 1741078800000, 1741078800000), ('unused', NULL, '/app', '', NULL, 1, 1);
INSERT INTO message VALUES ('m1', 's', 1, 1, '{"role":"user","time":{"created":1741078801000}}');
INSERT INTO part VALUES ('p1', 'm1', 's', '{"type":"text","text":"Go."}');
`

func TestADatabaseInUseLosesNothing(t *testing.T) {
	db, store, path := storetest.Open(t), t.TempDir(), filepath.Join(t.TempDir(), "opencode.db")
	conn := importtest.Database(t, path, schema)
	after := func(statements string) *importer.Report {
		storetest.Check(t, conn.Exec(statements))
		report, err := importer.Import(t.Context(), []string{filepath.Dir(path)}, func() (*ansdb.DB, error) { return db, nil }, importer.Options{Store: store})
		storetest.Check(t, err)
		if len(report.Skipped) > 0 {
			t.Errorf("skipped %v", report.Skipped)
		}
		return report
	}
	after(`INSERT INTO message VALUES ('m2', 's', 2, 2, '{"role":"assistant","time":{"created":1741078802000}}');
		INSERT INTO part VALUES ('p2', 'm2', 's', '{"type":"text","text":"I wi","time":{"start":1741078802000}}'), ('p3', 'm2', 's', '{"type":"tool","state":{"status":"pending"}}')`)
	after(`UPDATE part SET data = '{"type":"text","text":"I will.","time":{"start":1741078802000,"end":1741078802001}}' WHERE id = 'p2';
		UPDATE part SET data = '{"type":"tool","tool":"bash","state":{"status":"running","input":{"command":"make"}}}' WHERE id = 'p3'`)
	storetest.Want(t, db, "SELECT target, outcome FROM tool_calls", "make|running")
	after(`UPDATE part SET data = '{"type":"tool","tool":"bash","state":{"status":"completed","input":{"command":"make"},"metadata":{"exit":2}}}' WHERE id = 'p3';
		UPDATE message SET time_updated = 3, data = '{"role":"assistant","time":{"created":1741078802000,"completed":1741078803000}}' WHERE id = 'm2';
		UPDATE session SET title = 'Build', revert = '{"messageID":"m2"}', time_updated = 1741078809000 WHERE id = 's'`)
	storetest.Want(t, db, "SELECT role, text FROM messages", "user|Go.", "agent|I will.")
	storetest.Want(t, db, "SELECT session, calls, failures FROM sessions", "s|1|1")
	storetest.Want(t, db, "SELECT coalesce(body.title, body.dropped_from) FROM events WHERE body.title IS NOT NULL OR body.type = 'rewind'", "Build", "2025-03-04T09:00:02Z")
	if report := after("UPDATE session SET time_updated = 2 WHERE id = 'unused'"); report.Appended+report.Duplicates > 0 {
		t.Errorf("a session that had not changed was read again: %+v", report)
	}
}

func TestWhatIsNotUnderstoodIsReported(t *testing.T) {
	db, path := storetest.Open(t), filepath.Join(t.TempDir(), "opencode.db")
	importtest.Database(t, path, schema+`INSERT INTO part VALUES ('p2', 'm1', 's', '{"type":"te'), ('p3', 'gone', 's', '{"type":"text","text":"Whose?"}');
		CREATE TABLE session_message (id, session_id, time_created, data); INSERT INTO session_message VALUES ('n', 's', 5, '{}')`)
	damaged := importtest.Paths(t, db, path).Damaged
	if len(damaged) != 3 || !strings.Contains(damaged[0].Reason, `part "p2"`) || !strings.Contains(damaged[1].Reason, "no message") || !strings.Contains(damaged[2].Reason, "newer OpenCode") {
		t.Errorf("got %v", damaged)
	}
	storetest.Want(t, db, "SELECT session, kind FROM events WHERE kind != 'session'", "s|observation", "s|other", "s|other")
}
