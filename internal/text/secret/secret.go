// Package secret finds keys, tokens and passwords in text, and masks them.
//
// It reads through JSON escapes of any depth, so one scanner serves plain text, a stored
// body, and JSON inside a string of that body. It builds its tables on first use, and so
// adds nothing to a program's start-up.
package secret

import (
	"bytes"
	"sync"
)

// Match is one place where a secret stands.
type Match struct {
	// Rule names the kind of secret, such as "github-token".
	Rule string
	// Start and End are byte offsets into the text as it was given.
	Start, End int
	// Value is the secret itself, with its escapes undone. Never print it.
	Value string
	// Hint helps a person to recognise the secret, and is safe to print: "ghp_…", "DB_PASSWORD=…".
	Hint string
}

// maskOpening starts every mask.
const maskOpening = "[REDACTED:"

// MaskOf returns what stands in place of a secret. It depends on the rule alone, so it can't confirm a guess.
func MaskOf(rule string) string { return maskOpening + rule + "]" }

// HasMask reports whether anything in text was masked.
func HasMask(text []byte) bool { return bytes.Contains(text, []byte(maskOpening)) }

// Find returns the secrets in text, in order and without overlap.
func Find(text string) []Match { return FindBytes([]byte(text)) }

// FindBytes is [Find] for bytes, such as a JSON body.
func FindBytes(text []byte) []Match { return Locate(text, scan) }

// Mask returns text with a mask in place of each secret.
func Mask(text string) string {
	matches := Find(text)
	if matches == nil {
		return text
	}
	return string(Replace([]byte(text), matches))
}

// MaskJSON is [Mask] for JSON, which stays valid, and keeps all its other bytes.
// It returns body itself if that holds no secret.
func MaskJSON(body []byte) []byte { return Replace(body, FindBytes(body)) }

// Replace returns a copy of text with a mask in place of each match, or text itself if there
// is none. The matches are in order, and don't overlap.
func Replace(text []byte, matches []Match) []byte {
	if len(matches) == 0 {
		return text
	}
	masked, from := make([]byte, 0, len(text)), 0
	for _, m := range matches {
		masked = append(masked, text[from:m.Start]...)
		masked = append(masked, MaskOf(m.Rule)...)
		from = m.End
	}
	return append(masked, text[from:]...)
}

// opening is a text at which a rule is tried.
type opening struct {
	text string
	rule *rule
}

// openingIndex lets the scanner pass over most bytes with one look-up.
type openingIndex struct {
	startsWithPair [1 << 16]bool
	byFirstByte    [256][]opening
}

var openings = sync.OnceValue(func() *openingIndex {
	index, all := &openingIndex{}, rules()
	for i := range all {
		for _, text := range all[i].openings {
			index.byFirstByte[text[0]] = append(index.byFirstByte[text[0]], opening{text, &all[i]})
			for second := range 256 {
				if len(text) == 1 || text[1] == byte(second) {
					index.startsWithPair[int(text[0])<<8|second] = true
				}
			}
		}
	}
	return index
})

// scan finds the secrets in text that has no escapes.
func scan(text []byte) (matches []Match) {
	index := openings()
	for at := index.next(text, 0); at < len(text); at = index.next(text, at+1) {
		m, ok := index.matchAt(text, at)
		if ok {
			matches = append(matches, index.named(text, m))
			at = m.End - 1
		}
	}
	return matches
}

// next returns the first place from there on at which a rule may open, or len(text).
func (index *openingIndex) next(text []byte, from int) int {
	var pair uint16 // No opening starts with a zero byte.
	for i, c := range text[from:] {
		pair = pair<<8 | uint16(c)
		if index.startsWithPair[pair] {
			return from + i - 1
		}
	}
	return len(text)
}

// matchAt tries each rule that opens at text[at]. A match starts there or later.
func (index *openingIndex) matchAt(text []byte, at int) (Match, bool) {
	for _, o := range index.byFirstByte[text[at]] {
		after := at + len(o.text)
		if after > len(text) || text[after-1] != o.text[len(o.text)-1] || string(text[at:after]) != o.text {
			continue
		}
		m, ok := o.rule.read(text, at, after)
		if ok {
			m.Rule, m.Value = o.rule.name, string(text[m.Start:m.End])
			return m, true
		}
	}
	return Match{}, false
}

// named gives a provider's key its provider's rule, also where a telling name led to it.
func (index *openingIndex) named(text []byte, m Match) Match {
	inner, ok := index.matchAt(text, m.Start)
	if ok && inner.Start == m.Start && inner.End >= m.End {
		return inner
	}
	return m
}
