package importer_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/textio"
)

func TestEventsCiteTheirSource(t *testing.T) {
	db, dir := storetest.Open(t), t.TempDir()
	path := write(t, dir, "log.jsonl", "\n"+prompt(1, "hi"))
	t.Chdir(dir)
	runWith(t, db, importer.Options{Agent: "finch"}, "log.jsonl")
	storetest.Want(t, db, "SELECT agent, session, id, body.source FROM events WHERE kind = 'observation'", "finch|s|claude-code:u1|"+path+":2")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	db, dir := storetest.Open(t), t.TempDir()
	// The summary's id comes from its content, so that has to read the same too.
	text := `{"type":"summary","summary":"a","leafUuid":"x"}` + "\n" + prompt(1, "hi")
	write(t, dir, "bom-crlf", "\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n"))
	write(t, dir, "utf-16", "\xff\xfe"+strings.Join(strings.Split(text, ""), "\x00")+"\x00")
	write(t, dir, "spaced", "\n"+strings.TrimSpace(strings.ReplaceAll(text, `":`, `": `)))
	for _, name := range []string{"a.jsonl.gz", "a.jsonl.zst"} {
		_, err := textio.Save(filepath.Join(dir, name), func(w io.Writer) error { _, err := io.WriteString(w, text); return err }, nil)
		storetest.Check(t, err)
	}
	wantCounts(t, runText(t, db, text), 3, 0, 0)
	wantCounts(t, run(t, db, dir), 0, 15, 0)
}

func TestALongFirstLineIsDetected(t *testing.T) {
	db, long := storetest.Open(t), strings.Repeat("x", 300_000)
	runText(t, db, `{"message":{"content":"`+long+`"},"type":"user"}`+"\n"+prompt(2, "a"))
	storetest.Want(t, db, "SELECT length(body.text) FROM events WHERE kind = 'observation'", "300000", "1")
}

func TestAMistakeAmongNamedFilesChangesNothing(t *testing.T) {
	dir := t.TempDir()
	good := write(t, dir, "good.jsonl", prompt(1, "hi"))
	for path, want := range map[string]string{
		write(t, dir, "notes.txt", "hello"):                    "notes.txt: it is of no known format (atif, claude-code, ",
		write(t, dir, "events.jsonl", `{"kind":"note"}`):       "ansdb append",
		write(t, dir, "export.jsonl", `{"v":1,"kind":"note"}`): "ansdb restore",
		write(t, dir, "array.json", "["+prompt(1, "hi")+"]"):   "one record on each line",
		write(t, dir, "cut.gz", "\x1f\x8b\x08\x00"):            "cut short",
		filepath.Join(dir, "missing"):                          "missing",
	} {
		_, err := importer.Import(t.Context(), []string{good, path}, func() (*ansdb.DB, error) { return nil, errors.New("opened") }, importer.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAFolderListsWhatItSkips(t *testing.T) {
	db, dir := storetest.Open(t), t.TempDir()
	write(t, dir, "s.jsonl", call(1, "a"))
	write(t, dir, "s/subagents/agent-x.jsonl", inSession(`s","isSidechain":true,"agentId":"x`, call(2, "b")+failure(3, "b")))
	write(t, dir, "s/notes.md", "# A record\n```\n"+prompt(4, "quoted")+"```\n")
	write(t, dir, "empty.jsonl", "\n")
	write(t, dir, ".git/log.jsonl", call(5, "c"))
	write(t, dir, "store/log.jsonl", call(6, "d"))
	want := []string{".git", "empty.jsonl", "notes.md", "store"}
	if os.Symlink(write(t, t.TempDir(), "log.jsonl", call(7, "e")), filepath.Join(dir, "z-link")) == nil {
		want = append(want, "z-link")
	}

	report := runWith(t, db, importer.Options{Store: filepath.Join(dir, "store")}, dir)
	var skipped []string
	for _, s := range report.Skipped {
		skipped = append(skipped, filepath.Base(s.File))
	}
	if slices.Sort(skipped); report.Files != 2 || !slices.Equal(skipped, want) {
		t.Errorf("read %d files, and skipped %v", report.Files, report.Skipped)
	}
	storetest.Want(t, db, "SELECT session, parent, calls, failures FROM sessions ORDER BY session", "s|NULL|1|0", "s/x|s|1|1")
}

func TestAFileOfSummariesIsNoSession(t *testing.T) {
	db := storetest.Open(t)
	path := write(t, t.TempDir(), "2025.07.14.jsonl", `{"type":"summary","summary":"a"}`+"\n"+`{"type":"summary","summary":"b"}`)
	if report := run(t, db, path); len(report.Warnings) != 1 {
		t.Errorf("got %+v", report)
	}
	storetest.Want(t, db, "SELECT count(*) FROM sessions", "0")
}

func TestTheReportAsJSON(t *testing.T) {
	db, dir := storetest.Open(t), t.TempDir()
	t.Chdir(dir)
	// The ledger refuses both events of line 3, for the length of their session.
	write(t, dir, "log", prompt(1, "a")+"7\n"+inSession(strings.Repeat("s", 5000), prompt(2, "b"))+prompt(3, "c")+`{"type":"novel"}`+"\n{")
	got, err := json.Marshal(run(t, db, "log"))
	const want = `{"files":1,"formats":{"claude-code":1},"unchanged":0,"appended":4,"duplicates":0,"skipped":[],"damaged":[{"file":"log","line":2,"reason":"it is a number, not a JSON object"},` +
		`{"file":"log","line":3,"reason":"session is 5000 bytes, over the limit of 4 KiB"}],"damaged_lines":2,` +
		`"unfinished":[{"file":"log","line":6,"reason":"the last line is half written, and waits for the next run"}],"other":{"novel":1},"warnings":[]}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestListedDamageIsBounded(t *testing.T) {
	report := runText(t, storetest.Open(t), prompt(1, "a")+strings.Repeat("7\n", 10_005))
	if report.DamagedLines != 10_005 || len(report.Damaged) != 10_000 {
		t.Errorf("%d of %d lines are listed", len(report.Damaged), report.DamagedLines)
	}
}

func TestCancelling(t *testing.T) {
	db, path := storetest.Open(t), write(t, t.TempDir(), "log", prompt(1, "a"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := importer.Import(ctx, []string{path}, func() (*ansdb.DB, error) { cancel(); return db, nil }, importer.Options{})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
