package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ansdb/ansdb/query"
)

// excerptSide is how many characters of a long line show on each side of a mistake.
const excerptSide = 38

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
	offset := min(max(mistake.Offset, 0), len(mistake.Statement))
	before := []rune(mistake.Statement[strings.LastIndexByte(mistake.Statement[:offset], '\n')+1 : offset])
	after, _, _ := strings.Cut(mistake.Statement[offset:], "\n")
	if len(before) > excerptSide+20 {
		before = append([]rune("…"), before[len(before)-excerptSide:]...)
	}
	lead := Safe(strings.ReplaceAll(string(before), "\t", " "))
	rest := clip(strings.ReplaceAll(strings.TrimRight(after, "\r"), "\t", " "), max(2*excerptSide-width(lead), excerptSide/2))
	fmt.Fprintf(w, "  %s%s\n  %s%s\n", lead, rest, strings.Repeat(" ", width(lead)), style.paint(red, "^"))
}

// Notes writes remarks that are no part of a result.
func Notes(w io.Writer, notes []string, style Style) {
	for _, note := range notes {
		fmt.Fprintln(w, style.paint(yellow, "note:"), Safe(note))
	}
}
