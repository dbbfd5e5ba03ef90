package ledger

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
)

// byKind posts each event under its kind and the index's version.
func byKind(version uint64, before func(*Event)) indexer {
	return indexer{Name: "test", Version: version, Index: func(e *Event, w *index.Writer) error {
		before(e)
		w.Post(kv.Key(nil).Text(fmt.Sprint(e.Kind, version)), e.Seq, 0)
		return nil
	}}
}

func using(ix indexer) Options { return Options{Indexers: []indexer{ix}} }

func indexed(t *testing.T, l *Ledger, ix indexer) (keys []string) {
	t.Helper()
	for pair, err := range kv.Scan(must(must(l.View(t.Context())).Index(ix)), kv.Range{}) {
		check(t, err)
		kind, _ := pair.Key.CutText()
		for _, posting := range must(index.AppendPostings(nil, pair.Value)) {
			keys = append(keys, fmt.Sprint(kind, ":", posting.Seq))
		}
	}
	return keys
}

func wantIndexed(t *testing.T, l *Ledger, ix indexer, want ...string) {
	t.Helper()
	if got := indexed(t, l, ix); !slices.Equal(got, want) {
		t.Errorf("the index holds %v, want %v", got, want)
	}
}

func TestAnIndexerThatFailsDoesNotFailTheAppendAndCatchesUp(t *testing.T) {
	var failing atomic.Bool
	ix := byKind(1, func(e *Event) {
		if failing.Load() && e.Seq == 2 {
			panic("a bug")
		}
	})
	eitherWay(t, using(ix), func(t *testing.T, l *Ledger) {
		failing.Store(true)
		add(t, l, []Entry{{Kind: "a"}})
		add(t, l, []Entry{{Kind: "b"}})
		add(t, l, []Entry{{Kind: "a"}})
		_, err := must(l.View(t.Context())).Index(ix)
		wantError(t, err, "the test index failed at seq 2: a bug")
		failing.Store(false)
		wantIndexed(t, l, ix, "a1:1", "a1:3", "b1:2")
	})
}

func TestAnIndexIsBuiltOnceAndRebuiltForANewVersion(t *testing.T) {
	dir := newDir(t)
	plain := openAt(t, dir, Options{})
	add(t, plain, []Entry{{Kind: "a"}, {Kind: "b"}})
	check(t, plain.Close())
	for _, step := range []struct{ version, calls uint64 }{{1, 2}, {1, 0}, {2, 2}, {2, 0}} {
		var calls atomic.Uint64
		ix := byKind(step.version, func(*Event) { calls.Add(1) })
		l := openAt(t, dir, using(ix))
		wantIndexed(t, l, ix, fmt.Sprint("a", step.version, ":1"), fmt.Sprint("b", step.version, ":2"))
		if check(t, l.Close()); calls.Load() != step.calls {
			t.Errorf("version %d indexed %d events, want %d", step.version, calls.Load(), step.calls)
		}
	}
}

func TestACaughtUpIndexHasTheBytesOfALiveOne(t *testing.T) {
	ix := byKind(1, func(*Event) {})
	var dumps [2][]kv.Pair
	for i, options := range []Options{using(ix), {}} {
		dir := newDir(t)
		l := openAt(t, dir, options)
		for _, n := range []int{1, 9000, 3, 9000} {
			add(t, l, notes(n))
		}
		check(t, l.Close())
		for pair, err := range kv.Scan(must(must(openAt(t, dir, using(ix)).View(t.Context())).Index(ix)), kv.Range{}) {
			check(t, err)
			dumps[i] = append(dumps[i], pair)
		}
	}
	if len(dumps[0]) != 5 || fmt.Sprint(dumps[0]) != fmt.Sprint(dumps[1]) {
		t.Errorf("the indexes have %d and %d lists, or differ", len(dumps[0]), len(dumps[1]))
	}
}
