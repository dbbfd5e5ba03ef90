package exec

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// maxSources is the number of bits in reads.sources.
const maxSources = 64

// source is one table in a query's FROM. Tables are joined in the order written.
type source struct {
	run   *Run
	name  string
	table *table.Table
	// query is the subquery, if it is one.
	query *Plan
	bit   uint64
	left  bool
	// used marks the columns that the query reads.
	used []bool

	times, before *times
	// conditions decide whether a row matches. after holds those of WHERE on a
	// left-joined table, which also see the row of NULLs.
	conditions, after []*expr
	reverse           bool

	// perRow says that the table is scanned for each row of those before it.
	// Otherwise it is scanned once, and if it is not the first, hashed on keys.
	perRow bool
	keys   []hint

	// row is the current row, or nil for a row of NULLs.
	row table.Row
	// read and matched are for EXPLAIN ANALYZE.
	read, matched int64
	noted         bool
}

func (p *Plan) addSource(from *syntax.Source) {
	src := &source{run: p.run, name: from.Alias, bit: 1 << len(p.sources), left: from.Left}
	if from.Query != nil {
		src.query = p.run.plan(from.Query, p.parent)
		src.table, p.correlated = src.query.asTable(), p.correlated || src.query.correlated
		if src.name == "" {
			src.name = fmt.Sprint("subquery", len(p.sources)+1)
		}
	} else if src.table = projection.Table(from.Table); src.table == nil {
		var names []string
		for _, t := range projection.Tables() {
			names = append(names, t.Name)
		}
		p.run.mistake(from.Offset, "there is no table %.60s%s", from.Table, hintOrList(from.Table, names))
		return
	} else if src.name == "" {
		src.name = src.table.Name
	}
	if len(p.sources) == maxSources {
		p.run.mistake(from.Offset, "the query joins more tables than the limit of %d", maxSources)
	} else if slices.ContainsFunc(p.sources, func(other *source) bool { return strings.EqualFold(other.name, src.name) }) {
		p.run.mistake(from.Offset, "two tables here are called %s: give one an alias", src.name)
	}
	if src.times = p.compileTimes(from.Times, src.table); from.Before != nil {
		src.before, src.table = p.compileTimes(*from.Before, src.table), table.Diff(src.table)
	}
	src.used = make([]bool, len(src.table.Columns))
	if p.sources = append(p.sources, src); from.Left {
		p.addConditions(from.On, src)
	} else {
		p.addConditions(from.On, nil)
	}
}

// asTable lets a query be selected from.
func (p *Plan) asTable() *table.Table {
	t := &table.Table{Name: "the subquery"}
	for i, name := range p.Columns {
		c := table.Column{Name: name, Type: p.outputs[i].kind}
		if p.outputs[i].raw != nil {
			c.Type = value.JSON
		}
		t.Columns = append(t.Columns, c)
	}
	t.Scan = func(*table.Request) table.Rows {
		return func(yield func(table.Row, error) bool) {
			p.Each(func(row []value.Value) bool { return yield(table.Values(row), nil) })
		}
	}
	return t
}

// addConditions splits a condition at each AND. Each part goes to leftJoin, if
// it is that one's ON, and otherwise to the first table at which it can be decided.
func (p *Plan) addConditions(e *syntax.Expr, leftJoin *source) {
	if e == nil {
		return
	}
	if e.Op == syntax.And {
		for _, term := range e.Args {
			p.addConditions(term, leftJoin)
		}
		return
	}
	condition := p.compile(e)
	if len(p.sources) == 0 {
		p.gate = append(p.gate, condition)
		return
	}
	switch src := p.sources[max(bits.Len64(condition.reads.sources)-1, 0)]; {
	case leftJoin != nil:
		leftJoin.conditions = append(leftJoin.conditions, condition)
	case src.left:
		src.after = append(src.after, condition)
	default:
		src.conditions = append(src.conditions, condition)
	}
}

func (src *source) chooseStrategy() {
	src.perRow = src.times.reads != 0
	for _, condition := range src.conditions {
		for _, h := range condition.hints {
			if h.op != "=" || h.left.reads.sources != src.bit || h.rightReads.sources == 0 || h.rightReads.sources >= src.bit {
				continue
			}
			src.keys = append(src.keys, h)
			// A seek for each row beats hashing the whole ledger.
			if name := src.indexedColumn(h.left); src.table.BySeq && (name == "seq" || name == "id") {
				src.perRow = true
			}
		}
	}
}

func (src *source) indexedColumn(e *expr) string {
	if e.column.source != src || !src.table.Columns[e.column.index].Indexed {
		return ""
	}
	return src.table.Columns[e.column.index].Name
}

func holds(conditions []*expr) bool {
	for _, condition := range conditions {
		if !condition.eval().True() {
			return false
		}
	}
	return true
}

// scan sets each row in turn, and visits those that meet the conditions.
func (src *source) scan(conditions []*expr, visit func() bool) bool {
	memory := budget{run: src.run}
	defer memory.release()
	request, possible := src.request(src.usableHints())
	if !possible {
		return src.run.err == nil
	}
	request.Charge = func(bytes int64) error {
		memory.charge(bytes)
		src.run.alive()
		return src.run.err
	}
	src.noteLateRecords(request)
	for row, err := range src.table.Scan(request) {
		if src.run.fail(err); !src.run.alive() {
			return false
		}
		if src.row = row; holds(conditions) && !visit() {
			return false
		}
	}
	return src.run.err == nil
}
