package sqlite_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/record/importer/sqlite"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

const table = "CREATE TABLE t (a, b, c, d); INSERT INTO t VALUES (1, 2.5, 'é\"', NULL);"

func rowsOf(t *testing.T, path string) (string, error) {
	t.Helper()
	head, err := os.ReadFile(path)
	storetest.Check(t, err)
	db, err := sqlite.Open(t.Context(), path, head)
	if err != nil {
		return "", err
	}
	defer db.Close()
	if !db.Has("t", "a", "d") || db.Has("t", "e") || db.Has("u") {
		t.Error("the tables and columns are wrong")
	}
	rows, err := db.All("SELECT * FROM t")
	text := ""
	for _, row := range rows {
		text += string(row)
	}
	return text, err
}

func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	storetest.Check(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		storetest.Check(t, err)
		files[entry.Name()] = string(text)
	}
	return files
}

func TestADatabaseIsReadWithItsWALAndNeverChanged(t *testing.T) {
	const name, want = "a ?#%é.db", `{"a":1,"b":2.5,"c":"é\""}{"a":2}`
	live := t.TempDir()
	conn := importtest.Database(t, filepath.Join(live, name), "PRAGMA journal_mode = WAL;"+table+"INSERT INTO t (a) VALUES (2); BEGIN; INSERT INTO t (a) VALUES (3)")
	copyOf := func(suffixes ...string) string {
		dir := t.TempDir()
		for _, suffix := range suffixes {
			importtest.Write(t, dir, name+suffix, filesIn(t, live)[name+suffix])
		}
		return dir
	}
	check := func(state, dir string) {
		before := filesIn(t, dir)
		got, err := rowsOf(t, filepath.Join(dir, name))
		if got != want || err != nil {
			t.Errorf("%s: got %s, %v", state, got, err)
		}
		// Every reader notes its place in the WAL's index, which holds no data.
		after := filesIn(t, dir)
		if before[name+"-shm"] != "" {
			after[name+"-shm"] = before[name+"-shm"]
		}
		if !maps.Equal(before, after) {
			t.Errorf("%s: the files have changed", state)
		}
	}
	check("open, in a transaction", live)
	check("left by a crash", copyOf("", "-wal", "-shm"))
	check("copied without its index", copyOf("", "-wal"))
	storetest.Check(t, conn.Exec("ROLLBACK; PRAGMA wal_checkpoint(TRUNCATE)"))
	check("closed", copyOf(""))
}

func TestALockedOrCutDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "a.db")
	conn := importtest.Database(t, path, table)
	cut := importtest.Write(t, t.TempDir(), "cut.db", filesIn(t, dir)["a.db"][:4096])
	if _, err := rowsOf(t, cut); !errors.Is(err, sqlite.ErrUnreadable) {
		t.Errorf("cut: got %v", err)
	}
	storetest.Check(t, conn.Exec("BEGIN EXCLUSIVE"))
	if _, err := rowsOf(t, path); !errors.Is(err, sqlite.ErrUnreadable) || !strings.Contains(err.Error(), "locked") {
		t.Errorf("locked: got %v", err)
	}
}
