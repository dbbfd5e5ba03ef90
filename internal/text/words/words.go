// Package words splits English and Chinese text into words, for matching by keyword.
package words

import (
	"slices"
	"strings"
	"unicode"
)

// Text is a text's words in lower case. Chinese has no spaces, so a run of it is one word.
type Text []string

// Split returns the words of text.
func Split(text string) (words Text) {
	for field := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) && r != '_' }) {
		start, wasHan := 0, false
		for i, r := range field {
			if i > 0 && isHan(r) != wasHan {
				words, start = append(words, field[start:i]), i
			}
			wasHan = isHan(r)
		}
		words = append(words, field[start:])
	}
	return words
}

func isHan(r rune) bool { return r >= 0x2e80 && unicode.Is(unicode.Han, r) }

func chinese(word string) bool { return strings.ContainsFunc(word, isHan) }

// Count returns how often a keyword occurs as whole words, or within a run of Chinese.
func (t Text) Count(keyword Text) (n int) {
	for i := 0; i+len(keyword) <= len(t) && len(keyword) > 0; i++ {
		if len(keyword) == 1 && chinese(keyword[0]) {
			n += strings.Count(t[i], keyword[0])
		} else if slices.Equal(t[i:i+len(keyword)], keyword) {
			n++
		}
	}
	return n
}

// Characters returns the Chinese characters, each of which may be a word by itself.
func (t Text) Characters() (characters Text) {
	for _, word := range t {
		if chinese(word) {
			characters = append(characters, strings.Split(word, "")...)
		}
	}
	return characters
}

// common words say nothing of what a text is about.
var common = strings.Fields("a about all an and any are as at be by can did do does for from have how i if in into is it its me my of on or our " +
	"please s should so t that the their them then this to us use used using was we were what when where which who will with you your")

// Terms returns, once each, the first words that tell one text from another. Of
// Chinese it returns each pair of characters.
func (t Text) Terms(limit int) (terms []string) {
	add := func(term string) {
		if len(terms) < limit && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	for _, word := range t {
		if runes := []rune(word); chinese(word) && len(runes) > 1 {
			for i := range len(runes) - 1 {
				add(string(runes[i : i+2]))
			}
		} else if !slices.Contains(common, word) {
			add(word)
		}
	}
	return terms
}
