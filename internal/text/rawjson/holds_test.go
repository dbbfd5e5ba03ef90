package rawjson

import "testing"

func TestHolds(t *testing.T) {
	for _, c := range []struct {
		json, text string
		want       bool
	}{
		{`{"a":"x/y"}`, "x/y", true}, {`"x\/y"`, "x/y", true}, {`"a\nb"`, "a\nb", true}, {`"\ud83d\ude00\u00e9"`, "😀é", true},
		{`"{\"a\":\"x\\\"y\\u00e9\"}"`, `x"yé`, true}, {`"C:\\new"`, `C:\new`, true}, {`[12345]`, "234", true},
		{`"xy"`, "x/y", false}, {`"\u12`, "\x12", false}, {`"\`, "a", false},
	} {
		if got := Holds([]byte(c.json), c.text); got != c.want {
			t.Errorf("Holds(%s, %q) = %t", c.json, c.text, got)
		}
	}
}
