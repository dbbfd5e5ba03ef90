package render

import (
	"cmp"
	"fmt"
	"io"

	"github.com/ansdb/ansdb/internal/sense/closereport"
)

// CloseReports writes each report with its artifact and its proof, or the lack of them.
func CloseReports(w io.Writer, l *closereport.Listing, style Style) error {
	s := &screen{Style: style}
	s.Width = max(cmp.Or(s.Width, pipedWidth), 40)
	fmt.Fprintln(s, s.Bold(fmt.Sprintf("%s in %s: %d complete, %d incomplete", Count(l.Total, "close report"), Safe(l.Inbox), l.Complete, l.Incomplete)))
	named := func(label, value string) {
		if value == "" {
			s.line(label, "missing", red, nil)
		} else {
			s.line(label, value, "", nil)
		}
	}
	for _, r := range l.Reports {
		fmt.Fprintf(s, "\n%s\n", Safe(r.File))
		named("  artifact", r.Artifact)
		named("  proof", r.Proof)
	}
	if l.Written {
		fmt.Fprintf(s, "\nrecorded %d; %d had been recorded before\n", l.Recorded, l.AlreadyRecorded)
	}
	return s.flush(w)
}
