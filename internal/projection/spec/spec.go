// Package spec is how a projection describes itself to the registry, package projection.
package spec

import (
	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/ledger"
)

// Trail is the name of the index that has each stream in order, which most projections fold.
const Trail = "trail"

// Projection is all that the rest of ansdb needs to know of one.
type Projection struct {
	// Indexer makes its own index. One that has none names in ReadFrom the index
	// that "ansdb replay" rebuilds for it.
	Indexer  func() index.Indexer[*ledger.Event]
	ReadFrom string
	// Alias is a name that "ansdb replay" takes, besides those of its index and tables.
	Alias string
	// Folds have snapshots in the trail's index.
	Folds []trail.Projection
	// Tables are made on first use, which keeps that work out of a hook's start.
	Tables []func() *table.Table
	// Knew is its part of the answer to KNEW, or nil.
	Knew knew.Part
}

// Index returns the name of the projection's index.
func (p Projection) Index() string {
	if p.Indexer == nil {
		return p.ReadFrom
	}
	return p.Indexer().Name
}
