package plan

import (
	"slices"

	"github.com/ansdb/ansdb/query/internal/syntax"
)

// pushIntoJoin is push for an outer or an ASOF join, whose sides stay as they are written.
func (r *rewriter) pushIntoJoin(j *Join, conditions []*Expr) Node {
	right := Rows(j.Right)
	onLeft, above := split(conditions, func(e *Expr) bool { return !j.KeepsRight && !anyIn(Reads(e), right) })
	j.Left = r.push(j.Left, onLeft)
	if !j.KeepsRight && j.Nearest == nil {
		j.Right, j.On = r.joined(j.Right, j.On, Rows(j.Left)), nil
		return filtered(j, above)
	}
	keys, rest, local := classify(j.On, right)
	if j.KeepsRight {
		rest, local = append(local, rest...), nil
	}
	lookup := &Lookup{Outer: outer(j.Right), Keys: keys, Rest: rest, Nearest: j.Nearest, Must: true, IsJoined: true}
	lookup.Input = r.push(j.Right, local)
	j.Right, j.On, j.Nearest = lookup, nil, nil
	return filtered(j, above)
}

// joined is push for the right side of a join, which is run for each row of the left.
func (r *rewriter) joined(n Node, conditions []*Expr, left []*Row) Node {
	keys, rest, local := classify(conditions, Rows(n))
	_, isScan := n.(*Scan)
	reads := outer(n)
	if anyIn(reads, left) || !isScan && seeks(keys) && isStreamed(n) {
		return r.pushBelow(n, conditions)
	}
	return &Lookup{Input: r.push(n, local), Keys: keys, Rest: rest, Outer: reads, IsJoined: true}
}

// isStreamed reports whether a tree is only select lists and filters over one table.
func isStreamed(n Node) bool {
	switch n := n.(type) {
	case *Project:
		return isStreamed(n.Input)
	case *Filter:
		return isStreamed(n.Input)
	case *Scan:
		return n.Table.BySeq
	}
	return false
}

// stored returns the table's column that a column is a copy of, or nil.
func stored(c *Column) *Column {
	for c != nil && c.Stored == nil && len(c.Exprs) == 1 {
		c = c.Exprs[0].plain()
	}
	if c == nil || c.Stored == nil {
		return nil
	}
	return c
}

func isUnique(e *Expr) bool {
	c := stored(e.plain())
	return c != nil && c.Stored.Indexed && (c.Stored.Name == "seq" || c.Stored.Name == "id")
}

// seeks reports whether one of the keys picks an event by its seq or id.
func seeks(keys []Key) bool {
	return slices.ContainsFunc(keys, func(key Key) bool { return isUnique(key.Args[key.Side]) })
}

// The ledger keeps no statistics, so sizes are guessed from the sort of table and of condition.
const (
	logRows      = 1e6
	stateRows    = 1e3
	functionRows = 10
	// The shares of rows that an equality and any other condition keep, and that are left as groups.
	equalShare, otherShare, groupShare = 0.1, 0.5, 0.01
)

func estimate(n Node) float64 {
	switch n := n.(type) {
	case *Scan:
		if n.Table.Params != nil {
			return functionRows
		}
		if n.Table.State {
			return stateRows
		}
		return logRows
	case *Values:
		return float64(n.Count)
	case *Filter:
		return narrowed(estimate(n.Input), n.Conditions)
	case *Limit:
		return min(estimate(n.Input), stateRows)
	case *Recursive:
		return stateRows
	case *Aggregate:
		if n.Keys == nil {
			return 1
		}
		return max(estimate(n.Input)*groupShare, 1)
	}
	var most float64
	inputs, _ := n.parts()
	for _, input := range inputs {
		most = max(most, estimate(*input))
	}
	return most
}

// narrowed never guesses a single row unless it is sure.
func narrowed(given float64, conditions []*Expr) float64 {
	rows := given
	for _, c := range conditions {
		isEquality := c.Op == syntax.Compare && c.Text == "="
		switch {
		case isEquality && isUnique(c.Args[0]) && Reads(c.Args[1]) == nil:
			return 1
		case isEquality || c.Op == syntax.In:
			rows *= equalShare
		default:
			rows *= otherShare
		}
	}
	return max(rows, min(given, 2))
}

