package effect

import (
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/partial"
	"github.com/ansdb/ansdb/internal/text/pattern"
)

// patchChanges reads a unified diff, or the patch format of Codex.
func patchChanges(patch string) (changes []Change) {
	var body []string
	begin := func(file string, action Action) {
		if n := len(changes); n > 0 && changes[n-1].Action != Move {
			changes[n-1].setHunks(body)
		}
		changes, body = append(changes, Change{Path: shell.Resolve("", strings.TrimSpace(file)), Action: action}), nil
	}
	diffPath := func(line string) string {
		file, _, _ := strings.Cut(line[len("+++ "):], "\t")
		return strings.TrimPrefix(strings.TrimPrefix(file, "b/"), "a/")
	}
	lines := partial.Split(patch)
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		label, file, _ := strings.Cut(line, ": ")
		isHeader := strings.HasPrefix(line, "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ ")
		switch {
		case label == "*** Update File":
			begin(file, Edit)
		case label == "*** Add File":
			begin(file, Write)
		case label == "*** Delete File":
			begin(file, Delete)
		case label == "*** Move to" && len(changes) > 0:
			changes[len(changes)-1].Action, changes[len(changes)-1].New = Move, strings.TrimSpace(file)
			begin(file, Edit)
		case isHeader && strings.HasPrefix(lines[i+1], "+++ /dev/null"):
			begin(diffPath(line), Delete)
		case isHeader && strings.HasPrefix(line, "--- /dev/null"):
			begin(diffPath(lines[i+1]), Write)
		case isHeader:
			begin(diffPath(lines[i+1]), Edit)
		default:
			body = append(body, line)
		}
		if isHeader {
			i++
		}
	}
	if changes == nil {
		return nil
	}
	begin("", Edit)
	return changes[:len(changes)-1]
}

// hunkHeader has the line at which a unified diff's hunk starts in the new text, and its length there.
var hunkHeader = pattern.Lazy(`^@@ -\d+(?:,\d+)? \+(\d+)(,0)?[, ]`)

// setHunks fills a change in from the lines of its part of a patch.
func (c *Change) setHunks(lines []string) {
	var (
		hunks []partial.Hunk
		// old and added have the last hunk's lines, and sides those that its last line went to.
		old, added []string
		sides      []*[]string
		isOpen     bool
	)
	end := func() {
		if isOpen {
			last := &hunks[len(hunks)-1]
			last.Old, last.New = strings.Join(old, ""), strings.Join(added, "")
			c.Old, c.New = c.Old+last.Old, c.New+last.New
		}
		old, added, sides, isOpen = nil, nil, nil, false
	}
	for _, line := range lines {
		text := strings.TrimSuffix(line[1:], "\n") + "\n"
		switch line[0] {
		case '@':
			end()
			hunks, isOpen = append(hunks, hunkAt(line)), true
			// What follows "@@" names the function that the hunk is in.
			heading := strings.TrimSpace(line[strings.LastIndex(line, "@")+1:]) + "\n"
			if c.Action == Edit {
				c.Old, c.New = c.Old+heading, c.New+heading
			}
			continue
		case ' ', '\n':
			sides = []*[]string{&old, &added}
		case '-':
			sides = []*[]string{&old}
		case '+':
			sides = []*[]string{&added}
		case '\\':
			// "\ No newline at end of file"
			for _, side := range sides {
				(*side)[len(*side)-1] = strings.TrimSuffix((*side)[len(*side)-1], "\n")
			}
			continue
		default:
			if isOpen && strings.HasPrefix(line, "*** End of File") {
				hunks[len(hunks)-1].AtEnd = true
			}
			end()
			continue
		}
		if !isOpen && line[0] == '\n' {
			sides = nil
			continue
		}
		if !isOpen {
			hunks, isOpen = append(hunks, partial.Hunk{}), true
		}
		for _, side := range sides {
			*side = append(*side, text)
		}
	}
	end()
	if hunks != nil || c.Action == Write {
		c.Exact = &Exact{Hunks: hunks, Creates: c.Action == Write}
	}
}

func hunkAt(header string) partial.Hunk {
	match := hunkHeader().FindStringSubmatch(header)
	if match == nil {
		return partial.Hunk{After: strings.TrimSpace(strings.TrimLeft(header, "@"))}
	}
	const furthest = 1 << 30
	line, _ := strconv.Atoi(match[1])
	// An empty range is numbered by the line before it.
	if match[2] != "" {
		line++
	}
	return partial.Hunk{Line: min(line, furthest)}
}
