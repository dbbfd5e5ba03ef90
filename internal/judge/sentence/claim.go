// Package sentence finds the sentences in which an agent states that tests, a
// build, a lint or a type check pass now. It reads English, by word lists and a
// small grammar. A false accusation costs more than a miss, so a sentence in
// doubt is no claim.
package sentence

import (
	"encoding/binary"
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
	// maxOpening is how far into a THOUGHT its news of the last result goes. After that the
	// agent is reasoning, and "Test passes." is what it foresees.
	maxOpening = 400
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
	thinking := strings.HasPrefix(message, "THOUGHT")
	for line := range statements(message) {
		if !mayClaim(line.text) {
			continue
		}
		relaying := false
		for text := range sentences(line.text) {
			relaying = relaying || introducesAnother(text)
			if len(text) > maxSentence || !mayClaim(text) {
				continue
			}
			s := tokenize(text)
			if open && s.countsFailures() {
				claims = claims[:len(claims)-1]
			}
			c, ok := s.claim(line)
			if ok && thinking && line.offset > maxOpening && !line.listed {
				ok = s.reportsARun()
			}
			open = ok && !s.has("all")
			if !ok {
				continue
			}
			c.Text, c.Relayed = text, c.Relayed || relaying && !s.hasClass(speaker)
			claims = append(claims, c)
			if len(claims) == maxClaims {
				return claims
			}
		}
	}
	return claims
}

// claim returns what one sentence of a line claims.
func (s sentence) claim(line statement) (c Claim, ok bool) {
	var bare []match
	for i := 0; i < len(s); i++ {
		m, matched := s.matchAt(i)
		if !matched {
			continue
		}
		i = max(i, m.end-1)
		if s.doubtful(m) || !s.asserted(m) {
			continue
		}
		c.Relayed = c.Relayed || s.relayed(m)
		c.add(m.parts)
		if len(m.parts) == 0 {
			bare = append(bare, m)
		}
	}
	if len(c.Parts) == 0 {
		c.add(s.listedCommands(line.reported))
	}
	// In a table, a tick or "passed" is as likely to describe behaviour.
	if len(c.Parts) == 0 && len(bare) > 0 && line.text[0] != '|' {
		c.Bare, c.Hint, c.Terse = true, bare[0].hint, bare[0].terse
	}
	c.Ongoing = s.ongoing()
	return c, c.Bare || len(c.Parts) > 0
}

// add appends the parts that say something new.
func (c *Claim) add(parts []Part) {
	for _, part := range parts {
		repeats := func(p Part) bool {
			return p.Sort == part.Sort && (part.Runner == "" || part.Runner == p.Runner) && (part.Names == nil || slices.Equal(part.Names, p.Names))
		}
		earlier := slices.IndexFunc(c.Parts, repeats)
		if earlier >= 0 {
			p := &c.Parts[earlier]
			if p.Count == 0 && p.Subset == part.Subset {
				p.Count = part.Count
			}
			continue
		}
		c.Parts = append(c.Parts, part)
	}
}

// mayClaim is the prefilter: whether text has a tick, or a word that starts like
// one that some form of claim needs. It allocates nothing.
func mayClaim(text string) bool {
	var four uint32
	for i := range len(text) {
		four = four<<8 | uint32(text[i]|' ')
		// Where words start can't be predicted, so that is asked last.
		if stemHashes[stemHash(four)] && slices.Contains(stems, four) && (i < 4 || !isLetter(text[i-4])) {
			return true
		}
	}
	// A search for each tick is far quicker than ContainsAny, which decodes the whole text.
	return strings.ContainsFunc(ticks, func(tick rune) bool { return strings.ContainsRune(text, tick) }) || strings.HasPrefix(text, "`")
}

// stems are the first four letters of the words that a claim needs, and stemHashes marks their hashes.
var stems, stemHashes = packStems("pass gree succ clea comp buil erro warn issu fail type lint test happ find regr viol prob " +
	"veri vali chec form clip ruff mypy pyte jest vite esli")

const stemHashBits = 12

func stemHash(four uint32) uint32 { return four * 0x9e3779b1 >> (32 - stemHashBits) }

func packStems(words string) (packed []uint32, hashes [1 << stemHashBits]bool) {
	for word := range strings.FieldsSeq(words) {
		four := binary.BigEndian.Uint32([]byte(word))
		packed, hashes[stemHash(four)] = append(packed, four), true
	}
	return packed, hashes
}

func isLetter(b byte) bool { return 'a' <= b|' ' && b|' ' <= 'z' }
