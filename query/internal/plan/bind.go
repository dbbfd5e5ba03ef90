package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

const (
	// maxColumns is SQLite's limit too.
	maxColumns = 2000
	// maxParts bounds what a query can grow to by naming one long alias or WITH many times.
	maxParts = 1 << 20
	// queryParts is what a subquery counts for. It is fewer than the bytes of the shortest.
	queryParts = 8
	// maxDepth bounds a chain of WITHs that each read the one before.
	maxDepth = 2 * syntax.MaxNesting
)

// Catalog is what a statement's names can mean.
type Catalog struct {
	Tables []*table.Table
	// IsAggregate reports whether a call with that many arguments is an aggregate's.
	IsAggregate func(name string, args int) bool
	// DefaultTimes is for each table that has no time clause.
	DefaultTimes syntax.Times
}

// binder binds one statement, and keeps its first mistake.
type binder struct {
	Catalog
	ctx          context.Context
	err          error
	parts, depth int
	// subqueries has those of expressions, each after the ones inside it.
	subqueries []*Query
}

// Build binds a query and rewrites it.
func Build(ctx context.Context, q *syntax.Query, catalog Catalog) (*Query, error) {
	b := &binder{Catalog: catalog, ctx: ctx}
	built := b.query(q, &scope{binder: b})
	b.subqueries = append(b.subqueries, built)
	return built, b.finish()
}

// BuildExpr is Build for an expression that stands outside any query.
func BuildExpr(ctx context.Context, e *syntax.Expr, catalog Catalog) (*Expr, error) {
	b := &binder{Catalog: catalog, ctx: ctx}
	built := (&scope{binder: b}).bind(e)
	return built, b.finish()
}

func (b *binder) finish() error {
	r := rewriter{room: maxParts}
	for _, q := range b.subqueries {
		if b.goesOn(0, 0) {
			r.rewrite(q)
		}
	}
	return b.err
}

// mistake reports a fault in the query, and returns a NULL to go on with.
func (b *binder) mistake(offset int, format string, args ...any) *Expr {
	if b.err == nil {
		b.err = syntax.Errorf(offset, format, args...)
	}
	return &Expr{Op: syntax.Null, Offset: offset}
}

// goesOn counts parts of the plan, and reports whether all is well so far.
func (b *binder) goesOn(parts, offset int) bool {
	b.parts += parts
	if b.parts > maxParts || b.depth > maxDepth {
		b.mistake(offset, "the query is too large once its aliases and tables of WITH are written out")
	}
	if b.err == nil {
		b.err = b.ctx.Err()
	}
	return b.err == nil
}

// query binds a query that can read the columns of parent. After a mistake it has no columns.
func (b *binder) query(q *syntax.Query, parent *scope) *Query {
	b.depth++
	defer func() { b.depth-- }()
	if !b.goesOn(queryParts, q.Offset) {
		return &Query{Root: oneRow()}
	}
	parent = parent.with(q.With)
	if len(q.Terms) == 1 && q.Terms[0].Values == nil {
		return parent.child().selection(q.Terms[0], q)
	}
	out := b.combine(q.Terms, parent)
	if q.OrderBy != nil {
		out.Root = &Sort{Input: out.Root, Order: b.orderOfResult(q, out.Columns)}
	}
	out.Root = limited(out.Root, parent.limit(q))
	return out
}

func oneRow() Node { return &Values{Row: &Row{}, Count: 1} }

func (s *scope) limit(q *syntax.Query) *Limit {
	if q.Limit == nil && q.Skip == nil {
		return nil
	}
	inner := s.child()
	return &Limit{Count: inner.bind(q.Limit), Skip: inner.bind(q.Skip)}
}

// limited puts a limit, if there is one, on a node.
func limited(n Node, limit *Limit) Node {
	if limit == nil {
		return n
	}
	if sort, isSort := n.(*Sort); isSort && limit.Count != nil {
		sort.Top = limit
	}
	limit.Input = n
	return limit
}

func (b *binder) term(t *syntax.Select, parent *scope) *Query {
	if t.Values == nil {
		return parent.child().selection(t, &syntax.Query{})
	}
	s, values := parent.child(), &Values{Row: &Row{}, Count: len(t.Values)}
	for i := range t.Values[0] {
		values.Row.add(fmt.Sprint("column", i+1))
	}
	for _, line := range t.Values {
		if len(line) != len(values.Row.Columns) {
			b.mistake(line[0].Offset, "this row has %d values, and the first has %d", len(line), len(values.Row.Columns))
			break
		}
		for i, c := range values.Row.Columns {
			c.Exprs = append(c.Exprs, s.bind(line[i]))
		}
	}
	return &Query{Root: values, Columns: values.Row.Columns}
}

// combine binds the terms of a set operation.
func (b *binder) combine(list []*syntax.Select, parent *scope) *Query {
	left := b.term(list[0], parent)
	for _, t := range list[1:] {
		right := b.term(t, parent)
		if !b.sameWidth(left, right, t) {
			break
		}
		set := &Set{Op: t.SetOp, Inputs: [2]Node{left.Root, right.Root}, Row: &Row{}}
		for i, c := range left.Columns {
			set.Row.add(c.Name, ref(c, t.Offset), ref(right.Columns[i], t.Offset))
		}
		left = &Query{Root: set, Columns: set.Row.Columns}
	}
	return left
}

func (b *binder) sameWidth(left, right *Query, t *syntax.Select) bool {
	if len(left.Columns) != len(right.Columns) {
		b.mistake(t.Offset, "the two sides of %s must have as many columns, not %d and %d", t.SetOp, len(left.Columns), len(right.Columns))
	}
	return b.goesOn(len(left.Columns), t.Offset)
}

// orderOfResult binds the ORDER BY of a set operation, whose terms name the result's columns.
func (b *binder) orderOfResult(q *syntax.Query, columns []*Column) (order []Order) {
	for _, o := range q.OrderBy {
		at, isPosition := b.position(o.Expr, len(columns))
		if !isPosition {
			at = resultNamed(o.Expr, q.Terms, columns)
		}
		if at < 0 || at >= len(columns) {
			b.mistake(o.Expr.Offset, "after UNION, INTERSECT, EXCEPT or VALUES, ORDER BY takes a column of the result, by its name or number")
			return nil
		}
		order = append(order, Order{ref(columns[at], o.Expr.Offset), o.Desc, o.NullsFirst})
	}
	return order
}

// resultNamed returns the position of the column that has a name, in the result or in any term, or -1.
func resultNamed(e *syntax.Expr, list []*syntax.Select, columns []*Column) int {
	if e.Op != syntax.Name {
		return -1
	}
	isNamed := func(name string) bool { return len(e.Path) == 1 && strings.EqualFold(name, e.Path[0].Name) }
	at := slices.IndexFunc(columns, func(c *Column) bool { return isNamed(c.Name) })
	for _, t := range list {
		hasStar := slices.ContainsFunc(t.Items, func(item syntax.Item) bool { return item.Expr == nil })
		if at < 0 && !hasStar {
			at = slices.IndexFunc(t.Items, func(item syntax.Item) bool {
				return isNamed(item.Alias) || item.Expr.Op == syntax.Name && slices.Equal(item.Expr.Path, e.Path)
			})
		}
	}
	return at
}
