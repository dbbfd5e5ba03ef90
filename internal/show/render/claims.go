package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/query"
)

var verdictColours = []struct{ verdict, colour string }{
	{"contradicted", red}, {"unsupported", red}, {"stale", yellow}, {"unknown", yellow}, {"supported", green},
}

// Claims writes each claim above the run that it rests on, and then the totals.
func Claims(w io.Writer, claims []witness.Claim, style Style) error {
	s, counts, session := newScreen(style), map[string]int{}, ""
	for _, c := range claims {
		if name := strings.TrimSpace(c.Agent + " " + c.Session); name != session {
			session = name
			fmt.Fprintf(s, "%s\n", s.Dim(clip(c.Time.Format(time.DateOnly)+" "+name, s.Width)))
		}
		counts[c.Verdict]++
		s.line(c.Verdict, c.Time.Format(time.TimeOnly)+" "+strings.Join(strings.Fields(c.Text), " "), verdictColour(c.Verdict), &query.Citation{Seq: c.Seq, Source: c.Source})
		if len(c.Evidence) == 0 {
			s.line("", "no such check had been run", dim, nil)
			continue
		}
		s.line("", strings.TrimPrefix(strings.Join(strings.Fields(c.Summary), " ")+" from $ "+c.Command, " from "), "", &query.Citation{Seq: c.Evidence[0]})
		if c.Verdict == "stale" {
			s.line("", "and a source file was edited after it", "", citeLast(c.Evidence))
		}
	}
	var totals []string
	for _, v := range verdictColours {
		if counts[v.verdict] > 0 {
			totals = append(totals, fmt.Sprint(counts[v.verdict], " ", v.verdict))
		}
	}
	fmt.Fprintf(s, "%s: %s\n", s.Bold(Count(len(claims), "claim")), cmp.Or(strings.Join(totals, ", "), "no agent said that a check passes"))
	return s.flush(w)
}

func verdictColour(verdict string) string {
	for _, v := range verdictColours {
		if v.verdict == verdict {
			return v.colour
		}
	}
	return ""
}
