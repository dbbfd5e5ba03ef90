package closereport

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/render"
)

const complete = "Artifact: a.go\nProof: seq 4\n"

func scan(t *testing.T, inbox string) *Listing {
	t.Helper()
	l, err := Scan(t.Context(), inbox, false)
	storetest.Check(t, err)
	return l
}

func TestScan(t *testing.T) {
	l := scan(t, storetest.Folder(t, storetest.Files{
		"finch/done/a.MD":   "# Login fix\n" + complete,
		"finch/b.json":      `{"agent":"wren","title":"Cache","artifact":"b.go","proof":"TBD"}`,
		"close-42.md":       "All done, trust me.",
		"finch/broken.json": `{"proof":`,
		"finch/notes.md":    "# Notes", "finch/close.txt": complete, "finch/.draft.md": complete, ".trash/c.md": complete,
	}))
	var got []string
	for _, r := range l.Reports {
		got = append(got, fmt.Sprintf("%s|%s|%s|%t|%t|%t", r.File, r.Agent, r.Title, r.HasArtifact, r.HasProof, r.Complete))
	}
	storetest.Equal(t, "the reports", got, []string{"close-42.md|||false|false|false", "finch/b.json|wren|Cache|true|false|false", "finch/done/a.MD|finch|Login fix|true|true|true"})
	storetest.Equal(t, "total, complete and incomplete", []int{l.Total, l.Complete, l.Incomplete}, []int{3, 1, 2})
	if len(l.Unreadable) != 1 || l.Unreadable[0].File != "finch/broken.json" {
		t.Errorf("the unreadable files are %+v", l.Unreadable)
	}
	var out strings.Builder
	storetest.Check(t, Print(&out, l, render.Style{Width: 200}))
	storetest.Contains(t, out.String(), "1 complete, 2 incomplete", "seq 4", "missing")
}

func TestAnInboxThatIsNotThere(t *testing.T) {
	dir := storetest.Folder(t, storetest.Files{"file": ""})
	l, err := Scan(t.Context(), filepath.Join(dir, "gone"), true)
	storetest.Check(t, err)
	storetest.Equal(t, "an optional inbox", l.Reports, []Report{})
	_, err = Scan(t.Context(), filepath.Join(dir, "gone"), false)
	storetest.WantError(t, err, "the inbox")
	_, err = Scan(t.Context(), filepath.Join(dir, "file"), true)
	storetest.WantError(t, err, "is not a folder")
}

func TestEachPathAndContentIsRecordedOnce(t *testing.T) {
	db, inbox := storetest.Open(t), t.TempDir()
	for _, step := range []struct{ file, text, want string }{
		{"a.md", complete, "1 new, 0 old, the last at seq 1"},
		{"a.md", strings.ReplaceAll(complete, "\n", "\r\n"), "0 new, 1 old, the last at seq 1"},
		{"a.md", complete + "More.", "1 new, 0 old, the last at seq 2"},
		{"b.md", complete, "1 new, 1 old, the last at seq 3"},
	} {
		storetest.Check(t, os.WriteFile(filepath.Join(inbox, step.file), []byte(step.text), 0o600))
		l := scan(t, inbox)
		storetest.Check(t, l.Record(t.Context(), db))
		storetest.Equal(t, step.text, fmt.Sprintf("%d new, %d old, the last at seq %d", l.Recorded, l.AlreadyRecorded, l.Reports[l.Total-1].Seq), step.want)
	}
	storetest.Want(t, db, "SELECT kind, body.artifact, body.proof FROM events WHERE seq = 1", "close_report|a.go|seq 4")
}
