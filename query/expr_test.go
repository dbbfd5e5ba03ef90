package query_test

import (
	"encoding/json"
	"iter"
	"math"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/query"
)

// oneNote is a store's only event, for expressions that need columns.
const oneNote = `{"kind":"note","agent":"finch","session":"007","subject":"42","valid_from":"2025-03-04T10:20:30Z","body":` +
	`{"n":7,"digits":"7","big":9007199254740993,"real":1.50,"yes":true,"none":null,"Case":1,"case":2,"odd key":3,"Upper":4,` +
	`"at":"2025-03-04T10:00:30Z","list":[10,{"b":"é\n"},[1,2]],"inner":"{\"x\":5}"}}`

// examples yields the two sides of each "left => right" line.
func examples(lines string) iter.Seq2[string, string] {
	return func(yield func(left, right string) bool) {
		for line := range strings.Lines(strings.TrimSpace(lines)) {
			left, right, _ := strings.Cut(line, "=>")
			if !yield(strings.TrimSpace(left), strings.TrimSpace(right)) {
				return
			}
		}
	}
}

// wantValues checks each line's select list against the store's one event.
func wantValues(t *testing.T, db *ansdb.DB, lines string, options ...query.Option) {
	t.Helper()
	for list, want := range examples(lines) {
		if got, err := storetest.Query(t, db, "SELECT "+list+" FROM events", options...); got != want || err != nil {
			t.Errorf("%s\n gave %s (error: %v)\n want %s", list, got, err, want)
		}
	}
}

func TestThreeValuedLogic(t *testing.T) {
	wantValues(t, storetest.With(t, oneNote), `
		NULL AND 0, NULL AND 1, 0 AND NULL, 1 AND 2 AND 3          => 0|NULL|0|1
		NULL OR 0, NULL OR 1, 1 OR NULL, 0 OR 0                    => NULL|1|1|0
		NOT NULL, NOT 0, NOT 0.1, NOT 'abc', NOT '1x'              => NULL|1|0|1|0
		valid_to = valid_to, NULL <> 1, NULL + 1, NULL || 'a'      => NULL|NULL|NULL|NULL
		valid_to IS NULL, seq IS NOT NULL, seq ISNULL, seq NOTNULL, seq NOT NULL => 1|1|0|1|1
		NULL IS 1, 1 IS 1, NULL IS DISTINCT FROM 1, NULL IS NOT DISTINCT FROM NULL => 0|1|1|1
		5 IS TRUE, NULL IS FALSE, NULL IS NOT TRUE, subject IS TRUE, kind IS FALSE => 1|0|1|1|1
		1 IN (1, NULL), 2 IN (1, NULL), 2 NOT IN (1, NULL), 2 NOT IN (1) => 1|NULL|NULL|1
		NULL IN (1), NULL IN (), NULL NOT IN (SELECT 1 WHERE 0), 1 IN (0, seq) => NULL|0|1|1
		5 BETWEEN NULL AND 4, 5 BETWEEN NULL AND 6, seq BETWEEN 1 AND 1, 5 NOT BETWEEN 6 AND 4 => 0|NULL|1|1
		CASE NULL WHEN NULL THEN 1 ELSE 2 END, CASE WHEN NULL THEN 1 END, CASE seq WHEN 2 THEN 'a' WHEN 1 THEN 'b' END => 2|NULL|b
	`)
}

func TestPrecedenceOfOperators(t *testing.T) {
	wantValues(t, storetest.With(t, oneNote), `
		1 + 2 * 3, 10 - 3 - 2, 24 / 4 / 2, 2 * 3 || 4, - - 2, -seq * 2 => 7|5|3|68|2|-2
		1 OR 0 AND 0, NOT 1 = 2, 1 < 2 = 1, 2 = 2 < 3, 1 BETWEEN 0 AND 2 AND 0 => 1|1|1|0|0
		010, .5, 1e2, 'it''s', 1 /* a comment */ + 1, "SEQ", Kind => 10|0.5|100|it's|2|1|note
	`)
}

