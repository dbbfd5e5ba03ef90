package exec

import (
	"cmp"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/plan"
)

// windows holds its input, works out each window function over it, and gives the rows in the
// order of the first function's window.
type windows struct {
	run    *Run
	input  operator
	cursor *cursor
	keeper *keeper
	calls  []*windowCall
}

type windowCall struct {
	*overCall
	partitionBy []*expr
	// before and after are the distances of the frame's two ends.
	before, after *expr
}

// windowRow is a row as one call sees it.
type windowRow struct {
	arrival                int
	partition, order, args []value.Value
	// isTaken says that an aggregate takes it.
	isTaken bool
}

func (s *compiler) windows(n *plan.Windows) operator {
	w := &windows{run: s.run, input: s.operator(n.Input), cursor: s.cursor(n.Row), keeper: s.keeper(n.Keep)}
	for _, c := range n.Row.Columns {
		over := c.Exprs[0].Over
		call := &windowCall{s.over(c.Exprs[0]), s.compileAll(over.PartitionBy), s.compile(over.Frame.Start.Distance), s.compile(over.Frame.End.Distance)}
		call.checkDistances()
		w.calls = append(w.calls, call)
	}
	return w
}

func (c *windowCall) checkDistances() {
	for _, e := range []*expr{c.before, c.after} {
		switch {
		case e == nil:
		case !e.constant || !e.eval().Kind().Numeric() || e.eval().Float() < 0:
			c.call.mistake(e.offset, "a frame's distance is a constant number from 0")
		case c.over.Frame.Unit != "RANGE" && e.eval().Kind() == value.Float:
			c.call.mistake(e.offset, "a distance in %s is a whole number", c.over.Frame.Unit)
		}
	}
}

func (w *windows) explain(analyze bool) []string {
	return append(w.input.explain(analyze), "WINDOW in memory")
}

func (w *windows) each(visit func() bool) bool {
	memory := budget{run: w.run}
	defer memory.release()
	var kept, results [][]value.Value
	rows := make([][]windowRow, len(w.calls))
	w.input.each(func() bool {
		for i, c := range w.calls {
			values := evalAll(evalAll(nil, c.partitionBy), c.order.keys)
			keys := len(values)
			values, isTaken := c.arguments(values)
			w.run.shelveAll(values[keys:])
			rows[i] = append(rows[i], windowRow{len(kept), values[:len(c.partitionBy)], values[len(c.partitionBy):keys], values[keys:], isTaken})
			memory.charge(sizeOf(values) + entryOverhead)
		}
		kept, results = append(kept, w.run.shelveAll(w.keeper.save())), append(results, make([]value.Value, len(w.calls)))
		return memory.charge(sizeOf(kept[len(kept)-1]) + sizeOf(results[len(kept)-1]))
	})
	for i, c := range w.calls {
		c.compute(rows[i], func(row windowRow, result value.Value) {
			if c.keepsOrder {
				result = w.run.shelve(result)
				memory.charge(result.Size())
			}
			results[row.arrival][i] = result
		})
	}
	for _, row := range rows[0] {
		w.keeper.restore(kept[row.arrival])
		w.cursor.row = shelvedRow{w.run, results[row.arrival]}
		if !w.run.alive() || !visit() {
			return false
		}
	}
	return w.run.err == nil
}

// compute sorts the rows, and gives each its result.
func (c *windowCall) compute(rows []windowRow, give func(windowRow, value.Value)) {
	byPartition := func(a, b windowRow) int { return slices.CompareFunc(a.partition, b.partition, value.Compare) }
	sortAlive(c.call.Run, rows, func(a, b windowRow) int {
		return cmp.Or(byPartition(a, b), c.order.compare(a.order, b.order), a.arrival-b.arrival)
	})
	for len(rows) > 0 && c.call.alive() {
		size := 1
		for size < len(rows) && byPartition(rows[0], rows[size]) == 0 {
			size++
		}
		p := newPartition(c, rows[:size])
		result, order := p.aggregateAt, slices.All(p.rows)
		if c.window.at != nil {
			result = func(i int) value.Value { return c.window.at(p, i) }
		} else if p.shrinksOnly() {
			order = slices.Backward(p.rows)
		}
		for i, row := range order {
			if !c.call.alive() {
				return
			}
			give(row, result(i))
		}
		rows = rows[size:]
	}
}
