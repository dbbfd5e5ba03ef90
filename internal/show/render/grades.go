package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/query"
)

// maxGrades keeps KNEW to one screen.
const maxGrades = 3

func gradeColour(grade string) string {
	return map[string]string{"A": green, "C": yellow, "D": red}[grade]
}

func standing(s grades.Skill) string {
	words := []string{s.Status}
	if s.NoTrail {
		words = append(words, "no trail")
	}
	if s.Degraded {
		words = append(words, "degraded")
	}
	return strings.Join(words, ", ")
}

// Grades writes a row for each skill.
func Grades(w io.Writer, skills []grades.Skill, style Style) error {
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
		rows[i] = []any{s.Name, s.Grade, int64(s.Score), whole(standing(s)), int64(s.Uses), strings.Join(rules, ", "), s.Path}
	}
	return listing(w, []string{"skill", "grade", "score", "status", "uses", "findings", "path"}, rows, Table, style)
}

// Grade writes a skill's findings, each with its evidence.
func Grade(w io.Writer, g grades.Skill, style Style) error {
	s := newScreen(style)
	meaning := map[string]string{"A": "backed by a passing check", "B": "not contradicted", "C": "weak", "D": "contradicted"}[g.Grade]
	fmt.Fprintf(s, "%s: %s, score %v (%s)\n", s.Bold(Safe(g.Name)), s.paint(gradeColour(g.Grade), Safe(g.Grade)+", "+meaning), g.Score, Safe(standing(g)))
	// A path is never cut, since it is there to be copied.
	for _, line := range [][2]string{{"path", g.Path}, {"moved to", g.Quarantine}, {"not moved", g.Note}, {"trail", strings.TrimSpace(g.Agent + " " + g.Session)}} {
		if line[1] != "" {
			fmt.Fprintf(s, "%s%s\n", s.Bold(fmt.Sprintf("%-*s", labelWidth, line[0])), Safe(line[1]))
		}
	}
	if g.CheckSeq != 0 {
		s.line("check", fmt.Sprint("passed at seq ", g.CheckSeq), green, nil)
	}
	if g.Uses > 0 {
		s.line("used in", Count(g.Uses, "session"), "", nil)
	}
	for _, f := range g.Findings {
		fmt.Fprintf(s, "\n%s (weight %d)\n  %s\n", s.Bold(Safe(f.Rule)), f.Weight, Safe(f.Detail))
		if len(f.Evidence) > 0 {
			fmt.Fprintf(s, "  %s\n", s.Dim("evidence: seq "+strings.ReplaceAll(strings.Trim(fmt.Sprint(f.Evidence), "[]"), " ", ", ")))
		}
	}
	return s.flush(w)
}

func (s *screen) grades(skills []grades.Skill) {
	label := "skills"
	for _, g := range skills[:min(len(skills), maxGrades)] {
		s.line(label, fmt.Sprintf("%s: %s (%s)", g.Name, g.Grade, standing(g)), gradeColour(g.Grade), &query.Citation{Seq: g.Seq})
		label = ""
	}
	if len(skills) > maxGrades {
		s.line("", "and "+Count(len(skills)-maxGrades, "more skill"), dim, nil)
	}
}

// Rules writes the user's rules, and whether grades go by each.
func Rules(w io.Writer, rules []grades.Rule, style Style) error {
	rows := make([][]any, len(rules))
	for i, r := range rules {
		rows[i] = []any{int64(r.Seq), r.Text, cmp.Or(r.Folder, "all work"), witness.Understood(r.Text)}
	}
	return listing(w, []string{"seq", "rule", "binds", "understood"}, rows, Table, style)
}

// Trace writes the shape of each call.
func Trace(w io.Writer, calls []witness.Traced, style Style, zone *time.Location) error {
	rows := make([][]any, len(calls))
	for i, c := range calls {
		rows[i] = []any{int64(c.Seq), c.Time.In(zone), c.Tool, strings.Join(c.Keys, ", "), c.Outcome}
	}
	return listing(w, []string{"seq", "time", "tool", "keys", "outcome"}, rows, Table, style)
}
