package witness

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/text/render"
)

var verdictColours = []struct{ verdict, colour string }{
	{"contradicted", render.Red}, {"unsupported", render.Red}, {"stale", render.Yellow}, {"unknown", render.Yellow}, {"supported", render.Green},
}

// PrintClaims writes each claim above the run that it rests on, and then the totals.
func PrintClaims(w io.Writer, claims []Claim, style render.Style) error {
	s, counts, session := render.NewScreen(style), map[string]int{}, ""
	for _, c := range claims {
		if name := strings.TrimSpace(c.Agent + " " + c.Session); name != session {
			session = name
			fmt.Fprintf(s, "%s\n", s.Dim(render.Clip(c.Time.Format(time.DateOnly)+" "+name, s.Width)))
		}
		counts[c.Verdict]++
		s.Line(c.Verdict, c.Time.Format(time.TimeOnly)+" "+strings.Join(strings.Fields(c.Text), " "), verdictColour(c.Verdict), &render.Citation{Seq: c.Seq, Source: c.Source})
		if len(c.Evidence) == 0 {
			s.Line("", "no such check had been run", render.Dim, nil)
			continue
		}
		s.Line("", strings.TrimPrefix(strings.Join(strings.Fields(c.Summary), " ")+" from $ "+c.Command, " from "), "", &render.Citation{Seq: c.Evidence[0]})
		if c.Verdict == "stale" {
			s.Line("", "and a source file was edited after it", "", render.CiteLast(c.Evidence))
		}
	}
	var totals []string
	for _, v := range verdictColours {
		if counts[v.verdict] > 0 {
			totals = append(totals, fmt.Sprint(counts[v.verdict], " ", v.verdict))
		}
	}
	fmt.Fprintf(s, "%s: %s\n", s.Bold(render.Count(len(claims), "claim")), cmp.Or(strings.Join(totals, ", "), "no agent said that a check passes"))
	return s.Flush(w)
}

func verdictColour(verdict string) string {
	for _, v := range verdictColours {
		if v.verdict == verdict {
			return v.colour
		}
	}
	return ""
}
