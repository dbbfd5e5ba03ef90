// Package projection registers what ansdb derives from the ledger.
//
// A projection's state at a valid time V and a record point R is a pure fold
// over its stream's events with valid_from ≤ V and seq ≤ R, in (valid_from, seq)
// order. A fold reads no clock, file or random number. Whatever is stored for it
// is an index, which the ledger writes in each event's own batch, and which can
// always be rebuilt from the log. A fold's snapshots are part of such an index.
//
// Each projection has a package below this one. The types of their results that
// users see are in packages projections and facts, and are aliased there.
package projection

import (
	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/projection/cognition"
	"github.com/ansdb/ansdb/internal/projection/factindex"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/projection/recall"
	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/vitals"
	"github.com/ansdb/ansdb/ledger"
)

// folds lists the projections that have snapshots.
var folds = []trail.Projection{recall.Projection, recall.Counting, vitals.Projection}

// Indexers returns the value for [ledger.Options.Indexers].
func Indexers() []index.Indexer[*ledger.Event] {
	return []index.Indexer[*ledger.Event]{
		headers.Indexer(),
		trail.Indexer(trail.SnapshotEvery, folds...),
		factindex.Indexer(),
		cognition.Indexer(),
		tasks.Indexer(),
		grades.Indexer(),
	}
}
