package value

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/text/when"
)

var null Value

func show(v Value) string { return v.Kind().String() + " " + v.Text(time.UTC) }

// ascending has groups of equal values, in order.
var ascending = [][]Value{
	{null, OfFloat(math.NaN())},
	{OfFloat(math.Inf(-1))},
	{OfFloat(-1e19)},
	{OfInt(math.MinInt64), OfFloat(math.MinInt64)},
	{OfInt(math.MinInt64 + 1)},
	{OfFloat(-0.5)},
	{OfInt(0), OfBool(false), OfFloat(0), OfFloat(math.Copysign(0, -1))},
	{OfInt(1), OfBool(true), OfFloat(1)},
	{OfInt(1 << 53), OfFloat(1 << 53)},
	{OfInt(1<<53 + 1)},
	{OfInt(math.MaxInt64)},
	{OfFloat(1 << 63)},
	{OfFloat(math.Inf(1))},
	{OfMicros(-1)},
	{OfMicros(1)},
	{OfText("")},
	{OfText("1")},
	{OfText("Z")},
	{OfText("[1]"), OfJSON([]byte("[1]"))},
	{OfText("a")},
	{OfText("é")},
}

func TestOrderAndKeysAgree(t *testing.T) {
	for i, group := range ascending {
		for j, others := range ascending {
			for _, a := range group {
				for _, b := range others {
					order, sameKey := cmp.Compare(Compare(a, b), 0), bytes.Equal(a.AppendKey(nil), b.AppendKey(nil))
					if order != cmp.Compare(i, j) || sameKey != (i == j) {
						t.Errorf("%s and %s: order %d, same key %t", show(a), show(b), order, sameKey)
					}
				}
			}
		}
	}
	if bytes.Equal(OfText("\x03").AppendKey(OfText("a").AppendKey(nil)), OfText("").AppendKey(OfText("a\x03").AppendKey(nil))) {
		t.Error("the keys of two rows run together")
	}
}

func TestEveryValueComesBackFromAFile(t *testing.T) {
	for _, group := range ascending {
		for _, v := range group {
			written := v.Append(nil)
			if got, err := Read(bufio.NewReader(bytes.NewReader(written))); got != v || err != nil {
				t.Errorf("%s came back as %s, %v", show(v), show(got), err)
			}
			if _, err := Read(bufio.NewReader(bytes.NewReader(written[:len(written)-1]))); err == nil {
				t.Errorf("%s was read from a file that is cut short", show(v))
			}
			if _, isStandIn := v.StandsFor(); isStandIn {
				t.Errorf("%s is taken for a stand-in", show(v))
			}
		}
	}
}

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]string{
		"\t+12  ": "integer 12 true", "-1.5e+1": "real -15.0 true", ".5": "real 0.5 true", "5.": "real 5.0 true", "1e999": "real Inf true",
		"9223372036854775808": "real 9.22337203685478e+18 true", "12e": "integer 12 false", "1.5.2": "real 1.5 false", "0x1f": "integer 0 false",
		"1_000": "integer 1 false", "": "integer 0 false", "-": "integer 0 false", ".": "integer 0 false", "Inf": "integer 0 false",
	} {
		number, whole := ParseNumber(text)
		if got := fmt.Sprint(show(number), " ", whole); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func TestArithmetic(t *testing.T) {
	epoch, most, least := OfMicros(0), OfInt(math.MaxInt64), OfInt(math.MinInt64)
	for i, c := range []struct {
		got  Value
		want string
	}{
		{Add(most, OfInt(0)), "integer 9223372036854775807"},
		{Add(least, OfInt(-1)), "real -9.22337203685478e+18"},
		{Subtract(OfInt(-1), most), "integer -9223372036854775808"},
		{Subtract(OfInt(0), least), "real 9.22337203685478e+18"},
		{Multiply(OfInt(-1), least), "real 9.22337203685478e+18"},
		{Multiply(least, OfInt(-1)), "real 9.22337203685478e+18"},
		{Multiply(OfInt(0), OfFloat(math.Inf(1))), "null "},
		{Add(OfBool(true), OfText("2x")), "integer 3"},
		{Divide(OfInt(-7), OfInt(2)), "integer -3"},
		{Divide(OfInt(1), OfText("x")), "null "},
		{Remainder(OfFloat(7.9), OfInt(-2)), "real 1.0"},
		{Remainder(null, OfInt(2)), "null "},
		{Add(OfFloat(1.5), epoch), "time 1970-01-01T00:00:01.5Z"},
		{Subtract(epoch, OfInt(60)), "time 1969-12-31T23:59:00Z"},
		{Subtract(OfMicros(2e6), epoch), "integer 2"},
		{Subtract(epoch, OfMicros(5e5)), "real -0.5"},
		{Add(epoch, epoch), "null "},
		{Add(epoch, null), "null "},
		{Add(epoch, most), "null "},
		{Add(OfMicros(when.Max), OfInt(1)), "null "},
	} {
		if show(c.got) != c.want {
			t.Errorf("case %d is %s, want %s", i, show(c.got), c.want)
		}
	}
}

func TestFromGo(t *testing.T) {
	for _, c := range []struct {
		given any
		want  string
	}{
		{nil, "null "}, {true, "boolean 1"}, {7, "integer 7"}, {uint64(math.MaxUint64), "real 1.84467440737096e+19"}, {"a\xff", "text a\uFFFD"},
		{1500 * time.Millisecond, "real 1.5"}, {time.Unix(1, 999), "time 1970-01-01T00:00:01Z"}, {time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC), "null "},
		{json.RawMessage(` "a" `), "text a"}, {json.RawMessage(`[ 1 ]`), "json [1]"}, {json.RawMessage(`null`), "null "},
	} {
		v, err := FromGo(c.given)
		again, againErr := FromGo(v.Go(time.UTC))
		if show(v) != c.want || again != v || cmp.Or(err, againErr) != nil {
			t.Errorf("%#v is %s, and then %s, want %s: %v", c.given, show(v), show(again), c.want, cmp.Or(err, againErr))
		}
	}
	for _, given := range []any{[]int{1}, json.RawMessage(`{`)} {
		if _, err := FromGo(given); err == nil {
			t.Errorf("%#v was taken", given)
		}
	}
}
