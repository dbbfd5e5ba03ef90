package table

import (
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
	"github.com/ansdb/ansdb/query/internal/value"
)

type taskRow struct {
	agent string
	tasks.Period
}

var tasksTable = sync.OnceValue(func() *Table {
	text := func(name, doc string, get func(*taskRow) string) field[taskRow] {
		return plain(name, value.Text, doc, func(r *taskRow) value.Value { return textOrNull(get(r)) })
	}
	moment := func(name, doc string, get func(*taskRow) time.Time) field[taskRow] {
		return plain(name, value.Time, doc, func(r *taskRow) value.Value { return endValue(get(r)) })
	}
	f := fields[taskRow]{
		plain("agent", value.Text, "the agent", func(r *taskRow) value.Value { return value.OfText(r.agent) }).indexed(),
		plain("id", value.Int, "the task's number, which it keeps when it changes", func(r *taskRow) value.Value { return seqValue(r.ID) }),
		text("file", "its file's absolute path", func(r *taskRow) string { return r.File }),
		plain("title", value.Text, "without keyword, priority, cookies or tags", func(r *taskRow) value.Value { return value.OfText(r.Title) }),
		text("parent", "the title of the headline above", func(r *taskRow) string { return r.Parent }),
		text("state", "its keyword", func(r *taskRow) string { return r.State }),
		plain("done", value.Bool, "whether that is a done keyword", func(r *taskRow) value.Value { return value.OfBool(r.Done) }),
		text("priority", "such as A", func(r *taskRow) string { return r.Priority }),
		plain("tags", value.JSON, "its own tags", func(r *taskRow) value.Value { return value.OfJSON(rawjson.Texts(r.Tags)) }),
		moment("deadline", "for a date alone, the start of that day", func(r *taskRow) time.Time { return r.Deadline }),
		moment("due", "when it becomes overdue: for a date alone, the end of that day", func(r *taskRow) time.Time { return r.Due }),
		moment("scheduled", "when work on it is to start", func(r *taskRow) time.Time { return r.Scheduled }),
		moment("since", "when it came to its state, by its newest note, else by the first beat to see it so", func(r *taskRow) time.Time { return r.Since }),
		plain("time", value.Time, sinceDoc, func(r *taskRow) value.Value { return value.OfTime(r.From) }),
		moment("valid_to", "when it changed or was gone", func(r *taskRow) time.Time { return r.To }),
		plain("seq", value.Int, "its event", func(r *taskRow) value.Value { return seqValue(r.Seq) }),
	}
	return &Table{
		Name: "tasks", Doc: "The Org tasks that heartbeats saw.", Columns: f.columns(), State: true, Kinds: []string{kind.Tasks},
		Key: []string{"agent", "id"}, Compared: []string{"title", "state", "done", "priority", "tags", "deadline", "scheduled"},
		Explain: func(r *Request) string { return describe("tasks", "tasks", describeListed(r, "agent")) },
		Scan: func(r *Request) Rows {
			return func(yield func(Row, error) bool) {
				reader, err := tasks.Open(r.View, r.Seq)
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
					for p, err := range reader.History(agent) {
						*r.Read++
						held := !p.From.After(last) && (p.To.IsZero() || p.To.After(first))
						if (held || err != nil) && !yield(f.row(taskRow{agent, p}), err) {
							return
						}
					}
				}
			}
		},
	}
})