func TestAffinityAndComparisons(t *testing.T) {
	wantValues(t, storetest.With(t, oneNote), `
		1 = '1', 1 = 1.0, 99 < '1', 'a' < 'B', 'é' > 'z', TRUE = 1 => 0|1|1|0|1|1
		seq = '1', seq = ' 1.0 ', seq = '1x', seq < 'x', +seq = '1' => 1|1|0|1|0
		subject = 42, subject = 42.0, subject < 5, session = 7, session = seq + 6 => 1|0|1|0|0
		subject > seq, seq IN ('1'), subject IN (42), '1' IN (seq), '1' IN (SELECT seq) => 1|1|1|0|1
		body.n = '7', body.digits = 7, CAST(body.digits AS integer) = '7', body.digits + 0 = 7 => 0|0|1|1
		(SELECT seq) = '1', (SELECT x = '1' FROM (SELECT 1 AS x)), (SELECT x = '1' FROM (SELECT seq AS x)) => 1|0|1
		CAST('12abc' AS integer), CAST(-2.9 AS int), CAST(1e100 AS integer), CAST(NULL AS text) => 12|-2|9223372036854775807|NULL
		CAST(1.0 AS text), CAST(1e20 AS text), CAST(0.1 + 0.2 AS text), CAST(2 AS boolean) => 1.0|1.0e+20|0.3|true
		typeof(CAST('2.0' AS numeric)), typeof(CAST(2.0 AS numeric)), typeof(CAST(1 AS real)) => integer|real|real
	`)
}

func TestIntegersKeepAllTheirBits(t *testing.T) {
	wantValues(t, storetest.With(t, oneNote), `
		9223372036854775807, -9223372036854775808, body.big + 1 => 9223372036854775807|-9223372036854775808|9007199254740994
		body.big = 9007199254740992, body.big > 9007199254740992.0, body.big IN (9007199254740992.0) => 0|1|0
		9223372036854775807 < 9223372036854775808, -9223372036854775808 = -9223372036854775808.0 => 1|1
		typeof(9223372036854775807 + 1), typeof(-9223372036854775808 - 1), typeof(4294967296 * 4294967296) => real|real|real
		-9223372036854775808 / -1 > 0, -1 * -9223372036854775808 > 0, -9223372036854775808 % -1 => 1|1|0
		7 / 2, -7 / 2, 7 / 2.0, -7 % 3, 7.9 % 2.9, 1 / 0, 1 % 0, 1.0 / 0 => 3|-3|3.5|-1|1|NULL|NULL|NULL
		'3' + '4.5x', 'abc' * 2, 1e999, 1e999 - 1e999, 0.0 * -1 => 7.5|0|+Inf|NULL|0
	`)
}

func TestPatternMatching(t *testing.T) {
	wantValues(t, storetest.With(t, oneNote), `
		'ABC' LIKE 'a_c', 'abc' LIKE 'ab', 'abc' LIKE '%', '' LIKE '_', 'é' LIKE '_', 12 LIKE '1%' => 1|0|1|0|1|1
		'aab' LIKE '%a_', 'ab' LIKE 'ab%b', 'abcabd' LIKE '%a_d%', 'a' || char(10) LIKE 'a_' => 1|0|1|1
		'É' LIKE 'é', 'É' ILIKE 'é', 'a' NOT LIKE 'b', NULL LIKE '%', 'note' LIKE kind => 0|1|1|NULL|1
		'5%' LIKE '5!%' ESCAPE '!', '50' LIKE '5!%' ESCAPE '!', 'a!' LIKE 'a!' ESCAPE '!' => 1|0|0
		kind REGEXP '^n.t', kind REGEXP 'NOTE', kind REGEXP '(?i)NOTE', kind NOT REGEXP NULL => 1|0|1|NULL
	`)
}

func TestJSONPaths(t *testing.T) {
	wantValues(t, storetest.With(t, oneNote), `
		body.n, body.real, body.yes, body.none, body.absent, body.n.deeper => 7|1.5|true|NULL|NULL|NULL
		body.list[0], body.list[-1][1], body.list[3], body.list[-4], body.list[1], length(body.list[1].b) => 10|2|NULL|NULL|{"b":"é\n"}|2
		body.Case, body.case, body.upper, body['upper'], body['Upper'], body."odd key", events.body.n => 1|2|4|NULL|4|3|7
		body -> 'n', body ->> '$.list[#-1][0]', body -> 'list' -> 0, body ->> '$."odd key"' => 7|1|10|3
		body.inner.x, body.inner ->> 'x', 'not JSON' ->> 'x' => NULL|5|NULL
		(SELECT l[0] FROM (SELECT body.list AS l)), (SELECT '{"a":{"b":1}}' -> 'a' AS a WHERE a.b) => 10|{"b":1}
	`)
}

