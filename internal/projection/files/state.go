package files

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/text/partial"
)

// maxPast is how many earlier texts are kept, for an edit that gives only the digest of its copy.
const maxPast = 32

// Doubt is a reason to think that a file is no longer what the record has.
type Doubt struct {
	Seq    uint64 `json:"seq"`
	Reason string `json:"reason"`
}

// state is what is known of one file.
type state struct {
	text partial.Text
	// deletedBy is the call that deleted it or moved it away, or 0.
	deletedBy uint64
	// doubt is nil unless something that can't be followed may have changed it since the text was given.
	doubt *Doubt
	past  []string
}

func newState() *state { return &state{text: partial.Unknown()} }

// whole returns the text if all of it is known for sure, or nil.
func (s *state) whole() *string {
	if s.doubt != nil || s.deletedBy != 0 || !s.text.Complete() {
		return nil
	}
	return new(s.text.String())
}

// Match is how the text that had been rebuilt compares with an edit's own copy of it.
type Match uint8

// The matches.
const (
	NoCopy Match = iota
	// NotKnown is for a text that had gaps, and Doubted for one that was marked as uncertain.
	NotKnown
	Doubted
	Equal
	Unequal
)

// Edit is a use that changed a file, with its text on both sides where that is known whole.
type Edit struct {
	Use
	Before, After *string
	Match         Match
	// from is where the file was moved from, if that is how it came.
	from string
}

// apply takes a use in. seen says that it is one of the session in question.
func (s *state) apply(u Use, seen bool) (e Edit) {
	e.Use = u
	by := partial.Mark{Seq: u.Seq, Seen: seen}
	switch u.Action {
	case touch.Read:
		s.show(u.Shown.Excerpt, by)
		return e
	case touch.Disturb:
		s.doubt = doubtOf(u)
		return e
	default:
	}
	e.Match = s.takeCopy(u)
	e.Created = u.Created || u.Action == touch.Write && s.deletedBy != 0
	if e.Created {
		*s = state{}
	}
	e.Before = s.whole()
	if u.Action == touch.Delete || u.Action == touch.Rename {
		*s = state{deletedBy: u.Seq}
		return e
	}
	if s.deletedBy != 0 {
		*s = *newState()
	}
	for _, change := range u.Changes {
		s.change(change, u, by)
	}
	e.After = s.whole()
	if e.After != nil {
		s.past = append(s.past[max(len(s.past)-maxPast+1, 0):], *e.After)
	}
	return e
}

// doubtOf is for a use that disturbs a file.
func doubtOf(u Use) *Doubt { return &Doubt{u.Seq, oneLine(u.Title) + " may have changed it"} }

func (s *state) show(e partial.Excerpt, by partial.Mark) {
	if s.deletedBy != 0 {
		*s = *newState()
	}
	if e.Lines == nil && e.First == 0 {
		return
	}
	// A line that was cut short is still only as sure as it was.
	isWhole := e.First == 1 && e.Total == len(e.Lines) && !slices.Contains(e.Lines, "")
	if !s.text.Show(e, by) || isWhole {
		s.doubt = nil
	}
}

// takeCopy sets the text right by an edit's own copy of the file, if it has one.
func (s *state) takeCopy(u Use) Match {
	if u.BeforeSHA256 == "" {
		return NoCopy
	}
	match, now := Unequal, s.text.String()
	switch {
	case !s.text.Complete() || s.deletedBy != 0:
		match = NotKnown
	case s.doubt != nil:
		match = Doubted
	case digest(now) == u.BeforeSHA256:
		return Equal
	}
	// A read doesn't always show a file's line endings.
	candidates := slices.Concat([]string{now, strings.TrimSuffix(now, "\n"), now + "\n", strings.ReplaceAll(now, "\n", "\r\n")}, s.past)
	if u.Before != nil {
		candidates = []string{*u.Before}
	}
	i := slices.IndexFunc(candidates, func(text string) bool { return u.Before != nil || digest(text) == u.BeforeSHA256 })
	if i >= 0 {
		s.text.Set(candidates[i], partial.Mark{Seq: u.Seq})
		s.doubt, s.deletedBy = nil, 0
	} else if match != NotKnown {
		s.doubt = &Doubt{u.Seq, "it was no longer what the record has when it was next edited"}
	}
	return match
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func (s *state) change(c effect.Change, u Use, by partial.Mark) {
	agrees := true
	switch {
	// sed and its like leave most of a file as it was.
	case c.Exact == nil && c.Action == effect.Script && c.InPlace:
		s.doubt = &Doubt{u.Seq, oneLine(u.Title) + " changed it in a way that can't be followed"}
	case c.Exact == nil:
		s.text, s.doubt = partial.Unknown(), &Doubt{u.Seq, oneLine(u.Title) + " changed it in a way that can't be followed"}
	case c.Exact.Appends:
		s.text.Append(c.New, by)
	case c.Action == effect.Write:
		s.text.Set(c.New, by)
		s.doubt = nil
	case c.Exact.Hunks != nil:
		agrees = s.text.Patch(c.Exact.Hunks, by)
	default:
		takesNewline := u.Tool == "Edit" || u.Tool == "MultiEdit"
		agrees = s.text.Replace(partial.Replacement{Old: c.Old, New: c.New, All: c.Exact.All, TakesNewline: takesNewline}, by)
	}
	if !agrees {
		s.doubt = &Doubt{u.Seq, "this edit doesn't fit the text that the record had, so something else had changed it"}
	}
}

// oneLine makes a command short enough for a sentence.
func oneLine(title string) string {
	const longest = 60
	words := []rune(strings.Join(strings.Fields(title[:min(len(title), 8*longest)]), " "))
	if len(words) > longest {
		return fmt.Sprint(string(words[:longest]), "…")
	}
	return string(words)
}

// tree is the files that one session has touched, by their paths.
type tree map[string]*state

// apply takes a use in, and returns it as an edit if it is one.
func (t tree) apply(u Use) (e Edit, isEdit bool) { return t.applySeen(u, true) }

// applySeen is apply for a use that may not be of the session in question.
func (t tree) applySeen(u Use, seen bool) (e Edit, isEdit bool) {
	if u.Action == touch.Disturb {
		doubt := doubtOf(u)
		for file, s := range t {
			if u.Covers(file) {
				s.doubt = doubt
			}
		}
		return e, false
	}
	if t[u.Path] == nil {
		t[u.Path] = newState()
	}
	moved := *t[u.Path]
	e = t[u.Path].apply(u, seen)
	if u.Action == touch.Rename {
		if moved.deletedBy != 0 {
			moved = *newState()
		}
		t[u.To], e.After = &moved, e.Before
	}
	return e, u.Action != touch.Read
}
