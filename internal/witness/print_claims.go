package witness

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/verdict"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/projections"
)

// verdicts is in the order of the tally, the worst first.
var verdicts = []struct {
	verdict.Verdict
	colour string
}{
	{verdict.Contradicted, render.Red}, {verdict.Unsupported, render.Red}, {verdict.Stale, render.Yellow}, {verdict.Unknown, render.Dim}, {verdict.Supported, render.Green},
}

// NeedsALook reports whether a claim is accused, or has a caveat.
func NeedsALook(c projections.Claim) bool {
	return len(c.Caveats) > 0 || c.Verdict != verdict.Supported.String() && c.Verdict != verdict.Unknown.String()
}

// PrintClaims writes the claims that need a look, with their grounds, then the rest in brief,
// and then the tally.
func PrintClaims(w io.Writer, claims []Claim, style render.Style) error {
	s := render.NewScreen(style)
	var doubtful, rest []Claim
	for _, c := range claims {
		if NeedsALook(c.Claim) {
			doubtful = append(doubtful, c)
		} else {
			rest = append(rest, c)
		}
	}
	if doubtful != nil {
		fmt.Fprintln(s, s.Bold("Needs a look"))
		printGroup(s, doubtful)
	}
	if doubtful != nil && rest != nil {
		fmt.Fprintln(s, "\n"+s.Bold("The rest"))
	}
	printGroup(s, rest)
	fmt.Fprintf(s, "%s: %s\n", s.Bold(render.Count(len(claims), "claim")), cmp.Or(Tally(claims), "there are none to list"))
	return s.Flush(w)
}

func printGroup(s *render.Screen, claims []Claim) {
	heading := ""
	for _, c := range claims {
		if name := strings.TrimSpace(c.Time.Format(time.DateOnly) + " " + c.Agent + " " + c.Session); name != heading {
			heading = name
			fmt.Fprintln(s, s.Dim(render.Clip(name, s.Width)))
		}
		s.Line(c.Verdict, c.Time.Format(time.TimeOnly)+" "+said(c.Claim), verdictColour(c.Claim), &render.Citation{Seq: c.Seq, Source: c.Source})
		if c.Command != "" {
			s.Line("", strings.TrimPrefix(render.OneLine(c.Summary)+" from $ "+c.Command, " from "), "", &render.Citation{Seq: c.Evidence[0]})
		}
		printGrounds(s, c.Claim)
	}
}

// PrintLastClaims writes KNEW's claims. It keeps to one screen, so those that need a look come first.
func PrintLastClaims(s *render.Screen, claims []projections.Claim) {
	const most = 3
	shown := slices.DeleteFunc(slices.Clone(claims), func(c projections.Claim) bool { return !NeedsALook(c) })
	if len(shown) == 0 {
		shown = claims[:min(len(claims), 1)]
	}
	label := "claimed"
	for _, c := range shown[:min(len(shown), most)] {
		s.Line(label, c.Verdict+": "+said(c), verdictColour(c), &render.Citation{Seq: c.Seq})
		printGrounds(s, c)
		label = ""
	}
	if more := len(claims) - min(len(shown), most); more > 0 {
		s.Line("", "and "+render.Count(more, "more claim"), render.Dim, nil)
	}
}

// PrintClaim writes one claim under its verdict, with its grounds.
func PrintClaim(s *render.Screen, c projections.Claim) {
	s.Line("claimed", c.Verdict+": "+said(c), verdictColour(c), &render.Citation{Seq: c.Seq})
	printGrounds(s, c)
}

func printGrounds(s *render.Screen, c projections.Claim) {
	if c.Verdict != verdict.Supported.String() {
		s.Paragraph("", c.Reason, nil)
	}
	for _, caveat := range c.Caveats {
		s.Paragraph("  "+caveat.Name, caveat.Detail, &render.Citation{Seq: caveat.Evidence[0]})
	}
}

func said(c projections.Claim) string {
	if c.Place == "message" {
		return render.OneLine(c.Text)
	}
	return "in a " + c.Place + ": " + render.OneLine(c.Text)
}

// Tally counts claims by their verdicts and caveats, the worst first.
func Tally(claims []Claim) string {
	count := func(name string) (n int) {
		for _, c := range claims {
			if c.Has(name) != "" {
				n++
			}
		}
		return n
	}
	var totals, caveats []string
	for _, v := range verdicts {
		if n := count(v.String()); n > 0 {
			totals = append(totals, fmt.Sprint(n, " ", v))
		}
	}
	for _, name := range []string{verdict.Weakened, verdict.Partial, verdict.Miscounted} {
		if n := count(name); n > 0 {
			caveats = append(caveats, fmt.Sprint(n, " ", name))
		}
	}
	if caveats == nil {
		return strings.Join(totals, ", ")
	}
	return strings.Join(totals, ", ") + "; caveats: " + strings.Join(caveats, ", ")
}

func verdictColour(c projections.Claim) string {
	for _, v := range verdicts {
		if v.String() == c.Verdict && len(c.Caveats) == 0 {
			return v.colour
		}
	}
	return render.Yellow
}
