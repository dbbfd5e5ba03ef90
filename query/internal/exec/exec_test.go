package exec_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query/internal/exec"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

func viewOf(t *testing.T, story string) *ledger.View {
	t.Helper()
	return storetest.View(t, storetest.Story(t, story))
}

func prepare(t *testing.T, view *ledger.View, text string) (*exec.Run, *exec.Program, error) {
	t.Helper()
	statement, err := syntax.Parse(text)
	if err != nil {
		return nil, nil, err
	}
	run := &exec.Run{Context: t.Context(), View: view, Now: storetest.Minute(30), Zone: time.UTC, MaxMemory: 1 << 20}
	program, err := run.Prepare(statement.Query)
	return run, program, err
}

// rowsOf returns a program's rows as the sqlite3 program prints them, but with a space between rows.
func rowsOf(program *exec.Program) string {
	var rows []string
	program.Each(func(row []value.Value) bool {
		cells := make([]string, len(row))
		for i, v := range row {
			cells[i] = v.Text(time.UTC)
			if v.IsNull() {
				cells[i] = "NULL"
			}
		}
		rows = append(rows, strings.Join(cells, "|"))
		return true
	})
	return cmp.Or(strings.Join(rows, " "), "none")
}

// wantRows checks lines of the form "QUERY => ROWS". Each query gets the prefix.
func wantRows(t *testing.T, view *ledger.View, prefix, examples string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(examples)) {
		text, want, _ := strings.Cut(strings.Trim(line, "\t\n"), " => ")
		run, program, err := prepare(t, view, prefix+text)
		if err != nil {
			t.Errorf("%s\nfailed: %v", text, err)
			continue
		}
		if got := rowsOf(program); got != want || run.Err() != nil {
			t.Errorf("%s\n got %s, %v\nwant %s", text, got, run.Err(), want)
		}
	}
}

const oneEvent = `0 a/s note {}`

