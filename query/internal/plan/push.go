package plan

import (
	"slices"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// maxGrowth is how many parts a condition may gain on its way through one select list.
const maxGrowth = 64

type rewriter struct {
	// room is how many more parts it may make by copying conditions.
	room int
}

// rewrite improves a query whose subqueries have been rewritten.
func (r *rewriter) rewrite(q *Query) {
	q.Outer = outer(q.Root)
	q.Root = r.push(q.Root, nil)
	useScanOrder(&q.Root)
	prune(q)
}

// push returns a tree that gives the rows of n that meet the conditions, each of which is tested
// as near the tables as it can be.
func (r *rewriter) push(n Node, conditions []*Expr) Node {
	switch n := n.(type) {
	case *Filter:
		return r.push(n.Input, slices.Concat(n.Conditions, conditions))
	case *Inner:
		return r.order(n.Inputs, slices.Concat(n.Conditions, conditions))
	case *Join:
		return r.pushIntoJoin(n, conditions)
	}
	// A condition that reads an outer query's column means that n is run for each of its rows.
	keys, rest, local := classify(conditions, Rows(n))
	_, isScan := n.(*Scan)
	if (keys != nil || rest != nil && !isScan) && len(outer(n)) == 0 && (isScan || !seeks(keys)) {
		return &Lookup{Input: r.pushBelow(n, local), Keys: keys, Rest: rest}
	}
	return r.pushBelow(n, conditions)
}

// classify parts conditions into the equalities between some rows and what is outside them,
// the others that read outside, and those that don't.
func classify(conditions []*Expr, rows []*Row) (keys []Key, rest, local []*Expr) {
	for _, condition := range cheapFirst(conditions) {
		key, compares := keyOf(condition, rows)
		switch {
		case compares && condition.Text == "=":
			keys = append(keys, key)
		case allIn(Reads(condition), rows):
			local = append(local, condition)
		default:
			rest = append(rest, condition)
		}
	}
	return keys, rest, local
}

// keyOf reports whether a condition compares something of the rows with something from outside them.
func keyOf(condition *Expr, rows []*Row) (Key, bool) {
	if condition.Op != syntax.Compare {
		return Key{}, false
	}
	for side := range 2 {
		inside, outside := Reads(condition.Args[side]), Reads(condition.Args[1-side])
		if inside != nil && outside != nil && allIn(inside, rows) && !anyIn(outside, rows) {
			return Key{condition, side}, true
		}
	}
	return Key{}, false
}

// pushBelow is push for a node that is no filter or join.
func (r *rewriter) pushBelow(n Node, conditions []*Expr) Node {
	var below []*Expr
	switch n := n.(type) {
	case *Filter, *Inner, *Join:
		return r.push(n, conditions)
	case *Scan:
		n.Conditions = cheapFirst(conditions)
		return n
	case *Set:
		first, kept := r.through(conditions, n.Row, 0, nil)
		second, alsoKept := r.through(conditions, n.Row, 1, nil)
		n.Inputs = [2]Node{r.push(n.Inputs[0], first), r.push(n.Inputs[1], second)}
		again, _ := split(conditions, func(e *Expr) bool { return slices.Contains(kept, e) || slices.Contains(alsoKept, e) })
		return filtered(n, again)
	case *Project:
		below, conditions = r.through(conditions, n.Row, 0, nil)
	case *Aggregate:
		if n.Keys != nil {
			below, conditions = r.through(conditions, n.Row, 0, func(e *Expr) bool { return isOneOf(e.plain(), n.Keys) })
		}
	case *Windows:
		below, conditions = split(conditions, n.keepsPartitions)
	case *Sort:
		below, conditions = conditions, nil
	case *Distinct:
		if !n.IsOn {
			below, conditions = conditions, nil
		}
	}
	inputs, _ := n.parts()
	for _, input := range inputs {
		*input = r.push(*input, below)
	}
	return filtered(n, conditions)
}

func isOneOf(c *Column, keys []*Expr) bool {
	return c != nil && slices.ContainsFunc(keys, func(key *Expr) bool { return key.plain() == c })
}

// keepsPartitions reports whether a condition takes or leaves each partition whole.
func (n *Windows) keepsPartitions(condition *Expr) bool {
	for _, c := range Reads(condition) {
		if slices.ContainsFunc(n.Row.Columns, func(w *Column) bool { return !isOneOf(c, w.Exprs[0].Over.PartitionBy) }) {
			return false
		}
	}
	return true
}

// through writes conditions on a row in terms of the input that it is made from. It keeps those
// that would grow large, run a subquery twice, or need an expression that allowed refuses.
func (r *rewriter) through(conditions []*Expr, row *Row, input int, allowed func(*Expr) bool) (moved, kept []*Expr) {
	for _, condition := range conditions {
		size, growth, movable := condition.size(), 0, true
		condition.walk(func(e *Expr) {
			if e.Query != nil && anyIn(e.Query.Outer, []*Row{row}) {
				movable = false
			}
			if e.Column != nil && e.Args == nil && e.Column.Row == row && growth <= maxGrowth+size {
				source := e.Column.Exprs[input]
				growth += source.size()
				movable = movable && costOf(source) < subqueryCost && (allowed == nil || allowed(source))
			}
		})
		if !movable || growth > maxGrowth+size || size+growth > min(r.room, maxMoved) {
			kept = append(kept, condition)
			continue
		}
		r.room -= size + growth
		moved = append(moved, substitute(condition, row, input))
	}
	return moved, kept
}

// maxMoved is the most parts that a moved condition may have.
const maxMoved = 1 << 14

func substitute(e *Expr, row *Row, input int) *Expr {
	if e == nil {
		return nil
	}
	out := *e
	out.Args = nil
	for _, arg := range e.Args {
		out.Args = append(out.Args, substitute(arg, row, input))
	}
	if e.Column != nil && e.Args == nil && e.Column.Row == row {
		out.Args = []*Expr{e.Column.Exprs[input]}
	}
	return &out
}

// The costs of testing a condition.
const (
	plainCost = iota
	bodyCost
	subqueryCost
)

func costOf(e *Expr) (cost int) {
	e.walk(func(part *Expr) {
		switch {
		case part.Query != nil && len(part.Query.Outer) > 0:
			cost = subqueryCost
		case part.Op == syntax.Match || len(part.Path) > 0,
			part.Column != nil && part.Column.Stored != nil && part.Column.Stored.Type == value.JSON:
			cost = max(cost, bodyCost)
		}
	})
	return cost
}

func cheapFirst(conditions []*Expr) []*Expr {
	var byCost [subqueryCost + 1][]*Expr
	for _, condition := range conditions {
		cost := costOf(condition)
		byCost[cost] = append(byCost[cost], condition)
	}
	return slices.Concat(byCost[:]...)
}
