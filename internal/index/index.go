// Package index is the contract between the ledger and whatever derives data
// from its events.
//
// A reader pins a seq, not a Pebble snapshot, so that it can carry on when the
// store changes owner in mid-query. An index must therefore stay readable as of
// any earlier seq: an entry says which seq it came from, and one that is
// overwritten only ever widens.
package index

import "errors"

// Indexer derives keys from events. E is the ledger's event type, a parameter
// only because the ledger imports this package.
type Indexer[E any] struct {
	// Name is the index's part of the derived keyspace.
	Name string
	// Version must rise whenever Index would write anything else for the same
	// log. The index is then rebuilt, and the release counts as the newer one.
	Version uint64
	// Index is called once for each event, in seq order. It must be a pure
	// function of the event and of what it wrote before. An erased event comes
	// with what its erase event keeps of it, in place of its body.
	Index func(event E, w *Writer) error
	// EndBatch, if set, is called after an event at which the index may be committed.
	// The log alone determines those, so a rebuilt index has the same bytes.
	EndBatch func(w *Writer) error
	// Deferred keeps the index out of every append. It lags, and catches up while appends go on.
	Deferred bool
}

// ErrUnavailable says that an index can't be brought up to date in the store,
// for instance because the store's owner is a release that doesn't have it.
var ErrUnavailable = errors.New("the index is not available")

// ErrBehind is the answer to a reader that never waits, if an index is far behind
// or of another version.
var ErrBehind = errors.New("an index is waiting to be rebuilt")
