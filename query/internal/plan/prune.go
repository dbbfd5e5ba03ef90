package plan

import (
	"slices"

	"github.com/ansdb/ansdb/query/internal/syntax"
)

// useScanOrder drops each sort whose order a table's scan gives by itself.
func useScanOrder(place *Node) {
	if sort, isSort := (*place).(*Sort); isSort && len(sort.Order) > 0 {
		if scan := scanInOrder(sort.Input, sort.Order[0].Expr.plain(), len(sort.Order) == 1); scan != nil {
			scan.Reverse, *place = sort.Order[0].Desc, sort.Input
		}
	}
	inputs, _ := (*place).parts()
	for _, input := range inputs {
		useScanOrder(input)
	}
}

// scanInOrder returns the scan that decides the order of n's rows, if c is its seq. A join may give
// one seq many times, so it will do only if ties don't matter.
func scanInOrder(n Node, c *Column, allowsTies bool) *Scan {
	if c == nil {
		return nil
	}
	switch n := n.(type) {
	case *Scan:
		if n.Table.BySeq && c.Row == n.Row && c.Stored.Name == "seq" {
			return n
		}
	case *Project:
		if c.Row == n.Row {
			return scanInOrder(n.Input, c.Exprs[0].plain(), allowsTies)
		}
	case *Filter:
		return scanInOrder(n.Input, c, allowsTies)
	case *Lookup:
		return scanInOrder(n.Input, c, allowsTies)
	case *Distinct:
		if !n.IsOn {
			return scanInOrder(n.Input, c, allowsTies)
		}
	case *Join:
		if allowsTies && !n.KeepsRight {
			return scanInOrder(n.Left, c, allowsTies)
		}
	}
	return nil
}

// prune marks the columns that are used, and tells each node that holds rows which of their columns
// are read after it. It goes from the result to the tables, and through a join from the right.
func prune(q *Query) {
	use(refs(q.Columns)...)
	pruneNode(q.Root)
}

func use(exprs ...*Expr) {
	for _, c := range Reads(exprs...) {
		c.Used = true
	}
}

// used returns the columns of a node's rows that are used so far.
func used(n Node) (columns []*Column) {
	for _, row := range Rows(n) {
		inUse, _ := split(row.Columns, func(c *Column) bool { return c.Used })
		columns = append(columns, inUse...)
	}
	return columns
}

func useRow(row *Row) {
	for _, c := range row.Columns {
		if c.Used {
			use(c.Exprs...)
		}
	}
}

func pruneNode(n Node) {
	inputs, exprs := n.parts()
	switch n := n.(type) {
	case *Project:
		useRow(n.Row)
	case *Values:
		useRow(n.Row)
	case *Windows:
		n.Keep = used(n.Input)
		use(exprs...)
	case *Sort:
		n.Keep = used(n.Input)
		use(exprs...)
	case *Lookup:
		use(n.Rest...)
		n.Keep = used(n.Input)
		use(exprs...)
	case *Set:
		for _, c := range n.Row.Columns {
			c.Used = c.Used || n.Op != syntax.UnionAll
		}
		useRow(n.Row)
	default:
		use(exprs...)
	}
	for _, input := range slices.Backward(inputs) {
		pruneNode(*input)
	}
}
