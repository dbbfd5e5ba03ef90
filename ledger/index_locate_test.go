package ledger

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/sys/waiting"
)

// release is one version of the test's index, which counts the events that it is given.
type release struct {
	indexer
	calls atomic.Int64
	gate  *gate
}

func newRelease(version uint64) *release {
	r := &release{gate: newGate()}
	r.indexer = byKind(version, func(*Event) {
		r.calls.Add(1)
		r.gate.pass()
	})
	return r
}

func (r *release) open(t *testing.T, dir string) *Ledger { return openAt(t, dir, using(r.indexer)) }

// wantWhole reads the index, and checks how many events the release has indexed in all.
func (r *release) wantWhole(t *testing.T, l *Ledger, events int, calls int64) {
	t.Helper()
	if got := len(indexed(t, l, r.indexer)); got != events || r.calls.Load() != calls {
		t.Errorf("version %d has %d events after %d calls, want %d after %d", r.Version, got, r.calls.Load(), events, calls)
	}
}

func (r *release) withoutWaiting(t *testing.T, l *Ledger) error {
	_, err := must(l.View(waiting.With(t.Context(), waiting.Never))).Index(r.indexer)
	return err
}

func owns(l *Ledger) bool {
	_, ok := must(l.current(context.Background(), nil)).(*owner)
	return ok
}

func needCache(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip(errNoCache)
	}
}

const far = 2 * nearEvents

func TestStaleIndexesAreRebuiltInOnePassWithProgress(t *testing.T) {
	const events = 3 * feedEvents
	both := func(r *release) Options {
		other := r.indexer
		other.Name = "other"
		return Options{Indexers: []indexer{r.indexer, other}}
	}
	dir := newDir(t)
	old := openAt(t, dir, both(newRelease(1)))
	for range 3 {
		add(t, old, notes(feedEvents))
	}
	check(t, old.Close())
	newer := newRelease(2)
	openAt(t, dir, both(newer))
	var reports []uint64
	ctx := waiting.WithProgress(t.Context(), func(done, _ uint64) { reports = append(reports, done) })
	must(must(openAt(t, dir, both(newer)).View(ctx)).Index(newer.indexer))
	if want := []uint64{feedEvents, 2 * feedEvents, events}; !slices.Equal(reports, want) || newer.calls.Load() != 2*events {
		t.Errorf("progress was %v, want %v, and %d events were indexed", reports, want, newer.calls.Load())
	}
}

func TestAnOlderOwnerStepsDownAndNeverUndoesTheRebuild(t *testing.T) {
	needCache(t)
	dir, v1, v2 := newDir(t), newRelease(1), newRelease(2)
	old := v1.open(t, dir)
	add(t, old, notes(3))
	newer := v2.open(t, dir)
	v2.wantWhole(t, newer, 3, 3)
	add(t, old, notes(1))
	v1.wantWhole(t, old, 4, 3+4)
	if !owns(newer) || owns(old) {
		t.Fatal("the newer release is not the owner")
	}
	check(t, newer.Close())
	add(t, old, notes(1))
	v1.wantWhole(t, old, 5, 3+5)
	check(t, old.Close())
	v2.wantWhole(t, v2.open(t, dir), 5, 5)
}

func TestServeEndsWhenItStepsDown(t *testing.T) {
	dir, v1, v2 := newDir(t), newRelease(1), newRelease(2)
	plain := openAt(t, dir, Options{})
	add(t, plain, notes(3))
	check(t, plain.Close())
	v1.gate.armed.Store(true)
	old, served := v1.open(t, dir), make(chan error)
	go func() { served <- old.Serve(t.Context(), 0) }()
	<-v1.gate.reached
	close(v1.gate.opened)
	v2.wantWhole(t, v2.open(t, dir), 3, 3)
	check(t, <-served)
}

func TestTheFirstReleaseIsWorkedRoundThroughTheCache(t *testing.T) {
	needCache(t)
	dir, v1, v2 := newDir(t), newRelease(1), newRelease(2)
	old := v1.open(t, dir)
	actAsFirstRelease(t, old, func(byte) {})
	add(t, old, notes(far))
	first := v2.open(t, dir)
	if err := v2.withoutWaiting(t, first); !errors.Is(err, index.ErrBehind) {
		t.Errorf("a reader that never waits got %v", err)
	}
	v2.wantWhole(t, first, far, far)
	second := v2.open(t, dir)
	add(t, second, notes(1))
	check(t, v2.withoutWaiting(t, second))
	v2.wantWhole(t, second, far+1, far+1)
	check(t, errors.Join(first.Close(), second.Close()))

	third := v2.open(t, dir)
	add(t, third, notes(1))
	v2.wantWhole(t, third, far+2, far+2)
	v1.wantWhole(t, old, far+2, far+2)
	must(third.Verify(t.Context(), Deep()))

	check(t, old.Close())
	if got := len(indexed(t, third, v2.indexer)); got != far+2 || third.site.hasCache() {
		t.Errorf("once the old owner has left, the index has %d events, or its cache stays", got)
	}
}

