package pattern

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestTheShortcutNeverChangesAnAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var expression func(depth int) string
	expression = func(depth int) string {
		if depth == 0 {
			return pick("ks", "K", "s", "i", "é", "^", "$", `\b`, ".", "[ks]", `\x{FFFD}`, "", `\|`, "[|k]", "(?i)", `\Q|\E`)
		}
		a, b := expression(depth-1), expression(depth-1)
		return pick(a+b, a+b, a+b, a+"|"+b, "(?:"+a+"|"+b+")", "("+a+")"+pick("+", "*", "?", "{2}"), "(?i:"+a+b+")", "(?m:"+a+b+")")
	}
	spared := 0
	for range 3000 {
		p := Lazy(pick("", "", "(?i)", "(?m)") + expression(1+random.IntN(4)))()
		for range 30 {
			var text strings.Builder
			for range random.IntN(6) {
				text.WriteString(pick("k", "K", "\u212a", "s", "S", "ſ", "é", "É", "İ", "i", " ", "\n", "\xff", "|"))
			}
			if got := p.MatchString(text.String()); got != p.Regexp.MatchString(text.String()) {
				t.Fatalf("%s on %q gives %t", p, text.String(), got)
			} else if got := p.ReplaceAllString(text.String(), "-"); got != p.Regexp.ReplaceAllString(text.String(), "-") {
				t.Fatalf("%s turns %q into %q", p, text.String(), got)
			} else if !slices.ContainsFunc(p.branches, func(b branch) bool { return b.holds(text.String(), strings.ToLower(text.String())) }) {
				spared++
			}
		}
	}
	if spared < 10_000 {
		t.Errorf("the shortcut was taken only %d times", spared)
	}
}
