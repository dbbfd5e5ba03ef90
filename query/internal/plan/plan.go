// Package plan turns a query's syntax into a logical plan: a tree that says what rows are wanted.
//
// [Build] first binds each name to a column, and then rewrites the tree: it pushes conditions
// towards the tables, orders joins, chooses what to hash, and drops sorts and columns that are not
// needed. A plan has no running state. Package exec makes operators of it.
package plan

import (
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// Node is a step that gives rows. While one is current, its columns can be read by the steps
// above it, by the right side of a join that it is the left of, and by their subqueries.
type Node interface {
	// parts returns the places of its inputs, and its expressions, of which some may be nil.
	parts() (inputs []*Node, exprs []*Expr)
}

// Row is the columns that one node makes.
type Row struct{ Columns []*Column }

// Column is one column of a Row.
type Column struct {
	Name  string
	Row   *Row
	Index int
	// Stored is set for a table's column. Any other has Exprs: one, or one for each input of a
	// set operation and for each line of VALUES. A recursive query's columns have neither.
	Stored *table.Column
	Exprs  []*Expr
	// Used says that something reads it. One that is not used is not worked out.
	Used bool
}

func (r *Row) add(name string, exprs ...*Expr) *Column {
	c := &Column{Name: name, Row: r, Index: len(r.Columns), Exprs: exprs}
	r.Columns = append(r.Columns, c)
	return c
}

func (r *Row) exprs() (all []*Expr) {
	for _, c := range r.Columns {
		all = append(all, c.Exprs...)
	}
	return all
}

// Query is a tree, and the columns that are its result.
type Query struct {
	Root    Node
	Columns []*Column
	// Outer has the columns that it reads from the queries round it.
	Outer []*Column
}

// Scan reads a table, and keeps the rows that meet its conditions.
type Scan struct {
	Row   *Row
	Table *table.Table
	Args  []*Expr
	Times Times
	// Timed is the table that the times are of. For a DIFF, which has Before, Table is its differences.
	Timed      *table.Table
	Before     *Times
	Conditions []*Expr
	Reverse    bool
}

// Times holds a table's time clauses. Either may be nil.
type Times struct {
	Valid, Record *Clause
	// HidesLate says that one time was given for the record, and none of its own for
	// valid time, which is how imported history goes unseen.
	HidesLate bool
}

// Clause is a point or a period on one axis of time.
type Clause struct {
	Form     syntax.Form
	From, To *Expr
}

// Values gives Count rows, the first of each column's first expression, and so on.
type Values struct {
	Row   *Row
	Count int
}

// Filter keeps the rows that meet all its conditions.
type Filter struct {
	Input      Node
	Conditions []*Expr
}

// Project works out a select list.
type Project struct {
	Input Node
	Row   *Row
}

// Inner is an inner join whose order is yet to be chosen. The rewrites leave none.
type Inner struct {
	Inputs     []Node
	Conditions []*Expr
}

// Join runs Right for each row of Left. The rewrites move On into Right.
type Join struct {
	Left, Right Node
	// KeepsLeft and KeepsRight say that a row of that side is kept even if nothing pairs with it.
	// With KeepsRight or Nearest, the rewrites make Right a Lookup.
	KeepsLeft, KeepsRight bool
	On                    []*Expr
	// Nearest is the inequality of an ASOF JOIN.
	Nearest *Key
}

// Key is a comparison between a Lookup's input and what is outside it.
type Key struct {
	*Expr
	// Side is the position of the argument that reads the input.
	Side int
}

// Lookup is a filter that is run many times, for each row of a join's left side or of an outer
// query. It reads its input once, and hashes it.
type Lookup struct {
	Input Node
	// Keys are equalities, and Rest the other conditions.
	Keys []Key
	Rest []*Expr
	// Nearest, if set, leaves only the row that meets it most narrowly.
	Nearest *Key
	// Outer has the columns from outside that Input reads. When they change it is read again.
	Outer []*Column
	Keep  []*Column
	// Must says that Input can't be run for each row instead, and IsJoined that it shouldn't be
	// unless an index helps.
	Must, IsJoined bool
	// FollowsOneRow says that the join's left side is a single row, so it may be run only once.
	FollowsOneRow bool
}

// Aggregate groups rows. Each of its columns is an aggregate, or else a column of the input, from
// the row that min() or max() picked or else from the group's first, as in SQLite.
type Aggregate struct {
	Input Node
	Row   *Row
	Keys  []*Expr
}

// Windows adds the columns of window functions to each row.
type Windows struct {
	Input Node
	Row   *Row
	Keep  []*Column
}

// Distinct keeps the first row for each value of its keys.
type Distinct struct {
	Input Node
	Keys  []*Expr
	// IsOn says that the keys are not the whole row.
	IsOn bool
}

// Sort orders rows. Ties stay in order of arrival.
type Sort struct {
	Input Node
	Order []Order
	// Top, if set, bounds the rows that are wanted.
	Top  *Limit
	Keep []*Column
}

// Order is one term of ORDER BY.
type Order struct {
	Expr             *Expr
	Desc, NullsFirst bool
}

// Limit is LIMIT and OFFSET. Either may be nil.
type Limit struct {
	Input       Node
	Count, Skip *Expr
}

// Set combines two inputs.
type Set struct {
	Op     syntax.SetOp
	Inputs [2]Node
	Row    *Row
}

// Recursive gives the rows of Start, and then those that Steps make of each row that it has given.
// A step reads that row from Row, as it would an outer query's.
type Recursive struct {
	Name     string
	Offset   int
	Row      *Row
	Start    *Query
	Steps    []*Query
	Distinct bool
	// Order picks the next row to give, by Row's columns. Without it, rows take their turn.
	Order []Order
}

func orderExprs(order []Order) (exprs []*Expr) {
	for _, o := range order {
		exprs = append(exprs, o.Expr)
	}
	return exprs
}

// Exprs returns the expressions of the clauses.
func (t *Times) Exprs() (exprs []*Expr) {
	if t == nil {
		return nil
	}
	for _, c := range []*Clause{t.Valid, t.Record} {
		if c != nil {
			exprs = append(exprs, c.From, c.To)
		}
	}
	return exprs
}
