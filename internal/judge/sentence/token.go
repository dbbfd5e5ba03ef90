package sentence

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/judge/outcome"
)

const (
	ticks   = "✅✓✔☑🟢"
	crosses = "❌✗✘🔴⏳⬜☐⚠"
)

// token is a word or a mark. A name of several words, such as "type check", is one.
type token struct {
	word  string // in lower case
	class class
	// sort is set if the word names a check.
	sort outcome.Sort
	// identifier is a code span, a path or a name from code, as written.
	identifier string
	// program is the runner that the word names, and selects the part of the check that it runs.
	program string
	selects []string
}

func (t token) is(c class) bool { return t.class&c != 0 }

type sentence []token

// at returns a token. Both ends of the sentence read as stops.
func (s sentence) at(i int) token {
	if i < 0 || i >= len(s) {
		return token{class: stop}
	}
	return s[i]
}

// skip returns the first position from i that has none of the classes.
func (s sentence) skip(i int, c class) int {
	for i < len(s) && s[i].is(c) {
		i++
	}
	return i
}

func tokenize(text string) sentence {
	text = strings.ReplaceAll(text, "’", "'")
	s := make(sentence, 0, len(text)/4)
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '`':
			var code string
			code, text, _ = strings.Cut(text[1:], "`")
			s = s.addCode(code)
			continue
		case r == '"', r == '“', r == '\'', r == '‘', strings.HasPrefix(text, "~~"):
			s, text = append(s, token{word: `"`}), afterQuotation(text, r)
			continue
		case unicode.IsLetter(r), unicode.IsDigit(r), strings.HasPrefix(text, "./"):
			size = wordLength(text)
			s = s.addWord(text[:size])
		case strings.ContainsRune(ticks, r):
			s = s.add("✓")
		case strings.ContainsRune(crosses, r):
			s = s.add("✗")
		case strings.ContainsRune("-–—→", r):
			s = s.add("-")
		case strings.ContainsRune(",;:()|?&+", r):
			s = s.add(text[:size])
		}
		text = text[size:]
	}
	return s
}

// afterQuotation skips what is quoted or struck out at the start of text.
func afterQuotation(text string, open rune) string {
	closer := string(open)
	switch open {
	case '“':
		closer = "”"
	case '‘':
		closer = "'"
	case '~':
		closer = "~~"
		text = text[1:]
	}
	_, rest, _ := strings.Cut(text[utf8.RuneLen(open):], closer)
	return rest
}

// wordLength keeps paths, ratios and contractions whole.
func wordLength(text string) int {
	end := strings.IndexFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./'%", r)
	})
	if end < 0 {
		end = len(text)
	}
	// 1,309, test_a.py::test_b and test:unit go on past the mark.
	rest := text[end:]
	if len(rest) >= 4 && rest[0] == ',' && isNumber(text[:end]) && isNumber(rest[1:4]) {
		return end + 1 + wordLength(rest[1:])
	}
	if len(rest) > 2 && strings.HasPrefix(rest, "::") && isLetter(rest[2]) {
		return end + 2 + wordLength(rest[2:])
	}
	if len(rest) > 1 && rest[0] == ':' && isLetter(rest[1]) && (text[:end] == "test" || text[:end] == "lint" || text[:end] == "build") {
		return end + 1 + wordLength(rest[1:])
	}
	if strings.HasPrefix(text, "./") {
		return end
	}
	return len(strings.TrimRight(text[:end], "-_./'"))
}

// addWord appends a word of prose, which may stand for two, or be a task runner's target.
func (s sentence) addWord(written string) sentence {
	if check, ok := strings.CutSuffix(written, "-clean"); ok && vocabulary()[check].sort != 0 {
		return s.add(check).add("clean")
	}
	if subject, ok := strings.CutSuffix(written, "'s"); ok && strings.EqualFold(subject, "everything") {
		return s.add(subject).add("is")
	}
	if strings.Count(written, ":") == 1 {
		t, _ := target("", []string{written})
		return append(s, token{word: written, sort: t.sort, selects: t.selects})
	}
	return s.add(written)
}

// add appends a word, or joins it to the last if the two are one name.
func (s sentence) add(written string) sentence {
	v, word := vocabulary(), strings.ToLower(written)
	if n := len(s) - 1; n >= 0 {
		if t, ok := v[s[n].word+" "+word]; ok {
			s[n] = t
			return s
		}
		if s[n].is(runner) && strings.HasPrefix(word, "./") {
			if !wholeProject(word) {
				s[n].selects = append(s[n].selects, written)
			}
			return s
		}
	}
	t, ok := v[word]
	switch {
	case ok:
	case strings.HasSuffix(word, "n't"):
		t.class = negation
	case strings.HasSuffix(word, "'ll"), strings.HasSuffix(word, "'d"):
		t.class = unreal
	case isCount(word):
		t.class = count
	case isFraction(word):
		t.class = partial
	case namesATest(written):
		t.sort, t.selects = outcome.Tests, []string{written}
	case isIdentifier(written):
		t.identifier = written
	}
	t.word = word
	return append(s, t)
}

// isCount accepts 42, 42/42 and 1.5s.
func isCount(word string) bool {
	if passed, total, ok := strings.Cut(word, "/"); ok {
		return passed == total && isNumber(passed) && passed != "0"
	}
	return isNumber(strings.TrimRight(word, "ms"))
}

// isFraction accepts 5/7 and 80%.
func isFraction(word string) bool {
	passed, total, ok := strings.Cut(word, "/")
	return ok && isNumber(passed) && isNumber(total) || strings.HasSuffix(word, "%")
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789.,") == "" }

// namesATest accepts test_login, TestLogin, testLogin and login.test.ts.
func namesATest(name string) bool {
	if strings.ContainsAny(name, " (={") {
		return false
	}
	for _, mark := range [...]string{"/test_", "::test", ".test_", "_test.", ".test.", ".spec.", "_spec."} {
		if strings.Contains(name, mark) {
			return true
		}
	}
	// The JVM's test classes are named like UserTest.
	if len(name) > 6 && unicode.IsUpper(rune(name[0])) && strings.HasSuffix(name, "Test") {
		return true
	}
	prefixed := len(name) > 5 && (name[:4] == "test" || name[:4] == "Test")
	return prefixed && (name[4] == '_' || unicode.IsUpper(rune(name[4])))
}

// isIdentifier accepts a path, snake_case and camelCase, but not CLI.
func isIdentifier(word string) bool {
	if strings.ContainsAny(word, "_/.") {
		return true
	}
	for i := 1; i < len(word); i++ {
		if unicode.IsLower(rune(word[i-1])) && unicode.IsUpper(rune(word[i])) {
			return true
		}
	}
	return false
}

func isRatio(word string) bool { return strings.Contains(word, "/") }
