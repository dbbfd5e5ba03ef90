package query_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/storetest"
)

const plannedEvents = 240

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func minuteOfDay(n int) string {
	return time.Date(2025, 3, 4, 0, n, 0, 0, time.UTC).Format(time.RFC3339)
}

// shuffledEvents makes a history that is out of order in valid time, with ties on both axes.
func shuffledEvents(r *rand.Rand) string {
	var events strings.Builder
	for i := range plannedEvents {
		fmt.Fprintf(&events, `{"kind":%q,"agent":%q,"session":%q,"subject":%q,"id":%q,"valid_from":%q,"record_time":%q,`,
			oneOf(r, "observation", "message", "tool.call", "tool.result", "usage", "note"), oneOf(r, "a", "ab", ""),
			oneOf(r, "", "1", "s", "s1", "s10", "s2", "t"), oneOf(r, "", "1", "x", "xy"), oneOf(r, "", fmt.Sprint("e", i)),
			minuteOfDay(r.IntN(60)), minuteOfDay(i/4))
		fmt.Fprintf(&events, `"body":{"text":"hi","call_id":"c%d","response_id":"r%d","output_tokens":%d}}`+"\n", r.IntN(4), r.IntN(8), i)
	}
	return events.String()
}

// randomTest returns a condition on one of the columns, with values of fitting and unfitting types.
func randomTest(r *rand.Rand, columns []string) string {
	column := oneOf(r, columns...)
	literal := func() string {
		n := r.IntN(plannedEvents+20) - 10
		switch {
		case r.IntN(20) == 0:
			return "NULL"
		case column == "seq":
			return fmt.Sprintf(oneOf(r, "%d", "%d", "%d", "%d.5", "'%d'", "'x%d'", "%de30"), n)
		case strings.Contains(column, "time"):
			return "timestamp('" + minuteOfDay(n/4) + "')" + oneOf(r, "", "", " + 0.000001", " - 0.000001")
		case column == "kind":
			return oneOf(r, "'message'", "'tool.call'", "'tool'", "'note'")
		case column == "id":
			return oneOf(r, "''", fmt.Sprintf("'e%d'", n), fmt.Sprintf("'e%d'", n))
		case column == "agent":
			return oneOf(r, "'a'", "'ab'", "''", "'A'")
		case column == "subject":
			return oneOf(r, "'x'", "'xy'", "''", "1")
		}
		return oneOf(r, "'s'", "'s1'", "'s10'", "'t'", "''", "1", "'none'")
	}
	switch op := oneOf(r, "=", "=", "<", "<=", ">", ">=", "<>", "IS"); r.IntN(9) {
	case 0:
		return fmt.Sprintf("%s %s (%s, %s, %s)", column, oneOf(r, "IN", "IN", "NOT IN"), literal(), literal(), literal())
	case 1:
		return fmt.Sprintf("%s %s %s AND %s", column, oneOf(r, "BETWEEN", "BETWEEN", "NOT BETWEEN"), literal(), literal())
	case 2:
		return fmt.Sprintf("%s %s %s", literal(), op, column)
	case 3:
		return fmt.Sprintf("%s IN (SELECT %s)", column, literal())
	case 4:
		return oneOf(r, "session LIKE 's1_'", "length(session) = 0", "session LIKE 'S%'", "session > 's2'")
	default:
		return fmt.Sprintf("%s %s %s", column, op, literal())
	}
}

// hidden keeps a condition from the planner: it is no comparison, and reads several columns.
func hidden(condition string) string { return "coalesce((" + condition + "), 0 * seq * length(agent))" }

