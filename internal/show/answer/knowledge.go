package answer

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/cognition"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/sense/agenda"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/projections/facts"
	"github.com/ansdb/ansdb/query"
)

const (
	// These keep the answer to one screen. --json has everything.
	maxFiles   = 4
	maxFacts   = 6
	maxLesions = 3
)

// screen shows an answer for the moment at.
type screen struct {
	*render.Screen
	at time.Time
}

func cite(c query.Citation) *render.Citation { return &render.Citation{Seq: c.Seq, Source: c.Source} }

// Knowledge writes what an agent knew, on one screen.
func Knowledge(w io.Writer, k *query.Knowledge, style render.Style) error {
	s := screen{render.NewScreen(style), k.At}
	fmt.Fprintf(s, "%s\n", s.Bold("What "+cmp.Or(render.Clip(k.Agent, 60), "the agent")+" knew at "+strings.TrimSuffix(k.At.Format("2006-01-02 15:04:05.999999 MST"), " ")))
	if k.Session != "" {
		s.Line("session", k.Session, "", nil)
	}
	s.stage(k.Stage)
	if k.Events == 0 && len(k.Facts) == 0 && k.Tasks.Empty() {
		s.Line("", "nothing had happened yet, or been recorded", "", nil)
	} else {
		s.trail(k)
	}
	others := k.Facts
	if k.Stage != nil {
		given := func(f facts.Fact) bool { return slices.Contains(k.Stage.Read, f.Seq) }
		s.facts("given", slices.DeleteFunc(slices.Clone(k.Facts), func(f facts.Fact) bool { return !given(f) }))
		others = slices.DeleteFunc(slices.Clone(k.Facts), given)
	}
	s.facts("believed", others)
	s.condition(k)
	agenda.PrintHead(s.Screen, k.Tasks, k.At)
	s.grades(k.Grades)
	// All of an imported session came later, which goes without saying.
	if k.RecordedLater > 0 && k.RecordedLater < k.Events {
		s.Line("recorded", fmt.Sprintf("%d of these %s reached the ledger later", k.RecordedLater, render.Count(k.Events, "event")), render.Dim, nil)
	}
	return s.Flush(w)
}

func (s screen) trail(k *query.Knowledge) {
	if k.Instruction != nil {
		s.Paragraph("instruction", k.Instruction.Text, cite(k.Instruction.Citation))
	}
	if k.LastCheck == nil && k.Stage == nil {
		s.Line("last check", "none: no tests, build, type check or lint is on record", render.Dim, nil)
	}
	s.check("last check", k.LastCheck)
	s.check("before that", k.LastFinishedCheck)
	s.files(k.Files, k.Lost)
	witness.PrintLastClaims(s.Screen, k.Claims)
	if c := k.LastCompaction; c != nil {
		s.Line("compacted", strings.TrimSpace(s.ago(c.Time)+" "+c.Trigger), "", cite(c.Citation))
	}
	s.lost(k.Lost, k.Files)
}

func (s screen) check(label string, c *query.Check) {
	if c == nil {
		return
	}
	verdict, colour := c.Outcome, map[string]string{"ok": render.Green, "failed": render.Red}[c.Outcome]
	if c.Summary != "" {
		verdict += ": " + strings.Join(strings.Fields(c.Summary), " ")
	}
	evidence := *cmp.Or(c.Result, &c.Citation)
	if ago := " (" + s.ago(evidence.Time) + ")"; render.Width(verdict+ago) <= s.Room(cite(evidence)) {
		verdict += ago
	}
	s.Line(label, verdict, cmp.Or(colour, render.Yellow), cite(evidence))
	s.Line("", "$ "+c.Command, "", cite(c.Citation))
}

func (s screen) condition(k *query.Knowledge) {
	if c := k.CogState; c != nil {
		s.Line("cog_state", CogLine(*c), "", &render.Citation{Seq: c.Seq})
	}
	if w := k.LastWake; w != nil {
		s.Line("woken", s.ago(w.Time)+" by "+cmp.Or(w.Trigger, "no trigger"), "", cite(w.Citation))
	}
	if k.Pain == nil {
		return
	}
	label := "pain"
	for _, l := range k.Pain.Lesions[:min(len(k.Pain.Lesions), maxLesions)] {
		s.Line(label, l.Severity+": "+diagnosis.LesionLine(l), diagnosis.SeverityColour(l.Severity), &render.Citation{Seq: l.Evidence[len(l.Evidence)-1]})
		label = ""
	}
	if more := len(k.Pain.Lesions) - maxLesions; more > 0 {
		s.Line("", "and "+render.Count(more, "more lesion"), render.Dim, nil)
	} else if label != "" {
		s.Line(label, k.Pain.Severity, render.Green, nil)
	}
	var citation *render.Citation
	if seqs := k.Fatigue.Evidence; len(seqs) > 0 {
		citation = &render.Citation{Seq: seqs[0]}
	}
	s.Line("fatigue", diagnosis.FatigueLine(*k.Fatigue), "", citation)
	s.Line("mode", diagnosis.ModeLine(k.Mode, k.Reasons), diagnosis.ModeColour(k.Mode), nil)
}

// facts shows those that were set last.
func (s screen) facts(label string, believed []facts.Fact) {
	believed = slices.SortedFunc(slices.Values(believed), func(a, b facts.Fact) int { return cmp.Compare(b.Seq, a.Seq) })
	for _, f := range believed[:min(len(believed), maxFacts)] {
		s.Line(label, strings.TrimSpace(f.Subject+" "+f.Predicate)+" = "+string(f.Value), "", &render.Citation{Seq: f.Seq})
		label = ""
	}
	if len(believed) > maxFacts {
		s.Line("", "and "+render.Count(len(believed)-maxFacts, "more fact"), render.Dim, nil)
	}
}

func (s screen) ago(t time.Time) string {
	switch seconds := s.at.Unix() - t.Unix(); {
	case seconds < 120:
		return fmt.Sprint(seconds, "s earlier")
	case seconds < 120*60:
		return fmt.Sprint(seconds/60, "m earlier")
	case seconds < 48*3600:
		return fmt.Sprint(seconds/3600, "h earlier")
	default:
		return fmt.Sprint(seconds/86400, "d earlier")
	}
}

func (s screen) stage(a *query.StageAttempt) {
	if a == nil {
		return
	}
	s.Line("stage", fmt.Sprintf("%s, attempt %d, %s", a.Stage, a.Attempt, cmp.Or(a.Status, "unknown")), "", cite(a.Citation))
	s.Line("view", fmt.Sprintf("up to seq %d, of which it was given %s", a.ViewSeq, render.Count(len(a.Read), "fact")), "", nil)
}

// maxGrades keeps KNEW to one screen.
const maxGrades = 3

func (s screen) grades(skills []grades.Skill) {
	label := "skills"
	for _, g := range skills[:min(len(skills), maxGrades)] {
		s.Line(label, fmt.Sprintf("%s: %s (%s)", g.Name, g.Grade, witness.Standing(g)), witness.GradeColour(g.Grade), &render.Citation{Seq: g.Seq})
		label = ""
	}
	if len(skills) > maxGrades {
		s.Line("", "and "+render.Count(len(skills)-maxGrades, "more skill"), render.Dim, nil)
	}
}

// CogLine sums up a kernel's state. Its text is not yet safe.
func CogLine(c cognition.State) string {
	return fmt.Sprintf("turn %d, intent %s, weight %.2f, recall %.2f", c.Iteration, cmp.Or(c.ActiveIntent, "none"), c.AccumulatedWeight, c.RecallStrength)
}
