package exec

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/plan"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// setOperation is UNION, INTERSECT or EXCEPT. Rows come in the order of their first appearance.
type setOperation struct {
	run    *Run
	op     syntax.SetOp
	inputs [2]operator
	makers [2]maker
}

func (s *compiler) setOperation(n *plan.Set) operator {
	return &setOperation{s.run, n.Op, [2]operator{s.operator(n.Inputs[0]), s.operator(n.Inputs[1])}, [2]maker{s.maker(n.Row, 0), s.maker(n.Row, 1)}}
}

func (o *setOperation) side(i int, visit func(row []value.Value) bool) bool {
	return o.inputs[i].each(func() bool {
		row := o.makers[i].make()
		return o.run.err == nil && visit(row)
	})
}

func (o *setOperation) each(visit func() bool) bool {
	given, right := newSeen(o.run), newSeen(o.run)
	defer given.release()
	defer right.release()
	give := func(row []value.Value) bool {
		return o.op != syntax.UnionAll && !given.add(row) || o.run.err == nil && visit()
	}
	if o.op == syntax.Union || o.op == syntax.UnionAll {
		return o.side(0, give) && o.side(1, give)
	}
	hold := func(row []value.Value) bool { return !right.add(row) || o.run.err == nil }
	return o.side(1, hold) && o.side(0, func(row []value.Value) bool { return right.has(row) != (o.op == syntax.Intersect) || give(row) })
}

func (o *setOperation) explain(analyze bool) []string {
	return slices.Concat(o.inputs[0].explain(analyze), headed(string(o.op), o.inputs[1].explain(analyze)))
}

// maxRecursion is the most rows that a recursive query may make.
const maxRecursion = 1_000_000

type recursion struct {
	run    *Run
	node   *plan.Recursive
	cursor *cursor
	start  *compiled
	steps  []*compiled
	order  ordering
}

func (s *compiler) recursion(n *plan.Recursive) operator {
	part := func(q *plan.Query) *compiled {
		return &compiled{run: s.run, root: s.operator(q.Root), columns: s.columnsOf(q.Columns)}
	}
	r := &recursion{run: s.run, node: n, cursor: s.cursor(n.Row), start: part(n.Start), order: s.ordering(n.Order)}
	for _, step := range n.Steps {
		r.steps = append(r.steps, part(step))
	}
	return r
}

// waiting is a row of a recursion that is yet to be given.
type waiting struct {
	keys, row []value.Value
	arrival   int
}

func (r *recursion) each(visit func() bool) bool {
	earlier, made := newSeen(r.run), 0
	defer earlier.release()
	next := &queue[waiting]{compare: func(a, b waiting) int { return cmp.Or(r.order.compare(a.keys, b.keys), a.arrival-b.arrival) }}
	add := func(row []value.Value) bool {
		for i, v := range row {
			row[i] = v.Plain()
		}
		if r.node.Distinct && !earlier.add(row) {
			return true
		}
		made++
		if made > maxRecursion {
			r.run.mistake(r.node.Offset, "%.60s has made more rows than the limit of 1,000,000: give its recursive SELECT a WHERE that ends it, or use UNION if it meets rows again", r.node.Name)
		}
		// The keys read the new row, while a step is still reading the current one.
		current := r.cursor.row
		r.cursor.row = table.Values(row)
		heap.Push(next, waiting{evalAll(nil, r.order.keys), row, made})
		r.cursor.row = current
		return earlier.charge(sizeOf(row))
	}
	r.start.rows(add)
	for next.Len() > 0 && r.run.alive() {
		row := next.take().row
		earlier.charge(-sizeOf(row))
		r.cursor.row = table.Values(row)
		if !visit() {
			return false
		}
		for _, step := range r.steps {
			step.rows(add)
		}
	}
	return r.run.err == nil
}

func (r *recursion) explain(analyze bool) []string {
	lines := r.start.explain(analyze)
	for _, step := range r.steps {
		lines = append(lines, headed("RECURSE for each row of "+r.node.Name, step.explain(analyze))...)
	}
	return lines
}
