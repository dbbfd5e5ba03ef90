package exec

import (
	"math"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/plan"
)

// The operators in this file pass each row on as it comes.

// maker works out the used columns of a row.
type maker struct {
	run    *Run
	cursor *cursor
	exprs  []*expr
}

// maker compiles the expression at one position in each column's. Those that are not used are
// compiled too, for their mistakes.
func (s *compiler) maker(row *plan.Row, position int) maker {
	m := maker{s.run, s.cursor(row), make([]*expr, len(row.Columns))}
	for i, c := range row.Columns {
		if e := s.compile(c.Exprs[position]); c.Used {
			m.exprs[i] = e
		}
	}
	return m
}

func (m maker) make() []value.Value {
	row := m.run.outputs(m.exprs)
	m.cursor.row = table.Values(row)
	return row
}

type values struct{ lines []maker }

func (s *compiler) values(n *plan.Values) operator {
	v := &values{}
	for i := range n.Count {
		v.lines = append(v.lines, s.maker(n.Row, i))
	}
	return v
}

func (v *values) each(visit func() bool) bool {
	for _, line := range v.lines {
		line.make()
		if !line.run.alive() || !visit() {
			return false
		}
	}
	return true
}

func (v *values) explain(bool) []string {
	if len(v.lines) == 1 {
		return []string{"ONE ROW"}
	}
	return []string{"VALUES"}
}

type project struct {
	input operator
	maker
}

func (p *project) each(visit func() bool) bool {
	return p.input.each(func() bool {
		p.make()
		return p.run.err == nil && visit()
	})
}

func (p *project) explain(analyze bool) []string { return p.input.explain(analyze) }

type filter struct {
	input      operator
	conditions []*expr
}

func holds(conditions []*expr) bool {
	for _, condition := range conditions {
		if !condition.eval().True() {
			return false
		}
	}
	return true
}

func (f *filter) each(visit func() bool) bool {
	return f.input.each(func() bool { return !holds(f.conditions) || visit() })
}

func (f *filter) explain(analyze bool) []string { return append(f.input.explain(analyze), "FILTER") }

// bounds is LIMIT and OFFSET.
type bounds struct {
	run         *Run
	count, skip *expr
}

func (s *compiler) bounds(n *plan.Limit) bounds {
	if n == nil {
		return bounds{run: s.run}
	}
	return bounds{s.run, s.compile(n.Count), s.compile(n.Skip)}
}

func (b bounds) resolve() (skip, take int64) {
	return b.number(b.skip, 0), b.number(b.count, math.MaxInt64)
}

// number evaluates LIMIT or OFFSET. As in SQLite, a negative one is none.
func (b bounds) number(e *expr, none int64) int64 {
	if e == nil || b.run.err != nil {
		return none
	}
	v := b.run.converter(value.Float)(e.eval())
	if !v.Kind().Numeric() || value.Compare(v, value.OfInt(v.Int())) != 0 {
		b.run.mistake(e.offset, "LIMIT and OFFSET take a whole number")
	} else if v.Int() >= 0 {
		return v.Int()
	}
	return none
}

type limit struct {
	input operator
	bounds
}

func (l *limit) each(visit func() bool) bool {
	skip, take := l.resolve()
	wanted := true
	if take > 0 && l.run.alive() {
		l.input.each(func() bool {
			if skip > 0 {
				skip--
				return true
			}
			take--
			wanted = visit()
			return wanted && take > 0
		})
	}
	return wanted && l.run.err == nil
}

func (l *limit) explain(analyze bool) []string {
	if sort, isSort := l.input.(*sorter); l.count == nil || isSort && sort.top.count != nil {
		return l.input.explain(analyze)
	}
	return append(l.input.explain(analyze), "STOP at the limit")
}

// seen is a set of rows, by their keys.
type seen struct {
	budget
	keys map[string]bool
	key  []byte
}

func newSeen(r *Run) *seen { return &seen{budget: budget{run: r}, keys: map[string]bool{}} }

func (s *seen) has(row []value.Value) bool {
	s.key = appendKey(s.key[:0], row...)
	return s.keys[string(s.key)]
}

// add reports whether the row is new.
func (s *seen) add(row []value.Value) bool {
	if s.has(row) {
		return false
	}
	s.keys[string(s.key)] = true
	s.charge(entryOverhead + int64(len(s.key)))
	return true
}

type distinct struct {
	run   *Run
	input operator
	keys  []*expr
}

func (d *distinct) each(visit func() bool) bool {
	earlier := newSeen(d.run)
	defer earlier.release()
	var row []value.Value
	return d.input.each(func() bool {
		row = evalAll(row[:0], d.keys)
		return !earlier.add(row) || d.run.err == nil && visit()
	})
}

func (d *distinct) explain(analyze bool) []string {
	return append(d.input.explain(analyze), "DISTINCT in memory")
}
