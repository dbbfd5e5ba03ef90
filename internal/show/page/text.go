package page

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/secret"
)

// maxLine is how many bytes one line of the panel keeps.
const maxLine = 600

// start cuts off what lies beyond limit bytes.
func start(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return secret.Cut(text, runeStart(text, limit)) + "…"
}

// ends cuts out the middle, since an output's first and last lines say the most.
func ends(text string, limit int) string {
	text = secret.Mask(text)
	if len(text) <= limit {
		return text
	}
	head, tail := runeStart(text, limit/2), runeStart(text, len(text)-limit/2)
	// Whole lines read better, where they are short.
	if i := strings.LastIndexByte(text[:head], '\n'); i > head/2 {
		head = i
	}
	if i := strings.IndexByte(text[tail:], '\n'); i >= 0 && i < limit/4 {
		tail += i + 1
	}
	return fmt.Sprintf("%s\n… %s cut …\n%s", text[:head], render.Count(tail-head, "byte"), text[tail:])
}

// maskLines masks lines as one text, since a private key is known only by the lines round it.
// It returns as many as it was given.
func maskLines(lines []string) []string {
	text := strings.Join(lines, "\n")
	var masked strings.Builder
	done := 0
	for _, m := range secret.Find(text) {
		masked.WriteString(text[done:m.Start] + secret.MaskOf(m.Rule) + strings.Repeat("\n", strings.Count(text[m.Start:m.End], "\n")))
		done = m.End
	}
	return strings.Split(masked.String()+text[done:], "\n")
}

func runeStart(text string, at int) int {
	at = min(at, len(text))
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// arguments names a session to a POSIX shell, so that pasting it runs nothing else.
func arguments(name Name) string {
	var words []string
	// An agent that looks like a flag is found by its session.
	if name.Agent != "" && name.Agent[0] != '-' {
		words = append(words, quote(name.Agent))
	}
	if strings.HasPrefix(name.Session, "-") {
		words = append(words, "--session="+quote(name.Session))
	} else if name.Session != "" {
		words = append(words, "--session", quote(name.Session))
	}
	return strings.Join(words, " ")
}

func quote(word string) string {
	if strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
