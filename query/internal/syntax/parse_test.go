package syntax

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"
)

var opNames = map[Op]string{
	Null: "null", Negate: "neg", Plus: "plus", Not: "not", And: "and", Or: "or", Range: "between", In: "in", Exists: "exists", Scalar: "query",
	Row: "row", Case: "case", Cast: "as:", Interval: "interval:", Param: ":",
}

// lisp writes an expression with each operator before its arguments, and _ for one that is absent.
func lisp(e *Expr) string {
	if e == nil {
		return "_"
	}
	head := opNames[e.Op] + e.Text
	if e.Op == String {
		head = "<" + head + ">"
	}
	for i, step := range e.Path {
		switch {
		case step.IsIndex:
			head += fmt.Sprintf("[%d]", step.Index)
		case i > 0:
			head += "." + step.Name
		default:
			head += step.Name
		}
	}
	if len(e.Args) == 0 {
		return head
	}
	for _, arg := range e.Args {
		head += " " + lisp(arg)
	}
	return "(" + head + ")"
}

func mustParse(t *testing.T, text string) *Statement {
	t.Helper()
	statement, err := Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return statement
}

// wantTrees checks lines of the form "TEXT => TREE".
func wantTrees(t *testing.T, tree func(text string) string, examples string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(examples)) {
		text, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		if got := tree(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestExpressions(t *testing.T) {
	wantTrees(t, func(text string) string { return lisp(mustParse(t, "SELECT "+text).Query.Terms[0].Items[0].Expr) }, `
		a OR b AND NOT c = d OR e => (or a (and b (not (= c d))) e)
		a = b < c | d + e * f || g => (= a (< b (| c (+ d (* e (|| f g))))))
		a || b * c + d & e <= f != g => (<> (<= (& (+ (* (|| a b) c) d) e) f) g)
		a - b - (c - d) => (- (- a b) (- c d))
		-a::int || - 1 => (|| (neg (as:int a)) -1)
		- -1 + +a => (+ (neg -1) (plus a))
		a NOT BETWEEN b AND c AND d => (and (not (between a b c)) d)
		a IS NOT DISTINCT FROM b => (IS a b)
		a IS DISTINCT FROM b => (not (IS a b))
		a NOTNULL OR a NOT NULL OR a ISNULL => (or (not (IS a null)) (not (IS a null)) (IS a null))
		a not like 'it''s' escape '\' => (not (LIKE a <it's> <\>))
		a !~* b => (not (REGEXP a (|| <(?i)> b)))
		a NOT IN (1, :b) => (not (in a 1 :b))
		a IN () => (in a)
		CASE WHEN a THEN b END => (case _ a b _)
		CASE a WHEN b THEN c ELSE TRUE END => (case a b c true)
		body."odd ""key"[-1].b /* why */ -> 'c' -- the end => (-> body.odd "key[-1].b <c>)
		LOWER(a) => (lower a)
		extract(year FROM a) => (date_part <year> a)
		1.5e-3 * .5 => (* 1.5e-3 .5)
	`)
}

func describeTimes(times Times) (text string) {
	for i, c := range []*Clause{times.Valid, times.Record} {
		if c != nil {
			form := map[Form]string{AsOf: "at", AsOfSeq: "seq", FromTo: "from", Between: "between", All: "all"}[c.Form]
			text += fmt.Sprintf(" %s:%s(%s %s)", []string{"valid", "record"}[i], form, lisp(c.From), lisp(c.To))
		}
	}
	return text
}

func describeSource(s *Source) string {
	if j := s.Join; j != nil {
		word := "join"
		for _, mark := range []struct {
			name string
			set  bool
		}{{"left", j.KeepsLeft}, {"right", j.KeepsRight}, {"asof", j.AsOf}, {"natural", j.Natural}} {
			if mark.set {
				word += "+" + mark.name
			}
		}
		return fmt.Sprintf("(%s %s %s %s)", word, describeSource(j.Left), describeSource(j.Right), cmp.Or(strings.Join(j.Using, ","), lisp(j.On)))
	}
	text := cmp.Or(s.Table, "query") + describeTimes(s.Times)
	if s.Alias != "" {
		text += "=" + s.Alias + strings.Join(s.Columns, "")
	}
	if s.Before != nil {
		text += " since" + describeTimes(*s.Before)
	}
	return text
}

func TestSources(t *testing.T) {
	wantTrees(t, func(text string) string { return describeSource(mustParse(t, text).Query.Terms[0].From) }, `
		SELECT 1 FROM a, b LEFT OUTER JOIN c ON x => (join+left (join a b _) c x)
		SELECT 1 FROM a FULL JOIN (b NATURAL RIGHT JOIN c) USING (x, y) => (join+left+right a (join+right+natural b c _) x,y)
		SELECT 1 FROM a t ASOF LEFT JOIN (SELECT 1) AS u(v) ON x => (join+left+asof a=t query=uv x)
		SELECT 1 FROM a AS OF 5 b => a valid:at(5 _) record:at(5 _)=b
		SELECT 1 FROM a AS OF SEQ 5 => a record:seq(5 _)
		SELECT 1 FROM a FOR SYSTEM_TIME BETWEEN 1 AND 2 FOR VALID_TIME ALL => a valid:all(_ _) record:between(1 2)
		SELECT 1 FROM a FOR VALID_TIME FROM x - 1 TO x FOR RECORD_TIME AS OF SEQ 3 => a valid:from((- x 1) x) record:seq(3 _)
		DIFF a FROM 1 TO 2 => a valid:at(2 _) record:at(2 _) since valid:at(1 _) record:at(1 _)
		DIFF a FOR VALID_TIME FROM 1 TO 2 => a valid:at(2 _) since valid:at(1 _)
		DIFF a FROM SEQ 1 TO SEQ 2 => a record:seq(2 _) since record:seq(1 _)
	`)
}

func TestOrderAndLimit(t *testing.T) {
	wantTrees(t, func(text string) string {
		q := mustParse(t, "SELECT 1 ORDER BY "+text).Query
		return fmt.Sprintf("desc %t, nulls first %t, limit %s, skip %s", q.OrderBy[0].Desc, q.OrderBy[0].NullsFirst, lisp(q.Limit), lisp(q.Skip))
	}, `
		a => desc false, nulls first true, limit _, skip _
		a DESC LIMIT 1 OFFSET 2 => desc true, nulls first false, limit 1, skip 2
		a DESC NULLS FIRST LIMIT 1, 2 => desc true, nulls first true, limit 2, skip 1
		a ASC NULLS LAST OFFSET 2; => desc false, nulls first false, limit _, skip 2
	`)
}

func TestKnew(t *testing.T) {
	wantTrees(t, func(text string) string {
		k := mustParse(t, text).Knew
		return fmt.Sprintf("%s %s %s %s %t", lisp(k.Agent), lisp(k.Session), lisp(k.At), lisp(k.AtSeq), k.AsRecorded)
	}, `
		knew => _ _ _ _ false
		KNEW 'finch' SESSION '37f8' AT 'noon' AS RECORDED => <finch> <37f8> <noon> _ true
		KNEW :agent AT SEQ 7 => :agent _ _ 7 false
		KNEW AS RECORDED => _ _ _ _ true
	`)
}

// The REPL and the caret under a mistake both rely on the offset.
func TestEveryCutOrGapIsAStatementOrAnErrorWithinTheText(t *testing.T) {
	for _, whole := range []string{
		`EXPLAIN ANALYZE WITH RECURSIVE t ( n ) AS ( VALUES ( 1 ) UNION SELECT - n FROM t ) SELECT DISTINCT ON ( n ) t . * , CAST ( 'é' AS int ) FROM t`,
		`SELECT CASE WHEN ( a , b ) < ( 1 , 2 ) THEN sum ( x ) FILTER ( WHERE y ) OVER ( w ROWS 1 PRECEDING EXCLUDE TIES ) END GROUP BY 1 WINDOW w AS ( )`,
		`DIFF facts FOR VALID_TIME FROM now - INTERVAL '1d' TO now WHERE body [ 0 ] IN ( SELECT 1 ) ORDER BY 1 LIMIT 2 ;`,
	} {
		mustParse(t, whole)
		words := strings.Fields(whole)
		for i := range words {
			before := strings.Join(words[:i], " ")
			for _, text := range []string{before, before + " " + strings.Join(words[i+1:], " ")} {
				statement, err := Parse(text)
				mistake, isMistake := errors.AsType[*Error](err)
				if statement == nil && (!isMistake || mistake.Offset < 0 || mistake.Offset > len(text) || mistake.Message == "") {
					t.Errorf("%s gave %#v", text, err)
				}
			}
		}
	}
}
