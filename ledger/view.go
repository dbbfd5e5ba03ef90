package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"
	"time"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/sys/waiting"
)

// Detail says how much of an event a read must fill in. Less is faster.
type Detail uint8

const (
	// Headers is everything but Body, Prev and Hash.
	Headers Detail = iota + 1
	// Bodies adds Body.
	Bodies
	// Whole adds Prev and Hash, which are recomputed, and so checks the event.
	Whole
)

const (
	// viewCacheBytes bounds the pages and events that a View keeps.
	viewCacheBytes = 16 << 20
	maxReadAhead   = 512
	// eventOverhead is about what a decoded event takes besides its text.
	eventOverhead = 320
)

// View reads the ledger as of one head: later appends don't show in it. It holds
// no lock and needs no closing. It is not safe for concurrent use.
type View struct {
	tip  tip
	log  kv.Reader
	open func(space) (kv.Reader, error)
	// lend is [Ledger.lendPages], or nil.
	lend func(first uint64, visit pageVisitor) bool

	recent *page
	pages  []*page // in seq order
	picked map[uint64]pickedEvent
	// shares are those that Prefetch has begun and not yet returned, in order.
	shares []*decoding
	weight uint64
	// The last fetch, from which the next one guesses whether this is a scan.
	fetchedFirst, fetchedLast uint64
	readAhead                 int

	indexers []indexer
	indexes  map[string]kv.Reader
	erasures func() (erasures, error)

	// excerpted, unless it is nil, has all the events of a view from [OpenExcerpts], which has no log.
	excerpted []Event
}

