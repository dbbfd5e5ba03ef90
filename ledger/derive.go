package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ansdb/ansdb/internal/binenc"
	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/parallel"
	"github.com/ansdb/ansdb/ledger/internal/engine"
)

type indexer = index.Indexer[*Event]

const (
	// listSpan bounds a posting list in a log whose batches have no bound.
	listSpan = 1 << 14
	// An index catches up in steps of about this many events or bytes, between
	// which appends get their turn.
	catchUpEvents = 8192
	catchUpBytes  = 16 << 20
)

// cursor is how far an index has got.
type cursor struct{ version, seq uint64 }

func (c cursor) covers(s space) bool { return c.version == s.version && c.seq >= s.seq }

// loadCursors leaves out what it can't read, so that those indexes are rebuilt.
func (s *store) loadCursors() {
	for pair, err := range kv.Scan(s.within(kv.Tag(familyCursor)), kv.Range{}) {
		r := binenc.NewReader(pair.Value)
		if c := (cursor{r.Uint(), r.Uint()}); err == nil && r.Err() == nil {
			s.cursors[string(pair.Key)] = c
		}
	}
}

// cursor returns an index's cursor. One that was never written is at 0, in any version.
func (s *store) cursor(name string, version uint64) cursor {
	if c, ok := s.cursors[name]; ok {
		return c
	}
	return cursor{version: version}
}

// run is one indexer's work on one commit. If it fails, the commit goes ahead
// without it, and the index stays behind until a reader has it catch up.
type run struct {
	indexer
	*index.Writer
	base  *runBase
	pairs []kv.Pair
	err   error
}

// runBase is the index.Store of a run.
type runBase struct {
	kv.Reader
	get func(kv.Key) ([]byte, error)
	// log has the events before those that are being added.
	log    *View
	adding []Event
}

func (b *runBase) Get(key kv.Key) ([]byte, error) { return b.get(key) }

func (b *runBase) Body(seq uint64) ([]byte, error) {
	if len(b.adding) > 0 && seq-b.adding[0].Seq < uint64(len(b.adding)) {
		return b.adding[seq-b.adding[0].Seq].Body, nil
	}
	e, err := b.log.Event(seq, Bodies)
	return e.Body, err
}

func newRun(ix indexer, base *runBase) *run {
	return &run{indexer: ix, Writer: index.NewWriter(base), base: base}
}

// runsAt starts a run for each indexer whose cursor is at seq.
func (s *store) runsAt(seq uint64, indexers []indexer) (runs []*run) {
	for _, ix := range indexers {
		if s.cursor(ix.Name, ix.Version) != (cursor{ix.Version, seq}) {
			continue
		}
		prefix := space{index: ix.Name}.prefix()
		runs = append(runs, newRun(ix, &runBase{Reader: s.within(prefix), log: s.view(), get: func(key kv.Key) ([]byte, error) {
			value, err := s.engine.Get(prefix.Bytes(key))
			return value, fromEngine(err)
		}}))
	}
	return runs
}

func closesLists(e *Event) bool { return !e.Continues || e.Seq%listSpan == 0 }

func (r *run) add(events []Event) {
	var e *Event
	defer func() {
		if cause := recover(); cause != nil {
			r.err = fmt.Errorf("the %s index failed at seq %d: %v", r.Name, e.Seq, cause)
		}
	}()
	r.base.adding = events
	for i := 0; i < len(events) && r.err == nil; i++ {
		e = &events[i]
		err := r.Index(e, r.Writer)
		if err == nil && closesLists(e) {
			if r.CloseLists(); r.EndBatch != nil {
				err = r.EndBatch(r.Writer)
			}
		}
		if err != nil {
			r.err = fmt.Errorf("the %s index failed at seq %d: %w", r.Name, e.Seq, err)
		}
	}
}

func (r *run) finish() { r.pairs = r.Pairs() }

