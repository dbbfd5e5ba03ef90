package physiology

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// ID stands for a lesion's action, and is the same in every session.
type ID uint32

func (id ID) String() string { return fmt.Sprintf("%08x", uint32(id)) }

// SignalID returns the id of a signal's lesion.
func SignalID(name string) ID { return Action{SortSignal, name}.ID() }

// The sorts of action.
const (
	SortCheck   = "check"
	SortCommand = "command"
	SortEdit    = "edit"
	SortTool    = "tool"
	SortSignal  = "signal"
	// SortLoop is one call that is repeated with one result.
	SortLoop = "loop"
	// SortEditLoop is a file that is taken back to an earlier state again and again.
	SortEditLoop = "edit-loop"
)

// Action is what can fail again and again.
type Action struct {
	Sort, Name string
}

// ID returns the id of the action's lesion.
func (a Action) ID() ID { return ID(trail.Hash(a.Sort+" "+a.Name) >> 32) }

// ActionOf returns a call's action, given its runner if it is a check.
func ActionOf(tool string, acts outcome.Call, runner string) Action {
	switch {
	case runner != "":
		return Action{SortCheck, runner}
	case acts.Shell:
		return Action{SortCommand, strings.TrimSpace(acts.Target)}
	case acts.File == outcome.EditsFile:
		return Action{SortEdit, "edit " + acts.Target}
	}
	return Action{SortTool, strings.TrimSpace(tool + " " + acts.Target)}
}

// level is how much it hurts.
type level uint8

// The severities.
const (
	clearLevel level = iota
	watchLevel
	acheLevel
	blockLevel
)

func (s level) String() string { return [...]string{"clear", "watch", "ache", "block"}[s] }

// Closure is how a lesion closed.
type Closure string

// The closures.
const (
	Passed    Closure = "passed"
	Faded     Closure = "faded"
	ByHand    Closure = "by hand"
	Recovered Closure = "recovered"
	// Merged says that a run has shown it to be one with another lesion.
	Merged Closure = "merged"
)

// maxEvidence is how many of a lesion's failures it cites, and maxActions how many of its actions it keeps.
const (
	maxEvidence = 10
	maxActions  = 16
)

// openLesion is one thing that is wrong: some tests, an error, an action that fails, or a loop.
type openLesion struct {
	ID ID
	// Last is its last failure, or a loop's last call.
	Last *calls.Call
	// Cause is "" for an internal lesion.
	Cause        outcome.Cause
	Check, Flaky bool
	// Loop is SortLoop or SortEditLoop for a lesion in which nothing failed, and otherwise "".
	Loop string
	// Path is the file of an edit loop, or the folder from which commands have missed their paths.
	Path string
	// Failing has its tests, where a runner has named them.
	Failing effect.Failing
	// Depth counts its failures, and Streak the last ones that have one error.
	Depth, Streak   int
	Opened, Changed int64
	// Evidence has the seqs of its last failures, and of a pass that didn't close it.
	Evidence []uint64

	// actions have failed with its last error, or on its tests.
	actions []ID
	// key and program stand for its last error's key, and for the program that failed.
	key, attempt, program uint64
	// errors has the fingerprints of its last failures.
	errors []uint64
	// strain is its depth, weighted by how little progress each failure showed.
	strain int
	// fewest is the least number of failures that a summary of its streak has counted.
	fewest int
	// results is the state's count at its last change.
	results int64
	// tended says that something was done since its last failure, and hasWaited that a wait was.
	tended, hasWaited bool
	// isHalfSeen says that a pipe cut the output of its last failure, and that no file has changed since.
	isHalfSeen bool
}

// severity returns how much a lesion hurts.
func (l *openLesion) severity(with settings.Pain) level {
	switch {
	case l.Streak >= with.BlockStreak:
		return blockLevel
	case l.strain >= fullStrain*with.AcheDepth:
		return acheLevel
	}
	return watchLevel
}

func (s *State) aches(l *openLesion) bool { return l.severity(s.Settings.Pain) >= acheLevel }

// tend notes that a call may have repaired something.
func (s *State) tend(e *Ended) {
	if s.lesions.len() == 0 || e.onlyLooks() {
		return
	}
	each := func(t trait, isMet func() bool, note func(*openLesion)) {
		if len(s.lesions.byTag[tag{trait: t}]) == 0 || !isMet() {
			return
		}
		for _, l := range s.lesions.with(tag{trait: t}) {
			if l.Last != e.Call {
				note(l)
				s.lesions.untag(l.ID, tag{trait: t})
			}
		}
	}
	each(untended, func() bool { return true }, func(l *openLesion) { l.tended = true })
	each(unwaited, e.waits, func(l *openLesion) { l.hasWaited = true })
	each(halfSeen, func() bool { return len(e.changes()) > 0 }, func(l *openLesion) { l.isHalfSeen = false })
	// An agent that finds a path from its folder knows where it is, so a later miss is another matter.
	each(keyedByFolder, e.findsRelativePath, func(l *openLesion) { l.key = 0 })
}

// latest returns the last lesion that fits, or nil.
func latest(lesions []*openLesion, fits func(*openLesion) bool) *openLesion {
	for _, l := range slices.Backward(lesions) {
		if fits(l) {
			return l
		}
	}
	return nil
}

// change returns a copy of a lesion, or a new one, for the caller to change and then keep.
func (s *State) change(id ID, step *trail.Step) *openLesion {
	l := &openLesion{ID: id, Opened: step.Time}
	if was := s.lesions.get(id); was != nil {
		*l = *was
	}
	l.Changed, l.results, s.PainChanged = step.Time, s.results, step.Time
	return l
}

// keep opens a lesion, or puts it in the place of the one that has its id.
func (s *State) keep(l *openLesion) {
	s.lesions.put(l, s.tagsOf(l))
	if s.onChange != nil {
		s.onChange(l.ID)
	}
}

func (l *openLesion) cite(step *trail.Step) { l.Evidence = pushed(l.Evidence, step.Seq, maxEvidence) }

// pushed returns a new list of at most so many items, which ends in one more.
func pushed[T any](list []T, item T, most int) []T {
	return append(slices.Clone(list[max(len(list)-most+1, 0):]), item)
}

// isOwed reports whether a lesion stays until it passes, as a check's does, and that of one action that aches.
func (s *State) isOwed(l *openLesion) bool {
	return l.Check || l.Loop == "" && len(l.actions) == 1 && s.aches(l)
}

// fade closes what the agent has moved on from.
func (s *State) fade(step *trail.Step) {
	for _, l := range s.lesions.with(tag{trait: mayFade}) {
		if s.results-l.results >= int64(s.Settings.Pain.FadeResults) {
			s.close(l, step, Faded, 0)
		}
	}
}

func (s *State) closeByHand(step *trail.Step) {
	s.closes = true
	if l := s.lesions.named(step.Name); l != nil {
		s.close(l, step, ByHand, step.Seq)
	}
}

func (s *State) close(l *openLesion, step *trail.Step, how Closure, proof uint64) {
	s.lesions.remove(l.ID)
	s.PainChanged = step.Time
	if s.onChange != nil {
		s.onChange(l.ID)
	}
	if s.OnClose != nil {
		s.OnClose(Ending{Lesion: l.ID.String(), How: how, Proof: proof, Last: l.Last, IsLoop: l.Loop != ""})
	}
}