// The expected values are SQLite 3.40's.
func TestTheEdgesOfExpressions(t *testing.T) {
	wantRows(t, viewOf(t, oneEvent), "SELECT ", `
		substr('hello', 0), substr('hello', -1, -2), substr('hello', 2, 0), substr('hello', 1, -1), substr('hello', 9, -5), substr(12345, 2, 2), substr('hello', NULL) => hello|ll|||lo|23|NULL
		substr('hello', 2.9, 2.9), substr('hello', '2', 'x'), substr('', 1), substr('hello', -6, 2), substr('hello', 0, -1) => el|||h|
		instr('abc', ''), instr('', ''), instr(123, 2), instr(NULL, 'a'), replace('aaa', 'aa', 'b'), replace(1.50, 5, 7), replace('a', 'a', NULL) => 1|1|2|NULL|ba|1.7|NULL
		trim('  '), trim('aéa', 'a'), trim('éaé', 'é'), trim('a', ''), trim('a', NULL), ltrim(100, 1), length(1.0), length(1e100), length('') => |é|a|a|NULL|00|3|8|0
		char(), char(65, NULL, 66) = char(65, 0, 66), char('65'), char(65.9), length(char(1114112)) => |1|A|A|1
		abs(-0.0), abs('x'), abs(true), sign('-3'), sign(NULL), round(0.5), round(1.005, 2), round('1.55', 1), round(5), round(1.5, NULL), round(1e20, 2) => 0.0|0.0|1|-1|NULL|1.0|1.01|1.6|5.0|NULL|1.0e+20
		log(0.5, 8), log(2, 0), log(-2, 8), log(10, 1), pow(0, 0), pow(-8, 0.5), pow(0, -1), mod(-7, 2), mod(7, -2), exp(1000), sqrt(0) => NULL|NULL|NULL|0.0|1.0|NULL|Inf|-1.0|1.0|Inf|0.0
		ceil('1.5'), floor('7'), trunc(-0.5) = 0, ceil(NULL), ceil(1e100) => 2.0|7|1|NULL|1.0e+100
		7 / 2, -7 / 2, 7 / -2.0, 7 % -2, -7 % 2, 7.9 % 2.9, 1 / 0, 1 % 0.5, 1.0 / 0, '6' / '4', 'x' + 1, '1e2x' + 0, ' 3 ' * 2, '.5' + 0, '5.' + 0 => 3|-3|-3.5|1|-1|1.0|NULL|NULL|NULL|1|1|100.0|6|0.5|5.0
		9223372036854775807 + 1, -9223372036854775808 - 1, 4611686018427387904 * 2, -9223372036854775808 / -1, -9223372036854775808 % -1, -(-9223372036854775808) => 9.22337203685478e+18|-9.22337203685478e+18|9.22337203685478e+18|9.22337203685478e+18|0|9.22337203685478e+18
		1e15, 1e14, 123456789012345678.0, 0.0001, 0.00001, 1.5e-10, 100.0 / 3, 0.1 + 0.2, 1e999 - 1e999, -1e999 => 1.0e+15|100000000000000.0|1.23456789012346e+17|0.0001|1.0e-05|1.5e-10|33.3333333333333|0.3|NULL|-Inf
		CAST('1e3' AS integer), CAST('1.9' AS integer), CAST(-1.9 AS integer), CAST(1e30 AS integer), CAST('99999999999999999999' AS integer), CAST('' AS integer), CAST(' 12 ' AS integer) => 1|1|-1|9223372036854775807|9223372036854775807|0|12
		CAST('1e3' AS real), CAST('x' AS real), CAST(1 AS text) || '', CAST('3.0' AS numeric), CAST('3.5x' AS numeric), CAST(3.0 AS numeric), CAST(NULL AS text) => 1000.0|0.0|1|3|3.5|3.0|NULL
		1 << 63, 1 << -1, -1 >> 64, 1 >> -2, 5.9 & '3', ~'x', ~1.5 => -9223372036854775808|0|-1|4|1|-1|-2
		1 < 'a', 'a' < 'B', 1 = 1.0, 1 = '1', 9007199254740993 > 9007199254740992.0, 9223372036854775807 < 9223372036854775808.0 => 1|0|1|0|1|1
		NULL IN (), NULL NOT IN (), 1 IN (NULL, 1), 2 IN (NULL, 1), 2 NOT IN (NULL, 1), 1 IN ('1'), 1 IN (1.0), 3 BETWEEN NULL AND 2, 1 BETWEEN NULL AND 2 => 0|1|1|NULL|NULL|0|1|0|NULL
		2 IS TRUE, 0.5 IS TRUE, NULL IS NOT FALSE, 'x' IS FALSE, NOT 'x', NOT '1x', NULL IS NULL, 1 IS 1.0, 1 IS NOT DISTINCT FROM NULL => 1|1|1|1|1|0|1|1|0
		CASE NULL WHEN NULL THEN 1 ELSE 2 END, CASE WHEN 'x' THEN 1 END, CASE 1 WHEN 1.0 THEN 'a' WHEN 1 THEN 'b' END, nullif('1', 1), min('a', 2, 1.5) => 2|NULL|a|1|1.5
		printf('%5.2s|%-5s|%s', 'abc', 'a', NULL), printf('%.3d|% d|%5.1f|%-7.2e|', 5, 5, 2.25, 1234.5), printf('%#x %#o', 255, 8), printf('%d %d', 1.9, '2x') =>    ab|a    ||005| 5|  2.3|1.23e+03||0xff 010|1 2
		printf('%,d %,d %,d', 999, 1000, -100), printf('%+,d', 1234), printf('%,8d|%-,8d|', 1234, 1234), printf('%g %g %G', 100000, 0.00001, 1e20), printf('%08.2f', -1.5) => 999 1,000 -100|+1,234|   1,234|1,234   ||100000 1e-05 1E+20|-0001.50
		printf('%.0d|%.0s|%5c|%+u|%+x|%#x', 0, 'a', 'x', 5, 255, 0), printf('%.f', 2.5), printf('%s', 1.0), printf('%q', NULL) <> '', printf('no verbs', 1), printf(12) => 0||    x|5|ff|0|3|1.0|1|no verbs|12
		printf('%,010d|%,.6d|% ,d|%,d', 1234, 1234, 1234, -9223372036854775808), printf('%q', NULL), CAST('37e83ec9' AS integer), CAST('9007199254740993.5' AS integer) => 0,000,001,234|001,234| 1,234|-9,223,372,036,854,775,808|(NULL)|37|9007199254740993
		date('2024-02-29', '+1 year'), date('2024-03-31', '-1 month'), datetime('2025-01-01', '+1.5 days'), datetime('2025-01-01', '-1 second'), datetime('2025-01-01', '+36 hours') => 2025-03-01|2024-03-02|2025-01-02 12:00:00|2024-12-31 23:59:59|2025-01-02 12:00:00
		date('2025-03-04', 'start of year'), date('2025-03-04', 'WEEKDAY 1'), date('2025-03-04', '1 day'), date('2025-03-04', NULL), date('9999-12-31', '+1 day'), time('2025-03-04 10:20:30.999') => 2025-01-01|2025-03-10|2025-03-05|NULL|NULL|10:20:30
		unixepoch('1969-12-31 23:59:59'), julianday('1970-01-01'), datetime('2025-03-04T10:00:00+02:00'), strftime('%j %W %w', '2024-12-31'), strftime('%W', '2023-01-01'), strftime('', '2025-01-01') => -1|2440587.5|2025-03-04 08:00:00|366 53 2|00|
		json_array_length('[]'), json_array_length('7'), json_type('1.0'), json_type('1e2'), json_type('null'), json_extract('[1,2,3]', '$[#-1]'), json_extract('[1]', '$[1]'), json_extract('{"a.b":1}', '$."a.b"') => 0|0|real|real|null|3|NULL|1
		json_extract('{"a":{"b":null}}', '$.a'), json_extract('"\u00e9"', '$'), json_extract('{"a":12345678901234567890}', '$.a'), json(' [ 1 , "a b" ] '), json_array(1e15, 0.1, char(10)) => {"b":null}|é|1.23456789012346e+19|[1,"a b"]|[1.0e+15,0.1,"\n"]
	`)
}

