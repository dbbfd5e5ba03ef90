package fixes

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: spec.Trail, Tables: []func() *table.Table{fixesTable}}

var fixesTable = sync.OnceValue(func() *table.Table {
	t := streams.LogTable(
		table.Table{Name: "fixes", Doc: "Each lesion that a pass closed or a corrected command got round, with what was done in between. A weakened pass has no row.", Kinds: []string{kind.ToolCall, kind.ToolResult}},
		Of, func(f *Fix) (uint64, time.Time) { return f.Seq, f.Time },
		streams.Text("project", "its session's", func(f *Fix) string { return f.Project }),
		streams.Text("action", "the runner, command or tool that failed", func(f *Fix) string { return f.Action }),
		streams.Text("signature", "that of its last failure", func(f *Fix) string { return f.Signature }),
		table.Lazy("steps", value.JSON, "the last 20 edits and commands between that failure and the pass", func(r *streams.Row[Fix]) (value.Value, error) {
			steps, err := r.Item.stepsJSON()
			return value.OfJSON([]byte(steps)), err
		}),
		streams.Column("proof", value.Int, "the result that passed", func(f *Fix) value.Value { return value.OfSeq(f.Proof) }),
		streams.Text("error", "the telling lines of its last failure, as printed", func(f *Fix) string { return f.Error }),
		streams.Column("failure", value.Int, "the result of its last failure", func(f *Fix) value.Value { return value.OfSeq(f.Failure) }),
		streams.Column("total_steps", value.Int, "how many steps there were", func(f *Fix) value.Value { return value.OfInt(int64(f.TotalSteps)) }),
		streams.Text("lesion", "the lesion's id", func(f *Fix) string { return f.Lesion }),
	)
	t.Key = []string{"seq", "lesion"}
	return t
})

// stepsJSON leaves "&&" and ">" as they are, so that LIKE finds a command.
func (f *Fix) stepsJSON() (json.RawMessage, error) {
	steps, err := rawjson.Marshal(f.Steps)
	return json.RawMessage(steps), err
}
