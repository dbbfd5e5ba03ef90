package cognition

import (
	"sync"

	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{Indexer: Indexer, Tables: []func() *table.Table{cogState}, Knew: knewPart}

// IterationDoc describes the column iteration of the kernel's tables.
const IterationDoc = "the turn, counted from the last reset"

type stateRow struct {
	agent string
	State
}

var cogState = sync.OnceValue(func() *table.Table {
	count := func(name, doc string, get func(*stateRow) int64) table.Field[stateRow] {
		return table.Plain(name, value.Int, doc, func(r *stateRow) value.Value { return value.OfInt(get(r)) })
	}
	f := table.Fields[stateRow]{
		table.Plain("agent", value.Text, "the agent", func(r *stateRow) value.Value { return value.OfText(r.agent) }).WithIndex(),
		count("iteration", IterationDoc, func(r *stateRow) int64 { return r.Iteration }),
		table.Text("active_intent", "the last turn's intent", func(r *stateRow) string { return r.ActiveIntent }),
		table.Text("last_content_hash", "8 hex digits of its input's SHA-256", func(r *stateRow) string { return r.LastContentHash }),
		table.Plain("accumulated_weight", value.Float, "from 0 to 2", func(r *stateRow) value.Value { return value.OfFloat(r.AccumulatedWeight) }),
		table.Plain("recall_strength", value.Float, "the last turn's", func(r *stateRow) value.Value { return value.OfFloat(r.RecallStrength) }),
		count("total_observations", "the inputs so far, empty ones included", func(r *stateRow) int64 { return r.TotalObservations }),
		table.Text("last_intent", "the intent of the turn before", func(r *stateRow) string { return r.LastIntent }),
		count("consecutive_same_intent", "the streak's length, or 0 when the intent changed", func(r *stateRow) int64 { return r.ConsecutiveSameIntent }),
		count("resets", "how often the kernel has been reset", func(r *stateRow) int64 { return r.Resets }),
		table.Plain("time", value.Time, table.SinceDoc, func(r *stateRow) value.Value { return value.OfTime(r.Time) }),
		table.Plain("seq", value.Int, "its event", func(r *stateRow) value.Value { return value.OfSeq(r.Seq) }),
	}
	return &table.Table{
		Name: "cog_state", Doc: "The kernel's state, for each agent that runs on it.", Columns: f.Columns(), State: true, Key: []string{"agent"}, Kinds: []string{kind.CogState},
		Explain: func(r *table.Request) string {
			return table.Describe("cog_state", "cognition", table.DescribeListed(r, "agent"))
		},
		Scan: func(r *table.Request) table.Rows {
			return func(yield func(table.Row, error) bool) {
				reader, err := Open(r.View)
				agents, listed := r.Texts["agent"]
				if err == nil && !listed {
					agents, err = reader.Agents()
				}
				if err != nil {
					yield(nil, err)
					return
				}
				first, last := r.Valid.Times()
				for _, agent := range agents {
					for state, err := range reader.States(agent, r.Seq, first, last) {
						*r.Read++
						if !yield(f.Row(stateRow{agent, state}), err) || err != nil {
							return
						}
					}
				}
			}
		},
	}
})
