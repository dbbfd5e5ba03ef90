package fixes

import (
	"cmp"
	"fmt"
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
	opened := sessionCache{}
	for _, failures := range byError {
		if len(failures) < times {
			continue
		}
		found, err := habitsAfter(r, opened, failures)
		if err != nil {
			return nil, err
		}
		habits = append(habits, slices.DeleteFunc(found, func(h Habit) bool { return len(h.Proofs) < times })...)
	}
	slices.SortFunc(habits, func(a, b Habit) int {
		return cmp.Or(slices.Compare(b.Proofs, a.Proofs), strings.Compare(a.Summary, b.Summary))
	})
	return habits, nil
}

// habitsAfter groups the fixes of one error's failures, which come with the newest first.
func habitsAfter(r *trail.Reader, opened sessionCache, failures []trail.Failure) (habits []Habit, err error) {
	places := map[[2]string]int{}
	for _, failure := range failures {
		s, err := opened.of(r, failure)
		if err != nil {
			return nil, err
		}
		fix, err := s.fixAfter(failure)
		if err != nil {
			return nil, err
		}
		if fix == nil || fix.Telling() == nil {
			continue
		}
		var steps []string
		for _, step := range fix.Telling() {
			steps = append(steps, step.brief())
		}
		remedy := strings.Join(steps, ", ")
		name := [2]string{s.project.Root(), remedy}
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
	return habits, nil
}

func (s Step) brief() string {
	if s.Kind == Edit {
		return fmt.Sprintf("editing %q", s.Path)
	}
	return fmt.Sprintf("%q", plain(s.Command))
}
