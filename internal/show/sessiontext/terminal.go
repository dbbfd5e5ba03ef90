package sessiontext

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/claims"
	"github.com/ansdb/ansdb/internal/projection/conversation"
	"github.com/ansdb/ansdb/internal/show/filetext"
	"github.com/ansdb/ansdb/internal/text/render"
)

// maxProse is the widest that prose is wrapped, since longer lines are hard to read.
const maxProse = 110

// Options say how a conversation is laid out.
type Options struct {
	render.Style
	// Full wraps the lines that would be cut at the screen's edge.
	Full bool
	// Marked is an event whose item is pointed at, or 0.
	Marked uint64
}

// screen writes items with their seqs in a gutter.
type screen struct {
	Options
	out    *bufio.Writer
	gutter int
	// label is the gutter's text for the next line.
	label string
	last  conversation.Item
	// day is that of the last time that was written.
	day string
}

// Conversation writes a conversation as it is read, and returns the event to go on from, or 0.
func Conversation(w io.Writer, c *conversation.Conversation, options Options) (next uint64, err error) {
	s := &screen{Options: options, out: bufio.NewWriter(w), gutter: len(fmt.Sprint(c.LastSeq)) + 1, day: c.Session.Started.Format(time.DateOnly)}
	fmt.Fprintln(s.out, s.Bold(render.Clip(cmp.Or(c.Session.Title, c.Session.ID), s.Width)))
	for _, fact := range facts(&c.Session) {
		fmt.Fprintln(s.out, s.Dim(strings.Join(wrap(render.Safe(fact), s.Width), "\n")))
	}
	for _, problem := range problemLines(&c.Session) {
		fmt.Fprintln(s.out, s.Paint(problemColour(&c.Session), render.Clip("! "+problem, s.Width)))
	}
	next, err = c.Each(s.item)
	if s.last.Seq == 0 && err == nil {
		fmt.Fprintln(s.out, "\nNothing was said or done.")
	}
	return next, cmp.Or(err, s.out.Flush())
}

// minorKinds are set close together.
var minorKinds = map[conversation.Kind]bool{conversation.Call: true, conversation.Result: true, conversation.Thinking: true, conversation.System: true}

func (s *screen) item(item *conversation.Item) error {
	if !minorKinds[item.Kind] || !minorKinds[s.last.Kind] || s.last.Call != nil && s.last.Call.Edits != nil {
		fmt.Fprintln(s.out)
	}
	if item.Inherited && !s.last.Inherited {
		s.rule("inherited from an earlier session")
	} else if !item.Inherited && s.last.Inherited && item.Kind != conversation.Fork {
		s.rule("its own from here")
	}
	s.label = s.Dim(fmt.Sprintf("%*d", s.gutter, item.Seq))
	if s.Marked != 0 && (item.Seq == s.Marked || item.Call != nil && item.Call.ResultSeq == s.Marked) {
		s.label = s.Bold(s.Paint(render.Yellow, fmt.Sprintf("▶%*d", s.gutter-1, item.Seq)))
	}
	switch item.Kind {
	case conversation.Prompt, conversation.Brief, conversation.Wake:
		bar := s.Paint(blue, "┃") + " "
		s.line(bar + s.Bold(string(item.Kind)) + " " + s.Dim(s.clock(item.Time)))
		s.prose(bar, 2, textOf(item), s.Bold)
	case conversation.Reply:
		s.prose("", 0, cmp.Or(textOf(item), "(empty)"), s.painter(""))
	case conversation.Call, conversation.Result:
		s.call(item)
	case conversation.Compaction, conversation.Rewind, conversation.Fork:
		s.rule(string(item.Kind) + ": " + textOf(item))
	case conversation.Subagent:
		s.subagent(item)
	case conversation.Thinking, conversation.System, conversation.Summary, conversation.Note:
		s.aside(item)
	}
	for _, claim := range item.Claims {
		s.claim(claim)
	}
	s.last = *item
	// An empty write gives the writer's error, as when the pager has been quit.
	_, err := s.out.Write(nil)
	return err
}

// clock writes a time, with its date if that has changed.
func (s *screen) clock(t time.Time) string {
	if day := t.Format(time.DateOnly); day != s.day {
		s.day = day
		return t.Format(time.DateTime)
	}
	return t.Format(time.TimeOnly)
}

// line writes text that is safe, beside the gutter.
func (s *screen) line(text string) {
	fmt.Fprintln(s.out, strings.TrimRight(cmp.Or(s.label, spaces(s.gutter))+gap+text, " "))
	s.label = ""
}

// room is the width that is left after an indent, or 0 for no limit.
func (s *screen) room(indent int) int {
	if s.Width == 0 {
		return 0
	}
	return max(s.Width-s.gutter-len(gap)-indent, 16)
}

