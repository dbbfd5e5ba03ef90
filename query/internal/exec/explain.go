package exec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/value"
)

// Explain describes the plan, a step on each line. With analyze it first runs
// the query, and says how much each table read.
func (p *Plan) Explain(analyze bool) []string {
	if analyze {
		p.Each(func([]value.Value) bool { return true })
	}
	return p.explain(analyze)
}

func (p *Plan) explain(analyze bool) (lines []string) {
	nest := func(inner *Plan) {
		for _, line := range inner.explain(analyze) {
			lines = append(lines, "  "+line)
		}
	}
	for i, src := range p.sources {
		line := src.describeJoin(i) + src.describeScan()
		if analyze {
			line += fmt.Sprintf(": read %d, kept %d", src.read, src.matched)
		}
		if lines = append(lines, line); src.query != nil {
			nest(src.query)
		}
	}
	if len(p.sources) == 0 {
		lines = append(lines, "ONE ROW")
	}
	for _, inner := range p.subqueries {
		if inner.correlated {
			lines = append(lines, "SUBQUERY, for each row")
		} else {
			lines = append(lines, "SUBQUERY, once")
		}
		nest(inner)
	}
	if p.grouping != nil {
		lines = append(lines, "AGGREGATE in memory")
	}
	if p.distinct {
		lines = append(lines, "DISTINCT in memory")
	}
	switch {
	case p.order != nil && p.limit != nil:
		lines = append(lines, "SORT, keeping only the top rows")
	case p.order != nil:
		lines = append(lines, "SORT in memory")
	case p.limit != nil:
		lines = append(lines, "STOP at the limit")
	}
	return lines
}

func (src *source) describeJoin(position int) string {
	kind := "JOIN"
	if src.left {
		kind = "LEFT JOIN"
	}
	switch {
	case position == 0:
		return ""
	case src.perRow:
		return kind + " for each row: "
	case len(src.keys) > 0:
		return kind + " by hash: "
	}
	return kind + " with every row: "
}

func (src *source) describeScan() string {
	if src.query != nil {
		return "SCAN " + src.name
	}
	hints := src.usableHints()
	var columns, open []string
	for _, h := range hints {
		if name := src.indexedColumn(h.left); !h.rightConstant {
			columns, open = append(columns, name), append(open, name+" "+h.op+" ?")
		}
	}
	if len(open) > 0 {
		return fmt.Sprintf("SEARCH %s USING INDEX %s (%s)", src.table.Name, columns[0], strings.Join(open, ", "))
	} else if !src.times.constant {
		return "SEARCH " + src.table.Name + " as of ?"
	}
	request, possible := src.request(slices.Clip(hints))
	if !possible {
		return "SKIP " + src.table.Name + ", since the period is empty"
	} else if src.reverse {
		return src.table.Explain(request) + ", backwards"
	}
	return src.table.Explain(request)
}
