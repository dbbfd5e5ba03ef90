package exec

import (
	"slices"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// grouping is a query's GROUP BY and aggregates.
type grouping struct {
	keys  []*expr
	calls []*aggregateCall
	// samples are the columns used outside any aggregate. As in SQLite they come
	// from the row that min() or max() picked, or else from the group's first.
	samples []func() value.Value
	// picker is the position in calls of the last min() or max(), or -1.
	picker  int
	current *group
}

type aggregateCall struct {
	aggregate
	call     call
	args     []*expr
	filter   *expr
	distinct bool
}

type group struct {
	keys, samples []value.Value
	states        []accumulator
	// seen holds what DISTINCT aggregates have taken, after each one's position.
	seen map[string]bool
}

func isAggregate(e *syntax.Expr) bool {
	_, known := aggregates()[e.Text]
	return e.Op == syntax.Call && known && (len(e.Args) < 2 || e.Text != "min" && e.Text != "max")
}

func hasAggregate(e *syntax.Expr) bool {
	return e != nil && (isAggregate(e) || slices.ContainsFunc(e.Args, hasAggregate))
}

// sample makes a row's expression into one that gives its value in the current group.
func (g *grouping) sample(e *expr) *expr {
	slot := len(g.samples)
	g.samples = append(g.samples, e.output())
	read := func() value.Value { return g.current.samples[slot] }
	if e.raw != nil {
		return unwrapped(read)
	}
	return &expr{eval: read, kind: e.kind, affinity: e.affinity}
}

func (s *scope) aggregate(e *syntax.Expr) *expr {
	g, a := s.groups, &aggregateCall{aggregate: aggregates()[e.Text], distinct: e.Distinct}
	switch {
	case g == nil:
		return s.run.mistake(e.Offset, "%s() can't be used here: aggregates belong in the select list, HAVING or ORDER BY, and not in each other", e.Text)
	case e.Star && (e.Text != "count" || e.Distinct):
		return s.run.mistake(e.Offset, "only count(*) takes *")
	case !s.checkCount(e, a.fewest, a.most):
		return constant(value.Value{})
	}
	s.groups = nil
	if a.args = s.compileAll(e.Args); len(a.args) == 0 {
		a.args = []*expr{constant(value.OfInt(1))}
	}
	if e.Filter != nil {
		a.filter = s.compile(e.Filter)
	}
	s.groups = g
	a.call = call{Run: s.run, args: make([]value.Value, len(a.args)), offset: e.Offset}
	slot, kind := len(g.calls), a.kind
	if g.calls = append(g.calls, a); e.Text == "min" || e.Text == "max" {
		g.picker = slot
	}
	if a.likeFirst {
		kind = a.args[0].kind
	}
	return &expr{kind: kind, eval: func() value.Value { return g.current.states[slot].result() }}
}

// each groups the rows that scan goes through, and visits the groups in key order.
func (g *grouping) each(run *Run, scan func(visit func() bool), visit func() bool) {
	memory := budget{run: run}
	defer memory.release()
	var (
		groups []*group
		byKey  = map[string]*group{}
		keys   = make([]value.Value, len(g.keys))
		key    []byte
	)
	scan(func() bool {
		key = key[:0]
		for i, e := range g.keys {
			keys[i] = e.eval()
			key = keys[i].AppendKey(key)
		}
		found, known := byKey[string(key)]
		if !known {
			found = g.start(keys)
			byKey[string(key)], groups = found, append(groups, found)
			memory.charge(2*sizeOf(keys) + entryOverhead*int64(2+len(g.calls)))
		}
		return memory.charge(g.add(found, !known))
	})
	if len(groups) == 0 && len(g.keys) == 0 {
		groups = append(groups, g.start(nil))
	}
	slices.SortFunc(groups, func(a, b *group) int {
		if !run.alive() {
			return 0
		}
		return slices.CompareFunc(a.keys, b.keys, value.Compare)
	})
	for _, g.current = range groups {
		if !run.alive() || !visit() {
			return
		}
	}
}

func (g *grouping) start(keys []value.Value) *group {
	fresh := &group{keys: slices.Clone(keys), samples: make([]value.Value, len(g.samples)), states: make([]accumulator, len(g.calls))}
	for i, a := range g.calls {
		fresh.states[i] = a.start()
	}
	return fresh
}

// add gives the current row to a group, and returns how many more bytes that holds.
func (g *grouping) add(to *group, resample bool) (bytes int64) {
	for i, a := range g.calls {
		if a.filter != nil && !a.filter.eval().True() {
			continue
		}
		for j, arg := range a.args {
			a.call.args[j] = arg.eval()
		}
		if a.call.args[0].IsNull() && (!a.likeFirst || len(a.args) == 1) {
			continue
		}
		if a.distinct {
			key := string(a.call.args[0].AppendKey(value.OfInt(int64(i)).AppendKey(nil)))
			if to.seen[key] {
				continue
			} else if to.seen == nil {
				to.seen = map[string]bool{}
			}
			to.seen[key] = true
			bytes += entryOverhead + int64(len(key))
		}
		bytes += to.states[i].add(&a.call)
		if picked, ok := to.states[i].(*extremum); ok && i == g.picker && picked.improved {
			resample = true
		}
	}
	for i := 0; resample && i < len(g.samples); i++ {
		v := g.samples[i]()
		bytes += v.Size() - to.samples[i].Size()
		to.samples[i] = v
	}
	return bytes
}
