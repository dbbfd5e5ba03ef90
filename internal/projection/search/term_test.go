package search

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func TestWindowsGiveTheTermsThatCharactersGive(t *testing.T) {
	pieces := []string{"a", "z", "A", "Z", "0", "9", "/", ":", "@", "[", "`", "{", " ", "\x00", "\x7f", "retry", "É", "失", "→", "😀", "\xff", strings.Repeat("x", 63)}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var text []byte
		for range random.IntN(120) {
			text = append(text, pieces[random.IntN(len(pieces))]...)
		}
		folded := fold(nil, text)
		if !bytes.Equal(bytes.ToValidUTF8(folded, nil), bytes.ToLower(bytes.ToValidUTF8(text, nil))) {
			t.Fatalf("%q is folded to %q", text, folded)
		}
		var want []term
		for from := 0; from < len(text); {
			want, from = appendWordTerms(want, text, folded, from)
		}
		if got := appendTerms(nil, text, folded); !slices.Equal(got, want) {
			t.Fatalf("%q has the terms %v, want %v", text, got, want)
		}
	}
}

func TestNoSymbolIsInAWord(t *testing.T) {
	for r := firstSymbol; r <= lastSymbol; r++ {
		if unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) {
			t.Errorf("%U is part of a word", r)
		}
	}
}
