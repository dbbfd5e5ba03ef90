package partial

import (
	"slices"
	"strings"
)

// Replacement is an edit that is known to have been made.
type Replacement struct {
	Old, New string
	// All says that every occurrence of Old was replaced.
	All bool
	// TakesNewline says that deleting Old also deletes a newline just after it.
	TakesNewline bool
}

// Replace makes an edit. It reports whether that agrees with what was known: a complete text
// that lacks Old has been changed by something else, and is forgotten.
func (t *Text) Replace(r Replacement, by Mark) (agrees bool) {
	r = t.fitted(r)
	var (
		lines []Line
		found bool
	)
	for rest := t.lines; len(rest) > 0; {
		// A run of known lines, and then the gap after it.
		end := slices.IndexFunc(rest, isGap)
		if end < 0 {
			end = len(rest)
		}
		run := rest[:end]
		if (r.All || !found) && strings.Contains(join(run), r.Old) {
			run, found = replaceIn(run, r, by), true
			// A line that has lost its ending is now the start of an unknown one.
			if last := len(run) - 1; end < len(rest) && last >= 0 && !strings.HasSuffix(run[last].Text, "\n") {
				run = run[:last]
			}
		}
		next := min(end+1, len(rest))
		lines, rest = slices.Concat(lines, run, rest[end:next]), rest[next:]
	}
	t.lines = lines
	if found && (!r.All || t.Complete()) {
		return true
	}
	agrees = !t.Complete()
	if !agrees {
		*t = Unknown()
	}
	t.replaceUnseen(r, found, by)
	return agrees
}

// fitted gives an edit the text's line endings, as the tools do.
func (t *Text) fitted(r Replacement) Replacement {
	text := t.String()
	if strings.Contains(text, "\r\n") && !strings.Contains(r.Old+r.New, "\r") {
		r.Old, r.New = strings.ReplaceAll(r.Old, "\n", "\r\n"), strings.ReplaceAll(r.New, "\n", "\r\n")
	}
	for _, ending := range []string{"\n", "\r\n"} {
		if r.TakesNewline && r.New == "" && !strings.HasSuffix(r.Old, "\n") && strings.Contains(text, r.Old+ending) {
			r.Old += ending
		}
	}
	return r
}

// replaceIn makes an edit in known lines. The lines that it leaves as they were keep their marks.
func replaceIn(run []Line, r Replacement, by Mark) []Line {
	times := 1
	if r.All {
		times = -1
	}
	texts := Split(strings.Replace(join(run), r.Old, r.New, times))
	lines := make([]Line, len(texts))
	for i, text := range texts {
		lines[i] = Line{Text: text, Mark: by}
	}
	for from, to := range common(run, texts) {
		lines[to].Mark = run[from].Mark
	}
	// The agent has seen the lines that it quoted in full.
	quoted := Text{lines}
	quoted.see(Split(r.New), by)
	return lines
}

// replaceUnseen is for an edit of which some may have been in a gap.
func (t *Text) replaceUnseen(r Replacement, found bool, by Mark) {
	shift := strings.Count(r.New, "\n") - strings.Count(r.Old, "\n")
	// Whether a newline went with it is unknown.
	unmeasured := r.All && shift != 0 || r.TakesNewline && r.New == ""
	if strings.HasSuffix(r.New, "\n") {
		r.Old = strings.TrimSuffix(r.Old, "\n")
	}
	t.forgetOverlaps(r.Old)
	t.shiftGaps(shift, unmeasured)
	// Its first and last lines may be parts of longer ones.
	inner := Split(r.New)
	if len(inner) > 0 && !strings.HasSuffix(r.New, "\n") {
		inner = inner[:len(inner)-1]
	}
	if len(inner) > 1 && !found {
		t.insertSomewhere(inner[1:], by)
	}
}

// forgetOverlaps turns into gaps the lines beside a gap that could be a part of a text which runs into it.
func (t *Text) forgetOverlaps(old string) {
	reach := strings.Count(old, "\n")
	lines := slices.Clone(t.lines)
	for i, l := range t.lines {
		if !isGap(l) {
			continue
		}
		// The nearest line is the one that the text would have to have, whole or in part.
		for _, step := range []int{-1, 1} {
			for j := i + step; j >= 0 && j < len(lines) && (j-i)*step <= reach && !isGap(t.lines[j]) && mayBeIn(t.lines[j].Text, old); j += step {
				lines[j] = Line{Gap: 1}
			}
		}
	}
	t.lines = tidy(lines)
}

