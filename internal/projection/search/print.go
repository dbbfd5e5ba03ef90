package search

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Print writes each hit on two lines, under a heading wherever the session changes.
func Print(w io.Writer, view *ledger.View, hits []Hit, style render.Style) error {
	reader, err := trail.Open(view, view.Head().Seq, when.Max)
	if err != nil {
		return err
	}
	const indent = "    "
	out, width := bufio.NewWriter(w), cmp.Or(style.Width, render.PipedWidth)
	headings := map[streamName]string{}
	for i, hit := range hits {
		name := streamName{hit.Agent, hit.Session}
		if _, known := headings[name]; !known {
			headings[name], err = headingOf(reader, name)
		}
		if err != nil {
			return err
		}
		isNew := i == 0 || name != streamName{hits[i-1].Agent, hits[i-1].Session}
		if isNew && i > 0 {
			fmt.Fprintln(out)
		}
		if isNew {
			fmt.Fprintln(out, style.Bold(render.Clip(headings[name], width)))
		}
		fmt.Fprintln(out, style.Dim(fmt.Sprintf("  seq %d  %s  %s", hit.Seq, hit.Time.Format("2006-01-02 15:04"), render.Safe(hit.Kind))))
		fmt.Fprintln(out, indent+paint(hit.Pieces, width-len(indent), style))
	}
	return out.Flush()
}

func headingOf(r *trail.Reader, name streamName) (string, error) {
	if name.session == "" {
		return cmp.Or(name.agent, "(no agent)"), nil
	}
	info, err := r.Find(name.agent, name.session)
	if err != nil {
		return "", err
	}
	s, err := sessions.Name(r, info)
	heading := s.ID
	for _, part := range []string{s.Agent, s.Project, s.Title} {
		if part != "" {
			heading += "  " + part
		}
	}
	return strings.TrimSpace(heading), err
}

// paint returns as much of a snippet as has room, with its matches in colour.
func paint(pieces []Piece, room int, style render.Style) string {
	var line strings.Builder
	for _, piece := range pieces {
		if room <= 0 {
			break
		}
		text := render.Clip(piece.Text, room)
		room -= render.Width(render.Safe(piece.Text))
		if piece.IsMatch {
			text = style.Paint(render.Yellow, text)
		}
		line.WriteString(text)
	}
	return line.String()
}
