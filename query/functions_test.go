package query_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/query"
)

const scalarExamples = `
	coalesce(NULL, body.none, 3), ifnull(NULL, 'a'), nullif(1, 1.0), nullif(1, NULL), iif(NULL, 1, 2), if(seq, 1, 2) => 3|a|NULL|1|2|1
	min(3, 1, 2), max(1, 'a'), max(1, NULL), least(2, 1.5), greatest(time, '2026-01-01') => 1|a|NULL|1.5|2026-01-01T00:00:00Z
	typeof(NULL), typeof(erased), typeof(1), typeof(1.0), typeof(time), typeof(''), typeof(body) => null|boolean|integer|real|time|text|json
	abs(-3), abs('-2.5x'), abs(NULL), sign(-0.1), sign(0), sign('x'), mod(7.5, 2), mod(1, 0) => 3|2.5|NULL|-1|0|NULL|1.5|NULL
	round(2.5), round(-2.5), round(2.675, 2), round(-0.4), round(15, -1), round(1e999) => 3|-3|2.68|0|15|+Inf
	ceil(1.2), ceiling(-1.2), floor(-1.2), trunc(-1.8), floor(9007199254740993), ceil('x') => 2|-1|-2|-1|9007199254740993|NULL
	sqrt('9'), sqrt(-1), exp(0), pow(2, 10), power(4, 0.5), pow(2, 'x') => 3|NULL|1|1024|2|NULL
	ln(1), ln(0), log(100), log(0), log(2, 8), log(1, 8), log10(10), log2(8) => 0|NULL|2|NULL|3|NULL|1|3
	length('héé'), octet_length('héé'), length(-12), length(NULL), lower('ÉA'), upper('éa') => 3|5|3|NULL|éa|ÉA
	trim('  a '), '<' || ltrim(' a ') || '>', '<' || rtrim(' a ') || '>', trim('xyaxy', 'yx') => a|<a >|< a>|a
	substr('héllo', 2, 2), substr('hello', -2), substr('hello', 0, 2), substr('hello', 4, -2), substr('hello', -9, 5), substring('hello', 9) => él|lo|h|el|h|
	replace('aXaX', 'X', 'yy'), replace('a', '', 'b'), instr('héllo', 'l'), instr('a', 'b'), starts_with('abc', 'ab'), starts_with('abc', 'A') => ayyayy|a|3|0|1|0
	split_part('a/b/c', '/', 2), split_part('a/b/c', '/', -1), split_part('a/b', '/', 3), split_part('a/b', '/', -3), split_part('ab', '', 1) => b|c|||ab
	concat('a', NULL, 1), char(104, 233), regexp_extract('v1.25', '\.(\d+)'), regexp_extract('ab', 'b'), regexp_extract('a', 'b') => a1|hé|25|b|NULL
	printf('<%5d|%-5d|%05d|%+i|%,d|%lld', 1, 2, 3, 4, -1234567, 6) || '.' || format('%d%% %s', '7x') || '.' => <    1|2    |00003|+4|-1,234,567|6.7% .
	printf('%.2f %.0f %f %e %g %f', 1.005, 2.5, 1, 1500, 1234567, 1e999), printf(NULL) => 1.01 3 1.000000 1.500000e+03 1.23457e+06 Inf|NULL
	printf('%x %X %o %u %c %q %Q %Q', -1, 255, 8, 5, 'éa', 'a''b', 'c', NULL) => ffffffffffffffff FF 10 5 é a''b 'c' NULL
	printf('<%-12.10s><%03s>', 'éabcdefghijk', 'a') => <éabcdefghi  ><  a>
	json_extract(body, '$.list[0]'), json_array_length(body.list), json_array_length(body, '$.n'), json_array_length(body, '$.absent') => 10|3|0|NULL
	json_type(body), json_type(body, '$.list'), json_type(body, '$.yes'), json_type(body, '$.none'), json_type(body.n), json_type('"a"') => object|array|true|null|integer|text
	json_valid('{"a":1}'), json_valid('{'), json_valid(''), json_valid(1.5) => 1|0|0|1
	date(time), time(time), datetime(time), unixepoch(time), julianday('2000-01-01 12:00') = 2451545, date(kind) => 2025-03-04|10:20:30|2025-03-04 10:20:30|1741083630|1|NULL
	date('2025-01-31', '+1 month'), date(time, 'start of month', '-1 day'), date(time, 'weekday 0'), date(time, 'weekday 2'), date(time, '+9000 years') => 2025-03-03|2025-02-28|2025-03-09|2025-03-04|NULL
	timestamp(time, '-90 minutes'), datetime(86400, 'unixepoch') => 2025-03-04T08:50:30Z|1970-01-02 00:00:00
	now() >= record_time, current_timestamp = now(), current_date = date(now()), current_time = time() => 1|1|1|1
	strftime('%Y-%m-%d %H:%M:%f %j %w %u %W %s %%', time), strftime('%G-W%V', '2024-12-30') => 2025-03-04 10:20:30.000 063 2 2 09 1741083630 %|2025-W01
	date_trunc('minute', time), date_trunc('WEEK', time), date_trunc('second', time + 0.9) => 2025-03-04T10:20:00Z|2025-03-03T00:00:00Z|2025-03-04T10:20:30Z
	date(date_trunc('month', time)), date(date_trunc('quarter', '2025-06-30')), date(date_trunc('year', time)) => 2025-03-01|2025-04-01|2025-01-01
	extract(year FROM time), extract(DOW FROM time), extract('second' FROM time + 0.5), date_part('quarter', time), extract(epoch FROM time) => 2025|2|30.5|1|1741083630
	json_array(1, 2.5, 'a"', NULL, true, json('[0]'), '[0]'), json_object('a', json_array(), 'at', time), json_object() => [1,2.5,"a\"",null,true,[0],"[0]"]|{"a":[],"at":"2025-03-04T10:20:30Z"}|{}
	regexp_replace('aXbx', 'x', '-'), regexp_replace('aXbx', 'x', '$', 'gi'), regexp_replace('ab', '(a)(b)', '\2\1\&\\') => aXb-|a$b$|baab\
	6 & 3, 6 | 3, ~5, 1 << 3, -16 >> 2, 1 << 64, 8 << -1, 1 | 2 + 4, 1 < 2 | 4, NULL & 1 => 2|7|-6|8|-4|0|4|7|1|NULL
	'a.go' GLOB '*.go', 'A' GLOB 'a', 'b]' GLOB '[a-c][]]', 'b' GLOB '[^a-c]', 'é' GLOB '?', '[' GLOB '[', 'x' NOT GLOB 'y' => 1|0|1|0|1|0|1
	'Rm' ~ '^r', 'Rm' ~* '^r', 'Rm' !~ 'm$', '12'::int + 1, typeof(1::text::real), time - '1 day'::interval < time => 0|1|0|13|real|1
	(1, 2) < (1, 3), (1, NULL) = (2, 1), (1, NULL) <> (1, 1), (1, 2) IN ((0, 0), (1, 2)), (1, 2) = (SELECT 1, 2), (1, 5) BETWEEN (0, 9) AND (1, 5) => 1|0|NULL|1|1|1
	(1, 2) IN (SELECT 1, NULL), (1, 2) IN (SELECT 2, NULL), (NULL, 2) IN (VALUES (1, 3)), (1, 2) NOT IN (VALUES (1, 2)) => NULL|0|0|0
`

