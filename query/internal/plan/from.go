package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// from binds a source, and adds its columns to the scope. A time clause and the arguments of a
// table function may read the tables before it.
func (s *scope) from(from *syntax.Source) Node {
	if !s.goesOn(1, from.Offset) {
		return oneRow()
	}
	if from.Join != nil {
		return s.join(from.Join, from.Offset)
	}
	var q *Query
	name, origin := cmp.Or(from.Alias, from.Table), from.Table
	c, t := s.common(from.Table), s.table(from.Table)
	switch {
	case from.Query != nil:
		q, origin = s.query(from.Query, s.parent), "the subquery"
		name = cmp.Or(name, fmt.Sprint("subquery", len(s.tables)+1))
	case c != nil && (from.IsCall || from.Times != syntax.Times{}):
		s.mistake(from.Offset, "%.60s is a table of WITH, so it takes no arguments, and time clauses go on the tables inside it", from.Table)
		return oneRow()
	case c != nil:
		q = s.readCommon(c, from)
	case t != nil:
		q, name, origin = s.scan(t, from), cmp.Or(from.Alias, t.Name), t.Name
	default:
		s.mistake(from.Offset, "there is no table %.60s%s", from.Table, HintOrList(from.Table, s.tableNames()))
		return oneRow()
	}
	if len(s.tables) == syntax.MaxTables {
		s.mistake(from.Offset, "the query joins more tables than the limit of %d", syntax.MaxTables)
	}
	if slices.ContainsFunc(s.tables, func(other string) bool { return strings.EqualFold(other, name) }) {
		s.mistake(from.Offset, "two tables here are called %s: give one an alias", name)
	}
	s.tables = append(s.tables, name)
	s.rename(q.Columns, from.Columns, from.Offset)
	for _, c := range q.Columns {
		s.fields = append(s.fields, &field{table: name, name: c.Name, origin: origin, isHidden: c.Stored != nil && c.Stored.Hidden, columns: []*Column{c}})
	}
	return q.Root
}

func (b *binder) table(name string) *table.Table {
	if i := slices.IndexFunc(b.Tables, func(t *table.Table) bool { return strings.EqualFold(t.Name, name) }); i >= 0 {
		return b.Tables[i]
	}
	return nil
}

