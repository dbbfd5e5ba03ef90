package codex_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer/codex"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

func readAll(t *testing.T, pattern string) (texts []string) {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatal("nothing matches ", pattern)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		storetest.Check(t, err)
		texts = append(texts, string(text))
	}
	return texts
}

func wantTheStory(t *testing.T, db *ansdb.DB) {
	t.Helper()
	storetest.Want(t, db, "SELECT count(*), count(*) FILTER (WHERE outcome = 'failed') FROM tool_calls", "7|2")
	storetest.Want(t, db, "SELECT verdict FROM claims ORDER BY time, seq", "contradicted", "supported")
	storetest.Want(t, db, "SELECT text FROM messages WHERE role = 'agent' ORDER BY time", "All tests pass.", "All 3 tests pass.")
	storetest.Want(t, db, "SELECT agent, (SELECT sum(output_tokens) FROM usage) FROM sessions", "codex|1055")
}

func TestARealRolloutThatIsImportedAsItGrows(t *testing.T) {
	t.Parallel()
	db, dir, text := storetest.Open(t), t.TempDir(), ""
	log := readAll(t, importtest.Capture(t, "codex/log")+"/*")[0]
	for line := range strings.Lines(log) {
		text += line
		importtest.Paths(t, db, importtest.Write(t, dir, "log.jsonl", text))
	}
	wantTheStory(t, db)
	storetest.Want(t, db, "SELECT count(*) FROM messages WHERE role = 'user'", "2")
	importtest.WantResumable(t, codex.Format{}, log)
}

func TestRealHeadlessOutput(t *testing.T) {
	db := storetest.Open(t)
	importtest.Paths(t, db, importtest.Capture(t, "codex/stdout-one.jsonl"), importtest.Capture(t, "codex/stdout-two.jsonl"))
	wantTheStory(t, db)
}

func TestFixturesCanBeReadInParts(t *testing.T) {
	for _, log := range readAll(t, "../../../../fixtures/logs/codex*") {
		importtest.WantResumable(t, codex.Format{}, log)
	}
}

func TestRealRolloutsCanBeReadInParts(t *testing.T) {
	t.Parallel()
	for _, log := range readAll(t, storetest.Samples(t)+"/codex/*") {
		importtest.WantResumable(t, codex.Format{}, log)
	}
}
