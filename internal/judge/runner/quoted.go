package runner

import (
	"slices"
	"strings"
)

// This file leaves out reports that are only quoted. Many need nothing done: a rule
// matches from the start of a line, so it doesn't see past a listing's line number.

const (
	// maxFenced is the most lines that a quotation may span. An opening mark with no
	// closing one by then is taken to be stray.
	maxFenced = 200
	// maxEnclosing is how many earlier parts are asked whether they enclose one.
	maxEnclosing = 16
)

// isExcerpt reports whether a line is a string, a comment or one of grep's results.
// A compiler's "path:12:" differs from grep's in being followed by a column or a space.
func isExcerpt(text string) bool {
	if strings.IndexByte("\"'`", text[0]) >= 0 || strings.HasPrefix(text, "//") {
		return true
	}
	word, _, _ := strings.Cut(text, " ")
	_, afterPath, _ := strings.Cut(word, ":")
	row, rest, _ := strings.Cut(afterPath, ":")
	column, _, _ := strings.Cut(rest, ":")
	return isNumber(row) && rest != "" && !isNumber(column)
}

// quotations follows the diffs, Markdown fences and multi-line strings of an output.
type quotations struct {
	inHunk bool
	// closer is the mark that will end the quotation that began after line number opened.
	closer string
	opened int
}

// inDiff reports whether text, the next line, belongs to a diff's hunk.
func (q *quotations) inDiff(text string) bool {
	switch text[0] {
	case '@':
		q.inHunk = strings.HasPrefix(text, "@@ -")
	case ' ', '+', '-', '\\':
	default:
		q.inHunk = false
	}
	return q.inHunk
}

// withoutFenced takes text, the line after that number. If it ends a quotation, the
// lines that were quoted are removed from the end of lines.
func (q *quotations) withoutFenced(text string, number int, lines []line) []line {
	if q.closer == "" || number-q.opened > maxFenced {
		q.closer, q.opened = closerOf(text), number
		return lines
	}
	if !strings.Contains(text, q.closer) {
		return lines
	}
	q.closer = ""
	for len(lines) > 0 && lines[len(lines)-1].number > q.opened {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// closerOf returns the mark that ends the quotation which text begins, if it begins one.
func closerOf(text string) string {
	switch {
	case strings.HasPrefix(text, "```"):
		return "```"
	case strings.HasSuffix(text, "= `"), strings.HasSuffix(text, ": `"), strings.HasSuffix(text, "(`"):
		return "`"
	case strings.HasSuffix(text, `= """`), strings.HasSuffix(text, `("""`), strings.HasSuffix(text, `"""\`):
		return `"""`
	}
	return ""
}

// withoutCaptured removes what a runner shows of a test's own output, which may be
// another session of the same runner. If the end of that isn't seen, the lines stay.
func withoutCaptured(lines []line) []line {
	kept := lines[:0]
	var capturing *runner
	// from is where in kept the capture began, and depth counts sessions open inside it.
	from, depth := 0, 0
	for _, l := range lines {
		wanted := captures
		if capturing != nil {
			wanted = opens | closes | resumes
		}
		m := firstWithRole(&l, capturing, wanted)
		switch {
		case m == nil:
		case capturing == nil:
			capturing, from, depth = m.runner, len(kept)+1, 0
		case l.label != kept[from-1].label:
		case m.is.has(opens):
			depth++
		case m.is.has(closes):
			depth = max(depth-1, 0)
		case depth == 0:
			label := l.label
			others := slices.DeleteFunc(kept[from:], func(l line) bool { return l.label == label })
			kept, capturing = kept[:from+len(others)], nil
		}
		kept = append(kept, l)
	}
	return kept
}

// firstWithRole returns the first rule of that runner, or of any if it is nil, that has
// one of those roles and matches l.
func firstWithRole(l *line, of *runner, anyOf role) *matcher {
	for _, position := range l.rules {
		m := theIndex().matchers[position]
		if m.is.has(anyOf) && (of == nil || m.runner == of) && m.regexp().MatchString(l.text) {
			return m
		}
	}
	return nil
}

// withoutEnclosed removes the parts that lie between a test runner's first line and its
// verdict. Its tests printed those.
func withoutEnclosed(parts []*part) (kept []*part) {
	for i, inner := range parts {
		isEnclosed := slices.ContainsFunc(parts[max(i-maxEnclosing, 0):i], func(outer *part) bool {
			return outer.runner.sort == Tests && outer.first < inner.first && inner.last < outer.closed &&
				strings.HasPrefix(inner.label, outer.label)
		})
		if !isEnclosed {
			kept = append(kept, inner)
		}
	}
	return kept
}
