package query_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/query"
)

func wantRefusal(t *testing.T, what string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.80s gave %.200v, want an error with %q", what, err, want)
	}
}

func TestLimitOnNesting(t *testing.T) {
	db := storetest.With(t, oneNote)
	// Each wraps … once, and at an even depth gives 1. Any that took exponential time would never end.
	for _, wrapper := range []string{
		"(…)", "- …", "+ …", "NOT …", "abs(…)", "CAST(… AS int)", "(SELECT …)", "EXISTS (SELECT …)", "1 IN (…)", "1 IN (SELECT …)",
		"CASE … WHEN 0 THEN 0 WHEN 1 THEN 1 END", "CASE WHEN … THEN 1 END", "CASE WHEN 0 THEN 0 ELSE … END", "(… BETWEEN 1 AND 1)",
		"(1 BETWEEN … AND 1)", "(2 - …)", "nullif(…, 0)", "(SELECT count(*) FILTER (WHERE …))", "(SELECT * FROM (SELECT …))", "-(…)", "NOT (…)",
	} {
		before, after, _ := strings.Cut(wrapper, "…")
		nest := func(depth int) string {
			return "SELECT " + strings.Repeat(before, depth) + "seq" + strings.Repeat(after, depth) + " FROM events"
		}
		deepest := 200
		if strings.Count(before, "(") == 2 || strings.Contains(before, "FILTER") || before == "-(" || before == "NOT (" {
			deepest = 100
		}
		if got, err := storetest.Query(t, db, nest(deepest)); got != "1" {
			t.Errorf("%s nested %d deep gave %s, %.200v", wrapper, deepest, got, err)
		}
		_, err := storetest.Query(t, db, nest(deepest+1))
		wantRefusal(t, wrapper, err, "deeper than the limit of 200")
	}
}

func TestLimitsOnSize(t *testing.T) {
	db := storetest.With(t, oneNote)
	largest := "SELECT length('" + strings.Repeat("x", 1<<20-17) + "')"
	storetest.Want(t, db, largest, fmt.Sprint(1<<20-17))
	storetest.Want(t, db, "SELECT seq IN ("+strings.Repeat("0,", 3000)+"1), "+strings.Repeat("0 OR ", 3000)+"seq FROM events", "1|1")
	var tables strings.Builder
	for i := range 64 {
		fmt.Fprintf(&tables, ", events t%d", i)
	}
	for statement, want := range map[string]string{
		largest + " ":                                   "over the limit of 1 MiB",
		"SELECT " + strings.Repeat("(", 100_000):        "deeper than the limit of 200",
		"SELECT 1" + strings.Repeat("+1", 1001):         "more operators than the limit of 1000",
		"SELECT 1" + strings.Repeat(" IS NULL", 1001):   "more operators than the limit of 1000",
		"SELECT 1" + strings.Repeat(",1", 2000):         "more columns than the limit of 2000",
		"SELECT 1 FROM events" + tables.String():        "more tables than the limit of 64",
		"SELECT count(*) FROM generate_series(1, 1e18)": "more rows than the limit of 10,000,000",
		"SELECT printf('%999999999d', 1)":               "up to 999",
		"SELECT " + strings.Repeat("(SELECT ", 30) + "1" + strings.Repeat(" AS a ORDER BY a)", 30): "too large once its aliases and tables of WITH are written out",
	} {
		_, err := storetest.Query(t, db, statement)
		wantRefusal(t, statement, err, want)
	}
}

func TestLimitOnMemory(t *testing.T) {
	var events strings.Builder
	for i := range 400 {
		fmt.Fprintf(&events, `{"kind":"note","body":{"text":"%03d%s"}}`+"\n", i, strings.Repeat("x", 1000))
	}
	db, limit := storetest.With(t, events.String()), query.MaxMemory(64<<10)
	for _, statement := range []string{
		"SELECT DISTINCT a.seq, b.seq FROM events a, (SELECT seq FROM events LIMIT 30) b",
		"SELECT lag(a.seq) OVER () FROM events a, (SELECT seq FROM events LIMIT 30) b",
		"SELECT json_group_array(body.text ORDER BY seq) FROM events",
		"SELECT count(*) FROM events a, (SELECT seq FROM events LIMIT 30) b GROUP BY a.seq, b.seq",
		"SELECT group_concat(body.text) FROM events",
		"SELECT median(a.seq) FROM events a, (SELECT 1 FROM events LIMIT 30) b",
		"SELECT 'a' IN (SELECT body.text FROM events)",
		"SELECT replace(body.text, 'x', body.text) FROM events",
		"SELECT body" + strings.Repeat(", body", 100) + " FROM events",
		"SELECT max(body" + strings.Repeat(", body", 100) + ") FROM events",
		"SELECT 1" + strings.Repeat(" + length(printf('%999d', 1))", 100),
	} {
		_, err := storetest.Query(t, db, statement, limit)
		wantRefusal(t, statement, err, "more memory than its limit of 64 KiB")
	}
	for statement, want := range examples(`
		SELECT sum(length(t)) FROM (SELECT body.text AS t FROM events)        => 401200
		SELECT sum(length(body)) FROM events, (SELECT max(seq) m FROM events) WHERE length(body) = m + 614 => 405600
		SELECT count(DISTINCT body.text) FROM events                          => 400
		SELECT count(*) FROM (SELECT DISTINCT body.text FROM events)          => 400
		SELECT count(*) FROM events a JOIN events b ON a.body = b.body WHERE b.seq < 300 => 299
		SELECT sum((SELECT length(body) FROM events WHERE body = e.body)) FROM events e WHERE seq < 4 => 3042
		SELECT seq FROM events ORDER BY body.text DESC LIMIT 1                => 400
		SELECT substr(max(body.text), 1, 3) FROM events GROUP BY kind         => 399
		SELECT sum((SELECT count(DISTINCT body.text) FROM events WHERE seq = e.seq)) FROM events e => 400`) {
		if got := storetest.Rows(t, db, statement, limit); got != want {
			t.Errorf("%s gave %s, want %s", statement, got, want)
		}
	}
}

