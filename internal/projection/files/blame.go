package files

import (
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/partial"
)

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
// moved says that the text is from another path, and so may be of an unrelated file.
func (f *Finder) Blame(file, text string, moved bool) ([]Blamed, error) {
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
	if moved && !disk.resembles(s.text.String()) {
		return lines, nil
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
