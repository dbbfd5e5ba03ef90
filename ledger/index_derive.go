package ledger

import (
	"fmt"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/ledger/internal/engine"
)

type indexer = index.Indexer[*Event]

// listSpan bounds a posting list in a log whose batches have no bound.
const listSpan = 1 << 14

// cursor is how far an index has got.
type cursor struct{ version, seq uint64 }

func (c cursor) covers(s space) bool { return c.version == s.version && c.seq >= s.seq }

func (c cursor) write(b engine.Batch, name string) {
	b.Set(cursorKey(name), nil, binenc.Writer{}.Uint(c.version).Uint(c.seq))
}

func parseCursor(value []byte) (c cursor, ok bool) {
	r := binenc.NewReader(value)
	c = cursor{r.Uint(), r.Uint()}
	return c, r.Err() == nil
}

// loadCursors leaves out what it can't read, so that those indexes are rebuilt.
func (s *store) loadCursors() {
	for pair, err := range kv.Scan(s.within(kv.Tag(familyCursor)), kv.Range{}) {
		if c, ok := parseCursor(pair.Value); err == nil && ok {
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
	base *runBase
	// after is the index's cursor when the run began.
	after uint64
	pairs []kv.Pair
	err   error
}

// runBase is the index.Store of a run.
type runBase struct {
	kv.Reader
	get func(kv.Key) ([]byte, error)
	// log has the events before those that are being added.
	log      *View
	adding   []Event
	erasures func() (erasures, error)
}

func (b *runBase) Get(key kv.Key) ([]byte, error) { return b.get(key) }

func (b *runBase) Event(seq uint64) (index.Event, error) {
	e, err := b.event(seq, Bodies)
	if err != nil {
		return index.Event{}, err
	}
	return index.Event{Kind: e.Kind, Agent: e.Agent, Session: e.Session, ID: e.ID, ValidFrom: e.ValidFrom, Body: e.Body, Erased: e.Erased}, nil
}

func (b *runBase) event(seq uint64, detail Detail) (*Event, error) {
	if len(b.adding) > 0 && seq-b.adding[0].Seq < uint64(len(b.adding)) {
		return &b.adding[seq-b.adding[0].Seq], nil
	}
	return b.log.event(seq, detail)
}

// index gives the indexer an event. One that is erased has, for a body, what its erase event keeps of it.
func (r *run) index(e *Event) error {
	if !e.Erased {
		return r.Index(e, r.Writer)
	}
	all, err := r.base.erasures()
	if err != nil {
		return err
	}
	stub := *e
	stub.Body = []byte(all[e.Seq].remnant)
	return r.Index(&stub, r.Writer)
}

func newRun(ix indexer, base *runBase) *run {
	return &run{indexer: ix, Writer: index.NewWriter(base), base: base}
}

// runsAt starts a run for each indexer whose cursor is at seq, unless it is deferred.
func (s *store) runsAt(seq uint64, indexers []indexer) (runs []*run) {
	for _, ix := range indexers {
		if !ix.Deferred && s.cursor(ix.Name, ix.Version) == (cursor{ix.Version, seq}) {
			runs = append(runs, s.startRun(ix))
		}
	}
	return runs
}

func (s *store) startRun(ix indexer) *run {
	prefix := space{index: ix.Name}.prefix()
	r := newRun(ix, &runBase{Reader: s.within(prefix), log: s.view(), erasures: s.erasures, get: func(key kv.Key) ([]byte, error) {
		value, err := s.engine.Get(prefix.Bytes(key))
		return value, fromEngine(err)
	}})
	r.after = s.cursors[ix.Name].seq
	return r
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
		err := r.index(e)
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
		cursor{r.Version, seq}.write(b, r.Name)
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
