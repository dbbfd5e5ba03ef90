// Package index is the contract between the ledger and whatever derives data
// from its events.
//
// A reader pins a seq, not a Pebble snapshot, so that it can carry on when the
// store changes owner in mid-query. An index must therefore stay readable as of
// any earlier seq: an entry says which seq it came from, and one that is
// overwritten only ever widens.
package index

import (
	"errors"
	"maps"
	"slices"

	"github.com/ansdb/ansdb/internal/binenc"
	"github.com/ansdb/ansdb/internal/kv"
)

// Indexer derives keys from events. E is the ledger's event type, a parameter
// only because the ledger imports this package.
type Indexer[E any] struct {
	// Name is the index's part of the derived keyspace.
	Name string
	// Version must change whenever Index would write anything else for the same
	// log. The index is then rebuilt.
	Version uint64
	// Index is called once for each event, in seq order. It must be a pure
	// function of the event and of what it wrote before.
	Index func(event E, w *Writer) error
}

// ErrUnavailable says that an index can't be brought up to date in the store,
// for instance because the store's owner is a release that doesn't have it.
var ErrUnavailable = errors.New("the index is not available")

// Writer is one indexer's view of the batch that is being committed.
type Writer struct {
	stored  func(kv.Key) ([]byte, error)
	pending map[string][]byte
	lists   map[string]*list
}

type list struct {
	entries binenc.Writer
	last    uint64
}

// NewWriter returns a Writer whose Get falls back on stored.
func NewWriter(stored func(kv.Key) ([]byte, error)) *Writer {
	return &Writer{stored: stored, pending: map[string][]byte{}, lists: map[string]*list{}}
}

// Get returns the value of key, or nil. It sees this batch's Sets.
func (w *Writer) Get(key kv.Key) ([]byte, error) {
	if value, ok := w.pending[string(key)]; ok {
		return value, nil
	}
	return w.stored(key)
}

// Set writes a value, which must not be changed afterwards.
func (w *Writer) Set(key kv.Key, value []byte) { w.pending[string(key)] = value }

// Post adds seq to the posting list of term, with a number of the indexer's
// choosing. One atomic batch makes one key per term, however many events it has.
func (w *Writer) Post(term kv.Key, seq uint64, note int64) {
	l := w.lists[string(term)]
	if l == nil {
		l = &list{}
		w.lists[string(term)] = l
	}
	l.entries, l.last = l.entries.Uint(seq-l.last).Int(note), seq
}

// CloseLists ends the open posting lists. The ledger calls it at points that
// the log alone determines, so a rebuilt index has the same bytes.
func (w *Writer) CloseLists() {
	for term, l := range w.lists {
		w.Set(kv.Key(term).Uint(l.last), l.entries)
	}
	clear(w.lists)
}

// Pairs returns what was written, in key order.
func (w *Writer) Pairs() []kv.Pair {
	pairs := make([]kv.Pair, 0, len(w.pending))
	for _, key := range slices.Sorted(maps.Keys(w.pending)) {
		pairs = append(pairs, kv.Pair{Key: kv.Key(key), Value: w.pending[key]})
	}
	return pairs
}
