package conformance

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
)

// generator writes random queries whose answer SQL defines:
//
//   - A LIMIT, or a function that depends on the order of rows, orders by every column that it can show.
//   - No real is a whole number, so that DISTINCT never has to choose between 1 and 1.0.
//   - No text looks like a number, and a condition is never stored as a value.
type generator struct {
	random *rand.Rand
	names  int
	// ctes are the common table expressions that are in scope.
	ctes []string
	// outer has the columns of an outer query that a WHERE may read, or is nil.
	outer *scope
}

// valueType is what an expression may hold, besides null.
type valueType int

const (
	integer valueType = iota
	text
	mixed
)

// scope has the columns that an expression may read, for each type.
type scope [mixed + 1][]string

func (s scope) and(other scope) scope {
	for i := range s {
		s[i] = slices.Concat(s[i], other[i])
	}
	return s
}

func (g *generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func (g *generator) pick(choices ...string) string { return choices[g.random.IntN(len(choices))] }

func (g *generator) newName(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

var literals = scope{
	integer: {"NULL", "-1", "0", "1", "1", "2", "2", "3", "5"},
	text:    {"NULL", "''", "'a'", "'a'", "'ab'", "'b'", "'B'", "'t1'"},
	mixed:   {"NULL", "0", "1", "2", "1.5", "-0.5", "'a'", "'b'"},
}

func (g *generator) literal(t valueType) string { return g.pick(literals[t]...) }

// The templates are filled in by [generator.fill].
var (
	expressionTemplates = scope{
		integer: {
			"({int} + {int})", "({int} - {int})", "({int} * {1})", "({int} / {int})", "({int} % 3)", "abs({int})", "length({text})",
			"({int} & {int})", "({int} | {int} & {int})", "(~ {int})", "({int} << {1})", "({int} >> {1} + 1)",
			"coalesce({int}, {int})", "nullif({int}, {int})", "CASE WHEN {if} THEN {int} ELSE {int} END", "CASE {if} WHEN 1 THEN 1 WHEN 0 THEN 0 END",
		},
		text:  {"({text} || {text})", "upper({text})", "substr({text}, 1, 1)", "coalesce({text}, 'none')", "CASE WHEN {if} THEN {text} END"},
		mixed: {"{int}", "{text}", "coalesce({any}, {any})", "CASE WHEN {if} THEN {any} ELSE {any} END"},
	}
	comparisonTemplates = []string{
		"{int} {op} {int}", "{text} {op} {text}", "{any} {op} {any}", "{int} {op} {1}", "{1} {op} {int}", "{text} = {'a'}", "{text} {op} {'a'}",
		"{any} IS {not}NULL", "{int} IS {not}NULL", "{int} {not}BETWEEN {1} AND {int}", "{int} {not}IN ({1}, {1}, {int})", "{text} {not}IN ({'a'}, {'a'})",
		"({text} = {'a'} OR {text} = {'a'})", "({int} = {1} OR {int} > {1})", "{text} {not}LIKE 'a%'", "{text} {not}GLOB {glob}",
		"({int}, {text}) {op} ({int}, {text})", "({int}, {int}) {not}IN (VALUES ({1}, {1}), ({1}, {1}))", "({int}, {int}) BETWEEN ({1}, {1}) AND (3, {1})",
	}
	logicTemplates = []string{"({if} AND {if})", "({if} OR {if})", "NOT ({if})"}
	// An aggregate's first argument is a column, so that it belongs to the query that it stands in.
	aggregateTemplates = scope{
		integer: {"count(*)", "count({column})", "count(DISTINCT {column})", "sum({column})", "sum(DISTINCT {column})", "sum(ALL {column} * {int})", "min({column})", "max({column})"},
		text:    {"min({column})", "max({column})"},
		mixed:   {"min({column})", "max({column})", "count(DISTINCT {column})"},
	}
	placeholder = regexp.MustCompile(`\{[\w']+\}`)
)

// fill replaces a template's placeholders with expressions of at most that depth.
func (g *generator) fill(template string, in scope, depth int) string {
	return placeholder.ReplaceAllStringFunc(template, func(name string) string {
		switch name {
		case "{int}":
			return g.expression(integer, in, depth)
		case "{text}":
			return g.expression(text, in, depth)
		case "{any}":
			return g.expression(mixed, in, depth)
		case "{if}":
			return "(" + g.condition(in, depth) + ")"
		case "{1}":
			return g.literal(integer)
		case "{'a'}":
			return g.literal(text)
		case "{op}":
			return g.pick("=", "=", "<>", "<", "<=", ">", ">=", "IS", "IS NOT")
		case "{not}":
			return g.pick("", "", "NOT ")
		case "{glob}":
			return g.pick("'a*'", "'?'", "'[a-b]*'", "'*[^a]'", "'B'", "'*'")
		}
		panic("no such placeholder: " + name)
	})
}

// expression writes a column if depth is 0.
func (g *generator) expression(t valueType, in scope, depth int) string {
	switch {
	case depth <= 0 || g.oneIn(2):
		return g.pick(in[t]...)
	case g.oneIn(8):
		return g.literal(t)
	case g.oneIn(5):
		return g.scalarSubquery(t, in, depth-1)
	}
	return g.fill(g.pick(expressionTemplates[t]...), in, depth-1)
}

func (g *generator) condition(in scope, depth int) string {
	switch {
	case depth > 0 && g.oneIn(3):
		return g.fill(g.pick(logicTemplates...), in, depth-1)
	case depth > 0 && g.oneIn(4):
		return g.subqueryCondition(in, depth-1)
	}
	return g.fill(g.pick(comparisonTemplates...), in, depth-1)
}

// equality writes a condition by which two sides can be hashed.
func (g *generator) equality(left, right scope) string {
	t := valueType(g.random.IntN(len(left)))
	return g.pick(left[t]...) + g.pick(" = ", " = ", " = ", " IS ") + g.pick(right[t]...)
}

// link writes a condition between two sides, most often with an equality.
func (g *generator) link(left, right scope, depth int) string {
	switch g.random.IntN(6) {
	case 0, 1:
		return g.equality(left, right)
	case 2:
		return g.equality(left, right) + g.pick(" AND ", " OR ") + g.equality(right, left)
	case 3, 4:
		return g.equality(right, left) + " AND " + g.condition(left.and(right), depth)
	}
	return g.condition(left.and(right), depth)
}

// subqueryFrom writes the FROM and WHERE of a subquery, which most often reads the outer row.
func (g *generator) subqueryFrom(outer scope, depth int) (string, scope) {
	source, inner := g.source(0)
	if g.oneIn(5) {
		return " FROM " + source + g.where(inner, depth), inner
	}
	return " FROM " + source + " WHERE " + g.link(outer, inner, depth), inner
}

func (g *generator) scalarSubquery(t valueType, outer scope, depth int) string {
	from, inner := g.subqueryFrom(outer, depth)
	if g.oneIn(3) {
		return "(SELECT " + g.pick(inner[t]...) + from + " ORDER BY 1" + g.direction() + " LIMIT 1" + g.pick("", " OFFSET 1") + ")"
	}
	return "(SELECT " + g.aggregate(t, inner) + from + ")"
}

func (g *generator) subqueryCondition(outer scope, depth int) string {
	from, inner := g.subqueryFrom(outer, depth)
	forms := [][2]string{
		{"{not}EXISTS", "1"}, {"{int} {not}IN", "{int}"}, {"{text} {not}IN", "{text}"}, {"{any} {not}IN", "{any}"},
		{"({int}, {text}) {not}IN", "{int}, {text}"}, {"({int}, {int}) {op}", "min({int}), count(*)"},
	}
	form := forms[g.random.IntN(len(forms))]
	return g.fill(form[0], outer, 0) + " (SELECT " + g.fill(form[1], inner, 0) + from + ")"
}

func (g *generator) direction() string {
	return g.pick("", "", " DESC") + g.pick("", "", "", " NULLS FIRST", " NULLS LAST")
}
