// Package filetext prints a rebuilt file, a session's net change, and who wrote each line.
package filetext

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/text/render"
)

// code makes a line of a file safe for a terminal, with its tabs.
func code(line string) string { return render.SafeExcept(line, "\t") }

// shortSession is enough of a session's name to give to another command.
func shortSession(session string) string {
	const enough = 8
	parts := strings.Split(session, "/")
	for i, part := range parts {
		// The first digits of a time-ordered id are the same for a minute.
		if len(part) == len("01234567-89ab-cdef-0123-456789abcdef") && part[14] == '7' {
			parts[i] = part[:len("01234567-89ab")]
		} else if len(part) > 2*enough && !strings.Contains(part, "_") {
			parts[i] = strings.ToValidUTF8(part[:enough], "")
		}
	}
	return render.Safe(strings.Join(parts, "/"))
}

// File writes a file's lines with their numbers. A "~" marks one that the session had not seen.
func File(w io.Writer, f *files.File, style render.Style) error { return Part(w, f, 0, 0, style) }

// Part is File for the lines from first to last, or with 0 for all. It keeps any gap that may hold some of them.
func Part(w io.Writer, f *files.File, first, last int, style render.Style) error {
	if length := len(f.Lines); len(f.Gaps) == 0 && f.DeletedBy == nil && first > length {
		return fmt.Errorf("%s had %s, counted from 1", f.Path, render.Count(length, "line"))
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s\n%s\n", style.Bold(render.Safe(f.Path)), style.Dim(aboutFile(f)))
	if f.Uncertain != nil {
		fmt.Fprintln(out, style.Paint(render.Yellow, fmt.Sprintf("uncertain since seq %d: %s", f.Uncertain.Seq, render.Safe(f.Uncertain.Reason))))
	}
	width := 1
	for _, l := range f.Lines {
		if l.Number != nil {
			width = len(strconv.Itoa(*l.Number))
		}
	}
	for l, gap := range f.Between(first, last) {
		if gap != nil {
			fmt.Fprintln(out, style.Paint(render.Yellow, fmt.Sprintf("%*s ⋮ %s", width, "", gap)))
			continue
		}
		number := "?"
		if l.Number != nil {
			number = strconv.Itoa(*l.Number)
		}
		if l.Seen {
			fmt.Fprintf(out, "%s %s\n", style.Dim(fmt.Sprintf("%*s │", width, number)), code(l.Text))
		} else {
			fmt.Fprintln(out, style.Dim(fmt.Sprintf("%*s ~ %s", width, number, code(l.Text))))
		}
	}
	return out.Flush()
}

func aboutFile(f *files.File) string {
	if f.DeletedBy != nil {
		return fmt.Sprintf("deleted or moved away at seq %d", *f.DeletedBy)
	}
	seen := 0
	for _, l := range f.Lines {
		if l.Seen {
			seen++
		}
	}
	lines := render.Count(len(f.Lines), "line")
	if len(f.Gaps) > 0 {
		lines += " on record"
	}
	about := fmt.Sprintf("as of seq %d, %s: %s", f.Seq, f.Time.Format(time.DateTime), lines)
	who := strings.TrimSpace(render.Safe(f.Agent) + " " + shortSession(f.Session))
	if seen < len(f.Lines) {
		about += fmt.Sprintf(", %d seen by %s (~ marks the rest)", seen, who)
	} else if seen > 0 {
		about += ", all seen by " + who
	}
	return about
}

// Blame writes each run of lines under the edit that wrote it.
func Blame(w io.Writer, lines []files.Blamed, style render.Style) error {
	out := bufio.NewWriter(w)
	width, room := 1, max(style.Width, 0)
	if room == 0 {
		room = render.PipedWidth
	}
	if len(lines) > 0 {
		width = len(strconv.Itoa(lines[len(lines)-1].Line))
	}
	previous := ""
	for _, l := range lines {
		heading := "no agent's edit on record"
		if l.Seq != nil {
			heading = fmt.Sprintf("seq %d  %s  %s %s", *l.Seq, l.Time.Format("2006-01-02 15:04"), render.Safe(*l.Agent), shortSession(*l.Session))
		}
		switch {
		case heading == previous:
		case l.Seq == nil:
			fmt.Fprintln(out, style.Dim(heading))
		case l.Instruction == nil:
			fmt.Fprintln(out, style.Bold(heading))
		default:
			said := strings.Join(strings.Fields(*l.Instruction), " ")
			// One line is asked for to learn why, so it gets more of the instruction.
			if len(lines) > 1 {
				said = render.Clip(said, max(room-render.Width(heading)-len(`  ""`), 20))
				fmt.Fprintf(out, "%s  %s\n", style.Bold(heading), style.Paint(render.Green, `"`+said+`"`))
			} else {
				fmt.Fprintf(out, "%s\nafter seq %d: %s\n", style.Bold(heading), *l.InstructionSeq, style.Paint(render.Green, render.Clip(said, 6*room)))
			}
		}
		previous = heading
		fmt.Fprintf(out, "%s %s\n", style.Dim(fmt.Sprintf("%*d │", width+2, l.Line)), code(l.Text))
	}
	return out.Flush()
}
