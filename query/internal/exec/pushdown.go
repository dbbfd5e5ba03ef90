package exec

import (
	"maps"
	"math"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/plan"
)

// usable returns what conditions say of the table's indexed columns when a scan starts. The
// conditions are still checked on each row, so a hint only ever saves work.
func (src *scan) usable(conditions []*expr) (hints []hint) {
	isOwn := func(c *plan.Column) bool { return c != nil && c.Row == src.row }
	for _, condition := range conditions {
		for _, h := range condition.hints {
			if isOwn(h.left.column) && h.left.column.Stored.Indexed && !slices.ContainsFunc(plan.Reads(h.sources...), isOwn) {
				hints = append(hints, h)
			}
		}
	}
	return hints
}

// requests works out what to ask of the table. There is none if it can have no rows, and one
// for each seq of a list.
func (src *scan) requests(hints []hint) []*table.Request {
	r := table.Request{View: src.run.View, Reverse: src.reverse, Read: &src.read}
	var possible bool
	if r.Moment, possible = src.times.resolve(); possible && src.before != nil {
		r.Before, possible = src.before.resolve()
	}
	for _, arg := range src.args {
		r.Args = append(r.Args, arg.output()())
	}
	var seqs []value.Value
	for _, h := range hints {
		column, values := h.left.column.Stored, h.values()
		switch {
		case column.Type != value.Text:
			r.Bound(column.Name, spanOf(h.op, values, column.Type))
		case h.op == "=" || h.op == "IN":
			r.Allow(column.Name, textsOf(values))
		}
		if h.op == "IN" && column.Name == "seq" && src.table.BySeq {
			seqs = values
		}
	}
	if sessions, narrows := src.sessions(); narrows {
		r.Allow("session", sessions)
	}
	if !possible || src.run.err != nil {
		return nil
	}
	return bySeqs(r, seqs)
}

// bySeqs splits a request into seeks, if the seqs that it wants are far apart.
func bySeqs(r table.Request, seqs []value.Value) (requests []*table.Request) {
	const seekCost = 64 // in events that a scan reads in the same time
	span := r.SpanOf("seq", table.Span{First: 1, Last: int64(r.Seq)})
	isOther := func(v value.Value) bool { return v.Kind() != value.Int }
	if len(seqs) < 2 || span.Empty() || span.Last-span.First < seekCost*int64(len(seqs)) || slices.ContainsFunc(seqs, isOther) {
		return []*table.Request{&r}
	}
	for _, seq := range slices.Compact(slices.SortedFunc(slices.Values(seqs), value.Compare)) {
		one := r
		one.Spans = maps.Clone(r.Spans)
		one.Bound("seq", table.Span{First: seq.Int(), Last: seq.Int()})
		requests = append(requests, &one)
	}
	if r.Reverse {
		slices.Reverse(requests)
	}
	return requests
}

func textsOf(values []value.Value) []string {
	texts := []string{}
	for _, v := range values {
		if v.Kind() >= value.Text {
			texts = append(texts, v.Text(nil))
		}
	}
	return texts
}

// spanOf returns a span that holds every integer or time in that relation to values.
func spanOf(op string, values []value.Value, kind value.Kind) table.Span {
	all := table.Span{First: math.MinInt64, Last: math.MaxInt64}
	span := table.Span{First: all.Last, Last: all.First}
	for _, v := range values {
		var below, above int64
		switch {
		case v.IsNull():
			continue
		case kind == value.Time && v.Kind() == value.Time:
			below, above = v.Micros(), v.Micros()
		case kind == value.Int && v.Kind().Numeric() && math.Abs(v.Float()) < 1<<53:
			below, above = int64(math.Floor(v.Float())), int64(math.Ceil(v.Float()))
		default:
			return all
		}
		switch op {
		case "<":
			return table.Span{First: all.First, Last: above - 1}
		case "<=":
			return table.Span{First: all.First, Last: below}
		case ">":
			return table.Span{First: below + 1, Last: all.Last}
		case ">=":
			return table.Span{First: above, Last: all.Last}
		}
		span = table.Span{First: min(span.First, above), Last: max(span.Last, below)}
	}
	return span
}

// matchingSessions tries the conditions that read nothing but the session, such as
// "session LIKE '37f8%'", on the list of sessions, so that its index can be used.
func (src *scan) matchingSessions() (names []string, narrows bool) {
	index := src.table.Column("session")
	if index < 0 || !src.table.Columns[index].Indexed {
		return nil, false
	}
	session := src.row.Columns[index]
	if slices.ContainsFunc(src.hints, func(h hint) bool { return h.left.column == session && (h.op == "=" || h.op == "IN") }) {
		return nil, false
	}
	conditions := slices.DeleteFunc(slices.Clone(src.conditions), func(e *expr) bool {
		return !slices.Equal(slices.Compact(plan.Reads(e.source)), []*plan.Column{session})
	})
	if len(conditions) == 0 {
		return nil, false
	}
	names, err := streams.SessionNames(src.run.View)
	src.run.fail(err)
	probe := make(table.Values, len(src.table.Columns))
	src.cursor.row = probe
	all := len(names)
	names = slices.DeleteFunc(names, func(name string) bool {
		probe[index] = value.OfText(name)
		return !holds(conditions)
	})
	// Going through most sessions one by one is no better than a scan.
	return names, len(names) <= max(all/4, 1)
}