func TestIndexedPlansEqualFullScans(t *testing.T) {
	for seed := range uint64(2) {
		r := rand.New(rand.NewPCG(seed, 1))
		db := storetest.With(t, shuffledEvents(r))
		const trials = 100
		searched, found := 0, 0
		for range trials {
			table, columns := oneOf(r, "events", "events", "messages", "tool_calls", "usage"), []string{"seq", "time", "agent", "session"}
			list := map[string]string{"events": "kind, subject, id", "messages": "role", "tool_calls": "result_seq", "usage": "output_tokens"}[table]
			if table == "events" {
				columns = append(columns, "kind", "subject", "id", "record_time")
			}
			condition := randomTest(r, columns)
			for r.IntN(2) == 0 {
				condition += oneOf(r, " AND ", " AND ", " AND ", " OR ") + randomTest(r, columns)
			}
			from := "SELECT seq, time, agent, session, " + list + " FROM " + table +
				oneOf(r, "", "", "", " AS OF SEQ 150", " FOR VALID_TIME AS OF '"+minuteOfDay(30)+"'") + " WHERE "
			direction := oneOf(r, "", " DESC", " DESC LIMIT 5")
			indexed, scanned := from+condition+" ORDER BY seq"+direction, from+hidden(condition)+" ORDER BY +seq"+direction
			want := storetest.Rows(t, db, scanned)
			if got := storetest.Rows(t, db, indexed); got != want {
				t.Fatalf("seed %d: %s\ngave:\n%s\nbut a scan gave:\n%s", seed, indexed, got, want)
			}
			path := func(statement string) string {
				first, _, _ := strings.Cut(storetest.Rows(t, db, "EXPLAIN "+statement), "\n")
				return strings.TrimSuffix(first, ", backwards")
			}
			if want != "" {
				found++
			}
			if path(indexed) != path(scanned) {
				searched++
			}
		}
		if searched < trials/3 || found < trials/3 {
			t.Errorf("seed %d: of %d queries, only %d used an index and %d found rows", seed, trials, searched, found)
		}
	}
}

func TestJoinStrategiesAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 1))
	db := storetest.With(t, shuffledEvents(r))
	for _, on := range []string{
		"b.seq = a.seq + 1", "b.seq = a.subject", "b.id = a.id", "b.time = a.record_time AND b.agent = a.agent",
		"b.session = a.seq", "b.subject = a.session AND b.seq < a.seq", "b.body.output_tokens = a.seq * 1.0",
	} {
		for _, join := range []string{"JOIN", "LEFT JOIN"} {
			statement := "SELECT a.seq, b.seq FROM events a " + join + " events b ON %s WHERE a.seq <= 12 ORDER BY 1, 2"
			storetest.Want(t, db, fmt.Sprintf(statement, on), storetest.Rows(t, db, fmt.Sprintf(statement, "("+on+") IS TRUE")))
		}
	}
}

