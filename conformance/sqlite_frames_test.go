package conformance

import (
	"slices"
	"strings"
)

var (
	// These give rows that tie in the window's order the same value, unless the frame counts rows.
	peerFunctions  = []string{"rank()", "dense_rank()"}
	frameFunctions = []string{"count(*)", "count({any})", "sum({int})", "min({int})", "max({int})"}
	// These need an order in which only equal rows tie.
	positionFunctions = []string{
		"row_number()", "ntile(3)", "lag({int})", "lead({int})", "lag({int}, 2, {int})", "lead({int}, 0)", "lead({int}, 3, -1)",
		"first_value({int})", "last_value({int})", "nth_value({int}, 2)",
	}
	// frameBounds are in order. A frame may not end at a kind of bound that precedes its start's.
	frameBounds = [][]string{
		{"UNBOUNDED PRECEDING"}, {"0 PRECEDING", "1 PRECEDING", "3 PRECEDING"}, {"CURRENT ROW"},
		{"0 FOLLOWING", "1 FOLLOWING", "2 FOLLOWING"}, {"UNBOUNDED FOLLOWING"},
	}
)

// window has one named window, and a second whose values don't depend on the order of ties.
func (g *generator) window(depth int) string {
	from, alias := g.derived(depth)
	in := columnsOf(alias)
	functions, s := slices.Concat(peerFunctions, frameFunctions), alias+".s"
	definition := g.pick("", g.fill("PARTITION BY {text} ", in, 0), g.fill("PARTITION BY {int} % 2, {any} IS NULL ", in, 0))
	switch g.random.IntN(5) {
	case 0:
		definition += g.pick("", "ORDER BY "+alias+".m"+g.direction())
	case 1, 2:
		definition += "ORDER BY " + g.pick(in[integer]...) + g.direction() + g.frame(g.pick("RANGE", "RANGE", "GROUPS"))
	default:
		columns := slices.Concat(in[:]...)
		var keys []string
		for _, i := range g.random.Perm(len(columns)) {
			keys = append(keys, columns[i]+g.direction())
		}
		definition += "ORDER BY " + strings.Join(keys, ", ") + g.pick("", g.frame("ROWS"), g.frame("ROWS"), g.frame("GROUPS"))
		functions = slices.Concat(frameFunctions, positionFunctions)
		s = g.pick(s, "group_concat(nullif("+s+", ''), '-') OVER w")
	}
	call := g.pick(functions...)
	if slices.Contains(frameFunctions, call) {
		call += g.aggregateFilter(in)
	}
	other := g.pick("{any}", "max({any}) OVER w", "min({any}) OVER (PARTITION BY {int})", "rank() OVER (ORDER BY {any} DESC)",
		"CAST(avg({int}) OVER w * 64 AS INTEGER) + 0", "CAST(percent_rank() OVER w * 64 AS INTEGER) + 0", "CAST(cume_dist() OVER w * 64 AS INTEGER) + 0")
	return "SELECT " + g.fill(selectList("{int}", call+" OVER w", s, other), in, 0) + " FROM " + from + g.where(in, 0) + " WINDOW w AS (" + definition + ")"
}

func (g *generator) frame(unit string) string {
	start := g.random.IntN(len(frameBounds) - 1)
	end := max(start, 1+g.random.IntN(len(frameBounds)-1))
	bounds := "BETWEEN " + g.pick(frameBounds[start]...) + " AND " + g.pick(frameBounds[end]...)
	if g.oneIn(6) {
		bounds = g.pick("UNBOUNDED PRECEDING", "2 PRECEDING", "CURRENT ROW")
	}
	return " " + unit + " " + bounds + g.pick("", "", "", " EXCLUDE NO OTHERS", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES")
}
