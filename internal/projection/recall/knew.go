package recall

import (
	"cmp"
	"math"
	"time"

	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: spec.Trail, Folds: []trail.Projection{Projection, Counting}, Knew: knewPart}

// memory follows a session's State, and keeps the fields of an answer that come from
// it. It reads an event only when that becomes the last of its sort.
type memory struct {
	*knew.Span
	state *State
	// steps are those that are yet to be folded.
	steps        []trail.Step
	read, edited fileList
	// last and finished are the checks that were described most recently.
	last, finished describedCheck
}

// knewPart gives what the session had been told and had done. That takes in what it
// inherited by forking, and its agent's events that have no session.
func knewPart(s *knew.Span) (knew.Update, error) {
	first := s.First.UnixMicro()
	state, err := trail.StateOf[*State](s.Trail.At(s.Seq, first), Projection, s.Stream.Info)
	if err != nil {
		return nil, err
	}
	m := &memory{Span: s, state: state, read: newFileList(state.Reads), edited: newFileList(state.Edits)}
	if s.Instant() {
		return m.update, nil
	}
	state.OnFile = func(path uint64, call *calls.Call, edits bool) {
		if edits {
			m.edited.changed[path] = call
		} else {
			m.read.changed[path] = call
		}
	}
	for step, err := range s.Trail.Context(s.Stream.Info, trail.Position{Time: first, Seq: math.MaxUint64}) {
		if err != nil {
			return nil, err
		}
		m.steps = append(m.steps, *step)
	}
	return m.update, nil
}

func (m *memory) update(a *knew.Answer, at time.Time) error {
	for ; len(m.steps) > 0 && m.steps[0].Time <= at.UnixMicro(); m.steps = m.steps[1:] {
		if err := m.state.Step(&m.steps[0]); err != nil {
			return err
		}
	}
	return cmp.Or(m.updateLasts(a), m.updateChecks(a), m.updateFiles(a), m.updateCounts(a))
}

func (m *memory) updateLasts(a *knew.Answer) error {
	if seq := m.state.Instruction.Seq; seq != 0 && (a.Instruction == nil || a.Instruction.Seq != seq) {
		citation, body, err := m.Cite(seq)
		if err != nil {
			return err
		}
		a.Instruction = &knew.Instruction{Text: body.Get("text").Display(), Citation: citation}
	}
	if seq := m.state.Compaction.Seq; seq != 0 && (a.LastCompaction == nil || a.LastCompaction.Seq != seq) {
		citation, body, err := m.Cite(seq)
		if err != nil {
			return err
		}
		a.LastCompaction = &knew.Compaction{Trigger: body.Get("trigger").Display(), Citation: citation}
	}
	if seq := m.state.Wake.Seq; seq != 0 && (a.LastWake == nil || a.LastWake.Seq != seq) {
		citation, body, err := m.Cite(seq)
		if err != nil {
			return err
		}
		a.LastWake = &knew.Wake{Trigger: body.Get("trigger").Display(), Mode: body.Get("mode").Display(), Citation: citation}
	}
	return nil
}

func (m *memory) updateChecks(a *knew.Answer) error {
	last, err := m.state.LastCheck()
	if err != nil {
		return err
	}
	finished := m.state.Finished
	if last != nil && finished != nil && last.Seq == finished.Seq {
		finished = nil
	}
	err = cmp.Or(m.last.describe(m.Span, last), m.finished.describe(m.Span, finished))
	a.LastCheck, a.LastFinishedCheck = m.last.check, m.finished.check
	return err
}

// updateFiles needs the answer's last check.
func (m *memory) updateFiles(a *knew.Answer) error {
	if err := cmp.Or(m.read.update(m.Span), m.edited.update(m.Span)); err != nil {
		return err
	}
	since := 0
	if a.LastCheck != nil {
		since = m.edited.newerThan(a.LastCheck.Citation)
	}
	a.Files = knew.Files{
		Read: m.read.paths, Edited: m.edited.paths, EditedSinceCheck: m.edited.paths[:since],
		LastRead: m.read.last, LastEdit: m.edited.last,
	}
	return nil
}

func (m *memory) updateCounts(a *knew.Answer) error {
	if !m.Counts {
		return nil
	}
	all, err := trail.StateOf[*Count](m.Trail, Counting, m.Stream.Info)
	if err != nil {
		return err
	}
	a.Events = int(*all)
	if m.Recorded >= m.Trail.Seq {
		return nil
	}
	before, err := trail.StateOf[*Count](m.Trail.At(m.Recorded, m.Trail.Valid), Counting, m.Stream.Info)
	if err != nil {
		return err
	}
	a.RecordedLater = max(a.Events-int(*before), 0)
	return nil
}

// describedCheck is a check, with the state of its call when it was described.
type describedCheck struct {
	check *knew.Check
	state callState
}

type callState struct {
	call, result uint64
	outcome      string
}

// describe reads a call, which may be nil, unless it is as it was last time.
func (d *describedCheck) describe(s *knew.Span, call *calls.Call) error {
	if call == nil {
		*d = describedCheck{}
		return nil
	}
	ended, err := call.Outcome()
	state := callState{call.Seq, call.ResultSeq, ended}
	if err != nil || state == d.state {
		return err
	}
	request, requestErr := call.Request()
	runner, summary, checkErr := call.Check()
	outcome, outcomeErr := call.CheckOutcome()
	citation, _, err := s.Cite(call.Seq)
	if err := cmp.Or(requestErr, checkErr, outcomeErr, err); err != nil {
		return err
	}
	*d = describedCheck{&knew.Check{Command: request.Target, Runner: runner, Outcome: outcome, Summary: summary, Citation: citation}, state}
	if call.ResultSeq == 0 {
		return nil
	}
	result, _, err := s.Cite(call.ResultSeq)
	d.check.Result = &result
	return err
}
