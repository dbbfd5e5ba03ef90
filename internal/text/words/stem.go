package words

import (
	"slices"
	"strings"
)

// shortestStem is the fewest bytes that Stem leaves.
const shortestStem = 3

// endings are tried in order. Each group is cut at most once.
var endings = [][]string{{"ies", "s"}, {"ied", "ing", "ed"}, {"e", "y"}}

// Stem returns a start of an English word that its regular forms share: "creat" for create,
// creates, created and creating. It is no dictionary, and only serves to compare words.
func Stem(word string) string {
	stem := word
	for _, group := range endings {
		for _, ending := range group {
			rest, found := strings.CutSuffix(stem, ending)
			if found && len(rest) >= shortestStem {
				stem = rest
				break
			}
		}
	}
	// The last letter is doubled in "debugging", and "pass" has lost one of its two.
	n := len(stem)
	if n > shortestStem && stem[n-1] == stem[n-2] && stem[n-1] >= 'a' && stem[n-1] <= 'z' {
		return stem[:n-1]
	}
	return stem
}

// Stems returns the text with each word's stem in its place.
func (t Text) Stems() Text {
	stems := make(Text, len(t))
	for i, word := range t {
		stems[i] = Stem(word)
	}
	return stems
}

// Forms returns a word, and the most likely others that have its stem.
func Forms(word string) []string {
	forms, stem := []string{word}, Stem(word)
	if chinese(word) {
		return forms
	}
	for _, ending := range []string{"", "e", "s", "es", "ed", "ing"} {
		if form := stem + ending; Stem(form) == stem && !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
	}
	return forms
}
