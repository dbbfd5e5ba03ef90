package search

import (
	"fmt"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

var searchTable = sync.OnceValue(func() *table.Table {
	fields := table.Fields[Hit]{
		table.Plain("seq", value.Int, "its event", func(h *Hit) value.Value { return value.OfSeq(h.Seq) }),
		table.Plain("time", value.Time, "when it happened", func(h *Hit) value.Value { return value.OfTime(h.Time) }).WithIndex(),
		table.Plain("agent", value.Text, "the agent", func(h *Hit) value.Value { return value.OfText(h.Agent) }).WithIndex(),
		table.Plain("session", value.Text, "its session", func(h *Hit) value.Value { return value.OfText(h.Session) }).WithIndex(),
		table.Plain("kind", value.Text, "the event's kind", func(h *Hit) value.Value { return value.OfText(h.Kind) }).WithIndex(),
		table.Plain("snippet", value.Text, "the text around a match, on one line", func(h *Hit) value.Value { return value.OfText(h.Snippet) }),
		table.Plain("score", value.Float, "higher for more matches in less text", func(h *Hit) value.Value { return value.OfFloat(h.score) }),
	}
	return &table.Table{
		Name: "search", Doc: "The events that have all the words, the latest first.",
		Columns: fields.Columns(), Params: []string{"words"}, Key: []string{"seq"},
		Explain: func(r *table.Request) string {
			return table.Describe("search", "search", append([]string{"words"}, table.DescribeListed(r, "agent", "session", "kind")...))
		},
		Scan: func(r *table.Request) table.Rows {
			return func(yield func(table.Row, error) bool) {
				if err := scan(r, func(hit Hit) bool { return yield(fields.Row(hit), nil) }); err != nil {
					yield(nil, err)
				}
			}
		},
	}
})

func scan(r *table.Request, visit func(Hit) bool) error {
	if len(r.Args) == 0 || r.Args[0].IsNull() {
		return nil
	}
	q, err := Parse(r.Args[0].Text(time.UTC), Words)
	if err != nil {
		return fmt.Errorf("search: %w", err)
	}
	reader, err := trail.Open(r.View, r.Seq, when.Max)
	if err != nil {
		return err
	}
	s := scope{
		reader: reader, times: r.SpanOf("time", r.Valid),
		allows: func(e *ledger.Event) bool {
			return r.Allows("agent", e.Agent) && r.Allows("session", e.Session) && r.Allows("kind", e.Kind)
		},
		onBlock: func(events int64) error {
			*r.Read += events
			return r.Charge(0)
		},
	}
	for hit, err := range find(r.View, q, s) {
		if err != nil || !visit(hit) {
			return err
		}
	}
	return nil
}