// byBody is an index that keeps text.
func byBody(version uint64) indexer {
	return indexer{Name: "test", Version: version, Index: func(e *Event, w *index.Writer) error {
		w.Set(kv.Key(nil).Uint(e.Seq), slices.Clone(e.Body))
		return nil
	}}
}

func firstBody(t *testing.T, l *Ledger) string {
	return string(must(kv.Get(must(must(l.View(t.Context())).Index(byBody(1))), kv.Key(nil).Uint(1))))
}

func TestAnErasureReachesACacheThatIsOpen(t *testing.T) {
	needCache(t)
	const secret = `"k7Qz9xW2pL4v"`
	dir := newDir(t)
	newer, old := openAt(t, dir, using(byBody(2))), openAt(t, dir, using(byBody(1)))
	add(t, newer, []Entry{{Kind: "x", Body: []byte(secret)}})
	if got := firstBody(t, old); got != secret || !old.site.hasCache() {
		t.Fatalf("got %s, or no cache", got)
	}
	must(newer.Erase(t.Context(), Erasure{Seqs: []uint64{1}, Reason: "a test"}))
	if got := firstBody(t, old); got == secret {
		t.Error("the cache still gives the erased body")
	}
	check(t, errors.Join(old.Close(), newer.Close()))
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && bytes.Contains(must(os.ReadFile(path)), []byte(secret)) {
			t.Errorf("%s has the erased text", path)
		}
		return err
	}))
}

func TestACacheThatIsDamagedOrOfAnotherLogIsBegunAgain(t *testing.T) {
	needCache(t)
	stock := func(body string) (dir, cache string) {
		dir = newDir(t)
		add(t, openAt(t, dir, using(byBody(2))), []Entry{{Kind: "x", Body: []byte(body)}})
		old := openAt(t, dir, using(byBody(1)))
		firstBody(t, old)
		check(t, old.Close())
		return dir, old.site.cacheDir()
	}
	dir, cache := stock("1")
	_, foreign := stock("2")
	for _, harm := range []func() error{
		func() error { return errors.Join(os.RemoveAll(cache), os.Rename(foreign, cache)) },
		func() (err error) {
			for _, manifest := range must(filepath.Glob(filepath.Join(cache, dbName, "MANIFEST-*"))) {
				err = errors.Join(err, os.Remove(manifest))
			}
			return err
		},
	} {
		check(t, harm())
		old := openAt(t, dir, using(byBody(1)))
		if got := firstBody(t, old); got != "1" || old.cache.backend == nil {
			t.Errorf("got the body %s, or not from the cache", got)
		}
		check(t, old.Close())
	}
}

func TestServeRebuildsWhileOthersAppendAndNeverWait(t *testing.T) {
	dir, v2 := newDir(t), newRelease(2)
	old := newRelease(1).open(t, dir)
	add(t, old, notes(far))
	check(t, old.Close())
	background, hook := v2.open(t, dir), v2.open(t, dir)
	if err := v2.withoutWaiting(t, hook); !errors.Is(err, index.ErrBehind) || v2.calls.Load() != 0 {
		t.Errorf("got %v, after %d events were indexed", err, v2.calls.Load())
	}
	v2.gate.armed.Store(true)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- background.Serve(ctx, 0) }()

	<-v2.gate.reached
	add(t, hook, []Entry{{Kind: "x", ID: "during the rebuild"}})
	if err := v2.withoutWaiting(t, hook); !errors.Is(err, index.ErrBehind) {
		t.Errorf("during the rebuild, got %v", err)
	}
	close(v2.gate.opened)

	v2.wantWhole(t, hook, far+1, far+1)
	check(t, v2.withoutWaiting(t, hook))
	stop()
	check(t, <-served)
	must(hook.Verify(t.Context(), Deep()))
}

func TestARebuildThatAReplayOvertakesIsThrownAway(t *testing.T) {
	dir, v2 := newDir(t), newRelease(2)
	old := newRelease(1).open(t, dir)
	add(t, old, notes(far))
	check(t, old.Close())
	l := v2.open(t, dir)
	v2.gate.armed.Store(true)
	read := make(chan error)
	go func() {
		_, err := must(l.View(t.Context())).Index(v2.indexer)
		read <- err
	}()
	<-v2.gate.reached
	must(l.Replay(t.Context(), ReplayOptions{}))
	add(t, l, notes(1))
	close(v2.gate.opened)
	check(t, <-read)
	v2.wantWhole(t, l, far+1, 2*far+1)
}
