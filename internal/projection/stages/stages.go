// Package stages lists the attempts at the stages of workflows.
package stages

import (
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/events"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: headers.Indexer().Name, Tables: []func() *table.Table{stagesTable}}

var stagesTable = sync.OnceValue(func() *table.Table {
	return events.OfKind("stages", "Each attempt at a stage of a workflow.", kind.Stage,
		events.Member("run", value.Text, "the run's id, which is also its session"),
		events.Member("stage", value.Text, "the stage's name"),
		events.Member("attempt", value.Int, "from 1 in each stage of a run"),
		events.Member("view_seq", value.Int, "the last event that it could read"),
		events.FromBody("view_time", value.Time, "the valid time at which it read", viewTime),
		events.Member("status", value.Text, "accepted, failed, rejected, vetoed or skipped"),
		events.Member("output", value.Text, "what it answered"),
		events.Member("tokens", value.Int, "input and output together"),
		events.Member("latency_ms", value.Float, "how long its work took"),
		events.Member("nucleus", value.Text, "fast or deep, or null for a handler"),
		events.Member("model", value.Text, "the model that answered, or null"),
		events.Member("error", value.Text, "why it failed, or null"),
	)
})

func viewTime(body rawjson.Value) value.Value {
	t, err := time.Parse(time.RFC3339Nano, body.Get("view_time").Text())
	if err != nil || !when.InRange(t) {
		return value.Value{}
	}
	return value.OfTime(t)
}
