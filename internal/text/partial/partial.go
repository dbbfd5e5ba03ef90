// Package partial holds a file's text of which only some lines are known.
//
// It never guesses. Each operation either knows what becomes of a line, or turns it into a
// gap. A gap has a length where that is known, and the lines after one that has none have no numbers.
package partial

import (
	"iter"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Unmeasured is the length of a gap that may have any number of lines, or none.
const Unmeasured = -1

// Mark says how a line is known.
type Mark struct {
	// Seq is the event that gave it, and Seen says that the agent in question read or wrote it.
	Seq  uint64
	Seen bool
}

// Line is a known line, or a gap.
type Line struct {
	// Text has its line ending, if it has one.
	Text string
	Mark
	// Gap is 0 for a known line, and otherwise a number of lines or Unmeasured.
	Gap int
}

// Text is a file's lines. The zero Text is an empty file.
type Text struct{ lines []Line }

var anyLines = Line{Gap: Unmeasured}

// Unknown returns a text of which nothing is known.
func Unknown() Text { return Text{[]Line{anyLines}} }

// Complete reports whether it has no gap.
func (t *Text) Complete() bool { return !slices.ContainsFunc(t.lines, isGap) }

func isGap(l Line) bool { return l.Gap != 0 }

// String returns the known lines.
func (t *Text) String() string { return join(t.lines) }

func join(lines []Line) string {
	size := 0
	for _, l := range lines {
		size += len(l.Text)
	}
	var text strings.Builder
	text.Grow(size)
	for _, l := range lines {
		text.WriteString(l.Text)
	}
	return text.String()
}

// Lines yields each line and gap with its number, from 1, or with 0 if that is unknown.
func (t *Text) Lines() iter.Seq2[int, Line] {
	return func(yield func(int, Line) bool) {
		number := 1
		for _, l := range t.lines {
			if !yield(number, l) {
				return
			}
			if l.Gap == Unmeasured {
				number = 0
			} else if number > 0 {
				number += max(l.Gap, 1)
			}
		}
	}
}

// Split returns a text's lines, each with its ending.
func Split(text string) []string { return slices.Collect(strings.Lines(text)) }

// Bare returns a line without its ending.
func Bare(line string) string { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") }

// Set makes the whole text known. It reports whether it agrees with what was known.
func (t *Text) Set(text string, by Mark) (agrees bool) {
	lines := Split(text)
	agrees = t.agreesWith(1, lines, true)
	t.lines = remark(t.lines, lines, by)
	return agrees
}

// remark returns lines with their marks. One that is also among the old keeps its mark,
// unless the agent in question is now seeing it.
func remark(old []Line, texts []string, by Mark) []Line {
	lines := make([]Line, len(texts))
	for i, text := range texts {
		lines[i] = Line{Text: text, Mark: by}
	}
	if !by.Seen {
		for from, to := range common(old, texts) {
			lines[to].Mark = old[from].Mark
		}
	}
	return lines
}

// common yields the places in each of the lines that two texts share.
func common(old []Line, texts []string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		before, after := make([]string, len(old)), make([]string, len(texts))
		for i, l := range old {
			before[i] = Bare(l.Text)
			if isGap(l) {
				before[i] = "\n" // No line is that.
			}
		}
		for i, text := range texts {
			after[i] = Bare(text)
		}
		from, to := 0, 0
		for _, d := range append(lcs.DiffLines(before, after), lcs.Diff{Start: len(old)}) {
			for ; from < d.Start; from, to = from+1, to+1 {
				if !yield(from, to) {
					return
				}
			}
			from, to = d.End, d.ReplEnd
		}
	}
}

// agreesWith reports whether some lines, from a number on, could be the text's. atEnd says that they are its last.
func (t *Text) agreesWith(first int, lines []string, atEnd bool) bool {
	length := 0
	for number, l := range t.Lines() {
		i := number - first
		switch {
		case number == 0, l.Gap == Unmeasured:
			return true
		case !isGap(l) && i >= 0 && i < len(lines) && lines[i] != "" && Bare(l.Text) != Bare(lines[i]):
			return false
		case atEnd && i+max(l.Gap, 1) > len(lines):
			return false
		}
		length += max(l.Gap, 1)
	}
	return length >= first-1+len(lines)
}

// Excerpt is what a read showed.
type Excerpt struct {
	// First is the number of the first of Lines, or 0 if that is unknown. A line that was cut short is "".
	First int
	Lines []string
	// Total is the number of lines in the file, or 0 if the read doesn't tell.
	Total int
}

// Show takes in an excerpt. It reports whether that agrees with what was known. If it
// doesn't, the file has changed in some way, so all else is forgotten.
func (t *Text) Show(e Excerpt, by Mark) (agrees bool) {
	if e.First == 0 {
		t.see(e.Lines, by)
		return true
	}
	last := e.First - 1 + len(e.Lines)
	agrees = t.agreesWith(e.First, e.Lines, e.Total == last) && (e.Total <= last || t.agreesWith(e.Total+1, nil, true))
	old := t.lines
	if !agrees {
		*t = Unknown()
	}
	head, rest := cut(t.lines, e.First-1)
	known, tail := cut(rest, len(e.Lines))
	if e.Total >= last && e.Total > 0 {
		tail, _ = cut(tail, e.Total-last)
	}
	shown := remark(old, e.Lines, by)
	for i, l := range expand(known) {
		// A tool may hide a line's ending, or cut it short.
		switch {
		case !isGap(l) && by.Seen && e.Lines[i] != "":
			shown[i].Text = l.Text
		case !isGap(l), e.Lines[i] == "":
			shown[i] = l
		}
	}
	t.lines = tidy(slices.Concat(head, shown, tail))
	return agrees
}

// see marks lines whose place is not given, if they are known to be in just one.
func (t *Text) see(lines []string, by Mark) {
	places := t.find(lines, Bare)
	if len(places) == 1 && by.Seen {
		for i := range lines {
			t.lines[places[0]+i].Mark = by
		}
	}
}

// find returns each place where the text has some lines, as fold makes them alike.
func (t *Text) find(lines []string, fold func(string) string) (places []int) {
	for at := 0; len(lines) > 0 && at+len(lines) <= len(t.lines); at++ {
		if slices.EqualFunc(t.lines[at:at+len(lines)], lines, func(l Line, text string) bool { return !isGap(l) && fold(l.Text) == fold(text) }) {
			places = append(places, at)
		}
	}
	return places
}

// cut splits off exactly n lines. Any that had no numbers become a gap, on both sides of the cut.
func cut(lines []Line, n int) (head, tail []Line) {
	for i, l := range lines {
		switch {
		case n == 0:
			return lines[:i:i], lines[i:]
		case l.Gap == Unmeasured:
			return append(lines[:i:i], Line{Gap: n}), []Line{anyLines}
		case l.Gap > n:
			return append(lines[:i:i], Line{Gap: n}), slices.Concat([]Line{{Gap: l.Gap - n}}, lines[i+1:])
		}
		n -= max(l.Gap, 1)
	}
	if n > 0 {
		return append(slices.Clip(lines), Line{Gap: n}), nil
	}
	return lines, nil
}

// expand gives each line of a measured gap its own.
func expand(lines []Line) (each []Line) {
	for _, l := range lines {
		if isGap(l) {
			each = append(each, slices.Repeat([]Line{{Gap: 1}}, l.Gap)...)
		} else {
			each = append(each, l)
		}
	}
	return each
}

// tidy joins gaps that are side by side.
func tidy(lines []Line) (tidied []Line) {
	for _, l := range lines {
		last := len(tidied) - 1
		switch {
		case !isGap(l) || last < 0 || !isGap(tidied[last]):
			tidied = append(tidied, l)
		case l.Gap == Unmeasured || tidied[last].Gap == Unmeasured:
			tidied[last] = anyLines
		default:
			tidied[last].Gap += l.Gap
		}
	}
	return tidied
}
