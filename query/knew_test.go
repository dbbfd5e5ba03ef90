package query_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/query"
)

func knewAt(t *testing.T, db *ansdb.DB, session string, second int64) *query.Knowledge {
	t.Helper()
	k, err := db.Knew(t.Context(), query.Question{Session: session, At: time.Unix(second, 0)})
	storetest.Check(t, err)
	return k
}

func TestKnewFollowsChecksAndFiles(t *testing.T) {
	const pytest = `{"command":"cd app && uv run pytest -q"}`
	db := storetest.With(t, happened(1, "s", "observation", `{"text":"Fix it"}`)+
		ran(10, "s", "Edit", `{"file_path":"a.py"}`, "ok", "")+
		ran(20, "s", "Bash", pytest, "failed", "1 failed, 5 passed in 1s")+
		ran(30, "s", "Edit", `{"file_path":"b.py"}`, "ok", "")+
		ran(32, "s", "Edit", `{"file_path":"refused.py"}`, "rejected", "")+
		ran(34, "s", "Read", `{"file_path":"c.py"}`, "ok", "")+
		ran(36, "s", "Bash", `{"command":"grep pytest Makefile"}`, "ok", "")+
		ran(38, "s", "Bash", pytest, "rejected", "")+
		happened(45, "s", "compaction", `{"trigger":"auto"}`)+
		ran(50, "s", "Bash", pytest, "ok", "6 passed in 1s"))

	if k := knewAt(t, db, "s", 15); k.LastCheck != nil || k.Instruction.Text != "Fix it" || k.Instruction.Seq != 1 || k.Events != 3 || k.RecordedLater != 3 {
		t.Errorf("before any check: %+v", k)
	}
	k := knewAt(t, db, "s", 44)
	if c := k.LastCheck; c.Outcome != "failed" || c.Summary != "1 failed, 5 passed in 1s" || c.Seq != 4 || c.Result.Seq != 5 || k.LastCompaction != nil {
		t.Errorf("a refused run and a grep are no checks, but the last is %+v", c)
	}
	if f := k.Files; !slices.Equal(f.Edited, []string{"b.py", "a.py"}) || !slices.Equal(f.EditedSinceCheck, []string{"b.py"}) || !slices.Equal(f.Read, []string{"c.py"}) {
		t.Errorf("files: %+v", f)
	}
	if k := knewAt(t, db, "s", 50); k.LastCheck.Outcome != "running" || k.LastCheck.Result != nil || k.LastFinishedCheck.Outcome != "failed" || k.LastCompaction.Trigger != "auto" {
		t.Errorf("in mid-run: %+v", k)
	}
	if k := knewAt(t, db, "s", 51); k.LastCheck.Summary != "6 passed in 1s" || k.LastFinishedCheck != nil || len(k.Files.EditedSinceCheck) != 0 {
		t.Errorf("after the passing run: %+v", k)
	}
}

func TestKnewChoosesASession(t *testing.T) {
	said := func(second int, session string) string {
		return happened(second, session, "observation", `{"text":"in `+session+`"}`)
	}
	db := storetest.With(t, said(10, "abc")+said(20, "abd")+said(30, "abc/sub1")+said(40, "")+said(50, "abcd"))
	for _, c := range []struct {
		prefix      string
		second      int64
		session, by string
	}{
		{"", 15, "abc", "in abc"},
		{"", 25, "abd", "in abd"},
		{"abc", 35, "abc", "in abc"},
		{"ab/s", 35, "abc/sub1", "in abc/sub1"},
		{"abd", 45, "abd", "in "},
		{"", 45, "abc/sub1", "in "},
	} {
		if k := knewAt(t, db, c.prefix, c.second); k.Session != c.session || k.Instruction.Text != c.by {
			t.Errorf("%+v: got session %q, told %q", c, k.Session, k.Instruction.Text)
		}
	}
	if k := knewAt(t, db, "", 5); k.Events != 0 || k.Session != "" {
		t.Errorf("before anything happened: %+v", k)
	}
	if _, err := db.Knew(t.Context(), query.Question{Session: "ab"}); err == nil || !strings.Contains(err.Error(), "ambiguous") {
		t.Errorf("an ambiguous prefix: got %v", err)
	}
}

func TestAForkKnowsItsParentsPrefixOnly(t *testing.T) {
	db := storetest.With(t, ran(10, "parent", "Bash", `{"command":"pytest"}`, "failed", "")+
		ran(20, "parent", "Bash", `{"command":"pytest"}`, "ok", "")+
		happened(15, "child", "fork", `{"parent":"parent","first_seq":1,"last_seq":2}`))
	if k := knewAt(t, db, "child", 99); k.LastCheck.Outcome != "failed" || k.Events != 3 {
		t.Errorf("got %+v after %d events", k.LastCheck, k.Events)
	}
}

func TestKnewAsRecorded(t *testing.T) {
	db := storetest.With(t, `{"kind":"observation","agent":"finch","record_time":10,"body":{"text":"live"}}
		{"kind":"observation","agent":"finch","record_time":90,"valid_from":20,"body":{"text":"imported"}}`)
	for statement, want := range map[string]string{"KNEW finch AT 30": "imported", "KNEW 'finch' AT 30 AS RECORDED": "live"} {
		result, err := db.Query(t.Context(), statement)
		storetest.Check(t, err)
		if got := result.Knowledge().Instruction.Text; got != want {
			t.Errorf("%s: told %q, want %q", statement, got, want)
		}
	}
}

func TestKnewOnARealTranscript(t *testing.T) {
	logs, db := filepath.Join(storetest.Samples(t), "claude-code"), storetest.Open(t)
	_, err := importer.Import(t.Context(), []string{logs}, func() (*ansdb.DB, error) { return db, nil }, importer.Options{})
	storetest.Check(t, err)
	minute := time.Date(2025, 7, 14, 23, 17, 0, 0, time.UTC).Unix()
	for second, want := range map[int64]string{minute: "1 failed, 5 passed", minute + 31: "6 passed"} {
		if got := knewAt(t, db, "37f83ec9", second).LastCheck.Summary; !strings.HasPrefix(got, want) {
			t.Errorf("at %d the last check said %q, want %q", second, got, want)
		}
	}
}
