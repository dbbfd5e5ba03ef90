package index

import (
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// Store is what an indexer builds on: its own keys as last committed, and the log.
type Store interface {
	kv.Reader
	Get(kv.Key) ([]byte, error)
	// Event returns an event that has been given to the indexer.
	Event(seq uint64) (Event, error)
}

// Event is an earlier event, as an indexer looks it up. Its Body is nil if it is erased.
type Event struct {
	Kind, Agent, Session, ID string
	ValidFrom                time.Time
	Body                     []byte
	Erased                   bool
}

// Writer is one indexer's view of the batch that is being committed. Its reads
// see its own Sets.
type Writer struct {
	Store
	// Memo is the indexer's own, to keep decoded what it would otherwise Get for each
	// event. It may be dropped after any EndBatch.
	Memo any

	pending map[string][]byte
	// keys lists those of pending, and is in order up to sorted.
	keys   []string
	sorted int
	lists  map[string]*list
}

type list struct {
	entries binenc.Writer
	last    uint64
}

// NewWriter returns a Writer on top of store.
func NewWriter(store Store) *Writer {
	return &Writer{Store: store, pending: map[string][]byte{}, lists: map[string]*list{}}
}

// Expect makes room for about n keys, in a Writer that has none yet.
func (w *Writer) Expect(n int) {
	w.pending, w.keys = make(map[string][]byte, n), make([]string, 0, n+n/8)
}

// Get returns the value of key, or nil.
func (w *Writer) Get(key kv.Key) ([]byte, error) {
	if value, ok := w.pending[string(key)]; ok {
		return value, nil
	}
	return w.Store.Get(key)
}

// Set writes a value, which must not be changed afterwards.
func (w *Writer) Set(key kv.Key, value []byte) {
	name, before := string(key), len(w.pending)
	w.pending[name] = value
	if len(w.pending) > before {
		w.keys = append(w.keys, name)
	}
}

// sort merges the keys that are new into those in order, from the back.
func (w *Writer) sort() {
	slices.Sort(w.keys[w.sorted:])
	if w.sorted > 0 {
		fresh := slices.Clone(w.keys[w.sorted:])
		for end := w.sorted; len(fresh) > 0; fresh = fresh[:len(fresh)-1] {
			place, _ := slices.BinarySearch(w.keys[:end], fresh[len(fresh)-1])
			copy(w.keys[place+len(fresh):], w.keys[place:end])
			w.keys[place+len(fresh)-1], end = fresh[len(fresh)-1], place
		}
	}
	w.sorted = len(w.keys)
}

// Read implements kv.Reader.
func (w *Writer) Read(r kv.Range, limit int) (pairs []kv.Pair, more bool, err error) {
	stored, more, err := w.Store.Read(r, limit)
	if err != nil {
		return nil, false, err
	}
	// Beyond the last stored pair there may be others, which must come first.
	if more && r.Reverse {
		r.From = stored[len(stored)-1].Key
	} else if more {
		r.To = stored[len(stored)-1].Key.Next()
	}
	w.sort()
	keys := w.keys
	if r.To != nil {
		end, _ := slices.BinarySearch(keys, string(r.To))
		keys = keys[:end]
	}
	start, _ := slices.BinarySearch(keys, string(r.From))
	for keys = keys[start:]; len(pairs) < limit && len(keys) > 0; {
		var key string
		if r.Reverse {
			key, keys = keys[len(keys)-1], keys[:len(keys)-1]
		} else {
			key, keys = keys[0], keys[1:]
		}
		for ; len(stored) > 0 && (string(stored[0].Key) == key || string(stored[0].Key) < key != r.Reverse); stored = stored[1:] {
			if string(stored[0].Key) != key {
				pairs = append(pairs, stored[0])
			}
		}
		pairs = append(pairs, kv.Pair{Key: kv.Key(key), Value: w.pending[key]})
	}
	pairs = append(pairs, stored...)
	return pairs[:min(len(pairs), limit)], more || len(keys) > 0 || len(pairs) > limit, nil
}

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

// CloseLists ends the open posting lists. The ledger calls it with EndBatch.
func (w *Writer) CloseLists() {
	for term, l := range w.lists {
		w.Set(kv.Key(term).Uint(l.last), l.entries)
	}
	clear(w.lists)
}

// Pairs returns what was written, in key order.
func (w *Writer) Pairs() []kv.Pair {
	w.sort()
	pairs := make([]kv.Pair, len(w.keys))
	for i, key := range w.keys {
		pairs[i] = kv.Pair{Key: kv.Key(key), Value: w.pending[key]}
	}
	return pairs
}
