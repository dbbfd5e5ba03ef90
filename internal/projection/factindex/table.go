package factindex

import (
	"sync"

	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections/facts"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{Indexer: Indexer, Tables: []func() *table.Table{factsTable}, Knew: knewPart}

// factRow reads its event when a column first needs it.
type factRow struct {
	*Portion
	fact *facts.Fact
}

func stated(name string, kind value.Kind, doc string, get func(*facts.Fact) value.Value) table.Field[factRow] {
	return table.Lazy(name, kind, doc, func(r *factRow) (value.Value, error) {
		if r.fact == nil {
			fact, err := r.Fact()
			if err != nil {
				return value.Value{}, err
			}
			r.fact = &fact
		}
		return get(r.fact), nil
	})
}

var factsTable = sync.OnceValue(func() *table.Table {
	validFrom := func(r *factRow) value.Value { return value.OfTime(r.ValidFrom) }
	f := table.Fields[factRow]{
		table.Plain("agent", value.Text, "whose fact it is, or ''", func(r *factRow) value.Value { return value.OfText(r.Agent) }).WithIndex(),
		table.Plain("subject", value.Text, "what it is about", func(r *factRow) value.Value { return value.OfText(r.Subject) }).WithIndex(),
		table.Plain("predicate", value.Text, "which of its properties", func(r *factRow) value.Value { return value.OfText(r.Predicate) }).WithIndex(),
		stated("value", value.JSON, "the property's value", func(f *facts.Fact) value.Value { return value.OfJSON(f.Value) }),
		table.Plain("valid_from", value.Time, "when it began to hold", validFrom),
		table.Plain("valid_to", value.Time, "when it stopped, or null", func(r *factRow) value.Value { return value.OfEnd(r.ValidTo) }),
		table.Plain("record_from", value.Time, "when the ledger first had it with this valid period", func(r *factRow) value.Value { return value.OfTime(r.RecordFrom) }),
		table.Plain("record_to", value.Time, "when a later event closed this row, or null", func(r *factRow) value.Value { return value.OfEnd(r.RecordTo) }),
		stated("source", value.Text, "where it came from", func(f *facts.Fact) value.Value { return value.OfTextOrNull(f.Source) }),
		stated("confidence", value.Float, "from 0 to 1, or null", func(f *facts.Fact) value.Value {
			if f.Confidence == nil {
				return value.Value{}
			}
			return value.OfFloat(*f.Confidence)
		}),
		stated("tags", value.JSON, "a list of strings", func(f *facts.Fact) value.Value { return value.OfJSON(rawjson.Texts(f.Tags)) }),
		table.Plain("seq", value.Int, "the event that set the value", func(r *factRow) value.Value { return value.OfSeq(r.Seq) }),
		stated("session", value.Text, "that event's session, or ''", func(f *facts.Fact) value.Value { return value.OfText(f.Session) }),
		stated("reason", value.Text, "why it was set", func(f *facts.Fact) value.Value { return value.OfTextOrNull(f.Reason) }),
		stated("supersedes", value.Int, "the seq of the fact that it corrects", func(f *facts.Fact) value.Value { return value.OfSeq(f.Supersedes) }),
		table.Plain("time", value.Time, "the same as valid_from", validFrom),
	}
	key := []string{"agent", "subject", "predicate"}
	return &table.Table{
		Name: "facts", Doc: "What is believed: one value for each agent, subject and predicate.", Columns: f.Columns(),
		State: true, RecordPeriods: true, Key: key, Compared: []string{"value"}, Kinds: []string{kind.Fact, kind.FactRetract},
		Scan: func(r *table.Request) table.Rows {
			return func(yield func(table.Row, error) bool) {
				reader, err := Open(r.View)
				if err != nil {
					yield(nil, err)
					return
				}
				defer func() { *r.Read += int64(reader.Reads()) }()
				window := Window{Seq: r.Seq}
				if window.First, window.Last = r.Valid.Times(); r.Record != nil {
					window.Since = new(when.FromMicros(r.Record.First))
				}
				for portion, err := range reader.Scan(facts.Filter{Agents: r.Texts["agent"], Subjects: r.Texts["subject"], Predicates: r.Texts["predicate"]}, window) {
					if !yield(f.Row(factRow{Portion: portion}), err) {
						return
					}
				}
			}
		},
		Explain: func(r *table.Request) string {
			return table.Describe("facts", "facts", table.DescribeListed(r, key...))
		},
	}
})
