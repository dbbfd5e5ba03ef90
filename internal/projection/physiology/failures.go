package physiology

// A failure deepens the lesion that has its tests, or else its action, or else its error. So a
// lesion follows one problem from command to command, and one runner may have several.

import (
	"slices"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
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
	case slices.ContainsFunc(e.runs(), func(run effect.Run) bool { return run.Baseline }):
		// To ask whether the error was there before is no try at mending it.
	case f.error.MissesPath && s.shell.hasStrayed() && !e.namesItsFolder():
		// A test file that was not found has not failed.
		f.folder, f.failing = s.shell.Folder, effect.Failing{}
		f.key = trail.Hash("\x00" + f.folder)
	default:
		f.key = trail.Hash(f.error.Key)
	}
	return f
}

// lesionOf returns the id of the lesion that a failure deepens or opens.
func (s *State) lesionOf(f failure) ID {
	id := f.action.ID()
	if same := s.overlapping(f); len(same) > 0 {
		return same[len(same)-1].ID
	}
	hasAction := func(l *openLesion) bool { return slices.Contains(l.actions, id) && !isOfOtherTests(l, f) }
	if l := latest(s.lesions.reachedBy([]effect.Run{*f.run}, actionTag(id)), hasAction); l != nil {
		return l.ID
	}
	if l := latest(s.lesions.with(tag{byKey, f.key}), func(l *openLesion) bool { return l.key == f.key }); l != nil {
		return l.ID
	}
	for s.lesions.get(id) != nil {
		id = Action{id.String(), f.error.Signature}.ID()
	}
	return id
}

// overlapping returns the lesions that have a test in common with a failure, oldest first.
func (s *State) overlapping(f failure) []*openLesion {
	return slices.DeleteFunc(s.lesions.with(stemTags(f.failing)...), func(l *openLesion) bool { return !l.Failing.Overlaps(f.failing) })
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

// passBeside is for the lesions whose tests a failed run took, and shows to have passed.
func (s *State) passBeside(f failure, step *trail.Step) {
	if !f.run.NamesAllFailures() {
		return
	}
	runs := []effect.Run{*f.run}
	for _, l := range s.lesions.reachedBy(runs) {
		if !l.Failing.Overlaps(f.failing) {
			s.passTests(l, runs, f.Ended, step)
		}
	}
}

// mergeInto is for the other lesions whose tests a failed run took too. They become one.
func (s *State) mergeInto(l *openLesion, f failure, step *trail.Step) {
	for _, other := range s.overlapping(f) {
		if other.ID != l.ID {
			l.Failing, l.Depth, l.strain = l.Failing.With(other.Failing), max(l.Depth, other.Depth), max(l.strain, other.strain)
			s.close(other, step, Merged, 0)
		}
	}
}

func (s *State) fail(e *Ended, step *trail.Step) {
	f := s.failureOf(e)
	s.passBeside(f, step)
	l := s.change(s.lesionOf(f), step)
	l.cite(step)
	s.mergeInto(l, f, step)
	if !f.hasLastErrorOf(l) && !l.Failing.Overlaps(f.failing) {
		l.actions, l.Check = nil, false
	}
	l.deepen(f)
	if !slices.Contains(l.actions, f.action.ID()) {
		l.actions = pushed(l.actions, f.action.ID(), maxActions)
	}
	l.Failing = l.Failing.After(f.run, f.failing)
	l.Check = l.Check || f.action.Sort == SortCheck && f.folder == "" || l.Failing.Len() > 0
	l.Last, l.Path, l.Cause = e.Call, f.folder, f.error.Cause
	l.isHalfSeen = len(f.run.Command.Pipe) > 0
	l.key, l.attempt, l.program = f.key, e.attempt(), e.program()
	l.tended, l.hasWaited = false, false
	// What a failed edit quotes is the file's text, not the error's.
	if e.acts.File == outcome.EditsFile && l.Cause != outcome.Disk {
		l.Cause = ""
	}
	s.keep(l)
}

// pass closes the lesions of whatever succeeded in a call that ran.
func (s *State) pass(e *Ended, step *trail.Step) {
	if s.lesions.len() == 0 {
		return
	}
	succeeded := e.succeeded()
	// An edit that a tool refused may be made in another way, as by sed.
	for _, c := range e.changes() {
		succeeded = append(succeeded, Action{SortEdit, "edit " + c.Path}, Action{SortEdit, "edit " + shell.Resolve(s.shell.Home, c.Path)})
	}
	passed := slices.DeleteFunc(e.runs(), func(run effect.Run) bool { return !e.hasPassed(run.Check) })
	for _, l := range s.lesions.reachedBy(passed, provableTags(e, succeeded)...) {
		switch {
		case l.Loop != "":
		case l.Failing.Len() > 0:
			s.passTests(l, passed, e, step)
		case isProvedBy(l, e, succeeded):
			s.prove(l, e, step)
		case s.aches(l) && e.isAnotherFormOf(l):
			// That proves nothing of the command itself, which will not be run again.
			s.close(l, step, Faded, 0)
		}
	}
}

// provableTags returns the tags of the lesions with no named tests that a call may close.
func provableTags(e *Ended, succeeded []Action) (tags []tag) {
	for _, action := range succeeded {
		tags = append(tags, actionTag(action.ID()))
	}
	if e.Outcome != outcome.OK {
		return tags
	}
	if e.movesShell() {
		tags = append(tags, tag{trait: strayed})
	}
	return append(tags, tag{byProgram, e.program()})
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
		l = s.change(l.ID, step)
		l.Failing = left
		s.keep(l)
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
	isWayBack := l.Path != "" && e.movesShell() && !l.Check && e.Outcome == outcome.OK
	return len(l.actions) > 1 && (isWayBack || e.isAnotherFormOf(l))
}

// isAnotherFormOf reports whether a command has succeeded with the program and subcommand of a lesion's last.
func (e *Ended) isAnotherFormOf(l *openLesion) bool {
	onlyAsks := slices.ContainsFunc(e.acts.Commands(), func(c shell.Command) bool { return c.Has("--help --version --dry-run") })
	return !l.Check && e.Outcome == outcome.OK && l.program != 0 && e.program() == l.program && !onlyAsks
}

// prove closes a lesion, unless it ached and now passes for no reason.
func (s *State) prove(l *openLesion, e *Ended, step *trail.Step) {
	if l.Cause != "" || l.Depth < max(s.Settings.Pain.AcheDepth, 2) || l.tended || l.attempt != e.attempt() {
		s.close(l, step, Passed, step.Seq)
		return
	}
	flaky := s.change(l.ID, step)
	flaky.cite(step)
	flaky.Depth, flaky.strain, flaky.Streak, flaky.Flaky = 1, fullStrain, 0, true
	s.keep(flaky)
}
