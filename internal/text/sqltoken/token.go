// Package sqltoken splits a query into tokens, for the parser and the REPL.
package sqltoken

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Type is a token's type.
type Type uint8

// The types. Space, which includes comments, is never yielded.
const (
	Space Type = iota
	Word
	Keyword // a reserved word
	Quoted  // a name in double quotes or backquotes
	String
	Number
	Param
	Symbol
	// Unclosed is a string, name or comment that the text ends in the middle of.
	Unclosed
	Invalid
)

// Token is a piece of a query, with its text as written.
type Token struct {
	Type   Type
	Text   string
	Offset int
}

// End returns the offset after the token.
func (t Token) End() int { return t.Offset + len(t.Text) }

// Is reports whether the token is that word or symbol, in any case.
func (t Token) Is(text string) bool { return strings.EqualFold(t.Text, text) }

// reserved is sorted. These can be a name only in double quotes, or after a dot.
var reserved = []string{
	"ALL", "AND", "AS", "ASC", "BETWEEN", "BY", "CASE", "CAST", "COLLATE", "CROSS", "DESC", "DISTINCT", "ELSE", "END", "ESCAPE",
	"EXCEPT", "EXISTS", "FALSE", "FOR", "FROM", "FULL", "GLOB", "GROUP", "HAVING", "ILIKE", "IN", "INNER", "INTERSECT", "INTERVAL",
	"IS", "ISNULL", "JOIN", "LEFT", "LIKE", "LIMIT", "NATURAL", "NOT", "NOTNULL", "NULL", "OFFSET", "ON", "OR", "ORDER", "OUTER",
	"OVER", "REGEXP", "RIGHT", "SELECT", "THEN", "TRUE", "UNION", "USING", "WHEN", "WHERE", "WITH",
}

// Keywords returns the words of the language that are worth completing or suggesting.
func Keywords() []string {
	return strings.Fields(`SELECT KNEW DIFF EXPLAIN ANALYZE DISTINCT FROM WHERE GROUP ORDER BY HAVING LIMIT OFFSET JOIN LEFT INNER CROSS ON
		AND OR NOT IN IS NULL LIKE ILIKE REGEXP ESCAPE BETWEEN EXISTS CASE WHEN THEN ELSE END CAST ASC DESC NULLS FILTER INTERVAL
		TRUE FALSE AS OF FOR VALID_TIME RECORD_TIME SYSTEM_TIME SEQ ALL TO SESSION AT RECORDED
		WITH RECURSIVE UNION INTERSECT EXCEPT VALUES RIGHT FULL ASOF USING GLOB OVER PARTITION WINDOW QUALIFY
		PRECEDING FOLLOWING UNBOUNDED DESCRIBE`)
}

// Tokens yields the tokens of text. Every text has some reading.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		afterDot := false
		for offset := 0; offset < len(text); {
			kind, size := next(text[offset:])
			token := Token{kind, text[offset : offset+size], offset}
			offset += size
			if kind == Space {
				continue
			}
			if kind == Word && !afterDot && size <= len("INTERSECT") {
				if _, found := slices.BinarySearch(reserved, strings.ToUpper(token.Text)); found {
					token.Type = Keyword
				}
			}
			afterDot = token.Text == "."
			if !yield(token) {
				return
			}
		}
	}
}

// Cut splits text after its first statement, which ends with a semicolon.
func Cut(text string) (statement, rest string, found bool) {
	for token := range Tokens(text) {
		if token.Text == ";" {
			return text[:token.End()], text[token.End():], true
		}
	}
	return "", text, false
}

// Blank reports whether text has nothing but space, comments and semicolons.
func Blank(text string) bool {
	for token := range Tokens(text) {
		if token.Text != ";" {
			return false
		}
	}
	return true
}

// Unquote returns the content of a String or Quoted token, and other text as it is.
func Unquote(text string) string {
	if len(text) < 2 || !strings.ContainsAny(text[:1], "'\"`") {
		return text
	}
	return strings.ReplaceAll(text[1:len(text)-1], text[:1]+text[:1], text[:1])
}

// Quote returns text as a String token.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

var symbols = []string{
	"->>", "->", "<=", ">=", "<>", "!=", "==", "||", "::", "<<", ">>", "!~*", "!~", "~*",
	"(", ")", "[", "]", ",", ";", ".", "=", "<", ">", "+", "-", "*", "/", "%", "&", "|", "~",
}

func next(text string) (Type, int) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case unicode.IsSpace(r) || r == '\ufeff':
		return Space, size
	case strings.HasPrefix(text, "--"):
		return Space, span(text, 0, func(r rune) bool { return r != '\n' })
	case strings.HasPrefix(text, "/*"):
		if end := strings.Index(text[2:], "*/"); end >= 0 {
			return Space, end + 4
		}
		return Unclosed, len(text)
	case r == '\'':
		return quoted(text, String)
	case r == '"' || r == '`':
		return quoted(text, Quoted)
	case isDigit(r) || r == '.' && len(text) > 1 && isDigit(rune(text[1])):
		return number(text)
	case isWord(r):
		return Word, span(text, 0, isWord)
	case r == ':' || r == '@' || r == '$':
		if end := span(text, 1, isWord); end > 1 {
			return Param, end
		}
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(text, symbol) {
			return Symbol, len(symbol)
		}
	}
	return Invalid, size
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// span returns the offset of the first rune from start on that isn't in.
func span(text string, start int, in func(rune) bool) int {
	if n := strings.IndexFunc(text[start:], func(r rune) bool { return !in(r) }); n >= 0 {
		return start + n
	}
	return len(text)
}

func quoted(text string, kind Type) (Type, int) {
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			i++
			if i == len(text) || text[i] != text[0] {
				return kind, i
			}
		}
	}
	return Unclosed, len(text)
}

func number(text string) (Type, int) {
	end := span(text, 0, isDigit)
	if strings.HasPrefix(text[end:], ".") {
		end = span(text, end+1, isDigit)
	}
	if end < len(text) && text[end]|0x20 == 'e' {
		digits := end + 1
		if digits < len(text) && (text[digits] == '+' || text[digits] == '-') {
			digits++
		}
		if after := span(text, digits, isDigit); after > digits {
			end = after
		}
	}
	if glued := span(text, end, isWord); glued > end {
		return Invalid, glued
	}
	return Number, end
}
