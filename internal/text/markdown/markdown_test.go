package markdown

import "testing"

func TestASpanHoldsAnyText(t *testing.T) {
	for text, want := range map[string]string{"": "", "<b>": "`<b>`", "a `b`": "`` a `b` ``", "a\n# b": "`a\\n# b`"} {
		if got := Span(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