// Both tables have a key twice, a key that the other lacks, and a NULL. The expected rows are SQLite 3.40's.
func TestOperatorsWithRepeatedAndMissingKeys(t *testing.T) {
	const tables = `WITH a(k, v) AS (VALUES (1, 10), (2, 20), (2, 30), (3, 40), (NULL, 50)),
		b(k, w) AS (VALUES (1, 'p'), (2, 'q'), (2, 'r'), (4, 's'), (NULL, 't')) `
	wantRows(t, viewOf(t, oneEvent), tables, `
		SELECT a.k, b.w FROM a JOIN b ON a.k = b.k ORDER BY 1, 2 => 1|p 2|q 2|q 2|r 2|r
		SELECT a.v, b.w FROM a LEFT JOIN b ON a.k = b.k AND b.w <> 'q' ORDER BY 1, 2 => 10|p 20|r 30|r 40|NULL 50|NULL
		SELECT a.v FROM a LEFT JOIN b ON a.k = b.k WHERE b.w IS NULL ORDER BY 1 => 40 50
		SELECT a.v, b.w FROM a LEFT JOIN b ON a.k = b.k AND a.v > 10 ORDER BY 1, 2 => 10|NULL 20|q 20|r 30|q 30|r 40|NULL 50|NULL
		SELECT a.v, b.w FROM a RIGHT JOIN b ON a.k = b.k AND a.v > 10 ORDER BY 2, 1 => NULL|p 20|q 30|q 20|r 30|r NULL|s NULL|t
		SELECT count(*), count(a.v), count(b.w) FROM a FULL JOIN b ON 0 => 10|5|5
		SELECT count(*) FROM a FULL JOIN b ON a.k = b.k WHERE a.v > 10 => 6
		SELECT a.v, b.w FROM a JOIN b ON a.k IS b.k WHERE a.k IS NULL => 50|t
		SELECT count(*) FROM a JOIN b ON a.k < b.k OR a.v = 50 => 11
		SELECT a.v, one FROM a LEFT JOIN (SELECT k, 1 AS one FROM b WHERE w = 'p') c ON a.k = c.k ORDER BY 1 => 10|1 20|NULL 30|NULL 40|NULL 50|NULL
		SELECT k, count(*), sum(v), avg(v), group_concat(v, '+') FROM a GROUP BY k ORDER BY k => NULL|1|50|50.0|50 1|1|10|10.0|10 2|2|50|25.0|20+30 3|1|40|40.0|40
		SELECT k % 2 AS odd, max(v) FROM a GROUP BY odd HAVING count(*) > 1 ORDER BY 1 => 0|30 1|40
		SELECT k, min(v) FROM a WHERE v > 20 => 2|30
		SELECT count(*), sum(v), max(k) FROM a WHERE 0 => 0|NULL|NULL
		SELECT k, count(*) FROM a WHERE 0 GROUP BY k => none
		SELECT * FROM (SELECT count(*) AS n FROM a) WHERE 0 => none
		SELECT count(DISTINCT column1), count(*) FROM (VALUES (1), (1.0), ('1'), (NULL)) => 2|4
		SELECT v FROM a ORDER BY k DESC, v DESC => 40 30 20 10 50
		SELECT v FROM a ORDER BY k NULLS LAST, -v LIMIT 2 OFFSET 3 => 40 50
		SELECT v FROM a ORDER BY v LIMIT -1 OFFSET 4 => 50
		SELECT v FROM a ORDER BY v LIMIT 1 OFFSET -3 => 10
		SELECT v FROM a ORDER BY v LIMIT 0 => none
		SELECT v FROM a ORDER BY v LIMIT 9223372036854775807 OFFSET 4 => 50
		SELECT v FROM (SELECT v FROM a ORDER BY v DESC LIMIT 2) WHERE v < 50 => 40
		SELECT column1 FROM (VALUES ('a'), (2), (NULL), (1.5), ('1')) ORDER BY 1 => NULL 1.5 2 1 a
		SELECT DISTINCT k FROM a ORDER BY k => NULL 1 2 3
		SELECT k FROM a UNION SELECT k FROM b ORDER BY 1 => NULL 1 2 3 4
		SELECT k FROM a INTERSECT SELECT k FROM b ORDER BY 1 => NULL 1 2
		SELECT k FROM a EXCEPT SELECT k FROM b UNION ALL SELECT 3 ORDER BY 1 => 3 3
		SELECT count(*) FROM a WHERE k NOT IN (SELECT k FROM b) => 0
		SELECT v FROM a WHERE k NOT IN (SELECT k FROM b WHERE 0) AND k IS NULL => 50
		SELECT v FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k) ORDER BY 1 => 40 50
		SELECT v, (SELECT w FROM b WHERE b.k = a.k ORDER BY w DESC), (SELECT count(*) FROM b WHERE b.k = a.k) FROM a ORDER BY 1 => 10|p|1 20|r|2 30|r|2 40|NULL|0 50|NULL|0
		SELECT v, k IN (SELECT k FROM b WHERE b.k IS NULL OR a.v < 20) FROM a ORDER BY 1 => 10|1 20|NULL 30|NULL 40|NULL 50|NULL
		SELECT v FROM a WHERE EXISTS (SELECT 1 FROM b WHERE EXISTS (SELECT 1 FROM a c WHERE c.k = b.k AND c.v > a.v + 10)) => 10
		SELECT sum(v) OVER (ORDER BY k), rank() OVER (ORDER BY k DESC) FROM a ORDER BY v => 60|4 110|2 110|2 150|1 50|5
		SELECT sum(v) OVER (ORDER BY k RANGE BETWEEN 1 FOLLOWING AND 1 FOLLOWING) FROM a ORDER BY v => 50 40 40 NULL 50
		SELECT count(*) OVER (ORDER BY v ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING) FROM a ORDER BY v => 0 0 1 2 2
		SELECT sum(v) OVER (ORDER BY k GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE GROUP) FROM a ORDER BY v => 100 50 50 50 10
		SELECT lag(v, 0) OVER w, lag(v, 9, k) OVER w, ntile(9) OVER w, nth_value(v, 3) OVER w, percent_rank() OVER (PARTITION BY v) FROM a WINDOW w AS (ORDER BY v) ORDER BY v => 10|1|1|NULL|0.0 20|2|2|NULL|0.0 30|2|3|30|0.0 40|3|4|30|0.0 50|NULL|5|30|0.0
		SELECT n FROM (SELECT k, v, count(*) OVER (PARTITION BY k) AS n FROM a) WHERE v = 30 => 2
		SELECT n FROM (WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n * 2 FROM t LIMIT 3 OFFSET 1) SELECT n FROM t) => 2 4 8
	`)
}

