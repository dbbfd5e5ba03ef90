package conformance

import (
	"fmt"
	"slices"
	"strings"
)

// Every statement here has the same columns, so that any can be read by any other: the
// integers a and b, the text s, and m of mixed types. Its depth bounds its nesting.

// columnsOf is the scope of a statement that has that alias.
func columnsOf(alias string) scope {
	return scope{integer: {alias + ".a", alias + ".b"}, text: {alias + ".s"}, mixed: {alias + ".m"}}
}

func selectList(a, b, s, m string) string {
	return fmt.Sprintf("%s AS a, %s AS b, %s AS s, %s AS m", a, b, s, m)
}

// statement writes a query that may be read by another.
func (g *generator) statement(depth int) string {
	if depth <= 0 {
		return g.table()
	}
	writers := []func(int) string{g.filter, g.join, g.joinUsing, g.group, g.setOperation, g.window, g.with, g.recursive}
	sql := writers[g.random.IntN(len(writers))](depth - 1)
	if g.oneIn(5) {
		return "SELECT * FROM (" + sql + ")" + g.orderAndLimit()
	}
	return sql
}

func (g *generator) table() string {
	switch g.random.IntN(8) {
	case 0:
		return "SELECT " + selectList("column1", "column2", "column3", "column4") + " FROM (" + g.values() + ")"
	case 1, 2:
		return "SELECT " + selectList("seq", "body.b", g.pick("session", "agent", "subject", "kind"), "body.m") + " FROM events"
	}
	return "SELECT " + selectList("body.a", "body.b", "body.s", "body.m") + " FROM events WHERE kind = " + g.pick("'t0'", "'t1'", "'t1'", "'t1'", "'t2'", "'t2'", "'t2'", "'t3'")
}

func (g *generator) values() string {
	rows := make([]string, 1+g.random.IntN(4))
	for i := range rows {
		rows[i] = fmt.Sprintf("(%s, %s, %s, %s)", g.literal(integer), g.literal(integer), g.literal(text), g.literal(mixed))
	}
	return "VALUES " + strings.Join(rows, ", ")
}

// derived writes a subquery or the name of a CTE, and returns its alias too.
func (g *generator) derived(depth int) (source, alias string) {
	alias = g.newName("x")
	if len(g.ctes) > 0 && !g.oneIn(3) {
		return g.pick(g.ctes...) + " " + alias, alias
	}
	return "(" + g.statement(depth) + ") " + alias, alias
}

// source is like derived, but may be the table of events itself, with its indexed columns.
func (g *generator) source(depth int) (string, scope) {
	if depth <= 0 && g.oneIn(3) {
		e := g.newName("e")
		return "events " + e, scope{
			integer: {e + ".seq", e + ".seq", e + ".body.a"},
			text:    {e + ".kind", e + ".agent", e + ".session", e + ".subject"},
			mixed:   {e + ".body.m", e + ".seq", e + ".session"},
		}
	}
	source, alias := g.derived(depth)
	return source, columnsOf(alias)
}

func (g *generator) where(in scope, depth int) string {
	if g.outer != nil && g.oneIn(2) {
		return " WHERE " + g.link(*g.outer, in, 0)
	}
	switch g.random.IntN(4) {
	case 0:
		return ""
	case 1:
		return " WHERE " + g.condition(in, depth) + " AND " + g.condition(in, 0)
	}
	return " WHERE " + g.condition(in, depth)
}

func (g *generator) orderAndLimit() string {
	var keys []string
	for _, i := range g.random.Perm(4) {
		keys = append(keys, fmt.Sprint(i+1, g.direction()))
	}
	return " ORDER BY " + strings.Join(keys, ", ") + g.pick("", " LIMIT 1", " LIMIT 5", " LIMIT 4 OFFSET 2")
}

func (g *generator) selectFrom(from string, in scope, depth int) string {
	return g.pick("SELECT ", "SELECT ", "SELECT DISTINCT ") + g.fill(selectList("{int}", "{int}", "{text}", "{any}"), in, depth) + " FROM " + from + g.where(in, depth+1)
}

func (g *generator) filter(depth int) string {
	from, in := g.source(depth)
	return g.selectFrom(from, in, g.random.IntN(3))
}

func (g *generator) joinKind() string {
	return g.pick(" JOIN ", " INNER JOIN ", " LEFT JOIN ", " LEFT OUTER JOIN ", " RIGHT JOIN ", " FULL JOIN ")
}