func (s *scope) tableNames() (names []string) {
	for owner := s; owner != nil; owner = owner.parent {
		for _, c := range owner.commons {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	for _, t := range s.Tables {
		names = append(names, t.Name)
	}
	return names
}

func (s *scope) scan(t *table.Table, from *syntax.Source) *Query {
	switch {
	case t.Params == nil && from.IsCall:
		s.mistake(from.Offset, "%s is a table, and takes no arguments", t.Name)
	case len(from.Args) > len(t.Params) || len(from.Args) < len(t.Params)-t.Optional:
		s.mistake(from.Offset, "%s is a table function: write %[1]s(%s)", t.Name, strings.Join(t.Params, ", "))
	}
	n := &Scan{Row: &Row{}, Table: t, Timed: t, Args: s.bindAll(from.Args), Times: s.times(from.Times, t)}
	if from.Before != nil {
		n.Before, n.Table = new(s.times(*from.Before, t)), table.Diff(t)
	}
	for i := range n.Table.Columns {
		n.Row.add(n.Table.Columns[i].Name).Stored = &n.Table.Columns[i]
	}
	return &Query{Root: n, Columns: n.Row.Columns}
}

func (s *scope) times(written syntax.Times, t *table.Table) Times {
	switch {
	case t.Timeless && written != syntax.Times{}:
		s.mistake(cmp.Or(written.Valid, written.Record).Offset, "%s doesn't read the ledger, so it takes no time clause", t.Name)
	case t.Timeless:
	case written == syntax.Times{}:
		written = s.DefaultTimes
	}
	bind := func(c *syntax.Clause) *Clause {
		if c == nil {
			return nil
		}
		return &Clause{c.Form, s.bind(c.From), s.bind(c.To)}
	}
	out := Times{Valid: bind(written.Valid), Record: bind(written.Record)}
	if record := written.Record; record != nil {
		out.HidesLate = record.Form == syntax.AsOf && (written.Valid == nil || written.Valid == record)
		if record.Form != syntax.AsOf && record.Form != syntax.AsOfSeq && !t.RecordPeriods {
			s.mistake(record.Offset, "a period of record time is only for events and facts: read %s FOR RECORD_TIME AS OF one time", t.Name)
		}
	}
	return out
}

func (s *scope) join(j *syntax.Join, offset int) Node {
	first := len(s.fields)
	left := s.from(j.Left)
	middle, before := len(s.fields), s.reads
	right := s.from(j.Right)
	if j.KeepsRight && s.reads > before && anyIn(outer(right), Rows(left)) {
		s.mistake(offset, "the right side of a RIGHT or FULL JOIN can't read the left")
	}
	conditions := append(s.using(j, first, middle, offset), terms(s.bind(j.On))...)
	switch {
	case j.AsOf:
		return s.asOf(&Join{Left: left, Right: right, KeepsLeft: j.KeepsLeft}, conditions, offset)
	case j.KeepsLeft:
		return &Join{Left: left, Right: right, KeepsLeft: true, KeepsRight: j.KeepsRight, On: conditions}
	case j.KeepsRight:
		return &Join{Left: right, Right: left, KeepsLeft: true, On: conditions}
	}
	inner := &Inner{}
	for _, side := range []Node{left, right} {
		if more, isInner := side.(*Inner); isInner {
			inner.Inputs, inner.Conditions = append(inner.Inputs, more.Inputs...), append(inner.Conditions, more.Conditions...)
		} else {
			inner.Inputs = append(inner.Inputs, side)
		}
	}
	inner.Conditions = append(inner.Conditions, conditions...)
	return inner
}

// using returns the conditions of USING or NATURAL, and makes one column of each pair. The
// left side's fields are those from first to middle, and the right's are the rest.
func (s *scope) using(j *syntax.Join, first, middle, offset int) (conditions []*Expr) {
	left, right := slices.Clone(s.fields[first:middle]), slices.Clone(s.fields[middle:])
	shared := j.Using
	for _, f := range left {
		if j.Natural && !f.isHidden && !f.isMerged && s.unqualified(right, f.name, offset) != nil {
			shared = append(shared, f.name)
		}
	}
	for i, name := range shared {
		a, b := s.unqualified(left, name, offset), s.unqualified(right, name, offset)
		if a == nil || b == nil {
			s.mistake(offset, "USING names %.60s, which must be a column of both sides", name)
			return nil
		}
		op := "="
		if j.AsOf && i == len(shared)-1 {
			op = ">="
		}
		conditions = append(conditions, &Expr{Op: syntax.Compare, Offset: offset, Text: op, Args: []*Expr{s.use(a, nil, offset), s.use(b, nil, offset)}})
		merged := &field{name: a.name, columns: a.columns}
		if j.KeepsRight && j.KeepsLeft {
			merged.columns = slices.Concat(a.columns, b.columns)
		} else if j.KeepsRight {
			merged.columns = b.columns
		}
		a.isMerged, b.isMerged = true, true
		s.fields = slices.Insert(s.fields, slices.Index(s.fields, a), merged)
	}
	return conditions
}

// asOf finds the one inequality between the sides of an ASOF JOIN.
func (b *binder) asOf(j *Join, conditions []*Expr, offset int) Node {
	rows, found := Rows(j.Right), 0
	for _, condition := range conditions {
		key, compares := keyOf(condition, rows)
		if compares && slices.Contains([]string{"<", "<=", ">", ">="}, condition.Text) {
			j.Nearest = &key
			found++
		} else {
			j.On = append(j.On, condition)
		}
	}
	if found != 1 {
		b.mistake(offset, "an ASOF JOIN needs exactly one inequality between its sides, such as ON a.session = b.session AND a.time >= b.time")
	}
	return j
}
