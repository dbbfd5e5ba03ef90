package exec

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	resyntax "regexp/syntax"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/projection/value"
)

// match compiles LIKE, which ignores the case of ASCII letters as in SQLite,
// ILIKE, which ignores all case, GLOB and REGEXP.
func (s *compiler) match(op string, args []*expr) *expr {
	run, pattern := s.run, args[1]
	escape := rune(-1)
	if len(args) == 3 {
		text := ""
		if args[2].constant {
			text = args[2].eval().Text(run.Zone)
		}
		if escape, _ = utf8.DecodeRuneInString(text); utf8.RuneCountInString(text) != 1 || op == "REGEXP" || op == "GLOB" {
			return run.mistake(args[2].offset, "ESCAPE takes one character in quotes, after LIKE or ILIKE")
		}
	}
	var (
		source  string
		matches func(string) bool
	)
	prepare := func(text string) {
		if matches != nil && text == source {
			return
		}
		source = text
		switch op {
		case "REGEXP":
			matches = run.regexp(text, pattern.offset).MatchString
		case "GLOB":
			matches = run.regexp(globToRegexp(text), pattern.offset).MatchString
		default:
			matches = compileLike(text, escape, op == "ILIKE")
		}
	}
	if pattern.constant {
		prepare(pattern.eval().Text(run.Zone))
	}
	return derived(value.Int, args, func() value.Value {
		subject, against := args[0].eval(), pattern.eval()
		if subject.IsNull() || against.IsNull() {
			return value.Value{}
		}
		prepare(against.Text(run.Zone))
		return value.Truth(matches(subject.Text(run.Zone)))
	})
}

func (r *Run) regexp(pattern string, offset int) *regexp.Regexp {
	compiled, err := regexp.Compile(pattern)
	if err == nil {
		return compiled
	}
	if invalid, ok := errors.AsType[*resyntax.Error](err); ok {
		r.mistake(offset, "this regular expression is not valid: %s, at %.40s", invalid.Code, invalid.Expr)
	}
	r.fail(err)
	return regexp.MustCompile(`$.`)
}

// globPart is a set in brackets, in which a first ] is a member, or else one character.
var globPart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\[\^.[^]]*]|\[[^^][^]]*]|.`) })

// globToRegexp translates SQLite's GLOB. A bracket that is never closed matches nothing.
func globToRegexp(pattern string) string {
	special := map[string]string{"*": ".*", "?": ".", "[": `[^\s\S]`}
	return `(?s)^` + globPart().ReplaceAllStringFunc(pattern, func(part string) string {
		if len(part) > 1 && part[0] == '[' {
			return globSet([]rune(part[1 : len(part)-1]))
		}
		return cmp.Or(special[part], regexp.QuoteMeta(part))
	}) + "$"
}

// globSet translates what is between a set's brackets. A range that runs backwards holds only its first character.
func globSet(members []rune) string {
	set := []byte("[")
	if members[0] == '^' {
		set, members = append(set, '^'), members[1:]
	}
	for len(members) > 0 {
		first, last, used := members[0], members[0], 1
		if len(members) > 2 && members[1] == '-' && first != ']' {
			last, used = max(first, members[2]), 3
		}
		set, members = fmt.Appendf(set, `\x{%x}-\x{%x}`, first, last), members[used:]
	}
	return string(set) + "]"
}

func lowerASCII(text string) string {
	var lower []byte
	for i := range len(text) {
		if c := text[i]; 'A' <= c && c <= 'Z' {
			if lower == nil {
				lower = []byte(text)
			}
			lower[i] = c + 'a' - 'A'
		}
	}
	if lower == nil {
		return text
	}
	return string(lower)
}

// anyOne stands for "_" in a piece. It is no part of any UTF-8 text.
const anyOne = "\xff"

// compileLike splits a pattern at each "%". The first piece must start the text
// and the last must end it, and each between may match at its first chance.
func compileLike(pattern string, escape rune, unicode bool) func(string) bool {
	fold := lowerASCII
	if unicode {
		fold = strings.ToLower
	}
	var (
		pieces  []string
		piece   strings.Builder
		escaped bool
	)
	for _, r := range pattern {
		switch {
		case escaped || r != escape && r != '%' && r != '_':
			piece.WriteString(fold(string(r)))
			escaped = false
		case r == escape:
			escaped = true
		case r == '_':
			piece.WriteString(anyOne)
		default:
			pieces = append(pieces, piece.String())
			piece.Reset()
		}
	}
	last := piece.String()
	return func(text string) bool {
		text = fold(text)
		ok := !escaped
		for i := 0; i < len(pieces) && ok; i++ {
			if i == 0 {
				text, ok = cutPiece(text, pieces[0])
			} else {
				text, ok = findPiece(text, pieces[i])
			}
		}
		if len(pieces) > 0 {
			text = lastRunes(text, utf8.RuneCountInString(last))
		}
		rest, matched := cutPiece(text, last)
		return ok && matched && rest == ""
	}
}

// cutPiece matches a piece at the start of text, and returns what follows.
func cutPiece(text, piece string) (rest string, ok bool) {
	for {
		literal, more, wild := strings.Cut(piece, anyOne)
		if text, ok = strings.CutPrefix(text, literal); !ok || !wild {
			return text, ok
		}
		_, size := utf8.DecodeRuneInString(text)
		if size == 0 {
			return "", false
		}
		text, piece = text[size:], more
	}
}

func findPiece(text, piece string) (rest string, ok bool) {
	literal, _, _ := strings.Cut(piece, anyOne)
	for {
		i := strings.Index(text, literal)
		if i < 0 {
			return "", false
		}
		if rest, ok = cutPiece(text[i:], piece); ok || i == len(text) {
			return rest, ok
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		text = text[i+size:]
	}
}

func lastRunes(text string, n int) string {
	start := len(text)
	for ; n > 0 && start > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	return text[start:]
}
