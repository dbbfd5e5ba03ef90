package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"
)

// excerptWidth is the most of a long line that shows around a mistake. It must
// not wrap, or the caret would be under something else.
const excerptWidth = 76

// Error writes an error for a person.
func Error(w io.Writer, prefix string, err error, style Style) {
	message := SafeLines(err.Error())
	if errors.Is(err, context.Canceled) {
		message = strings.Replace(message, context.Canceled.Error(), "interrupted", 1)
	}
	fmt.Fprintf(w, "%s %s\n", style.Paint(Red, prefix+":"), message)
}

// Excerpt writes the line of text that has a byte offset, with a caret under that place.
func Excerpt(w io.Writer, text string, offset int, style Style) {
	if strings.TrimSpace(text) == "" {
		return
	}
	room := excerptWidth
	if style.Width > 0 {
		room = max(min(room, style.Width-len("  ")), 4)
	}
	offset = min(max(offset, 0), len(text))
	before := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	after, _, _ := strings.Cut(text[offset:], "\n")
	lead := Safe(strings.ReplaceAll(before, "\t", " "))
	if Width(lead) > room*3/4 {
		lead = runewidth.TruncateLeft(lead, Width(lead)-room/2, "…")
	}
	rest := Clip(strings.ReplaceAll(strings.TrimRight(after, "\r"), "\t", " "), room-Width(lead))
	fmt.Fprintf(w, "  %s%s\n  %s%s\n", lead, rest, strings.Repeat(" ", Width(lead)), style.Paint(Red, "^"))
}

// Notes writes remarks that are no part of a result.
func Notes(w io.Writer, notes []string, style Style) {
	for _, note := range notes {
		fmt.Fprintln(w, style.Paint(Yellow, "note:"), Safe(note))
	}
}
