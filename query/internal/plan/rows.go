package plan

import (
	"slices"

	"github.com/ansdb/ansdb/query/internal/syntax"
)

// comparesRows reports whether an expression compares row values, other than by IN with a query.
func comparesRows(e *syntax.Expr) bool {
	compares := e.Op == syntax.Compare || e.Op == syntax.Range || e.Op == syntax.In && e.Query == nil
	return compares && slices.ContainsFunc(e.Args, func(arg *syntax.Expr) bool { return arg.Op == syntax.Row })
}

// byColumns writes a comparison of rows as comparisons of their columns.
func (b *binder) byColumns(e *syntax.Expr) *syntax.Expr {
	node := func(op syntax.Op, text string, args ...*syntax.Expr) *syntax.Expr {
		return &syntax.Expr{Op: op, Offset: e.Offset, Text: text, Args: args}
	}
	if e.Op == syntax.Range {
		return node(syntax.And, "", node(syntax.Compare, ">=", e.Args[0], e.Args[1]), node(syntax.Compare, "<=", e.Args[0], e.Args[2]))
	}
	if e.Op == syntax.In {
		anyOf := node(syntax.Or, "")
		for _, item := range e.Args[1:] {
			anyOf.Args = append(anyOf.Args, node(syntax.Compare, "=", e.Args[0], item))
		}
		return anyOf
	}
	left, right := columnsOf(e.Args[0], e.Args[1]), columnsOf(e.Args[1], e.Args[0])
	if len(left) != len(right) || len(left) > maxRowWidth {
		b.mistake(e.Offset, "rows that are compared must have as many values, up to %d: these have %d and %d", maxRowWidth, len(left), len(right))
		return node(syntax.Null, "")
	}
	last := len(left) - 1
	out := node(syntax.Compare, e.Text, left[last], right[last])
	for i := last - 1; i >= 0; i-- {
		pair := func(op string) *syntax.Expr { return node(syntax.Compare, op, left[i], right[i]) }
		switch e.Text {
		case "=", "IS":
			out = node(syntax.And, "", pair(e.Text), out)
		case "<>":
			out = node(syntax.Or, "", pair(e.Text), out)
		default:
			out = node(syntax.Or, "", pair(e.Text[:1]), node(syntax.And, "", pair("="), out))
		}
	}
	return out
}

const maxRowWidth = 100

// columnsOf returns the values of one side. A subquery has as many as the other side.
func columnsOf(side, other *syntax.Expr) []*syntax.Expr {
	if side.Op == syntax.Row {
		return side.Args
	}
	if side.Op != syntax.Scalar {
		return []*syntax.Expr{side}
	}
	columns := make([]*syntax.Expr, len(other.Args))
	for i := range columns {
		columns[i] = &syntax.Expr{Op: syntax.Scalar, Offset: side.Offset, Query: side.Query, Pick: i, Width: len(columns)}
	}
	return columns
}
