package sessiontext

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/ansdb/ansdb/internal/projection/claims"
	"github.com/ansdb/ansdb/internal/projection/conversation"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/text/render"
)

// This file has the wording that the terminal and Markdown share. None of it is safe to print yet.

// joined joins the parts that are not empty.
func joined(between string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), between)
}

// facts returns the lines under a session's title.
func facts(s *sessions.Summary) []string {
	const minute = "2006-01-02 15:04"
	end := s.Ended.Format(minute + " MST")
	if s.Started.Format(time.DateOnly) == s.Ended.Format(time.DateOnly) {
		end = s.Ended.Format("15:04 MST")
	}
	lines := []string{joined(" · ", s.Agent, s.Session, s.Model), joined(" · ", s.Folder, s.Branch)}
	if !s.Started.IsZero() {
		lines = append(lines, joined(" · ", s.Started.Format(minute)+" to "+end, counts(s)))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func counts(s *sessions.Summary) string {
	text := render.Count(s.Prompts, "prompt") + ", " + render.Count(s.Calls, "call")
	if s.Failures > 0 {
		text += fmt.Sprintf(" (%d failed)", s.Failures)
	}
	if s.Subagents > 0 {
		text += ", " + render.Count(s.Subagents, "subagent")
	}
	return text
}

// problemLines returns the worst few of a session's problems, each with its seq.
func problemLines(s *sessions.Summary) (lines []string) {
	const most = 5
	for _, p := range s.Problems[:min(len(s.Problems), most)] {
		name := p.Name + " claim"
		if p.Name == sessions.CheckFailed {
			name = "last check failed"
		}
		lines = append(lines, fmt.Sprintf("%s at %d: %s", name, p.Seq, render.OneLine(p.Text)))
	}
	if more := len(s.Problems) - most; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}

func textOf(item *conversation.Item) string {
	if item.Erased {
		return "(erased)"
	}
	return item.Text
}

// callTitle returns the tool, or "$", and what it acted on.
func callTitle(item *conversation.Item) (tool, target string) {
	call := item.Call
	tool, target = cmp.Or(call.Tool, "call"), textOf(item)
	if call.Shell {
		tool = "$"
	} else if len(call.Reads) == 1 {
		target = call.Reads[0].Path + lineRange(call.Reads[0])
	}
	if item.Kind == conversation.Result {
		tool = "result of " + tool
	}
	return tool, target
}

func lineRange(read conversation.Shown) string {
	if read.Whole || read.FirstLine == 0 || read.LastLine == 0 {
		return ""
	}
	return fmt.Sprintf(":%d-%d", read.FirstLine, read.LastLine)
}

// ending says how a call ended, or is "" if it went well.
func ending(call *conversation.ToolCall) string {
	switch {
	case call.ResultErased:
		return "result erased"
	case call.ResultSeq == 0:
		return "no result"
	case call.Outcome == "ok":
		return ""
	case call.Outcome == "unknown":
		return "outcome unknown"
	case call.ExitCode != nil && *call.ExitCode != 0:
		return fmt.Sprintf("%s, exit %d", call.Outcome, *call.ExitCode)
	}
	return call.Outcome
}

func checkLine(check conversation.Check) string {
	ended := check.Outcome
	if ended == "ok" {
		ended = "passed"
	}
	return joined(": ", joined(" ", check.Runner, ended), render.OneLine(check.Summary))
}

func editLine(edit conversation.Edit) string {
	switch {
	case edit.NewPath != "":
		return fmt.Sprintf("rename %s → %s", edit.Path, edit.NewPath)
	case edit.Overwrites:
		return fmt.Sprintf("write %s, %s (what it replaced is not shown)", edit.Path, render.Count(edit.Added, "line"))
	case edit.Diff == "":
		return edit.Action + " " + edit.Path
	}
	return fmt.Sprintf("%s %s +%d -%d", edit.Action, edit.Path, edit.Added, edit.Removed)
}

// grounds returns a line for what a verdict rests on, and one for each caveat.
func grounds(c claims.Claim) []string {
	const maxCommand = 60
	basis := c.Reason
	if c.Verdict == "supported" && c.Command != "" {
		basis = joined(" from ", c.Summary, "$ "+render.Clip(render.OneLine(c.Command), maxCommand))
	}
	lines := []string{cited(basis, c.Evidence)}
	for _, caveat := range c.Caveats {
		lines = append(lines, cited(caveat.Name+": "+caveat.Detail, caveat.Evidence))
	}
	return lines
}

func cited(text string, evidence []uint64) string {
	if len(evidence) == 0 || strings.Contains(text, fmt.Sprintf("(seq %d)", evidence[0])) {
		return render.OneLine(text)
	}
	return fmt.Sprintf("%s (seq %d)", render.OneLine(text), evidence[0])
}

// colourCodes matches what a program printed to colour its output.
var colourCodes = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")

// safeLines splits a text into lines that are safe to print, with spaces for tabs.
func safeLines(text string) (lines []string) {
	if strings.Contains(text, "\x1b") {
		text = colourCodes.ReplaceAllString(text, "")
	}
	for line := range strings.Lines(text) {
		lines = append(lines, render.Safe(strings.ReplaceAll(strings.TrimRight(line, " \r\n"), "\t", "    ")))
	}
	return lines
}

// listMarker matches what a wrapped line hangs from.
var listMarker = regexp.MustCompile(`^ *([-*] +|\d+\. +)?`)

// wrap breaks a safe line at spaces, and keeps its indentation. A width of 0 is no limit.
func wrap(line string, width int) (lines []string) {
	if width == 0 || len(line) <= width {
		return []string{line}
	}
	hang := spaces(min(len(listMarker.FindString(line)), width/2))
	indent := ""
	for line != "" {
		end, used := 0, len(indent)
		for i, r := range line {
			used += runewidth.RuneWidth(r)
			if used > width && i > 0 {
				end = i
				break
			}
		}
		if end == 0 {
			return append(lines, indent+line)
		}
		if space := strings.LastIndexByte(line[:end+1], ' '); space > len(hang) {
			end = space
		}
		lines = append(lines, indent+strings.TrimRight(line[:end], " "))
		line, indent = strings.TrimLeft(line[end:], " "), hang
	}
	return lines
}
