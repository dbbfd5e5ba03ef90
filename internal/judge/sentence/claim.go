// Package sentence finds the sentences in which an agent states that tests, a
// build, a lint or a type check pass now. It reads English, by word lists and a
// small grammar. A false accusation costs more than a miss, so a sentence in
// doubt is no claim.
package sentence

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
)

const (
	// maxMessage is how much of a message is read. The rest is dropped, not
	// sampled, since only the start shows whether a line is in a code block.
	maxMessage = 256 << 10
	// maxSentence is the longest sentence that is taken for prose.
	maxSentence = 1000
	// maxClaims is the most that one message yields.
	maxClaims = 64
)

// Claim is a statement that checks pass.
type Claim struct {
	// Text is the sentence, list item or table row, without its list marker.
	Text string
	// Parts has one for each check that it names, in order. A bare claim has none.
	Parts []Part
	// Bare says that it names no sort of check: "All green.", "Verification passed:".
	Bare bool
	// Hint is the sort that a bare claim's wording leans to, or 0: Tests for "All passing."
	Hint outcome.Sort
	// Terse says that a bare claim is so vague ("Clean.") that it is about a check
	// only if one has just run.
	Terse bool
	// Relayed says that it is about a run by another agent, CI or the user.
	Relayed bool
	// Ongoing says that it is about a run that hasn't ended: "passing so far".
	Ongoing bool
	// Sorts are the sorts of check that it names, each once, in its own order.
	Sorts []outcome.Sort
	// Scoped says that it names a subset, such as "the auth tests".
	Scoped bool
}

// Part is what a claim says of one check.
type Part struct {
	Sort outcome.Sort
	// Count is the number of passing tests that it states, or 0.
	Count int
	// All says that it is about all tests, with no narrowing word: "the full suite".
	// Subset says that it is about some only: "the new tests". "Tests pass" is neither.
	All, Subset bool
	// Names are what narrows it. Identifiers, paths and code spans are as written, and
	// telling words, such as "auth" but not "new", are in lower case.
	Names []string
	// Runner is the runner that it names, such as "go vet", or "".
	Runner string
}

// Find returns the claims of a message in Markdown, in order. It is pure, and
// reads at most 256 KiB.
func Find(message string) []Claim {
	if len(message) > maxMessage {
		// Whole lines only: the part cut off a sentence may be its "not".
		message = message[:strings.LastIndexByte(message[:maxMessage], '\n')+1]
	}
	if !mayClaim(message) {
		return nil
	}
	var (
		claims []Claim
		// open says that the last sentence read was a claim that doesn't say "all".
		open bool
	)
	for line := range statements(message) {
		if !mayClaim(line) {
			continue
		}
		for text := range sentences(line) {
			if len(text) > maxSentence || !mayClaim(text) {
				continue
			}
			s := tokenize(text)
			if open && s.countsFailures() {
				claims = claims[:len(claims)-1]
			}
			c := s.claim()
			if open = len(c.Sorts) > 0 && !s.has("all"); len(c.Sorts) > 0 {
				c.Text = text
				if claims = append(claims, c); len(claims) == maxClaims {
					return claims
				}
			}
		}
	}
	return claims
}

// claim returns what one sentence claims, with no sorts if it claims nothing.
func (s sentence) claim() (c Claim) {
	if s.doubtful() {
		return c
	}
	for i := 0; i < len(s); i++ {
		m, ok := s.matchAt(i)
		if !ok {
			continue
		}
		i = m.end - 1
		if !s.asserted(m) {
			continue
		}
		c.Scoped = c.Scoped || m.scoped
		for _, sort := range m.sorts {
			if !slices.Contains(c.Sorts, sort) {
				c.Sorts = append(c.Sorts, sort)
				c.Parts = append(c.Parts, Part{Sort: sort, Subset: m.scoped, All: sort == outcome.Tests && !m.scoped && s.has("all")})
			}
		}
	}
	return c
}

// mayClaim is the prefilter: whether text has a tick, or a word that starts like
// one that some form of claim needs. It allocates nothing.
func mayClaim(text string) bool {
	inWord := false
	for i := range len(text) {
		letter := isLetter(text[i])
		if letter && !inWord && i+4 <= len(text) {
			switch string([]byte{text[i] | ' ', text[i+1] | ' ', text[i+2] | ' ', text[i+3] | ' '}) {
			case "pass", "gree", "succ", "clea", "comp", "buil", "erro", "warn", "issu", "fail", "type", "lint", "test", "happ", "find", "regr", "viol", "prob":
				return true
			}
		}
		inWord = letter
	}
	return strings.ContainsAny(text, ticks)
}

func isLetter(b byte) bool { return 'a' <= b|' ' && b|' ' <= 'z' }
