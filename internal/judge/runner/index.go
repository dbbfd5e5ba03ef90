package runner

import (
	"slices"
	"strings"
	"sync"
)

const (
	// cueLength is how many bytes of a rule's "has" are hashed.
	cueLength = 4
	hashBits  = 14
	// maxIndent is the deepest that a line may be indented, unless its rule allows more.
	// Wrappers indent by less, and runners indent what they quote by more.
	maxIndent = 3
)

// index finds the rules that a line could match, in one pass over it. Nearly every
// line has none, so few expressions are ever run, or even compiled.
type index struct {
	matchers []*matcher
	// byFirstByte has the rules that begin with literal text.
	byFirstByte [256][]cue
	// byHash has the others: for the hash of a cue's first bytes, a position in buckets.
	byHash  [1 << hashBits]uint16
	buckets [][]cue
}

// cue is text that a line must have to match the rule at that position in matchers.
type cue struct {
	text string
	rule int
}

var theIndex = sync.OnceValue(func() *index {
	// The first bucket stays empty, so that zero can mean none.
	x := &index{buckets: make([][]cue, 1)}
	for _, runners := range ecosystems() {
		for i := range runners {
			for _, r := range runners[i].rules {
				x.add(&runners[i], r)
			}
		}
	}
	return x
})

func (x *index) add(of *runner, r rule) {
	position := len(x.matchers)
	x.matchers = append(x.matchers, newMatcher(of, r))
	if r.has == "" {
		x.addStart(literalStart(r.line), position)
		return
	}
	for text := range strings.SplitSeq(r.has, "|") {
		if text[0] == '^' {
			x.addStart(text[1:], position)
			continue
		}
		h := hash(text)
		if x.byHash[h] == 0 {
			x.byHash[h] = uint16(len(x.buckets))
			x.buckets = append(x.buckets, nil)
		}
		x.buckets[x.byHash[h]] = append(x.buckets[x.byHash[h]], cue{text, position})
	}
}

func (x *index) addStart(text string, position int) {
	x.byFirstByte[text[0]] = append(x.byFirstByte[text[0]], cue{text, position})
}

// literalStart returns the text with which every match of a rule's line begins.
// The line must have no "|" outside a group.
func literalStart(expression string) string {
	var start []rune
	escaped := false
	for _, r := range expression {
		switch {
		case escaped && r < 128 && isWordByte(byte(r)):
			return string(start)
		case escaped:
			start, escaped = append(start, r), false
		case r == '\\':
			escaped = true
		case r == '?' || r == '*':
			return string(start[:len(start)-1])
		case strings.ContainsRune(`.+([{$`, r):
			return string(start)
		default:
			start = append(start, r)
		}
	}
	return string(start)
}

func hash(text string) uint32 {
	_ = text[cueLength-1]
	return spread(uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24)
}

// spread is Knuth's multiplicative hash.
func spread(fourBytes uint32) uint32 { return fourBytes * 2654435761 >> (32 - hashBits) }

// candidates returns the positions, in order, of the rules that text could match.
// It uses the room that rules has.
func (x *index) candidates(rules []int, text string, indent int) []int {
	consider := func(cues []cue, rest string) {
		for _, c := range cues {
			if strings.HasPrefix(rest, c.text) && x.matchers[c.rule].allows(text, indent) {
				rules = append(rules, c.rule)
			}
		}
	}
	consider(x.byFirstByte[text[0]], text)
	for at := x.nextCue(text, 0); at >= 0; at = x.nextCue(text, at+1) {
		consider(x.buckets[x.byHash[hash(text[at:])]], text[at:])
	}
	if len(rules) < 2 {
		return rules
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}

func (m *matcher) allows(text string, indent int) bool {
	return (indent <= maxIndent || m.is.has(indented)) && (!m.startsWithNumber || isDigit(text[0]))
}

// nextCue returns the first offset, from that one on, at which a cue may begin, or -1.
// Most of the package's time is spent in this loop.
func (x *index) nextCue(text string, from int) int {
	hashes := &x.byHash
	for at := from; at+cueLength <= len(text); at++ {
		if hashes[hash(text[at:at+cueLength])] != 0 {
			return at
		}
	}
	return -1
}
