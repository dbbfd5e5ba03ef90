package importer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/planted"
)

// long is a log that is large enough for a bookmark, and ends with a call that has no result.
var long = prompt(1, strings.Repeat("x", 300<<10)) + "damage\n" + call(2, "a")

func TestAGrownFileIsReadFromWhereItEnded(t *testing.T) {
	db, dir, options := storetest.Open(t), t.TempDir(), importer.Options{Store: t.TempDir()}
	result := failure(3, "a")
	path := write(t, dir, "s.jsonl", long+result[:20])
	runWith(t, db, options, path)
	// Only a reading that starts at the bookmark can know what is put there.
	marks, err := filepath.Glob(filepath.Join(options.Store, "cache/bookmarks/*"))
	if err != nil || len(marks) != 1 {
		t.Fatalf("got %v, %v", marks, err)
	}
	mark, err := os.ReadFile(marks[0])
	storetest.Check(t, err)
	write(t, "", marks[0], strings.Replace(string(mark), `"events":3`, `"events":1003`, 1))

	write(t, dir, "s.jsonl", long+result)
	wantCounts(t, runWith(t, db, options, path), 1, 1003, 1)
	storetest.Want(t, db, "SELECT body.tool, body.source FROM events WHERE kind = 'tool.result'", "Bash|"+path+":4")

	write(t, dir, "s.jsonl", prompt(4, "before")+long+result)
	wantCounts(t, runWith(t, db, options, path), 1, 4, 1)
}

func TestABookmarkHoldsOnlyForItsLedger(t *testing.T) {
	dir, options := t.TempDir(), importer.Options{Store: t.TempDir()}
	runWith(t, storetest.Open(t), options, write(t, dir, "s.jsonl", long))
	wantCounts(t, runWith(t, storetest.Open(t), options, write(t, dir, "s.jsonl", long+failure(3, "a"))), 4, 0, 1)
}

func TestABookmarkKeepsNoSecret(t *testing.T) {
	db, dir, options := storetest.Open(t), t.TempDir(), importer.Options{Store: t.TempDir()}
	runWith(t, db, options, write(t, dir, "s.jsonl", long))
	token := planted.Token(1)
	grown := long + strings.Replace(call(3, "b"), `"command":"`, `"command":"GH_TOKEN=`+token+" ", 1)
	runWith(t, db, options, write(t, dir, "s.jsonl", grown))
	storetest.Want(t, db, "SELECT count(*) FROM events WHERE body LIKE '%"+token+"%'", "1")

	marks, err := filepath.Glob(filepath.Join(options.Store, "cache/bookmarks/*"))
	if err != nil || len(marks) != 1 {
		t.Fatalf("got %v, %v", marks, err)
	}
	mark, err := os.ReadFile(marks[0])
	storetest.Check(t, err)
	if strings.Contains(string(mark), token) {
		t.Error("the bookmark has the token")
	}
	wantCounts(t, runWith(t, db, options, write(t, dir, "s.jsonl", grown+failure(4, "b"))), 1, 4, 1)
}
