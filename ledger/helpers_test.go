package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

var t0 = time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)

func day(n int) time.Time { return t0.AddDate(0, 0, n) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newDir(t testing.TB) string { return filepath.Join(t.TempDir(), "store") }

func openAt(t testing.TB, dir string, options Options) *Ledger {
	t.Helper()
	l, err := Open(t.Context(), dir, options)
	check(t, err)
	t.Cleanup(func() { check(t, l.Close()) })
	return l
}

// eitherWay runs a test on the store's owner, and again on a client of it.
func eitherWay(t *testing.T, options Options, test func(*testing.T, *Ledger)) {
	t.Run("owner", func(t *testing.T) { test(t, openAt(t, newDir(t), options)) })
	t.Run("client", func(t *testing.T) {
		dir := newDir(t)
		openAt(t, dir, options)
		client := openAt(t, dir, options)
		if _, ok := client.backend.(*remote); !ok {
			t.Fatalf("the second Ledger has a %T", client.backend)
		}
		test(t, client)
	})
}

func notes(n int) []Entry {
	entries := make([]Entry, n)
	for i := range entries {
		entries[i] = Entry{Kind: "note", Agent: "finch", Body: fmt.Appendf(nil, `{"text":"note %d"}`, i)}
	}
	return entries
}

func add(t testing.TB, l *Ledger, entries []Entry, options ...AppendOption) Result {
	t.Helper()
	result, err := l.Append(t.Context(), entries, options...)
	check(t, err)
	return result
}

func allEvents(t testing.TB, l *Ledger) (events []Event) {
	t.Helper()
	for e, err := range must(l.View(t.Context())).Events(1) {
		check(t, err)
		events = append(events, e)
	}
	return events
}

func exported(t testing.TB, l *Ledger) string {
	t.Helper()
	var out bytes.Buffer
	_, err := l.Export(t.Context(), &out)
	check(t, err)
	return out.String()
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}

func wantBrokenAt(t testing.TB, err error, seq uint64) {
	t.Helper()
	if damage, ok := errors.AsType[*IntegrityError](err); !ok || damage.Seq != seq {
		t.Fatalf("got error %v, want an IntegrityError at seq %d", err, seq)
	}
}

// siteOn is a store's folder on a test's own file system.
func siteOn(fs vfs.FS) site {
	return site{fs: fs, dir: "/", now: time.Now, present: func() error { return nil }, warn: func(string) {}}
}

func commitTo(t testing.TB, s *store, entries []Entry) (Result, error) {
	return s.commit(t.Context(), must(newRequest(entries, nil, false)))
}
