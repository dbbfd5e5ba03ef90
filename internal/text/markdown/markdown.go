// Package markdown puts stored text into Markdown as code, where it can't be a link, an
// image, HTML or a mention.
package markdown

import (
	"strings"

	"github.com/ansdb/ansdb/internal/text/render"
)

// Backticks returns a run of at least some length, which is longer than any in a text.
func Backticks(text string, least int) string {
	run := 0
	for _, c := range []byte(text) {
		run++
		if c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// Span returns a text as inline code, on one line. In a table, a pipe in it would end the cell.
func Span(text string) string {
	text = render.Safe(strings.TrimSpace(text))
	if text == "" {
		return ""
	}
	ticks := Backticks(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}
