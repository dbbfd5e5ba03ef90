package diagnosis

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/text/render"
)

// maxLesions is how many go on a screen that has other things to say.
const maxLesions = 3

// NewScreen returns a screen headed with whose reading it is, and when.
func NewScreen(r *Reading, title string, style render.Style) *render.Screen {
	s := render.NewScreen(style)
	fmt.Fprintf(s, "%s\n", s.Bold(title+" of "+cmp.Or(render.Clip(r.Agent, 60), "the agent")+" at "+r.At.Format("2006-01-02 15:04:05 MST")))
	if r.Session != "" {
		s.Line("session", r.Session, "", nil)
	}
	return s
}

// PrintPain writes each open lesion, with its advice.
func PrintPain(w io.Writer, r *Reading, style render.Style) error {
	s := NewScreen(r, "Pain", style)
	s.Line("severity", r.Pain.Severity, SeverityColour(r.Pain.Severity), nil)
	for _, l := range r.Pain.Lesions {
		advice := Advise(l)
		s.WriteByte('\n')
		s.Line(l.ID, l.Severity+": "+LesionLine(l), SeverityColour(l.Severity), render.CiteLast(l.Evidence))
		label := "  error"
		for line := range strings.Lines(l.Error) {
			s.Paragraph(label, strings.TrimSpace(line), nil)
			label = ""
		}
		if len(l.Tests) > 0 {
			s.Line("  failing", TestsLine(l.Tests), "", nil)
		}
		s.Paragraph("  contain", advice.Containment, nil)
		s.Paragraph("  repair", advice.Repair, nil)
		s.Paragraph("  prevent", advice.Prevention, nil)
	}
	return s.Flush(w)
}

// PrintActive writes a line for each session, with its worst lesion.
func PrintActive(w io.Writer, readings []*Reading, style render.Style) error {
	s := render.NewScreen(style)
	if len(readings) == 0 {
		fmt.Fprintln(s, "No session is active. --at TIME asks about another moment.")
	}
	for _, r := range readings {
		s.Line(r.Pain.Severity, strings.TrimSpace(r.Agent+" "+r.Session), SeverityColour(r.Pain.Severity), nil)
		printWorst(s, r.Pain.Lesions)
	}
	return s.Flush(w)
}

// PrintLesions shows the severity of pain, and the worst lesions.
func PrintLesions(s *render.Screen, r *Reading) {
	s.Line("pain", r.Pain.Severity, SeverityColour(r.Pain.Severity), nil)
	printWorst(s, r.Pain.Lesions)
}

func printWorst(s *render.Screen, lesions []physiology.Lesion) {
	for _, l := range lesions[:min(len(lesions), maxLesions)] {
		s.Line("", LesionLine(l), "", render.CiteLast(l.Evidence))
	}
	if more := len(lesions) - maxLesions; more > 0 {
		s.Line("", "and "+render.Count(more, "more lesion"), render.Dim, nil)
	}
}

// PrintPhysiology writes a condition, under sparklines of the history that led to it.
func PrintPhysiology(w io.Writer, r *Reading, history []physiology.Condition, candidates []Candidate, style render.Style) error {
	s := NewScreen(r, "Condition", style)
	PrintLesions(s, r)
	s.Line("fatigue", FatigueLine(r.Fatigue), "", render.CiteLast(r.Fatigue.Evidence[:min(len(r.Fatigue.Evidence), 1)]))
	routing := r.Routing
	s.Line("mode", ModeLine(routing.Mode, routing.Reasons), ModeColour(routing.Mode), render.CiteLast(routing.Evidence))
	s.Line("pressure", fmt.Sprintf("%.2g, and %s goes slow at %.2g", routing.Pressure, routing.Bias, routing.Threshold), "", nil)
	if routing.Contract != "" {
		s.Paragraph("contract", strings.TrimSpace(routing.Contract+" "+routing.Direction+strings.Join(routing.Zones, ", ")), nil)
	}
	label := "myelin"
	for _, c := range candidates {
		s.Line(label, fmt.Sprintf("%d× %s", c.Successes, c.Summary), "", render.CiteLast(c.Evidence))
		label = ""
	}
	if len(history) > 1 {
		sparklines(s, history)
	}
	return s.Flush(w)
}

// sparkColumns is the widest that a sparkline gets.
const sparkColumns = 60

// sparklines gives each column an equal share of the moments, so that a long pause
// takes no room, and shows the worst in it.
func sparklines(s *render.Screen, history []physiology.Condition) {
	columns := min(len(history), sparkColumns, s.Width-render.LabelWidth)
	severities := []string{physiology.Clear, physiology.Watch, physiology.Ache, physiology.Block}
	var pain, fatigue strings.Builder
	for i := range columns {
		worst, score := 0, 0.0
		for _, c := range history[i*len(history)/columns : (i+1)*len(history)/columns] {
			worst, score = max(worst, slices.Index(severities, c.Pain.Severity)), max(score, c.Fatigue.Score)
		}
		pain.WriteString(s.Paint(SeverityColour(severities[worst]), spark(float64(worst)/3)))
		fatigue.WriteString(spark(score))
	}
	first, last := history[0].Fatigue.Since, history[len(history)-1].Fatigue.Since
	from, to := first.Format(time.DateTime), last.Format(time.DateTime)
	if first.YearDay() == last.YearDay() {
		from, to = first.Format(time.TimeOnly), last.Format(time.TimeOnly)
	}
	fmt.Fprintf(s, "\n%s%s\n%s%s\n%*s%s\n", s.Bold(fmt.Sprintf("%-*s", render.LabelWidth, "pain")), &pain, s.Bold(fmt.Sprintf("%-*s", render.LabelWidth, "fatigue")), &fatigue,
		render.LabelWidth, "", s.Dim(from+strings.Repeat(" ", max(columns-len(from)-len(to), 1))+to))
}

func spark(share float64) string {
	return string([]rune("▁▂▃▄▅▆▇█")[int(min(max(share, 0), 1)*7+0.5)])
}