// input is one input of an inner join.
type input struct {
	node Node
	rows []*Row
	// needs has the columns that it reads, as a table function may those of the inputs before it.
	needs []*Column
	size  float64
}

// pending is a condition of an inner join that has no place yet.
type pending struct {
	*Expr
	reads []*Column
}

// order makes a chain of joins. Each next input is the smallest of those that an equality ties to
// the ones before, so that no step multiplies rows if that can be avoided.
func (r *rewriter) order(nodes []Node, conditions []*Expr) Node {
	var (
		inputs  []*input
		waiting []pending
		later   []*Row // the rows of the inputs that are not yet joined
	)
	for _, c := range conditions {
		waiting = append(waiting, pending{c, Reads(c)})
	}
	for _, n := range nodes {
		in := &input{node: n, rows: Rows(n), needs: outer(n)}
		_, _, local := classify(conditions, in.rows)
		in.size = narrowed(estimate(n), local)
		inputs, later = append(inputs, in), append(later, in.rows...)
	}
	var root Node
	isOneRow := true
	for len(inputs) > 0 {
		ready, _ := split(inputs, func(in *input) bool { return !anyIn(in.needs, later) })
		next := pickFirst(ready, conditions)
		if root != nil {
			next = pickNext(ready, waiting, later)
		}
		inputs = slices.DeleteFunc(inputs, func(in *input) bool { return in == next })
		later = slices.DeleteFunc(later, func(row *Row) bool { return slices.Contains(next.rows, row) })
		var decided []*Expr
		waiting = slices.DeleteFunc(waiting, func(p pending) bool {
			if anyIn(p.reads, later) {
				return false
			}
			decided = append(decided, p.Expr)
			return true
		})
		if root == nil {
			root = r.push(next.node, decided)
		} else {
			right := r.joined(next.node, decided, Rows(root))
			if lookup, isLookup := right.(*Lookup); isLookup {
				lookup.FollowsOneRow = isOneRow
			}
			root = &Join{Left: root, Right: right}
		}
		isOneRow = isOneRow && next.size <= 1
	}
	return root
}

// pickFirst chooses the input that is read as a stream, while the others are held or searched. It is
// the first as written, unless a far smaller one can lead to its rows, or a far larger one would be held whole.
func pickFirst(ready []*input, conditions []*Expr) *input {
	const farLarger = 100
	isIndexed := func(key Key) bool {
		c := stored(key.Args[key.Side].plain())
		return c != nil && c.Stored.Indexed
	}
	first := ready[0]
	for _, in := range ready[1:] {
		firstKeys, _, _ := classify(conditions, first.rows)
		keys, _, _ := classify(conditions, in.rows)
		_, isScan := in.node.(*Scan)
		isSearched := isScan && slices.ContainsFunc(keys, isIndexed) || seeks(keys) && isStreamed(in.node)
		switch {
		case first.size <= 1:
		case in.size <= 1 && keys != nil && firstKeys != nil,
			in.size*farLarger <= first.size && seeks(firstKeys) && isStreamed(first.node),
			in.size >= first.size*farLarger && !isSearched:
			first = in
		}
	}
	return first
}

func pickNext(ready []*input, waiting []pending, later []*Row) *input {
	var (
		best    *input
		bestTie int
	)
	for _, in := range ready {
		others := slices.DeleteFunc(slices.Clone(later), func(row *Row) bool { return slices.Contains(in.rows, row) })
		tie := 0
		for _, p := range waiting {
			switch {
			case !anyIn(p.reads, in.rows) || allIn(p.reads, in.rows) || anyIn(p.reads, others):
			case p.Op == syntax.Compare && p.Text == "=":
				tie = 2
			default:
				tie = max(tie, 1)
			}
		}
		if best == nil || tie > bestTie || tie == bestTie && in.size < best.size {
			best, bestTie = in, tie
		}
	}
	return best
}
