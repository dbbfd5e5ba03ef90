package files

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/text/partial"
)

// Paths returns each path that some call names, and that has an ending.
func (f *Finder) Paths(ending string) ([]string, error) {
	byPath, err := f.mentions(Clean(ending))
	return slices.Sorted(maps.Keys(byPath)), err
}

// Authorship is what the record of one path explains of a text, such as a file in a commit.
type Authorship struct {
	// Wrote has, for each line of the text, the edit that wrote it, or nil.
	Wrote []*Edit
	// Removed has the latest edit that took each line out, unless a later one put it back. The
	// lines are without their indentation.
	Removed map[string]*Edit
	// Deleted is the last edit, if that deleted the file or moved it away.
	Deleted *Edit
	// Known is what the record has of the file after its last use.
	Known string
	// Resembles says that the text and Known are mostly alike.
	Resembles bool
}

// Authors is [Finder.Blame] by the calls that began before a time. It also tells of lines that are gone.
func (f *Finder) Authors(file, text string, before time.Time) (Authorship, error) {
	uses, err := f.latestUses(file)
	if err != nil {
		return Authorship{}, err
	}
	uses = slices.DeleteFunc(uses, func(u Use) bool { return !u.Time.Before(before) })
	edits, known := replay(uses)
	target := newTarget(text)
	a := Authorship{Wrote: make([]*Edit, len(target.lines)), Removed: map[string]*Edit{}, Known: known, Resembles: target.resembles(known)}
	for i := range slices.Backward(edits) {
		for _, line := range target.take(&edits[i]) {
			a.Wrote[line] = &edits[i]
		}
	}
	for i := range edits {
		a.noteRemovals(&edits[i])
	}
	for _, u := range uses {
		switch {
		case u.Path == file && (u.Action == touch.Delete || u.Action == touch.Rename):
			a.Deleted = &Edit{Use: u}
		case u.Action != touch.Disturb:
			a.Deleted = nil
		}
	}
	return a, nil
}

func (a *Authorship) noteRemovals(e *Edit) {
	hunks, _ := e.Diff()
	lines := partial.Split(string(hunks))
	for _, line := range lines {
		if gone, found := strings.CutPrefix(line, "-"); found {
			a.Removed[strings.TrimSpace(gone)] = e
		}
	}
	for _, line := range lines {
		if added, found := strings.CutPrefix(line, "+"); found {
			delete(a.Removed, strings.TrimSpace(added))
		}
	}
}
