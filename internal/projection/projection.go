// Package projection registers what ansdb derives from the ledger.
//
// A projection's state at a valid time V and a record point R is a pure fold
// over its stream's events with valid_from ≤ V and seq ≤ R, in (valid_from, seq)
// order. A fold reads no clock, file or random number. Whatever is stored for it
// is an index, which the ledger writes in each event's batch or defers, and which can
// always be rebuilt from the log. A fold's snapshots are part of such an index.
//
// Each projection has a package below this one. The types of their results that
// users see are in packages projections and facts, and are aliased there.
package projection

import (
	"slices"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/checks"
	"github.com/ansdb/ansdb/internal/projection/claims"
	"github.com/ansdb/ansdb/internal/projection/cognition"
	"github.com/ansdb/ansdb/internal/projection/events"
	"github.com/ansdb/ansdb/internal/projection/factindex"
	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/fixes"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/projection/influence"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/messages"
	"github.com/ansdb/ansdb/internal/projection/narrative"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/recall"
	"github.com/ansdb/ansdb/internal/projection/search"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/stages"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/usage"
	"github.com/ansdb/ansdb/internal/projection/wakes"
	"github.com/ansdb/ansdb/internal/projection/window"
	"github.com/ansdb/ansdb/ledger"
)

// registry lists the projections, in the order in which their tables are shown.
var registry = []spec.Projection{
	events.Spec,
	messages.Spec,
	calls.Spec,
	usage.Spec,
	checks.Spec,
	claims.Spec,
	files.Spec,
	wakes.Spec,
	stages.Spec,
	narrative.Spec,
	influence.Spec,
	sessions.Spec,
	recall.Spec,
	window.Spec,
	factindex.Spec,
	cognition.Spec,
	physiology.Spec,
	fixes.Spec,
	grades.Spec,
	tasks.Spec,
	sessions.LabelsSpec,
	search.Spec,
}

func folds() (all []trail.Projection) {
	for _, p := range registry {
		all = append(all, p.Folds...)
	}
	return all
}

// Indexers returns the value for [ledger.Options.Indexers].
func Indexers() []index.Indexer[*ledger.Event] {
	var all []index.Indexer[*ledger.Event]
	for _, p := range registry {
		if p.Indexer != nil {
			all = append(all, p.Indexer())
		}
	}
	// The trail belongs to no one projection. It is listed after the headers.
	return slices.Insert(all, 1, trail.Indexer(trail.SnapshotEvery, folds()...))
}

// Tables returns the tables that a query can read.
func Tables() (all []*table.Table) {
	for _, p := range registry {
		for _, get := range p.Tables {
			all = append(all, get())
		}
	}
	return all
}

// KnewParts returns the parts from which package knew builds an answer.
func KnewParts() (all []knew.Part) {
	for _, p := range registry {
		if p.Knew != nil {
			all = append(all, p.Knew)
		}
	}
	return all
}

// ReplayNames maps each name that a replay takes to its index.
func ReplayNames() map[string]string {
	// The ledger keeps the identity index itself.
	indexOf := map[string]string{"identity": "identity"}
	for _, p := range registry {
		name := p.Index()
		indexOf[name] = name
		if p.Alias != "" {
			indexOf[p.Alias] = name
		}
		for _, get := range p.Tables {
			indexOf[get().Name] = name
		}
	}
	return indexOf
}
