package ledger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/ledger/internal/engine"
)

// bulky has a key for each event, with a value that doesn't compress, and one
// key that every event reads and overwrites.
func bulky() indexer {
	return indexer{Name: "bulky", Version: 1, Index: func(e *Event, w *index.Writer) error {
		before, err := w.Get(kv.Tag('s'))
		sum := sha256.Sum256(append(slices.Clone(before), e.Body...))
		w.Set(kv.Tag('s'), sum[:])
		w.Set(kv.Tag('e').Uint(e.Seq), sum[:])
		return err
	}}
}

func twoIndexes() Options {
	return Options{Indexers: []indexer{bulky(), byKind(1, func(*Event) {})}}
}

// tamper writes straight to the database of an owner.
func tamper(t *testing.T, l *Ledger, fill func(engine.Batch)) {
	t.Helper()
	check(t, l.backend.(*owner).engine.Commit(true, fill))
}

func derived(t *testing.T, l *Ledger) string {
	t.Helper()
	sum := sha256.New()
	for pair, err := range kv.Scan(l.backend.(*owner).engine, kv.Range{To: kv.Tag(familyLog)}) {
		check(t, err)
		sum.Write(binenc.Writer{}.Bytes(pair.Key).Bytes(pair.Value))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func wantDeep(t *testing.T, l *Ledger) {
	t.Helper()
	_, err := l.Verify(t.Context(), Deep())
	check(t, err)
}

func TestReplayGivesTheSameBytesAndDropsUnknownIndexes(t *testing.T) {
	dir := newDir(t)
	owner, client := openAt(t, dir, twoIndexes()), openAt(t, dir, twoIndexes())
	for _, n := range []int{1, 9000, 3, 700, 9000} {
		add(t, owner, notes(n))
	}
	live := derived(t, owner)
	for _, l := range []*Ledger{owner, client} {
		tamper(t, owner, func(b engine.Batch) {
			b.Set(space{index: "later"}.prefix(), []byte("key"), nil)
			cursor{1, 1}.write(b, "later")
		})
		var last uint64
		got := must(l.Replay(t.Context(), ReplayOptions{Progress: func(done, _ uint64) { last = done }}))
		if fmt.Sprint(got.Indexes) != "[identity bulky test]" || got.Head.Seq != 18704 || last != 18704 || derived(t, owner) != live {
			t.Errorf("got %v, progress up to %d, or other bytes", got, last)
		}
		got = must(l.Replay(t.Context(), ReplayOptions{Indexes: []string{"test", "test"}}))
		if len(got.Indexes) != 1 || derived(t, owner) != live {
			t.Errorf("got %v, or other bytes", got)
		}
		_, err := l.Replay(t.Context(), ReplayOptions{Indexes: []string{"bulk"}})
		if wantError(t, err, "did you mean bulky?"); !errors.Is(err, ErrNoIndex) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAReaderOutlivesAReplayThatIsStopped(t *testing.T) {
	eitherWay(t, twoIndexes(), func(t *testing.T, l *Ledger) {
		add(t, l, notes(9000))
		add(t, l, notes(9000))
		seen := 0
		for _, err := range kv.Scan(must(must(l.View(t.Context())).Index(bulky())), kv.Prefix(kv.Tag('e'))) {
			if check(t, err); seen%10000 == 0 {
				ctx, stop := context.WithCancel(t.Context())
				if _, err := l.Replay(ctx, ReplayOptions{Progress: func(uint64, uint64) { stop() }}); !errors.Is(err, context.Canceled) {
					t.Fatal(err)
				}
				stop()
			}
			seen++
		}
		if wantDeep(t, l); seen != 18000 {
			t.Errorf("the scan saw %d keys", seen)
		}
	})
}

func TestDeepVerifyCatchesEachChangeAndReplayMendsIt(t *testing.T) {
	prefix := space{index: "bulky"}.prefix()
	key := prefix.Bytes(kv.Tag('e').Uint(7))
	for want, change := range map[string]func(engine.Batch){
		"another value":   func(b engine.Batch) { b.Set(key, nil, []byte("edited")) },
		"lacks the key":   func(b engine.Batch) { b.DeleteRange(key, key.Next()) },
		"extra key 65":    func(b engine.Batch) { b.Set(key, []byte("x"), nil) },
		"extra key 7a":    func(b engine.Batch) { b.Set(prefix, []byte("z"), nil) },
		"extra key":       func(b engine.Batch) { cursor{1, 10}.write(b, "bulky") },
		"beyond the head": func(b engine.Batch) { cursor{1, 99}.write(b, "bulky") },
	} {
		t.Run(want, func(t *testing.T) {
			dir, scratch := newDir(t), t.TempDir()
			owner, client := openAt(t, dir, twoIndexes()), openAt(t, dir, twoIndexes())
			add(t, owner, notes(10))
			add(t, owner, notes(10))
			tamper(t, owner, change)
			t.Setenv("TMPDIR", scratch)
			for _, l := range []*Ledger{owner, client} {
				must(l.Verify(t.Context()))
				_, err := l.Verify(t.Context(), Deep())
				wantError(t, err, want)
				if damage, ok := errors.AsType[*IntegrityError](err); !ok || damage.Index != "bulky" {
					t.Errorf("got %#v", err)
				}
			}
			must(client.Replay(t.Context(), ReplayOptions{}))
			if wantDeep(t, client); len(must(os.ReadDir(scratch))) > 0 {
				t.Error("the temporary folder was left behind")
			}
		})
	}
}

func TestDeepVerifyGivesNoFalseAlarmAmongAppendsAndReplays(t *testing.T) {
	eitherWay(t, twoIndexes(), func(t *testing.T, l *Ledger) {
		for range 3 {
			add(t, l, notes(9000)) // more than one sample of the index
		}
		var (
			others sync.WaitGroup
			done   atomic.Bool
		)
		defer others.Wait()
		defer done.Store(true)
		others.Go(func() {
			random := rand.New(rand.NewPCG(4, 4))
			for i := 0; !done.Load(); i++ {
				_, err := l.Append(t.Context(), notes(1+random.IntN(5)))
				if err == nil && i < 60 && i%20 == 10 {
					_, err = l.Replay(t.Context(), ReplayOptions{})
				}
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
		for range 3 {
			wantDeep(t, l)
		}
	})
}

func TestReplayMendsDamagedBlocksOfAnIndex(t *testing.T) {
	for _, offset := range []int{100, 60_000} {
		dir := newDir(t)
		l := openAt(t, dir, twoIndexes())
		head := add(t, l, notes(9000)).Head
		check(t, l.Close())
		tables := must(filepath.Glob(dir + "/db/*.sst"))
		flip(t, tables[len(tables)-1], offset)

		l = openAt(t, dir, twoIndexes())
		_, err := l.Verify(t.Context())
		wantError(t, err, "ansdb replay")
		must(l.Replay(t.Context(), ReplayOptions{}))
		check(t, l.Close())
		if report := must(openAt(t, dir, twoIndexes()).Verify(t.Context(), Deep())); report.Head != head {
			t.Errorf("the head is %v", report.Head)
		}
	}
}

func TestAPowerCutDuringAReplayLeavesTrueIndexes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	fs := vfs.NewCrashableMem()
	at := siteOn(fs)
	at.indexers = twoIndexes().Indexers
	s := must(openStore(at, Create))
	must(commitTo(t, s, notes(9000)))
	must(commitTo(t, s, notes(9000)))
	for _, names := range [][]string{nil, {"bulky"}} {
		names = must(s.drop(t.Context(), names))
		for reached := uint64(0); reached < 18000; reached = must(s.rebuild(t.Context(), names)) {
			at.fs = fs.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: random.IntN(2) * 100, RNG: random})
			survivor := must(openStore(at, MustExist))
			wantDeep(t, &Ledger{site: must(newSite("unused", twoIndexes())), backend: survivor})
			check(t, survivor.close())
		}
	}
	check(t, s.close())
}
