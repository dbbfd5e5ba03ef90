// Package search finds events by the words in them.
//
// The log is cut into segments. The index says which events of a segment may have a word. A
// search reads those and matches their text, so the index can cost it time, but never adds a
// wrong hit. It holds hashes, and no text.
//
//	'p'                    the tail: the events after the last segment, which a search scans
//	'e' seq                marks a segment's last event
//	'b' time seq           the times of a segment's blocks, by its latest time and its last event
//	'w' shard time seq     those of its terms that start with the shard's bits, and their events
//	'r' seq                the valid time of the event that a revision corrects
//
// So one word costs one short range of keys, which has the newest segment last.
package search

import (
	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
)

// Spec registers the projection.
var Spec = spec.Projection{Indexer: indexer, Tables: []func() *table.Table{searchTable}}

const (
	familyTail      = 'p'
	familyEnds      = 'e'
	familyBlocks    = 'b'
	familyTerms     = 'w'
	familyRevisions = 'r'
)

// These are weights: an event's is the size of its body, if that is searched, and eventWeight.
const (
	eventWeight = 256
	// A word costs a look-up in each segment, and a segment is built in memory.
	maxSegment = 16 << 20
	// A batch that leaves a tail of minSegment ends a segment.
	minSegment = 256 << 10
)

func weightOf(kind string, body []byte) uint64 {
	if len(keysOf(kind)) == 0 {
		return eventWeight
	}
	return eventWeight + uint64(len(body))
}

// tail is the events from after+1 to last.
type tail struct {
	after, last, weight uint64
}

func indexer() index.Indexer[*ledger.Event] {
	return index.Indexer[*ledger.Event]{Name: "search", Version: 2, Index: indexEvent, EndBatch: endBatch, Deferred: true}
}

func tailOf(w *index.Writer) (*tail, error) {
	if t, ok := w.Memo.(*tail); ok {
		return t, nil
	}
	t := &tail{}
	w.Memo = t
	stored, err := w.Get(kv.Tag(familyTail))
	if stored == nil {
		return t, err
	}
	r := binenc.NewReader(stored)
	t.after, t.last, t.weight = r.Uint(), r.Uint(), r.Uint()
	return t, r.Err()
}

func indexEvent(e *ledger.Event, w *index.Writer) error {
	t, err := tailOf(w)
	if err != nil {
		return err
	}
	if target := revision.Target(e.Seq, e.Kind, e.Subject); target != 0 {
		original, err := w.Event(target)
		if err != nil {
			return err
		}
		w.Set(kv.Tag(familyRevisions).Uint(e.Seq), binenc.Writer{}.Int(original.ValidFrom.UnixMicro()))
	}
	t.last = e.Seq
	t.weight += weightOf(e.Kind, e.Body)
	if t.weight < maxSegment {
		return nil
	}
	return t.seal(w)
}

func endBatch(w *index.Writer) error {
	t, err := tailOf(w)
	if err == nil && t.weight >= minSegment {
		err = t.seal(w)
	}
	w.Set(kv.Tag(familyTail), binenc.Writer{}.Uint(t.after).Uint(t.last).Uint(t.weight))
	return err
}

// seal makes a segment of the tail.
func (t *tail) seal(w *index.Writer) error {
	b := builders.Get().(*builder)
	defer builders.Put(b)
	b.reset(t.after + 1)
	for seq := t.after + 1; seq <= t.last; seq++ {
		e, err := w.Event(seq)
		if err != nil {
			return err
		}
		at := e.ValidFrom.UnixMicro()
		kind, body := e.Kind, rawjson.Value(e.Body)
		if kind == revision.Kind {
			kind, body, _ = revision.Read(body)
			at, err = revisedTime(w, seq)
		}
		if err != nil {
			return err
		}
		b.add(at, kind, body)
	}
	b.write(w)
	t.after, t.weight = t.last, 0
	return nil
}

// revisedTime returns the time at which a revision's text is found, or 0 if it revises nothing.
func revisedTime(w *index.Writer, seq uint64) (int64, error) {
	stored, err := w.Get(kv.Tag(familyRevisions).Uint(seq))
	if stored == nil {
		return 0, err
	}
	r := binenc.NewReader(stored)
	at := r.Int()
	return at, r.Err()
}
