package ledger

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func flip(t *testing.T, path string, offset int) {
	t.Helper()
	data := must(os.ReadFile(path))
	data[offset] ^= 0xff
	check(t, os.WriteFile(path, data, 0o600))
}

func TestATableThatTheManifestForgotIsNotDeleted(t *testing.T) {
	dir := newDir(t)
	for range 3 {
		l := openAt(t, dir, Options{})
		add(t, l, notes(5))
		check(t, l.Close())
	}
	manifests := must(filepath.Glob(dir + "/db/MANIFEST-*"))
	newest := manifests[len(manifests)-1]
	check(t, os.Truncate(newest, must(os.Stat(newest)).Size()-1))

	_, err := Open(t.Context(), dir, Options{})
	wantBrokenAt(t, err, 6)
	if saved := allEvents(t, openAt(t, dir, Options{Access: Salvage})); len(saved) != 15 {
		t.Errorf("%d events were saved", len(saved))
	}
}

func TestOneBadFileHidesNoEventThatAnotherHolds(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(tables []string, dir string)
		left  uint64
	}{
		"newest table flipped": {func(tables []string, _ string) { flip(t, tables[2], 100) }, 3001},
		"middle table flipped": {func(tables []string, _ string) { flip(t, tables[1], 100) }, 3000},
		"newest table deleted": {func(tables []string, _ string) { check(t, os.Remove(tables[2])) }, 3001},
		"manifest deleted": {func(_ []string, dir string) {
			for _, path := range must(filepath.Glob(dir + "/db/MANIFEST-*")) {
				check(t, os.Remove(path))
			}
		}, 3003},
	} {
		dir := newDir(t)
		for _, n := range []int{3000, 1, 1, 1} {
			l := openAt(t, dir, Options{})
			add(t, l, notes(n))
			check(t, l.Close())
		}
		// Each opening for writing turns the WAL before it into a table.
		tables := must(filepath.Glob(dir + "/db/*.sst"))
		c.spoil(tables[len(tables)-3:], dir)

		l, err := Open(t.Context(), dir, Options{})
		if err == nil {
			_, err = l.Verify(t.Context())
		} else {
			l = openAt(t, dir, Options{Access: Salvage})
		}
		if damage, ok := errors.AsType[*IntegrityError](err); !ok || damage.Seq != 0 && damage.Seq != c.left+1 {
			t.Errorf("%s: got %v", name, err)
		}
		var out bytes.Buffer
		_, _ = l.Export(t.Context(), &out)
		if report := must(VerifyExport(t.Context(), &out)); report.Head.Seq != c.left {
			t.Errorf("%s: %d events were saved, want %d", name, report.Head.Seq, c.left)
		}
		check(t, l.Close())
	}
}
