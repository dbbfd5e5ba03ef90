// Package influence lists each skill's influence on the next, in the kernel's turns.
package influence

import (
	"sync"

	"github.com/ansdb/ansdb/internal/projection/cognition"
	"github.com/ansdb/ansdb/internal/projection/events"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: headers.Indexer().Name, Tables: []func() *table.Table{influenceTable}}

var influenceTable = sync.OnceValue(func() *table.Table {
	return events.OfKind("influence", "Each skill's influence on the next, in the kernel's turns.", kind.Influence,
		events.Member("iteration", value.Int, cognition.IterationDoc),
		events.Member("source", value.Text, "the earlier skill"),
		events.Member("target", value.Text, "the later one"),
		events.Member("weight", value.Float, "from 0.5 down"),
		events.Member("type", value.Text, "sequential_dependency"),
	)
})
