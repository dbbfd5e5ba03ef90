package report

import (
	"strings"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/render"
)

// The bytes of a text that the page keeps. The ledger has the rest.
const (
	maxSaid    = 2000
	maxLine    = 600
	maxFailure = 800
	maxOutput  = 160
)

// text is a position in a page's texts. The zero text is "".
type text int

// texts keeps each text once, with control characters and those that reorder text escaped.
type texts struct {
	list  []string
	index map[string]text
}

func newTexts() texts { return texts{[]string{""}, map[string]text{"": 0}} }

func (t *texts) add(s string) text {
	at, known := t.index[s]
	if !known {
		at = text(len(t.list))
		// A copy, since a part of a long output would keep all of it in memory.
		s = strings.Clone(s)
		t.list, t.index[s] = append(t.list, render.SafeLines(strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\t", "    "))), at
	}
	return at
}

var colourCode = pattern.Lazy(`\x1b\[[0-9;]*m`)

// uncoloured drops a terminal's colour codes, which would bury an output once escaped.
func uncoloured(s string) string { return colourCode().ReplaceAllLiteralString(s, "") }

func oneLine(s string) string { return render.Safe(start(s, maxLine)) }

// start cuts off what lies beyond limit bytes.
func start(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}

// ends cuts out the middle, since an output's first and last lines say the most.
func ends(s string, limit int) string {
	if s = strings.TrimSpace(s); len(s) <= limit {
		return s
	}
	from := len(s) - limit/2
	for from < len(s) && !utf8.RuneStart(s[from]) {
		from++
	}
	return start(s, limit/2) + "\n…" + s[from:]
}

// arguments names a session to a POSIX shell, so that pasting it runs nothing else.
func arguments(agent, session string) string {
	var words []string
	if strings.HasPrefix(session, "-") {
		words = append(words, "--session="+quote(session))
	} else if session != "" {
		words = append(words, "--session", quote(session))
	}
	// An agent that looks like a flag is found by its session.
	if agent != "" && agent[0] != '-' {
		words = append([]string{quote(agent)}, words...)
	}
	return render.Safe(strings.Join(words, " "))
}

func quote(word string) string {
	if strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
