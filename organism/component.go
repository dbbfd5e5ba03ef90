package organism

import (
	"context"
	"time"

	"github.com/ansdb/ansdb"
)

// MaxAttempts is how often one stage may be tried, whatever components decide.
const MaxAttempts = 10

// Component attaches to the lifecycle of a run. Any of its functions may be nil.
// Of the components that could decide something, the first that does wins, and its
// decision is recorded as an intervention event.
type Component struct {
	Name string
	// RunStart is called once the run's start is recorded. An error halts the run.
	RunStart func(ctx context.Context, run, task string) error
	// BeforeStage is called before each attempt. Halt vetoes the stage.
	BeforeStage func(context.Context, Input) Decision
	// AfterStage judges an attempt before anything of it is written. If another
	// writer then makes its facts impossible, it is judged again as a failure.
	AfterStage func(context.Context, Input, Outcome) Decision
	// Record returns events to add to the batch of an attempt that ran, accepted or
	// not. Their agent and session are set to the run's.
	Record func(Input, Outcome) []ansdb.Entry
	// RunEnd is called once the run's end is recorded.
	RunEnd func(context.Context, Result)
}

// Outcome is what came of an attempt's work.
type Outcome struct {
	// Output has the extractor's facts too.
	Output
	// Err is nil unless the attempt failed.
	Err     error
	Latency time.Duration
}

// Action is what to do in the place of carrying on.
type Action string

// The actions. One that can't be taken halts the run.
const (
	// Retry tries the stage again, with a new view.
	Retry Action = "retry"
	// Escalate tries a fast stage again on the deep nucleus.
	Escalate Action = "escalate"
	// Halt ends the run.
	Halt Action = "halt"
)

// Signal is the class of what prompted a decision.
type Signal string

// The classes.
const (
	// Epistemic is output that is stagnant, poor or missing.
	Epistemic Signal = "epistemic"
	// Somatic is the token budget, pain and fatigue.
	Somatic Signal = "somatic"
	// Species is a threat to policy.
	Species Signal = "species"
)

// Decision is an intervention. With no Action it is none, and the run carries on.
type Decision struct {
	Action Action `json:"action"`
	Signal Signal `json:"signal,omitzero"`
	Reason string `json:"reason"`
	// Component is filled in by the run.
	Component string `json:"component,omitzero"`
}

func (w Workflow) before(ctx context.Context, in Input) Decision {
	return w.first(func(c Component) Decision {
		if c.BeforeStage == nil {
			return Decision{}
		}
		return c.BeforeStage(ctx, in)
	})
}

func (w Workflow) after(ctx context.Context, in Input, out Outcome) Decision {
	return w.first(func(c Component) Decision {
		if c.AfterStage == nil {
			return Decision{}
		}
		return c.AfterStage(ctx, in, out)
	})
}

func (w Workflow) first(ask func(Component) Decision) Decision {
	for _, c := range w.Components {
		var d Decision
		if err := guard(func() error {
			d = ask(c)
			return nil
		}); err != nil {
			d = Decision{Action: Halt, Reason: err.Error()}
		}
		if d.Action != "" {
			d.Component = c.Name
			return d
		}
	}
	return Decision{}
}

// feasible turns a decision that can't be carried out into a halt that says why.
func (w Workflow) feasible(d Decision, in Input) Decision {
	var obstacle string
	switch {
	case d.Action == "" || d.Action == Halt:
		return d
	case d.Action != Retry && d.Action != Escalate:
		obstacle = "there is no action " + string(d.Action)
	case in.Attempt >= MaxAttempts:
		obstacle = "the stage has reached the limit of attempts"
	case d.Action == Escalate && in.Tier != Fast:
		obstacle = "only a fast stage can be escalated"
	case d.Action == Escalate && w.Deep == nil:
		obstacle = "there is no deep nucleus to escalate to"
	default:
		return d
	}
	d.Action, d.Reason = Halt, d.Reason+", and "+obstacle
	return d
}
