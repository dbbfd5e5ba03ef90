package files

import (
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/ansdb/ansdb/internal/text/partial"
)

// A line on disk is traced to the latest edit that added such a line among such neighbours.
// Lines are compared without their indentation, so one that was moved is still found. A line
// such as "}" proves nothing, so a match must have enough letters, in the line itself or in
// the run of lines round it that match too.

// enoughLetters is what a run of matching lines needs, and enoughAlone what one line needs
// that has none of its neighbours.
const enoughLetters, enoughAlone = 8, 10

// target is the text whose lines are being traced.
type target struct {
	lines []string
	// places has where each line is, and taken which have been traced.
	places map[string][]int
	taken  []bool
	// removed has the lines that the edits taken so far, which are the later ones, did away with.
	removed map[string]bool
}

func trimmed(text string) []string {
	lines := partial.Split(text)
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return lines
}

func newTarget(text string) *target {
	t := &target{lines: trimmed(text), places: map[string][]int{}, removed: map[string]bool{}}
	for i, line := range t.lines {
		t.places[line] = append(t.places[line], i)
	}
	t.taken = make([]bool, len(t.lines))
	return t
}

// resembles reports whether the text has at least half of what another says, or the other of what it says.
// Unrelated files of one name share only a few lines, such as imports.
func (t *target) resembles(other string) bool {
	shared, all := 0, letters(other)
	for _, line := range trimmed(other) {
		if t.places[line] != nil {
			shared += letters(line)
		}
	}
	return 2*shared >= min(all, letters(strings.Join(t.lines, "")))
}

// take returns the lines that an edit added, of those not yet traced.
func (t *target) take(e *Edit) (found []int) {
	fragments := e.fragments()
	if e.Before != nil && e.After != nil {
		fragments = []fragment{{old: *e.Before, added: *e.After}}
	}
	diffs, removed := make([][]lcs.Diff, len(fragments)), map[string]int{}
	for i, f := range fragments {
		old := trimmed(f.old)
		diffs[i] = lcs.DiffLines(old, trimmed(f.added))
		for _, d := range diffs[i] {
			for _, line := range old[d.Start:d.End] {
				removed[line]++
			}
		}
	}
	for i, f := range fragments {
		before, after := newTarget(f.old), trimmed(f.added)
		if f.ragged && !t.hasUndone(f) {
			t.completeEnds(after)
		}
		for _, d := range diffs[i] {
			isNew := written(after[d.ReplStart:d.ReplEnd], removed)
			for line := d.ReplStart; line < d.ReplEnd; {
				at, length := t.bestPlace(after, line, before)
				// All of a run goes together.
				for step := range min(length, d.ReplEnd-line) {
					if !t.taken[at+step] && isNew[line+step-d.ReplStart] {
						t.taken[at+step], found = true, append(found, at+step)
					}
				}
				line += max(length, 1)
			}
		}
	}
	for line, times := range removed {
		t.removed[line] = t.removed[line] || times > 0
	}
	return found
}

// written says which of some added lines are new, and were not just moved from among the
// removed ones, which it counts down. Short lines go with the others.
func written(added []string, removed map[string]int) []bool {
	isNew, hasNew, hasMoved := make([]bool, len(added)), false, false
	for i, line := range added {
		switch {
		case letters(line) < enoughLetters:
			isNew[i] = true
		case removed[line] > 0:
			removed[line]--
			hasMoved = true
		default:
			isNew[i], hasNew = true, true
		}
	}
	if hasMoved && !hasNew {
		clear(isNew)
	}
	return isNew
}

// hasUndone reports whether the text still has what a fragment replaced.
func (t *target) hasUndone(f fragment) bool {
	old := strings.Join(trimmed(f.old), "\n")
	return !strings.Contains(f.added, f.old) && strings.Contains(strings.Join(t.lines, "\n"), old)
}

// completeEnds replaces a first or last line that is a part of just one of the text's with that one.
func (t *target) completeEnds(lines []string) {
	for _, i := range []int{0, len(lines) - 1} {
		if len(lines) == 0 || t.places[lines[i]] != nil || letters(lines[i]) < enoughLetters {
			continue
		}
		holders := slices.DeleteFunc(slices.Clone(t.lines), func(line string) bool { return !strings.Contains(line, lines[i]) })
		if len(holders) == 1 {
			lines[i] = holders[0]
		}
	}
}

// run is some lines round one that two texts share.
type run struct{ length, letters, onward int }

func (r run) weight() int { return r.letters + r.length }

// runAt returns the lines that match round one of some lines, and round a place in the text.
func (t *target) runAt(place int, lines []string, i int) run {
	// Looking further than this settles nothing more.
	const reach = 40
	before, after := 0, 1
	for before < min(i, place, reach) && lines[i-before-1] == t.lines[place-before-1] {
		before++
	}
	for after < min(len(lines)-i, len(t.lines)-place, reach) && lines[i+after] == t.lines[place+after] {
		after++
	}
	return run{before + after, letters(strings.Join(lines[i-before:i+after], "")), after}
}

// bestPlace returns where a line is among the most of its neighbours, and how many lines match
// from there on. That is 0 if no place is convincing, or if the text before the edit fits it as well.
func (t *target) bestPlace(lines []string, i int, before *target) (at, length int) {
	best, isTied := 0, false
	for _, place := range t.places[lines[i]] {
		r := t.runAt(place, lines, i)
		isAll, isAlone := r.length == len(lines) && len(lines) == len(t.lines), r.letters == letters(lines[i])
		if !isAll && (r.letters < enoughLetters || isAlone && (r.letters < enoughAlone || t.removed[lines[i]])) {
			continue
		}
		switch weight := r.weight(); {
		case weight > best:
			best, at, length, isTied = weight, place, r.onward, false
		case weight == best && t.taken[at]:
			at, length = place, r.onward
		case weight == best && !t.taken[place]:
			isTied = true
		}
	}
	if isTied || slices.ContainsFunc(before.places[lines[i]], func(j int) bool { return best > 0 && t.runAt(at, before.lines, j).weight() >= best }) {
		return 0, 0
	}
	return at, length
}

func letters(text string) (n int) {
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			n++
		}
	}
	return n
}
