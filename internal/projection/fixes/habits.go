package fixes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/ledger"
)

// Habit is one fix of one error, which has worked several times in one project.
type Habit struct {
	// Summary has its secrets masked, since it may go into another session's prompt.
	Summary string
	// Proofs has the seq of each pass, the earliest first.
	Proofs []uint64
}

// failuresPerSuccess times the successes that are asked for is how many of an error's latest failures are followed.
const failuresPerSuccess = 8

// Habits returns an agent's fixes that had worked at least so many times by a moment. Two fixes
// are one if they tell the same commands and files. It reads only around errors that have recurred.
func Habits(view *ledger.View, agent string, at time.Time, times int) (habits []Habit, err error) {
	r, err := trail.Open(view, view.Head().Seq, at.UnixMicro())
	if err != nil {
		return nil, err
	}
	byError := map[uint64][]trail.Failure{}
	for f, err := range r.Failures() {
		if err != nil {
			return nil, err
		}
		if f.Agent == agent && len(byError[f.Error]) < failuresPerSuccess*times {
			byError[f.Error] = append(byError[f.Error], f)
		}
	}
	maps.DeleteFunc(byError, func(_ uint64, failures []trail.Failure) bool { return len(failures) < times })
	fixes, err := fixesOf(r, slices.Concat(slices.Collect(maps.Values(byError))...))
	if err != nil {
		return nil, err
	}
	for _, failures := range byError {
		found := habitsAfter(failures, fixes)
		habits = append(habits, slices.DeleteFunc(found, func(h Habit) bool { return len(h.Proofs) < times })...)
	}
	slices.SortFunc(habits, func(a, b Habit) int {
		return cmp.Or(slices.Compare(b.Proofs, a.Proofs), strings.Compare(a.Summary, b.Summary))
	})
	return habits, nil
}

// fixesOf returns the fix that came soon after each failure, by the failure's seq.
func fixesOf(r *trail.Reader, failures []trail.Failure) (map[uint64]*Fix, error) {
	opened, bySession := sessionCache{}, map[*session][]trail.Failure{}
	for _, f := range failures {
		s, err := opened.of(r, f)
		if err != nil {
			return nil, err
		}
		bySession[s] = append(bySession[s], f)
	}
	fixes := map[uint64]*Fix{}
	for s, own := range bySession {
		if err := s.findFixes(own, fixes); err != nil {
			return nil, err
		}
	}
	return fixes, nil
}

// habitsAfter groups the fixes of one error's failures, which come with the newest first.
func habitsAfter(failures []trail.Failure, fixes map[uint64]*Fix) (habits []Habit) {
	places := map[[2]string]int{}
	for _, failure := range failures {
		fix := fixes[failure.Seq]
		if fix == nil || fix.Telling() == nil {
			continue
		}
		var steps []string
		for _, step := range fix.Telling() {
			steps = append(steps, step.brief())
		}
		remedy := strings.Join(steps, ", ")
		name := [2]string{fix.project.Root(), remedy}
		if _, known := places[name]; !known {
			places[name] = len(habits)
			line, _, _ := strings.Cut(fix.Error, "\n")
			habits = append(habits, Habit{Summary: secret.Mask(fmt.Sprintf("%s fixes %q", remedy, cut(line)))})
		}
		habit := &habits[places[name]]
		if !slices.Contains(habit.Proofs, fix.Proof) {
			habit.Proofs = slices.Insert(habit.Proofs, 0, fix.Proof)
		}
	}
	return habits
}

func (s Step) brief() string {
	if s.Kind == Edit {
		return fmt.Sprintf("editing %q", s.Path)
	}
	return fmt.Sprintf("%q", plain(s.Command))
}
