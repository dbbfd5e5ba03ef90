package physiology

// A failure deepens the lesion that has its tests, or else its action, or else its error. So a
// lesion follows one problem from command to command, and one runner may have several.

import (
	"slices"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// failure is a failed call, as lesions tell one from another.
type failure struct {
	*Ended
	action Action
	// run is the check that is to blame, or the zero one.
	run     *effect.Run
	failing effect.Failing
	error   outcome.Error
	// key stands for the error under any command, and is 0 if that says too little.
	key uint64
	// folder is where the shell is, if that may be why the command missed a path.
	folder string
}

func (s *State) failureOf(e *Ended) failure {
	f := failure{Ended: e, error: outcome.ReadError(e.Output)}
	f.action, f.run = e.Blamed()
	f.failing = effect.FailingIn(f.run)
	switch {
	case !e.acts.Shell:
		// A tool words its refusals alike, whatever it was asked.
	case f.error.MissesPath && s.shell.hasStrayed() && !e.namesItsFolder():
		f.folder = s.shell.Folder
		f.key = trail.Hash("\x00" + f.folder)
	default:
		f.key = trail.Hash(f.error.Key)
	}
	return f
}

// lesionOf returns the id of the lesion that a failure deepens or opens.
func (s *State) lesionOf(f failure) ID {
	id := f.action.ID()
	for _, fits := range []func(*openLesion) bool{
		func(l *openLesion) bool { return l.Failing.Overlaps(f.failing) },
		func(l *openLesion) bool { return slices.Contains(l.actions, id) && !isOfOtherTests(l, f) },
		func(l *openLesion) bool { return l.key == f.key && f.key != 0 },
	} {
		if l := s.find(fits); l != nil {
			return l.ID
		}
	}
	for s.find(hasID(id)) != nil {
		id = Action{id.String(), f.error.Signature}.ID()
	}
	return id
}

// isOfOtherTests reports whether a failed run left out all of a lesion's tests.
func isOfOtherTests(l *openLesion, f failure) bool {
	return l.Failing.Len() > 0 && l.Failing.LeftOutBy(f.run).Len() == l.Failing.Len()
}

// isNewTryOf reports whether a failure counts against a lesion. It doesn't if the agent had yet to
// see the last one, as in a batch of calls, or if it only ran the check another way to see more.
func (f failure) isNewTryOf(l *openLesion) bool {
	if l.Last == nil || f.attempt() == l.attempt {
		return true
	}
	isBatch := calls.Begun(f.Call).Before(trail.Position{Time: l.Last.Ended.UnixMicro(), Seq: l.Last.ResultSeq})
	isCloserLook := l.isHalfSeen && f.action.Sort == SortCheck
	return !isBatch && !isCloserLook
}

// settleOthers is for the other lesions whose tests a failed run took. If those failed too, the
// lesions become one. If not, they have passed.
func (s *State) settleOthers(l *openLesion, f failure, step *trail.Step) {
	for _, other := range slices.Clone(s.Lesions) {
		switch {
		case other == l:
		case other.Failing.Overlaps(f.failing):
			l.Failing, l.Depth = l.Failing.With(other.Failing), max(l.Depth, other.Depth)
			s.close(step, Merged, 0, hasID(other.ID))
		case f.run.NamesAllFailures():
			s.passTests(other, []effect.Run{*f.run}, f.Ended, step)
		}
	}
}

func (s *State) fail(e *Ended, step *trail.Step) {
	f := s.failureOf(e)
	l := s.change(s.lesionOf(f), step)
	l.cite(step)
	s.settleOthers(l, f, step)
	isNewTry := f.isNewTryOf(l)
	id, signature := f.action.ID(), trail.Hash(f.error.Signature)
	isSameError := l.signature == signature || l.key == f.key && f.key != 0 && l.attempt != e.attempt()
	// Numbers are folded out of a signature, but fewer failures than ever are progress.
	if !isSameError || 0 < f.run.Failures && f.run.Failures < l.fewest {
		l.Streak, l.fewest = 0, f.run.Failures
	}
	if !isSameError && !l.Failing.Overlaps(f.failing) {
		l.actions, l.Check = nil, false
	}
	if !slices.Contains(l.actions, id) {
		l.actions = pushed(l.actions, id, maxActions)
	}
	// A run that names no test, as when it didn't compile, leaves the lesion's as they were.
	if f.failing.Len() > 0 {
		l.Failing = f.failing.With(l.Failing.LeftOutBy(f.run))
	}
	l.Check = l.Check || f.action.Sort == SortCheck || l.Failing.Len() > 0
	l.Last, l.Path, l.Cause = e.Call, f.folder, f.error.Cause
	if isNewTry {
		l.Depth++
		l.Streak++
	}
	l.Streak = max(l.Streak, 1)
	l.isHalfSeen = len(f.run.Command.Pipe) > 0
	l.signature, l.key, l.attempt, l.program, l.tended = signature, f.key, e.attempt(), e.program(), false
	// What a failed edit quotes is the file's text, not the error's.
	if e.acts.File == outcome.EditsFile && l.Cause != outcome.Disk {
		l.Cause = ""
	}
}

// pass closes the lesions of whatever succeeded in a call that ran.
func (s *State) pass(e *Ended, step *trail.Step) {
	if len(s.Lesions) == 0 {
		return
	}
	succeeded := e.succeeded()
	passed := slices.DeleteFunc(e.runs(), func(run effect.Run) bool { return !e.hasPassed(run.Check) })
	for _, l := range slices.Clone(s.Lesions) {
		if l.Failing.Len() > 0 {
			s.passTests(l, passed, e, step)
		} else if l.Loop == "" && isProvedBy(l, e, succeeded) {
			s.prove(l, e, step)
		}
	}
	s.tend(e)
}

// passTests takes from a lesion the tests that have passed in those runs.
func (s *State) passTests(l *openLesion, runs []effect.Run, e *Ended, step *trail.Step) {
	left := l.Failing
	for _, run := range runs {
		left = left.LeftOutBy(&run)
	}
	switch left.Len() {
	case l.Failing.Len():
	case 0:
		s.prove(l, e, step)
	default:
		s.change(l.ID, step).Failing = left
	}
}

// isProvedBy reports whether a call shows that a lesion with no named tests is mended.
func isProvedBy(l *openLesion, e *Ended, succeeded []Action) bool {
	for _, action := range succeeded {
		if slices.Contains(l.actions, action.ID()) && (action.Sort == SortCheck || !l.Check || len(l.actions) == 1) {
			return true
		}
	}
	// One error under many commands is usually mended by yet another form of them.
	isAnotherForm := e.program() == l.program && l.program != 0 || l.Path != "" && e.movesShell()
	return len(l.actions) > 1 && !l.Check && e.Outcome == outcome.OK && isAnotherForm
}

// prove closes a lesion, unless it ached and now passes for no reason.
func (s *State) prove(l *openLesion, e *Ended, step *trail.Step) {
	if l.Cause != "" || l.Depth < max(s.Settings.Pain.AcheDepth, 2) || l.tended || l.attempt != e.attempt() {
		s.close(step, Passed, step.Seq, hasID(l.ID))
		return
	}
	flaky := s.change(l.ID, step)
	flaky.cite(step)
	flaky.Depth, flaky.Streak, flaky.Flaky = 1, 0, true
}
