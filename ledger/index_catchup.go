package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/ledger/internal/engine"
)

// nearEvents is a gap that an index closes in about the time of an append.
const nearEvents = 1024

// progress is the outcome of one step of catching up.
type progress struct {
	done    bool
	reached uint64
}

// catchUp takes one step towards an index that covers want. Other indexes that are
// behind come along, so that one pass over the log serves them all.
func (s *store) catchUp(ctx context.Context, want space) (progress, error) {
	got, far, err := s.standing(want)
	if got.done || err != nil {
		return got, err
	}
	if s.putsOff(ctx, want) {
		time.Sleep(putOffFor)
		return got, nil
	}
	aside := far || s.isDeferred(want.index)
	if aside {
		s.rebuilding.Lock()
		defer s.rebuilding.Unlock()
	}
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	before, _, err := s.standing(want)
	if before.done || err != nil {
		return before, err
	}
	err = s.borrowUpTo(want.seq)
	if err == nil && aside {
		err = s.indexAside(s.company(want))
	} else if err == nil {
		err = s.indexMore(s.company(want))
	}
	got, _, _ = s.standing(want)
	switch {
	case isGone(err):
		return got, err
	case err != nil && !got.done && got.reached <= before.reached:
		return got, fmt.Errorf("%w: %v", index.ErrUnavailable, err) //nolint:errorlint // The cause must not be taken for the log's.
	}
	// If another index failed, it is left behind, for its own reader to find out.
	return got, nil
}

// standing says how far an index is, and whether it has far to go. It fails if this
// store won't build that version.
func (s *store) standing(want space) (got progress, far bool, err error) {
	s.stateMu.RLock()
	defer s.stateMu.RUnlock()
	c := s.cursor(want.index, want.version)
	if c.version == want.version {
		got = progress{c.covers(want), c.seq}
	}
	switch {
	case got.done:
		return got, false, nil
	case s.stopped:
		return got, false, engine.ErrStopped
	case !s.keeps(want), c.version > want.version, want.seq > s.tip.Seq && s.lender == nil:
		return got, false, index.ErrUnavailable
	}
	return got, max(s.tip.Seq, want.seq)-got.reached > nearEvents, nil
}

// company returns the indexer of want, and those that are behind but no further than
// it. A deferred index goes alone. The caller has the turn.
func (s *store) company(want space) []indexer {
	wanted := slices.DeleteFunc(s.allIndexers(), func(ix indexer) bool { return ix.Name != want.index })
	if want.index == treeIndex().Name || s.isDeferred(want.index) {
		return wanted
	}
	start, company := s.reached(wanted), wanted
	for _, ix := range s.indexers {
		reached, newer := s.reached([]indexer{ix}), s.cursors[ix.Name].version > ix.Version
		if ix.Name != want.index && !ix.Deferred && start <= reached && reached < s.tip.Seq && !newer && !s.keptByLender(ix) {
			company = append(company, ix)
		}
	}
	return company
}

// allIndexers adds the one that no append or replay waits for.
func (s *store) allIndexers() []indexer { return append(slices.Clip(s.indexers), treeIndex()) }

// reached returns the last seq that all of the indexes cover, at most the head.
func (s *store) reached(indexers []indexer) uint64 {
	seq := s.tip.Seq
	for _, ix := range indexers {
		c := s.cursor(ix.Name, ix.Version)
		if c.version != ix.Version {
			return 0
		}
		seq = min(seq, c.seq)
	}
	return seq
}

// indexMore gives the next stretch of the log to those of the indexers that lack
// it. A stretch is short, so that appends get their turn in between. The caller
// has the turn.
func (s *store) indexMore(indexers []indexer) error {
	st, err := s.beginStretch(indexers)
	if err != nil {
		return err
	}
	defer s.endStretch(st)
	var commitMu sync.Mutex
	return st.build(func(r *run, seq uint64) error {
		commitMu.Lock()
		defer commitMu.Unlock()
		return s.commitRun(r, seq)
	})
}

// indexAside is indexMore, but gives up the caller's turn while it builds, so that
// appends wait only for its commits. An append never writes to an index that is behind.
func (s *store) indexAside(indexers []indexer) error {
	st, err := s.beginStretch(indexers)
	if err != nil {
		return err
	}
	<-s.turn
	err = st.build(func(r *run, seq uint64) error {
		s.turn <- struct{}{}
		defer func() { <-s.turn }()
		if s.stopped || s.overtaken(st, r) {
			return nil
		}
		return s.commitRun(r, seq)
	})
	s.turn <- struct{}{}
	s.endStretch(st)
	switch {
	case s.stopped:
		return engine.ErrStopped
	case s.drops != st.drops:
		return nil // The next step starts afresh.
	}
	return err
}

func (s *store) commitRun(r *run, seq uint64) error {
	// No sync: what a crash loses here is derived again.
	if err := s.engine.Commit(false, func(b engine.Batch) { writeRuns(b, []*run{r}, seq) }); err != nil {
		return fromEngine(err)
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.advance([]*run{r}, seq)
	return nil
}

func (s *store) dropIndex(ix indexer) error {
	if c, ok := s.cursors[ix.Name]; ok && c.version < ix.Version {
		_ = s.removeCaches() // They stood in for this index. One that stays is only wasted room.
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.drops++
	prefix, empty := space{index: ix.Name}.prefix(), cursor{version: ix.Version}
	err := s.engine.Commit(false, func(b engine.Batch) {
		b.DeleteRange(prefix, prefix.End())
		empty.write(b, ix.Name)
	})
	if err == nil {
		s.cursors[ix.Name] = empty
	}
	return fromEngine(err)
}

// indexAll brings every index of a store that has none up to its head. One that
// fails is left for a reader to catch up.
func (s *store) indexAll(ctx context.Context) error {
	for s.reached(s.indexers) < s.tip.Seq && ctx.Err() == nil {
		err := s.indexMore(s.indexers)
		if _, failed := errors.AsType[*engine.WriteError](err); failed || isGone(err) {
			return err
		} else if err != nil {
			break
		}
	}
	return ctx.Err()
}