// join has two or three sources. Only the first is deep, which keeps the result small.
func (g *generator) join(depth int) string {
	from, in := g.source(depth)
	right, added := g.source(0)
	switch g.random.IntN(4) {
	case 0:
		right, added = g.joinTo(right, added)
		from += g.joinKind() + "(" + right + ") ON " + g.link(in, added, 0)
	case 1:
		from += g.pick(", ", " CROSS JOIN ") + right
	default:
		from += g.joinKind() + right + " ON " + g.link(in, added, g.random.IntN(2))
		if g.oneIn(2) {
			from, added = g.joinTo(from, in.and(added))
		}
	}
	return g.selectFrom(from, in.and(added), g.random.IntN(2))
}

func (g *generator) joinTo(from string, in scope) (string, scope) {
	right, added := g.source(0)
	return from + g.joinKind() + right + " ON " + g.link(in, added, 0), in.and(added)
}

// joinUsing reads the merged columns by their bare names, and each side's by its alias.
func (g *generator) joinUsing(depth int) string {
	from, alias := g.derived(depth)
	in, using := columnsOf(alias), g.pick("a", "b", "a, s", "b, m")
	for range 1 + g.random.IntN(2) {
		right, alias := g.derived(0)
		from += g.joinKind() + right + " USING (" + using + ")"
		in = in.and(columnsOf(alias))
	}
	types := map[string]valueType{"a": integer, "b": integer, "s": text, "m": mixed}
	for column := range strings.SplitSeq(using, ", ") {
		in[types[column]] = append(in[types[column]], column, column)
	}
	return "SELECT " + g.fill(selectList("{int}", "{int}", "{text}", "{any}"), in, 0) + " FROM " + from + g.where(in, 0)
}

func (g *generator) aggregate(t valueType, in scope) string {
	column := g.pick(in[t]...)
	call := g.fill(strings.ReplaceAll(g.pick(aggregateTemplates[t]...), "{column}", column), in, 0)
	if t == text && g.oneIn(2) {
		call = fmt.Sprintf("%s(%s, '-' ORDER BY %s%s, %s%s)", g.pick("group_concat", "string_agg"), column, g.pick(in[integer]...), g.direction(), column, g.direction())
	}
	return call + g.aggregateFilter(in)
}

func (g *generator) aggregateFilter(in scope) string {
	if g.oneIn(4) {
		return " FILTER (WHERE " + g.condition(in, 0) + ")"
	}
	return ""
}

func (g *generator) group(depth int) string {
	from, in := g.source(depth)
	if g.oneIn(4) {
		from, in = g.joinTo(from, in)
	}
	a, s := g.aggregate(integer, in), g.aggregate(text, in)
	var keys []string
	if !g.oneIn(3) {
		a = g.pick(in[integer]...)
		keys = append(keys, a)
	}
	if g.oneIn(3) {
		s = g.pick(in[text]...)
		keys = append(keys, s)
	}
	sql := "SELECT " + selectList(a, g.aggregate(integer, in), s, g.aggregate(mixed, in)) + " FROM " + from + g.where(in, 1)
	if len(keys) > 0 {
		sql += " GROUP BY " + strings.Join(keys, ", ")
	}
	if g.oneIn(3) {
		sql += " HAVING " + g.condition(scope{integer: {a, g.aggregate(integer, in)}, text: {s}, mixed: {g.aggregate(mixed, in)}}, 0)
	}
	return sql
}

func (g *generator) setOperation(depth int) string {
	// Constant columns make equal rows likely.
	list := g.pick("*", selectList("a", "0", "''", "NULL"), selectList("b", "1", "s", "1"), selectList("0", "0", "NULL", "m"))
	first, _ := g.derived(depth)
	sql := "SELECT " + list + " FROM " + first
	for range 1 + g.random.IntN(3) {
		sql += g.pick(" UNION ", " UNION ALL ", " INTERSECT ", " EXCEPT ")
		if g.oneIn(8) {
			sql += g.values()
			continue
		}
		source, alias := g.derived(0)
		sql += "SELECT " + list + " FROM " + source + g.where(columnsOf(alias), 0)
	}
	if !strings.Contains(sql, "VALUES") && g.oneIn(4) {
		sql += g.orderAndLimit()
	}
	return sql
}

// withCTE writes a WITH clause, and a statement that may read it any number of times.
func (g *generator) withCTE(name, definition string, write func() string) string {
	outer := g.ctes
	g.ctes = append(slices.Clip(outer), name)
	defer func() { g.ctes = outer }()
	return "WITH " + definition + write()
}

