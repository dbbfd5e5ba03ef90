package plan

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/query/internal/syntax"
)

// bind binds an expression, which may be nil.
func (s *scope) bind(e *syntax.Expr) *Expr {
	switch {
	case e == nil:
		return nil
	case !s.goesOn(1, e.Offset):
		return &Expr{Op: syntax.Null}
	case e.Op == syntax.Name:
		return s.name(e)
	case e.Op == syntax.Row:
		return s.mistake(e.Offset, "a row of values can only be compared with another, or stand before IN")
	case comparesRows(e):
		return s.bind(s.byColumns(e))
	case e.Over != nil:
		return s.window(e)
	case e.Op == syntax.Call && s.IsAggregate(e.Text, len(e.Args)):
		return s.aggregate(e)
	case e.OrderBy != nil:
		return s.mistake(e.Offset, "there is no aggregate %.60s, and only an aggregate takes ORDER BY or WITHIN GROUP", e.Text)
	case e.Star || e.Distinct || e.Filter != nil:
		return s.mistake(e.Offset, "%s is not an aggregate, so it takes no *, DISTINCT, ORDER BY or FILTER", e.Text)
	case e.Query != nil:
		return s.subquery(e)
	}
	return &Expr{Op: e.Op, Offset: e.Offset, Text: e.Text, Args: s.bindAll(e.Args)}
}

func (s *scope) bindAll(list []*syntax.Expr) (bound []*Expr) {
	for _, e := range list {
		bound = append(bound, s.bind(e))
	}
	return bound
}

func (s *scope) bindOrder(list []syntax.Order) (order []Order) {
	for _, o := range list {
		order = append(order, Order{s.bind(o.Expr), o.Desc, o.NullsFirst})
	}
	return order
}

func (s *scope) subquery(e *syntax.Expr) *Expr {
	args := e.Args
	if e.Op == syntax.In && args[0].Op == syntax.Row {
		args = args[0].Args
	}
	out := &Expr{Op: e.Op, Offset: e.Offset, Pick: e.Pick, Args: s.bindAll(args), Query: s.query(e.Query, s)}
	s.subqueries = append(s.subqueries, out.Query)
	want, got := max(len(args), e.Width, 1), len(out.Query.Columns)
	switch {
	case e.Op == syntax.Exists:
		out.Query.Columns = nil
	case got != want && want == 1:
		return s.mistake(e.Offset, "this subquery must give one column, not %d", got)
	case got != want:
		return s.mistake(e.Offset, "this subquery must give %d columns, not %d", want, got)
	}
	return out
}

// progress is how much of a scope was bound at some moment.
type progress struct {
	*scope
	reads, uses, aggregates, windows int
}

// aggregate binds a call. It belongs to the innermost query whose columns it reads.
func (s *scope) aggregate(e *syntax.Expr) *Expr {
	var before []progress
	for owner := s; owner != nil; owner = owner.parent {
		if owner.aggregates != nil {
			before = append(before, progress{owner, owner.reads, len(owner.uses), len(owner.aggregates.Columns), len(owner.windows.Columns)})
		}
	}
	const misplaced = "%s() can't be used here: aggregates belong in the select list, HAVING or ORDER BY, and not in each other"
	if before == nil {
		return s.mistake(e.Offset, misplaced, e.Text)
	}
	wasRead := func(p progress) bool { return p.scope.reads > p.reads }
	call := s.call(e)
	argsRead := slices.ContainsFunc(before, wasRead)
	call.Over.Filter, call.Over.OrderBy = s.bind(e.Filter), s.bindOrder(e.OrderBy)
	owner := before[0]
	if i := slices.IndexFunc(before, wasRead); argsRead && before[i].takesAggregates {
		owner = before[i]
	}
	inside := slices.Concat(owner.scope.aggregates.Columns[owner.aggregates:], owner.scope.windows.Columns[owner.windows:])
	switch {
	case !owner.takesAggregates:
		return s.mistake(e.Offset, misplaced, e.Text)
	case len(inside) > 0:
		return s.mistake(inside[0].Exprs[0].Offset, misplaced, inside[0].Exprs[0].Text)
	}
	owner.scope.uses = owner.scope.uses[:owner.uses]
	return ref(owner.scope.aggregates.add("", call), e.Offset)
}

func (s *scope) call(e *syntax.Expr) *Expr {
	if e.Star && (e.Text != "count" || e.Distinct) {
		s.mistake(e.Offset, "only count(*) takes *")
	}
	return &Expr{Op: syntax.Call, Offset: e.Offset, Text: e.Text, Args: s.bindAll(e.Args), Over: &Over{Distinct: e.Distinct}}
}

func (s *scope) window(e *syntax.Expr) *Expr {
	switch {
	case !s.takesWindows:
		return s.mistake(e.Offset, "%s() OVER can't be used here: window functions belong in the select list, QUALIFY or ORDER BY, and not in each other", e.Text)
	case e.Distinct || e.OrderBy != nil:
		return s.mistake(e.Offset, "a window function takes no DISTINCT, and its ORDER BY goes after OVER")
	}
	s.takesWindows = false
	defer func() { s.takesWindows = true }()
	w, call := s.withBase(*e.Over, s.named), s.call(e)
	call.Over.Filter, call.Over.PartitionBy, call.Over.OrderBy = s.bind(e.Filter), s.bindAll(w.PartitionBy), s.bindOrder(w.OrderBy)
	call.Over.Frame = &Frame{Unit: "RANGE", Start: Bound{Side: -1}}
	if f := w.Frame; f != nil {
		call.Over.Frame = &Frame{f.Unit, f.Exclude, Bound{f.Start.Side, s.bind(f.Start.Distance)}, Bound{f.End.Side, s.bind(f.End.Distance)}}
		if f.Unit == "RANGE" && len(w.OrderBy) != 1 && (f.Start.Distance != nil || f.End.Distance != nil) {
			s.mistake(w.Offset, "RANGE with a distance needs exactly one term in ORDER BY")
		}
	}
	return ref(s.windows.add("", call), e.Offset)
}

// withBase completes a window from the one that it names.
func (b *binder) withBase(w syntax.Window, named []*syntax.Window) syntax.Window {
	if w.Base == "" {
		return w
	}
	at := slices.IndexFunc(named, func(other *syntax.Window) bool { return strings.EqualFold(other.Name, w.Base) })
	if at < 0 {
		b.mistake(w.Offset, "there is no window %.60s: name it in WINDOW %.60[1]s AS (…)", w.Base)
		return w
	}
	base := b.withBase(*named[at], named[:at])
	if w.PartitionBy != nil || w.OrderBy != nil && base.OrderBy != nil || base.Frame != nil && (w.Frame != nil || w.OrderBy != nil) {
		b.mistake(w.Offset, "a window can add to %.60s only an ORDER BY or a frame that it lacks", w.Base)
	}
	if w.OrderBy != nil {
		base.OrderBy = w.OrderBy
	}
	if w.Frame != nil {
		base.Frame = w.Frame
	}
	return base
}
