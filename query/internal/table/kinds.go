package table

import (
	"slices"
	"sync"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
	"github.com/ansdb/ansdb/query/internal/value"
)

// member is a column that shows a key of the event's body. One of another type is null.
func member(name string, kind value.Kind, doc string) field[eventRow] {
	return column(name, kind, doc, func(r *eventRow) (value.Value, error) {
		e, err := r.scan.View.Event(r.seq, ledger.Bodies)
		raw := rawjson.Value(e.Body).Get(name)
		switch v := value.FromJSON(raw); {
		case kind == value.JSON && raw.Given():
			return value.OfJSON(raw), nil
		case kind == value.Float && v.Kind() == value.Int:
			return value.OfFloat(v.Float()), nil
		case v.Kind() == kind:
			return v, nil
		}
		return value.Value{}, err
	})
}

// kindTable makes a log table with a row for each event of one kind.
func kindTable(name, doc, eventKind string, own ...field[eventRow]) *Table {
	f := slices.Concat(eventFields()[:4], own)
	narrow := func(r *Request) *Request {
		r.Allow("kind", []string{eventKind})
		return r
	}
	return &Table{
		Name: name, Doc: doc, Columns: f.columns(), BySeq: true, Settled: true, Key: []string{"seq"}, Kinds: []string{eventKind},
		Explain: func(r *Request) string { return explainEvents(name, narrow(r)) },
		Scan: func(r *Request) Rows {
			return scanEvents(narrow(r), &f, func(e ledger.Event) bool { return e.Kind == eventKind })
		},
	}
}

var wakes = sync.OnceValue(func() *Table {
	return kindTable("wakes", "Each prompt that woke an agent.", kind.Wake,
		member("trigger", value.Text, "what caused it"),
		member("mode", value.Text, "FAST, SLOW or HANDOFF"),
		member("reflexes", value.JSON, "the names of the rules that matched"),
		member("prompt", value.Text, "the prompt"),
		member("latency_ms", value.Float, "how long sensing and composing took"),
	)
})
