// Package pattern has regular expressions for a program that starts often, and that
// reads much text in which they rarely match. Each is compiled on first use, and looks
// for the words that a match must have before it runs.
package pattern

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
)

// Pattern is a regular expression whose MatchString is quick to say no.
type Pattern struct {
	*regexp.Regexp
	// branches has the alternatives at the top. Alone, one that is anchored fails at once.
	branches []branch
	// folds says that some of need is in lower case, and stands for any case.
	folds bool
}

type branch struct {
	need
	regexp func() *regexp.Regexp
}

// Lazy returns a function that compiles expression once. It panics if that is invalid.
func Lazy(expression string) func() *Pattern {
	return sync.OnceValue(func() *Pattern {
		p := &Pattern{Regexp: regexp.MustCompile(expression)}
		tree, _ := syntax.Parse(expression, syntax.Perl)
		if tree.Op != syntax.OpAlternate {
			p.branches = []branch{{p.needOf(tree, false), func() *regexp.Regexp { return p.Regexp }}}
			return p
		}
		for _, sub := range tree.Sub {
			p.branches = append(p.branches, branch{p.needOf(sub, false), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(sub.String()) })})
		}
		return p
	})
}

// MatchString reports whether text has a match.
func (p *Pattern) MatchString(text string) bool {
	lower := text
	if p.folds {
		// The long s folds to an ASCII letter, and yet is in lower case already.
		lower = strings.ReplaceAll(strings.ToLower(text), "ſ", "s")
	}
	for i := range p.branches {
		if b := &p.branches[i]; b.holds(text, lower) && b.regexp().MatchString(text) {
			return true
		}
	}
	return false
}

// need is something that every text with a match has. The zero need holds for any.
type need struct {
	word string
	// first says that the text starts with word, and folded that word is in lower case.
	first, folded bool
	// parts are all needed, or with either, one of them.
	parts  []need
	either bool
}

func (n *need) isTrivial() bool { return n.word == "" && n.parts == nil }

func (n *need) holds(text, lower string) bool {
	if n.word != "" {
		if n.folded {
			text = lower
		}
		return n.first && strings.HasPrefix(text, n.word) || !n.first && strings.Contains(text, n.word)
	}
	for i := range n.parts {
		if n.parts[i].holds(text, lower) == n.either {
			return n.either
		}
	}
	return !n.either
}

// needOf returns what an expression needs, which with first can match only at the start.
func (p *Pattern) needOf(re *syntax.Regexp, first bool) (n need) {
	switch re.Op {
	case syntax.OpLiteral:
		n = need{word: string(re.Rune), first: first, folded: re.Flags&syntax.FoldCase != 0}
		if strings.ContainsFunc(n.word, func(r rune) bool { return r == '\uFFFD' || n.folded && r > 127 }) {
			return need{}
		} else if n.folded {
			n.word, p.folds = strings.ToLower(n.word), true
		}
	case syntax.OpCapture, syntax.OpPlus:
		return p.needOf(re.Sub[0], first)
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if part := p.needOf(sub, first); !part.isTrivial() {
				n.parts = append(n.parts, part)
			}
			first = sub.Op == syntax.OpBeginText
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			part := p.needOf(sub, first)
			if part.isTrivial() {
				return need{}
			}
			n.parts, n.either = append(n.parts, part), true
		}
	default:
	}
	return n
}
