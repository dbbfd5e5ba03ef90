package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/query/internal/syntax"
)

// selection binds one SELECT in its own scope, with the ORDER BY and LIMIT of tail.
func (s *scope) selection(t *syntax.Select, tail *syntax.Query) *Query {
	limit, root := s.parent.limit(tail), oneRow()
	if t.From != nil {
		root = s.from(t.From)
	}
	items := s.expand(t.Items)
	s.aliases, s.named = items, t.Windows
	root = filtered(root, terms(s.bind(t.Where)))
	var keys []*Expr
	for _, key := range t.GroupBy {
		keys = append(keys, s.key(key, false))
	}

	s.takesAggregates, s.takesWindows = true, true
	result := &Row{}
	for i, name := range s.nameColumns(items) {
		result.add(name, s.bindItem(&items[i]))
	}
	s.takesWindows = false
	having := s.bind(t.Having)
	s.takesWindows = true
	qualify := s.bind(t.Qualify)
	var order []Order
	for _, o := range tail.OrderBy {
		order = append(order, Order{s.key(o.Expr, true), o.Desc, o.NullsFirst})
	}
	var on []*Expr
	for _, key := range t.DistinctOn {
		on = append(on, s.key(key, true))
	}

	s.isGrouped = keys != nil || having != nil || len(s.aggregates.Columns) > 0
	if s.isGrouped {
		s.sampleUses()
		root = filtered(&Aggregate{Input: root, Row: s.aggregates, Keys: keys}, terms(having))
	}
	if len(s.windows.Columns) > 0 {
		root = &Windows{Input: root, Row: s.windows}
	}
	columns := slices.Clone(result.Columns)
	return &Query{Root: finish(filtered(root, terms(qualify)), result, t.Distinct, on, order, limit), Columns: columns}
}

// finish adds the select list, DISTINCT, ORDER BY and LIMIT.
func finish(root Node, result *Row, distinct bool, on []*Expr, order []Order, limit *Limit) Node {
	// The select list comes last if it can, so that only the rows that are wanted have their bodies read.
	if !distinct && on == nil && (order == nil || limit != nil && limit.Count != nil) {
		if order != nil {
			root = &Sort{Input: root, Order: order}
		}
		return &Project{Input: limited(root, limit), Row: result}
	}
	root = &Project{Input: root, Row: result}
	if distinct {
		root = &Distinct{Input: root, Keys: refs(result.Columns)}
	}
	for i, o := range order {
		order[i].Expr = ref(result.add("", o.Expr), o.Expr.Offset)
	}
	if order != nil {
		root = &Sort{Input: root, Order: order}
	}
	for i, key := range on {
		on[i] = ref(result.add("", key), key.Offset)
	}
	if on != nil {
		root = &Distinct{Input: root, Keys: on, IsOn: true}
	}
	return limited(root, limit)
}

func filtered(n Node, conditions []*Expr) Node {
	if len(conditions) == 0 {
		return n
	}
	return &Filter{Input: n, Conditions: cheapFirst(conditions)}
}

// sampleUses makes each column that is read outside an aggregate a column of the group.
func (s *scope) sampleUses() {
	for _, use := range s.uses {
		sampled := *use
		*use = *ref(s.aggregates.add("", &sampled), use.Offset)
	}
}

// expand replaces each "*" by the columns that it stands for.
func (s *scope) expand(list []syntax.Item) (items []syntax.Item) {
	for _, item := range list {
		before := len(items)
		if item.Expr != nil {
			items = append(items, item)
		}
		for _, f := range s.fields {
			if item.Expr == nil && !f.isHidden && (item.Table == "" && !f.isMerged || item.Table != "" && strings.EqualFold(item.Table, f.table)) {
				name := &syntax.Expr{Op: syntax.Name, Offset: item.Offset, Path: []syntax.Step{{Name: f.name}}}
				s.starred[name] = f
				items = append(items, syntax.Item{Expr: name, Text: strings.TrimPrefix(f.table+"."+f.name, ".")})
			}
		}
		switch {
		case len(items) > maxColumns:
			s.mistake(item.Offset, "the query has more columns than the limit of %d", maxColumns)
			return nil
		case len(items) > before:
		case item.Table == "":
			s.mistake(item.Offset, "* needs a table: add FROM")
		default:
			s.mistake(item.Offset, "there is no table %.60s in FROM", item.Table)
		}
	}
	return items
}

// position reads a whole number as a place in a select list, from 0. After a mistake that is -1.
func (b *binder) position(e *syntax.Expr, columns int) (at int, isPosition bool) {
	n, err := strconv.Atoi(e.Text)
	if e.Op != syntax.Number || err != nil {
		return 0, false
	}
	if n < 1 || n > columns {
		b.mistake(e.Offset, "there is no column %s: the select list has %d", e.Text, columns)
		return -1, true
	}
	return n - 1, true
}

// key binds a term of GROUP BY or ORDER BY, where a number is a position in the select list.
// In ORDER BY an alias wins over a column of the same name.
func (s *scope) key(e *syntax.Expr, aliasFirst bool) *Expr {
	if at, isPosition := s.position(e, len(s.aliases)); isPosition && at >= 0 {
		return s.bindItem(&s.aliases[at])
	}
	if aliasFirst && e.Op == syntax.Name && len(e.Path) == 1 {
		if item := s.alias(e.Path[0].Name); item != nil {
			return s.bindItem(item)
		}
	}
	return s.bind(e)
}

// nameColumns names each result by its alias, its column, or its text. A name
// that is taken falls back on the text, and then on a number.
func (s *scope) nameColumns(items []syntax.Item) []string {
	names, taken := make([]string, len(items)), map[string]bool{}
	for i, item := range items {
		name := item.Alias
		if name == "" && item.Expr.Op == syntax.Name {
			if f, path := s.lookUp(item.Expr); f != nil && len(path) == 0 {
				name = f.name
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
