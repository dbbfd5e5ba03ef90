package recall

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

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
	a.Failing = m.failures()
	return err
}

func (m *memory) failures() (failures []knew.Failure) {
	newest := slices.SortedFunc(maps.Values(m.state.Failing), func(a, b *calls.Call) int { return calls.Begun(b).Compare(calls.Begun(a)) })
	// Several checks may have failed in one call.
	for _, call := range slices.CompactFunc(newest, func(a, b *calls.Call) bool { return a.Seq == b.Seq }) {
		failures = append(failures, knew.Failure{
			Result: trail.Position{Time: call.Ended.UnixMicro(), Seq: call.ResultSeq},
			Read: func() (*knew.Check, []outcome.Check, error) {
				defer calls.Forget(call)
				check, checkErr := checkOf(m.Span, call)
				checks, err := call.Checks()
				return check, checks, cmp.Or(checkErr, err)
			},
		})
	}
	return failures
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
	d.state = state
	d.check, err = checkOf(s, call)
	return err
}

// checkOf describes a call that ran a check.
func checkOf(s *knew.Span, call *calls.Call) (*knew.Check, error) {
	request, requestErr := call.Request()
	runner, summary, checkErr := call.Check()
	ended, outcomeErr := call.CheckOutcome()
	citation, _, err := s.Cite(call.Seq)
	check := &knew.Check{Command: request.Target, Runner: runner, Outcome: ended, Summary: summary, Citation: citation}
	if err := cmp.Or(requestErr, checkErr, outcomeErr, err); err != nil || call.ResultSeq == 0 {
		return check, err
	}
	result, _, err := s.Cite(call.ResultSeq)
	check.Result = &result
	return check, err
}
