package touch

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/partial"
	"github.com/ansdb/ansdb/internal/text/pattern"
)

// view is a part of a file that a command prints.
type view struct {
	path string
	// first is 0 for a part that is counted from the end, and last is 0 for the end.
	first, last int
	// numbered says that each line has its number before it, and altered that it is changed in some other way.
	numbered, altered bool
	// stopsShort says that it is the end of a part, which may not be the end of the file.
	stopsShort bool
	// doubtful says that its command may not have run, or may have failed in silence.
	doubtful bool
}

var (
	// isCut is how harnesses mark an output of which they have left some out.
	isCut = pattern.Lazy(`(?m)^Warning: truncated output|^Total output lines: |(?:tokens|lines|chars|characters|bytes) truncated|\[\.\.\. omitted \d+|<persisted-output>|^Output too large|` +
		`^\[Showing lines \d+-\d+ of \d+[^\]]*Full output|<elided_chars>|characters elided|<response clipped>|^New Terminal Output:|^(?:cat: |sed: |head: |tail: |nl: |(?:\S*/)?(?:ba|z|da)?sh: )|^(?:zsh:|\(eval\):)(?:\w+:)?\d+: `)
	// harnessEnding is what they add to an output, and harnessOpening what they put before it.
	harnessEnding  = pattern.Lazy(`(?:\n?<(?:shellId: [^>\n]*|exited with exit code \d+)>|\nShell cwd was reset to [^\n]*|\n+<system-reminder>(?s:.*)</system-reminder>)\s*$`)
	harnessOpening = pattern.Lazy(`^(?:<untrusted_context>|<returncode>|Command: |Output: |Exit code: |Chunk ID: |\(Bash completed with no output\)|\(no output\))`)
	sedRange       = pattern.Lazy(`^\s*(\d{1,9})(?:,(\d{1,9}|\$))?\s*p\s*$`)
)

// shellReads returns the files that a line prints, with their lines where its output is nothing else.
func shellReads(call outcome.Call, folder, output string) (touches []Touch) {
	views, isAll := viewsOf(call.Commands(), folder)
	for _, v := range views {
		touches = append(touches, Touch{Path: v.path, Shown: Shown{First: v.first, Last: v.last, Whole: v.first == 1 && v.last == 0 && !v.doubtful}})
	}
	if views == nil || output == "" {
		return touches
	}
	if isCut().MatchString(output) {
		for i := range touches {
			touches[i].Shown = Shown{}
		}
		return touches
	}
	if !isAll || harnessOpening().MatchString(output) || isBinary(output) {
		return touches
	}
	output = harnessEnding().ReplaceAllString(output, "")
	lines, wanted := partial.Split(output), 0
	for _, v := range views {
		wanted += v.length()
	}
	switch {
	case len(views) == 1:
		touches[0].Shown = views[0].shown(lines, strings.HasSuffix(output, "\n"))
	// Several parts can be told apart if each has all the lines that it asked for.
	case wanted == len(lines) && !slices.ContainsFunc(views, func(v view) bool { return v.length() == 0 }):
		for i, v := range views {
			touches[i].Shown, lines = v.shown(lines[:v.length()], true), lines[v.length():]
		}
	}
	return touches
}

// isBinary reports whether an output has bytes that are not text, or the marks that replaced them.
func isBinary(output string) bool {
	return strings.Contains(output, "\x00") || strings.Contains(output, "\uFFFD") || !utf8.ValidString(output)
}

// length returns how many lines it asks for, or 0 if that depends on the file.
func (v view) length() int {
	if v.first == 0 || v.last == 0 {
		return 0
	}
	return v.last - v.first + 1
}

// shown places the lines that a view printed. Unless they are untrimmed, a harness may have
// taken blank lines off both ends.
func (v view) shown(lines []string, untrimmed bool) Shown {
	if len(lines) == 0 || v.altered || v.length() > 0 && len(lines) > v.length() {
		return Shown{First: v.first, Last: v.last}
	}
	e, isFull := partial.Excerpt{First: v.first, Lines: slices.Clone(lines)}, len(lines) == v.length()
	e.Lines[len(lines)-1] = strings.TrimSuffix(lines[len(lines)-1], "\n") + "\n"
	if v.numbered {
		var found bool
		e, found = numbered(strings.Join(lines, ""), v.first)
		if !found {
			return Shown{First: v.first, Last: v.last}
		}
	} else if !untrimmed && !isFull && v.first > 1 {
		e.First = 0
	}
	if e.First == 0 {
		return Shown{First: v.first, Last: v.last, Excerpt: e}
	}
	last := e.First + len(e.Lines) - 1
	if !isFull && !v.stopsShort && (v.last == 0 || untrimmed || v.numbered) {
		e.Total = last
	}
	return Shown{First: e.First, Last: last, Whole: e.First == 1 && e.Total == last, Excerpt: e}
}

