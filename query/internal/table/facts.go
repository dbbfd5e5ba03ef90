package table

import (
	"sync"

	"github.com/ansdb/ansdb/internal/projection/factindex"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections/facts"
	"github.com/ansdb/ansdb/projections/kind"
	"github.com/ansdb/ansdb/query/internal/value"
)

// factRow reads its event when a column first needs it.
type factRow struct {
	*factindex.Portion
	fact *facts.Fact
}

func stated(name string, kind value.Kind, doc string, get func(*facts.Fact) value.Value) field[factRow] {
	return column(name, kind, doc, func(r *factRow) (value.Value, error) {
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

var factsTable = sync.OnceValue(func() *Table {
	validFrom := func(r *factRow) value.Value { return value.OfTime(r.ValidFrom) }
	f := fields[factRow]{
		plain("agent", value.Text, "whose fact it is, or ''", func(r *factRow) value.Value { return value.OfText(r.Agent) }).indexed(),
		plain("subject", value.Text, "what it is about", func(r *factRow) value.Value { return value.OfText(r.Subject) }).indexed(),
		plain("predicate", value.Text, "which of its properties", func(r *factRow) value.Value { return value.OfText(r.Predicate) }).indexed(),
		stated("value", value.JSON, "the property's value", func(f *facts.Fact) value.Value { return value.OfJSON(f.Value) }),
		plain("valid_from", value.Time, "when it began to hold", validFrom),
		plain("valid_to", value.Time, "when it stopped, or null", func(r *factRow) value.Value { return endValue(r.ValidTo) }),
		plain("record_from", value.Time, "when the ledger first had it with this valid period", func(r *factRow) value.Value { return value.OfTime(r.RecordFrom) }),
		plain("record_to", value.Time, "when a later event closed this row, or null", func(r *factRow) value.Value { return endValue(r.RecordTo) }),
		stated("source", value.Text, "where it came from", func(f *facts.Fact) value.Value { return textOrNull(f.Source) }),
		stated("confidence", value.Float, "from 0 to 1, or null", func(f *facts.Fact) value.Value {
			if f.Confidence == nil {
				return value.Value{}
			}
			return value.OfFloat(*f.Confidence)
		}),
		stated("tags", value.JSON, "a list of strings", func(f *facts.Fact) value.Value { return value.OfJSON(rawjson.Texts(f.Tags)) }),
		plain("seq", value.Int, "the event that set the value", func(r *factRow) value.Value { return seqValue(r.Seq) }),
		stated("session", value.Text, "that event's session, or ''", func(f *facts.Fact) value.Value { return value.OfText(f.Session) }),
		stated("reason", value.Text, "why it was set", func(f *facts.Fact) value.Value { return textOrNull(f.Reason) }),
		stated("supersedes", value.Int, "the seq of the fact that it corrects", func(f *facts.Fact) value.Value { return seqValue(f.Supersedes) }),
		plain("time", value.Time, "the same as valid_from", validFrom),
	}
	key := []string{"agent", "subject", "predicate"}
	return &Table{
		Name: "facts", Doc: "What is believed: one value for each agent, subject and predicate.", Columns: f.columns(),
		State: true, RecordPeriods: true, Key: key, Compared: []string{"value"}, Kinds: []string{kind.Fact, kind.FactRetract},
		Scan: func(r *Request) Rows {
			return func(yield func(Row, error) bool) {
				reader, err := factindex.Open(r.View)
				if err != nil {
					yield(nil, err)
					return
				}
				defer func() { *r.Read += int64(reader.Reads()) }()
				window := factindex.Window{Seq: r.Seq}
				if window.First, window.Last = r.Valid.times(); r.Record != nil {
					window.Since = new(when.FromMicros(r.Record.First))
				}
				for portion, err := range reader.Scan(facts.Filter{Agents: r.Texts["agent"], Subjects: r.Texts["subject"], Predicates: r.Texts["predicate"]}, window) {
					if !yield(f.row(factRow{Portion: portion}), err) {
						return
					}
				}
			}
		},
		Explain: func(r *Request) string { return describe("facts", "facts", describeListed(r, key...)) },
	}
})
