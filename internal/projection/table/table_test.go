package table

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/projection/value"
)

func TestConditionsOnlyNarrowAFilter(t *testing.T) {
	var f Filter
	if !f.Allows("kind", "x") || f.SpanOf("seq", AnySeq) != AnySeq {
		t.Error("an empty filter leaves something out")
	}
	f.Bound("seq", Span{-5, 9})
	f.Bound("seq", Span{math.MinInt64, 20})
	if got := f.SpanOf("seq", AnySeq); got != (Span{1, 9}) {
		t.Errorf("the span is %v", got)
	}
	for _, step := range []struct{ allow, want []string }{
		{[]string{"c", "a", "b", "a"}, []string{"a", "b", "c"}},
		{[]string{"d", "c", "a"}, []string{"a", "c"}},
		{nil, nil},
		{[]string{"a"}, nil},
	} {
		f.Allow("kind", step.allow)
		if !slices.Equal(f.Texts["kind"], step.want) || f.Allows("kind", "a") != (step.want != nil) {
			t.Errorf("after %q, it allows %q", step.allow, f.Texts["kind"])
		}
	}
}

func TestDescribe(t *testing.T) {
	r := &Request{Filter: Filter{Texts: map[string][]string{"a": {"it's"}, "b": {"1", "2", "3", "4", "5", "6"}}}}
	for _, c := range []struct{ got, want string }{
		{Describe("t", "i", DescribeListed(r, "c")), "SCAN t"},
		{Describe("t", "i", DescribeListed(r, "a", "b")), "SEARCH t USING INDEX i (a = 'it''s', b IN ('1', '2', '3', '4', and 2 more))"},
		{DescribeTimes(Span{Always.First, 0}), "time up to 1970-01-01T00:00:00Z"},
		{DescribeTimes(Span{0, Always.Last}), "time from 1970-01-01T00:00:00Z"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

func rowOf(key string, n float64, micros int64) Values {
	return Values{value.OfText(key), value.OfFloat(n), value.OfBool(n > 1), value.OfMicros(micros)}
}

// changing returns a table that has other rows at seq 2 than at seq 1.
func changing(t Table) *Table {
	t.Key, t.Columns = []string{"key"}, []Column{{Name: "key"}, {Name: "n"}, {Name: "big"}, {Name: "time"}}
	rows := map[uint64][]Values{
		1: {rowOf("gone", 1, 0), rowOf("later", 1, 0), rowOf("other", 1, 0), rowOf("same", 1, 0)},
		2: {rowOf("later", 1, 1e6), rowOf("new", math.Inf(1), 0), rowOf("other", 2, 0), rowOf("same", 1, 0)},
	}
	t.Scan = func(r *Request) Rows {
		return func(yield func(Row, error) bool) {
			for _, row := range rows[r.Seq] {
				if !yield(row, nil) {
					return
				}
			}
		}
	}
	return &t
}

func diffRows(t *Table, charge error, columns ...string) (rows []string, err error) {
	diff := Diff(t)
	for row, err := range diff.Scan(&Request{Before: Moment{Seq: 1}, Moment: Moment{Seq: 2}, Charge: func(int64) error { return charge }}) {
		if err != nil {
			return nil, err
		}
		var cells []string
		for _, name := range columns {
			v, err := row.Value(diff.Column(name))
			if err != nil {
				return nil, err
			}
			cells = append(cells, v.Text(time.UTC))
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows, nil
}

func TestDiff(t *testing.T) {
	for name, c := range map[string]struct {
		table   Table
		columns string
		want    []string
	}{
		"a log":                         {Table{}, "key change", []string{"later|changed", "new|added", "other|changed", "gone|removed"}},
		"rows that never change":        {Table{Settled: true}, "key", []string{"new", "gone"}},
		"the later row's own columns":   {Table{State: true}, "key N", []string{"new|Inf", "other|2.0", "gone|1.0"}},
		"one compared column":           {Table{Compared: []string{"big"}}, "key before after", []string{"new||1", "other|0|1", "gone|0|"}},
		"several, as an object of JSON": {Table{State: true}, "after", []string{`{"n":null,"big":true}`, `{"n":2.0,"big":true}`, ""}},
	} {
		if got, err := diffRows(changing(c.table), nil, strings.Fields(c.columns)...); !slices.Equal(got, c.want) || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	full := errors.New("no more memory")
	if _, err := diffRows(changing(Table{}), full); !errors.Is(err, full) {
		t.Errorf("with no memory, the error is %v", err)
	}
}
