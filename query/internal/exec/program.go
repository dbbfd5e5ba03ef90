package exec

import (
	"slices"

	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/plan"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// Tables returns the tables and the table functions that a query can read.
func Tables() []*table.Table { return slices.Concat(projection.Tables(), tableFunctions()) }

func (r *Run) catalog() plan.Catalog {
	return plan.Catalog{Tables: Tables(), IsAggregate: isAggregate, DefaultTimes: r.DefaultTimes}
}

// Program is a query that is ready to run.
type Program struct {
	// Columns names the result's columns. No two are the same.
	Columns []string

	run  *Run
	plan *plan.Query
	// unused holds the operators that were made to find mistakes, until a run takes them.
	unused *compiled
}

// Prepare plans a query, and finds its mistakes.
func (r *Run) Prepare(q *syntax.Query) (*Program, error) {
	built, err := plan.Build(r.Context, q, r.catalog())
	if err != nil {
		return nil, err
	}
	p := &Program{run: r, plan: built, unused: newCompiler(r).query(built)}
	for _, c := range built.Columns {
		p.Columns = append(p.Columns, c.Name)
	}
	return p, r.err
}

func (p *Program) operators() *compiled {
	q := p.unused
	if q == nil {
		p.run.held = 0
		q = newCompiler(p.run).query(p.plan)
	}
	p.unused = nil
	return q
}

// Each runs the query, and gives each row to emit until that returns false. The
// caller then checks the Run's Err.
func (p *Program) Each(emit func(row []value.Value) bool) {
	defer p.run.clearShelf()
	p.operators().rows(emit)
}

// Explain describes the plan, a step on each line. With analyze it first runs
// the query, and says how much each table read.
func (p *Program) Explain(analyze bool) []string {
	q := p.operators()
	defer p.run.clearShelf()
	if analyze {
		q.rows(func([]value.Value) bool { return true })
	}
	return q.explain(analyze)
}

// operator runs one node of a plan.
type operator interface {
	// each makes each row current in turn and visits it. It returns false if visit did, or the run failed.
	each(visit func() bool) bool
	// explain describes its inputs, and then itself.
	explain(analyze bool) []string
}

// compiled is the operators of a query.
type compiled struct {
	run          *Run
	root         operator
	columns      []*expr
	isCorrelated bool
	subqueries   []*compiled
}

func (q *compiled) rows(emit func(row []value.Value) bool) {
	if !q.run.alive() {
		return
	}
	q.root.each(func() bool {
		row := q.run.outputs(q.columns)
		return q.run.err == nil && emit(row)
	})
}

func (q *compiled) explain(analyze bool) []string {
	lines := q.root.explain(analyze)
	for _, inner := range q.subqueries {
		title := "SUBQUERY, once"
		if inner.isCorrelated {
			title = "SUBQUERY, for each row"
		}
		lines = append(lines, nested(title, inner.explain(analyze))...)
	}
	return lines
}

func nested(title string, lines []string) []string {
	out := []string{title}
	for _, line := range lines {
		out = append(out, "  "+line)
	}
	return out
}

// compiler makes the operators and closures of one run.
type compiler struct {
	run     *Run
	cursors map[*plan.Row]*cursor
	columns map[*plan.Column]*expr
	exprs   map[*plan.Expr]*expr
	queries map[*plan.Query]*compiled
	// current is the query that is being compiled.
	current *compiled
}

func newCompiler(r *Run) *compiler {
	return &compiler{r, map[*plan.Row]*cursor{}, map[*plan.Column]*expr{}, map[*plan.Expr]*expr{}, map[*plan.Query]*compiled{}, &compiled{}}
}

func (s *compiler) query(q *plan.Query) *compiled {
	if s.queries[q] != nil {
		return s.queries[q]
	}
	out, around := &compiled{run: s.run, isCorrelated: len(q.Outer) > 0}, s.current
	s.queries[q], s.current = out, out
	out.root, out.columns = s.operator(q.Root), s.columnsOf(q.Columns)
	s.current, around.subqueries = around, append(around.subqueries, out)
	return out
}

func (s *compiler) operator(n plan.Node) operator {
	switch n := n.(type) {
	case *plan.Scan:
		return s.scan(n)
	case *plan.Values:
		return s.values(n)
	case *plan.Filter:
		return &filter{s.operator(n.Input), s.compileAll(n.Conditions)}
	case *plan.Project:
		return &project{s.operator(n.Input), s.maker(n.Row, 0)}
	case *plan.Join:
		return s.join(n)
	case *plan.Lookup:
		return s.lookup(n)
	case *plan.Aggregate:
		return s.grouping(n)
	case *plan.Windows:
		return s.windows(n)
	case *plan.Distinct:
		return &distinct{s.run, s.operator(n.Input), s.compileAll(n.Keys)}
	case *plan.Sort:
		return s.sort(n)
	case *plan.Limit:
		return &limit{s.operator(n.Input), s.bounds(n)}
	case *plan.Set:
		return s.setOperation(n)
	case *plan.Recursive:
		return s.recursion(n)
	}
	panic("the plan has a node that its rewrites should have replaced")
}
