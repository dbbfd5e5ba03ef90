package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/query"
)

const toolsFromBodies = "SELECT body ->> 'tool', count(*) FROM events WHERE kind = 'tool.call' GROUP BY 1"

// question is one query in both dialects. Its number makes each round ask about
// other rows, so that no cache holds the answer.
type question struct {
	name   string
	rounds int
	target float64
	// listsEvents says that each row is one event, so that no other should be read.
	listsEvents bool
	sql         func(n int) (ours, theirs string)
}

func (c *contenders) questions() []question {
	pick := func(n int) *ansdb.Entry { return &c.corpus[(n+1)*104_729%len(c.corpus)] }
	same := func(format string, args ...any) (string, string) { return fmt.Sprintf(format, args...), "" }
	return []question{
		{"GROUP BY over a kind, in tool_calls", 1, 1, false, func(int) (string, string) {
			return "SELECT tool, count(*) FROM tool_calls GROUP BY tool", toolsFromBodies
		}},
		{"GROUP BY over a kind, from bodies", 1, 2, false, func(int) (string, string) { return toolsFromBodies, "" }},
		{"one session's calls and outcomes", 21, 1, false, func(n int) (string, string) {
			return fmt.Sprintf("SELECT seq, time, tool, outcome FROM tool_calls WHERE session = '%s'", pick(n+1000).Session),
				fmt.Sprintf(`SELECT min(seq), min(time), max(body ->> 'tool'), max(body ->> 'outcome') FROM events INDEXED BY by_stream
					WHERE session = '%s' AND kind IN ('tool.call', 'tool.result') GROUP BY body ->> 'call_id' ORDER BY 1`, pick(n+1000).Session)
		}},
		{"one session's events, with bodies", 21, 1, true, func(n int) (string, string) {
			return same("SELECT seq, kind, body FROM events WHERE session = '%s'", pick(n).Session)
		}},
		{"ten minutes' events", 21, 0, true, func(n int) (string, string) {
			from := pick(n).ValidFrom
			to, sql := from.Add(10*time.Minute), "SELECT seq, kind, body FROM events WHERE time >= %v AND time < %v"
			return fmt.Sprintf(sql, "'"+from.Format(time.RFC3339Nano)+"'", "'"+to.Format(time.RFC3339Nano)+"'"), fmt.Sprintf(sql, from.UnixMicro(), to.UnixMicro())
		}},
		{"one subject's events", 21, 0.7, true, func(n int) (string, string) {
			return same("SELECT seq, kind, body FROM events WHERE subject = 'subject-%d' AND subject <> ''", n)
		}},
	}
}

func (b *bench) queries(c *contenders) error {
	for _, q := range c.questions() {
		var counts [2][]int
		ask := func(side int, run func(string) (int, error)) func() error {
			return func() error {
				ours, theirs := q.sql(len(counts[side]))
				rows, err := run([2]string{ours, cmp.Or(theirs, ours)}[side])
				counts[side] = append(counts[side], rows)
				return err
			}
		}
		times, err := race(q.rounds*b.rounds, ask(0, c.product.query), ask(1, c.peer.query))
		if err != nil {
			return err
		} else if !slices.Equal(counts[0], counts[1]) {
			return fmt.Errorf("%s: ansdb gave %v rows, and SQLite %v", q.name, counts[0], counts[1])
		}
		b.add(result{Measure: q.name, Unit: "ms", Ansdb: times[0] * 1e3, SQLite: times[1] * 1e3}.faster(q.target))
		if q.listsEvents {
			if err := b.reads(c, q); err != nil {
				return err
			}
		}
	}
	return b.knew(c)
}

// reads asks EXPLAIN ANALYZE how many events a query goes through for each that it keeps.
func (b *bench) reads(c *contenders, q question) error {
	sql, _ := q.sql(0)
	plan, err := c.product.db.Query(context.Background(), "EXPLAIN ANALYZE "+sql)
	if err != nil {
		return err
	}
	read, kept, err := countsIn(plan)
	if err == nil {
		b.add(result{Measure: "  read for each row", Unit: "events", Ansdb: float64(max(read, 1)) / float64(max(kept, 1))}.under(1.01))
	}
	return err
}

func countsIn(plan *query.Result) (read, kept int, err error) {
	for row, rowErr := range plan.Rows() {
		if err = rowErr; err == nil {
			line := fmt.Sprint(row[0])
			_, err = fmt.Sscanf(line[max(strings.LastIndex(line, ": read "), 0):], ": read %d, kept %d", &read, &kept)
		}
		break
	}
	return read, kept, err
}

func (b *bench) knew(c *contenders) error {
	n := 0
	times, err := race(21*b.rounds, func() error {
		n++
		e := c.corpus[n*104_729%len(c.corpus)]
		_, err := c.product.db.Knew(context.Background(), ansdb.Question{Agent: e.Agent, Session: e.Session, At: e.ValidFrom})
		return err
	})
	if err == nil {
		b.add(result{Measure: "KNEW, in one session", Unit: "ms", Ansdb: times[0] * 1e3})
	}
	return err
}
