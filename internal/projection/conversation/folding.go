package conversation

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/text/render"
)

// folding says how much of a long text is kept: some lines at each end, and so many bytes of
// each. The zero folding keeps nothing, and leaves no mark.
type folding struct{ head, tail, lineBytes int }

var (
	prose = folding{60, 20, 4000}
	aside = folding{1, 0, 240}
	note  = folding{1, 0, 400}

	textFolds = map[Kind]folding{
		Prompt: {20, 5, 4000}, Brief: {12, 0, 2000}, Wake: {12, 0, 2000}, Reply: prose, Summary: {8, 0, 400},
		Thinking: aside, System: aside, Compaction: note, Rewind: note, Fork: note,
	}
	commandFold   = folding{4, 0, 400}
	diffFold      = folding{60, 0, 400}
	wholeFileFold = folding{9, 0, 400}
)

// outputFold keeps most of what went wrong, and nothing that the item shows in another way.
func outputFold(call *ToolCall, acts outcome.Call) folding {
	const lineBytes = 240
	checkFailed := slices.ContainsFunc(call.Checks, func(c Check) bool { return c.Outcome == string(outcome.Failed) })
	hasSummary := slices.ContainsFunc(call.Checks, func(c Check) bool { return c.Summary != "" })
	switch {
	case checkFailed || call.Outcome == string(outcome.Failed):
		return folding{3, 7, lineBytes}
	case call.Outcome != string(outcome.OK) && call.Outcome != string(outcome.Unknown):
		return folding{3, 0, lineBytes}
	case hasSummary, acts.File != outcome.NoFile && (call.Reads != nil || call.Edits != nil):
		return folding{}
	}
	return folding{3, 0, lineBytes}
}

// fold shortens one of an item's texts, unless the question wants it whole.
func (d *describer) fold(item *Item, text string, f folding) string {
	if d.question.Masked {
		text = d.Mask(text)
	}
	// A search folds for itself, once it has seen all.
	if d.question.Full || d.question.Search != "" {
		return text
	}
	short, folded := f.apply(text)
	item.Folded = item.Folded || folded
	return short
}

func (f folding) apply(text string) (short string, folded bool) {
	text = strings.TrimLeft(strings.TrimRight(text, " \t\r\n"), "\r\n")
	if f == (folding{}) {
		return "", text != ""
	}
	total := strings.Count(text, "\n") + 1
	// A mark in the place of one line would save nothing.
	hidden := total - f.head - f.tail
	var kept []string
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		switch {
		case hidden > 1 && number == f.head+1:
			kept, folded = append(kept, "… "+render.Count(hidden, "more line")), true
		case hidden > 1 && number > f.head && number <= total-f.tail:
		case len(line) > f.lineBytes:
			kept, folded = append(kept, strings.ToValidUTF8(line[:f.lineBytes], "")+"…"), true
		default:
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n"), folded
}
