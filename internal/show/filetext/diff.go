package filetext

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/text/render"
)

// Diff writes a patch from a folder, for git apply. What git could not apply is in comments.
// For a terminal it is coloured and made safe, and otherwise it has the files' own bytes.
func Diff(w io.Writer, nets []files.Net, folder string, terminal bool, style render.Style) error {
	out := bufio.NewWriter(w)
	for _, net := range nets {
		name, inside := files.Within(folder, net.Path)
		newName, staysInside := files.Within(folder, net.NewPath)
		prefix := "# "
		switch {
		case !inside || net.NewPath != "" && !staysInside:
			fmt.Fprintln(out, style.Bold(fmt.Sprintf("# %s: %s, outside the session's folder", net.Action, render.Safe(net.Path))))
		case !net.Complete && net.NewPath != "":
			fmt.Fprintln(out, style.Bold(fmt.Sprintf("# rename: %s to %s at seq %s, which may be a folder", render.Safe(name), render.Safe(newName), listSeqs(net.Edits))))
		case !net.Complete:
			fmt.Fprintln(out, style.Bold(fmt.Sprintf("# %s: %s, which is not known whole. Its edits are at seq %s.", net.Action, render.Safe(name), listSeqs(net.Edits))))
		default:
			prefix = ""
			for line := range strings.Lines(header(net, name, newName)) {
				fmt.Fprintln(out, style.Bold(strings.TrimSuffix(line, "\n")))
			}
		}
		for line := range strings.Lines(string(net.Diff)) {
			line = strings.TrimSuffix(line, "\n")
			if terminal {
				line = PaintHunkLine(strings.TrimSuffix(line, "\r"), style)
			}
			fmt.Fprintln(out, prefix+line)
		}
		if net.Uncertain != nil {
			fmt.Fprintln(out, style.Paint(render.Yellow, fmt.Sprintf("# %s is uncertain since seq %d: %s", render.Safe(name), net.Uncertain.Seq, render.Safe(net.Uncertain.Reason))))
		}
	}
	return out.Flush()
}

// PaintHunkLine colours a line of a diff, and makes it safe for a terminal.
func PaintHunkLine(line string, style render.Style) string {
	colour := ""
	switch {
	case strings.HasPrefix(line, "+"):
		colour = render.Green
	case strings.HasPrefix(line, "-"):
		colour = render.Red
	case strings.HasPrefix(line, "@@"):
		colour = render.Dim
	}
	return style.Paint(colour, code(line))
}

func listSeqs(seqs []uint64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(seqs), "[]"), " ", ", ")
}

func header(net files.Net, name, newName string) string {
	from, to := quoted("a/"+name), quoted("b/"+name)
	if net.Action == "rename" {
		return fmt.Sprintf("diff --git %s %s\nsimilarity index 100%%\nrename from %s\nrename to %s\n", from, quoted("b/"+newName), quoted(name), quoted(newName))
	}
	text := fmt.Sprintf("diff --git %s %s\n", from, to)
	switch net.Action {
	case "create":
		text, from = text+"new file mode 100644\n", "/dev/null"
	case "delete":
		text, to = text+"deleted file mode 100644\n", "/dev/null"
	}
	if net.Diff == "" {
		return text
	}
	return fmt.Sprintf("%s--- %s\n+++ %s\n", text, from, to)
}

// quoted writes a name as git does one that has unusual bytes.
func quoted(name string) string {
	if !strings.ContainsAny(name, ` "\`) && render.Safe(name) == name {
		return name
	}
	var text strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&text, `\%03o`, b)
		} else {
			text.WriteByte(b)
		}
	}
	return `"` + text.String() + `"`
}

// Stat writes a line for each file, and the totals.
func Stat(w io.Writer, nets []files.Net, folder string, style render.Style) error {
	var (
		names          []string
		width          int
		added, removed int
	)
	for _, net := range nets {
		name, _ := files.Within(folder, net.Path)
		if net.NewPath != "" {
			newName, _ := files.Within(folder, net.NewPath)
			name += " → " + newName
		}
		names, width = append(names, render.Safe(name)), max(width, render.Width(render.Safe(name)))
		added, removed = added+net.Added, removed+net.Removed
	}
	out := bufio.NewWriter(w)
	for i, net := range nets {
		note := ""
		if !net.Complete {
			note = style.Dim("  not known whole")
		} else if net.Uncertain != nil {
			note = style.Dim(fmt.Sprint("  uncertain since seq ", net.Uncertain.Seq))
		}
		fmt.Fprintf(out, "%-6s  %s%s  %s %s%s\n", net.Action, names[i], strings.Repeat(" ", width-render.Width(names[i])),
			style.Paint(render.Green, fmt.Sprintf("%5s", fmt.Sprint("+", net.Added))), style.Paint(render.Red, fmt.Sprintf("%5s", fmt.Sprint("-", net.Removed))), note)
	}
	fmt.Fprintf(out, "%s changed, %s added, %d removed\n", render.Count(len(nets), "file"), render.Count(added, "line"), removed)
	return out.Flush()
}
