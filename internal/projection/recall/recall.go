// Package recall folds what a session was last told, last checked, and has read and edited.
package recall

import (
	"maps"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// Projection is the fold of a State.
var Projection = trail.Projection{Name: "recall", Version: 4, New: func(r *trail.Reader) trail.Fold {
	return &State{Reads: Files{}, Edits: Files{}, Failing: map[uint64]*calls.Call{}, pairs: calls.Pairing{Reader: r, Limit: calls.SnapshotLimit}}
}}

// maxFailing bounds State.Failing.
const maxFailing = 32

// State is a session's recall.
type State struct {
	// Instruction, Compaction and Wake are the last of each. Seq is 0 if there was none.
	Instruction, Compaction, Wake trail.Position
	// Finished is the last check that passed or failed, or nil.
	Finished     *calls.Call
	Reads, Edits Files
	// Failing has the last run of each check, by the hash of its title, if that run failed.
	Failing map[uint64]*calls.Call
	// OnFile, if set, is told of each File that changes.
	OnFile func(file File, edits bool)

	pairs calls.Pairing
	// answered is the last check that has a result, and was not refused.
	answered *calls.Call
	called   bool
	// moved stands for the last move of the lasting shell to another folder.
	moved uint64
}

// Step implements trail.Fold.
func (s *State) Step(step *trail.Step) error {
	switch step.Code {
	case trail.Observation:
		s.Instruction = step.Position
	case trail.Compaction:
		s.Compaction = step.Position
	case trail.Wake:
		s.Wake = step.Position
	case trail.Call, trail.Result:
		s.called = true
	default:
	}
	_, call := s.pairs.Step(step)
	if call == nil {
		return nil
	}
	defer calls.Forget(call)
	request, err := call.Request()
	if err != nil {
		return err
	}
	ended, err := call.Outcome()
	if err != nil || outcome.Outcome(ended) == outcome.Rejected {
		return err
	}
	if calls.Acts(request).File == outcome.NoFile {
		if err := s.noteCheck(call); err != nil {
			return err
		}
	}
	return s.noteFiles(call, request, outcome.Outcome(ended))
}

func (s *State) noteCheck(call *calls.Call) error {
	result, err := call.CheckOutcome()
	ended := outcome.Outcome(result)
	if ended == "" {
		return err
	}
	s.answered = later(s.answered, call)
	if ended == outcome.OK || ended == outcome.Failed {
		s.Finished = later(s.Finished, call)
	}
	checks, err := call.Checks()
	for _, check := range checks {
		key := trail.Hash(check.Title())
		switch {
		case check.Outcome == outcome.OK:
			delete(s.Failing, key)
		case check.Outcome == outcome.Failed && !check.NotRun && (len(s.Failing) < maxFailing || s.Failing[key] != nil):
			s.Failing[key] = call
		}
	}
	return err
}

func later(held, call *calls.Call) *calls.Call {
	if held != nil && calls.Begun(call).Before(calls.Begun(held)) {
		return held
	}
	return call
}

// LastCheck returns the last check that was begun and not refused, or nil.
func (s *State) LastCheck() (*calls.Call, error) {
	for _, call := range slices.Backward(s.pairs.Open()) {
		if later(s.answered, call) != call {
			break
		} else if runner, _, err := call.Check(); runner != "" || err != nil {
			return call, err
		}
	}
	return s.answered, nil
}

func (s *State) lasts() []*trail.Position {
	return []*trail.Position{&s.Instruction, &s.Compaction, &s.Wake}
}

// Absorb implements trail.Fold.
func (s *State) Absorb(fold trail.Fold) bool {
	whole, ok := fold.(*State)
	// A prompt to the agent as a whole ends any call that only the hook saw begin.
	// A compaction of the agent as a whole starts the session's ranges afresh.
	if !ok || whole.called || whole.Compaction.Seq != 0 || whole.Instruction.Seq != 0 && len(s.pairs.Open()) > 0 {
		return false
	}
	for i, own := range s.lasts() {
		if other := whole.lasts()[i]; own.Seq == 0 || other.Seq != 0 && own.Before(*other) {
			*own = *other
		}
	}
	return true
}

// Append implements trail.Fold.
func (s *State) Append(w binenc.Writer) binenc.Writer {
	for _, last := range s.lasts() {
		w = w.Int(last.Time).Uint(last.Seq)
	}
	w = s.pairs.Append(calls.Append(calls.Append(w.Bool(s.called), s.Finished), s.answered))
	w = w.Uint(s.moved).Len(len(s.Failing))
	for _, key := range slices.Sorted(maps.Keys(s.Failing)) {
		w = calls.Append(w.Uint(key), s.Failing[key])
	}
	return s.Edits.append(s.Reads.append(w))
}

// Restore implements trail.Fold.
func (s *State) Restore(r *binenc.Reader) {
	for _, last := range s.lasts() {
		*last = trail.Position{Time: r.Int(), Seq: r.Uint()}
	}
	s.called, s.Finished, s.answered = r.Bool(), calls.Read(r, s.pairs.Reader), calls.Read(r, s.pairs.Reader)
	s.pairs.Restore(r)
	s.moved = r.Uint()
	for range r.Len() {
		if key, call := r.Uint(), calls.Read(r, s.pairs.Reader); call != nil {
			s.Failing[key] = call
		}
	}
	s.Reads.restore(r)
	s.Edits.restore(r)
}
