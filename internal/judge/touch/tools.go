package touch

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/partial"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Tools cut a read at this many lines, and a line at this many characters.
const mostLines, longestLine = 2000, 2000

// maxLine bounds the line numbers that are believed.
const maxLine = 1 << 30

var (
	// lineNumber is what the tools put before each line.
	lineNumber = pattern.Lazy(`^ *(\d{1,9})(?:→|\t|: |\| | \| |\. |\||[:.]?\r?$)`)
	// statedTotal is how they say how long a file is, and statedRange which part of it they show.
	statedTotal = pattern.Lazy(`End of file - total (\d+) lines|\((\d+) lines total\)|Showing lines \d+-\d+ of (\d+)`)
	statedRange = pattern.Lazy(`(?s)^\s*IMPORTANT: The file content has been truncated.*?Showing lines (\d+)-\d+ of.*?--- FILE CONTENT \(truncated\) ---\n|\n\n\[(?:Showing lines (\d+)-|\d+ more lines in file)[^\n]*\]\s*$`)
	// isNotice is what a tool says in place of a file's text.
	isNotice = pattern.Lazy(`^(?:Read image file|Binary content|Cannot display content|Error|\[Line \d+ is|<(?:system-reminder|persisted-output|tool_output_masked)>|Output too large|File too large)`)
)

// plainTools show a file's text as it is, with no numbers, unless their call names it in VS Code's way.
var plainTools = []string{"read", "read_file", "read_text_file", "view"}

func toolReads(call outcome.Call, input rawjson.Value, output string, file rawjson.Value) (touches []Touch) {
	for _, name := range call.Files() {
		touches = append(touches, Touch{Path: shell.Resolve("", name)})
	}
	// The output of several reads can't be told apart for sure.
	if len(touches) != 1 || shell.OneOf(strings.ToLower(path.Ext(call.Target)), ".png .jpg .jpeg .gif .webp .pdf .ipynb") {
		return touches
	}
	if inner := rawjson.Value(output); strings.HasPrefix(output, `{"content":`) && inner.Get("total_lines").Given() {
		output, file = inner.Get("content").Text(), inner
	}
	asked := askedOf(input)
	excerpt, isNumbered := numbered(output, asked.first)
	if !isNumbered && slices.Contains(plainTools, call.Tool) && !input.Get("filePath").Given() {
		excerpt = plain(output, asked)
	}
	shown := Shown{First: number(file.Get("first_line")), Last: number(file.Get("last_line"))}
	if excerpt.Lines != nil {
		shown = withTotal(excerpt, asked, totalOf(output, file), isNumbered && call.Tool == "Read")
	}
	touches[0].Shown = shown
	return touches
}

// asked is the part of a file that a call asks for. A 0 is no bound.
type asked struct {
	first, count int
	// unclear says that the call has some other number, which may be a bound too.
	unclear bool
}

// knownBounds are the keys that askedOf reads.
const knownBounds = "offset start_line startLine limit end_line endLine view_range"

func askedOf(input rawjson.Value) (a asked) {
	// Cline gives a list of files, each with its own bounds.
	for _, file := range input.Get("files").Elements() {
		input = file
	}
	for key, value := range input.Members() {
		for _, element := range value.Elements() {
			value = element
		}
		a.unclear = a.unclear || number(value) > 0 && !shell.OneOf(string(key), knownBounds)
	}
	a.first, a.count = number(input.First("offset", "start_line", "startLine")), number(input.Get("limit"))
	last := number(input.First("end_line", "endLine"))
	for i, bound := range input.Get("view_range").Elements() {
		if i == 0 {
			a.first = number(bound)
		} else {
			last = number(bound)
		}
	}
	if last > 0 {
		a.count = max(last-max(a.first, 1)+1, 0)
	}
	return a
}

func number(v rawjson.Value) int {
	n, _ := strconv.Atoi(v.Display())
	return min(max(n, 0), maxLine)
}

