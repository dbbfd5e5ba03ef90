package exec

import (
	"slices"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/plan"
)

// overCall is a call of an aggregate or of a window function.
type overCall struct {
	aggregate
	window windowFunction
	call   call
	args   []*expr
	filter *expr
	order  ordering
	over   *plan.Over
}

func (s *compiler) over(e *plan.Expr) *overCall {
	c := &overCall{args: s.compileAll(e.Args), filter: s.compile(e.Over.Filter), order: s.ordering(e.Over.OrderBy), over: e.Over}
	window, isWindow := windowFunctions[e.Text]
	_, isScalar := functions()[e.Text]
	switch {
	case isAggregate(e.Text, len(e.Args)):
		c.aggregate = aggregates()[e.Text]
	case isWindow && c.filter != nil:
		s.run.mistake(e.Offset, "%s is not an aggregate, so it takes no FILTER", e.Text)
	case isWindow:
		c.window, c.aggregate = window, aggregate{fewest: window.fewest, most: window.most, kind: window.kind, likeFirst: window.kind == value.Null && len(e.Args) < 3}
	case isScalar:
		s.run.mistake(e.Offset, "%s is no aggregate or window function, so it takes no OVER", e.Text)
	default:
		s.unknownFunction(e)
	}
	s.checkCount(e, c.fewest, c.most)
	if len(c.args) == 0 {
		c.args = []*expr{constant(value.OfInt(1))}
	}
	if c.likeFirst {
		c.kind = c.args[0].kind
	}
	c.call = call{Run: s.run, offset: e.Offset}
	return c
}

// arguments appends the current row's, and reports whether the call takes that row.
func (c *overCall) arguments(to []value.Value) ([]value.Value, bool) {
	if c.filter != nil && !c.filter.eval().True() {
		return to, false
	}
	first := len(to)
	to = evalAll(to, c.args)
	return to, c.takesNull || !to[first].IsNull()
}

func (c *overCall) feed(state accumulator, args []value.Value) (bytes int64) {
	c.call.args = args
	return state.add(&c.call)
}

// grouping is GROUP BY and the aggregates.
type grouping struct {
	run    *Run
	input  operator
	cursor *cursor
	keys   []*expr
	// Each column of the group's row has a call or a sample, and nil in the other list.
	calls   []*overCall
	samples []*expr
	// picker is the position of the last min() or max(), or -1.
	picker int
	args   []value.Value
}

type group struct {
	keys, row []value.Value
	states    []accumulator
	// seen holds what DISTINCT aggregates have taken, after each one's position.
	seen map[string]bool
	// unsorted holds, by position, the keys and arguments of an aggregate that has an ORDER BY.
	unsorted map[int][][]value.Value
}

func (s *compiler) grouping(n *plan.Aggregate) operator {
	width := len(n.Row.Columns)
	g := &grouping{
		run: s.run, input: s.operator(n.Input), cursor: s.cursor(n.Row), keys: s.compileAll(n.Keys),
		calls: make([]*overCall, width), samples: make([]*expr, width), picker: -1,
	}
	for i, c := range n.Row.Columns {
		e := c.Exprs[0]
		if e.Over == nil {
			g.samples[i] = s.compile(e)
			continue
		}
		g.calls[i] = s.over(e)
		if e.Text == "min" || e.Text == "max" {
			g.picker = i
		}
	}
	return g
}

func (g *grouping) explain(analyze bool) []string {
	return append(g.input.explain(analyze), "AGGREGATE in memory")
}

// each visits the groups in the order of their keys.
func (g *grouping) each(visit func() bool) bool {
	memory := budget{run: g.run}
	defer memory.release()
	var (
		groups []*group
		byKey  = map[string]*group{}
		keys   []value.Value
		key    []byte
	)
	g.input.each(func() bool {
		keys = evalAll(keys[:0], g.keys)
		key = appendKey(key[:0], keys...)
		found, known := byKey[string(key)]
		if !known {
			found = g.start(keys)
			byKey[string(key)], groups = found, append(groups, found)
			memory.charge(sizeOf(found.keys) + int64(len(key)) + entryOverhead*int64(3+len(g.calls)))
		}
		return memory.charge(g.add(found, !known))
	})
	if len(groups) == 0 && len(g.keys) == 0 {
		groups = append(groups, g.start(nil))
	}
	sortAlive(g.run, groups, g.compare)
	for _, done := range groups {
		g.cursor.row = shelvedRow{g.run, g.finish(done)}
		if !g.run.alive() || !visit() {
			return false
		}
	}
	return g.run.err == nil
}

// compare orders two groups by their keys.
func (g *grouping) compare(a, b *group) int {
	return slices.CompareFunc(a.keys, b.keys, func(x, y value.Value) int { return value.Compare(g.run.fetch(x), g.run.fetch(y)) })
}

func (g *grouping) start(keys []value.Value) *group {
	fresh := &group{keys: g.run.shelveAll(slices.Clone(keys)), row: make([]value.Value, len(g.calls)), states: make([]accumulator, len(g.calls))}
	for i, c := range g.calls {
		if c != nil {
			fresh.states[i] = c.start()
		}
	}
	return fresh
}

// add gives the current row to a group, and returns how many more bytes that holds.
func (g *grouping) add(to *group, resample bool) (bytes int64) {
	for i, c := range g.calls {
		if c == nil {
			continue
		}
		var takes bool
		g.args, takes = c.arguments(g.args[:0])
		if takes && c.over.Distinct {
			key := string(appendKey(nil, value.OfInt(int64(i)), g.args[0]))
			takes = to.isFirst(key)
			bytes += (entryOverhead + int64(len(key))) * value.Truth(takes).Int()
		}
		switch {
		case !takes:
		case c.order.keys != nil:
			bytes += to.hold(i, append(evalAll(nil, c.order.keys), g.args...))
		default:
			bytes += c.feed(to.states[i], g.args)
			picked, picks := to.states[i].(*extremum)
			resample = resample || picks && i == g.picker && picked.improved
		}
	}
	for i := 0; resample && i < len(g.samples); i++ {
		if g.samples[i] != nil {
			v := g.run.shelve(g.samples[i].output()())
			bytes += v.Size() - to.row[i].Size()
			to.row[i] = v
		}
	}
	return bytes
}

func (g *group) isFirst(key string) bool {
	if g.seen == nil {
		g.seen = map[string]bool{}
	}
	isFirst := !g.seen[key]
	g.seen[key] = true
	return isFirst
}

func (g *group) hold(position int, values []value.Value) (bytes int64) {
	if g.unsorted == nil {
		g.unsorted = map[int][][]value.Value{}
	}
	g.unsorted[position] = append(g.unsorted[position], values)
	return sizeOf(values)
}

func (g *grouping) finish(done *group) table.Values {
	for i, c := range g.calls {
		if c == nil {
			continue
		}
		slices.SortStableFunc(done.unsorted[i], c.order.compare)
		for _, values := range done.unsorted[i] {
			c.feed(done.states[i], values[len(c.order.keys):])
		}
		done.row[i] = done.states[i].result()
	}
	return done.row
}
