package physiology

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
	Checks  []outcome.Check
	// Output is read only for a failure.
	Output string

	acts  outcome.Call
	input []byte
}

// Examine reads a call that has ended.
func Examine(call *calls.Call) (*Ended, error) {
	result, outcomeErr := call.Outcome()
	request, err := call.Request()
	e := &Ended{Call: call, Outcome: outcome.Outcome(result), acts: calls.Acts(request), input: request.Input}
	checks, checksErr := call.Checks()
	e.Checks = checks
	if err = cmp.Or(outcomeErr, err, checksErr); err == nil && e.Outcome == outcome.Failed {
		var reply calls.Reply
		reply, err = call.Reply()
		e.Output = reply.Output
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
	if c := outcome.Telling(e.Checks, outcome.Failed); c.Sort != 0 && c.Outcome != outcome.OK && !c.NotRun {
		return ActionOf(e.Call.Tool, e.acts, c.Name), c.Failures
	}
	return ActionOf(e.Call.Tool, e.acts, ""), 0
}

func (e *Ended) succeeded() (actions []Action) {
	for _, name := range append(outcome.Runners(e.acts), "") {
		ended := e.Outcome
		own := slices.DeleteFunc(slices.Clone(e.Checks), func(c outcome.Check) bool { return c.Name != name || name == "" })
		// A pipe may have cut off the report of a check whose call showed no failure.
		if c := outcome.Telling(own, outcome.Failed); c.Sort != 0 && (c.Outcome != outcome.Unknown || c.Empty || c.NotRun || c.Command.Muted) {
			ended = c.Outcome
		}
		if ended == outcome.OK {
			actions = append(actions, ActionOf(e.Call.Tool, e.acts, name))
		}
	}
	return actions
}
