package table

import (
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
	"github.com/ansdb/ansdb/query/internal/value"
)

var stages = sync.OnceValue(func() *Table {
	return kindTable("stages", "Each attempt at a stage of a workflow.", kind.Stage,
		member("run", value.Text, "the run's id, which is also its session"),
		member("stage", value.Text, "the stage's name"),
		member("attempt", value.Int, "from 1 in each stage of a run"),
		member("view_seq", value.Int, "the last event that it could read"),
		eventColumn("view_time", value.Time, ledger.Bodies, "the valid time at which it read", viewTime),
		member("status", value.Text, "accepted, failed, rejected, vetoed or skipped"),
		member("output", value.Text, "what it answered"),
		member("tokens", value.Int, "input and output together"),
		member("latency_ms", value.Float, "how long its work took"),
		member("nucleus", value.Text, "fast or deep, or null for a handler"),
		member("model", value.Text, "the model that answered, or null"),
		member("error", value.Text, "why it failed, or null"),
	)
})

func viewTime(e ledger.Event) value.Value {
	t, err := time.Parse(time.RFC3339Nano, rawjson.Value(e.Body).Get("view_time").Text())
	if err != nil || !when.InRange(t) {
		return value.Value{}
	}
	return value.OfTime(t)
}