// View returns a view of every event that has been acknowledged. ctx governs
// all reads through it.
//
// It waits for a commit in flight, so what the view says of any record time before
// the call is final. Only [Backfill] can add to such a time, and only [Ledger.Erase]
// can take a body from it.
func (l *Ledger) View(ctx context.Context) (*View, error) {
	v := &View{log: l.log(ctx), indexers: l.site.indexers}
	v.lend = func(first uint64, visit pageVisitor) bool { return l.lendPages(ctx, first, visit) }
	v.open = func(s space) (kv.Reader, error) { return l.openIndex(ctx, s) }
	err := l.with(ctx, func(b backend) (err error) {
		if waiting.Of(ctx) == waiting.ForPast {
			v.tip, err = b.sealedHead(ctx)
		} else {
			v.tip, err = b.head(ctx)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	l.see(v.tip.Seq)
	return v, nil
}

// Head returns the view's last event.
func (v *View) Head() Head { return v.tip.Head }

// RecordTime returns the record time of the view's last event, or zero if it has none.
func (v *View) RecordTime() time.Time { return v.tip.recorded }

// Now returns the later of the clock and the view's record time, so that what was
// just appended has happened even if the clock went back.
func (v *View) Now() time.Time {
	return time.UnixMicro(max(time.Now().UnixMicro(), v.tip.recorded.UnixMicro())).UTC()
}

// Event returns the event numbered seq. Reading in either order of seq is fastest.
func (v *View) Event(seq uint64, detail Detail) (Event, error) {
	e, err := v.event(seq, detail)
	if err != nil {
		return Event{}, err
	}
	return *e, nil
}

// Events yields whole events, from seq first to the head. An error is the last
// thing that it yields.
func (v *View) Events(first uint64) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		if v.excerpted != nil {
			for _, e := range v.excerpted {
				if e.Seq >= first && !yield(e, nil) {
					return
				}
			}
			return
		}
		for seq := max(first, 1); seq <= v.tip.Seq; seq++ {
			e, err := v.Event(seq, Whole)
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// SeqAt returns the last seq that was recorded at or before t, or 0. It costs a
// binary search of the log. The answer is final if t is before the view was taken.
func (v *View) SeqAt(t time.Time) (uint64, error) {
	if !t.Before(v.tip.recorded) {
		return v.tip.Seq, nil
	}
	low, high := uint64(0), v.tip.Seq
	for low < high {
		middle := high - (high-low)/2
		e, err := v.event(middle, Headers)
		if err != nil {
			return 0, err
		}
		if e.RecordTime.After(t) {
			high = middle - 1
		} else {
			low = middle
		}
	}
	return low, nil
}

// Index is for ansdb's own projections. It returns an index that covers at least
// this view's events. If neither the store nor its cache can supply that, the
// index is built in memory from the log. An indexer with no version gives way to the
// one of that name that the ledger was opened with.
func (v *View) Index(ix index.Indexer[*Event]) (kv.Reader, error) {
	if reader, ok := v.indexes[ix.Name]; ok {
		return reader, nil
	}
	if i := slices.IndexFunc(v.indexers, func(own indexer) bool { return own.Name == ix.Name }); i >= 0 && ix.Version == 0 {
		ix = v.indexers[i]
	}
	reader, err := v.open(space{ix.Name, ix.Version, v.tip.Seq})
	if errors.Is(err, index.ErrUnavailable) {
		reader, err = v.buildIndex(ix)
	}
	if err != nil {
		return nil, err
	}
	if v.indexes == nil {
		v.indexes = map[string]kv.Reader{}
	}
	v.indexes[ix.Name] = reader
	return reader, nil
}

func (v *View) lazyErasures() func() (erasures, error) {
	if v.erasures == nil {
		v.erasures = lazyErasures(func() kv.Reader { return v.log })
	}
	return v.erasures
}

func (v *View) buildIndex(ix indexer) (kv.Reader, error) {
	run := newRun(ix, &runBase{Reader: kv.Sorted{}, log: v, erasures: v.lazyErasures(), get: func(kv.Key) ([]byte, error) { return nil, nil }})
	for e, err := range v.Events(1) {
		if err != nil {
			return nil, err
		}
		if run.add([]Event{e}); run.err != nil {
			return nil, run.err
		}
	}
	return kv.Sorted(run.Pairs()), nil
}

func (v *View) event(seq uint64, detail Detail) (*Event, error) {
	if seq == 0 || seq > v.tip.Seq {
		return nil, fmt.Errorf("there is no seq %d: the head is %d", seq, v.tip.Seq)
	}
	if v.excerpted != nil {
		return v.excerptedEvent(seq)
	}
	detail = min(max(detail, Headers), Whole)
	if e := v.ready(seq, detail); e != nil {
		return e, nil
	}
	p, err := v.page(seq)
	if err != nil {
		return nil, at(seq, err)
	}
	before := p.weight()
	err = p.decodeFor(seq, detail)
	v.weight += p.weight() - before
	// The events before the first wrong one of a page are good.
	if damage, ok := errors.AsType[*IntegrityError](err); ok && damage.Seq <= seq {
		return nil, damage
	}
	return &p.events[seq-p.first], nil
}

// ready returns the event numbered seq if the view has it in that detail, and otherwise nil.
func (v *View) ready(seq uint64, detail Detail) *Event {
	if picked := v.picked[seq]; picked.detail >= detail {
		return picked.Event
	}
	if p := v.cached(seq); p != nil && p.has(seq, detail) {
		return &p.events[seq-p.first]
	}
	return nil
}

func (v *View) page(seq uint64) (*page, error) {
	if v.weight > viewCacheBytes {
		v.forget()
	}
	if p := v.cached(seq); p != nil {
		return p, nil
	}
	if err := v.fetch(seq); err != nil {
		return nil, err
	}
	if p := v.cached(seq); p != nil {
		return p, nil
	}
	return nil, broken(seq, "the event is missing from the store")
}

// forget keeps only the page that was read last, which may be larger than the whole cache.
func (v *View) forget() {
	v.pages, v.weight = nil, 0
	clear(v.picked)
}

func (v *View) cached(seq uint64) *page {
	if p := v.recent; p != nil && p.first <= seq && seq <= p.last {
		return p
	}
	i := sort.Search(len(v.pages), func(i int) bool { return v.pages[i].last >= seq })
	if i == len(v.pages) || v.pages[i].first > seq {
		return nil
	}
	v.recent = v.pages[i]
	return v.recent
}

// fetch reads the page that holds seq. While requests stay close to the pages
// last fetched, it reads ever further ahead, in their direction.
func (v *View) fetch(seq uint64) error {
	const near = 8
	forward := seq > v.fetchedLast && seq-v.fetchedLast <= near
	backward := seq < v.fetchedFirst && v.fetchedFirst-seq <= near
	if v.readAhead = min(max(v.readAhead*2, 1), maxReadAhead); !forward && !backward {
		v.readAhead = 1
	}
	if backward {
		err := v.load(kv.Range{To: pageKey(v.fetchedFirst), Reverse: true}, v.readAhead)
		if err != nil || v.cached(seq) != nil {
			return err
		}
	}
	return v.load(kv.Range{From: pageKey(seq)}, v.readAhead)
}

func (v *View) load(r kv.Range, limit int) error {
	pairs, _, err := v.log.Read(r, limit)
	if err != nil {
		return err
	}
	if r.Reverse {
		slices.Reverse(pairs)
	}
	for i, pair := range pairs {
		p, err := openPage(pair)
		if err != nil {
			if len(pairs) == 1 {
				return err
			}
			continue // The read that needs this page will report it.
		}
		if i == 0 {
			v.fetchedFirst = p.first
		}
		v.fetchedLast = p.last
		place, known := slices.BinarySearchFunc(v.pages, p.last, func(p *page, last uint64) int { return cmp.Compare(p.last, last) })
		if !known {
			v.pages = slices.Insert(v.pages, place, p)
			v.weight += uint64(len(pair.Value)) + eventOverhead
		}
	}
	return nil
}