// SQLite has none of these, so the expected values are from docs/query.md.
func TestWhatSQLiteLacks(t *testing.T) {
	wantRows(t, viewOf(t, oneEvent), "SELECT ", `
		now(), date(), timestamp('2h ago'), timestamp('yesterday'), now() - timestamp('today') => 2025-03-04T09:30:00Z|2025-03-04|2025-03-04T07:30:00Z|2025-03-03T00:00:00Z|34200
		timestamp(1752535051) = timestamp(1752535051000), date(timestamp('2025-01-15') - INTERVAL '2 months'), INTERVAL '7d' => 1|2024-11-15|604800
		date_part('week', '2024-12-30'), date_part('isodow', '2025-03-02'), date_part('doy', '2024-12-31'), date_trunc('week', '2025-03-02 23:59') => 1|7|366|2025-02-24T00:00:00Z
		'É' LIKE 'é', 'É' ILIKE 'é', split_part('a,,c', ',', 2) = '', regexp_replace('ab', '', '-', 'g'), regexp_replace('ab', '(x)?b', '<\1>') => 0|1|1|-a-b-|a<>
		median(value), percentile(value, 10), min_by(value, -value) FROM generate_series(1, 4) => 2.5|1.3|4
		value FROM generate_series(0, 1, 0.5) => 0.0 0.5 1.0
		value FROM generate_series(2, 1) => none
		value FROM generate_series(9223372036854775806, 9223372036854775807) => 9223372036854775806 9223372036854775807
		value FROM generate_series(-9223372036854775807, -9223372036854775808, -1) => -9223372036854775807 -9223372036854775808
		value FROM generate_series(9223372036854775807, 9223372036854775807) => 9223372036854775807
		key, value FROM json_each('7') => NULL|7
		key FROM json_each('{') => none
	`)
}

