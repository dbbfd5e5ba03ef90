package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/query"
)

func statusScreen(r *diagnosis.Reading, title string, style Style) *screen {
	s := newScreen(style)
	s.at = r.At
	fmt.Fprintf(s, "%s\n", s.Bold(title+" of "+cmp.Or(clip(r.Agent, 60), "the agent")+" at "+r.At.Format("2006-01-02 15:04:05 MST")))
	if r.Session != "" {
		s.line("session", r.Session, "", nil)
	}
	return s
}

func citeLast(seqs []uint64) *query.Citation {
	if len(seqs) == 0 {
		return nil
	}
	return &query.Citation{Seq: seqs[len(seqs)-1]}
}

// Pain writes each open lesion, with its advice.
func Pain(w io.Writer, r *diagnosis.Reading, style Style) error {
	s := statusScreen(r, "Pain", style)
	s.line("severity", r.Pain.Severity, severityColour(r.Pain.Severity), nil)
	for _, l := range r.Pain.Lesions {
		advice := diagnosis.Advise(l)
		s.WriteByte('\n')
		s.line(l.ID, l.Severity+": "+Lesion(l), severityColour(l.Severity), citeLast(l.Evidence))
		if l.Sort != "signal" {
			s.paragraph("  error", l.Signature, nil)
		}
		s.paragraph("  contain", advice.Containment, nil)
		s.paragraph("  repair", advice.Repair, nil)
		s.paragraph("  prevent", advice.Prevention, nil)
	}
	return s.flush(w)
}

// Physiology writes a condition, under sparklines of the history that led to it.
func Physiology(w io.Writer, r *diagnosis.Reading, history []physiology.Condition, candidates []diagnosis.Candidate, style Style) error {
	s := statusScreen(r, "Condition", style)
	s.line("pain", r.Pain.Severity, severityColour(r.Pain.Severity), nil)
	for _, l := range r.Pain.Lesions[:min(len(r.Pain.Lesions), maxLesions)] {
		s.line("", Lesion(l), "", citeLast(l.Evidence))
	}
	if more := len(r.Pain.Lesions) - maxLesions; more > 0 {
		s.line("", "and "+Count(more, "more lesion"), dim, nil)
	}
	s.line("fatigue", FatigueLine(r.Fatigue), "", citeLast(r.Fatigue.Evidence[:min(len(r.Fatigue.Evidence), 1)]))
	routing := r.Routing
	s.line("mode", ModeLine(routing.Mode, routing.Reasons), modeColour(routing.Mode), citeLast(routing.Evidence))
	s.line("pressure", fmt.Sprintf("%.2g, and %s goes slow at %.2g", routing.Pressure, routing.Bias, routing.Threshold), "", nil)
	if routing.Contract != "" {
		s.paragraph("contract", strings.TrimSpace(routing.Contract+" "+routing.Direction+strings.Join(routing.Zones, ", ")), nil)
	}
	for i, c := range candidates {
		s.line(map[bool]string{true: "myelin"}[i == 0], fmt.Sprintf("%d× %s", c.Successes, c.Summary), "", citeLast(c.Evidence))
	}
	if len(history) > 1 {
		s.sparklines(history)
	}
	return s.flush(w)
}

// sparkColumns is the widest that a sparkline gets.
const sparkColumns = 60

// sparklines gives each column an equal share of the moments, so that a long pause
// takes no room, and shows the worst in it.
func (s *screen) sparklines(history []physiology.Condition) {
	columns := min(len(history), sparkColumns, s.Width-labelWidth)
	severities := []string{physiology.Clear, physiology.Watch, physiology.Ache, physiology.Block}
	var pain, fatigue strings.Builder
	for i := range columns {
		worst, score := 0, 0.0
		for _, c := range history[i*len(history)/columns : (i+1)*len(history)/columns] {
			worst, score = max(worst, slices.Index(severities, c.Pain.Severity)), max(score, c.Fatigue.Score)
		}
		pain.WriteString(s.paint(severityColour(severities[worst]), spark(float64(worst)/3)))
		fatigue.WriteString(spark(score))
	}
	first, last := history[0].Fatigue.Since, history[len(history)-1].Fatigue.Since
	from, to := first.Format(time.DateTime), last.Format(time.DateTime)
	if first.YearDay() == last.YearDay() {
		from, to = first.Format(time.TimeOnly), last.Format(time.TimeOnly)
	}
	fmt.Fprintf(s, "\n%s%s\n%s%s\n%*s%s\n", s.Bold(fmt.Sprintf("%-*s", labelWidth, "pain")), &pain, s.Bold(fmt.Sprintf("%-*s", labelWidth, "fatigue")), &fatigue,
		labelWidth, "", s.Dim(from+strings.Repeat(" ", max(columns-len(from)-len(to), 1))+to))
}

func spark(share float64) string {
	return string([]rune("▁▂▃▄▅▆▇█")[int(min(max(share, 0), 1)*7+0.5)])
}
