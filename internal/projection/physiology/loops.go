package physiology

// A loop is pain in which nothing fails. Its depth is how many times it has come round, and it
// is a lesion from the second: anyone may look again, or undo an edit, once.

import (
	"cmp"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/pattern"
)

const (
	// LoopRounds is how many times a loop comes round before it is a lesion.
	LoopRounds = 2
	// These bound what is kept to notice a loop in.
	maxRecentCalls = 8
	maxRecentFiles = 8
	maxFileStates  = 12
)

// recentCall is a call that may be made again.
type recentCall struct {
	attempt uint64
	last    *calls.Call
	// times counts its runs with one result, since anything could have changed that.
	times int
}

// recentFile is a file that has been edited since the last prompt, or the last check that passed.
type recentFile struct {
	path uint64
	// states has the state before each edit, and the present one last.
	states []fileState
	// returns counts the edits that led to an earlier state.
	returns int
}

// fileState stands for a file's text, which is not known. Each edit adds the hash of its new text
// and takes away that of its old, so edits that undo each other leave it as it was.
type fileState uint32

func stateOf(text string) fileState { return fileState(trail.Hash(text)) }

// substitution is sed's plainest command.
var substitution = pattern.Lazy(`^g?sed (?:-i\S* +)+s[/|]([^/|]*)[/|]([^/|]*)[/|]g? `)

func (s fileState) after(c effect.Change) fileState {
	swap := substitution().FindStringSubmatch(c.New)
	switch {
	case c.Action == effect.Revert:
		return 0
	case c.Action == effect.Write && c.New != "":
		return stateOf(c.New)
	case c.Action == effect.Edit && c.Old != c.New:
		return s + stateOf(c.New) - stateOf(c.Old)
	case c.Action == effect.Script && swap != nil:
		return s + stateOf(swap[2]) - stateOf(swap[1])
	}
	// Any other change leads somewhere new.
	return s + stateOf("\x00"+c.New)
}

// watchLoops looks at a call that ran.
func (s *State) watchLoops(e *Ended, step *trail.Step) error {
	if slices.ContainsFunc(e.Checks, func(c outcome.Check) bool { return c.Sort == outcome.Tests && c.Outcome == outcome.OK }) {
		s.files = nil
		s.endLoops(SortEditLoop, step)
	}
	changes := e.changes()
	for _, c := range changes {
		if c.Path != "" && !effect.IsTemporary(c.Path) {
			s.noteChange(c, e, step)
		}
	}
	if len(changes) > 0 || e.waits() || e.polls() || e.input == nil {
		s.forgetRepeats(step)
		return nil
	}
	return s.noteCall(e, step)
}

func (s *State) noteChange(c effect.Change, e *Ended, step *trail.Step) {
	file := recentFile{path: trail.Hash(c.Path), states: []fileState{0}}
	if i := slices.IndexFunc(s.files, func(f recentFile) bool { return f.path == file.path }); i >= 0 {
		file = s.files[i]
		s.files = slices.Delete(s.files, i, i+1)
	}
	before := file.states[len(file.states)-1]
	now := before.after(c)
	// To restore a file that nothing has edited takes it nowhere.
	isReturn := slices.Contains(file.states, now) && (now != before || c.Action != effect.Revert)
	// To try something new and undo it, as with a print for debugging, counts only the first time.
	wasNew := !slices.Contains(file.states[:len(file.states)-1], before)
	isReturn = isReturn && (file.returns == 0 || !wasNew)
	if isReturn {
		file.returns++
	}
	file.states = pushed(file.states, now, maxFileStates)
	s.files = pushed(s.files, file, maxRecentFiles)
	if isReturn && file.returns >= LoopRounds {
		l := s.comeRound(Action{SortEditLoop, "edit " + c.Path}, file.returns, e, step)
		l.Path = c.Path
		s.keep(l)
	}
}

func (s *State) noteCall(e *Ended, step *trail.Step) error {
	call := recentCall{attempt: e.attempt(), last: e.Call}
	i := slices.IndexFunc(s.recent, func(c recentCall) bool { return c.attempt == call.attempt })
	var isRepeat, hasOutput bool
	if i >= 0 {
		earlier, earlierErr := s.recent[i].last.Reply()
		latest, err := e.Call.Reply()
		if err := cmp.Or(earlierErr, err); err != nil {
			return err
		}
		isRepeat = earlier.Output == latest.Output && !e.asksAfterPending(latest.Output)
		hasOutput = latest.Output != ""
		if isRepeat {
			call.times = s.recent[i].times
		}
		s.recent = slices.Delete(s.recent, i, i+1)
	}
	if !isRepeat && !e.onlyLooks() {
		s.forgetRepeats(step)
	}
	call.times++
	s.recent = pushed(s.recent, call, maxRecentCalls)
	// A call that fails has its own lesion, and one that is cut short has no result to speak of.
	hasResult := e.Outcome == outcome.OK || e.Outcome == outcome.Unknown && hasOutput
	if rounds := call.times - 1; rounds >= LoopRounds && hasResult {
		s.keep(s.comeRound(Action{SortLoop, e.acts.Title()}, rounds, e, step))
	}
	return nil
}

// forgetRepeats is for when something has happened that could change what a call returns.
// The calls stay known, so that two which take turns are a loop.
func (s *State) forgetRepeats(step *trail.Step) {
	for i := range s.recent {
		s.recent[i].times = 0
	}
	s.endLoops(SortLoop, step)
}

// forgetLoops is for a prompt, which may well ask for the same again, or for an edit to be undone.
func (s *State) forgetLoops(step *trail.Step) {
	s.files = nil
	s.endLoops(SortEditLoop, step)
	s.forgetRepeats(step)
}

func (s *State) endLoops(sort string, step *trail.Step) {
	for _, l := range s.lesions.with(loopTag(sort)) {
		s.close(l, step, Faded, 0)
	}
}

// comeRound returns a loop's lesion, for the caller to keep.
func (s *State) comeRound(action Action, rounds int, e *Ended, step *trail.Step) *openLesion {
	l := s.change(action.ID(), step)
	l.cite(step)
	l.Loop, l.Last, l.Depth, l.Streak = action.Sort, e.Call, rounds, rounds
	l.strain = fullStrain * rounds
	if action.Sort == SortLoop {
		l.actions = []ID{ActionOf(e.Call.Tool, e.acts, "").ID()}
	}
	return l
}