func TestLongTextsLeaveMemory(t *testing.T) {
	var events strings.Builder
	for i := range 100 {
		fmt.Fprintf(&events, `{"kind":"note","body":{"n":%d,"text":"%s%02d"}}`+"\n", i%7, strings.Repeat("x", 4000), i*37%80)
	}
	db, limit := storetest.With(t, events.String()), query.MaxMemory(128<<10)
	for _, statement := range []string{
		"SELECT body, lag(body.text, 1, body) OVER (ORDER BY body.n) FROM events",
		"SELECT max(body.text) OVER (ROWS 1 PRECEDING), first_value(body) OVER (PARTITION BY body.n) FROM events",
		"SELECT body.text, body, count(*) FROM events GROUP BY body.text",
		"SELECT b.body, b.body.n FROM events a JOIN events b ON a.body.text = b.body.text",
		"SELECT t FROM (SELECT seq, upper(body.text) AS t FROM events) b FULL JOIN events a ON a.seq = b.seq + 50 ORDER BY t",
	} {
		if storetest.Rows(t, db, statement, limit) != storetest.Rows(t, db, statement) {
			t.Errorf("%s gave other rows under a limit", statement)
		}
	}
}

func TestALargeSortSpills(t *testing.T) {
	var events strings.Builder
	for i := range 400 {
		fmt.Fprintf(&events, `{"kind":"note","body":{"n":%d.5,"text":"%02d%s"}}`+"\n", i, i*37%50, strings.Repeat("x", 1000))
	}
	db, limit := storetest.With(t, events.String()), query.MaxMemory(64<<10)
	for _, statement := range []string{
		"SELECT seq, time, erased, valid_to, body, body.n FROM events ORDER BY body.text DESC",
		"SELECT seq, t FROM (SELECT seq, body.text AS t FROM events) ORDER BY t LIMIT 300 OFFSET 7",
		"SELECT a.seq, value FROM events a, generate_series(1, 2) ORDER BY a.body.text LIMIT 700",
	} {
		if storetest.Rows(t, db, statement, limit) != storetest.Rows(t, db, statement) {
			t.Errorf("%s gave other rows under a limit", statement)
		}
	}
	// A bare view has no folder to spill to.
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	result, err := query.Run(t.Context(), view, "SELECT seq FROM events ORDER BY body.text", limit)
	storetest.Check(t, err)
	for _, err = range result.Rows() {
		continue
	}
	wantRefusal(t, "the sort", err, "more memory than its limit of 64 KiB")
}

// impatient is a context that is cancelled once it has been asked so many times.
type impatient struct {
	context.Context
	left int
}

func (c *impatient) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellingEndsEveryLoop(t *testing.T) {
	view, err := storetest.With(t, strings.Repeat(`{"kind":"note"}`+"\n", 100)).View(t.Context())
	storetest.Check(t, err)
	const endless = " FROM events a, events b, events c, events d, events e, events f, events g"
	for _, statement := range []string{
		"SELECT count(*)" + endless,
		"SELECT 1" + endless + " WHERE a.seq + g.seq < 0",
		"SELECT 1" + endless + " ORDER BY g.seq LIMIT 1",
		"SELECT DISTINCT 1" + endless,
		"SELECT 1" + endless + " LIMIT 1 OFFSET 1e15",
		"SELECT 0 IN (SELECT g.seq" + endless + ")",
		"EXPLAIN ANALYZE SELECT 1" + endless,
		"SELECT count(*) FROM generate_series(1, 1e18)",
		"WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n FROM up) SELECT count(*) FROM up",
		"SELECT 1 EXCEPT SELECT 2" + endless,
		"SELECT rank() OVER ()" + endless,
	} {
		result, err := query.Run(&impatient{t.Context(), 5000}, view, statement)
		if err == nil {
			for _, err = range result.Rows() {
				continue
			}
		}
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s ended with %v", statement, err)
		}
	}
}
