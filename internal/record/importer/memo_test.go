package importer_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
)

// runUntilUnchanged imports until the files are old enough to be remembered.
func runUntilUnchanged(t *testing.T, db *ansdb.DB, options importer.Options, dir string, files int) *importer.Report {
	t.Helper()
	for range 500 {
		if report := runWith(t, db, options, dir); report.Unchanged == files {
			return report
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatal("the files are read every time")
	return nil
}

func TestUnchangedFilesAreNotReadAgain(t *testing.T) {
	t.Parallel()
	db, dir, options := storetest.Open(t), t.TempDir(), importer.Options{Store: t.TempDir()}
	path := write(t, dir, "a.jsonl", prompt(1, "one")+"7\n"+`{"type":"novel"}`+"\n{")
	write(t, dir, "b.jsonl", `{"type":"summary","summary":"a"}`)
	write(t, dir, "notes.txt", "hello")
	remembered, read := runUntilUnchanged(t, db, options, dir, 2), run(t, db, dir)
	remembered.Unchanged = 0
	got, _ := json.Marshal(remembered)
	if want, _ := json.Marshal(read); string(got) != string(want) || read.DamagedLines != 1 {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	if report := runWith(t, storetest.Open(t), options, dir); report.Appended != read.Duplicates {
		t.Errorf("another ledger in that folder got %+v", report)
	}
	write(t, options.Store, "cache/imported.json", "{ damaged")
	runUntilUnchanged(t, db, options, dir, 2)

	if runtime.GOOS == "windows" {
		return
	}
	before, err := os.Stat(path)
	storetest.Check(t, err)
	write(t, dir, "a.jsonl", prompt(2, "two")+"7\n"+`{"type":"novel"}`+"\n{")
	storetest.Check(t, os.Chtimes(path, time.Time{}, before.ModTime()))
	if report := runWith(t, db, options, dir); report.Appended != 1 || report.Unchanged != 1 {
		t.Errorf("a file of the same size and time got %+v", report)
	}
}

func TestWatchFollowsFilesAsTheyGrowAndAppear(t *testing.T) {
	t.Parallel()
	db, dir := storetest.Open(t), t.TempDir()
	text := prompt(1, "one") + "7\n"
	write(t, dir, "a.jsonl", text)
	write(t, dir, "notes.txt", "hello")
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var reports []*importer.Report
	err := importer.Watch(ctx, []string{dir}, func() (*ansdb.DB, error) { return db, nil }, importer.Options{}, func(report *importer.Report) error {
		switch reports = append(reports, report); len(reports) {
		case 1:
			write(t, dir, "a.jsonl", text+prompt(2, "two"))
		case 2:
			storetest.Check(t, os.Remove(filepath.Join(dir, "a.jsonl")))
			write(t, dir, "new/b.jsonl", prompt(3, "three"))
		default:
			stop()
		}
		return nil
	})
	storetest.Check(t, err)
	storetest.Want(t, db, "SELECT body.text FROM events WHERE kind = 'observation'", "one", "two", "three")
	if len(reports) != 3 || reports[0].DamagedLines+len(reports[0].Skipped) != 2 || reports[1].DamagedLines+len(reports[1].Skipped) != 0 {
		t.Errorf("each note should be told once, but got %+v", reports)
	}
}
