package organism

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/projections"
	"github.com/ansdb/ansdb/projections/facts"
	"github.com/ansdb/ansdb/projections/kind"
)

// Workflow is stages that run in order. It keeps no state, so it may be run many
// times at once if its handlers, nuclei and components allow that.
type Workflow struct {
	// Name is the agent's name in the ledger.
	Name   string
	Stages []Stage
	// Fast and Deep are needed only if a stage is of that tier. Escalating needs Deep.
	Fast, Deep Nucleus
	// Components are called in order. With none, the first failure halts the run.
	Components []Component
}

// Tier names one of a workflow's nuclei. It is "" for a handler.
type Tier string

// The tiers.
const (
	Fast Tier = "fast"
	Deep Tier = "deep"
)

// Handler does a stage's work without a model. An error or a panic fails the attempt.
type Handler func(context.Context, Input) (Output, error)

// Stage is one step. It has either a Handler, or a Tier and Instructions.
type Stage struct {
	// Name is unique in its workflow.
	Name         string
	Handler      Handler
	Tier         Tier
	Instructions string
	// When skips the stage if it returns false.
	When func(Input) bool
	// Read lists the subjects whose facts the stage is given, whichever agent's they are.
	Read []string
	// ReadFunc picks more facts from the view. Its Input has those of Read.
	ReadFunc func(Input, View) ([]facts.Fact, error)
	// EmitOutputFact records the output as a fact, whose subject is the run's id and
	// whose predicate is the stage's name.
	EmitOutputFact bool
	// Extract finds facts to write in the stage's output. An error fails the attempt.
	Extract func(Input, Output) ([]Write, error)
}

// Topology is a workflow's shape.
type Topology struct {
	Name   string
	Stages []string
}

// Input is what one attempt sees. Its maps are the attempt's own copies.
type Input struct {
	Run, Task, Stage string
	// Attempt counts from 1 in each stage.
	Attempt int
	// Tier is the stage's own, or Deep once it has been escalated.
	Tier     Tier
	Topology Topology
	// Shared is the shared state as decoded from JSON, with json.Number for numbers.
	Shared map[string]any
	// Outputs has the text of each stage accepted so far.
	Outputs map[string]string
	// Facts are those that the stage asked for.
	Facts []facts.Fact
	// Condition is the agent's pain and fatigue in this run, at the attempt's view.
	Condition projections.Condition
	// Earlier has the run's attempts so far.
	Earlier []Attempt
}

// Output is what an attempt made. None of it takes effect unless it is accepted.
type Output struct {
	Text string
	// Shared is merged into the shared state, key by key. encoding/json must be able to write it.
	Shared map[string]any
	Facts  []Write
	// Usage is for a handler that calls a model itself. It counts even if the attempt fails.
	Usage Usage
}

// Validate returns the reason why the workflow can't run, or nil.
func (w Workflow) Validate() error {
	if err := checkName(w.Name); err != nil {
		return fmt.Errorf("the workflow %w", err)
	} else if len(w.Stages) == 0 {
		return errors.New("the workflow has no stages")
	}
	for i, s := range w.Stages {
		if err := checkName(s.Name); err != nil {
			return fmt.Errorf("stage %d %w", i+1, err)
		} else if slices.ContainsFunc(w.Stages[:i], func(other Stage) bool { return other.Name == s.Name }) {
			return fmt.Errorf("there are two stages named %.60q", s.Name)
		} else if err := w.checkStage(s); err != nil {
			return fmt.Errorf("the stage %.60q %w", s.Name, err)
		}
	}
	for i, c := range w.Components {
		if err := checkName(c.Name); err != nil {
			return fmt.Errorf("component %d %w", i+1, err)
		}
	}
	return nil
}

func checkName(name string) error {
	if strings.TrimSpace(name) == "" {
		return errors.New("has no name")
	} else if err := (ansdb.Entry{Kind: kind.Stage, Subject: name}).Validate(); err != nil {
		return errors.New("needs a name that is UTF-8 and at most 4 KiB")
	}
	return nil
}

func (w Workflow) checkStage(s Stage) error {
	switch {
	case s.Handler != nil && (s.Tier != "" || s.Instructions != ""):
		return errors.New("has a handler, so it takes no tier or instructions")
	case s.Handler != nil:
		return nil
	case s.Tier != Fast && s.Tier != Deep:
		return errors.New("needs a handler, or the tier fast or deep")
	case w.nucleus(s.Tier) == nil:
		return fmt.Errorf("needs the %s nucleus, which the workflow lacks", s.Tier)
	case strings.TrimSpace(s.Instructions) == "":
		return errors.New("has no instructions")
	}
	return nil
}

func (w Workflow) nucleus(tier Tier) Nucleus {
	if tier == Fast {
		return w.Fast
	}
	return w.Deep
}

func (w Workflow) topology() Topology {
	t := Topology{Name: w.Name}
	for _, s := range w.Stages {
		t.Stages = append(t.Stages, s.Name)
	}
	return t
}
