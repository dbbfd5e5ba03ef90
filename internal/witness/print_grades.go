package witness

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/text/render"
)

// GradeColour returns the colour of a grade, or "" for none.
func GradeColour(grade string) string {
	return map[string]string{"A": render.Green, "C": render.Yellow, "D": render.Red}[grade]
}

// Standing gives a skill's status, and what qualifies its grade.
func Standing(s grades.Skill) string {
	words := []string{s.Status}
	if s.NoTrail {
		words = append(words, "no trail")
	}
	if s.Degraded {
		words = append(words, "degraded")
	}
	return strings.Join(words, ", ")
}

// PrintGrades writes a row for each skill.
func PrintGrades(w io.Writer, skills []grades.Skill, style render.Style) error {
	if len(skills) == 0 {
		_, err := fmt.Fprintln(w, "no skill has been graded: ansdb witness grade PATH grades one")
		return err
	}
	rows := make([][]any, len(skills))
	for i, s := range skills {
		var rules []string
		for _, f := range s.Findings {
			rules = append(rules, f.Rule)
		}
		rows[i] = []any{s.Name, s.Grade, int64(s.Score), render.Whole(Standing(s)), int64(s.Uses), strings.Join(rules, ", "), s.Path}
	}
	return render.Listing(w, []string{"skill", "grade", "score", "status", "uses", "findings", "path"}, rows, render.Table, style)
}

// PrintGrade writes a skill's findings, each with its evidence.
func PrintGrade(w io.Writer, g grades.Skill, style render.Style) error {
	s := render.NewScreen(style)
	meaning := map[string]string{"A": "backed by a passing check", "B": "not contradicted", "C": "weak", "D": "contradicted"}[g.Grade]
	fmt.Fprintf(s, "%s: %s, score %v (%s)\n", s.Bold(render.Safe(g.Name)), s.Paint(GradeColour(g.Grade), render.Safe(g.Grade)+", "+meaning), g.Score, render.Safe(Standing(g)))
	// A path is never cut, since it is there to be copied.
	for _, line := range [][2]string{{"path", g.Path}, {"moved to", g.Quarantine}, {"not moved", g.Note}, {"trail", strings.TrimSpace(g.Agent + " " + g.Session)}} {
		if line[1] != "" {
			fmt.Fprintf(s, "%s%s\n", s.Bold(fmt.Sprintf("%-*s", render.LabelWidth, line[0])), render.Safe(line[1]))
		}
	}
	if g.CheckSeq != 0 {
		s.Line("check", fmt.Sprint("passed at seq ", g.CheckSeq), render.Green, nil)
	}
	if g.Uses > 0 {
		s.Line("used in", render.Count(g.Uses, "session"), "", nil)
	}
	for _, f := range g.Findings {
		fmt.Fprintf(s, "\n%s (weight %d)\n  %s\n", s.Bold(render.Safe(f.Rule)), f.Weight, render.Safe(f.Detail))
		if len(f.Evidence) > 0 {
			fmt.Fprintf(s, "  %s\n", s.Dim("evidence: seq "+strings.ReplaceAll(strings.Trim(fmt.Sprint(f.Evidence), "[]"), " ", ", ")))
		}
	}
	return s.Flush(w)
}

// PrintRules writes the user's rules, and whether grades go by each.
func PrintRules(w io.Writer, rules []grades.Rule, style render.Style) error {
	rows := make([][]any, len(rules))
	for i, r := range rules {
		rows[i] = []any{int64(r.Seq), r.Text, cmp.Or(r.Folder, "all work"), Understood(r.Text)}
	}
	return render.Listing(w, []string{"seq", "rule", "binds", "understood"}, rows, render.Table, style)
}

// PrintTrace writes the shape of each call.
func PrintTrace(w io.Writer, calls []Traced, style render.Style, zone *time.Location) error {
	rows := make([][]any, len(calls))
	for i, c := range calls {
		rows[i] = []any{int64(c.Seq), c.Time.In(zone), c.Tool, strings.Join(c.Keys, ", "), c.Outcome}
	}
	return render.Listing(w, []string{"seq", "time", "tool", "keys", "outcome"}, rows, render.Table, style)
}
