package exec

import (
	"regexp"
	"strings"
	"testing"
)

// textsUpTo returns every text of up to that many letters of an alphabet.
func textsUpTo(letters int, alphabet string) []string {
	texts := []string{""}
	if letters == 0 {
		return texts
	}
	for _, rest := range textsUpTo(letters-1, alphabet) {
		for _, letter := range alphabet {
			texts = append(texts, string(letter)+rest)
		}
	}
	return texts
}

func TestLikeAgreesWithARegularExpression(t *testing.T) {
	translate := strings.NewReplacer("!%", "%", "!_", "_", "!!", "!", "!a", "[aA]", "!é", "é", "!", `[^\s\S]`, "%", ".*", "_", ".", "a", "[aA]")
	texts := textsUpTo(3, "Aé%!")
	for _, pattern := range textsUpTo(4, "aé%_!") {
		matches, model := compileLike(pattern, '!', false), regexp.MustCompile("^"+translate.Replace(pattern)+"$")
		for _, text := range texts {
			if got := matches(text); got != model.MatchString(text) {
				t.Fatalf("%q LIKE %q ESCAPE '!' is %t", text, pattern, got)
			}
		}
	}
}

// The expected values are SQLite 3.40's.
func TestGlob(t *testing.T) {
	for _, c := range []struct {
		text, pattern string
		want          bool
	}{
		{"a\nb", "a*b", true}, {"a\n", "a", false}, {"a+", "a+", true}, {"aa", "a+", false}, {"*", "[*]", true}, {`\`, `[\]`, true},
		{"-", "[a-]", true}, {"-", "[-a]", true}, {"b", "[a-]", false}, {"^", "[a^]", true}, {"]", "[^]]", false}, {"a", "[^]]", true},
		{"a", "[a", false}, {"", "[]", false}, {":", "[[:alpha:]", true}, {"é", "[à-ü]", true},
		{"m", "[z-a]", false}, {"m", "[^z-a]", true}, {"5", "[z-a0-9]", true}, {"-", "[a-c-e]", true}, {"d", "[a-c-e]", false},
		{"z", "[z-a]", true}, {"^", "[]-a]", false}, {"-", "[]-a]", true},
	} {
		compiled, err := regexp.Compile(globToRegexp(c.pattern))
		if err != nil || compiled.MatchString(c.text) != c.want {
			t.Errorf("%q GLOB %q is not %t: %v", c.text, c.pattern, c.want, err)
		}
	}
}
