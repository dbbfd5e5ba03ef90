package plan

import (
	"slices"

	"github.com/ansdb/ansdb/query/internal/syntax"
)

// Expr is an expression whose names are bound. Its Op, Text and Args are as in its syntax, except
// that IN with a query has only the values to look for, and that there is no syntax.Row.
type Expr struct {
	Op     syntax.Op
	Offset int
	Text   string
	Args   []*Expr
	// Column is what a Name reads, and Path the JSON keys after it. A Name that has an argument
	// takes its value from that: it stands for an alias, or for Column below the node that makes it.
	Column *Column
	Path   []syntax.Step
	// Query is a subquery, and Pick the column of it that a Scalar gives.
	Query *Query
	Pick  int
	// Over is set for the expression of an aggregate's or a window function's column.
	Over *Over
}

// Over is what an aggregate or a window function has besides its arguments.
type Over struct {
	Distinct bool
	Filter   *Expr
	// OrderBy is the order in which an aggregate takes rows, or a window's.
	OrderBy     []Order
	PartitionBy []*Expr
	// Frame is nil for an aggregate of a group.
	Frame *Frame
}

// Frame is as in the syntax.
type Frame struct {
	Unit, Exclude string
	Start, End    Bound
}

// Bound is as in the syntax.
type Bound struct {
	Side     int
	Distance *Expr
}

func ref(c *Column, offset int) *Expr { return &Expr{Op: syntax.Name, Offset: offset, Column: c} }

func refs(columns []*Column) (exprs []*Expr) {
	for _, c := range columns {
		exprs = append(exprs, ref(c, 0))
	}
	return exprs
}

// walk visits an expression and all its parts, but not what is in its subqueries.
func (e *Expr) walk(visit func(*Expr)) {
	if e == nil {
		return
	}
	visit(e)
	parts := e.Args
	if o := e.Over; o != nil {
		parts = slices.Concat(parts, []*Expr{o.Filter}, orderExprs(o.OrderBy), o.PartitionBy)
		if o.Frame != nil {
			parts = append(parts, o.Frame.Start.Distance, o.Frame.End.Distance)
		}
	}
	for _, part := range parts {
		part.walk(visit)
	}
}

// Reads returns the columns that expressions read. One may be listed twice.
func Reads(exprs ...*Expr) (columns []*Column) {
	for _, e := range exprs {
		e.walk(func(part *Expr) {
			if part.Column != nil && part.Args == nil {
				columns = append(columns, part.Column)
			}
			if part.Query != nil {
				columns = append(columns, part.Query.Outer...)
			}
		})
	}
	return columns
}

// plain returns the column that an expression is, or nil if it is anything more.
func (e *Expr) plain() *Column {
	switch {
	case e.Op != syntax.Name || len(e.Path) > 0:
		return nil
	case e.Args != nil:
		return e.Args[0].plain()
	}
	return e.Column
}

func (e *Expr) size() (parts int) {
	e.walk(func(*Expr) { parts++ })
	return parts
}

// terms splits a condition at each AND.
func terms(e *Expr) (list []*Expr) {
	if e == nil {
		return nil
	}
	if e.Op != syntax.And {
		return []*Expr{e}
	}
	for _, arg := range e.Args {
		list = append(list, terms(arg)...)
	}
	return list
}
