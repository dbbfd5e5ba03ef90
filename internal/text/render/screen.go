package render

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"strings"
)

const (
	// LabelWidth is the width of a screen's first column.
	LabelWidth = 13
	// PipedWidth is the width of a screen that isn't going to a terminal.
	PipedWidth   = 160
	maxTextLines = 3
)

// Screen lays out labelled lines, each with the event that it rests on.
type Screen struct {
	Style
	strings.Builder
}

// Citation points to the event behind a line.
type Citation struct {
	Seq uint64
	// Source is the file and line that the event was imported from, or "".
	Source string
}

// CiteLast cites the last of some events, or is nil if there are none.
func CiteLast(seqs []uint64) *Citation {
	if len(seqs) == 0 {
		return nil
	}
	return &Citation{Seq: seqs[len(seqs)-1]}
}

// NewScreen returns an empty screen.
func NewScreen(style Style) *Screen {
	style.Width = max(cmp.Or(style.Width, PipedWidth), 40)
	return &Screen{Style: style}
}

// Flush writes all that the screen holds.
func (s *Screen) Flush(w io.Writer) error {
	_, err := io.WriteString(w, s.String())
	return err
}

// Paragraph wraps text over a few lines.
func (s *Screen) Paragraph(label, text string, citation *Citation) {
	words := strings.Fields(text[:min(len(text), 4*maxTextLines*s.Width)])
	for i := 1; i == 1 || len(words) > 0; i++ {
		n := min(len(words), 1)
		for n < len(words) && (i == maxTextLines || Width(strings.Join(words[:n+1], " ")) <= s.Room(citation)) {
			n++
		}
		s.Line(label, strings.Join(words[:n], " "), "", citation)
		label, citation, words = "", nil, words[n:]
	}
}

// Line adds one line, cut to fit. citation may be nil.
func (s *Screen) Line(label, text, colour string, citation *Citation) {
	room := s.Room(citation)
	text = Clip(text, room)
	fmt.Fprintf(s, "%s%s%s", s.Bold(label), strings.Repeat(" ", LabelWidth-len(label)), s.Paint(colour, text))
	if citation != nil {
		padding := 0
		if s.Width < PipedWidth {
			padding = max(room-Width(text), 0)
		}
		fmt.Fprintf(s, "%s%s%s", strings.Repeat(" ", padding), gap, s.Dim(s.cite(citation)))
	}
	s.WriteByte('\n')
}

// Room is the width that is left for text beside a citation.
func (s *Screen) Room(citation *Citation) int {
	room := min(s.Width, PipedWidth) - LabelWidth
	if citation != nil {
		room -= len(gap) + Width(s.cite(citation))
	}
	return max(room, narrowest)
}

// cite writes the seq, and the source's file and line. On a narrow screen the
// file's name is cut short.
func (s *Screen) cite(c *Citation) string {
	if c.Source == "" {
		return fmt.Sprint("seq ", c.Seq)
	}
	file, line := path.Base(strings.ReplaceAll(c.Source, `\`, "/")), ""
	if colon := strings.LastIndexByte(file, ':'); colon >= 0 {
		file, line = file[:colon], Clip(file[colon:], narrowest)
	}
	limit := 48
	if s.Width < PipedWidth {
		limit = 9
	}
	return fmt.Sprint("seq ", c.Seq, " ", Clip(file, limit), line)
}
