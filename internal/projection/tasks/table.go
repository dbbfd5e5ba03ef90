package tasks

import (
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{Indexer: Indexer, Tables: []func() *table.Table{tasksTable}, Knew: knewPart}

type taskRow struct {
	agent string
	Period
}

var tasksTable = sync.OnceValue(func() *table.Table {
	moment := func(name, doc string, get func(*taskRow) time.Time) table.Field[taskRow] {
		return table.Plain(name, value.Time, doc, func(r *taskRow) value.Value { return value.OfEnd(get(r)) })
	}
	f := table.Fields[taskRow]{
		table.Plain("agent", value.Text, "the agent", func(r *taskRow) value.Value { return value.OfText(r.agent) }).WithIndex(),
		table.Plain("id", value.Int, "the task's number, which it keeps when it changes", func(r *taskRow) value.Value { return value.OfSeq(r.ID) }),
		table.Text("file", "its file's absolute path", func(r *taskRow) string { return r.File }),
		table.Plain("title", value.Text, "without keyword, priority, cookies or tags", func(r *taskRow) value.Value { return value.OfText(r.Title) }),
		table.Text("parent", "the title of the headline above", func(r *taskRow) string { return r.Parent }),
		table.Text("state", "its keyword", func(r *taskRow) string { return r.State }),
		table.Plain("done", value.Bool, "whether that is a done keyword", func(r *taskRow) value.Value { return value.OfBool(r.Done) }),
		table.Text("priority", "such as A", func(r *taskRow) string { return r.Priority }),
		table.Plain("tags", value.JSON, "its own tags", func(r *taskRow) value.Value { return value.OfJSON(rawjson.Texts(r.Tags)) }),
		moment("deadline", "for a date alone, the start of that day", func(r *taskRow) time.Time { return r.Deadline }),
		moment("due", "when it becomes overdue: for a date alone, the end of that day", func(r *taskRow) time.Time { return r.Due }),
		moment("scheduled", "when work on it is to start", func(r *taskRow) time.Time { return r.Scheduled }),
		moment("since", "when it came to its state, by its newest note, else by the first beat to see it so", func(r *taskRow) time.Time { return r.Since }),
		table.Plain("time", value.Time, table.SinceDoc, func(r *taskRow) value.Value { return value.OfTime(r.From) }),
		moment("valid_to", "when it changed or was gone", func(r *taskRow) time.Time { return r.To }),
		table.Plain("seq", value.Int, "its event", func(r *taskRow) value.Value { return value.OfSeq(r.Seq) }),
	}
	return &table.Table{
		Name: "tasks", Doc: "The Org tasks that heartbeats saw.", Columns: f.Columns(), State: true, Kinds: []string{kind.Tasks},
		Key: []string{"agent", "id"}, Compared: []string{"title", "state", "done", "priority", "tags", "deadline", "scheduled"},
		Explain: func(r *table.Request) string {
			return table.Describe("tasks", "tasks", table.DescribeListed(r, "agent"))
		},
		Scan: func(r *table.Request) table.Rows {
			return func(yield func(table.Row, error) bool) {
				reader, err := Open(r.View, r.Seq)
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
					for p, err := range reader.History(agent) {
						*r.Read++
						held := !p.From.After(last) && (p.To.IsZero() || p.To.After(first))
						if (held || err != nil) && !yield(f.Row(taskRow{agent, p}), err) {
							return
						}
					}
				}
			}
		},
	}
})
