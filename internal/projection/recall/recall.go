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
var Projection = trail.Projection{Name: "recall", Version: 3, New: func(r *trail.Reader) trail.Fold {
	return &State{Reads: Files{}, Edits: Files{}, pairs: calls.Pairing{Reader: r, Limit: calls.SnapshotLimit}}
}}

// Files has the last successful call for each file, by the hash of its path.
type Files map[uint64]*calls.Call

// State is a session's recall.
type State struct {
	// Instruction, Compaction and Wake are the last of each. Seq is 0 if there was none.
	Instruction, Compaction, Wake trail.Position
	// Finished is the last check that passed or failed, or nil.
	Finished     *calls.Call
	Reads, Edits Files
	// OnFile, if set, is told of each call that becomes its file's last.
	OnFile func(path uint64, call *calls.Call, edits bool)

	pairs calls.Pairing
	// answered is the last check that has a result, and was not refused.
	answered *calls.Call
	called   bool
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
	acts := calls.Acts(request)
	if err != nil {
		return err
	}
	result, err := call.Outcome()
	switch ended := outcome.Outcome(result); {
	case err != nil || ended == outcome.Rejected:
		return err
	case acts.File == outcome.NoFile:
		return s.noteCheck(call)
	case ended == outcome.OK || ended == outcome.Unknown:
		files := s.Reads
		if acts.File == outcome.EditsFile {
			files = s.Edits
		}
		for _, file := range acts.Files() {
			path := trail.Hash(file)
			if files[path] = later(files[path], call); files[path] == call && s.OnFile != nil {
				s.OnFile(path, call, acts.File == outcome.EditsFile)
			}
		}
	}
	return nil
}

func (s *State) noteCheck(call *calls.Call) error {
	result, err := call.CheckOutcome()
	if ended := outcome.Outcome(result); ended != "" {
		if s.answered = later(s.answered, call); ended == outcome.OK || ended == outcome.Failed {
			s.Finished = later(s.Finished, call)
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
	if !ok || whole.called || whole.Instruction.Seq != 0 && len(s.pairs.Open()) > 0 {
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
	for _, files := range []Files{s.Reads, s.Edits} {
		w = w.Len(len(files))
		for _, path := range slices.Sorted(maps.Keys(files)) {
			w = calls.Append(w.Uint(path), files[path])
		}
	}
	return w
}

// Restore implements trail.Fold.
func (s *State) Restore(r *binenc.Reader) {
	for _, last := range s.lasts() {
		*last = trail.Position{Time: r.Int(), Seq: r.Uint()}
	}
	s.called, s.Finished, s.answered = r.Bool(), calls.Read(r, s.pairs.Reader), calls.Read(r, s.pairs.Reader)
	s.pairs.Restore(r)
	for _, files := range []Files{s.Reads, s.Edits} {
		for range r.Len() {
			if path, call := r.Uint(), calls.Read(r, s.pairs.Reader); call != nil {
				files[path] = call
			}
		}
	}
}
