package table

import (
	"sync"

	"github.com/ansdb/ansdb/internal/projection/cognition"
	"github.com/ansdb/ansdb/projections/kind"
	"github.com/ansdb/ansdb/query/internal/value"
)

const iterationDoc = "the turn, counted from the last reset"

var narrative = sync.OnceValue(func() *Table {
	return kindTable("narrative", "The kernel's reflection on each turn.", kind.Narrative,
		member("iteration", value.Int, iterationDoc),
		member("intent", value.Text, "store, recall, execute or converse"),
		member("strategy", value.Text, "IDLE, RECALL or SPEAK"),
		member("recall_strength", value.Float, "how well the last blocks of memory matched"),
		member("latency_ms", value.Float, "how long the turn took, up to its commit"),
	)
})

var influence = sync.OnceValue(func() *Table {
	return kindTable("influence", "Each skill's influence on the next, in the kernel's turns.", kind.Influence,
		member("iteration", value.Int, iterationDoc),
		member("source", value.Text, "the earlier skill"),
		member("target", value.Text, "the later one"),
		member("weight", value.Float, "from 0.5 down"),
		member("type", value.Text, "sequential_dependency"),
	)
})

type stateRow struct {
	agent string
	cognition.State
}

var cogState = sync.OnceValue(func() *Table {
	text := func(name, doc string, get func(*stateRow) string) field[stateRow] {
		return plain(name, value.Text, doc, func(r *stateRow) value.Value { return textOrNull(get(r)) })
	}
	count := func(name, doc string, get func(*stateRow) int64) field[stateRow] {
		return plain(name, value.Int, doc, func(r *stateRow) value.Value { return value.OfInt(get(r)) })
	}
	f := fields[stateRow]{
		plain("agent", value.Text, "the agent", func(r *stateRow) value.Value { return value.OfText(r.agent) }).indexed(),
		count("iteration", iterationDoc, func(r *stateRow) int64 { return r.Iteration }),
		text("active_intent", "the last turn's intent", func(r *stateRow) string { return r.ActiveIntent }),
		text("last_content_hash", "8 hex digits of its input's SHA-256", func(r *stateRow) string { return r.LastContentHash }),
		plain("accumulated_weight", value.Float, "from 0 to 2", func(r *stateRow) value.Value { return value.OfFloat(r.AccumulatedWeight) }),
		plain("recall_strength", value.Float, "the last turn's", func(r *stateRow) value.Value { return value.OfFloat(r.RecallStrength) }),
		count("total_observations", "the inputs so far, empty ones included", func(r *stateRow) int64 { return r.TotalObservations }),
		text("last_intent", "the intent of the turn before", func(r *stateRow) string { return r.LastIntent }),
		count("consecutive_same_intent", "the streak's length, or 0 when the intent changed", func(r *stateRow) int64 { return r.ConsecutiveSameIntent }),
		count("resets", "how often the kernel has been reset", func(r *stateRow) int64 { return r.Resets }),
		plain("time", value.Time, sinceDoc, func(r *stateRow) value.Value { return value.OfTime(r.Time) }),
		plain("seq", value.Int, "its event", func(r *stateRow) value.Value { return seqValue(r.Seq) }),
	}
	return &Table{
		Name: "cog_state", Doc: "The kernel's state, for each agent that runs on it.", Columns: f.columns(), State: true, Key: []string{"agent"}, Kinds: []string{kind.CogState},
		Explain: func(r *Request) string { return describe("cog_state", "cognition", describeListed(r, "agent")) },
		Scan: func(r *Request) Rows {
			return func(yield func(Row, error) bool) {
				reader, err := cognition.Open(r.View)
				agents, listed := r.Texts["agent"]
				if err == nil && !listed {
					agents, err = reader.Agents()
				}
				if err != nil {
					yield(nil, err)
					return
				}
				first, last := r.Valid.times()
				for _, agent := range agents {
					for state, err := range reader.States(agent, r.Seq, first, last) {
						if *r.Read++; !yield(f.row(stateRow{agent, state}), err) || err != nil {
							return
						}
					}
				}
			}
		},
	}
})
