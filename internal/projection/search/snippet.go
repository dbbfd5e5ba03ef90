package search

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A snippet is made of about this many bytes, before and from its first match.
const (
	snippetLead = 40
	snippetRest = 160
)

// Piece is a part of a snippet.
type Piece struct {
	Text    string
	IsMatch bool
}

// snippetOf returns the stretch of text that has the most phrases, on one line.
func snippetOf(text []byte, matches [][]span) (pieces []Piece) {
	all := slices.Concat(matches...)
	slices.SortFunc(all, func(a, b span) int { return a.start - b.start })
	anchor, most := 0, 0
	for _, candidate := range all {
		if n := phrasesFrom(matches, candidate.start); n > most {
			anchor, most = candidate.start, n
		}
	}
	text = text[:max(len(bytes.TrimRightFunc(text, unicode.IsSpace)), anchor)]
	shown := span{cutNear(text, anchor-snippetLead, 1), cutNear(text, anchor+snippetRest, -1)}
	add := func(s span, isMatch bool) { pieces = append(pieces, Piece{oneLine(s.of(text)), isMatch}) }
	from := shown.start
	for _, match := range all {
		if from <= match.start && match.start < shown.end {
			add(span{from, match.start}, false)
			from = min(match.end, shown.end)
			add(span{match.start, from}, true)
		}
	}
	add(span{from, shown.end}, false)
	first, last := &pieces[0], &pieces[len(pieces)-1]
	first.Text, last.Text = strings.TrimLeft(first.Text, " "), strings.TrimRight(last.Text, " ")
	if shown.start > 0 {
		first.Text = "…" + first.Text
	}
	if shown.end < len(text) {
		last.Text += "…"
	}
	return pieces
}

// phrasesFrom counts the phrases that a snippet would show, if its first match were at start.
func phrasesFrom(matches [][]span, start int) (n int) {
	for _, ofPhrase := range matches {
		if slices.ContainsFunc(ofPhrase, func(s span) bool { return start <= s.start && s.start < start+snippetRest/2 }) {
			n++
		}
	}
	return n
}

// cutNear moves from i by steps to the edge of a word, or in a long one to that of a character.
func cutNear(text []byte, i, step int) int {
	const longWord = 16
	for moved := 0; 0 < i && i < len(text); moved++ {
		if utf8.RuneStart(text[i]) && (moved >= longWord || isEdge(text, i)) {
			break
		}
		i += step
	}
	return min(max(i, 0), len(text))
}

// oneLine has one space for each run of white space.
func oneLine(text []byte) string {
	var line strings.Builder
	wasSpace := false
	for _, r := range string(text) {
		isSpace := unicode.IsSpace(r)
		if !isSpace {
			line.WriteRune(r)
		} else if !wasSpace {
			line.WriteByte(' ')
		}
		wasSpace = isSpace
	}
	return line.String()
}

// scoreOf is BM25 with every phrase weighing the same, and a fixed usual length. So it depends
// on the event alone, and an answer for a past time never changes.
func scoreOf(length int, matches [][]span) (score float64) {
	const k1, b, usualLength = 1.2, 0.75, 1000
	for _, ofPhrase := range matches {
		count := float64(len(ofPhrase))
		score += count * (k1 + 1) / (count + k1*(1-b+b*float64(length)/usualLength))
	}
	return score
}
