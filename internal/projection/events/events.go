// Package events is the table of every event as it was recorded, and makes the tables
// that have a row for each event of one kind.
package events

import (
	"iter"
	"slices"
	"sync"

	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Spec registers the projection.
var Spec = spec.Projection{Indexer: headers.Indexer, Tables: []func() *table.Table{eventsTable}}

// Row is an event, held as only a seq. Its page is read when a column needs it.
type Row struct {
	scan *eventScan
	seq  uint64
}

func eventColumn(name string, kind value.Kind, detail ledger.Detail, doc string, get func(ledger.Event) value.Value) table.Field[Row] {
	return table.Lazy(name, kind, doc, func(r *Row) (value.Value, error) {
		if r.scan.index == name && len(r.scan.values) == 1 {
			return value.OfText(r.scan.values[0]), nil
		}
		e, err := r.scan.event(r.seq, detail)
		return get(e), err
	})
}

func header(name, doc string, get func(ledger.Event) string) table.Field[Row] {
	return eventColumn(name, value.Text, ledger.Headers, doc, func(e ledger.Event) value.Value { return value.OfText(get(e)) }).WithIndex()
}

// eventFields starts with the four columns that every log table has.
func eventFields() table.Fields[Row] {
	validFrom := func(e ledger.Event) value.Value { return value.OfTime(e.ValidFrom) }
	return table.Fields[Row]{
		table.Plain("seq", value.Int, "its position in the ledger", func(r *Row) value.Value { return value.OfSeq(r.seq) }).WithIndex(),
		eventColumn("time", value.Time, ledger.Headers, "the same as valid_from", validFrom).WithIndex(),
		header("agent", "whose event it is", func(e ledger.Event) string { return e.Agent }),
		header("session", "the agent's session, or ''", func(e ledger.Event) string { return e.Session }),
		eventColumn("record_time", value.Time, ledger.Headers, "when the ledger learned of it",
			func(e ledger.Event) value.Value { return value.OfTime(e.RecordTime) }).WithIndex(),
		eventColumn("valid_from", value.Time, ledger.Headers, "when it happened, or began to hold", validFrom).WithIndex(),
		eventColumn("valid_to", value.Time, ledger.Headers, "when it stopped holding, or null",
			func(e ledger.Event) value.Value { return value.OfEnd(e.ValidTo) }),
		header("kind", "what the body means", func(e ledger.Event) string { return e.Kind }),
		header("subject", "what it is about, or ''", func(e ledger.Event) string { return e.Subject }),
		header("id", "its unique id, or ''", func(e ledger.Event) string { return e.ID }),
		eventColumn("body", value.JSON, ledger.Bodies, "its content, or null if erased", func(e ledger.Event) value.Value { return value.OfJSON(e.Body) }),
		eventColumn("hash", value.Text, ledger.Whole, "its hash, in hex", func(e ledger.Event) value.Value { return value.OfText(e.Hash.String()) }),
		eventColumn("erased", value.Bool, ledger.Headers, "whether its body was erased", func(e ledger.Event) value.Value { return value.OfBool(e.Erased) }),
		eventColumn("backfilled", value.Bool, ledger.Headers, "whether record_time is the appender's claim",
			func(e ledger.Event) value.Value { return value.OfBool(e.Backfilled) }),
	}
}

var eventsTable = sync.OnceValue(func() *table.Table {
	f := eventFields()
	return &table.Table{
		Name: "events", Doc: "Every event in the ledger.", Columns: f.Columns(), RecordPeriods: true, BySeq: true, Settled: true, Key: []string{"seq"},
		Scan:    func(r *table.Request) table.Rows { return scanEvents(r, &f, nil) },
		Explain: func(r *table.Request) string { return explainEvents("events", r) },
	}
})

// scanEvents yields the events that a request may want, and that keep likes if it is set.
func scanEvents(r *table.Request, f *table.Fields[Row], keep func(ledger.Event) bool) table.Rows {
	return func(yield func(table.Row, error) bool) {
		scan, err := planEvents(r)
		if err != nil {
			yield(nil, err)
			return
		}
		for seq, err := range scan.seqs() {
			if err == nil && keep != nil {
				var e ledger.Event
				if e, err = scan.event(seq, ledger.Headers); err == nil && !keep(e) {
					continue
				}
			}
			if !yield(f.Row(Row{scan, seq}), err) || err != nil {
				return
			}
		}
	}
}

// eventScan is the way to the events that a request wants.
type eventScan struct {
	*table.Request
	seqSpan, times table.Span
	// index is the column whose index drives the scan, or "" for the log itself.
	index  string
	values []string
	// bodies is opened by the first column that needs it.
	bodies *trail.Reader
	// reads counts the recent reads of events, by their detail.
	reads [ledger.Whole + 1]int
}

// fewSeqs is a range so short that reading it beats any index.
const fewSeqs = 64

var headerFields = map[string]headers.Field{"subject": headers.Subject, "session": headers.Session, "kind": headers.Kind, "agent": headers.Agent}

func planEvents(r *table.Request) (*eventScan, error) {
	s := &eventScan{Request: r, seqSpan: r.SpanOf("seq", table.Span{First: 1, Last: int64(r.Seq)}), times: r.SpanOf("time", r.SpanOf("valid_from", r.Valid))}
	recorded := r.SpanOf("record_time", table.Always)
	if r.Record != nil {
		recorded = recorded.Within(*r.Record)
	}
	if recorded != table.Always {
		before, err := r.View.SeqAt(when.FromMicros(recorded.First - 1))
		if err != nil {
			return nil, err
		}
		last, err := r.View.SeqAt(when.FromMicros(recorded.Last))
		if err != nil {
			return nil, err
		}
		s.seqSpan = s.seqSpan.Within(table.Span{First: int64(before) + 1, Last: int64(last)})
	}
	if s.times.Empty() || s.seqSpan.Empty() {
		s.seqSpan = table.Span{First: 1, Last: 0}
	}
	if _, bounded := r.Spans["seq"]; s.seqSpan.Empty() || bounded && s.seqSpan.Last-s.seqSpan.First < fewSeqs {
		return s, nil
	}
	// From the index that usually finds fewest to the one that finds most.
	for _, name := range []string{"id", "subject", "session", "time", "kind", "agent"} {
		values, listed := r.Texts[name]
		if listed && !slices.Contains(values, "") || name == "time" && s.times.First > when.Min {
			s.index, s.values = name, values
			return s, nil
		}
	}
	if s.times != table.Always {
		s.index = "time"
	}
	return s, nil
}

func explainEvents(name string, r *table.Request) string {
	s, err := planEvents(r)
	if err != nil {
		return err.Error()
	}
	var conditions []string
	index := s.index
	switch index {
	case "":
		index = "seq"
	case "time":
		conditions = append(conditions, table.DescribeTimes(s.times))
	default:
		conditions = append(conditions, table.DescribeTexts(index, s.values))
	}
	if s.seqSpan != (table.Span{First: 1, Last: int64(s.View.Head().Seq)}) {
		conditions = append(conditions, table.DescribeSeqs(s.seqSpan))
	}
	return table.Describe(name, index, conditions)
}

// seqs yields the candidates that are within the scan's times.
func (s *eventScan) seqs() iter.Seq2[uint64, error] {
	return func(yield func(uint64, error) bool) {
		for seq, err := range s.prefetched(s.candidates()) {
			*s.Read++
			if err == nil && s.index != "time" && s.times != table.Always {
				var e ledger.Event
				if e, err = s.event(seq, ledger.Headers); err == nil && !s.times.Has(e.ValidFrom.UnixMicro()) {
					continue
				}
			}
			if !yield(seq, err) || err != nil {
				return
			}
		}
	}
}

func (s *eventScan) candidates() iter.Seq2[uint64, error] {
	span := headers.Span{First: uint64(s.seqSpan.First), Last: uint64(s.seqSpan.Last), Reverse: s.Reverse}
	switch s.index {
	case "":
		return func(yield func(uint64, error) bool) {
			for seq := span.First; seq <= span.Last; seq++ {
				next := seq
				if s.Reverse {
					next = span.Last - (seq - span.First)
				}
				if !yield(next, nil) {
					return
				}
			}
		}
	case "time":
		first, last := s.times.Times()
		return headers.During(s.View, first, last, span)
	case "id":
		return headers.WithID(s.View, s.values, span)
	}
	return headers.With(s.View, headerFields[s.index], s.values, span)
}

// RecordedLate reports whether any event that t reads, and that matches the
// request's filter, had happened by the given time but was recorded after its Seq.
func RecordedLate(t *table.Table, r *table.Request, by int64) (bool, error) {
	probe := table.Request{View: r.View, Moment: table.Moment{Seq: r.View.Head().Seq, Valid: table.Span{First: when.Min, Last: by}}, Read: new(int64)}
	probe.Bound("seq", r.SpanOf("seq", table.Span{First: int64(r.Seq) + 1, Last: table.AnySeq.Last}))
	if !t.State {
		probe.Bound("time", r.SpanOf("time", table.Always))
	}
	for name := range headerFields {
		if texts, listed := r.Texts[name]; listed {
			probe.Allow(name, slices.Clone(texts))
		}
	}
	if t.Kinds != nil {
		probe.Allow("kind", slices.Clone(t.Kinds))
	}
	scan, err := planEvents(&probe)
	if err != nil {
		return false, err
	}
	for seq, err := range scan.seqs() {
		var e ledger.Event
		if err == nil {
			e, err = r.View.Event(seq, ledger.Headers)
		}
		if err != nil || probe.Allows("kind", e.Kind) && probe.Allows("agent", e.Agent) && probe.Allows("session", e.Session) && probe.Allows("subject", e.Subject) {
			return err == nil, err
		}
	}
	return false, nil
}
