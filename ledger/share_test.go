package ledger

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/sys/socket"
)

// forgetful commits, and then acts as an owner that died before its reply.
type forgetful struct{ backend }

func (f forgetful) commit(ctx context.Context, r *request) (Result, error) {
	_, err := f.backend.commit(ctx, r)
	return Result{}, errors.Join(err, socket.ErrGone)
}

func TestAnAppendWhoseReplyWasLostIsAppliedOnce(t *testing.T) {
	eitherWay(t, Options{}, func(t *testing.T, l *Ledger) {
		add(t, l, []Entry{{Kind: "x", ID: "old"}})
		l.backend = forgetful{l.backend}
		result := add(t, l, []Entry{{Kind: "x"}, {Kind: "x", ID: "old"}, {Kind: "x", ID: "new"}}, ExpectSeq(1))
		events := allEvents(t, l)
		if len(events) != 3 || result.Appended != 2 || result.Duplicates != 1 || result.Receipts[2].Hash != events[2].Hash {
			t.Errorf("got %+v, and %d events", result, len(events))
		}
	})
}

func TestAScanCarriesOnWhenTheOwnerLeaves(t *testing.T) {
	dir := newDir(t)
	owner := openAt(t, dir, Options{})
	add(t, owner, notes(3000))
	client := openAt(t, dir, Options{})
	var last uint64
	for e, err := range must(client.View(t.Context())).Events(1) {
		check(t, err)
		if last = e.Seq; last == 1 {
			add(t, owner, notes(5))
			check(t, owner.Close())
		}
	}
	if _, err := owner.Append(t.Context(), notes(1)); last != 3000 || !errors.Is(err, ErrClosed) {
		t.Errorf("the scan ended at %d, and the closed Ledger said %v", last, err)
	}
}

func TestALongPathIsSharedAndPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("long-", 30), strings.Repeat("path-", 30))
	owner := openAt(t, dir, Options{Warn: func(message string) { t.Error(message) }})
	add(t, openAt(t, dir, Options{}), notes(2))
	if len(allEvents(t, owner)) != 2 {
		t.Error("the client's events are not in the owner's store")
	}
	for path, want := range map[string]os.FileMode{dir: 0o700, filepath.Join(dir, socket.Name): 0o600} {
		if runtime.GOOS != "windows" && must(os.Stat(path)).Mode().Perm() != want {
			t.Errorf("%s doesn't have mode %o", path, want)
		}
	}
}

func TestServeEndsWhenIdleOrDeleted(t *testing.T) {
	dir := newDir(t)
	l := openAt(t, dir, Options{})
	check(t, l.Serve(t.Context(), time.Millisecond))
	if runtime.GOOS == "windows" {
		t.Skip("Windows doesn't delete open files")
	}
	check(t, os.RemoveAll(dir))
	check(t, l.Serve(t.Context(), 0))

	// The old owner must join the store that takes its place, not write over it.
	// Pebble locks by name within a process, so this one goes by another.
	alias := filepath.Join(t.TempDir(), "alias")
	check(t, os.Symlink(filepath.Dir(dir), alias))
	successor := openAt(t, filepath.Join(alias, "store"), Options{})
	add(t, successor, notes(1))
	add(t, l, notes(5))
	check(t, l.Close())
	if got := add(t, openAt(t, dir, Options{}), notes(1)).Head.Seq; got != 7 {
		t.Errorf("the new store has %d events", got)
	}
}

func TestOpeningRefusesWhatIsNotAStore(t *testing.T) {
	dir := newDir(t)
	if _, err := Open(t.Context(), dir, Options{Access: MustExist}); !errors.Is(err, ErrNoStore) {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("a read created the folder")
	}
	check(t, os.MkdirAll(filepath.Join(dir, "db", "migrations"), 0o750))
	_, err := Open(t.Context(), dir, Options{})
	wantError(t, err, "is not a store, and is not empty")
}

func TestAnOwnerRefusesMalformedRequests(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	whole := putRequest([]byte{opCommit}, must(newRequest(notes(2), nil, false)))
	for n := range whole {
		if reply := answer(l.backend, whole[:n]); reply[0] == statusOK {
			t.Fatalf("the first %d bytes of a request were accepted", n)
		}
	}
	if reply := answer(l.backend, append(whole, "a later release's field"...)); reply[0] != statusOK || len(allEvents(t, l)) != 2 {
		t.Errorf("got the reply %q", reply)
	}
}

func TestAnAppendToAStalledOwnerIsAnnouncedAndItsOutcomeUnknown(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stalled := openAt(t, dir, Options{}).backend.(*owner)
	client := openAt(t, dir, Options{Warn: func(message string) {
		if strings.Contains(message, "waiting for the process") {
			interrupt()
		}
	}})
	stalled.turn <- struct{}{}
	_, err := client.Append(ctx, notes(1))
	<-stalled.turn
	if !errors.Is(err, ErrOutcomeUnknown) || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := client.Append(ctx, notes(1)); errors.Is(err, ErrOutcomeUnknown) {
		t.Errorf("a batch that was never sent gave %v", err)
	}
}
