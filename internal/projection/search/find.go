package search

import (
	"container/heap"
	"errors"
	"iter"
	"math/bits"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// Hit is an event that matches, as its revisions have it.
type Hit struct {
	Seq     uint64    `json:"seq"`
	Time    time.Time `json:"time"`
	Agent   string    `json:"agent"`
	Session string    `json:"session"`
	Kind    string    `json:"kind"`
	Snippet string    `json:"snippet"`
	// Pieces is the snippet, with its matches told apart.
	Pieces []Piece `json:"-"`
	score  float64
}

// scope is the events that a search covers.
type scope struct {
	// reader's seq is the last event that counts.
	reader *trail.Reader
	times  table.Span
	masks  bool
	// allows is given an event's headers.
	allows func(*ledger.Event) bool
	// onBlock is told how many events are about to be read, and can stop the search.
	onBlock func(events int64) error
}

// finder is one search. Logs are imported in any order, so seq says nothing of time. It takes
// the latest of what is waiting, be that a segment, a block or an event, and so reads no
// further than the hits that are asked for.
type finder struct {
	scope
	matcher
	view  *ledger.View
	queue queue
	// unread counts the events of the blocks in the queue.
	unread int
	text   []byte
	yield  func(Hit, error) bool
}

// readTogether is about how many events are decoded at a time, on all cores.
const readTogether = 16

var errEnough = errors.New("no more hits are wanted")

// find yields the hits, the latest first. An error is the last thing that it yields.
func find(view *ledger.View, q *Query, s scope) iter.Seq2[Hit, error] {
	return func(yield func(Hit, error) bool) {
		f := &finder{scope: s, matcher: matcher{Query: q}, view: view, yield: yield}
		if err := f.run(); err != nil && !errors.Is(err, errEnough) {
			yield(Hit{}, err)
		}
	}
}

func (f *finder) run() error {
	if f.times.Empty() {
		return nil
	}
	stored, err := f.view.Index(indexer())
	if err != nil {
		return err
	}
	indexed, err := indexedThrough(stored, f.reader.Seq)
	if err != nil {
		return err
	}
	for first := indexed + 1; first <= f.reader.Seq; first += blockEvents {
		f.addBlock(block{first, eventsFrom(first, f.reader.Seq), table.Always})
	}
	needs := f.needs()
	for s, err := range segments(stored, needs, f.times) {
		if err != nil {
			return err
		}
		if s.name.Seq > indexed {
			continue
		}
		// A rare word's few events are gathered first, so that they are decoded together.
		if f.unread >= readTogether {
			if err := f.readAfter(s.name); err != nil {
				return err
			}
		}
		blocks, err := s.candidates(needs)
		if err != nil {
			return err
		}
		for _, b := range blocks {
			f.addBlock(b)
		}
	}
	return f.readAfter(trail.Start)
}

func (f *finder) addBlock(b block) {
	if times := b.times.Within(f.times); !times.Empty() {
		last := b.first + uint64(bits.Len64(b.events)) - 1
		heap.Push(&f.queue, waiting{trail.Position{Time: times.Last, Seq: last}, b})
		f.unread += bits.OnesCount64(b.events)
	}
}

// readAfter reads all that is waiting after a position.
func (f *finder) readAfter(bound trail.Position) (err error) {
	for err == nil && len(f.queue) > 0 && bound.Before(f.queue[0].Position) {
		if f.queue[0].isBlock() {
			err = f.readBlocks()
		} else {
			err = f.readEvent(heap.Pop(&f.queue).(waiting))
		}
	}
	return err
}

// readBlocks takes the next few blocks, and queues those of their events that the scope has.
// A revision stands for the event that it corrects.
func (f *finder) readBlocks() error {
	var versions []uint64
	for len(versions) < readTogether && len(f.queue) > 0 && f.queue[0].isBlock() {
		b := heap.Pop(&f.queue).(waiting).block
		for events := b.events; events != 0; events &= events - 1 {
			versions = append(versions, b.first+uint64(bits.TrailingZeros64(events)))
		}
	}
	f.unread -= len(versions)
	if err := f.onBlock(int64(len(versions))); err != nil {
		return err
	}
	ready := 0
	for i, version := range versions {
		if i == ready {
			ready += f.view.Prefetch(versions[i:], ledger.Bodies)
		}
		e, err := f.view.Event(version, ledger.Headers)
		if err != nil {
			return err
		}
		seq := version
		if e.Kind == revision.Kind {
			seq = revision.Target(version, e.Kind, e.Subject)
		}
		if seq == 0 || e.Erased {
			continue
		}
		if err := f.addEvent(seq, version); err != nil {
			return err
		}
	}
	return nil
}

// addEvent queues an event, if version is its latest revision, or its own seq and it has none.
func (f *finder) addEvent(seq, version uint64) error {
	latest, err := f.reader.Revision(seq)
	if err != nil || max(seq, latest) != version {
		return err
	}
	e, err := f.reader.Headers(seq)
	at := trail.Position{Time: e.ValidFrom.UnixMicro(), Seq: seq}
	if err != nil || !f.times.Has(at.Time) || f.pattern == nil && len(keysOf(e.Kind)) == 0 {
		return err
	}
	if f.allows(&e) {
		heap.Push(&f.queue, waiting{Position: at})
	}
	return nil
}

func (f *finder) readEvent(next waiting) error {
	e, err := f.reader.Event(next.Seq)
	if err != nil {
		return err
	}
	if f.pattern != nil {
		f.text = appendAllText(f.text[:0], rawjson.Value(e.Body))
	} else {
		f.text = appendText(f.text[:0], e.Kind, rawjson.Value(e.Body))
	}
	matches := f.match(f.text)
	if matches == nil {
		return nil
	}
	if replaced, err := f.isReplaced(&e, next.Position); replaced || err != nil {
		return err
	}
	if f.masks {
		var known secret.Known
		known.Learn(e.Body)
		f.text = []byte(known.Mask(string(f.text)))
		matches = f.match(f.text)
	}
	hit := Hit{
		Seq: e.Seq, Time: e.ValidFrom, Agent: e.Agent, Session: e.Session, Kind: e.Kind,
		Pieces: snippetOf(f.text, matches), score: scoreOf(len(f.text), matches),
	}
	for _, piece := range hit.Pieces {
		hit.Snippet += piece.Text
	}
	if !f.yield(hit, nil) {
		return errEnough
	}
	return nil
}

// isReplaced reports whether the hook recorded an event, and a transcript has since taken its place.
func (f *finder) isReplaced(e *ledger.Event, at trail.Position) (bool, error) {
	if !strings.HasPrefix(e.ID, kind.LivePrefix) {
		return false, nil
	}
	stream, err := f.reader.Find(e.Agent, e.Session)
	if err != nil {
		return false, err
	}
	for step, err := range f.reader.Through(at).Backward(stream) {
		return err == nil && step.Seq != e.Seq, err
	}
	return true, nil
}