func cursorKey(name string) kv.Key { return kv.Tag(familyCursor).Bytes([]byte(name)) }

func writeRuns(b engine.Batch, runs []*run, seq uint64) {
	for _, r := range runs {
		if r.err != nil {
			continue
		}
		b.Set(cursorKey(r.Name), nil, binenc.Writer{}.Uint(r.Version).Uint(seq))
		prefix := space{index: r.Name}.prefix()
		for _, pair := range r.pairs {
			b.Set(prefix, pair.Key, pair.Value)
		}
	}
}

// advance notes committed runs. The caller holds stateMu.
func (s *store) advance(runs []*run, seq uint64) {
	for _, r := range runs {
		if r.err == nil {
			s.cursors[r.Name] = cursor{r.Version, seq}
		}
	}
}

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
	i := slices.IndexFunc(s.indexers, func(ix indexer) bool { return ix.Name == want.index && ix.Version == want.version })
	switch {
	case s.stopped:
		return false, engine.ErrStopped
	case covered():
		return true, nil
	case i < 0 || want.seq > s.tip.Seq:
		return false, index.ErrUnavailable
	}
	if err := s.indexMore(s.indexers[i : i+1]); isGone(err) {
		return false, err
	} else if err != nil {
		return false, fmt.Errorf("%w: %v", index.ErrUnavailable, err) //nolint:errorlint // The cause must not be taken for the log's.
	}
	return covered(), nil
}

// indexMore gives the next stretch of the log to indexers that are equally far
// behind. The caller has the turn.
func (s *store) indexMore(indexers []indexer) error {
	for _, ix := range indexers {
		if c, ok := s.cursors[ix.Name]; !ok || c.version != ix.Version {
			if err := s.dropIndex(ix); err != nil {
				return err
			}
		}
	}
	start := s.cursors[indexers[0].Name].seq
	runs, view, seq := s.runsAt(start, indexers), s.view(), start
	var chunk []Event
	feed := func(last bool) error {
		defer func() { chunk = chunk[:0] }()
		return parallel.Each(len(runs), 1, func(i int) error {
			if runs[i].add(chunk); last {
				runs[i].finish()
			}
			return runs[i].err
		})
	}
	for size, fed := 0, 0; seq < s.tip.Seq; {
		seq++
		e, err := view.event(seq, Whole)
		if err != nil {
			return err
		}
		chunk, size = append(chunk, *e), size+len(e.Body)
		if closesLists(e) && (seq-start >= catchUpEvents || size >= catchUpBytes) {
			break
		}
		if size-fed >= catchUpBytes {
			if err := feed(false); err != nil {
				return err
			}
			fed = size
		}
	}
	if err := feed(true); err != nil {
		return err
	}
	// No sync: what a crash loses here is derived again.
	if err := s.engine.Commit(false, func(b engine.Batch) { writeRuns(b, runs, seq) }); err != nil {
		return fromEngine(err)
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.advance(runs, seq)
	return nil
}

func (s *store) dropIndex(ix indexer) error {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	prefix := space{index: ix.Name}.prefix()
	err := s.engine.Commit(false, func(b engine.Batch) {
		b.DeleteRange(prefix, prefix.End())
		b.Set(cursorKey(ix.Name), nil, binenc.Writer{}.Uint(ix.Version).Uint(0))
	})
	if err == nil {
		s.cursors[ix.Name] = cursor{version: ix.Version}
	}
	return fromEngine(err)
}

// indexAll brings every index of a store that has none up to its head. One that
// fails is left for a reader to catch up.
func (s *store) indexAll(ctx context.Context) error {
	for s.cursors[s.indexers[0].Name].seq < s.tip.Seq && ctx.Err() == nil {
		err := s.indexMore(s.indexers)
		if _, failed := errors.AsType[*engine.WriteError](err); failed || isGone(err) {
			return err
		} else if err != nil {
			break
		}
	}
	return ctx.Err()
}
