// Package sessiontext prints the list of sessions, and a conversation for a terminal or as Markdown.
package sessiontext

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/verdict"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/text/render"
)

const (
	gap = "  "
	// maxName is the widest that an agent or a project is shown. A longer id is never cut,
	// and pushes only its own line along.
	maxName = 16
	// minTitle is the least room that a title is left. Other columns go to make it.
	minTitle = 32
)

// column is one of those before the title.
type column struct {
	heading string
	cell    func(*sessions.Summary) string
	colour  string
	// right aligns it, and minor lets a narrow screen drop it.
	right, minor bool
	width        int
}

// List writes a line for each session, and under it what needs a look. now is for naming days.
func List(w io.Writer, list []sessions.Summary, now time.Time, style render.Style) error {
	width := cmp.Or(style.Width, render.PipedWidth)
	columns, indent := fit([]column{
		{heading: "WHEN", cell: func(s *sessions.Summary) string { return ago(s.Ended, now) }, colour: render.Dim},
		{heading: "ID", cell: func(s *sessions.Summary) string { return render.Safe(s.ID) }, colour: cyan},
		{heading: "AGENT", cell: func(s *sessions.Summary) string { return render.Clip(s.Agent, maxName) }, colour: render.Dim, minor: true},
		{heading: "PROJECT", cell: func(s *sessions.Summary) string { return render.Clip(s.Project, maxName) }},
		{heading: "CALLS", cell: func(s *sessions.Summary) string { return fmt.Sprint(s.Calls) }, right: true},
	}, list, width)
	out := bufio.NewWriter(w)
	for _, c := range columns {
		fmt.Fprint(out, style.Bold(c.pad(c.heading)), gap)
	}
	fmt.Fprintln(out, style.Bold("TITLE"))
	for i := range list {
		s := &list[i]
		room := width
		for _, c := range columns {
			cell := c.pad(c.cell(s))
			room -= render.Width(cell) + len(gap)
			fmt.Fprint(out, style.Paint(c.colour, cell), gap)
		}
		fmt.Fprintln(out, titleCell(s, max(room, minTitle/2), style))
		if notes := problemCounts(s); notes != "" {
			notes = render.Clip("! "+notes, width)
			fmt.Fprintln(out, spaces(min(indent, width-render.Width(notes)))+style.Paint(problemColour(s), notes))
		}
	}
	return out.Flush()
}

// fit measures the columns, and drops those that are empty or leave the title too little room.
func fit(all []column, list []sessions.Summary, width int) (kept []column, total int) {
	for i := range all {
		for j := range list {
			all[i].width = max(all[i].width, min(render.Width(all[i].cell(&list[j])), maxName))
		}
		if all[i].width > 0 {
			all[i].width = max(all[i].width, len(all[i].heading))
			total += all[i].width + len(gap)
		}
	}
	for _, c := range all {
		switch {
		case c.width == 0:
		case c.minor && width-total < minTitle:
			total -= c.width + len(gap)
		default:
			kept = append(kept, c)
		}
	}
	return kept, total
}

func (c *column) pad(text string) string {
	if c.right {
		return spaces(c.width-render.Width(text)) + text
	}
	return text + spaces(c.width-render.Width(text))
}

func titleCell(s *sessions.Summary, room int, style render.Style) string {
	more := ""
	if s.Subagents > 0 {
		more = " +" + render.Count(s.Subagents, "subagent")
	}
	if more != "" && room-len(more) < minTitle {
		more = fmt.Sprint(" +", s.Subagents)
	}
	title := render.Clip(s.Title, max(room-len(more), 1))
	if title == "" {
		title = style.Dim("(no title)")
	}
	if more == "" {
		return title
	}
	return title + style.Dim(more)
}

// ago writes a time as briefly as its distance from now allows.
func ago(t, now time.Time) string {
	now = now.In(t.Location())
	switch {
	case t.Format(time.DateOnly) == now.Format(time.DateOnly):
		return t.Format("today 15:04")
	case t.Before(now) && t.After(now.AddDate(0, -6, 0)):
		return t.Format("Jan _2 15:04")
	}
	return t.Format(time.DateOnly)
}

// problemCounts writes "1 contradicted claim, last check failed", or "".
func problemCounts(s *sessions.Summary) string {
	var notes []string
	for rest := s.Problems; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Name == rest[0].Name {
			n++
		}
		if rest[0].Name == sessions.CheckFailed {
			notes = append(notes, "last check failed")
		} else {
			notes = append(notes, render.Count(n, rest[0].Name+" claim"))
		}
		rest = rest[n:]
	}
	if s.Unjudged > 0 {
		notes = append(notes, "earlier claims not judged")
	}
	return strings.Join(notes, ", ")
}

func problemColour(s *sessions.Summary) string {
	if len(s.Problems) == 0 {
		return render.Dim
	}
	return colourOf(s.Problems[0].Name)
}

// cyan and blue are ANSI parameters, as render's colours are.
const cyan, blue = "36", "34"

// colours has those of outcomes, verdicts and problems. The rest are yellow.
var colours = map[string]string{
	"ok": render.Green, "failed": render.Red, "unknown": render.Dim, sessions.CheckFailed: render.Red,
	verdict.Supported.String(): render.Green, verdict.Contradicted.String(): render.Red, verdict.Unsupported.String(): render.Red,
}

func colourOf(name string) string { return cmp.Or(colours[name], render.Yellow) }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
