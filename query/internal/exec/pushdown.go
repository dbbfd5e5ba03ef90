package exec

import (
	"math"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
)

// usableHints returns what is known of indexed columns when the scan starts. The
// conditions are still checked on each row, so a hint only ever saves work.
func (src *source) usableHints() (hints []hint) {
	for _, condition := range src.conditions {
		for _, h := range condition.hints {
			if known := h.rightReads.sources == 0 || src.perRow && h.rightReads.sources < src.bit; known && src.indexedColumn(h.left) != "" {
				hints = append(hints, h)
			}
		}
	}
	return hints
}

// request works out the scan. possible is false if it can have no rows.
func (src *source) request(hints []hint) (r *table.Request, possible bool) {
	r = &table.Request{View: src.run.View, Reverse: src.reverse, Read: &src.read}
	if r.Moment, possible = src.times.resolve(); possible && src.before != nil {
		r.Before, possible = src.before.resolve()
	}
	for _, h := range hints {
		column := src.table.Columns[h.left.column.index]
		var values []value.Value
		if h.op == "IN" {
			values = h.values()
		} else {
			values = []value.Value{h.right.eval()}
		}
		if column.Type != value.Text {
			r.Bound(column.Name, spanOf(h.op, values, column.Type))
		} else if h.op == "=" || h.op == "IN" {
			r.Allow(column.Name, textsOf(values))
		}
	}
	src.narrowSessions(r)
	return r, possible && src.run.err == nil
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

// narrowSessions tries the conditions that read nothing but the session, such as
// "session LIKE '37f8%'", on the list of sessions, so that its index can be used.
func (src *source) narrowSessions(r *table.Request) {
	session := columnRef{src, src.table.Column("session")}
	if _, listed := r.Texts["session"]; listed || session.index < 0 || !src.table.Columns[session.index].Indexed || src.perRow {
		return
	}
	conditions := slices.DeleteFunc(slices.Clone(src.conditions), func(e *expr) bool { return e.reads.only != session })
	if len(conditions) == 0 {
		return
	}
	names, err := streams.SessionNames(r.View)
	src.run.fail(err)
	probe := make(table.Values, len(src.table.Columns))
	src.row = probe
	all := len(names)
	names = slices.DeleteFunc(names, func(name string) bool {
		probe[session.index] = value.OfText(name)
		return !holds(conditions)
	})
	// Going through most sessions one by one is no better than a scan.
	if len(names) <= max(all/4, 1) {
		r.Allow("session", names)
	}
}
