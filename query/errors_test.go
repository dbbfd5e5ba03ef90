package query_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/query"
)

// wantMistakes checks that each statement fails at its ‸. The message must start
// with the text given, and have a suggestion only if that does.
func wantMistakes(t *testing.T, lines string) {
	t.Helper()
	db := storetest.With(t, oneNote)
	for marked, want := range examples(lines) {
		before, after, _ := strings.Cut(marked, "‸")
		_, err := storetest.Query(t, db, before+after)
		mistake, ok := errors.AsType[*query.Error](err)
		if !ok {
			t.Errorf("%s gave %v, want a query.Error", marked, err)
		} else if rest, ok := strings.CutPrefix(mistake.Message, want); !ok || strings.Contains(rest, "did you mean") || mistake.Offset != len(before) {
			t.Errorf("%s\n gave %d: %s\n want %d: %s", marked, mistake.Offset, mistake.Message, len(before), want)
		}
	}
}

func TestMistakesOfSyntax(t *testing.T) {
	wantMistakes(t, `
		‸ /* nothing */                           => the query is empty
		‸SELCT 1                                  => a statement starts with SELECT, KNEW, DIFF or EXPLAIN, not SELCT (did you mean SELECT?)
		EXPLAIN ANALYZE ‸insert                   => a statement starts with SELECT
		SELECT * ‸FORM events                     => unexpected FORM (did you mean FROM, not FORM?)
		SELECT * FROM events WHER ‸seq = 1        => unexpected seq (did you mean WHERE, not WHER?)
		SELECT * FROM events WHERE kind ‸LKIE 'a' => unexpected LKIE (did you mean LIKE, not LKIE?)
		SELECT abs(kind ‸seq)                     => unexpected seq
		SELECT seq, ‸FROM events                  => unexpected FROM: , must be followed by an expression
		SELECT * FROM‸;                           => the query ends too early: FROM must be followed by a table
		SELECT * FROM events ORDER ‸seq           => unexpected seq: ORDER must be followed by BY
		SELECT (1 + 2‸                            => the query ends too early: a ( is never closed
		SELECT CASE WHEN 1 THEN 2‸                => the query ends too early: a CASE has no END
		SELECT CASE 1 ‸END                        => unexpected END
		SELECT CASE 1 ‸ELSE 2 END                 => unexpected ELSE
		SELECT 'é', ‸'open                        => this string is never closed
		SELECT 1 ‸/* open                         => this comment is never closed
		SELECT ‸‘a’                               => ‘ is a typographic quote
		SELECT now() - ‸7d                        => 7d is neither a number nor a name
		SELECT body.a‸.0 FROM events              => unexpected .0: write an index as [0]
		SELECT 1 AS ‸order                        => unexpected order: AS must be followed by a name (to use a keyword as a name, write "order")
		SELECT 1; ‸SELECT 2                       => only one statement can be run at a time
		SELECT * FROM events AS OF ‸2025-03-04    => a date goes in single quotes
	`)
}

func TestMistakesOfMeaning(t *testing.T) {
	wantMistakes(t, `
		SELECT * FROM ‸evnts                      => there is no table evnts (did you mean events?)
		SELECT ‸sesion FROM events                => there is no column sesion (did you mean session?)
		SELECT ‸e.knid FROM events e              => events has no column knid (did you mean kind?)
		SELECT ‸zzzzzz FROM events                => there is no column zzzzzz: choose from seq, time,
		SELECT 1 FROM events WHERE id = ‸"wombat" => there is no column "wombat": double quotes name a column, so write text as 'wombat'
		SELECT 1 FROM events WHERE time > ‸today  => there is no column today: write the time as 'today'
		SELECT ‸seq FROM events a, events b       => the column seq is ambiguous: write a.seq or b.seq
		SELECT 1 FROM events, ‸events             => two tables here are called events
		SELECT ‸x.* FROM events                   => there is no table x in FROM
		SELECT ‸seq.a FROM events                 => this column is of type integer, not JSON
		SELECT ‸lengt('a')                        => there is no function lengt (did you mean length?)
		SELECT ‸substr('a')                       => substr takes 2 to 3 arguments, not 1
		SELECT 1 FROM events WHERE ‸count(*) > 1  => count() can't be used here
		SELECT sum(‸max(seq)) FROM events         => max() can't be used here
		SELECT ‸sum(*)                            => only count(*) takes *
		SELECT ‸percentile(seq, 101) FROM events  => the second argument must be a number from 0 to 100
		SELECT 1 ORDER BY ‸2                      => there is no column 2: the select list has 1
		SELECT 1 LIMIT ‸1.5                       => LIMIT and OFFSET take a whole number
		SELECT ‸(SELECT 1, 2)                     => this subquery must give one column, not 2
		SELECT ‸:s                                => the parameter :s has no value
		SELECT 'a' REGEXP ‸'('                    => this regular expression is not valid: missing closing )
		SELECT 'a' LIKE 'a' ESCAPE ‸'ab'          => ESCAPE takes one character
		SELECT ‸json_extract('{}', '$[x]')        => "$[x]" is not a JSON path
		SELECT ‸date_trunc('eon', now())          => date_trunc takes second,
		SELECT ‸date(now(), 'localtime')          => the modifier "localtime" is not supported
		SELECT ‸printf('%5-d', 1)                 => printf takes
		SELECT 2 * ‸INTERVAL '1 month'            => months and years vary in length
		SELECT 1 FROM events WHERE time > ‸'03/04/2025' => the time "03/04/2025" is ambiguous
	`)
}

func TestUnsupportedSQLIsRefusedByName(t *testing.T) {
	wantMistakes(t, `
		‸delete FROM events                       => DELETE is not supported: queries only read
		‸PRAGMA table_info(events)                => PRAGMA is not supported
		SELECT 'a' ‸COLLATE nocase                => COLLATE is not supported
		SELECT ‸right('ab', 1)                    => right() is not supported
		SELECT 1 ‸EXCEPT ALL SELECT 2             => EXCEPT ALL is not supported
		SELECT 1 UNION ‸(SELECT 2)                => brackets round a term of a set operation are not supported
		SELECT ‸?                                 => ? is not supported
		SELECT ‸0x1f                              => hexadecimal numbers are not supported
		SELECT ‸x'00'                             => blobs are not supported
		SELECT ‸CAST(1 AS blob)                   => CAST to blob is not supported
		SELECT CAST(1 AS decimal‸(9, 2))          => a size in CAST is not supported
		SELECT ‸left('ab', 1)                     => left() is not supported
		SELECT TOP ‸5 * FROM events               => TOP is not supported
		SELECT * FROM events FETCH ‸FIRST 5 ROWS  => FETCH is not supported
		SELECT * ‸INTO t FROM events              => SELECT … INTO is not supported
		SELECT 1 = ANY (‸SELECT 1)                => ANY is not supported
		SELECT 1 > ‸ALL (SELECT 1)                => ALL (SELECT …) is not supported
	`)
}

func TestErrorsOutsideTheTables(t *testing.T) {
	db := storetest.With(t, birds)
	for statement, want := range map[string]string{
		"SELECT 1,\n 'é', )": "line 2, column 7: unexpected )",
		"SELECT '\xff'":      "line 1, column 1: the query is not valid UTF-8",
		"SELECT sum(9223372036854775807) FROM events": "integer overflow in sum()",
	} {
		if _, err := storetest.Query(t, db, statement); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", statement, err, want)
		}
	}
}
