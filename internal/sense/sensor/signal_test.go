package sensor

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseSignals(t *testing.T) {
	for _, c := range []struct{ output, want, mistake string }{
		{"", "", ""},
		{"\uFEFF{\r\n\"name\": \"a\",\r\n\"level\": \"WARNING\"}\r\n", "a warn ;", ""},
		{`{"name":"a","value":1}` + "\n" + `{"name":"b"}`, "a  1;b  ;", ""},
		{`[{"name":"a","level":"ok"}]`, "a ok ;", ""},
		{`{"signals":[{"name":"a","value":[1]}],"host":"x"}`, "a  [1];", ""},
		{`{"a":0.5,"b":"critical","c":{"level":"warn","value":2}}`, `a  0.5;b critical "critical";c warn 2;`, ""},
		{"starting\n" + `{"name":"a","level":"critical"}`, "a critical ;", `"starting"`},
		{`{"name":"a"} {"name":`, "a  ;", "no JSON object"},
		{`{"level":"warn"}`, "", "no name"},
		{`{"name":"a","level":"bad"}`, "", "not ok, warn or critical"},
		{`{"sensor:other":"ok"}`, "", "are kept for"},
		{`[1]`, "", "must be an object"},
		{"}]", "", "no JSON object"},
	} {
		signals, err := parseSignals([]byte(c.output))
		var got strings.Builder
		for _, s := range signals {
			fmt.Fprintf(&got, "%s %s %s;", s.name, s.level, s.value)
		}
		if got.String() != c.want || (err == nil) != (c.mistake == "") || !strings.Contains(fmt.Sprint(err), c.mistake) {
			t.Errorf("%q: got %q, %v", c.output, &got, err)
		}
	}
}

func TestTheLimitsOnSignals(t *testing.T) {
	for _, c := range []struct {
		output  string
		kept    int
		mistake string
	}{
		{strings.Repeat(`{"a":1}`, 256), 256, "<nil>"},
		{strings.Repeat(`{"a":1}`, 257), 256, "the limit of 256 signals"},
		{`{"` + strings.Repeat("n", 200) + `":1}`, 1, "<nil>"},
		{`{"` + strings.Repeat("n", 201) + `":1,"b":2}`, 1, "the limit of 200 bytes"},
		{strings.Repeat("[", 1000) + strings.Repeat("]", 1000) + "\n" + `{"b":2}`, 1, "no JSON object"},
	} {
		signals, err := parseSignals([]byte(c.output))
		if len(signals) != c.kept || !strings.Contains(fmt.Sprint(err), c.mistake) {
			t.Errorf("%.30q: got %d signals, and %v", c.output, len(signals), err)
		}
	}
}
