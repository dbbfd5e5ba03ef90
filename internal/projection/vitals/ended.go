package vitals

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// Ended is a call that has its result, read as far as the fold needs.
type Ended struct {
	Call    *calls.Call
	Outcome outcome.Outcome
	Checks  []outcome.Judged
	// Output is read only for a failure or a check.
	Output string

	acts   outcome.Call
	input  []byte
	erased bool
}

// Examine reads a call that has ended.
func Examine(call *calls.Call) (*Ended, error) {
	result, outcomeErr := call.Outcome()
	request, err := call.Request()
	e := &Ended{Call: call, Outcome: outcome.Outcome(result), acts: calls.Acts(request), input: request.Input, erased: calls.Erased(request)}
	if err = cmp.Or(outcomeErr, err); err == nil && (e.Outcome == outcome.Failed || len(outcome.Runners(e.acts)) > 0) {
		var reply calls.Reply
		reply, err = call.Reply()
		e.Output, e.Checks = reply.Output, outcome.Judge(e.acts, e.Outcome, reply.Output)
	}
	return e, err
}

// attempt tells one try of an action from a different one.
func (e *Ended) attempt() uint64 {
	if e.acts.Shell {
		return trail.Hash(strings.TrimSpace(e.acts.Target))
	}
	return trail.Hash(string(e.input))
}

// Blamed returns the action of a failure, and how many failures its summary counts.
// A check that passed, or never started, leaves the blame with the whole command.
func (e *Ended) Blamed() (_ Action, failures int) {
	for _, c := range e.Checks {
		if c.Outcome != outcome.OK && !c.NotRun {
			return ActionOf(e.Call.Tool, e.acts, c.Runner), outcome.Failures(c.Summary)
		}
	}
	return ActionOf(e.Call.Tool, e.acts, ""), 0
}

func (e *Ended) succeeded() (actions []Action) {
	for _, runner := range append(outcome.Runners(e.acts), "") {
		// One run of a task runner may print a summary, and so be a check, and the next not.
		ended := e.Outcome
		if i := slices.IndexFunc(e.Checks, func(c outcome.Judged) bool { return c.Runner == runner }); i >= 0 {
			ended = e.Checks[i].Outcome
		}
		if ended == outcome.OK {
			actions = append(actions, ActionOf(e.Call.Tool, e.acts, runner))
		}
	}
	return actions
}
