// Package projections registers what ansdb derives from the ledger.
//
// A projection's state at a valid time V and a record point R is a pure fold
// over its stream's events with valid_from ≤ V and seq ≤ R, in (valid_from, seq)
// order. A fold reads no clock, file or random number. Whatever is stored for it
// is an index, which the ledger writes in each event's own batch, and which can
// always be rebuilt from the log. A fold's snapshots are part of such an index.
//
// Package kind has the vocabulary of events, and each projection has a package
// beside it.
package projections

import (
	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/cognition"
	"github.com/ansdb/ansdb/projections/facts"
	"github.com/ansdb/ansdb/projections/grades"
	"github.com/ansdb/ansdb/projections/headers"
	"github.com/ansdb/ansdb/projections/internal/recall"
	"github.com/ansdb/ansdb/projections/internal/stream"
	"github.com/ansdb/ansdb/projections/internal/vitals"
	"github.com/ansdb/ansdb/projections/tasks"
)

// folds lists the projections that have snapshots.
var folds = []stream.Projection{recall.Projection, recall.Counting, vitals.Projection}

// Indexers returns the value for [ledger.Options.Indexers].
func Indexers() []index.Indexer[*ledger.Event] {
	return []index.Indexer[*ledger.Event]{
		headers.Indexer(),
		stream.Indexer(stream.SnapshotEvery, folds...),
		facts.Indexer(),
		cognition.Indexer(),
		tasks.Indexer(),
		grades.Indexer(),
	}
}
