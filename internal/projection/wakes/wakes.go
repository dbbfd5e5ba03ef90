// Package wakes lists the prompts that woke an agent.
package wakes

import (
	"sync"

	"github.com/ansdb/ansdb/internal/projection/events"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: spec.Trail, Tables: []func() *table.Table{wakesTable}}

var wakesTable = sync.OnceValue(func() *table.Table {
	return events.OfKind("wakes", "Each prompt that woke an agent.", kind.Wake,
		events.Member("trigger", value.Text, "what caused it"),
		events.Member("mode", value.Text, "FAST, SLOW or HANDOFF"),
		events.Member("reflexes", value.JSON, "the names of the rules that matched"),
		events.Member("prompt", value.Text, "the prompt"),
		events.Member("latency_ms", value.Float, "how long sensing and composing took"),
	)
})
