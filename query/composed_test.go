package query_test

import (
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

// composedExamples are over birds.
const composedExamples = `
	WITH j AS (SELECT * FROM events WHERE kind = 'job'), n(c) AS (SELECT count(*) FROM j) SELECT c, max(seq) FROM n, j => 3|3
	WITH events AS (SELECT * FROM events WHERE seq < 3) SELECT count(*) FROM events                                  => 2
	WITH e AS (SELECT * FROM events AS OF SEQ 2) SELECT seq FROM e UNION ALL SELECT max(seq) FROM events AS OF SEQ 4 => 1 2 4
	WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) SELECT n FROM up LIMIT 3                       => 1 2 3
	WITH RECURSIVE ring(n) AS (VALUES (0) UNION SELECT (n + 2) % 3 FROM ring) SELECT * FROM ring                     => 0 2 1
	WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT 2 * n + value FROM t, generate_series(0, 1) WHERE n < 4 ORDER BY 1 DESC) SELECT * FROM t => 1 3 7 6 2 5 4
	WITH RECURSIVE c(n) AS (SELECT 1 UNION SELECT e.seq FROM events e JOIN c ON e.body.job = c.n) SELECT * FROM c WHERE n > 1 => 4 5
	SELECT agent FROM events UNION SELECT 'owl' ORDER BY agent DESC LIMIT 2                                          => wren owl
	SELECT agent FROM events WHERE kind = 'done' EXCEPT SELECT agent FROM events WHERE kind = 'job'                  => kite
	SELECT body.cost FROM events INTERSECT VALUES (5), (NULL), (7)                                                   => 5 NULL
	SELECT * FROM (SELECT seq FROM events UNION ALL SELECT '2') WHERE seq = '2'                                      => 2
	SELECT * FROM (SELECT seq FROM events LIMIT 2) WHERE seq > 1                                                     => 2
	SELECT * FROM (VALUES (1, 'a'), (2, 'b')) AS t(n, s) JOIN (VALUES (2), (3)) u(n) USING (n)                       => 2|b
	SELECT * FROM (VALUES (1), (2)) t(n) FULL JOIN (VALUES (2), (3), (NULL)) u(n) USING (n)                          => 1 2 3 NULL
	SELECT * FROM (VALUES (1)) t(n) JOIN (VALUES (1)) u(n) USING (n), (VALUES (7)) v(n)                              => 1|7
	SELECT n, t.n FROM (VALUES (1), (2)) t(n) NATURAL RIGHT JOIN (VALUES (2), (3)) u(n)                              => 2|2 3|NULL
	SELECT a.seq, c.seq FROM events a LEFT JOIN (events b JOIN events c ON c.seq = b.seq + 1) ON b.subject = a.id WHERE a.seq < 3 => 1|5 1|6 2|NULL
	SELECT d.seq, j.seq FROM events d ASOF LEFT JOIN events j ON j.agent = d.agent AND j.kind = 'job' AND d.seq > j.seq WHERE d.seq > 3 => 4|3 5|NULL 6|2
	SELECT a.seq, b.seq FROM events a ASOF JOIN events b ON a.agent = b.agent AND a.seq < b.seq WHERE b.seq <> 3     => 2|6 3|4
	SELECT events.seq, n FROM events ASOF JOIN (VALUES (2), (5)) t(n) ON events.seq >= n WHERE seq IN (1, 4, 5)      => 4|2 5|5
	SELECT seq, key, value FROM events, json_each(body) WHERE seq = 5                                                => 5|cost|free 5|job|1
	SELECT key, type, atom FROM json_each('{"a": [[], 2]}', '$.a')                                                   => 0|array|NULL 1|integer|2
	SELECT value FROM generate_series(5, 1, -2)                                                                      => 5 3 1
	SELECT date(value) FROM generate_series(DATE '2025-02-28', DATE '2025-03-01', INTERVAL '1d')                     => 2025-02-28 2025-03-01
	SELECT date(value) FROM generate_series('2025-02-28'::date, '2025-03-01', '1 day')                               => 2025-02-28 2025-03-01
	SELECT n FROM generate_series(DATE '2025-02-28', DATE '2025-03-01', INTERVAL '1d') JOIN (VALUES ('2025-03-01', 7)) t(d, n) ON d::date = value => 7
	WITH s AS (SELECT value AS day FROM generate_series('2025-02-28', '2025-03-01', '1d')) SELECT count(*) FROM (VALUES ('2025-03-01')) t(d) JOIN s ON day = d => 1
	SELECT 1::double precision / 2, CAST(1 AS double precision), 'true'::boolean, 'T'::bool, 'false'::boolean        => 0.5|1|true|true|false
	SELECT seq FROM events FOR VALID_TIME ALL QUALIFY rank() OVER (ORDER BY seq DESC) = 1                            => 6
	SELECT count(*) FROM events WHERE (agent, seq) IN (SELECT agent, max(seq) FROM events GROUP BY 1) AND (1, 2) < (1, 3) => 3
	SELECT (SELECT max(e.seq)), (SELECT count(*) FROM events WHERE seq < 3) FROM events e                            => 6|2
	SELECT agent, (SELECT count(e.seq) + 1) FROM events e GROUP BY agent                                             => finch|3 kite|2 wren|4
	SELECT agent, sum(count(*)) OVER w FROM events GROUP BY 1 WINDOW w AS (ORDER BY agent)                           => finch|2 kite|3 wren|6
	SELECT seq, row_number() OVER (w ORDER BY seq DESC) AS n FROM events WINDOW w AS (PARTITION BY agent) QUALIFY n = 1 ORDER BY 1 => 4|1 5|1 6|1
	SELECT * FROM (SELECT seq, lag(seq) OVER (ORDER BY seq) FROM events) WHERE seq = 3                               => 3|2
	SELECT DISTINCT ON (agent) agent, seq FROM events ORDER BY agent, seq DESC LIMIT 2                               => finch|6 kite|5`

func TestComposedQueries(t *testing.T) { wantBirds(t, composedExamples) }

func TestNewKeywordsAreStillNames(t *testing.T) {
	db := storetest.With(t, oneNote)
	for word := range strings.FieldsSeq(`values window qualify asof within extract recursive partition rows range groups
		unbounded preceding following current exclude ties show tables describe materialized`) {
		for statement, want := range examples(`
			SELECT seq … FROM events … WHERE ….seq = … GROUP BY … ORDER BY …                => 1
			SELECT (…), 2 * … - 1, 1 IN (…) FROM (SELECT 1 AS …) AS …                        => 1|1|1
			SELECT ALL … x FROM (SELECT 1 AS …)                                              => 1
			SELECT ….seq FROM events … JOIN events b ON b.seq >= ….seq                       => 1
			SELECT count(*) FROM events … LEFT JOIN usage u ON u.seq > 0                     => 1`) {
			storetest.Want(t, db, strings.ReplaceAll(statement, "…", word), want)
		}
	}
}

func TestMistakesInComposedQueries(t *testing.T) {
	wantMistakes(t, `
		SELECT 1 UNION ‸SELECT 1, 2                                   => the two sides of UNION must have as many columns, not 1 and 2
		SELECT 1 AS a UNION SELECT 2 ORDER BY ‸b                      => after UNION, INTERSECT, EXCEPT or VALUES, ORDER BY takes a column
		VALUES (1), (‸1, 2)                                           => this row has 2 values, and the first has 1
		WITH ‸t(a, b) AS (SELECT 1) SELECT * FROM t                   => the list of names has 2, and the table has 1
		WITH t AS (SELECT * FROM ‸t) SELECT * FROM t                  => t can read itself only after UNION
		WITH t AS (SELECT 1) SELECT * FROM ‸t AS OF now               => t is a table of WITH
		WITH t(n) AS (SELECT 1 UNION ‸SELECT max(n) FROM t) SELECT * FROM t => a SELECT that reads its own result can't have aggregates
		WITH ‸t(n) AS (SELECT 1 UNION ALL SELECT n FROM t, generate_series(0, 1e6)) SELECT max(n) FROM t => t has made more rows than the limit of 1,000,000
		SELECT 1 FROM events WHERE ‸rank() OVER () = 1                => rank() OVER can't be used here
		SELECT ‸lag(seq) FROM events                                  => lag is a window function
		SELECT ‸abs(seq) OVER () FROM events                          => abs is no aggregate or window function
		SELECT rank() OVER ‸w                                         => there is no window w
		SELECT count(*) OVER (ROWS -‸1 PRECEDING)                     => a frame's distance is a constant number from 0
		SELECT count(*) OVER ‸(ROWS 1 FOLLOWING)                      => this frame ends before it starts
		SELECT count(*) OVER ‸(RANGE 1 PRECEDING)                     => RANGE with a distance needs exactly one term
		SELECT 1 FROM events JOIN ‸usage USING (kind)                 => USING names kind, which must be a column of both sides
		SELECT 1 FROM events a ASOF JOIN ‸events b ON a.seq = b.seq   => an ASOF JOIN needs exactly one inequality
		SELECT * FROM ‸json_each                                      => json_each is a table function: write json_each(json, path)
		SELECT ‸json_each('[]')                                       => json_each gives a table
		SELECT ‸(1, 2)                                                => a row of values can only be compared
		SELECT (1, 2) ‸= 1                                            => rows that are compared must have as many values
		SELECT * FROM (SELECT seq, ‸nothing(1) FROM events) t LIMIT 0 => there is no function nothing
		‸(SELECT 1) UNION (SELECT 2)                                  => brackets round a term of a set operation
		WITH t AS (SELECT 1) ‸DELETE FROM events                      => DELETE is not supported: queries only read
		SELECT 1.5::numeric‸(4, 2)                                    => a size in CAST
		SELECT CAST(1 + 1 AS varchar‸(4))                             => a size in CAST
		SELECT kind FROM events GROUP BY ‸ALL                         => GROUP BY ALL is not supported
		SELECT 1 FROM events, LATERAL (‸SELECT 1)                     => LATERAL is not supported
		SELECT now() AT ‸TIME ZONE 'UTC'                              => AT TIME ZONE is not supported
		SELECT lag(seq ‸IGNORE NULLS) OVER () FROM events             => IGNORE NULLS is not supported
		SELECT 1 FROM events a LEFT ‸ASOF JOIN events b               => ASOF comes first
		SELECT ‸mode() WITHIN GROUP (ORDER BY 1)                      => there is no aggregate mode
		DESCRIBE ‸evnts                                               => there is no table evnts (did you mean events?)
	`)
}

func TestTheSchemaCanBeAskedFor(t *testing.T) {
	db := storetest.With(t, oneNote)
	for statement, want := range map[string]string{"show tables": "\nsessions|state|", "DESCRIBE tool_calls": "\nexit_code|integer|"} {
		if got := storetest.Rows(t, db, statement); !strings.Contains(got, want) {
			t.Errorf("%s gave %s", statement, got)
		}
	}
}

func TestANoteSaysThatASessionIsOnlyAPrefix(t *testing.T) {
	db := storetest.With(t, `{"kind":"note","agent":"a","session":"37f83ec9"}`)
	for condition, want := range map[string]int{"= '37f8'": 1, "IN ('x', '37f8')": 1, "= '37f83ec9' AND seq > 1": 0, "= 'other'": 0} {
		result, err := db.Query(t.Context(), "SELECT * FROM events WHERE session "+condition)
		storetest.Check(t, err)
		for row, err := range result.Rows() {
			t.Errorf("%s gave %v, %v", condition, row, err)
		}
		if notes := result.Notes(); len(notes) != want || want > 0 && !strings.Contains(notes[0], "LIKE '37f8%'") {
			t.Errorf("%s has the notes %q", condition, notes)
		}
	}
}

func TestANoteSaysThatASOFWasReadAsAnAlias(t *testing.T) {
	db := storetest.With(t, oneNote)
	for from, want := range map[string]int{
		"(SELECT 1 AS a) ASOF JOIN (SELECT 1 AS b) ON a >= b":      1,
		"(SELECT 1 AS a) t ASOF JOIN (SELECT 1 AS b) ON a >= b":    0,
		"(SELECT 1 AS a) asof JOIN (SELECT 1 AS b) ON asof.a >= b": 0,
		"events ASOF JOIN (SELECT 1 AS b) ON events.seq >= b":      0,
	} {
		result, err := db.Query(t.Context(), "SELECT 1 FROM "+from)
		storetest.Check(t, err)
		if notes := result.Notes(); len(notes) != want {
			t.Errorf("%s has the notes %q", from, notes)
		}
	}
}
