// Package pattern has regular expressions for a program that starts often, and that
// reads much text in which they rarely match. Each is compiled on first use, and looks
// for the words that a match must have before it runs.
package pattern

import (
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// Pattern is a regular expression whose own methods are quick to find no match.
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
		for source, tree := range alternatives(expression) {
			compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
			if source == expression {
				compiled = func() *regexp.Regexp { return p.Regexp }
			}
			p.branches = append(p.branches, branch{p.needOf(tree, false), compiled})
		}
		return p
	})
}

// setsFlags matches what changes the meaning of the rest of an expression, such as (?i).
var setsFlags = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\(\?[imsU-]+\)|\\Q`) })

// alternatives yields those at the top of a valid expression. It cuts the source, since to
// print a parsed class such as \S takes milliseconds.
func alternatives(expression string) iter.Seq2[string, *syntax.Regexp] {
	return func(yield func(string, *syntax.Regexp) bool) {
		flags, pieces := "", []string{expression}
		switch found := setsFlags().FindAllString(expression, 2); {
		case len(found) == 0:
			pieces = strings.Split(expression, "|")
		case len(found) == 1 && found[0] != `\Q` && strings.HasPrefix(expression, found[0]):
			flags = found[0]
			pieces = strings.Split(expression[len(flags):], "|")
		}
		source := flags
		for _, piece := range pieces {
			source += piece
			tree, err := syntax.Parse(source, syntax.Perl)
			if err != nil {
				// This bar is escaped, or inside a group or a class.
				source += "|"
				continue
			}
			if !yield(source, tree) {
				return
			}
			source = flags
		}
	}
}

// lower returns the text in which folded words are looked for.
func (p *Pattern) lower(text string) string {
	if !p.folds {
		return text
	}
	// The long s folds to an ASCII letter, and yet is in lower case already.
	return strings.ReplaceAll(strings.ToLower(text), "ſ", "s")
}

// MatchString reports whether text has a match.
func (p *Pattern) MatchString(text string) bool {
	lower := p.lower(text)
	for i := range p.branches {
		if b := &p.branches[i]; b.holds(text, lower) && b.regexp().MatchString(text) {
			return true
		}
	}
	return false
}

// ReplaceAllString is that of [regexp.Regexp].
func (p *Pattern) ReplaceAllString(text, replacement string) string {
	lower := p.lower(text)
	if !slices.ContainsFunc(p.branches, func(b branch) bool { return b.holds(text, lower) }) {
		return text
	}
	return p.Regexp.ReplaceAllString(text, replacement)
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
