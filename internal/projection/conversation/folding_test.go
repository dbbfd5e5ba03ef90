package conversation

import "testing"

func TestFolding(t *testing.T) {
	for _, c := range []struct {
		text, want string
		folded     bool
	}{
		{"", "", false},
		{"\n a\nb\r\n", " a\nb", false},
		{"a\nb\nc", "a\nb\nc", false},
		{"a\nb\nc\nd", "a\n… 2 more lines\nd", true},
		{"abcé", "abc…", true},
	} {
		if got, folded := (folding{1, 1, 4}).apply(c.text); got != c.want || folded != c.folded {
			t.Errorf("%q: got %q, %t", c.text, got, folded)
		}
	}
}
