package org

import (
	"strings"
	"unicode"
)

// maxTitle bounds a title in bytes, since each of its children repeats it.
const maxTitle = 4 << 10

// keywords maps each TODO keyword to whether it means done.
type keywords map[string]bool

// declare adds a sequence such as "TODO WAITING(w@/!) | DONE". Without a bar, the
// last keyword is the done one.
func (k keywords) declare(sequence string) {
	words, done := strings.Fields(sequence), false
	for i, word := range words {
		if word == "|" {
			done = true
		} else if name, _, _ := strings.Cut(word, "("); name != "" {
			k[name] = done || i == len(words)-1
		}
	}
}

// IsWaiting reports whether a keyword is one of those that count undeclared.
func IsWaiting(keyword string) bool { return keyword == "WAITING" || keyword == "WAIT" }

// stars returns a headline's level, or 0 for any other line.
func stars(line string) int {
	n := len(line) - len(strings.TrimLeft(line, "*"))
	if n < len(line) && line[n] == ' ' {
		return n
	}
	return 0
}

// readHeadline takes apart what follows the stars: KEYWORD [#A] COMMENT Title :tags:
func (t *Task) readHeadline(text string, known keywords) (commented bool) {
	text, t.Tags = cutTags(trimLeft(trimRight(text)))
	word, rest := cutWord(text)
	if done, declared := known[word]; declared || IsWaiting(word) {
		t.Keyword, t.Done, text = word, done, rest
	}
	if inside, ok := strings.CutPrefix(text, "[#"); ok {
		priority, rest, closed := strings.Cut(inside, "]")
		if _, numeric := number(priority, 2); closed && (numeric || len(priority) == 1 && unicode.IsLetter(rune(priority[0]))) {
			t.Priority, text = priority, trimLeft(rest)
		}
	}
	t.Title = withoutCookies(text)
	if len(t.Title) > maxTitle {
		t.Title = strings.ToValidUTF8(t.Title[:maxTitle], "") + "…"
	}
	word, _ = cutWord(text)
	return word == "COMMENT"
}

func cutTags(text string) (before string, tags []string) {
	start := strings.LastIndexAny(text, blanks) + 1
	last := text[start:]
	foreign := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) && !strings.ContainsRune(":_@#%", r)
	}
	if len(last) < 3 || last[0] != ':' || last[len(last)-1] != ':' || strings.ContainsFunc(last, foreign) {
		return text, nil
	}
	return trimRight(text[:start]), splitTags(last)
}

func splitTags(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ':' || unicode.IsSpace(r) })
}

// withoutCookies drops [1/3] and [33%], which change as the work goes on.
func withoutCookies(title string) string {
	var kept strings.Builder
	for from := 0; ; {
		open := strings.IndexByte(title[from:], '[')
		if open < 0 {
			break
		}
		open += from
		from = open + 1
		rest := strings.TrimLeft(title[from:], digits)
		if after, ok := strings.CutPrefix(rest, "/"); ok {
			rest = strings.TrimLeft(after, digits)
		} else if rest, ok = strings.CutPrefix(rest, "%"); !ok {
			continue
		}
		// Brackets that touch others belong to a link.
		if rest, ok := strings.CutPrefix(rest, "]"); ok && !strings.HasPrefix(rest, "]") && !strings.HasSuffix(title[:open], "[") {
			kept.WriteString(trimRight(title[:open]))
			title, from = rest, 0
		}
	}
	if kept.Len() > 0 {
		title = kept.String() + title
	}
	return trimLeft(trimRight(title))
}
