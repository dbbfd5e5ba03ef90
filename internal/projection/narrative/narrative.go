// Package narrative lists the kernel's reflections on its turns.
package narrative

import (
	"sync"

	"github.com/ansdb/ansdb/internal/projection/cognition"
	"github.com/ansdb/ansdb/internal/projection/events"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: cognition.Indexer().Name, Tables: []func() *table.Table{narrativeTable}}

var narrativeTable = sync.OnceValue(func() *table.Table {
	return events.OfKind("narrative", "The kernel's reflection on each turn.", kind.Narrative,
		events.Member("iteration", value.Int, cognition.IterationDoc),
		events.Member("intent", value.Text, "store, recall, execute or converse"),
		events.Member("strategy", value.Text, "IDLE, RECALL or SPEAK"),
		events.Member("recall_strength", value.Float, "how well the last blocks of memory matched"),
		events.Member("latency_ms", value.Float, "how long the turn took, up to its commit"),
	)
})
