package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/ledger/internal/engine"
)

// catchUp takes one step towards an index that covers want.
func (s *store) catchUp(_ context.Context, want space) (done bool, err error) {
	covered := func() bool {
		s.stateMu.RLock()
		defer s.stateMu.RUnlock()
		return s.cursor(want.index, want.version).covers(want)
	}
	if covered() {
		return true, nil
	}
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	indexers := s.allIndexers()
	i := slices.IndexFunc(indexers, func(ix indexer) bool { return ix.Name == want.index && ix.Version == want.version })
	switch {
	case s.stopped:
		return false, engine.ErrStopped
	case covered():
		return true, nil
	case i < 0 || want.seq > s.tip.Seq:
		return false, index.ErrUnavailable
	}
	if err := s.indexMore(indexers[i : i+1]); isGone(err) {
		return false, err
	} else if err != nil {
		return false, fmt.Errorf("%w: %v", index.ErrUnavailable, err) //nolint:errorlint // The cause must not be taken for the log's.
	}
	return covered(), nil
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
// it. A stretch is short, so that appends get their turn in between. Each index
// is built and committed on a goroutine of its own, while another decodes the
// stretch after. The caller has the turn.
func (s *store) indexMore(indexers []indexer) error {
	for _, ix := range indexers {
		if c, ok := s.cursors[ix.Name]; !ok || c.version != ix.Version {
			if err := s.dropIndex(ix); err != nil {
				return err
			}
		}
	}
	start := s.reached(indexers)
	f := s.feed
	if s.feed = nil; f == nil || f.taken != start {
		f = &feed{log: s.log(), taken: start, written: map[string]int{}}
	}
	runs := make([]*run, len(indexers))
	for i, ix := range indexers {
		runs[i] = s.startRun(ix)
		runs[i].Expect(f.written[ix.Name])
	}
	for ends := start == s.tip.Seq; !ends; {
		events, err := f.take(s.tip.Seq)
		if err != nil {
			return err
		}
		ends = f.taken == s.tip.Seq || closesLists(&events[len(events)-1])
		var (
			workers  sync.WaitGroup
			commitMu sync.Mutex
		)
		for _, r := range runs {
			if r.after < f.taken {
				fresh := events[max(r.after+1, events[0].Seq)-events[0].Seq:]
				workers.Go(func() {
					if r.add(fresh); ends && r.err == nil {
						r.finish()
						commitMu.Lock()
						defer commitMu.Unlock()
						r.err = s.commitRun(r, fresh[len(fresh)-1].Seq)
					}
				})
			}
		}
		f.fill(s.tip.Seq)
		workers.Wait()
	}
	if f.taken < s.tip.Seq && f.err == nil {
		s.feed = f
	}
	var err error
	for _, r := range runs {
		err, f.written[r.Name] = cmp.Or(err, r.err), len(r.pairs)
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
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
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
