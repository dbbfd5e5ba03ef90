package exec

import (
	"cmp"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/events"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query/internal/plan"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// times is a table's compiled time clauses.
type times struct {
	run           *Run
	state         bool
	valid, record *clause
	hidesLate     bool
	constant      bool
}

type clause struct {
	form     syntax.Form
	from, to *expr
}

func (s *compiler) times(bound *plan.Times, t *table.Table) *times {
	if bound == nil {
		return nil
	}
	compile := func(c *plan.Clause) *clause {
		if c == nil {
			return nil
		}
		return &clause{c.Form, s.compile(c.From), s.compile(c.To)}
	}
	out := &times{run: s.run, state: t.State, valid: compile(bound.Valid), record: compile(bound.Record), hidesLate: bound.HidesLate}
	out.constant = !slices.ContainsFunc(s.compileAll(bound.Exprs()), func(e *expr) bool { return e != nil && !e.constant })
	if out.constant && s.run.err == nil {
		out.resolve() // so that a bad time is a mistake even if no row is read
	}
	return out
}

// resolve evaluates the clauses. ok is false if one is NULL, which matches no row.
func (t *times) resolve() (m table.Moment, ok bool) {
	view := t.run.View
	m.Seq, m.Valid = view.Head().Seq, table.Always
	if t.state {
		m.Valid = t.upTo(t.run.Now.UnixMicro())
	}
	switch {
	case t.record == nil:
	case t.record.form == syntax.AsOfSeq:
		if m.Seq, ok = t.seq(); !ok {
			return m, false
		}
		e := ledger.Event{}
		if m.Seq > 0 {
			var err error
			e, err = view.Event(m.Seq, ledger.Headers)
			t.run.fail(err)
		}
		m.Valid = t.upTo(e.RecordTime.UnixMicro())
	default:
		span, ok := t.span(t.record)
		if !ok {
			return m, false
		}
		var err error
		m.Seq, err = view.SeqAt(when.FromMicros(span.Last))
		if t.run.fail(err); t.record.form != syntax.AsOf {
			m.Record = &span
		}
		if t.state {
			m.Valid = span
		}
	}
	if t.valid != nil {
		if m.Valid, ok = t.span(t.valid); !ok {
			return m, false
		} else if t.valid.form == syntax.AsOf {
			m.Valid = t.upTo(m.Valid.Last)
		}
	}
	return m, t.run.err == nil && !m.Valid.Empty() && (m.Record == nil || !m.Record.Empty())
}

// upTo is the valid times that "as of" covers.
func (t *times) upTo(micros int64) table.Span {
	if t.state {
		return table.Span{First: micros, Last: micros}
	}
	return table.Span{First: when.Min, Last: micros}
}

func (t *times) seq() (uint64, bool) {
	e := t.record.from
	v, head := t.run.converter(value.Float)(e.eval()), t.run.View.Head().Seq
	switch {
	case v.IsNull() && !e.constant:
		return 0, false
	case v.Kind() != value.Int || v.Int() < 0:
		t.run.mistake(e.offset, "SEQ takes a whole number from 0")
		return 0, false
	case uint64(v.Int()) > head:
		t.run.note("there is no seq %d yet, so this is the answer as of the head, %d", v.Int(), head)
	}
	return min(uint64(v.Int()), head), true
}

func (t *times) span(c *clause) (span table.Span, ok bool) {
	if c.form == syntax.All {
		return table.Always, true
	}
	ok = true
	at := func(e *expr) int64 {
		v := e.eval()
		if v.IsNull() && !e.constant {
			ok = false
			return 0
		}
		return t.run.instant(v, e.offset)
	}
	span.First = at(c.from)
	if span.Last = span.First; c.form == syntax.AsOf {
		return span, ok
	}
	if span.Last = at(c.to); span.Last < span.First && c.from.constant && c.to.constant {
		t.run.mistake(c.to.offset, "this period ends before it starts")
	}
	if c.form == syntax.FromTo {
		span.Last--
	}
	return span, ok
}

// noteLateRecords tells the user when a record time hides what had already happened.
func (src *scan) noteLateRecords(r *table.Request) {
	const hidden = "some of what had happened by %s was recorded later, as imported history is, so it is left out; to see it, "
	at := src.hiddenAt(src.times, *r)
	if src.before == nil && at != "" {
		src.run.note(hidden+"read %s FOR VALID_TIME AS OF '%s'", at, src.table.Name, at)
	} else if src.before != nil {
		earlier := *r
		earlier.Moment = r.Before
		if at = cmp.Or(at, src.hiddenAt(src.before, earlier)); at != "" {
			src.run.note(hidden+"write DIFF %s FOR VALID_TIME FROM … TO …", at, src.table.Name)
		}
	}
}

// hiddenAt returns the clauses' record time if it hides late records, and otherwise "".
func (src *scan) hiddenAt(t *times, r table.Request) string {
	if !t.hidesLate || r.Seq == r.View.Head().Seq {
		return ""
	}
	span, _ := t.span(t.record)
	late, err := events.RecordedLate(src.table, &r, span.Last)
	if src.run.fail(err); !late {
		return ""
	}
	return value.OfMicros(span.Last).Text(src.run.Zone)
}