// viewsOf returns what a line's commands print of files, and whether they print nothing else.
func viewsOf(commands []shell.Command, folder string) (views []view, isAll bool) {
	isAll = true
	for i := 0; i < len(commands); i += 1 + len(commands[i].Pipe) {
		c := commands[i]
		own := printedViews(c)
		for _, stage := range c.Pipe {
			own = narrowed(own, stage)
		}
		isHidden := slices.ContainsFunc(append([]shell.Command{c}, c.Pipe...), func(c shell.Command) bool { return c.Writes != nil || c.Substituted })
		if isHidden || own == nil || c.Looped {
			isAll = isAll && c.Is("cd set export")
			continue
		}
		for _, v := range own {
			v.path, v.doubtful = shell.Resolve(shell.Resolve(folder, c.Dir), v.path), c.Conditional || c.Muted
			if isPattern(v.path) {
				isAll = false
			} else {
				views = append(views, v)
			}
		}
	}
	return views, isAll
}

// printedViews returns what a command prints of the files that it names.
func printedViews(c shell.Command) (views []view) {
	parts, files := selection(c)
	for _, file := range files {
		for _, part := range parts {
			// Given several files, only cat prints them one after another with nothing more.
			part.path, part.altered = file, part.altered || len(files) > 1 && (!c.Is("cat") || part.numbered)
			views = append(views, part)
		}
	}
	return views
}

// selection returns the parts of its input that a command prints, and the files that it names.
func selection(c shell.Command) (parts []view, files []string) {
	const usualLines = 10
	switch c.Program() {
	case "cat", "bat", "less", "more":
		flags := len(c.Args) - 1 - len(c.Operands(""))
		return []view{{first: 1, numbered: c.Has("-n"), altered: flags > 1 || flags == 1 && !c.Has("-n --")}}, c.Operands("")
	case "nl":
		// Without -ba it doesn't count blank lines.
		return []view{{first: 1, numbered: true, altered: !c.Has("-ba") && !slices.Equal(c.Values("-b"), []string{"a"})}}, c.Operands("-b -w -s")
	case "head", "tail":
		count := lineCount(c)
		n, err := strconv.Atoi(strings.TrimPrefix(count, "+"))
		switch {
		case count == "":
			n = usualLines
		case err != nil || n <= 0 || n > maxLine:
			return []view{{altered: true}}, c.Operands("-n -c")
		}
		part := view{altered: c.Has("-c -f -F")}
		if c.Is("head") && !part.altered {
			part.first, part.last = 1, n
		} else if strings.HasPrefix(count, "+") {
			part.first = n
		}
		return []view{part}, c.Operands("-n -c")
	case "sed":
		operands := c.Operands("")
		if !c.Has("-n") || len(operands) == 0 || len(c.Args) != len(operands)+2 {
			return nil, nil
		}
		return sedParts(operands[0]), operands[1:]
	}
	return nil, nil
}

// lineCount returns what head or tail is given as "-n 5", "-n5", "--lines=5" or "-5".
func lineCount(c shell.Command) string {
	if values := c.Values("-n --lines"); values != nil {
		return values[0]
	}
	for _, arg := range c.Args[1:] {
		if count := strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "n"); arg != count && count != "" && strings.Trim(count, "+0123456789") == "" {
			return count
		}
	}
	return ""
}

// sedParts reads a script such as "1,20p;40,60p". Any other prints parts that can't be placed.
func sedParts(script string) (parts []view) {
	for command := range strings.SplitSeq(strings.TrimSuffix(script, ";"), ";") {
		match := sedRange().FindStringSubmatch(command)
		if match == nil {
			return []view{{altered: true}}
		}
		first, _ := strconv.Atoi(match[1])
		last, _ := strconv.Atoi(match[2])
		if match[2] != "$" {
			last = max(last, first)
		}
		// sed prints in the file's order, whatever the script's.
		if n := len(parts); first == 0 || n > 0 && (parts[n-1].last == 0 || first <= parts[n-1].last) {
			return []view{{altered: true}}
		}
		parts = append(parts, view{first: first, last: last})
	}
	return parts
}

// narrowed returns what is left of a view after a stage of a pipe. After a search or a count, nothing is.
func narrowed(views []view, stage shell.Command) (left []view) {
	parts, files := selection(stage)
	if parts == nil || len(files) > 0 {
		return nil
	}
	for _, v := range views {
		for _, part := range parts {
			inner := view{path: v.path, numbered: v.numbered || part.numbered, altered: v.altered || part.altered || len(views) > 1 || part.numbered && v.first != 1}
			inner.stopsShort = v.stopsShort || v.last > 0 && part.first == 0 || v.first == 0 && part.last > 0
			if v.first > 0 && part.first > 0 && len(views) == 1 {
				inner.first, inner.last = v.first+part.first-1, v.last
				if end := v.first + part.last - 1; part.last > 0 && (v.last == 0 || end < v.last) {
					inner.last = end
				}
			}
			if inner.last == 0 || inner.first <= inner.last {
				left = append(left, inner)
			}
		}
	}
	return left
}
