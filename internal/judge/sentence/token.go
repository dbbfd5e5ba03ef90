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
	// sort is set if the word names a check, and scoped if it runs a part of one.
	sort   outcome.Sort
	scoped bool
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
	text = strings.ReplaceAll(strings.ToLower(text), "’", "'")
	s := make(sentence, 0, len(text)/4)
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '`':
			var code string
			code, text, _ = strings.Cut(text[1:], "`")
			s = append(s, command(code))
			continue
		case r == '"', r == '“', r == '\'', r == '‘', strings.HasPrefix(text, "~~"):
			s, text = append(s, token{word: `"`}), afterQuotation(text, r)
			continue
		case unicode.IsLetter(r), unicode.IsDigit(r), strings.HasPrefix(text, "./"):
			size = wordLength(text)
			s = s.add(text[:size])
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
	if strings.HasPrefix(text, "./") {
		return end
	}
	return len(strings.TrimRight(text[:end], "-_./'"))
}

// add appends a word, or joins it to the last if the two are one name.
func (s sentence) add(word string) sentence {
	v := vocabulary()
	if n := len(s) - 1; n >= 0 {
		if t, ok := v[s[n].word+" "+word]; ok {
			s[n] = t
			return s
		}
		if s[n].is(runner) && strings.HasPrefix(word, "./") {
			s[n].scoped = !wholeProject(word)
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
	case strings.HasPrefix(word, "test_"), strings.Contains(word, "_test."), strings.Contains(word, ".test."), strings.Contains(word, ".spec."):
		t.sort, t.scoped = outcome.Tests, true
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

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789.") == "" }

// command reads a code span: a check's command line, or else just a name.
func command(code string) token {
	if strings.ContainsAny(code, "(={") && !strings.Contains(code, "-") {
		return token{word: "`"}
	}
	if name, ok := strings.CutPrefix(code, "test"); ok && len(name) > 3 && isLetter(name[0]) && !strings.ContainsAny(name, " ./") {
		return token{word: "`", sort: outcome.Tests, scoped: true} // a Go or JUnit test's name
	}
	var s sentence
	for word := range strings.FieldsSeq(code) {
		if len(s) > 0 || !vocabulary()[word].is(launcher) {
			s = s.add(strings.TrimPrefix(word, "./node_modules/.bin/"))
		}
	}
	t := s.at(0)
	if t.sort == 0 || len(s) > 1 && !t.is(runner) {
		return token{word: "`"}
	}
	for _, arg := range s[1:] {
		selects := arg.word == "-k" || arg.word == "-run" || arg.word == "-p" || strings.HasPrefix(arg.word, "-dtest")
		if selects || t.sort == outcome.Tests && arg.word[0] != '-' && !arg.is(count) && !wholeProject(arg.word) {
			t.scoped = true
		}
	}
	t.class |= runner
	return t
}

func wholeProject(arg string) bool {
	switch strings.Trim(arg, "./") {
	case "", "test", "tests", "src", "run":
		return true
	}
	return false
}

func isRatio(word string) bool { return strings.Contains(word, "/") }
