package exec

import (
	"cmp"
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
// for each far-apart seq or range of a list.
func (src *scan) requests(hints []hint) []*table.Request {
	r := table.Request{View: src.run.View, Reverse: src.reverse, Read: &src.read}
	var possible bool
	if r.Moment, possible = src.times.resolve(); possible && src.before != nil {
		r.Before, possible = src.before.resolve()
	}
	for _, arg := range src.args {
		r.Args = append(r.Args, arg.output()())
	}
	var seqs []table.Span
	for _, h := range hints {
		column := h.left.column.Stored
		switch {
		case column.Type != value.Text:
			spans := h.spans(column.Type)
			r.Bound(column.Name, hull(spans))
			if len(spans) > 1 && column.Name == "seq" && src.table.BySeq {
				seqs = spans
			}
		case h.op == "=" || h.op == "IN":
			r.Allow(column.Name, textsOf(h.values()))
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

// bySeqs splits a request into one for each span of seqs that it wants, if they are far apart.
func bySeqs(r table.Request, spans []table.Span) (requests []*table.Request) {
	const seekCost = 64 // in events that a scan reads in the same time
	whole := r.SpanOf("seq", table.Span{First: 1, Last: int64(r.Seq)})
	var apart []table.Span
	slices.SortFunc(spans, func(a, b table.Span) int { return cmp.Compare(a.First, b.First) })
	for _, span := range spans {
		span = span.Within(whole)
		last := len(apart) - 1
		switch {
		case span.Empty():
		case last >= 0 && span.First-apart[last].Last < seekCost:
			apart[last].Last = max(apart[last].Last, span.Last)
		default:
			apart = append(apart, span)
		}
	}
	if len(apart) == 0 {
		return []*table.Request{&r}
	}
	for _, span := range apart {
		one := r
		one.Spans = maps.Clone(r.Spans)
		one.Bound("seq", span)
		requests = append(requests, &one)
	}
	if r.Reverse {
		slices.Reverse(requests)
	}
	return requests
}

// spans returns spans that between them hold every integer or time that the hint allows.
func (h hint) spans(kind value.Kind) (spans []table.Span) {
	if h.op != "OR" {
		for _, v := range h.values() {
			spans = append(spans, spanOf(h.op, v, kind))
		}
		return spans
	}
	for _, term := range h.terms {
		span := everything
		for _, part := range term {
			span = span.Within(hull(part.spans(kind)))
		}
		spans = append(spans, span)
	}
	return spans
}

var (
	everything = table.Span{First: math.MinInt64, Last: math.MaxInt64}
	nothing    = table.Span{First: math.MaxInt64, Last: math.MinInt64}
)

// hull returns the least span that holds them all.
func hull(spans []table.Span) table.Span {
	all := nothing
	for _, span := range spans {
		if !span.Empty() {
			all = table.Span{First: min(all.First, span.First), Last: max(all.Last, span.Last)}
		}
	}
	return all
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

// spanOf returns a span that holds every integer or time in that relation to v.
func spanOf(op string, v value.Value, kind value.Kind) table.Span {
	var below, above int64
	switch {
	case v.IsNull():
		return nothing
	case kind == value.Time && v.Kind() == value.Time:
		below, above = v.Micros(), v.Micros()
	case kind == value.Int && v.Kind().Numeric() && math.Abs(v.Float()) < 1<<53:
		below, above = int64(math.Floor(v.Float())), int64(math.Ceil(v.Float()))
	default:
		return everything
	}
	switch op {
	case "<":
		return table.Span{First: everything.First, Last: above - 1}
	case "<=":
		return table.Span{First: everything.First, Last: below}
	case ">":
		return table.Span{First: below + 1, Last: everything.Last}
	case ">=":
		return table.Span{First: above, Last: everything.Last}
	}
	return table.Span{First: above, Last: below}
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