func (g *generator) with(depth int) string {
	name := g.newName("c")
	// The limit keeps a join of the CTE with itself small.
	body := g.table()
	if depth > 0 {
		body = "SELECT * FROM (" + g.statement(depth) + ") ORDER BY 2, 1, 3, 4 LIMIT 12"
	}
	return g.withCTE(name, name+g.pick("", "(a, b, s, m)")+" AS ("+body+")", func() string {
		if g.oneIn(2) {
			return " SELECT * FROM (" + g.statement(1) + ")"
		}
		second := g.newName("c")
		return fmt.Sprintf(", %s AS (%s) SELECT * FROM %[1]s%[3]s", second, g.statement(1), g.where(columnsOf(second), 1))
	})
}

// recursive ends because b counts up to a bound, or because UNION meets no new row.
func (g *generator) recursive(depth int) string {
	name := g.newName("r")
	start, _ := g.derived(min(depth, 1))
	edges, edge := g.derived(0)
	step := g.pick(
		"UNION ALL SELECT r.a + r.b, r.b + 1, r.s || 'a', r.m FROM r WHERE r.b < 3",
		"UNION SELECT (r.a + 1) % 4, r.b, r.s, r.m FROM r",
		"UNION SELECT edge.b, 0, edge.s, r.m FROM r JOIN edges ON edge.a = r.a",
		"UNION ALL SELECT edge.b, r.b + 1, r.s, edge.m FROM edges, r WHERE edge.a = r.a AND r.b < 2",
		"UNION SELECT edge.a, r.b + 1, r.s, r.m FROM r LEFT JOIN edges ON edge.b = r.a WHERE r.b < 2",
		"UNION SELECT r.a + 1, r.b, r.s, r.m FROM r WHERE EXISTS (SELECT 1 FROM edges WHERE edge.a = r.a)",
	)
	step = strings.NewReplacer("edges", edges, "edge", edge, "r.", name+".", " r", " "+name).Replace(step)
	return fmt.Sprintf("WITH RECURSIVE %s(a, b, s, m) AS (SELECT a, 0, s, m FROM %s %s) SELECT * FROM %[1]s%[4]s", name, start, step, g.where(columnsOf(name), 1))
}

// correlated runs a whole statement for each row, which may read that row at any depth.
func (g *generator) correlated(depth int) string {
	from, outer := g.source(0)
	g.outer = &outer
	defer func() { g.outer = nil }()
	inner, alias := g.derived(max(depth, 1))
	in := columnsOf(alias)
	subquery := "(SELECT " + g.aggregate(mixed, in) + " FROM " + inner + g.where(in, 0) + ")"
	return "SELECT " + g.fill(selectList("{int}", "{int}", "{text}", subquery), outer, 0) + " FROM " + from
}

// bySeq takes the first or last events, in an order that a scan can give without sorting.
func (g *generator) bySeq(depth int) string {
	from, outer := g.source(0)
	in := scope{integer: {"e.seq"}, text: {"e.kind", "e.agent", "e.session", "e.subject"}, mixed: {"e.body.m"}}
	order := " ORDER BY e.seq" + g.direction() + " LIMIT "
	if g.oneIn(2) {
		return "SELECT e.seq, e.body.b, e.kind, e.body.m FROM events e" + g.where(in, depth) + order + g.pick("0", "3", "2 OFFSET 2")
	}
	nearest := "(SELECT e.seq FROM events e WHERE " + g.link(outer, in, depth) + order + "1)"
	return "SELECT " + g.fill(selectList("{int}", "{int}", "{text}", nearest), outer, 0) + " FROM " + from
}

// json is never read by an expression, since ansdb keeps JSON as a type where SQLite has text.
func (g *generator) json(depth int) string {
	from, in := g.source(min(depth, 1))
	m := g.pick(in[mixed]...)
	switch g.random.IntN(4) {
	case 0:
		return g.fill("SELECT json_array({int}, {text}, {any}), json_object('k', {any}, 'list', json_array({int})), json_array(), {int} FROM ", in, 1) + from
	case 1:
		return fmt.Sprintf("SELECT %s, count(*), json_group_array(%s ORDER BY %[2]s%s)%s, avg(%s) FROM %s GROUP BY 1",
			g.pick(in[text]...), m, g.direction(), g.aggregateFilter(in), g.pick(in[integer]...), from)
	case 2:
		return "SELECT j.key, j.value, j.type, " + m + " FROM " + from + g.fill(", json_each(json_array({int}, {text}, {any})) j", in, 0) + g.where(in, 0)
	}
	in = scope{integer: {"e.seq", "e.body.a"}, text: {"e.session", "j.type"}, mixed: {"j.value", "j.key"}}
	return "SELECT e.seq, j.key, j.value, j.type FROM events e" + g.pick(", json_each(e.body.list) j", " JOIN json_each(e.body, '$.list') j ON j.value > 0",
		" LEFT JOIN json_each(e.body.list) j ON j.value = e.body.a") + g.where(in, 1)
}
