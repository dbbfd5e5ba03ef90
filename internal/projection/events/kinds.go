package events

import (
	"slices"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// body returns the row's body as the trail has it.
func (r *Row) body() (rawjson.Value, error) {
	if r.scan.bodies == nil {
		reader, err := trail.Open(r.scan.View, r.scan.Seq, when.Max)
		if err != nil {
			return nil, err
		}
		r.scan.bodies = reader
	}
	return r.scan.bodies.Body(r.seq)
}

// FromBody makes a column that is worked out from the event's body.
func FromBody(name string, kind value.Kind, doc string, get func(body rawjson.Value) value.Value) table.Field[Row] {
	return table.Lazy(name, kind, doc, func(r *Row) (value.Value, error) {
		body, err := r.body()
		return get(body), err
	})
}

// Member makes a column that shows a key of the event's body. One of another type is null.
func Member(name string, kind value.Kind, doc string) table.Field[Row] {
	return FromBody(name, kind, doc, func(body rawjson.Value) value.Value {
		raw := body.Get(name)
		v := value.FromJSON(raw)
		switch {
		case kind == value.JSON && raw.Given():
			return value.OfJSON(raw)
		case kind == value.Float && v.Kind() == value.Int:
			return value.OfFloat(v.Float())
		case v.Kind() == kind:
			return v
		}
		return value.Value{}
	})
}

// OfKind makes a log table with a row for each event of one kind.
func OfKind(name, doc, eventKind string, own ...table.Field[Row]) *table.Table {
	f := slices.Concat(eventFields()[:4], own)
	narrow := func(r *table.Request) *table.Request {
		r.Allow("kind", []string{eventKind})
		return r
	}
	return &table.Table{
		Name: name, Doc: doc, Columns: f.Columns(), BySeq: true, Settled: true, Key: []string{"seq"}, Kinds: []string{eventKind},
		Explain: func(r *table.Request) string { return explainEvents(name, narrow(r)) },
		Scan: func(r *table.Request) table.Rows {
			return scanEvents(narrow(r), &f, func(e ledger.Event) bool { return e.Kind == eventKind })
		},
	}
}
