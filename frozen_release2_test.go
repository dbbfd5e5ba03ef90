package ansdb_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/evidence/bundle"
	"github.com/ansdb/ansdb/internal/spool"
	"github.com/ansdb/ansdb/internal/storetest"
)

var release2 = frozen{
	dir: "fixtures/release2", events: 180, head: "b5e783831d6c293b39a0bffe3e7c8c00056e4d759662d4c5867999e28732a50c", anchored: 158,
	taken:    ansdb.Entry{Kind: "fact", ID: "ci-1", Body: []byte(`{"predicate":"status","value":"red"}`)},
	question: ansdb.Question{Agent: "claude-code", At: time.Date(2025, 3, 5, 9, 0, 8, 0, time.UTC)}, instruction: 2,
	answers: map[string][]string{
		// Two revised events were erased with their revisions, and one event has a masked copy.
		"SELECT seq, kind FROM events WHERE erased":                                                        {"10|tool.result", "142|other", "144|tool.result", "156|ans.revision", "158|ans.revision"},
		"SELECT outcome, exit_code, output LIKE '%=[REDACTED:named-secret]' FROM tool_calls WHERE seq = 9": {"failed|1|1"},
		// Late telemetry moved these to their session, and replaced the prompt of seq 140.
		"SELECT seq, outcome FROM tool_calls WHERE session = 'traced' ORDER BY seq": {"137|ok", "143|unknown"},
		"SELECT seq, session, text FROM messages WHERE agent = 'otlp' ORDER BY seq": {"141|traced|The tests pass.", "146|traced|Check the upload."},

		"SELECT outcome, count(*) FROM tool_calls GROUP BY 1 ORDER BY 1": {"failed|10", "interrupted|1", "ok|20", "rejected|2", "running|1", "unknown|1"},
		"SELECT session, verdict FROM claims WHERE session IN ('limit', 'mend', 'gated', 'traced') ORDER BY seq": {
			"limit|contradicted", "mend|supported", "gated|contradicted", "traced|supported",
		},
		"SELECT outcome FROM checks WHERE session IN ('mend', 'gated') ORDER BY seq": {"failed", "ok", "failed"},
		"SELECT path, action, added, removed FROM edits WHERE session IN ('limit', 'mend') ORDER BY seq": {
			"/demo/uploader/limit.py|edit|1|1", "/demo/uploader/NOTES.md|create|1|0", "/demo/uploader/setup.cfg|edit|1|1",
		},
		"SELECT first_line, last_line, whole FROM reads WHERE session = 'limit'":                       {"1|2|true"},
		"SELECT failure, proof FROM fixes WHERE session = 'mend'":                                      {"16|20"},
		"SELECT title, project, branch FROM sessions WHERE session = 'limit'":                          {"Limit the retries|uploader|limit"},
		"SELECT seq FROM search('changelog')":                                                          {"2"},
		"SELECT session, round(cost_usd, 4) FROM usage WHERE session IN ('limit', 'own') ORDER BY seq": {"limit|0.0051", "own|0.25"},
		"SELECT body.key FROM events WHERE kind = 'config'":                                            {"ans.stop_gate", "ans.prices", "ans.tools.tests", "ans.secrets.allow", "ans.redact"},
	},
}

func TestTheFrozenBundleVerifies(t *testing.T) {
	b, err := bundle.Read(bytes.NewReader(release2.file(t, "bundle.json")))
	storetest.Check(t, err)
	verified, err := b.Verify(string(release2.file(t, "ledger.vkey")))
	storetest.Check(t, err)
	// The verdict rests on the masked copy of an erased result.
	claims := verified.Claims()
	if verified.Size != release2.events || len(verified.Withheld) > 0 || len(claims) != 1 || claims[0].Verdict != "contradicted" {
		t.Errorf("the bundle shows %+v, with the claims %+v", verified, claims)
	}
}

func TestTheFrozenSpoolIsTakenIn(t *testing.T) {
	dir := release2.copy(t, "store")
	storetest.Check(t, os.CopyFS(filepath.Join(dir, spool.Folder), os.DirFS(filepath.Join(release2.dir, spool.Folder))))
	storetest.Want(t, openExisting(t, dir), "SELECT text FROM messages WHERE session = 'spooled'", "This waited in the spool.")
	if spool.Holds(dir) {
		t.Error("the file is still in the spool")
	}
}
