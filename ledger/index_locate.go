package ledger

// A reader needs an index of its own release's version. It looks in three places:
//
//	the store    if the owner can bring it up to date there, or is older and steps down
//	the cache    if the owner is the first release or a newer one, or the store's index is newer
//	memory       if neither can be written; it is then built again for each view
//
// An index in the store is only ever replaced by a newer one, short of a replay, and
// an owner only gives way to a newer release. So no two releases undo each other's work.

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/sys/waiting"
)

const (
	// maxRebuilds is how often an index may be dropped under one read before that gives up.
	maxRebuilds = 100
	// maxDisplaced is how many older owners in a row one read asks to step down.
	maxDisplaced = 3
)

// otherVersion tells an owner that doesn't keep this version of an index from one
// that failed to build it. The words carry that through the socket, from any release.
func otherVersion(err error) bool {
	return errors.Is(err, index.ErrUnavailable) && err.Error() == index.ErrUnavailable.Error()
}

// mustNotWait reports whether building the whole of an index would take too long for the caller.
func mustNotWait(ctx context.Context, want space) bool {
	return waiting.Of(ctx) == waiting.Never && want.seq > nearEvents
}

// locate brings an index up to date, and returns the Ledger to read it from: l or its cache.
func (l *Ledger) locate(ctx context.Context, want space) (*Ledger, error) {
	err := l.catchUp(ctx, want)
	if l.access == Salvage || !l.site.keeps(want) {
		return l, err
	}
	for i := 0; i < maxDisplaced && otherVersion(err) && l.displace(ctx); i++ {
		err = l.catchUp(ctx, want)
	}
	if !otherVersion(err) && (!errors.Is(err, index.ErrBehind) || !l.site.hasCache()) {
		return l, err
	}
	cache, cacheErr := l.openCache()
	if cacheErr == nil {
		cacheErr = cache.catchUp(ctx, want)
	}
	switch {
	case cacheErr == nil:
		return cache, nil
	case ctx.Err() != nil:
		return l, ctx.Err()
	}
	return l, err
}

// catchUp brings an index up to date where l keeps it. A caller that never waits
// gets [index.ErrBehind] in place of a long wait.
func (l *Ledger) catchUp(ctx context.Context, want space) error {
	if mustNotWait(ctx, want) {
		near, err := l.covers(ctx, space{want.index, want.version, want.seq - nearEvents})
		if err != nil {
			return err
		} else if !near {
			return index.ErrBehind
		}
	}
	report, reported := waiting.Progress(ctx), false
	for {
		var got progress
		err := l.with(ctx, func(b backend) (err error) {
			got, err = b.catchUp(ctx, want)
			return err
		})
		if got.done || err != nil {
			if reported {
				report(want.seq, want.seq)
			}
			return err
		}
		report(got.reached, want.seq)
		reported = true
	}
}

// covers reports whether an index is that far already. It waits for no commit.
func (l *Ledger) covers(ctx context.Context, want space) (bool, error) {
	err := l.with(ctx, func(b backend) error {
		_, _, err := b.read(ctx, want, kv.Range{From: kv.Key{0}, To: kv.Key{0}}, 1)
		return err
	})
	if errors.Is(err, index.ErrUnavailable) {
		return false, nil
	}
	return err == nil, err
}

// openIndex returns a reader of an index. One that is dropped under it is located
// again, and then reads as it did: it is a function of the log alone.
func (l *Ledger) openIndex(ctx context.Context, want space) (kv.Reader, error) {
	var source atomic.Pointer[Ledger]
	locate := func() error {
		found, err := l.locate(ctx, want)
		source.Store(found)
		if errors.Is(err, index.ErrUnavailable) && mustNotWait(ctx, want) {
			return index.ErrBehind // It would be built in memory.
		}
		return err
	}
	return readerFunc(func(r kv.Range, limit int) (pairs []kv.Pair, more bool, err error) {
		for range maxRebuilds {
			pairs, more, err = source.Load().read(ctx, want, r, limit)
			if !errors.Is(err, index.ErrUnavailable) {
				break
			} else if err := locate(); err != nil {
				return nil, false, err
			}
		}
		return pairs, more, err
	}), locate()
}

// keepUp brings every index up to seq. One that fails is left for its reader to report.
func (l *Ledger) keepUp(ctx context.Context, seq uint64) {
	for _, ix := range slices.Concat([]indexer{identityIndex()}, l.site.indexers) {
		_, _ = l.locate(ctx, space{ix.Name, ix.Version, seq})
	}
}
