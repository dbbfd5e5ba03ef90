package exec

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/text/sqltoken"
	"github.com/ansdb/ansdb/query/internal/plan"
)

// scan reads a table.
type scan struct {
	run           *Run
	table         *table.Table
	row           *plan.Row
	cursor        *cursor
	args          []*expr
	times, before *times
	conditions    []*expr
	hints         []hint
	reverse       bool
	// sessions is matchingSessions, worked out once.
	sessions func() ([]string, bool)

	hasRun bool
	// read and matched are for EXPLAIN ANALYZE.
	read, matched int64
}

func (s *compiler) scan(n *plan.Scan) *scan {
	src := &scan{
		run: s.run, table: n.Table, row: n.Row, cursor: s.cursor(n.Row), args: s.arguments(n),
		times: s.times(&n.Times, n.Timed), before: s.times(n.Before, n.Timed), conditions: s.compileAll(n.Conditions), reverse: n.Reverse,
	}
	src.hints, src.sessions = src.usable(src.conditions), sync.OnceValues(src.matchingSessions)
	return src
}

func (src *scan) each(visit func() bool) bool { return src.search(src.hints, visit) }

// search is each with other hints.
func (src *scan) search(hints []hint, visit func() bool) bool {
	memory := budget{run: src.run}
	defer memory.release()
	isFirst := !src.hasRun
	src.hasRun = true
	for i, request := range src.requests(hints) {
		request.Charge = func(bytes int64) error {
			memory.charge(bytes)
			src.run.alive()
			return src.run.err
		}
		if isFirst && i == 0 {
			src.noteLateRecords(request)
		}
		for row, err := range src.table.Scan(request) {
			src.run.fail(err)
			if !src.run.alive() {
				return false
			}
			src.cursor.row = row
			if !holds(src.conditions) {
				continue
			}
			src.matched++
			if !visit() {
				return false
			}
		}
	}
	if isFirst && src.matched == 0 {
		src.notePrefix()
	}
	return src.run.err == nil
}

// notePrefix tells the user that "session = 'prefix'" wants a whole name, as commands don't.
func (src *scan) notePrefix() {
	i := slices.IndexFunc(src.hints, func(h hint) bool {
		return (h.op == "=" || h.op == "IN") && h.isConstant && h.left.column.Stored.Name == "session"
	})
	if i < 0 {
		return
	}
	names, err := streams.SessionNames(src.run.View)
	src.run.fail(err)
	for _, prefix := range textsOf(src.hints[i].values()) {
		longer := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, prefix) })
		if prefix != "" && longer >= 0 && !slices.Contains(names, prefix) {
			src.run.note("no session is called %s, but %s begins so: write session LIKE %s", sqltoken.Quote(prefix), sqltoken.Quote(names[longer]), sqltoken.Quote(prefix+"%"))
			return
		}
	}
}

func (src *scan) explain(analyze bool) []string { return []string{src.describe(src.hints, analyze)} }

func (src *scan) describe(hints []hint, analyze bool) string {
	if analyze {
		return fmt.Sprintf("%s: read %d, kept %d", src.describe(hints, false), src.read, src.matched)
	}
	var columns, open []string
	for _, h := range hints {
		if name := h.left.column.Stored.Name; !h.isConstant {
			columns, open = append(columns, name), append(open, name+" "+h.op+" ?")
		}
	}
	switch {
	case len(open) > 0:
		return fmt.Sprintf("SEARCH %s USING INDEX %s (%s)", src.table.Name, columns[0], strings.Join(open, ", "))
	case !src.times.constant:
		return "SEARCH " + src.table.Name + " as of ?"
	case src.table.Explain == nil || slices.ContainsFunc(src.args, func(arg *expr) bool { return !arg.constant }):
		return "CALL " + src.table.Name
	}
	requests := src.requests(hints)
	switch {
	case len(requests) == 0:
		return "SKIP " + src.table.Name + ", since the period is empty"
	case len(requests) > 1:
		return fmt.Sprintf("SEARCH %s USING INDEX seq (%d ranges)", src.table.Name, len(requests))
	case src.reverse:
		return src.table.Explain(requests[0]) + ", backwards"
	}
	return src.table.Explain(requests[0])
}
