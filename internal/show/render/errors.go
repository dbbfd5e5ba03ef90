package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/ansdb/ansdb/query"
)

// excerptWidth is the most of a long line that shows around a mistake. It must
// not wrap, or the caret would be under something else.
const excerptWidth = 76

// Error writes an error for a person. A mistake in a query gets a caret under its place.
func Error(w io.Writer, prefix string, err error, style Style) {
	message := SafeLines(err.Error())
	if errors.Is(err, context.Canceled) {
		message = strings.Replace(message, context.Canceled.Error(), "interrupted", 1)
	}
	fmt.Fprintf(w, "%s %s\n", style.paint(red, prefix+":"), message)
	mistake, ok := errors.AsType[*query.Error](err)
	if !ok || strings.TrimSpace(mistake.Statement) == "" {
		return
	}
	room := excerptWidth
	if style.Width > 0 {
		room = max(min(room, style.Width-len("  ")), 4)
	}
	offset := min(max(mistake.Offset, 0), len(mistake.Statement))
	before := mistake.Statement[strings.LastIndexByte(mistake.Statement[:offset], '\n')+1 : offset]
	after, _, _ := strings.Cut(mistake.Statement[offset:], "\n")
	lead := Safe(strings.ReplaceAll(before, "\t", " "))
	if width(lead) > room*3/4 {
		lead = runewidth.TruncateLeft(lead, width(lead)-room/2, "…")
	}
	rest := clip(strings.ReplaceAll(strings.TrimRight(after, "\r"), "\t", " "), room-width(lead))
	fmt.Fprintf(w, "  %s%s\n  %s%s\n", lead, rest, strings.Repeat(" ", width(lead)), style.paint(red, "^"))
}

// Notes writes remarks that are no part of a result.
func Notes(w io.Writer, notes []string, style Style) {
	for _, note := range notes {
		fmt.Fprintln(w, style.paint(yellow, "note:"), Safe(note))
	}
}
