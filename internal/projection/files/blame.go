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
	uses, err := f.latestUses(file)
	if err != nil {
		return nil, err
	}
	edits, known := replay(uses)
	disk, lines := newTarget(text), []Blamed{}
	for i, line := range partial.Split(text) {
		lines = append(lines, Blamed{Line: i + 1, Text: partial.Bare(line)})
	}
	if moved && !disk.resembles(known) {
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

// latestUses returns as much of a file's history as is ever read.
func (f *Finder) latestUses(file string) ([]Use, error) {
	read := 0
	return f.history(file, func(Use) bool {
		read++
		return read >= maxHistory
	})
}

// replay returns the writes and edits among a file's uses, and what is known of its text after them.
func replay(uses []Use) (edits []Edit, known string) {
	s := newState()
	for _, u := range uses {
		if u.Action == touch.Rename {
			continue
		}
		if e := s.apply(u, false); u.Action == touch.Write || u.Action == touch.Edit {
			edits = append(edits, e)
		}
	}
	return edits, s.text.String()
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
