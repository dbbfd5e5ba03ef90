package evidence

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/verdict"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/witness"
)

// A session's lists are cut to these lengths, except in JSON. A claim that needs a look is never left out.
const mostPrompts, mostChecks, mostOtherClaims = 4, 5, 3

const noSession = "No session on record made it or wrote its lines."

// Print writes the report for a terminal.
func (r *Report) Print(w io.Writer, style render.Style) error {
	s := render.NewScreen(style)
	for _, commit := range r.Commits {
		fmt.Fprintln(s, s.Bold(render.Clip(commit.shortHash()+" "+commit.Subject, s.Width)))
		s.Paragraph("change", commit.account(), nil)
		if len(commit.Sessions) == 0 {
			s.Line("session", noSession, render.Dim, nil)
		}
		for _, work := range commit.Sessions {
			work.print(s)
		}
		fmt.Fprintln(s)
	}
	fmt.Fprintf(s, "%s: %s\n", s.Bold(render.Safe(r.Range)), r.totals())
	return s.Flush(w)
}

func (w *Work) print(s *render.Screen) {
	s.Paragraph("session", w.name()+": "+w.role(), nil)
	prompts, morePrompts := w.shownPrompts()
	for _, prompt := range prompts {
		s.Paragraph("asked", prompt.shown(), &render.Citation{Seq: prompt.Seq})
	}
	printMore(s, morePrompts, "prompt")
	claims, moreClaims := w.shownClaims()
	for _, claim := range claims {
		witness.PrintClaim(s, claim.Claim)
	}
	printMore(s, moreClaims, "claim")
	if len(claims) == 0 {
		s.Line("claimed", "nothing about tests, a build, types or lint", render.Dim, nil)
	}
	if w.LastEdit != nil {
		s.Line("last edit", w.LastEdit.Path, "", &render.Citation{Seq: w.LastEdit.Seq})
	}
	checks, moreChecks := w.shownChecks()
	for _, check := range checks {
		colour := ""
		if check.Outcome == string(outcome.Failed) {
			colour = render.Red
		}
		s.Line(w.ranLabel(), check.ending()+": "+strings.TrimPrefix(render.OneLine(check.Summary+" from $ "+check.Command), "from "), colour, &render.Citation{Seq: check.Seq})
	}
	printMore(s, moreChecks, "run")
	if len(checks) == 0 {
		s.Line(w.ranLabel(), "no check", render.Yellow, nil)
	}
}

func printMore(s *render.Screen, n int, noun string) {
	if n > 0 {
		s.Line("", "and "+render.Count(n, "more "+noun), render.Dim, nil)
	}
}

func (s *Summary) shortHash() string { return s.Hash[:min(len(s.Hash), 10)] }

// account says what a commit changed, and how much of that sessions wrote.
func (s *Summary) account() string {
	if s.Shallow {
		return "Unknown: this clone is shallow, and lacks the commit's parent."
	}
	text := render.Count(len(s.Files), "file")
	if s.Merge {
		text = "A merge, with changes of its own in " + text
	}
	if s.Opaque > 0 {
		text += fmt.Sprintf(" (%d binary or too large to trace)", s.Opaque)
	}
	all, accounted := s.Changed.Added+s.Changed.Removed, s.Accounted.Added+s.Accounted.Removed
	if all <= 0 {
		return text + ". It has no new or removed lines to trace."
	}
	return fmt.Sprintf("%s, +%d -%d. Sessions account for %d of %s (%d%%).", text, s.Changed.Added, s.Changed.Removed, accounted, render.Count(all, "changed line"), 100*accounted/all)
}

func (w *Work) name() string { return strings.TrimSpace(w.Agent + " " + w.Session) }

// role says in which way the session belongs to the commit.
func (w *Work) role() string {
	var ways []string
	if w.MadeCommit {
		ways = append(ways, "made the commit")
	}
	if w.Wrote.Added > 0 {
		ways = append(ways, "wrote "+render.Count(w.Wrote.Added, "line"))
	}
	if w.Wrote.Removed > 0 {
		ways = append(ways, "removed "+render.Count(w.Wrote.Removed, "line"))
	}
	return strings.Join(ways, ", ")
}

func (w *Work) ranLabel() string {
	if w.LastEdit == nil {
		return "ran"
	}
	return "ran since"
}

func (p Prompt) shown() string { return cmp.Or(render.OneLine(p.Text), "(its text is not on record)") }

func (c Check) ending() string {
	if c.Outcome == string(outcome.OK) {
		return c.Sort + " passed"
	}
	return c.Sort + " " + c.Outcome
}

func (w *Work) shownPrompts() (shown []Prompt, more int) {
	shown = w.Prompts[:min(len(w.Prompts), mostPrompts)]
	return shown, len(w.Prompts) - len(shown)
}

// shownClaims returns those that need a look, and the latest of the rest.
func (w *Work) shownClaims() (shown []witness.Claim, more int) {
	others := 0
	for _, claim := range slices.Backward(w.Claims) {
		if !witness.NeedsALook(claim.Claim) {
			others++
		}
		if witness.NeedsALook(claim.Claim) || others <= mostOtherClaims {
			shown = append(shown, claim)
		}
	}
	slices.Reverse(shown)
	return shown, len(w.Claims) - len(shown)
}

// shownChecks returns the latest run of each command: all that failed, and the last few of the rest.
func (w *Work) shownChecks() (shown []Check, more int) {
	for _, check := range slices.Backward(w.Checks) {
		isRepeated := slices.ContainsFunc(shown, func(later Check) bool {
			return later.Sort == check.Sort && later.Command == check.Command && later.Seq != check.Seq
		})
		if !isRepeated && (len(shown) < mostChecks || check.Outcome == string(outcome.Failed)) {
			shown = append(shown, check)
		}
	}
	slices.Reverse(shown)
	return shown, len(w.Checks) - len(shown)
}

func isSupported(claim witness.Claim) bool { return claim.Verdict == verdict.Supported.String() }

func (r *Report) totals() string {
	without := 0
	for _, commit := range r.Commits {
		if len(commit.Sessions) == 0 {
			without++
		}
	}
	text := render.Count(len(r.Commits), "commit")
	if without > 0 {
		text += fmt.Sprintf(", %d with no session", without)
	}
	claims := r.Claims()
	text += "; " + render.Count(len(claims), "claim")
	if len(claims) > 0 {
		text += ": " + witness.Tally(claims)
	}
	return text
}
