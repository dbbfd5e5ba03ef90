package sqltoken

import (
	"slices"
	"strings"
	"testing"
)

func TestTokens(t *testing.T) {
	letters := map[Type]string{Word: "w", Keyword: "k", Quoted: "q", String: "s", Number: "n", Param: "p", Symbol: "y", Unclosed: "u", Invalid: "i"}
	for text, want := range map[string]string{
		"\ufeffselect é_1 , a.end":  "k:select w:é_1 y:, w:a y:. w:end",
		"'it''s' \"a\"\"b\" `c` ''": "s:'it''s' q:\"a\"\"b\" q:`c` s:''",
		"1 1. .5 1e-3 1e 7d":        "n:1 n:1. n:.5 n:1e-3 i:1e i:7d",
		"a->>b<>c--d\n-/*;*/-":      "w:a y:->> w:b y:<> w:c y:- y:-",
		":a @b $1 : ::":             "p::a p:@b p:$1 i:: y:::",
		"a 'b''":                    "w:a u:'b''",
		"/*/":                       "u:/*/",
		"\xff?":                     "i:\xff i:?",
	} {
		var got []string
		for token := range Tokens(text) {
			got = append(got, letters[token.Type]+":"+text[token.Offset:token.End()])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestReservedWordsCanBeSearched(t *testing.T) {
	if !slices.IsSorted(reserved) {
		t.Error("they are not sorted")
	}
	for _, word := range reserved {
		if tokens := slices.Collect(Tokens(word)); tokens[0].Type != Keyword {
			t.Errorf("%s is not read as a keyword", word)
		}
	}
}

func TestCutEndsOnlyAtARealSemicolon(t *testing.T) {
	const first = "SELECT ';', \";\" /* ; */ -- ;\n;"
	if statement, rest, found := Cut(first + " b;"); statement != first || rest != " b;" || !found {
		t.Errorf("got %q, %q, %v", statement, rest, found)
	}
	if _, rest, found := Cut("SELECT 'a;"); found || rest != "SELECT 'a;" {
		t.Errorf("an open string gave %q, %v", rest, found)
	}
	if !Blank(" ;; -- a\n/* b */") || Blank("/* open") {
		t.Error("closed comments are blank, and an open one is not")
	}
}
