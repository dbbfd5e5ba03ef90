package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/ansdb/ansdb/organism"
	"github.com/ansdb/ansdb/query"
)

// Run writes a workflow's attempts and how it ended to notes, and its output to w.
func Run(w, notes io.Writer, result organism.Result) error {
	column := 0
	for _, a := range result.Stages {
		column = max(column, width(clip(a.Stage, 40)))
	}
	for _, a := range result.Stages {
		name := clip(a.Stage, 40)
		line := fmt.Sprintf("%s%s  #%d  %-8s  %.0f ms", name, strings.Repeat(" ", column-width(name)), a.Number, a.Status, a.LatencyMS)
		if a.Tier != "" {
			line += fmt.Sprintf(", %s, %d tokens", a.Tier, a.Tokens)
		}
		if d := a.Intervention; d.Action != "" {
			line += "  " + clip(string(d.Action)+": "+d.Reason, pipedWidth)
		}
		fmt.Fprintln(notes, line)
	}
	fmt.Fprintln(notes, result.Run, result.Status)
	if result.Status != organism.Completed || result.Output == "" {
		return nil
	}
	_, err := fmt.Fprintln(w, SafeLines(result.Output))
	return err
}

func (s *screen) stage(a *query.StageAttempt) {
	if a == nil {
		return
	}
	s.line("stage", fmt.Sprintf("%s, attempt %d, %s", a.Stage, a.Attempt, cmp.Or(a.Status, "unknown")), "", &a.Citation)
	s.line("view", fmt.Sprintf("up to seq %d, of which it was given %s", a.ViewSeq, Count(len(a.Read), "fact")), "", nil)
}
