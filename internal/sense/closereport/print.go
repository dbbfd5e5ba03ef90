package closereport

import (
	"fmt"
	"io"

	"github.com/ansdb/ansdb/internal/text/render"
)

// Print writes each report with its artifact and its proof, or the lack of them.
func Print(w io.Writer, l *Listing, style render.Style) error {
	s := render.NewScreen(style)
	fmt.Fprintln(s, s.Bold(fmt.Sprintf("%s in %s: %d complete, %d incomplete", render.Count(l.Total, "close report"), render.Safe(l.Inbox), l.Complete, l.Incomplete)))
	named := func(label, value string) {
		if value == "" {
			s.Line(label, "missing", render.Red, nil)
		} else {
			s.Line(label, value, "", nil)
		}
	}
	for _, r := range l.Reports {
		fmt.Fprintf(s, "\n%s\n", render.Safe(r.File))
		named("  artifact", r.Artifact)
		named("  proof", r.Proof)
	}
	if l.Written {
		fmt.Fprintf(s, "\nrecorded %d; %d had been recorded before\n", l.Recorded, l.AlreadyRecorded)
	}
	return s.Flush(w)
}
