package files

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/partial"
)

// A line on disk is traced to the latest edit that added such a line among such neighbours.
// Lines are compared without their indentation, so one that was moved is still found. A line
// such as "}" proves nothing, so a match must have enough letters, in the line itself or in
// the run of lines round it that match too.

// enoughLetters is what a run of matching lines needs, and enoughAlone what one line needs
// that has none of its neighbours.
const enoughLetters, enoughAlone = 8, 10

// Blamed is a line of a file, with the edit that wrote it. The rest is nil if no agent did.
type Blamed struct {
	Line    int        `json:"line"`
	Text    string     `json:"text"`
	Agent   *string    `json:"agent"`
	Session *string    `json:"session"`
	Seq     *uint64    `json:"seq"`
	Time    *time.Time `json:"time"`
	// Instruction is the session's last prompt before the edit, and InstructionSeq its event.
	Instruction    *string `json:"instruction"`
	InstructionSeq *uint64 `json:"instruction_seq"`
}

// Blame traces each line of a text to an edit of the file that the record has at a path.
func (f *Finder) Blame(file, text string) ([]Blamed, error) {
	read := 0
	uses, err := f.history(file, func(u Use) bool {
		read++
		return read >= maxHistory
	})
	if err != nil {
		return nil, err
	}
	var edits []Edit
	s := newState()
	for _, u := range uses {
		if u.Action == touch.Rename {
			continue
		}
		if e := s.apply(u, false); u.Action == touch.Write || u.Action == touch.Edit {
			edits = append(edits, e)
		}
	}
	disk, lines := newTarget(text), []Blamed{}
	for i, line := range partial.Split(text) {
		lines = append(lines, Blamed{Line: i + 1, Text: partial.Bare(line)})
	}
	for _, e := range slices.Backward(edits) {
		found := disk.take(&e)
		if found == nil {
			continue
		}
		by, err := f.authorOf(&e)
		if err != nil {
			return nil, err
		}
		for _, i := range found {
			by.Line, by.Text = lines[i].Line, lines[i].Text
			lines[i] = by
		}
	}
	return lines, nil
}

func (f *Finder) authorOf(e *Edit) (Blamed, error) {
	by := Blamed{Agent: new(e.Agent), Session: new(e.Session), Seq: new(e.Seq), Time: new(e.Time)}
	info, err := f.reader.Find(e.Agent, e.Session)
	if err != nil {
		return by, err
	}
	for step, err := range f.reader.Through(trail.Position{Time: e.Time.UnixMicro(), Seq: e.Seq}).Backward(info) {
		if err != nil {
			return by, err
		}
		if step.Code != trail.Observation {
			continue
		}
		body, err := f.reader.Body(step.Seq)
		// What another agent says is an instruction only to a subagent.
		if err == nil && body.Get("role").Text() == "system" && !strings.Contains(e.Session, "/") {
			continue
		}
		by.InstructionSeq = new(step.Seq)
		if body != nil {
			by.Instruction = new(body.Get("text").Display())
		}
		return by, err
	}
	return by, nil
}

// target is the text whose lines are being traced.
type target struct {
	lines []string
	// places has where each line is, and taken which have been traced.
	places map[string][]int
	taken  []bool
}

func trimmed(text string) []string {
	lines := partial.Split(text)
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return lines
}

func newTarget(text string) *target {
	t := &target{lines: trimmed(text), places: map[string][]int{}}
	for i, line := range t.lines {
		t.places[line] = append(t.places[line], i)
	}
	t.taken = make([]bool, len(t.lines))
	return t
}

// take returns the lines that an edit added, of those not yet traced.
func (t *target) take(e *Edit) (found []int) {
	fragments := e.fragments()
	if e.Before != nil && e.After != nil {
		fragments = []fragment{{old: *e.Before, added: *e.After}}
	}
	for _, f := range fragments {
		after := trimmed(f.added)
		if f.ragged {
			t.completeEnds(after)
		}
		for _, d := range lcs.DiffLines(trimmed(f.old), trimmed(f.added)) {
			for i := d.ReplStart; i < d.ReplEnd; {
				at, length := t.bestPlace(after, i)
				// All of a run goes together.
				for step := range min(length, d.ReplEnd-i) {
					if !t.taken[at+step] {
						t.taken[at+step], found = true, append(found, at+step)
					}
				}
				i += max(length, 1)
			}
		}
	}
	return found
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

// bestPlace returns where a line is among the most of its neighbours, and how many lines match
// from there on. That is 0 if no place is convincing.
func (t *target) bestPlace(lines []string, i int) (at, length int) {
	// Looking further than this settles nothing more.
	const reach = 40
	best, isTied := 0, false
	for _, place := range t.places[lines[i]] {
		before, after := 0, 1
		for before < min(i, place, reach) && lines[i-before-1] == t.lines[place-before-1] {
			before++
		}
		for after < min(len(lines)-i, len(t.lines)-place, reach) && lines[i+after] == t.lines[place+after] {
			after++
		}
		weight := letters(strings.Join(lines[i-before:i+after], ""))
		isAll := before+after == len(lines) && len(lines) == len(t.lines)
		if !isAll && (weight < enoughLetters || weight == letters(lines[i]) && weight < enoughAlone) {
			continue
		}
		weight += before + after
		switch {
		case weight > best:
			best, at, length, isTied = weight, place, after, false
		case weight == best && t.taken[at]:
			at, length = place, after
		case weight == best && !t.taken[place]:
			isTied = true
		}
	}
	if isTied {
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
