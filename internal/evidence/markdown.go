package evidence

import (
	"fmt"
	"io"
	"strings"

	"github.com/ansdb/ansdb/internal/text/markdown"
	"github.com/ansdb/ansdb/internal/text/render"
)

// code returns stored text as a code span. It is cut, since a comment on a pull request has a limit.
func code(text string) string {
	const longest = 300
	return markdown.Span(render.Clip(render.OneLine(text), longest))
}

// Markdown writes the report for a pull request or a job's summary. It has lists and no tables,
// and all stored text is in code spans, so none of it can be markup.
func (r *Report) Markdown(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "## Evidence for %s\n\n%s\n", code(r.Range), r.totals())
	for _, commit := range r.Commits {
		fmt.Fprintf(&out, "\n### %s %s\n\n%s\n", code(commit.shortHash()), code(commit.Subject), commit.account())
		if len(commit.Sessions) == 0 {
			fmt.Fprintf(&out, "\n%s\n", noSession)
		}
		for _, work := range commit.Sessions {
			work.markdown(&out)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (w *Work) markdown(out *strings.Builder) {
	item := func(format string, args ...any) { fmt.Fprintf(out, "- "+format+"\n", args...) }
	more := func(n int, noun string) {
		if n > 0 {
			item("And %s", render.Count(n, "more "+noun))
		}
	}
	fmt.Fprintf(out, "\nSession %s %s.\n\n", code(w.name()), w.role())
	prompts, morePrompts := w.shownPrompts()
	for _, prompt := range prompts {
		item("Asked: %s", code(prompt.shown()))
	}
	more(morePrompts, "prompt")
	claims, moreClaims := w.shownClaims()
	for _, claim := range claims {
		item("Claimed in a %s, **%s**: %s (seq %d)", claim.Place, claim.Verdict, code(claim.Text), claim.Seq)
		if !isSupported(claim) {
			fmt.Fprintf(out, "  - Why: %s\n", code(claim.Reason))
		}
		if claim.Command != "" {
			fmt.Fprintf(out, "  - Run: %s\n", runOf(claim.Command, claim.Summary))
		}
		for _, caveat := range claim.Caveats {
			fmt.Fprintf(out, "  - **%s**: %s\n", caveat.Name, code(caveat.Detail))
		}
	}
	more(moreClaims, "claim")
	if len(claims) == 0 {
		item("Claimed nothing about tests, a build, types or lint")
	}
	ran := "Ran"
	if w.LastEdit != nil {
		ran = "Ran since"
		item("Last edit: %s (seq %d)", code(w.LastEdit.Path), w.LastEdit.Seq)
	}
	checks, moreChecks := w.shownChecks()
	for _, check := range checks {
		item("%s, **%s**: %s (seq %d)", ran, check.ending(), runOf(check.Command, check.Summary), check.Seq)
	}
	more(moreChecks, "run")
	if len(checks) == 0 {
		item("%s: **no check**", ran)
	}
}

func runOf(command, summary string) string {
	const longest = 100
	command = render.Clip(render.OneLine(command), longest)
	if summary == "" {
		return code(command)
	}
	return code(command) + " gave " + code(summary)
}