// aggregateExamples are over five events whose body.v is 4, 1, null, 4 and 11.
const aggregateExamples = `
	count(*), count(body.v), count(DISTINCT body.v), count(*) FILTER (WHERE body.v > 3) => 5|4|3|3
	sum(body.v), sum(DISTINCT body.v), avg(body.v), typeof(sum(body.v)), typeof(total(body.v)), typeof(sum(kind)) => 20|16|5|integer|real|real
	sum(NULL), total(NULL), avg(NULL), min(NULL), median(NULL), group_concat(NULL), count(NULL) => NULL|0|NULL|NULL|NULL|NULL|0
	sum(1801439850948198601), sum(iif(seq = 1, 1e100, iif(seq = 5, -1e100, 1.0))) => 9007199254740993005|3
	min(body.v), max(body.v), min_by(seq, body.v), max_by(body.v, -seq), max_by(body.v, seq = 3) => 1|11|2|4|NULL
	median(body.v), percentile(body.v, 0), percentile(body.v, 100), percentile_cont(body.v, 0.25) => 4|1|11|3.25
	group_concat(body.v), group_concat(DISTINCT body.v), string_agg(seq, '') => 4,1,4,11|4,1,11|12345
	string_agg(seq, '' ORDER BY body.v DESC, seq DESC), sum(ALL body.v), json_group_array(body.v), json_group_object(seq, body.v) FILTER (WHERE seq < 3) => 54123|20|[4,1,null,4,11]|{"1":4,"2":1}
	percentile_cont(0.25) WITHIN GROUP (ORDER BY seq), percentile(25) WITHIN GROUP (ORDER BY seq DESC), string_agg(seq, '') WITHIN GROUP (ORDER BY -seq) => 2|4|54321
`

