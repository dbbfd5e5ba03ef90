package spool_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/spool"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
)

func TestADamagedLineIsReportedAndKept(t *testing.T) {
	db, dir := storetest.Open(t), t.TempDir()
	var entries []ledger.Entry
	for _, text := range []string{"one", "two", "three"} {
		entries = append(entries, ledger.Entry{Kind: "message", ID: "hook:" + text, ValidFrom: time.Now(), Body: []byte(`{"text":"` + text + `"}`)})
	}
	storetest.Check(t, spool.Put(dir, entries))
	paths, _ := filepath.Glob(filepath.Join(dir, spool.Folder, "*"))
	whole, err := os.ReadFile(paths[0])
	storetest.Check(t, err)
	damaged := bytes.Replace(whole, []byte(`"two"`), []byte(`"twp"`), 1)
	storetest.Check(t, os.WriteFile(paths[0], damaged, 0o600))

	if err := spool.Drain(t.Context(), dir, db); err == nil || !strings.Contains(err.Error(), "line 2: its checksum doesn't match") {
		t.Errorf("the report was %v", err)
	}
	storetest.Want(t, db, "SELECT body.text FROM events", "one", "three")
	if kept, _ := os.ReadFile(paths[0] + ".bad"); !bytes.Equal(kept, damaged) || spool.Holds(dir) {
		t.Errorf("what was set aside is %q", kept)
	}

	// This is how docs/recovery.md says to take a line in as it stands.
	storetest.Check(t, os.WriteFile(paths[0], regexp.MustCompile(`,"crc32c":"\w+"`).ReplaceAll(damaged, nil), 0o600))
	storetest.Check(t, spool.Drain(t.Context(), dir, db))
	storetest.Want(t, db, "SELECT body.text FROM events", "one", "three", "twp")
}

func TestASpoolOfTheFirstReleaseDrains(t *testing.T) {
	db, dir := storetest.Open(t), t.TempDir()
	const line = `{"kind":"observation","agent":"claude-code","session":"s","id":"hook:A","valid_from":"2025-03-01T00:00:00.5Z","body":{"text":"Go.","source":"hook"}}` + "\n"
	storetest.Check(t, os.Mkdir(filepath.Join(dir, spool.Folder), 0o700))
	storetest.Check(t, os.WriteFile(filepath.Join(dir, spool.Folder, "1.jsonl"), []byte(line), 0o600))
	storetest.Check(t, spool.Drain(t.Context(), dir, db))
	storetest.Want(t, db, "SELECT text FROM messages", "Go.")
	if spool.Holds(dir) {
		t.Error("the file still waits")
	}
}
