package files

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/partial"
	"github.com/ansdb/ansdb/internal/text/render"
)

// maxHistory is how many of a file's latest uses are read.
const maxHistory = 2000

// File is a file as the record has it at a moment.
type File struct {
	Path string `json:"path"`
	// Complete says that every line is known for sure, and Text is nil unless it is.
	Complete bool    `json:"complete"`
	Text     *string `json:"text"`
	// Lines has those that are known, and Gaps where others are missing.
	Lines []Line `json:"lines"`
	Gaps  []Gap  `json:"gaps"`
	// Uncertain is nil unless the file may have changed since its lines were given.
	Uncertain *Doubt `json:"uncertain"`
	// DeletedBy is the call that deleted it or moved it away, or nil.
	DeletedBy *uint64 `json:"deleted_by"`
	// Agent and Session are whose seeing is marked.
	Agent   string `json:"agent"`
	Session string `json:"session"`
	// Seq and Time are those of the last call that read or changed it.
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
}

// Line is a known line.
type Line struct {
	// Number is nil after a gap of unknown length.
	Number *int   `json:"number"`
	Text   string `json:"text"`
	// Seq is the call that gave it, and Seen says that the session itself read or wrote it.
	Seq  uint64 `json:"seq"`
	Seen bool   `json:"seen"`
}

// Gap is some lines that the record doesn't give.
type Gap struct {
	// After is how many of the known lines come before it, and Lines is its length, or nil.
	After int  `json:"after"`
	Lines *int `json:"lines"`
}

func (g Gap) String() string {
	if g.Lines == nil {
		return "any number of lines not on record"
	}
	return render.Count(*g.Lines, "line") + " not on record"
}

// All yields the lines and the gaps in order. One of each pair is nil.
func (f *File) All() iter.Seq2[*Line, *Gap] {
	return func(yield func(*Line, *Gap) bool) {
		gaps := f.Gaps
		for i := range len(f.Lines) + 1 {
			for ; len(gaps) > 0 && gaps[0].After == i; gaps = gaps[1:] {
				if !yield(nil, &gaps[0]) {
					return
				}
			}
			if i < len(f.Lines) && !yield(&f.Lines[i], nil) {
				return
			}
		}
	}
}

// Between is All for what may be among the lines from first to last, or with 0 for everything.
func (f *File) Between(first, last int) iter.Seq2[*Line, *Gap] {
	return func(yield func(*Line, *Gap) bool) {
		// After a gap of unknown length, next is only the least number that a line can have.
		next, isNumbered := 1, true
		for l, gap := range f.All() {
			from := next
			switch {
			case gap == nil:
				next++
			case gap.Lines == nil:
				isNumbered = false
			default:
				next += *gap.Lines
			}
			isWanted := first == 0 || from <= last && (next > first || !isNumbered)
			if isWanted && !yield(l, gap) {
				return
			}
		}
	}
}

// givesAll reports whether a use gives a whole file, so that no earlier one adds to its text.
func givesAll(u Use) bool {
	e := u.Shown.Excerpt
	return u.Action == touch.Delete || u.Action == touch.Write && u.Changes[0].Exact != nil || u.Shown.Whole && e.Lines != nil && !slices.Contains(e.Lines, "")
}

// File rebuilds a file from the calls of all sessions. It marks what one session has seen,
// or with the zero one, what the last to touch the file has.
func (f *Finder) File(file string, session trail.Info) (*File, error) {
	var (
		read int
		// A read may hide line endings, so the text before the last whole one counts too.
		wholes  int
		findErr error
	)
	isOwn := func(u Use) bool { return u.Agent == session.Agent && u.Session == session.Session }
	uses, err := f.history(file, func(u Use) bool {
		if session.FirstSeq == 0 && read == 0 {
			session, findErr = f.reader.Find(u.Agent, u.Session)
		}
		read++
		if givesAll(u) && (isOwn(u) || u.Time.UnixMicro() < session.FirstTime) {
			wholes++
			return wholes == 2 || u.Action != touch.Read
		}
		return read >= maxHistory
	})
	s, result := newState(), &File{Path: file, Lines: []Line{}, Gaps: []Gap{}, Agent: session.Agent, Session: session.Session}
	for _, u := range uses {
		if u.Action != touch.Disturb {
			result.Seq, result.Time = u.Seq, u.Time
		}
		// The history has followed the file from where it was moved.
		if u.Action != touch.Rename || u.Path == file && u.To != file {
			s.apply(u, isOwn(u))
		}
	}
	result.describe(s)
	return result, cmp.Or(err, findErr)
}

func (f *File) describe(s *state) {
	if s.deletedBy != 0 {
		f.DeletedBy = &s.deletedBy
		return
	}
	f.Text, f.Uncertain = s.whole(), s.doubt
	f.Complete = f.Text != nil
	for number, l := range s.text.Lines() {
		line := Line{Text: partial.Bare(l.Text), Seq: l.Seq, Seen: l.Seen}
		if number > 0 {
			line.Number = &number
		}
		switch l.Gap {
		case 0:
			f.Lines = append(f.Lines, line)
		case partial.Unmeasured:
			f.Gaps = append(f.Gaps, Gap{After: len(f.Lines)})
		default:
			f.Gaps = append(f.Gaps, Gap{len(f.Lines), &l.Gap})
		}
	}
}
