package render

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/projections/facts"
	"github.com/ansdb/ansdb/query"
)

const (
	labelWidth = 13
	// pipedWidth is the width of a screen that isn't going to a terminal.
	pipedWidth = 160
	// These keep the answer to one screen. --json has everything.
	maxFiles     = 4
	maxFacts     = 6
	maxLesions   = 3
	maxTextLines = 3
)

// screen lays out labelled lines, each with the event that it rests on.
type screen struct {
	Style
	strings.Builder
	at time.Time
}

func newScreen(style Style) *screen {
	style.Width = max(cmp.Or(style.Width, pipedWidth), 40)
	return &screen{Style: style}
}

func (s *screen) flush(w io.Writer) error {
	_, err := io.WriteString(w, s.String())
	return err
}

// Knowledge writes what an agent knew, on one screen.
func Knowledge(w io.Writer, k *query.Knowledge, style Style) error {
	s := newScreen(style)
	s.at = k.At
	fmt.Fprintf(s, "%s\n", s.Bold("What "+cmp.Or(clip(k.Agent, 60), "the agent")+" knew at "+strings.TrimSuffix(k.At.Format("2006-01-02 15:04:05.999999 MST"), " ")))
	if k.Session != "" {
		s.line("session", k.Session, "", nil)
	}
	s.stage(k.Stage)
	if k.Events == 0 && len(k.Facts) == 0 && k.Tasks.Empty() {
		s.line("", "nothing had happened yet, or been recorded", "", nil)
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
	s.agenda(k.Tasks, k.At)
	s.grades(k.Grades)
	if k.RecordedLater > 0 {
		s.line("recorded", fmt.Sprintf("%d of these %s reached the ledger later", k.RecordedLater, Count(k.Events, "event")), dim, nil)
	}
	return s.flush(w)
}

func (s *screen) trail(k *query.Knowledge) {
	if k.Instruction != nil {
		s.paragraph("instruction", k.Instruction.Text, &k.Instruction.Citation)
	}
	if k.LastCheck == nil && k.Stage == nil {
		s.line("last check", "none: no tests, build, type check or lint is on record", dim, nil)
	}
	s.check("last check", k.LastCheck)
	s.check("before that", k.LastFinishedCheck)
	files := k.Files
	s.files("edited since", files.EditedSinceCheck, files.LastEdit, yellow)
	s.files("edited", slices.DeleteFunc(slices.Clone(files.Edited), func(p string) bool { return slices.Contains(files.EditedSinceCheck, p) }), files.LastEdit, "")
	s.files("read", files.Read, files.LastRead, "")
	if c := k.LastCompaction; c != nil {
		s.line("compacted", strings.TrimSpace(s.ago(c.Time)+" "+c.Trigger), "", &c.Citation)
	}
}

func (s *screen) check(label string, c *query.Check) {
	if c == nil {
		return
	}
	verdict, colour := c.Outcome, map[string]string{"ok": green, "failed": red}[c.Outcome]
	if c.Summary != "" {
		verdict += ": " + strings.Join(strings.Fields(c.Summary), " ")
	}
	evidence := cmp.Or(c.Result, &c.Citation)
	if ago := " (" + s.ago(evidence.Time) + ")"; width(verdict+ago) <= s.room(evidence) {
		verdict += ago
	}
	s.line(label, verdict, cmp.Or(colour, yellow), evidence)
	s.line("", "$ "+c.Command, "", &c.Citation)
}

func (s *screen) files(label string, paths []string, citations map[string]query.Citation, colour string) {
	for _, name := range paths[:min(len(paths), maxFiles)] {
		citation := citations[name]
		// The end of a path says more than its start.
		if runes, room := []rune(name), s.room(&citation); len(runes) > room {
			name = "…" + string(runes[len(runes)-room+1:])
		}
		s.line(label, name, colour, &citation)
		label = ""
	}
	if len(paths) > maxFiles {
		s.line("", "and "+Count(len(paths)-maxFiles, "more file"), dim, nil)
	}
}

func (s *screen) condition(k *query.Knowledge) {
	if c := k.CogState; c != nil {
		s.line("cog_state", CogLine(*c), "", &query.Citation{Seq: c.Seq})
	}
	if w := k.LastWake; w != nil {
		s.line("woken", s.ago(w.Time)+" by "+cmp.Or(w.Trigger, "no trigger"), "", &w.Citation)
	}
	if k.Pain == nil {
		return
	}
	label := "pain"
	for _, l := range k.Pain.Lesions[:min(len(k.Pain.Lesions), maxLesions)] {
		s.line(label, l.Severity+": "+Lesion(l), severityColour(l.Severity), &query.Citation{Seq: l.Evidence[len(l.Evidence)-1]})
		label = ""
	}
	if more := len(k.Pain.Lesions) - maxLesions; more > 0 {
		s.line("", "and "+Count(more, "more lesion"), dim, nil)
	} else if label != "" {
		s.line(label, k.Pain.Severity, green, nil)
	}
	var citation *query.Citation
	if seqs := k.Fatigue.Evidence; len(seqs) > 0 {
		citation = &query.Citation{Seq: seqs[0]}
	}
	s.line("fatigue", FatigueLine(*k.Fatigue), "", citation)
	s.line("mode", ModeLine(k.Mode, k.Reasons), modeColour(k.Mode), nil)
}

// facts shows those that were set last.
func (s *screen) facts(label string, believed []facts.Fact) {
	believed = slices.SortedFunc(slices.Values(believed), func(a, b facts.Fact) int { return cmp.Compare(b.Seq, a.Seq) })
	for _, f := range believed[:min(len(believed), maxFacts)] {
		s.line(label, strings.TrimSpace(f.Subject+" "+f.Predicate)+" = "+string(f.Value), "", &query.Citation{Seq: f.Seq})
		label = ""
	}
	if len(believed) > maxFacts {
		s.line("", "and "+Count(len(believed)-maxFacts, "more fact"), dim, nil)
	}
}

// paragraph wraps text over a few lines.
func (s *screen) paragraph(label, text string, citation *query.Citation) {
	words := strings.Fields(text[:min(len(text), 4*maxTextLines*s.Width)])
	for i := 1; i == 1 || len(words) > 0; i++ {
		n := min(len(words), 1)
		for n < len(words) && (i == maxTextLines || width(strings.Join(words[:n+1], " ")) <= s.room(citation)) {
			n++
		}
		s.line(label, strings.Join(words[:n], " "), "", citation)
		label, citation, words = "", nil, words[n:]
	}
}

func (s *screen) line(label, text, colour string, citation *query.Citation) {
	room := s.room(citation)
	text = clip(text, room)
	fmt.Fprintf(s, "%s%s%s", s.Bold(label), strings.Repeat(" ", labelWidth-len(label)), s.paint(colour, text))
	if citation != nil {
		padding := 0
		if s.Width < pipedWidth {
			padding = max(room-width(text), 0)
		}
		fmt.Fprintf(s, "%s%s%s", strings.Repeat(" ", padding), gap, s.Dim(s.cite(citation)))
	}
	s.WriteByte('\n')
}

// room is the width that is left for text beside a citation.
func (s *screen) room(citation *query.Citation) int {
	room := min(s.Width, pipedWidth) - labelWidth
	if citation != nil {
		room -= len(gap) + width(s.cite(citation))
	}
	return max(room, narrowest)
}

// cite writes the seq, and the source's file and line. On a narrow screen the
// file's name is cut short.
func (s *screen) cite(c *query.Citation) string {
	if c.Source == "" {
		return fmt.Sprint("seq ", c.Seq)
	}
	file, line := path.Base(strings.ReplaceAll(c.Source, `\`, "/")), ""
	if colon := strings.LastIndexByte(file, ':'); colon >= 0 {
		file, line = file[:colon], clip(file[colon:], narrowest)
	}
	limit := 48
	if s.Width < pipedWidth {
		limit = 9
	}
	return fmt.Sprint("seq ", c.Seq, " ", clip(file, limit), line)
}

func (s *screen) ago(t time.Time) string {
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
