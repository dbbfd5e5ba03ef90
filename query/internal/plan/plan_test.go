package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// build plans a query over the tables a, b and c. Table a has the columns seq, which is
// indexed and is its order, ak and av, and the others likewise.
func build(t *testing.T, text string) *Query {
	t.Helper()
	catalog := Catalog{IsAggregate: func(name string, _ int) bool { return name == "count" || name == "sum" }}
	for _, name := range []string{"a", "b", "c"} {
		catalog.Tables = append(catalog.Tables, &table.Table{Name: name, BySeq: true, Columns: []table.Column{
			{Name: "seq", Type: value.Int, Indexed: true}, {Name: name + "k", Type: value.Int}, {Name: name + "v", Type: value.Int},
		}})
	}
	statement, err := syntax.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	q, err := Build(t.Context(), statement.Query, catalog)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return q
}

// shape writes a tree without its select lists. Each condition is written as the last number in
// it, in brackets after the node that tests it, or as ? if it has none.
func shape(n Node) string {
	name := strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%T", n), "*plan."))
	var conditions []*Expr
	switch n := n.(type) {
	case *Project:
		return shape(n.Input)
	case *Scan:
		name, conditions = n.Table.Name, n.Conditions
		if n.Reverse {
			name += "-backwards"
		}
	case *Filter:
		conditions = n.Conditions
	case *Lookup:
		name, conditions = fmt.Sprint("hash", len(n.Keys)), n.Rest
	case *Sort:
		if n.Top != nil {
			name = "top"
		}
	}
	for _, condition := range conditions {
		label := "?"
		condition.walk(func(e *Expr) {
			if e.Op == syntax.Number {
				label = e.Text
			}
		})
		name += "[" + label + "]"
	}
	inputs, _ := n.parts()
	var below []string
	for _, input := range inputs {
		below = append(below, shape(*input))
	}
	if below == nil {
		return name
	}
	return name + "(" + strings.Join(below, " ") + ")"
}

// wantShapes checks lines of the form "QUERY => SHAPE".
func wantShapes(t *testing.T, examples string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(examples)) {
		text, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		if got := shape(build(t, text).Root); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestConditionsReachTheTables(t *testing.T) {
	wantShapes(t, `
		SELECT * FROM (SELECT ak + av AS x FROM a WHERE av = 1) WHERE x = 2 => a[1][2]
		WITH t AS (SELECT * FROM a) SELECT * FROM t WHERE ak = 1 => a[1]
		SELECT * FROM (SELECT ak FROM a UNION ALL SELECT bk FROM b) WHERE ak = 1 => set(a[1] b[1])
		SELECT * FROM (SELECT ak FROM a ORDER BY av) WHERE ak = 1 => sort(a[1])
		SELECT * FROM (SELECT ak, count(*) n FROM a GROUP BY ak) WHERE ak = 1 AND n = 2 => filter[2](aggregate(a[1]))
		SELECT * FROM (SELECT *, sum(av) OVER (PARTITION BY ak) FROM a) WHERE ak = 1 AND av = 2 => filter[2](windows(a[1]))
		SELECT * FROM a JOIN b ON ak = bk WHERE av = 1 AND bv = 2 => join(a[1] hash1(b[2]))
		SELECT * FROM a LEFT JOIN b ON ak = bk AND bv = 2 WHERE av = 1 => join(a[1] hash1(b[2]))
	`)
}

func TestConditionsStayWhereMovingWouldChangeTheRows(t *testing.T) {
	wantShapes(t, `
		SELECT * FROM (SELECT * FROM a LIMIT 5) WHERE ak = 1 => filter[1](limit(a))
		SELECT * FROM (SELECT ak, av, count(*) FROM a GROUP BY ak) WHERE av = 1 => filter[1](aggregate(a))
		SELECT * FROM (SELECT count(*) FROM a) WHERE 0 => filter[0](aggregate(a))
		SELECT * FROM (SELECT DISTINCT ON (ak) ak, av FROM a) WHERE av = 1 => filter[1](distinct(a))
		SELECT * FROM a LEFT JOIN b ON ak = bk WHERE bv IS NOT 1 => filter[1](join(a hash1(b)))
		SELECT * FROM a LEFT JOIN b ON ak = bk AND av = 1 => join(a hash1[1](b))
		SELECT * FROM a FULL JOIN b ON ak = bk AND bv = 2 WHERE av IS NOT 1 => filter[1](join(a hash1[2](b)))
		SELECT * FROM a t ASOF JOIN b ON ak >= bk WHERE bv = 1 => filter[1](join(a hash0(b)))
	`)
}

func TestJoinsFollowTheirConditions(t *testing.T) {
	wantShapes(t, `
		SELECT * FROM a, c, b WHERE ak = bk AND bv = cv AND a.seq = 1 => join(join(a[1] hash1(b)) hash1(c))
		SELECT * FROM a, b WHERE ak = bk AND b.seq = 1 => join(b[1] hash1(a))
		SELECT * FROM a, b WHERE ak = bk AND av = bv AND ak < bv + 1 => join(a hash2[1](b))
	`)
}

func TestSorts(t *testing.T) {
	wantShapes(t, `
		SELECT * FROM a ORDER BY seq => a
		SELECT * FROM a WHERE ak = 1 ORDER BY seq DESC LIMIT 5 => limit(a-backwards[1])
		SELECT * FROM a ORDER BY ak, seq => sort(a)
		SELECT * FROM a ORDER BY ak LIMIT 5 => limit(top(a))
	`)
}

func TestOnlyColumnsThatAreReadAreUsed(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT count(*) FROM a":                         "",
		"SELECT ak FROM (SELECT * FROM a)":               "ak",
		"SELECT ak FROM (SELECT * FROM a ORDER BY av)":   "ak av",
		"SELECT ak FROM (SELECT DISTINCT * FROM a)":      "seq ak av",
		"SELECT (SELECT bv FROM b WHERE bk = av) FROM a": "av",
	} {
		n := build(t, text).Root
		for inputs, _ := n.parts(); len(inputs) > 0; inputs, _ = n.parts() {
			n = *inputs[0]
		}
		var used []string
		for _, c := range n.(*Scan).Row.Columns {
			if c.Used {
				used = append(used, c.Name)
			}
		}
		if got := strings.Join(used, " "); got != want {
			t.Errorf("%s uses %q, want %q", text, got, want)
		}
	}
}