// windowExamples give a value for each of the same five events, in the order of their seqs.
const windowExamples = `
	row_number() OVER (ORDER BY body.v)                    => 3 2 1 4 5
	rank() OVER (ORDER BY body.v DESC)                     => 2 4 5 2 1
	dense_rank() OVER (ORDER BY body.v NULLS LAST)         => 2 1 4 2 3
	percent_rank() OVER (ORDER BY body.v)                  => 0.5 0.25 0 0.5 1
	cume_dist() OVER (ORDER BY body.v)                     => 0.8 0.4 0.2 0.8 1
	ntile(3) OVER (ORDER BY seq)                           => 1 1 2 2 3
	lag(body.v) OVER (ORDER BY seq)                        => NULL 4 1 NULL 4
	lead(seq, 2, 0) OVER (ORDER BY seq)                    => 3 4 5 0 0
	first_value(seq) OVER (PARTITION BY body.v ORDER BY seq DESC) => 4 2 3 4 5
	last_value(seq) OVER (ORDER BY body.v)                 => 4 2 3 4 5
	nth_value(seq, 2) OVER (ORDER BY seq ROWS 1 PRECEDING) => NULL 2 3 4 5
	sum(body.v) OVER (ORDER BY body.v)                     => 9 1 NULL 9 20
	count(*) FILTER (WHERE body.v > 3) OVER ()             => 3 3 3 3 3
	sum(seq) OVER (ORDER BY seq ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)          => 14 12 9 5 NULL
	string_agg(seq, '') OVER (ORDER BY seq ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) => 12345 2345 345 45 5
	count(*) OVER (ORDER BY body.v DESC RANGE BETWEEN 7 PRECEDING AND 3 FOLLOWING)         => 4 3 1 4 1
	count(*) OVER (ORDER BY timestamp(seq * 60) RANGE INTERVAL '2m' PRECEDING)             => 1 2 3 3 3
	sum(seq) OVER (ORDER BY body.v GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE TIES) => 3 5 3 6 10
	sum(seq) OVER (ORDER BY body.v RANGE CURRENT ROW EXCLUDE CURRENT ROW)                  => 4 NULL NULL 1 NULL
`

const fiveValues = `[{"kind":"n","body":{"v":4}}, {"kind":"n","body":{"v":1}}, {"kind":"n","body":{"v":null}},
	{"kind":"n","body":{"v":4}}, {"kind":"n","body":{"v":11}}]`

func TestWindowFunctions(t *testing.T) {
	db := storetest.With(t, fiveValues)
	for call, want := range examples(windowExamples) {
		storetest.Want(t, db, "SELECT "+call+" FROM events ORDER BY seq", strings.ReplaceAll(want, " ", "\n"))
	}
}

func TestScalarFunctions(t *testing.T) { wantValues(t, storetest.With(t, oneNote), scalarExamples) }

func TestAggregateFunctions(t *testing.T) {
	wantValues(t, storetest.With(t, fiveValues), aggregateExamples)
}

func TestEveryFunctionHasAnExample(t *testing.T) {
	for _, name := range query.Functions() {
		if !regexp.MustCompile(`\b` + name + `\(`).MatchString(scalarExamples + aggregateExamples + windowExamples) {
			t.Errorf("%s() has no example", name)
		}
	}
}
