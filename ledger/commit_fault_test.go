package ledger

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/ledger/internal/engine"
	"github.com/ansdb/ansdb/ledger/internal/headfile"
)

// closedStore leaves a store with events both in tables and in its WAL.
func closedStore(t *testing.T) (dir string, heads []Head) {
	dir = newDir(t)
	for range 2 {
		l := openAt(t, dir, Options{})
		heads = append(heads, add(t, l, notes(300)).Head, add(t, l, notes(300)).Head)
		check(t, l.Close())
	}
	return dir, heads
}

func contents(dir string) map[string]string {
	files := map[string]string{}
	for _, path := range append(must(filepath.Glob(dir+"/db/*")), filepath.Join(dir, headName)) {
		if data, err := os.ReadFile(path); err == nil {
			files[path] = string(data)
		}
	}
	return files
}

func TestALostWALIsReportedUntouchedAndSalvaged(t *testing.T) {
	dir, heads := closedStore(t)
	for _, wal := range must(filepath.Glob(dir + "/db/*.log")) {
		check(t, os.Truncate(wal, must(os.Stat(wal)).Size()*3/4))
	}
	before := contents(dir)
	_, err := Open(t.Context(), dir, Options{})
	wantBrokenAt(t, err, 901)
	wantError(t, err, "seq 1200 was acknowledged")

	salvaged := exported(t, openAt(t, dir, Options{Access: Salvage}))
	if report := must(Restore(t.Context(), newDir(t), strings.NewReader(salvaged), Options{})); report.Head != heads[2] {
		t.Errorf("the salvaged head is %v", report.Head)
	}
	for path, data := range contents(dir) {
		if before[path] != data {
			t.Errorf("%s was changed", path)
		}
	}
}

// The cursors are in the WAL, so they would vouch for indexes that lack the table's keys.
func TestIndexesAreRebuiltIfTheManifestLosesATableOfThem(t *testing.T) {
	dir, first := newDir(t), []Entry{{Kind: "note", ID: "first"}}
	// Each owner's first write flushes what the last one left in the WAL.
	for _, work := range []func(*Ledger){
		func(l *Ledger) { add(t, l, first) },
		func(l *Ledger) { must(l.Replay(t.Context(), ReplayOptions{})) },
		func(l *Ledger) { add(t, l, notes(1)) },
	} {
		l := openAt(t, dir, twoIndexes())
		work(l)
		check(t, l.Close())
	}
	manifest := slices.Max(must(filepath.Glob(dir + "/db/MANIFEST-*")))
	check(t, os.Truncate(manifest, must(os.Stat(manifest)).Size()-1))

	options, warning := twoIndexes(), ""
	options.Warn = func(message string) { warning = message }
	l := openAt(t, dir, options)
	if result := add(t, l, first); result.Duplicates != 1 || !strings.Contains(warning, "rebuilt") {
		t.Errorf("an old id gave %+v, after the warning %q", result, warning)
	}
	check(t, checkIndexes(t.Context(), l))
}

func TestTheHeadFile(t *testing.T) {
	dir, heads := closedStore(t)
	path := filepath.Join(dir, headName)
	reopen := func(mark headfile.Mark) error {
		check(t, headfile.New(vfs.Default, path).Note(mark))
		l, err := Open(t.Context(), dir, Options{})
		if err != nil {
			return err
		}
		return l.Close()
	}
	check(t, reopen(markOf(heads[1])))
	wantBrokenAt(t, reopen(markOf(Head{Seq: 7})), 7)
	wantError(t, reopen(headfile.Mark{Format: 3}), "the store has format 3")

	check(t, os.WriteFile(path, []byte("nonsense"), 0o600))
	_, err := Open(t.Context(), dir, Options{})
	wantBrokenAt(t, err, 0)

	check(t, os.Remove(path))
	var warning string
	l := openAt(t, dir, Options{Warn: func(message string) { warning = message }})
	head := add(t, l, notes(1)).Head
	check(t, l.Close())
	if mark, _, err := headfile.New(vfs.Default, path).Read(); !strings.Contains(warning, "is missing") || mark != markOf(head) {
		t.Errorf("got the warning %q, and then %v, %v", warning, mark, err)
	}
	check(t, os.RemoveAll(filepath.Join(dir, dbName)))
	_, err = Open(t.Context(), dir, Options{})
	wantBrokenAt(t, err, 1)
}

func TestAFlippedByteIsNeverASilentChange(t *testing.T) {
	dir, heads := closedStore(t)
	random, caught := rand.New(rand.NewPCG(2, 2)), 0
	for path, data := range contents(dir) {
		for range min(len(data), 12) {
			flipped := []byte(data)
			flipped[random.IntN(len(data))] ^= 1 << random.IntN(8)
			check(t, os.WriteFile(path, flipped, 0o600))
			var report Report
			l, err := Open(t.Context(), dir, Options{})
			if err == nil {
				report, err = l.Verify(t.Context())
				check(t, l.Close())
			}
			if _, damaged := errors.AsType[*IntegrityError](err); damaged {
				caught++
			} else if err != nil || report.Head != heads[3] || strings.HasSuffix(path, ".sst") {
				t.Errorf("%s: got %v, %v", filepath.Base(path), report, err)
			}
		}
		check(t, os.WriteFile(path, []byte(data), 0o600))
	}
	if caught < 24 {
		t.Errorf("only %d flips were caught", caught)
	}
}

func TestVerifyNamesAnEventThatWasEditedInsidePebble(t *testing.T) {
	for name, edit := range map[string]func(*Event){
		"body":   func(e *Event) { e.Body = bytes.Replace(e.Body, []byte("note"), []byte("vote"), 1) },
		"header": func(e *Event) { e.Agent = "pinch" },
		"time":   func(e *Event) { e.ValidFrom = t0 },
		"erased": func(e *Event) { e.Erased, e.Body, e.salt = true, nil, salt{} },
	} {
		t.Run(name, func(t *testing.T) {
			l := openAt(t, newDir(t), Options{})
			add(t, l, notes(4))
			add(t, l, notes(6))
			add(t, l, notes(1))
			page := allEvents(t, l)[4:10]
			edit(&page[2])
			check(t, copyIn(l.backend.(*owner).engine, page))
			_, err := l.Verify(t.Context())
			wantBrokenAt(t, err, 7)

			var out bytes.Buffer
			head, err := l.Export(t.Context(), &out)
			if wantBrokenAt(t, err, 7); name != "erased" && must(VerifyExport(t.Context(), &out)).Head != head || head.Seq < 4 {
				t.Errorf("the export ends at %v", head)
			}
		})
	}
}

func TestVerifyNamesAMissingPage(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	for range 3 {
		add(t, l, notes(2))
	}
	key := kv.Tag(familyLog).Uint(4)
	check(t, l.backend.(*owner).engine.Commit(true, func(b engine.Batch) { b.DeleteRange(key, key.Next()) }))
	_, err := l.Verify(t.Context())
	wantBrokenAt(t, err, 3)
}
