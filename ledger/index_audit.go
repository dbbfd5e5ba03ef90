package ledger

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/ledger/internal/engine"
)

// sample is a page of an index, with the cursor that was stored at that moment.
type sample struct {
	cursor []byte // empty if there is none
	head   uint64
	pairs  []kv.Pair
	more   bool
}

// audit samples an index from a key on. It takes the turn, so that no commit
// comes between the cursor and the pairs.
func (s *store) audit(_ context.Context, name string, from kv.Key) (got sample, err error) {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if got.cursor, err = s.engine.Get(cursorKey(name)); err != nil {
		return sample{}, fromEngine(err)
	}
	got.head = s.tip.Seq
	got.pairs, got.more, err = s.within(space{index: name}.prefix()).Read(kv.Range{From: from}, maxReadLimit)
	return got, err
}

// auditor compares a store's indexes with ones that it builds aside. An index
// changes while others append, so each sample is compared with the copy as of
// that sample's own cursor.
type auditor struct {
	ledger *Ledger
	aside  *store
}

// auditIndexes audits the store's indexes, and those in this release's cache.
func (l *Ledger) auditIndexes(ctx context.Context) error {
	if err := l.auditIn(ctx, l); err != nil || !l.site.hasCache() {
		return err
	}
	cache, err := l.openCache()
	if err != nil {
		return nil //nolint:nilerr // A cache that can't be had is not read either.
	}
	return l.auditIn(ctx, cache)
}

func (l *Ledger) auditIn(ctx context.Context, holder *Ledger) (err error) {
	at := l.site
	if at.dir, err = os.MkdirTemp("", "ansdb-verify-"); err != nil {
		return fmt.Errorf("making a folder to rebuild the indexes in: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(at.dir)) }()
	a := auditor{holder, newStore(at)}
	a.aside.borrowedLog = l.log(ctx)
	if a.aside.engine, err = engine.Open(at.fs, at.dir, engine.Scratch, func() error { return nil }); err != nil {
		return fmt.Errorf("rebuilding the indexes in %s: %w", at.dir, err)
	}
	defer func() { err = errors.Join(err, a.aside.engine.Close()) }()
	return a.run(ctx)
}

func (a auditor) run(ctx context.Context) error {
	var indexers []indexer
	reached := map[string]uint64{}
	for _, ix := range a.aside.allIndexers() {
		_, c, err := a.sample(ctx, ix, nil)
		if err != nil {
			return err
		} else if c.version != ix.Version {
			a.skip(ix)
			continue
		}
		indexers, reached[ix.Name] = append(indexers, ix), c.seq
	}
	// In this order one pass over the log serves them all.
	slices.SortStableFunc(indexers, func(x, y indexer) int { return cmp.Compare(reached[x.Name], reached[y.Name]) })
	for i, ix := range indexers {
		if err := a.advance(ctx, indexers[i:], reached[ix.Name]); err != nil {
			return err
		}
	}
	for _, ix := range indexers {
		if err := a.compare(ctx, ix); err != nil {
			return err
		}
	}
	return nil
}

func (a auditor) skip(ix indexer) {
	a.aside.warn("the " + ix.Name + " index was written by another release, so it was not compared; this one rebuilds it before reading it")
}

func (a auditor) sample(ctx context.Context, ix indexer, from kv.Key) (got sample, c cursor, err error) {
	err = a.ledger.with(ctx, func(b backend) (err error) {
		got, err = b.audit(ctx, ix.Name, from)
		return err
	})
	if err != nil || len(got.cursor) == 0 {
		return got, cursor{version: ix.Version}, err
	}
	c, ok := parseCursor(got.cursor)
	if !ok || c.seq > got.head {
		return got, c, differs(ix, "its cursor is malformed, or beyond the head")
	}
	return got, c, nil
}

// advance brings the copies of indexes up to seq.
func (a auditor) advance(ctx context.Context, indexers []indexer, seq uint64) error {
	for a.aside.tip.Seq = seq; a.aside.reached(indexers) < seq; {
		if err := ctx.Err(); err != nil {
			return err
		} else if err := a.aside.indexMore(indexers); err != nil {
			return fmt.Errorf("rebuilding the indexes in %s: %w", a.aside.dir, err)
		}
	}
	return nil
}

func (a auditor) compare(ctx context.Context, ix indexer) error {
	for keys, setbacks := (kv.Range{}), 0; ; {
		got, c, err := a.sample(ctx, ix, keys.From)
		if err != nil {
			return err
		} else if c.version != ix.Version {
			a.skip(ix)
			return nil
		}
		if copied := a.aside.cursor(ix.Name, ix.Version).seq; c.seq < copied {
			// A replay has begun, and the copy can't go back.
			if err := a.ledger.catchUp(ctx, space{ix.Name, ix.Version, copied}); err != nil {
				return err
			}
			if setbacks++; setbacks > maxRebuilds {
				return fmt.Errorf("the %s index keeps being rebuilt: verify again when no replay is running", ix.Name)
			}
			continue
		}
		if err := a.advance(ctx, []indexer{ix}, c.seq); err != nil {
			return err
		}
		if keys.To = nil; got.more {
			keys.To = got.pairs[len(got.pairs)-1].Key.Next()
		}
		if err := comparePairs(ix, got.pairs, kv.Scan(a.aside.within(space{index: ix.Name}.prefix()), keys)); err != nil || !got.more {
			return err
		}
		keys.From = keys.To
	}
}

func comparePairs(ix indexer, stored []kv.Pair, derived iter.Seq2[kv.Pair, error]) error {
	for want, err := range derived {
		switch {
		case err != nil:
			return err
		case len(stored) == 0 || bytes.Compare(stored[0].Key, want.Key) > 0:
			return differs(ix, "it lacks the key %.40x", want.Key)
		case !bytes.Equal(stored[0].Key, want.Key):
			return differs(ix, "it has an extra key %.40x", stored[0].Key)
		case !bytes.Equal(stored[0].Value, want.Value):
			return differs(ix, "the key %.40x has another value", want.Key)
		}
		stored = stored[1:]
	}
	if len(stored) > 0 {
		return differs(ix, "it has an extra key %.40x", stored[0].Key)
	}
	return nil
}

func differs(ix indexer, format string, args ...any) error {
	how := fmt.Sprintf(format, args...)
	return &IntegrityError{Index: ix.Name, Reason: fmt.Sprintf(`the %s index is not what the log gives (%s); the log is whole, so run "ansdb replay"`, ix.Name, how)}
}