func totalOf(output string, file rawjson.Value) int {
	const window = 400
	if total := number(file.Get("total_lines")); total > 0 {
		return total
	}
	// The last line is the tool's own, as are the first few of some.
	trimmed := strings.TrimSuffix(strings.TrimSpace(output), "\n</content>")
	own := trimmed[strings.LastIndexByte(trimmed, '\n')+1:]
	if strings.HasPrefix(trimmed, "IMPORTANT: ") || strings.HasPrefix(trimmed, "[File: ") {
		own = trimmed[:min(len(trimmed), window)]
	}
	match := statedTotal().FindStringSubmatch(own)
	if match == nil || lineNumber().MatchString(own) {
		return 0
	}
	return number(rawjson.Value(strings.Join(match[1:], "")))
}

// numbered reads an output whose lines count up, after at most a few of a heading.
func numbered(output string, first int) (e partial.Excerpt, found bool) {
	const longestHeading = 4
	lines, shift := partial.Split(output), 0
	// Asked for the offset 0, Claude Code counts from there.
	if strings.HasPrefix(strings.TrimLeft(output, " "), "0→") || strings.HasPrefix(output, "0\t") {
		shift = 1
	}
	for i, line := range lines {
		match := lineNumber().FindStringSubmatch(partial.Bare(line))
		n := 0
		if match != nil {
			n, _ = strconv.Atoi(match[1])
			n += shift
		}
		switch {
		case e.Lines == nil && match == nil && i < longestHeading && isHeading(line):
			continue
		// Tools differ over whether an offset counts from 0.
		case e.Lines == nil && (n == 0 || first > 0 && n != first && n != first+1):
			return e, false
		case e.Lines == nil:
			e.First = n
		case n != e.First+len(e.Lines):
			return e, isTrailer(lines[i:])
		}
		text := partial.Bare(line)[len(match[0]):] + "\n"
		if len(text) >= longestLine {
			text = ""
		}
		e.Lines = append(e.Lines, text)
	}
	return e, e.Lines != nil
}

func isHeading(line string) bool {
	return strings.HasPrefix(line, "<") || strings.HasPrefix(line, "Here's the result of running") || strings.HasPrefix(line, "[File: ") || strings.HasSuffix(partial.Bare(line), "more lines above)")
}

// isTrailer tells a tool's last words from the rest of a file that only starts with a numbered list.
func isTrailer(lines []string) bool {
	rest := strings.TrimSpace(strings.Join(lines, ""))
	return rest == "" || strings.ContainsAny(rest[:1], "<([")
}

// plain reads an output that is the file's own text.
func plain(output string, a asked) partial.Excerpt {
	if isNotice().MatchString(output) || isCut().MatchString(output) || strings.Contains(output, "... [truncated]") || strings.ContainsRune(output, 0) {
		return partial.Excerpt{}
	}
	first := 0
	// Tools differ over whether an offset counts from 0, so only the output can place a later part.
	if a.first == 0 && !a.unclear {
		first = 1
	}
	match := statedRange().FindStringSubmatch(output)
	if match == nil {
		return partial.Excerpt{First: first, Lines: partial.Split(output)}
	}
	if stated := match[1] + match[2]; stated != "" {
		first = number(rawjson.Value(stated))
	}
	return partial.Excerpt{First: first, Lines: partial.Split(strings.Replace(output, match[0], "", 1) + "\n"), Total: partial.Unmeasured}
}

// withTotal works out whether an excerpt reaches the end of its file. splitsAtNewlines is for a
// tool that shows an empty line after the last newline, and so tells whether there is one.
func withTotal(e partial.Excerpt, a asked, total int, splitsAtNewlines bool) Shown {
	if e.First == 0 {
		return Shown{Excerpt: partial.Excerpt{Lines: e.Lines}}
	}
	last, isStated := e.First+len(e.Lines)-1, total > 0
	if !isStated && !a.unclear && e.Total == 0 && len(e.Lines) < mostLines && (a.count == 0 || len(e.Lines) < a.count) {
		total = last
	}
	// Some tools count an empty line after the last newline, so only the end itself is sure.
	e.Total = 0
	if end := len(e.Lines) - 1; total == last {
		switch {
		case splitsAtNewlines && e.Lines[end] == "\n":
			e.Lines, last = e.Lines[:end], last-1
		case splitsAtNewlines && isStated:
			e.Lines[end] = partial.Bare(e.Lines[end])
		}
		e.Total = last
	}
	return Shown{First: e.First, Last: last, Whole: e.First == 1 && e.Total == last, Excerpt: e}
}
