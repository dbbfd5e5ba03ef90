package window

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/projections/kind"
)

// nouns are what people call the items of each kind.
var nouns = map[string]string{
	kind.Observation: "prompt", kind.Message: "message", kind.Thinking: "thought",
	kind.System: "system note", kind.ToolResult: "result", kind.Compaction: "system note",
}

// Print writes what fills a window, and then what each cut dropped.
func Print(out io.Writer, w *Window, style render.Style) error {
	s := render.NewScreen(style)
	fmt.Fprintln(s, s.Bold(render.Clip("The context of "+strings.TrimSpace(w.Agent+" "+w.Session), s.Width)))
	s.Line("holds", fmt.Sprintf("%s, an estimated %s", render.Count(w.Items, "item"), render.Count(w.Tokens, "token")), "", nil)
	if m := w.Measured; m != nil {
		s.Line("measured", render.Count(uint64(m.Tokens), "token")+", with the system prompt and tools", "", &render.Citation{Seq: m.Seq})
	}
	label := "by kind"
	for _, share := range w.Kinds {
		s.Line(label, fmt.Sprintf("%s %3d%%  %s", figure(share.Tokens), percent(share.Tokens, w.Tokens), render.Count(share.Items, nouns[share.Kind])), "", nil)
		label = ""
	}
	printLargest(s, "largest", w.Contents, w.Folder)
	if w.MoreCuts {
		fmt.Fprintf(s, "\n%s\n", s.Dim("Earlier compactions and rewinds are in the table context."))
	}
	for _, c := range w.Cuts {
		s.WriteByte('\n')
		printCut(s, c, w.Folder)
	}
	if len(w.Cuts) > 0 {
		fmt.Fprintf(s, "\n%s\n", s.Dim(fmt.Sprintf("ansdb knew --at-seq %d lists what was lost.", w.Cuts[len(w.Cuts)-1].Seq)))
	}
	return s.Flush(out)
}

func printCut(s *render.Screen, c Cut, folder string) {
	about := c.Time.Format(time.DateTime)
	switch {
	case c.Undone:
		s.Line(c.Cause, about+", undone by a rewind", render.Dim, &render.Citation{Seq: c.Seq})
		return
	case c.Cause == kind.Compaction && c.Summary == nil:
		about += ", with no summary on record"
	}
	s.Line(c.Cause, about, render.Yellow, &render.Citation{Seq: c.Seq})
	if c.Dropped.Items == 0 {
		s.Line("dropped", "nothing that is on record", render.Dim, nil)
		return
	}
	var counts []string
	for _, share := range c.Dropped.Kinds {
		counts = append(counts, render.Count(share.Items, nouns[share.Kind]))
	}
	s.Paragraph("dropped", "about "+render.Count(c.Dropped.Tokens, "token")+": "+strings.Join(counts, ", "), nil)
	printLargest(s, "", c.Dropped, folder)
}

func printLargest(s *render.Screen, label string, c Contents, folder string) {
	for _, it := range c.Largest {
		text := it.Label
		if it.Kind == kind.ToolResult && folder != "" {
			text = strings.ReplaceAll(text, " "+folder+"/", " ")
		}
		if it.Kind != kind.ToolResult && !strings.HasPrefix(text, summaryLabel) {
			text = nouns[it.Kind] + ": " + text
		}
		s.Line(label, fmt.Sprintf("%s %3d%%  %s", figure(it.Tokens), percent(it.Tokens, c.Tokens), text), "", &render.Citation{Seq: it.Seq})
		label = ""
	}
}

// figure writes a number of tokens for a column.
func figure(tokens int) string {
	number, _, _ := strings.Cut(render.Count(tokens, "token"), " ")
	return fmt.Sprintf("%7s", number)
}

func percent(part, whole int) int { return (100*part + whole/2) / max(whole, 1) }
