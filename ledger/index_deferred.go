package ledger

// No append writes a deferred index, or waits for it. Its reader has it catch up, and so does
// Serve. So that the first reader after a bulk load has little to do, a Ledger also follows
// its own large appends, on a goroutine that Close waits for.

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/sys/waiting"
)

const (
	// bulkBytes is the size of an append that is followed.
	bulkBytes = 256 << 10
	// maxLag is the most by which an index may be behind an append, and still follow it.
	// It bounds the wait in Close.
	maxLag = 1 << 16
	// putOffFor is how long a reader that is put off waits before it asks again.
	putOffFor = time.Millisecond
)

func (s *store) isDeferred(name string) bool {
	return slices.ContainsFunc(s.indexers, func(ix indexer) bool { return ix.Name == name && ix.Deferred })
}

// putsOff reports whether a reader must wait for the next owner to build an index. A hook
// that owns the store for a moment couldn't close it until the step was done.
func (s *store) putsOff(ctx context.Context, want space) bool {
	return s.hurried && waiting.Of(ctx) != waiting.Never && s.isDeferred(want.index)
}

// deferredWork is the goroutine that brings the deferred indexes up to a seq.
type deferredWork struct {
	mu      sync.Mutex
	through uint64
	// done is nil unless the goroutine is running.
	done chan struct{}
}

// indexLater has the deferred indexes catch up with an append, if that is a large one.
func (l *Ledger) indexLater(ctx context.Context, r *request, seq uint64) {
	if r.size() < bulkBytes || waiting.Of(ctx) == waiting.Never {
		return
	}
	f := &l.deferredWork
	f.mu.Lock()
	defer f.mu.Unlock()
	f.through = max(f.through, seq)
	if f.done != nil {
		return
	}
	f.done = make(chan struct{})
	ctx = waiting.WithProgress(ctx, func(uint64, uint64) {})
	go func() {
		for reached := uint64(0); f.next(&reached); {
			l.catchUpDeferred(ctx, reached)
		}
	}()
}

// next moves seq on to the latest that is wanted. If there is none, the goroutine has ended.
func (f *deferredWork) next(seq *uint64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if *seq < f.through {
		*seq = f.through
		return true
	}
	close(f.done)
	f.done = nil
	return false
}

func (f *deferredWork) wait() {
	f.mu.Lock()
	done := f.done
	f.mu.Unlock()
	if done != nil {
		<-done
	}
}

// catchUpDeferred leaves an index that fails, or is far behind, to its reader.
func (l *Ledger) catchUpDeferred(ctx context.Context, seq uint64) {
	for _, ix := range l.site.indexers {
		if !ix.Deferred {
			continue
		}
		near, _ := l.covers(ctx, space{ix.Name, ix.Version, seq - min(seq, maxLag)})
		if near {
			_ = l.catchUp(ctx, space{ix.Name, ix.Version, seq})
		}
	}
}
