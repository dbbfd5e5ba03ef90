package heartbeat

import (
	"fmt"
	"io"

	"github.com/ansdb/ansdb/internal/text/render"
)

// Print writes a heartbeat's prompt, and what it recorded.
func Print(w io.Writer, b *Beat, style render.Style) error {
	s, sent := render.NewScreen(style), 0
	if b.Prompt != "" {
		fmt.Fprintf(s, "%s\n\n", render.SafeLines(b.Prompt))
	} else {
		fmt.Fprintln(s, "Nothing needs attention.")
	}
	for _, alert := range b.Alerts {
		if alert.Sent {
			sent++
		}
	}
	summary := fmt.Sprintf("Recorded as seq %d: %s added, %d changed, %d gone; %s sent.", b.Seq, render.Count(b.Changes.Added, "task"), b.Changes.Changed, b.Changes.Gone, render.Count(sent, "alert"))
	if b.Grooming {
		summary += " It is time for grooming."
	}
	fmt.Fprintln(s, s.Dim(summary))
	return s.Flush(w)
}
