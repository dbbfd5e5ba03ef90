package fixes

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/render"
)

// printedSteps is how many lines of steps a fix gets on a terminal.
const printedSteps = 5

// Print writes each fix as a heading, its error and its steps. The table format is for people,
// and the others have a row for each fix.
func Print(w io.Writer, list []Fix, format render.Format, style render.Style) error {
	if format != render.Table {
		return printRows(w, list, format, style)
	}
	out, width := bufio.NewWriter(w), cmp.Or(style.Width, render.PipedWidth)
	for i, fix := range list {
		if i > 0 {
			fmt.Fprintln(out)
		}
		heading := []string{fix.Time.Format("2006-01-02 15:04"), fmt.Sprint("seq ", fix.Seq), fix.Project, fix.Agent, render.OneLine(fix.Action)}
		fmt.Fprintln(out, style.Bold(render.Clip(strings.Join(slices.DeleteFunc(heading, func(part string) bool { return part == "" }), "  "), width)))
		for line := range strings.Lines(fix.Error) {
			fmt.Fprintln(out, style.Paint(render.Red, render.Clip("  ! "+render.OneLine(line), width)))
		}
		lines, shown := stepLines(fix.Steps)
		for _, line := range lines {
			fmt.Fprintln(out, render.Clip("  "+line, width))
		}
		if shown < fix.TotalSteps {
			fmt.Fprintln(out, style.Dim("  and "+render.Count(fix.TotalSteps-shown, "more step")))
		}
	}
	return out.Flush()
}

// stepLines gives the edits of one file a line together, and returns how many steps the lines stand for.
func stepLines(steps []Step) (lines []string, shown int) {
	for i, step := range steps {
		isSame := func(other Step) bool { return other.subject() == step.subject() }
		if len(lines) == printedSteps || slices.ContainsFunc(steps[:i], isSame) {
			continue
		}
		times := len(slices.DeleteFunc(slices.Clone(steps), func(other Step) bool { return !isSame(other) }))
		shown += times
		switch {
		case step.Kind == Command:
			lines = append(lines, "$ "+render.OneLine(step.Command))
		case step.Kind == Rerun:
			lines = append(lines, "passed as $ "+render.OneLine(step.Command))
		case times > 1:
			lines = append(lines, fmt.Sprintf("edit %s, %d times", step.Path, times))
		case step.New != "":
			lines = append(lines, fmt.Sprintf("edit %s  + %s", step.Path, render.OneLine(step.New)))
		case step.Old != "":
			lines = append(lines, fmt.Sprintf("edit %s  - %s", step.Path, render.OneLine(step.Old)))
		default:
			lines = append(lines, "edit "+step.Path)
		}
	}
	return lines, shown
}

func printRows(w io.Writer, list []Fix, format render.Format, style render.Style) error {
	columns := []string{"seq", "time", "agent", "session", "project", "action", "signature", "steps", "proof", "error", "failure", "total_steps", "lesion"}
	var rows [][]any
	for _, f := range list {
		steps, err := f.stepsJSON()
		if err != nil {
			return err
		}
		rows = append(rows, []any{
			int64(f.Seq), f.Time, f.Agent, f.Session, f.Project, f.Action, f.Signature, steps, int64(f.Proof), f.Error, int64(f.Failure), int64(f.TotalSteps), f.Lesion,
		})
	}
	return render.Listing(w, columns, rows, format, style)
}
