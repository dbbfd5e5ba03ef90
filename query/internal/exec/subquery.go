package exec

import (
	"slices"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/plan"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// members is the right side of IN: rows of one or more values.
type members struct {
	*seen
	// partial has those of the rows that hold a NULL.
	rows, partial [][]value.Value
}

func (m *members) put(row []value.Value) bool {
	if !m.add(row) {
		return true
	}
	m.rows = append(m.rows, row)
	if slices.ContainsFunc(row, value.Value.IsNull) {
		m.partial = append(m.partial, row)
	}
	return m.charge(sizeOf(row))
}

// contain gives true, false, or NULL if a row could be equal but for its or the sought one's NULLs.
func (m *members) contain(sought []value.Value) value.Value {
	doubtful := m.partial
	if slices.ContainsFunc(sought, value.Value.IsNull) {
		doubtful = m.rows
	} else if m.has(sought) {
		return value.Truth(true)
	}
	mayEqual := func(a, b value.Value) bool { return a.IsNull() || b.IsNull() || value.Compare(a, b) == 0 }
	if slices.ContainsFunc(doubtful, func(row []value.Value) bool { return slices.EqualFunc(row, sought, mayEqual) }) {
		return value.Value{}
	}
	return value.Truth(false)
}

// membership is a compiled IN.
type membership struct {
	sought []*expr
	// fill gives the members, and isFixed says that they are the same each time.
	fill    func(put func([]value.Value) bool)
	isFixed bool
	hint    hint
}

func (s *compiler) in(e *plan.Expr) *expr {
	var in membership
	if e.Query != nil {
		in = s.inQuery(e)
	} else {
		in = s.inList(e)
	}
	var (
		held   *members
		sought []value.Value
	)
	filled := func() *members {
		if held != nil && in.isFixed {
			return held
		}
		if held != nil {
			held.release()
		}
		held = &members{seen: newSeen(s.run)}
		in.fill(held.put)
		return held
	}
	in.hint.op, in.hint.left = "IN", in.sought[0]
	in.hint.values = func() (values []value.Value) {
		for _, row := range filled().rows {
			values = append(values, row[0])
		}
		return values
	}
	return &expr{kind: value.Int, hints: []hint{in.hint}, eval: func() value.Value {
		sought = evalAll(sought[:0], in.sought)
		return filled().contain(sought)
	}}
}

func (s *compiler) inQuery(e *plan.Expr) membership {
	sought, q := s.compileAll(e.Args), s.query(e.Query)
	var converters []func(value.Value) value.Value
	for i, column := range q.columns {
		converters = append(converters, s.run.converter(targetKind(column, sought[i])))
		sought[i] = s.run.convert(sought[i], targetKind(sought[i], column))
	}
	return membership{sought: sought, isFixed: !q.isCorrelated, hint: hint{sources: []*plan.Expr{{Query: e.Query}}}, fill: func(put func([]value.Value) bool) {
		q.rows(func(row []value.Value) bool {
			for i, to := range converters {
				row[i] = to(row[i].Plain())
			}
			return put(row)
		})
	}}
}

func (s *compiler) inList(e *plan.Expr) membership {
	left, list := s.compile(e.Args[0]), s.compileAll(e.Args[1:])
	if commonKind(list) == value.Time {
		left = s.run.convert(left, value.Time)
	}
	for i, item := range list {
		bare := *item
		bare.affinity = false
		list[i] = s.run.convert(&bare, targetKind(&bare, left))
	}
	isFixed := !slices.ContainsFunc(list, func(item *expr) bool { return !item.constant })
	return membership{sought: []*expr{left}, isFixed: isFixed, hint: hint{sources: e.Args[1:], isConstant: isFixed}, fill: func(put func([]value.Value) bool) {
		for _, item := range list {
			put([]value.Value{item.eval()})
		}
	}}
}

// subquery compiles EXISTS, or a query that stands for a value of its first row.
func (s *compiler) subquery(e *plan.Expr) *expr {
	q := s.query(e.Query)
	out, none := &expr{kind: value.Int}, value.Truth(false)
	if e.Op == syntax.Scalar {
		out.kind, out.affinity, none = q.columns[e.Pick].kind, q.columns[e.Pick].affinity, value.Value{}
	}
	var (
		result  value.Value
		isKnown bool
	)
	out.eval = func() value.Value {
		if !isKnown {
			result, isKnown = none, !q.isCorrelated
			q.rows(func(row []value.Value) bool {
				result = value.Truth(true)
				if e.Op == syntax.Scalar {
					result = row[e.Pick].Plain()
				}
				return false
			})
		}
		return result
	}
	return out
}
