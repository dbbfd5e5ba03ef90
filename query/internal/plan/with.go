package plan

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/query/internal/syntax"
)

// common is a table of WITH. It is bound afresh wherever it is read, so that each use gets its own
// conditions pushed into it.
type common struct {
	*syntax.With
	// home is the scope in which its names are found.
	home *scope
	// isOpen says that it is being bound. While a recursive step is, current is the row that the
	// step reads, and step the scope in whose FROM it may stand, once.
	isOpen  bool
	current *Row
	step    *scope
}

// with returns a scope that also has those tables. Each sees the others, and itself.
func (s *scope) with(list []*syntax.With) *scope {
	if list == nil {
		return s
	}
	inner := s.child()
	inner.commons = map[string]*common{}
	for _, w := range list {
		name := strings.ToLower(w.Name)
		if inner.commons[name] != nil {
			s.mistake(w.Offset, "two tables of this WITH are called %.60s", w.Name)
		}
		inner.commons[name] = &common{With: w, home: inner}
	}
	return inner
}

// common returns the table of WITH that a name means, or nil. Within its own definition, a name
// that is no recursion means what it did before, as in WITH events AS (SELECT … FROM events).
func (s *scope) common(name string) *common {
	for owner := s; owner != nil; owner = owner.parent {
		c := owner.commons[strings.ToLower(name)]
		if c != nil && (!c.isOpen || c.step == s || s.table(name) == nil) {
			return c
		}
	}
	return nil
}

func (s *scope) readCommon(c *common, from *syntax.Source) *Query {
	if c.isOpen && c.step != s {
		s.mistake(from.Offset, "%.60s can read itself only after UNION or UNION ALL, once in each FROM, and not in a subquery", c.Name)
		return &Query{Root: oneRow()}
	}
	if c.isOpen {
		c.step = nil
		row := &Row{}
		for _, column := range c.current.Columns {
			row.add(column.Name, ref(column, from.Offset))
		}
		return &Query{Root: &Values{Row: row, Count: 1}, Columns: row.Columns}
	}
	c.isOpen = true
	defer func() { c.isOpen = false }()
	first := slices.IndexFunc(c.Query.Terms, func(t *syntax.Select) bool { return names(t.From, c.Name) })
	if first < 1 || s.table(c.Name) != nil && names(c.Query.Terms[0].From, c.Name) {
		q := s.query(c.Query, c.home)
		s.rename(q.Columns, c.Columns, c.Offset)
		return q
	}
	return s.recursive(c, first)
}

// names reports whether a FROM has a table of that name.
func names(from *syntax.Source, name string) bool {
	if from != nil && from.Join != nil {
		return names(from.Join.Left, name) || names(from.Join.Right, name)
	}
	return from != nil && strings.EqualFold(from.Table, name)
}

// recursive binds a table whose terms from the first given on are its steps.
func (b *binder) recursive(c *common, first int) *Query {
	home := c.home.with(c.Query.With)
	n := &Recursive{Name: c.Name, Offset: c.Offset, Row: &Row{}, Start: b.combine(c.Query.Terms[:first], home)}
	for _, column := range n.Start.Columns {
		n.Row.add(column.Name)
	}
	b.rename(n.Row.Columns, c.Columns, c.Offset)
	op := c.Query.Terms[first].SetOp
	for _, t := range c.Query.Terms[first:] {
		s := home.child()
		c.current, c.step = n.Row, s
		if t.SetOp != op || op != syntax.Union && op != syntax.UnionAll || !names(t.From, c.Name) {
			b.mistake(t.Offset, "the SELECTs that read %.60s must come last, and each follow UNION, or each UNION ALL", c.Name)
			break
		}
		step := s.selection(t, &syntax.Query{})
		if s.isGrouped || len(s.windows.Columns) > 0 {
			b.mistake(t.Offset, "a SELECT that reads its own result can't have aggregates or window functions")
		}
		b.sameWidth(n.Start, step, t)
		n.Steps = append(n.Steps, step)
	}
	n.Distinct, n.Order = op == syntax.Union, b.orderOfResult(c.Query, n.Row.Columns)
	return &Query{Root: limited(n, home.limit(c.Query)), Columns: n.Row.Columns}
}

func (b *binder) rename(columns []*Column, to []string, offset int) {
	if to != nil && len(to) != len(columns) {
		b.mistake(offset, "the list of names has %d, and the table has %d", len(to), len(columns))
		return
	}
	for i, name := range to {
		columns[i].Name = name
	}
}
