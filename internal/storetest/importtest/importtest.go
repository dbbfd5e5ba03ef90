// Package importtest lets the tests beside each format import logs into a temporary store.
package importtest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/storetest"
)

// Write saves a file under dir, with its folders, and returns its path.
func Write(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	storetest.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	storetest.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Paths imports files and folders.
func Paths(t testing.TB, db *ansdb.DB, paths ...string) *importer.Report {
	t.Helper()
	report, err := importer.Import(t.Context(), paths, func() (*ansdb.DB, error) { return db, nil }, importer.Options{})
	storetest.Check(t, err)
	return report
}

// Text imports lines from a file that has a new path each time.
func Text(t testing.TB, db *ansdb.DB, lines ...string) *importer.Report {
	t.Helper()
	return Paths(t, db, Write(t, t.TempDir(), "log.jsonl", strings.Join(lines, "\n")+"\n"))
}

// Capture returns the path of something that a real agent wrote, or skips the test.
func Capture(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(storetest.Samples(t), "..", "captures", name)
	if _, err := os.Stat(path); err != nil {
		t.Skip("there are no captures beside the samples")
	}
	return path
}

// firstReadings is a sink that keeps the first event of each id, as the ledger does.
type firstReadings map[string]string

func (f firstReadings) Add(e format.Event) error {
	if f[e.ID] == "" {
		f[e.ID] = fmt.Sprintln(e.Line, e.ID, e.Session, e.Time.UnixMicro(), e.Kind, string(e.Body.Done()))
	}
	return nil
}

func (firstReadings) Damaged(int, string)                        {}
func (firstReadings) Unfinished(int)                             {}
func (firstReadings) IDs(string) ([]string, error)               { return nil, nil }
func (firstReadings) Times(string) (map[string]time.Time, error) { return nil, nil }

func (f firstReadings) read(t testing.TB, of format.Format, lines []string, mark *format.Bookmark) {
	t.Helper()
	text := bufio.NewReader(strings.NewReader(strings.Join(lines, "")))
	storetest.Check(t, of.Read(format.Source{Text: text, Stem: "log", ModTime: time.Unix(1e9, 0), Bookmark: mark}, f))
}

// WantResumable checks, at up to 40 places in a log, that going on from a bookmark gives
// the events that reading the grown file from its start does.
func WantResumable(t testing.TB, of format.Format, log string) {
	t.Helper()
	const mostCuts = 40
	lines, resumed := slices.Collect(strings.Lines(log)), 0
	for cut := 1; cut < len(lines); cut += 1 + len(lines)/mostCuts {
		got, want, mark := firstReadings{}, firstReadings{}, &format.Bookmark{}
		got.read(t, of, lines[:cut], mark)
		if mark.State == nil {
			continue
		}
		saved, err := json.Marshal(mark.State)
		storetest.Check(t, err)
		got.read(t, of, lines[cut:], &format.Bookmark{Lines: cut, Saved: saved})
		resumed++
		want.read(t, of, lines[:cut], nil)
		want.read(t, of, lines, nil)
		for id, event := range want {
			if got[id] != event {
				t.Fatalf("going on after line %d gave\n%.600s\nand not\n%.600s", cut, got[id], event)
			}
		}
		if len(got) != len(want) {
			t.Fatalf("going on after line %d gave %d events, and not %d", cut, len(got), len(want))
		}
	}
	if resumed == 0 {
		t.Error("the reader left no bookmark")
	}
}
