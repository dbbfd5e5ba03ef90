package closereport

import (
	"slices"
	"strings"
)

// readMarkdown reads front matter line by line like the rest, so that a value which
// YAML would refuse, such as one with a colon in it, still counts.
func readMarkdown(text []byte) (fields, error) {
	page := strings.ReplaceAll(withoutComments(string(text)), "\r", "\n")
	f, lines := fields{}, strings.Split(strings.TrimSpace(page), "\n")
	bodyStart := 0
	if strings.TrimSpace(lines[0]) == "---" {
		bodyStart = 2 + slices.IndexFunc(lines[1:], func(line string) bool { return strings.TrimSpace(line) == "---" })
	}
	fenced, headed := false, false
	for i, line := range lines {
		if isFence(line) {
			fenced = !fenced
		}
		if fenced {
			continue
		}
		heading, isHeading := headingOf(line)
		if i+1 < len(lines) && isUnderline(lines[i+1]) && i >= bodyStart && !strings.Contains(line, ":") && strings.TrimSpace(line) != "" {
			heading, isHeading = strings.TrimSpace(line), true
		}
		if isHeading && !headed && i >= bodyStart {
			f.set(firstHeading, heading)
			headed = true
		}
		label, value, labelled := strings.Cut(line, ":")
		switch which := fieldOf(label); {
		case which == 0 || !labelled && !isHeading:
		case plain(value) != "" && plain(value) != "|" && plain(value) != ">":
			f.set(which, plain(value))
		case which == artifact || which == proof:
			f.set(which, below(lines[i+1:], isHeading))
		}
	}
	return f, nil
}

// below returns what follows a label that has no value on its line: a heading's
// section, or else the list, block or paragraph under it.
func below(lines []string, section bool) string {
	var parts []string
	fenced, size := false, 0
	for i, line := range lines {
		_, isHeading := headingOf(line)
		label, _, labelled := strings.Cut(line, ":")
		indented := strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t") || strings.HasPrefix(line, "- ")
		switch text := strings.TrimSpace(line); {
		case isFence(line):
			fenced = !fenced
		case i == 0 && section && isUnderline(line), text == "" && (section || len(parts) == 0):
		case size > 4*maxFieldRunes, !fenced && (isHeading || text == "" || isUnderline(line) || i+1 < len(lines) && section && isUnderline(lines[i+1]) && len(parts) > 0):
			return strings.Join(parts, " ")
		case !fenced && labelled && (fieldOf(label) != 0 || !section && !indented && len(words(label)) == 1 && !strings.Contains(line, "://")):
			return strings.Join(parts, " ")
		default:
			parts, size = append(parts, plain(strings.TrimPrefix(text, "- "))), size+len(text)
		}
	}
	return strings.Join(parts, " ")
}

func headingOf(line string) (text string, ok bool) {
	line = strings.TrimSpace(line)
	return strings.Trim(line, "# \t"), strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#")+" ", " ")
}

func isUnderline(line string) bool {
	line = strings.TrimSpace(line)
	return len(line) >= 3 && (strings.Trim(line, "=") == "" || strings.Trim(line, "-") == "")
}

func isFence(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}

// plain takes off the emphasis that a label leaves, and quotes around the whole value.
func plain(value string) string {
	value = strings.TrimSpace(strings.Trim(strings.TrimSpace(strings.TrimPrefix(value+" ", "__ ")), "*"))
	for _, quote := range []string{"`", `"`, "'"} {
		if strings.Count(value, quote) == 2 && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) {
			return value[1 : len(value)-1]
		}
	}
	return value
}

// withoutComments drops HTML comments, in which a blank form has its instructions.
func withoutComments(text string) string {
	var kept strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "<!--")
		_, after, closed := strings.Cut(rest, "-->")
		if !closed {
			return kept.String() + text
		}
		kept.WriteString(before)
		text = after
	}
}
