package plan

import "slices"

func (n *Scan) parts() ([]*Node, []*Expr) {
	return nil, slices.Concat(n.Args, n.Times.Exprs(), n.Before.Exprs(), n.Conditions)
}
func (n *Values) parts() ([]*Node, []*Expr)   { return nil, n.Row.exprs() }
func (n *Filter) parts() ([]*Node, []*Expr)   { return []*Node{&n.Input}, n.Conditions }
func (n *Project) parts() ([]*Node, []*Expr)  { return []*Node{&n.Input}, n.Row.exprs() }
func (n *Windows) parts() ([]*Node, []*Expr)  { return []*Node{&n.Input}, n.Row.exprs() }
func (n *Distinct) parts() ([]*Node, []*Expr) { return []*Node{&n.Input}, n.Keys }
func (n *Sort) parts() ([]*Node, []*Expr)     { return []*Node{&n.Input}, orderExprs(n.Order) }
func (n *Limit) parts() ([]*Node, []*Expr)    { return []*Node{&n.Input}, []*Expr{n.Count, n.Skip} }
func (n *Set) parts() ([]*Node, []*Expr)      { return []*Node{&n.Inputs[0], &n.Inputs[1]}, n.Row.exprs() }

func (n *Aggregate) parts() ([]*Node, []*Expr) {
	return []*Node{&n.Input}, slices.Concat(n.Keys, n.Row.exprs())
}

func (n *Inner) parts() (inputs []*Node, exprs []*Expr) {
	for i := range n.Inputs {
		inputs = append(inputs, &n.Inputs[i])
	}
	return inputs, n.Conditions
}

func (n *Join) parts() ([]*Node, []*Expr) {
	exprs := slices.Clone(n.On)
	if n.Nearest != nil {
		exprs = append(exprs, n.Nearest.Expr)
	}
	return []*Node{&n.Left, &n.Right}, exprs
}

func (n *Lookup) parts() ([]*Node, []*Expr) {
	exprs := slices.Clone(n.Rest)
	for _, key := range n.Keys {
		exprs = append(exprs, key.Expr)
	}
	if n.Nearest != nil {
		exprs = append(exprs, n.Nearest.Expr)
	}
	return []*Node{&n.Input}, exprs
}

func (n *Recursive) parts() (inputs []*Node, exprs []*Expr) {
	for _, q := range append([]*Query{n.Start}, n.Steps...) {
		inputs, exprs = append(inputs, &q.Root), append(exprs, refs(q.Columns)...)
	}
	return inputs, append(exprs, orderExprs(n.Order)...)
}

// ownRow returns the row that a node makes, or nil if it only passes on its inputs'.
func ownRow(n Node) *Row {
	switch n := n.(type) {
	case *Scan:
		return n.Row
	case *Values:
		return n.Row
	case *Project:
		return n.Row
	case *Aggregate:
		return n.Row
	case *Windows:
		return n.Row
	case *Set:
		return n.Row
	case *Recursive:
		return n.Row
	}
	return nil
}

// Rows returns the rows that can be read above a node.
func Rows(n Node) (rows []*Row) {
	if row := ownRow(n); row != nil {
		rows = append(rows, row)
		if _, adds := n.(*Windows); !adds {
			return rows
		}
	}
	inputs, _ := n.parts()
	for _, input := range inputs {
		rows = append(rows, Rows(*input)...)
	}
	return rows
}

// outer returns the columns that a tree reads and doesn't make.
func outer(root Node) (columns []*Column) {
	made, listed := map[*Row]bool{}, map[*Column]bool{}
	var visit func(Node)
	visit = func(n Node) {
		made[ownRow(n)] = true
		inputs, exprs := n.parts()
		for _, input := range inputs {
			visit(*input)
		}
		for _, c := range Reads(exprs...) {
			if !listed[c] {
				listed[c], columns = true, append(columns, c)
			}
		}
	}
	visit(root)
	return slices.DeleteFunc(columns, func(c *Column) bool { return made[c.Row] })
}

func anyIn(columns []*Column, rows []*Row) bool {
	return slices.ContainsFunc(columns, func(c *Column) bool { return slices.Contains(rows, c.Row) })
}

func allIn(columns []*Column, rows []*Row) bool {
	return !slices.ContainsFunc(columns, func(c *Column) bool { return !slices.Contains(rows, c.Row) })
}

// split parts a list into what passes a test, and the rest.
func split[T any](list []T, test func(T) bool) (passed, rest []T) {
	for _, item := range list {
		if test(item) {
			passed = append(passed, item)
		} else {
			rest = append(rest, item)
		}
	}
	return passed, rest
}
