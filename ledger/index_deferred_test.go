package ledger

import (
	"sync/atomic"
	"testing"

	"github.com/ansdb/ansdb/internal/sys/waiting"
)

func deferred(before func(*Event)) indexer {
	ix := byKind(1, before)
	ix.Deferred = true
	return ix
}

func TestNoAppendWaitsForADeferredIndex(t *testing.T) {
	dir, entered, release := newDir(t), make(chan struct{}), make(chan struct{})
	ix := deferred(func(e *Event) {
		if e.Seq == 1 {
			close(entered)
			<-release
		}
	})
	l := openAt(t, dir, using(ix))
	add(t, l, []Entry{{Kind: "a"}})
	read := make(chan error)
	go func() {
		_, err := must(l.View(t.Context())).Index(ix)
		read <- err
	}()
	<-entered
	add(t, l, []Entry{{Kind: "b"}})
	add(t, openAt(t, dir, using(ix)), []Entry{{Kind: "a"}})
	close(release)
	check(t, <-read)
	wantIndexed(t, l, ix, "a1:1", "a1:3", "b1:2")
}

func TestADeferredIndexFollowsOnlyALargeAppendThatMayWait(t *testing.T) {
	for _, c := range []struct {
		name         string
		mode         waiting.Mode
		events, want int
	}{
		{"small", waiting.ForPast, 3, 0},
		{"large", waiting.ForPast, MaxBatchEntries, MaxBatchEntries},
		{"a hook's", waiting.Never, MaxBatchEntries, 0},
	} {
		var calls atomic.Int64
		l := openAt(t, newDir(t), using(deferred(func(*Event) { calls.Add(1) })))
		entries := notes(c.events)
		for i := range entries {
			entries[i].Body = []byte(`{"text":"something that makes the batch larger"}`)
		}
		_, err := l.Append(waiting.With(t.Context(), c.mode), entries)
		check(t, err)
		check(t, l.Close())
		if got := int(calls.Load()); got != c.want {
			t.Errorf("%s: %d events were indexed, want %d", c.name, got, c.want)
		}
	}
}

func TestAnotherIndexCatchesUpWithoutADeferredOne(t *testing.T) {
	dir := newDir(t)
	plain := openAt(t, dir, Options{})
	add(t, plain, []Entry{{Kind: "a"}})
	check(t, plain.Close())
	ix, late := byKind(1, func(*Event) {}), deferred(func(*Event) { t.Error("the deferred index came along") })
	late.Name = "late"
	wantIndexed(t, openAt(t, dir, Options{Indexers: []indexer{ix, late}}), ix, "a1:1")
}

func TestAHookThatOwnsTheStoreLeavesADeferredIndexToTheNextOwner(t *testing.T) {
	dir := newDir(t)
	hook := must(Open(waiting.With(t.Context(), waiting.Never), dir, using(deferred(func(*Event) { t.Error("the hook built the index") }))))
	add(t, hook, []Entry{{Kind: "a"}})
	ix := deferred(func(*Event) {})
	reader := openAt(t, dir, using(ix))
	// A reader reports progress after each step that leaves the index behind.
	closeHook := waiting.WithProgress(t.Context(), func(uint64, uint64) { check(t, hook.Close()) })
	must(must(reader.View(closeHook)).Index(ix))
	wantIndexed(t, reader, ix, "a1:1")
}