func (s *screen) painter(colour string) func(string) string {
	return func(text string) string { return s.Paint(colour, text) }
}

// prose wraps a text after a prefix, which takes indent columns.
func (s *screen) prose(prefix string, indent int, text string, paint func(string) string) {
	for _, line := range safeLines(text) {
		for _, part := range wrap(line, min(s.room(indent), maxProse)) {
			s.line(prefix + paint(part))
		}
	}
}

// fitted returns a safe line cut to a width, or in full wrapped to it.
func (s *screen) fitted(line string, width int) []string {
	if s.Full {
		return wrap(line, width)
	}
	return []string{render.Clip(line, width)}
}

func (s *screen) rule(text string) {
	text = render.Clip("── "+text+" ", s.room(0))
	s.line(s.Paint(render.Yellow, text+strings.Repeat("─", max(min(s.room(0), maxProse)-render.Width(text), 0))))
}

func (s *screen) aside(item *conversation.Item) {
	text := textOf(item)
	if !s.Full && item.Kind != conversation.Summary {
		text = strings.Replace(text, "\n", " ", 1)
	}
	for _, line := range safeLines(string(item.Kind) + ": " + text) {
		for _, part := range s.fitted(line, s.room(2)) {
			s.line(gap + s.Dim(part))
		}
	}
}

var marks = map[string]string{"ok": "✓", "failed": "✗", "rejected": "⊘", "interrupted": "⊘", "running": "…"}

func (s *screen) call(item *conversation.Item) {
	call := item.Call
	tool, target := callTitle(item)
	tool = render.Safe(tool)
	indent := render.Width(tool) + 3
	start := s.Paint(colourOf(call.Outcome), cmp.Or(marks[call.Outcome], "?")) + " " + s.Paint(cyan, tool) + " "
	edits := call.Edits
	// A tool that changed one file needs no second line to name it.
	if len(edits) == 1 && !call.Shell {
		target = strings.TrimPrefix(editLine(edits[0]), "edit ")
	}
	for _, line := range safeLines(cmp.Or(target, "\n")) {
		parts := wrap(line, s.room(indent))
		if !call.Shell {
			parts = s.fitted(line, s.room(indent))
		}
		for _, part := range parts {
			s.line(start + part)
			start = spaces(indent)
		}
	}
	if s.Full && !call.Shell && call.Reads == nil && call.Input != "" {
		s.prose(gap, len(gap), "input: "+call.Input, s.Dim)
	}
	for _, edit := range edits {
		if len(edits) > 1 || call.Shell {
			s.prose(gap, len(gap), editLine(edit), s.Bold)
		}
		s.diff(edit.Diff)
	}
	for _, line := range safeLines(call.Output) {
		for _, part := range s.fitted(line, s.room(4)) {
			s.line(gap + s.Dim("│ "+part))
		}
	}
	for _, check := range call.Checks {
		s.prose(gap, len(gap), checkLine(check), s.painter(colourOf(check.Outcome)))
	}
	// A check that ended as its call did has said so.
	said := len(call.Checks) > 0 && call.Checks[len(call.Checks)-1].Outcome == call.Outcome && !call.ResultErased
	if end := ending(call); end != "" && !said {
		s.line(gap + s.Paint(colourOf(call.Outcome), end))
	}
}

// diff leaves long lines for the terminal to wrap, since the change may be at the end of one.
func (s *screen) diff(hunks string) {
	for i, line := range strings.Split(strings.TrimSuffix(hunks, "\n"), "\n") {
		switch {
		case line == "", i == 0 && line == "@@":
		case strings.HasPrefix(line, "…"):
			s.line(gap + s.Dim(render.Safe(line)))
		default:
			s.line(gap + filetext.PaintHunkLine(strings.TrimSuffix(line, "\r"), s.Style))
		}
	}
}

func (s *screen) claim(c claims.Claim) {
	colour := colourOf(c.Verdict)
	if len(c.Caveats) > 0 {
		colour = render.Yellow
	}
	s.prose("", 0, fmt.Sprintf("» %s claim: %s", c.Verdict, render.OneLine(c.Text)), s.painter(colour))
	s.prose(gap, len(gap), strings.Join(grounds(c), "\n"), s.painter(colour))
}

func (s *screen) subagent(item *conversation.Item) {
	sub := item.Subagent
	s.line(s.Paint(cyan, "⤷ subagent ") + render.Clip(sub.Title, s.room(len("> subagent "))))
	s.prose(gap, len(gap), counts(sub)+" · ansdb show "+sub.ID, s.Dim)
	if notes := problemCounts(sub); notes != "" {
		s.prose(gap, len(gap), "! "+notes, s.painter(problemColour(sub)))
	}
}
