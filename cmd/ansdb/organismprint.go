package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/organism"
)

// printRun writes a workflow's attempts and how it ended to notes, and its output to w.
func printRun(w, notes io.Writer, result organism.Result) error {
	column := 0
	for _, a := range result.Stages {
		column = max(column, render.Width(render.Clip(a.Stage, 40)))
	}
	for _, a := range result.Stages {
		name := render.Clip(a.Stage, 40)
		line := fmt.Sprintf("%s%s  #%d  %-8s  %.0f ms", name, strings.Repeat(" ", column-render.Width(name)), a.Number, a.Status, a.LatencyMS)
		if a.Tier != "" {
			line += fmt.Sprintf(", %s, %d tokens", a.Tier, a.Tokens)
		}
		if d := a.Intervention; d.Action != "" {
			line += "  " + render.Clip(string(d.Action)+": "+d.Reason, render.PipedWidth)
		}
		fmt.Fprintln(notes, line)
	}
	fmt.Fprintln(notes, result.Run, result.Status)
	if result.Status != organism.Completed || result.Output == "" {
		return nil
	}
	_, err := fmt.Fprintln(w, render.SafeLines(result.Output))
	return err
}
