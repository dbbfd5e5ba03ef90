// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// longest bounds the work: no name that can be suggested is nearly this long.
const longest = 128

// Nearest returns the name closest to word, or "" if none is close.
func Nearest(word string, names []string) string {
	if len(word) > longest {
		return ""
	}
	word = strings.ToLower(word)
	letters := utf8.RuneCountInString(word)
	best, bestDistance := "", min(letters/3+2, letters)
	for _, name := range names {
		if d := distance(word, strings.ToLower(name)); d < bestDistance {
			best, bestDistance = name, d
		}
	}
	return best
}

// Hint returns " (did you mean NAME?)", or "" if no name is close.
func Hint(word string, names []string) string {
	if name := Nearest(word, names); name != "" {
		return " (did you mean " + name + "?)"
	}
	return ""
}

// distance counts two swapped neighbours, the commonest slip, as one edit.
func distance(word, name string) int {
	for i := 1; i < len(word) && len(word) == len(name); i++ {
		if word != name && word[:i-1]+word[i:i+1]+word[i-1:i]+word[i+1:] == name {
			return 1
		}
	}
	return levenshtein.ComputeDistance(word, name)
}
