package exec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// maxColumns is SQLite's limit too.
const maxColumns = 2000

// Plan is a compiled SELECT.
type Plan struct {
	*scope
	// Columns names the result's columns. No two are the same.
	Columns []string

	outputs []*expr
	// gate holds the conditions of a query that has no table.
	gate          []*expr
	grouping      *grouping
	having        *expr
	distinct      bool
	order         []sortKey
	limit, offset *expr
}

type sortKey struct {
	*expr
	desc, nullsFirst bool
}

// Plan compiles a query.
func (r *Run) Plan(q *syntax.Select) (*Plan, error) {
	p := r.plan(q, nil)
	return p, r.err
}

func (r *Run) plan(q *syntax.Select, parent *scope) *Plan {
	r.nodes += planNodes
	p := &Plan{scope: &scope{run: r, parent: parent}, distinct: q.Distinct}
	p.limit, p.offset = p.optional(q.Limit), p.optional(q.Offset)
	for _, from := range q.From {
		if r.err == nil {
			p.addSource(from)
		}
	}
	items := p.expand(q.Items)
	p.aliases = items
	p.addConditions(q.Where, nil)
	if len(q.GroupBy) > 0 || q.Having != nil || slices.ContainsFunc(items, func(i syntax.Item) bool { return hasAggregate(i.Expr) }) ||
		slices.ContainsFunc(q.OrderBy, func(o syntax.Order) bool { return hasAggregate(o.Expr) }) {
		p.grouping = &grouping{picker: -1}
		for _, key := range q.GroupBy {
			p.grouping.keys = append(p.grouping.keys, p.term(key, false))
		}
		p.groups = p.grouping
	}
	for i := range items {
		p.outputs = append(p.outputs, p.compileItem(&items[i]))
	}
	p.Columns = p.nameColumns(items)
	p.having = p.optional(q.Having)
	for _, o := range q.OrderBy {
		p.order = append(p.order, sortKey{p.term(o.Expr, true), o.Desc, o.NullsFirst})
	}
	for _, src := range p.sources {
		src.chooseStrategy()
	}
	p.useScanOrder()
	return p
}

func (s *scope) optional(e *syntax.Expr) *expr {
	if e == nil {
		return nil
	}
	return s.compile(e)
}

// expand replaces each "*" by the columns that it stands for.
func (p *Plan) expand(list []syntax.Item) (items []syntax.Item) {
	for _, item := range list {
		before := len(items)
		if item.Expr != nil {
			items = append(items, item)
		}
		for _, src := range p.sources {
			for _, c := range src.table.Columns {
				if item.Expr == nil && !c.Hidden && (item.Table == "" || strings.EqualFold(item.Table, src.name)) {
					path := []syntax.Step{{Name: src.name}, {Name: c.Name}}
					items = append(items, syntax.Item{Expr: &syntax.Expr{Op: syntax.Name, Offset: item.Offset, Path: path}, Text: src.name + "." + c.Name})
				}
			}
		}
		switch {
		case len(items) > maxColumns:
			p.run.mistake(item.Offset, "the query has more columns than the limit of %d", maxColumns)
			return nil
		case len(items) > before:
		case item.Table == "":
			p.run.mistake(item.Offset, "* needs a table: add FROM")
		default:
			p.run.mistake(item.Offset, "there is no table %.60s in FROM", item.Table)
		}
	}
	return items
}

// term compiles a term of GROUP BY or ORDER BY, where a number is a position in
// the select list. In ORDER BY an alias wins over a column of the same name.
func (p *Plan) term(e *syntax.Expr, aliasFirst bool) *expr {
	if position, _ := value.ParseNumber(e.Text); e.Op == syntax.Number && position.Kind() == value.Int {
		if position.Int() < 1 || position.Int() > int64(len(p.aliases)) {
			return p.run.mistake(e.Offset, "there is no column %s: the select list has %d", e.Text, len(p.aliases))
		}
		return p.compileItem(&p.aliases[position.Int()-1])
	}
	if aliasFirst && e.Op == syntax.Name && len(e.Path) == 1 {
		if item := p.alias(e.Path[0].Name); item != nil {
			return p.compileItem(item)
		}
	}
	return p.compile(e)
}

// nameColumns names each result by its alias, its column, or its text. A name
// that is taken falls back on the text, and then on a number.
func (p *Plan) nameColumns(items []syntax.Item) []string {
	names, taken := make([]string, len(items)), map[string]bool{}
	for i, item := range items {
		name := item.Alias
		if name == "" && item.Expr.Op == syntax.Name {
			if ref, path, found := p.lookUp(item.Expr); found && len(path) == 0 {
				name = ref.source.table.Columns[ref.index].Name
			}
		}
		if name == "" || item.Alias == "" && taken[strings.ToLower(name)] {
			name = item.Text
		}
		names[i] = name
		for n := 2; taken[strings.ToLower(names[i])]; n++ {
			names[i] = fmt.Sprint(name, "_", n)
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}

// useScanOrder drops an ORDER BY that the first table's scan gives by itself.
func (p *Plan) useScanOrder() {
	if len(p.order) == 0 || len(p.sources) == 0 || len(p.order) > 1 && len(p.sources) > 1 {
		return
	}
	if first := p.sources[0]; first.table.BySeq && p.order[0].column == (columnRef{first, first.table.Column("seq")}) {
		first.reverse, p.order = p.order[0].desc, nil
	}
}