// mayBeIn reports whether a line may be one of a text's, whose first and last may be cut short.
func mayBeIn(line, text string) bool {
	line = strings.TrimSpace(line)
	first, _, _ := strings.Cut(text, "\n")
	last := text[strings.LastIndexByte(text, '\n')+1:]
	return strings.Contains(text, line) || strings.HasSuffix(line, strings.TrimSpace(first)) || strings.HasPrefix(line, strings.TrimSpace(last))
}

// shiftGaps adds lines to whichever gap an edit was in. If it could be any of several, none has a length any more.
func (t *Text) shiftGaps(shift int, unmeasured bool) {
	gaps := t.gaps()
	for _, i := range gaps {
		switch l := &t.lines[i]; {
		case shift == 0 && !unmeasured:
		case len(gaps) == 1 && !unmeasured && l.Gap != Unmeasured && l.Gap+shift > 0:
			l.Gap += shift
		default:
			*l = anyLines
		}
	}
}

func (t *Text) gaps() (places []int) {
	for i, l := range t.lines {
		if isGap(l) {
			places = append(places, i)
		}
	}
	return places
}

// insertSomewhere puts lines into the gap that they must be in, unless that would cost others their numbers.
func (t *Text) insertSomewhere(texts []string, by Mark) {
	gaps := t.gaps()
	if len(gaps) == 1 && gaps[0] == len(t.lines)-1 {
		t.lines = slices.Concat(t.lines[:gaps[0]], []Line{anyLines}, remark(nil, texts, by), []Line{anyLines})
	}
}

// Hunk is a part of a patch. Old and New are whole lines, with those of context.
type Hunk struct {
	Old, New string
	// Line is where Old starts, once the earlier hunks have been applied, or 0.
	Line int
	// After is a line that comes before it, or "", and AtEnd says that it ends the file.
	After string
	AtEnd bool
}

// Patch applies hunks in order. It reports whether they agree with what was known.
func (t *Text) Patch(hunks []Hunk, by Mark) (agrees bool) {
	agrees, from := true, 0
	for _, h := range hunks {
		old, added := Split(h.Old), Split(h.New)
		at := t.place(h, old, from)
		switch {
		case at >= 0:
			t.lines = slices.Replace(t.lines, at, at+len(old), t.patched(at, old, added, by)...)
			from = at + len(added)
			continue
		case h.Line > 0:
			agrees = t.Show(Excerpt{First: h.Line, Lines: old}, by) && agrees
			head, rest := cut(t.lines, h.Line-1)
			_, tail := cut(rest, len(old))
			t.lines = tidy(slices.Concat(head, remark(nil, added, by), tail))
		case h.Old == "" && h.New == "":
		case h.Old == "":
			t.Append(h.New, by)
		default:
			if t.Complete() {
				*t, agrees = Unknown(), false
			}
			t.forgetOverlaps(strings.TrimSuffix(h.Old, "\n"))
			t.shiftGaps(len(added)-len(old), false)
			t.insertSomewhere(added, by)
		}
		from = 0
	}
	return agrees
}

// place returns where among the known lines a hunk goes, or -1. Like the tools, it takes the
// first place after the last hunk, and failing an exact match ignores white space at the ends of lines.
func (t *Text) place(h Hunk, old []string, from int) int {
	if h.After != "" {
		anchors := t.find([]string{h.After}, strings.TrimSpace)
		if i := slices.IndexFunc(anchors, func(at int) bool { return at >= from }); i >= 0 {
			from = anchors[i] + 1
		}
	}
	for _, fold := range []func(string) string{Bare, strings.TrimSpace} {
		places := t.find(old, fold)
		if h.AtEnd {
			slices.Reverse(places)
		}
		for _, at := range places {
			if at >= from && (h.Line == 0 || len(places) == 1 && t.Complete() || t.numberOf(at) == h.Line) {
				return at
			}
		}
	}
	return -1
}

func (t *Text) numberOf(place int) int {
	for number := range t.Lines() {
		if place == 0 {
			return number
		}
		place--
	}
	return 0
}

// patched returns a hunk's new lines, with the ending of those that they replace.
func (t *Text) patched(at int, old, added []string, by Mark) []Line {
	lines := remark(t.lines[at:at+len(old)], added, by)
	for i, l := range lines {
		if strings.HasSuffix(t.lines[at].Text, "\r\n") && strings.HasSuffix(l.Text, "\n") {
			lines[i].Text = Bare(l.Text) + "\r\n"
		}
	}
	return lines
}

// Append adds text to the end.
func (t *Text) Append(text string, by Mark) {
	last := len(t.lines) - 1
	if last >= 0 && !isGap(t.lines[last]) && !strings.HasSuffix(t.lines[last].Text, "\n") {
		text, t.lines = t.lines[last].Text+text, t.lines[:last]
	}
	t.lines = slices.Concat(t.lines, remark(nil, Split(text), by))
}