// Seqs are in another order than times, so that a wrong bound on either loses a row.
func TestBoundsOnIndexedColumns(t *testing.T) {
	wantRows(t, viewOf(t, "3 a/s1 note {}\n1 a/s2 note {}\n2 b/s1 job {}\n2 b/ job {}"), "SELECT group_concat(seq ORDER BY seq) FROM events ", `
		WHERE seq > 1.5 AND seq < 3.5 => 2,3
		WHERE seq >= 1.5 AND seq <= 3.5 => 2,3
		WHERE seq > 2 AND 4 > seq => 3
		WHERE seq IN (2.5, 4.0, NULL, -1, 1e30) => 4
		WHERE seq < 'text' AND seq > -1e30 => 1,2,3,4
		WHERE seq < 2 OR seq BETWEEN 4 AND 9 => 1,4
		WHERE time > '2025-03-04 09:01' AND time < '2025-03-04 09:03' => 3,4
		WHERE time <= '2025-03-04 09:01' OR time >= '2025-03-04 09:03' => 1,2
		WHERE session IN ('', 's2') AND agent IN ('b', 'c') => 4
		WHERE session LIKE '%2' => 2
		WHERE kind = 'note' AND kind = 'job' => NULL
		FOR VALID_TIME FROM '2025-03-04 09:01' TO '2025-03-04 09:03' => 2,3,4
		FOR VALID_TIME BETWEEN '2025-03-04 09:02' AND '2025-03-04 09:03' => 1,3,4
		AS OF SEQ 0 => NULL
	`)
}

func TestAProgramCanBeStoppedAndRunAgain(t *testing.T) {
	// DISTINCT holds over half of the memory limit, so it must give that back.
	run, program, err := prepare(t, viewOf(t, oneEvent), "SELECT DISTINCT value FROM generate_series(1, 7000)")
	storetest.Check(t, err)
	for _, wanted := range []int{6999, 1, 7000} {
		rows := 0
		program.Each(func([]value.Value) bool {
			rows++
			return rows < wanted
		})
		storetest.Check(t, run.Err())
		storetest.Equal(t, "the rows", rows, wanted)
	}
}

func TestAFailureEndsTheRows(t *testing.T) {
	const text = `SELECT 'a' REGEXP column1 FROM (VALUES ('a'), ('('), ('b'))`
	run, program, err := prepare(t, viewOf(t, oneEvent), text)
	storetest.Check(t, err)
	storetest.Equal(t, "the rows", rowsOf(program), "1")
	if mistake, ok := errors.AsType[*syntax.Error](run.Err()); !ok || !strings.HasPrefix(text[mistake.Offset:], "column1") {
		t.Errorf("the error is %#v", run.Err())
	}
}
