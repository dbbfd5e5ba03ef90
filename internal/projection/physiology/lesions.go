package physiology

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// ID stands for a lesion's action, and is the same in every session.
type ID uint32

func (id ID) String() string { return fmt.Sprintf("%08x", uint32(id)) }

// SignalID returns the id of a signal's lesion.
func SignalID(name string) ID { return Action{"signal", name}.ID() }

// Action is what can fail again and again.
type Action struct {
	// Sort is "check", "command", "edit", "tool" or "signal".
	Sort, Name string
}

// ID returns the id of the action's lesion.
func (a Action) ID() ID { return ID(trail.Hash(a.Sort+" "+a.Name) >> 32) }

// ActionOf returns a call's action, given its runner if it is a check.
func ActionOf(tool string, acts outcome.Call, runner string) Action {
	switch {
	case runner != "":
		return Action{"check", runner}
	case acts.Shell:
		return Action{"command", strings.TrimSpace(acts.Target)}
	case acts.File == outcome.EditsFile:
		return Action{"edit", "edit " + acts.Target}
	}
	return Action{"tool", strings.TrimSpace(tool + " " + acts.Target)}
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
)

// maxEvidence is how many of a lesion's failures it cites.
const maxEvidence = 10

// openLesion is an action that has failed, and not yet succeeded.
type openLesion struct {
	ID ID
	// Last is its last failure.
	Last *calls.Call
	// Cause is "" for an internal lesion.
	Cause        outcome.Cause
	Check, Flaky bool
	// Depth counts its failures, and Streak the last ones that have one signature.
	Depth, Streak   int
	Opened, Changed int64
	// Evidence has the seqs of its last failures, and of a pass that didn't close it.
	Evidence []uint64

	signature, attempt uint64
	// fewest is the least number of failures that a summary of its streak has counted.
	fewest int
	// results is the state's count at its last change.
	results int64
	// tended says that something was done since its last failure.
	tended bool
}

// SeverityOf returns how much one lesion hurts.
func (s *State) SeverityOf(l *openLesion) level {
	switch {
	case l.Streak >= s.Settings.Pain.BlockStreak:
		return blockLevel
	case l.Depth >= s.Settings.Pain.AcheDepth:
		return acheLevel
	}
	return watchLevel
}

func (s *State) severities() (each []level) {
	for _, l := range s.Lesions {
		each = append(each, s.SeverityOf(l))
	}
	return each
}

// onlyLooks lists tools that change nothing, besides those that read a file.
var onlyLooks = []string{"grep", "glob", "ls", "search", "todowrite", "todoread", "webfetch", "websearch", "bashoutput",
	"write_stdin", "update_plan", "write_todos", "search_file_content", "grep_search", "list_directory", "find_file", "search_dir", "search_file", "think"}

// tend notes that a call may have repaired something. In doubt it did: a subagent
// or an unknown tool can edit files too.
func (s *State) tend(call *calls.Call, acts outcome.Call) {
	if acts.File != outcome.ReadsFile && !slices.Contains(onlyLooks, strings.ToLower(call.Tool)) {
		for _, l := range s.Lesions {
			l.tended = true
		}
	}
}

// change replaces an action's lesion by a copy for the caller to change, or opens one.
func (s *State) change(id ID, step *trail.Step) *openLesion {
	l := &openLesion{ID: id, Opened: step.Time}
	if i := slices.IndexFunc(s.Lesions, func(l *openLesion) bool { return l.ID == id }); i >= 0 {
		*l = *s.Lesions[i]
		s.Lesions[i] = l
	} else {
		s.Lesions = append(s.Lesions, l)
	}
	l.Evidence = append(slices.Clone(l.Evidence[max(len(l.Evidence)-maxEvidence+1, 0):]), step.Seq)
	l.Changed, l.results, s.PainChanged = step.Time, s.results, step.Time
	return l
}

func (s *State) fail(e *Ended, step *trail.Step) {
	action, failures := e.Blamed()
	text, cause := outcome.Diagnose(e.Output)
	l, signature := s.change(action.ID(), step), trail.Hash(text)
	// Numbers are folded out of a signature, but fewer failures than ever are progress.
	if l.signature != signature || 0 < failures && failures < l.fewest {
		l.Streak, l.fewest = 0, failures
	}
	l.Last, l.Check, l.Depth, l.Streak = e.Call, action.Sort == "check", l.Depth+1, l.Streak+1
	l.signature, l.attempt, l.tended = signature, e.attempt(), false
	// What a failed edit quotes is the file's text, not the error's.
	if l.Cause = cause; e.acts.File == outcome.EditsFile && l.Cause != outcome.Disk {
		l.Cause = ""
	}
}

// pass closes the lesions of whatever succeeded in a call that ran.
func (s *State) pass(e *Ended, step *trail.Step) {
	if len(s.Lesions) == 0 {
		return
	}
	for _, action := range e.succeeded() {
		id := action.ID()
		i := slices.IndexFunc(s.Lesions, func(l *openLesion) bool { return l.ID == id && l.results != s.results })
		if i < 0 {
			continue
		} else if l := s.Lesions[i]; l.Cause != "" || l.Depth < max(s.Settings.Pain.AcheDepth, 2) || l.tended || l.attempt != e.attempt() {
			s.close(step, Passed, step.Seq, func(l *openLesion) bool { return l.ID == id })
			continue
		}
		flaky := s.change(id, step)
		flaky.Depth, flaky.Streak, flaky.Flaky = 1, 0, true
	}
	s.tend(e.Call, e.acts)
}

func (s *State) fade(step *trail.Step) {
	pain := s.Settings.Pain
	s.close(step, Faded, 0, func(l *openLesion) bool {
		return !l.Check && l.Depth < pain.AcheDepth && s.results-l.results >= int64(pain.FadeResults)
	})
}

func (s *State) closeByHand(step *trail.Step) {
	s.closes = true
	s.close(step, ByHand, step.Seq, func(l *openLesion) bool { return l.ID.String() == step.Name })
}

func (s *State) close(step *trail.Step, how Closure, proof uint64, closes func(*openLesion) bool) {
	s.Lesions = slices.DeleteFunc(s.Lesions, func(l *openLesion) bool {
		if !closes(l) {
			return false
		} else if s.PainChanged = step.Time; s.OnClose != nil {
			s.OnClose(l.ID, how, proof)
		}
		return true
	})
}