func TestArithmeticOnTimes(t *testing.T) {
	wantValues(t, storetest.With(t, oneNote), `
		time > '2025-03-04', time = '2025-03-04 11:20:30+01:00', time = 1741083630, time = 1741083630000, time < '2h ago' => 1|1|1|1|1
		time > body.at, time > kind, time IN ('2025-03-04 10:20:30'), '2025-03-04 10:20:30' IN (time) => 1|NULL|1|1
		time - INTERVAL '1h30m', INTERVAL 2 DAYS + time, time + 0.5 => 2025-03-04T08:50:30Z|2025-03-06T10:20:30Z|2025-03-04T10:20:30.5Z
		time - '2025-03-04 10:20', time - body.at, body.at - time, time - body.n => 30|1200|-1200|2025-03-04T10:20:23Z
		body.at + INTERVAL '1m', time - body.n < '2025-03-05', time - nullif(time, '2020-01-01') = 0 => 2025-03-04T10:01:30Z|1|1
		time - INTERVAL '1 month', time + INTERVAL 2 YEARS => 2025-02-04T10:20:30Z|2027-03-04T10:20:30Z
		coalesce(valid_to, 'never'), coalesce(valid_to, '2030-01-01'), coalesce(time, 'never') > '2025-01-01' => never|2030-01-01T00:00:00Z|1
		TIMESTAMP '2025-01-02 03:04', CAST(time AS date), CAST(time AS integer), time + 1e12 => 2025-01-02T03:04:00Z|2025-03-04|1741083630|NULL
	`)
}

func TestZonesAndDaylightSaving(t *testing.T) {
	db := storetest.With(t, oneNote)
	for name, lines := range map[string]string{
		"America/New_York": `
			time, time = '2025-03-04 05:20:30', strftime('%H %z', time) => 2025-03-04T05:20:30-05:00|1|05 -0500
			date('2025-03-05T02:00:00Z'), date_trunc('day', '2025-03-09 12:00') => 2025-03-04|2025-03-09T00:00:00-05:00
			timestamp('2025-03-10') - timestamp('2025-03-09'), timestamp('2025-11-03') - timestamp('2025-11-02') => 82800|90000
			timestamp('2025-03-08 12:00', '+1 day'), '2025-03-08 12:00' + INTERVAL '1d' => 2025-03-09T12:00:00-04:00|2025-03-09T13:00:00-04:00
			date_trunc('hour', '2025-11-02T05:30:00Z'), date_trunc('hour', '2025-11-02T06:30:00Z') => 2025-11-02T01:00:00-04:00|2025-11-02T01:00:00-05:00`,
		"Asia/Kolkata": `date_trunc('hour', time) => 2025-03-04T15:00:00+05:30`,
		// This day had no midnight.
		"America/Sao_Paulo": `date_trunc('day', '2018-11-04 12:00') => 2018-11-04T01:00:00-02:00`,
	} {
		zone, err := time.LoadLocation(name)
		storetest.Check(t, err)
		wantValues(t, db, lines, query.Zone(zone))
	}
}

func TestBoundParameters(t *testing.T) {
	db := storetest.With(t, oneNote)
	wantValues(t, db, `
		:text, kind = :text, @N, $n - 1 => ' OR 1 --|0|9223372036854775807|9223372036854775806
		:null IS NULL, :yes, :huge > :n, :json ->> 'a', time = :at, time - :span => 1|true|1|1|1|2025-03-04T10:19:30Z`,
		query.Param("text", "' OR 1 --"), query.Param(":n", int64(math.MaxInt64)), query.Param("null", nil), query.Param("yes", true),
		query.Param("huge", uint64(math.MaxUint64)), query.Param("json", json.RawMessage(`{"a": 1}`)),
		query.Param("at", time.Unix(1741083630, 0)), query.Param("span", time.Minute))
	if _, err := storetest.Query(t, db, "SELECT :p", query.Param("p", []int{1})); err == nil || !strings.Contains(err.Error(), "parameter p: a []int") {
		t.Errorf("a slice as a parameter gave %v", err)
	}
}
