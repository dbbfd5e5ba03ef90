package gemini_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer/gemini"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

// grow imports a folder's one log after each of its lines.
func grow(t *testing.T, capture string) *ansdb.DB {
	t.Helper()
	paths, _ := filepath.Glob(importtest.Capture(t, capture) + "/*")
	log, err := os.ReadFile(paths[0])
	storetest.Check(t, err)
	db, dir, text := storetest.Open(t), t.TempDir(), ""
	for line := range strings.Lines(string(log)) {
		text += line
		importtest.Paths(t, db, importtest.Write(t, dir, "log.jsonl", text))
	}
	importtest.WantResumable(t, gemini.Format{}, text)
	return db
}

func wantTheStory(t *testing.T, db *ansdb.DB, prompts, tokens string) {
	t.Helper()
	storetest.Want(t, db, "SELECT count(*), count(*) FILTER (WHERE outcome = 'failed') FROM tool_calls", "7|2")
	storetest.Want(t, db, "SELECT verdict FROM claims ORDER BY time, seq", "contradicted", "supported")
	storetest.Want(t, db, "SELECT count(*) FROM messages WHERE role != 'system' GROUP BY role", prompts, prompts)
	storetest.Want(t, db, "SELECT agent, (SELECT sum(output_tokens) FROM usage) FROM sessions", "gemini|"+tokens)
}

func TestRealLogsThatAreImportedAsTheyGrow(t *testing.T) {
	t.Parallel()
	wantTheStory(t, grow(t, "gemini/log"), "2", "945")
	compacted := grow(t, "gemini/compacted")
	wantTheStory(t, compacted, "3", "1065")
	storetest.Want(t, compacted, "SELECT kind FROM events WHERE kind = 'compaction' OR body.type = 'summary'", "compaction", "system")
	storetest.Want(t, grow(t, "gemini/stopped"), "SELECT text FROM messages WHERE role = 'user'", "Say hello.")
}

func TestRealHeadlessOutput(t *testing.T) {
	db := storetest.Open(t)
	importtest.Paths(t, db, importtest.Capture(t, "gemini/stdout-one.jsonl"), importtest.Capture(t, "gemini/stdout-two.jsonl"))
	wantTheStory(t, db, "2", "945")
}

func TestTheFixtureCanBeReadInParts(t *testing.T) {
	log, err := os.ReadFile("../../../../fixtures/logs/gemini.jsonl")
	storetest.Check(t, err)
	importtest.WantResumable(t, gemini.Format{}, string(log))
}