func TestQueriesReadOnlyTheirOwnRows(t *testing.T) {
	// Twenty sessions in turn, each of thirty events a minute apart, and ten events on each subject.
	var events strings.Builder
	for i := range 600 {
		fmt.Fprintf(&events, `{"kind":%q,"agent":"a%d","session":"s%02d-x","subject":"f%d","id":"e%d","valid_from":%q,"body":{"text":"hi","call_id":"c%[5]d"}}`+"\n",
			[]string{"message", "tool.call", "usage"}[i%3], i/300, i/30, i%60, i, minuteOfDay(i))
	}
	db := storetest.With(t, events.String())
	counts := regexp.MustCompile(`read (\d+), kept (\d+)`)
	for _, c := range []struct {
		from           string
		mostRead, kept int
	}{
		{"events WHERE session = 's07-x'", 30, 30},
		{"events WHERE session LIKE 's07%'", 30, 30},
		{"events WHERE subject IN ('f1', 'f2')", 20, 20},
		{"events WHERE time >= '2025-03-04 02:00' AND time < '2025-03-04 02:10'", 10, 10},
		{"events WHERE kind = 'usage'", 200, 200},
		{"events WHERE agent = 'a1'", 300, 300},
		{"events WHERE id = 'e77'", 1, 1},
		{"events WHERE seq BETWEEN 10 AND 14", 5, 5},
		{"events LIMIT 3", 3, 3},
		{"events WHERE seq IN (3, 590) ORDER BY seq DESC", 2, 2},
		{"events, (SELECT 1) ORDER BY seq DESC LIMIT 2", 2, 2},
		{"events WHERE seq = 3 OR seq = 590", 2, 2},
		{"events WHERE seq < 3 OR seq BETWEEN 300 AND 302 OR seq = 590", 6, 6},
		{"events WHERE seq > 298 AND seq < 301 OR seq BETWEEN 300 AND 302 ORDER BY seq DESC", 4, 4},
		{"events WHERE subject = 'f1' OR subject IN ('f2')", 20, 20},
		{"(SELECT * FROM (SELECT seq AS n, body FROM events)) WHERE n = 5", 1, 1},
		{"(SELECT * FROM events) ORDER BY seq DESC LIMIT 2", 2, 2},
		{"(WITH e AS (SELECT DISTINCT subject, agent FROM events) SELECT * FROM e) WHERE subject = 'f1'", 10, 10},
		{"(SELECT session FROM events UNION SELECT session FROM messages) WHERE session = 's07-x'", 30, 30},
		{"(SELECT session, count(*) FROM events GROUP BY 1) WHERE session = 's07-x'", 30, 30},
		{"(SELECT session, lag(seq) OVER (PARTITION BY session) FROM events) WHERE session = 's07-x'", 30, 30},
		{"events a JOIN (SELECT * FROM events) b ON a.seq = b.seq + 1 WHERE b.id = 'e7'", 1, 1},
		{"events WHERE kind = 'usage' ORDER BY seq DESC LIMIT 3", 3, 3},
		{"messages WHERE session = 's07-x'", 30, 10},
		{"tool_calls WHERE session = 's07-x'", 30, 10},
		{"usage WHERE session = 's07-x'", 30, 10},
		{"tool_calls WHERE time >= '2025-03-04 02:00' AND time < '2025-03-04 02:30'", 30, 10},
	} {
		plan := storetest.Rows(t, db, "EXPLAIN ANALYZE SELECT * FROM "+c.from)
		match := counts.FindStringSubmatch(plan)
		if match == nil {
			t.Fatalf("%s has no counts: %s", c.from, plan)
		}
		if read, _ := strconv.Atoi(match[1]); read > c.mostRead || read < c.kept || match[2] != strconv.Itoa(c.kept) {
			t.Errorf("%s: %s; want at most %d read, and %d kept", c.from, plan, c.mostRead, c.kept)
		}
	}
}

func TestACorrelatedSubqueryIsHashed(t *testing.T) {
	const size = 500
	var events strings.Builder
	for i := range size {
		fmt.Fprintf(&events, `{"kind":"note","body":{"n":%d}}`+"\n", i/2)
	}
	db := storetest.With(t, events.String())
	const statement = "SELECT count(*) FROM events a WHERE EXISTS (SELECT 1 FROM events b WHERE b.body.n = a.body.n AND b.seq > a.seq)"
	storetest.Want(t, db, statement, fmt.Sprint(size/2))
	plan, read := storetest.Rows(t, db, "EXPLAIN ANALYZE "+statement), 0
	for _, match := range regexp.MustCompile(`read (\d+)`).FindAllStringSubmatch(plan, -1) {
		n, _ := strconv.Atoi(match[1])
		read += n
	}
	if read < 2*size || read > 3*size {
		t.Errorf("it read %d events:\n%s", read, plan)
	}
}

func TestManyTablesJoinInAnyWrittenOrder(t *testing.T) {
	// In the order written, half of them would be multiplied before any condition applied.
	var tables, conditions []string
	for i := range 64 {
		tables = append(tables, fmt.Sprint("events t", i*2%64+i/32))
		conditions = append(conditions, fmt.Sprintf("t%d.agent = t%d.agent AND t%[1]d.kind = t%[2]d.kind AND t%[1]d.hash = t%[2]d.hash", i, max(i-1, 0)))
	}
	storetest.Want(t, storetest.With(t, birds), "SELECT count(*) FROM "+strings.Join(tables, ", ")+" WHERE "+strings.Join(conditions, " AND "), "6")
}
