package search

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxQuery is the most bytes that a query has.
const maxQuery = 4096

// Syntax is how a query's text is read.
type Syntax uint8

const (
	// Words must all occur, in any case. Quotes make a phrase, and a trailing * a prefix.
	Words Syntax = iota
	// Fixed is a text that must occur exactly. It takes a scan.
	Fixed
	// Regex is a regular expression. It takes a scan.
	Regex
)

// Query is what to look for.
type Query struct {
	// A query has either phrases, or a pattern to scan for.
	phrases []phrase
	pattern *regexp.Regexp
}

// phrase is chunks that follow each other, with only separators between. Most have one.
type phrase []chunk

// chunk is what a query has between spaces, from its first word to its last. The text must
// have the same characters, in any case: "up.go" is not found in "up, go".
type chunk struct {
	typed, folded []byte
	words         []span
	isPrefix      bool
}

// Parse reads a query.
func Parse(text string, syntax Syntax) (*Query, error) {
	switch {
	case text == "":
		return nil, errors.New("there is nothing to search for")
	case len(text) > maxQuery:
		return nil, fmt.Errorf("a search is limited to %d bytes", maxQuery)
	case !utf8.ValidString(text):
		return nil, errors.New("the text to search for is not valid UTF-8")
	case syntax == Words:
		return parseWords(text)
	case syntax == Fixed:
		text = regexp.QuoteMeta(text)
	}
	if _, err := regexp.Compile(text); err != nil {
		return nil, err
	}
	// An event has many lines, and people expect of ^ and $ what grep does.
	pattern, err := regexp.Compile("(?m)" + text)
	return &Query{pattern: pattern}, err
}

// parseWords takes a quote that is left open to end with the text.
func parseWords(text string) (*Query, error) {
	q := &Query{}
	pieces := strings.Split(text, `"`)
	for i, piece := range pieces {
		var chunks []chunk
		for field := range strings.FieldsSeq(piece) {
			if c, ok := chunkOf(field); ok {
				chunks = append(chunks, c)
			}
		}
		if i%2 == 0 || len(chunks) == 0 {
			q.phrases = slices.AppendSeq(q.phrases, slices.Chunk(phrase(chunks), 1))
			continue
		}
		if i+1 < len(pieces) && strings.HasPrefix(pieces[i+1], "*") {
			chunks[len(chunks)-1].isPrefix = true
		}
		q.phrases = append(q.phrases, chunks)
	}
	if len(q.phrases) == 0 {
		return nil, fmt.Errorf("%.40q has no letter or digit: a search for fixed text finds punctuation", text)
	}
	return q, nil
}

func chunkOf(field string) (c chunk, hasWords bool) {
	first, _, _ := nextWord([]byte(field), 0)
	typed := []byte(field[first.start:])
	for word, class, _ := nextWord(typed, 0); class != separator; word, class, _ = nextWord(typed, word.end) {
		c.words, c.typed = append(c.words, word), typed[:word.end]
	}
	c.folded, c.isPrefix = fold(nil, c.typed), strings.HasSuffix(field, "*")
	return c, len(c.words) > 0
}

// need is what an event must have for one of a query's words: the whole, or else all the parts.
type need struct {
	whole termRange
	parts []termRange
}

// needs returns what the index can be asked. With none, every event may match.
func (q *Query) needs() (needs []need) {
	for _, c := range slices.Concat(q.phrases...) {
		for _, word := range c.words {
			if n, narrows := c.needOf(word); narrows {
				needs = append(needs, n)
			}
		}
	}
	return needs
}

func (c *chunk) needOf(word span) (n need, narrows bool) {
	isOpen := func(s span) bool { return c.isPrefix && s.end == len(c.typed) }
	if class, _ := classAt(c.typed, word.start); class == unspaced {
		pair := withNext(c.typed, word)
		n.whole, narrows = rangeOf(pair.of(c.folded), pair == word)
		return n, narrows
	}
	n.whole, narrows = rangeOf(word.of(c.folded), isOpen(word))
	parts := appendParts(nil, c.typed, word)
	if len(parts) == 1 {
		return n, narrows
	}
	for _, part := range parts {
		if terms, ok := rangeOf(part.of(c.folded), isOpen(part)); ok {
			n.parts = append(n.parts, terms)
		}
	}
	return n, narrows
}

// isAt reports whether the text has the chunk at start.
func (c *chunk) isAt(text, folded []byte, start int) bool {
	end := start + len(c.folded)
	if !bytes.HasPrefix(folded[start:], c.folded) || !isBoundary(text, start) || !c.isPrefix && !isBoundary(text, end) {
		return false
	}
	// Each word must be one that the index has, or be cut into the same parts as the text is.
	for _, word := range c.words {
		found := span{start + word.start, start + word.end}
		isOpen := c.isPrefix && found.end == end
		if isEdge(text, found.start) && (isOpen || isEdge(text, found.end)) {
			continue
		}
		parts := appendParts(nil, text, found)
		sameSize := func(a, b span) bool { return a.end-a.start == b.end-b.start }
		if len(parts) > 1 && !slices.EqualFunc(parts, appendParts(nil, c.typed, word), sameSize) {
			return false
		}
	}
	return true
}

// endFrom returns where the phrase ends, if the text has it at start.
func (p phrase) endFrom(text, folded []byte, start int) (end int, found bool) {
	for i := range p {
		if !p[i].isAt(text, folded, start) {
			return 0, false
		}
		end = start + len(p[i].folded)
		for p[i].isPrefix && !isBoundary(text, end) {
			_, size := classAt(text, end)
			end += size
		}
		next, _, _ := nextWord(text, end)
		start = next.start
	}
	return end, true
}

// maxCounted is how many matches of a phrase are looked for in one event.
const maxCounted = 32

func (p phrase) find(text, folded []byte) (matches []span) {
	for from := 0; len(matches) < maxCounted; {
		offset := bytes.Index(folded[from:], p[0].folded)
		if offset < 0 {
			break
		}
		start := from + offset
		from = start + 1
		if end, found := p.endFrom(text, folded, start); found {
			matches, from = append(matches, span{start, end}), end
		}
	}
	return matches
}

// matcher matches one text after another.
type matcher struct {
	*Query
	// mayLack is how many of the phrases a text need not have.
	mayLack int
	folded  []byte
}

// match returns the matches of each phrase, or nil if too many have none.
func (m *matcher) match(text []byte) (matches [][]span) {
	if m.pattern != nil {
		var found []span
		for _, at := range m.pattern.FindAllIndex(text, maxCounted) {
			found = append(found, span{at[0], at[1]})
		}
		if found == nil || len(text) == 0 {
			return nil
		}
		return [][]span{found}
	}
	m.folded = fold(m.folded, text)
	lacking := 0
	for _, p := range m.phrases {
		found := p.find(text, m.folded)
		if found == nil {
			lacking++
		}
		if lacking > m.mayLack {
			return nil
		}
		matches = append(matches, found)
	}
	return matches
}
