// Package kernel is a six-step cognitive loop that needs no model: OBSERVE, COGNIZE,
// DECIDE, SPEAK, STORE and REFLECT. It keeps no state of its own. Each turn reads
// the last one from the ledger and is one synced atomic batch, so any process can
// resume an agent, and two that run one never lose or repeat an iteration.
package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/cognition"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// DefaultAgent is the agent of a kernel that names none.
const DefaultAgent = "kernel"

// MaxInputBytes is the size of the longest input.
const MaxInputBytes = 1 << 20

// ErrShutdown is returned by a kernel that has been shut down.
var ErrShutdown = errors.New("the kernel has been shut down")

// Options configures [Boot]. The zero value is usable.
type Options struct {
	Agent string
	// Goal bears on how confidently skills are run.
	Goal string
	// Skills is the registry, or nil for the built-in synthetic one.
	Skills *Registry
	// Handlers holds what to run for each skill, by its name. A skill without one does nothing.
	Handlers map[string]Handler
	// Execute runs the program that a SKILL.md names under "run", for a skill with no handler.
	Execute bool
	// Timeout bounds each such program, by default to a minute.
	Timeout time.Duration
}

// Handler is a skill's work. Those of one group run at the same time. Its error, or
// its panic, is recorded and doesn't end the turn. It runs once for each turn.
type Handler func(ctx context.Context, call Call) (output string, err error)

// Call is what a handler is given.
type Call struct {
	Skill         Skill
	Input, Intent string
	// Mode is high_confidence_execution, contextual_execution or low_confidence_stub.
	Mode     string
	Recalled []Recalled
	// Earlier has the runs of the groups before this skill's.
	Earlier []SkillRun
}

// Kernel runs one agent's turns. It is safe for concurrent use.
type Kernel struct {
	db      *ansdb.DB
	options Options

	// mu lets one turn run at a time, and Shutdown wait for it.
	mu   sync.Mutex
	down bool
}

// Boot returns a kernel that resumes the agent where the ledger has it. It writes nothing.
func Boot(ctx context.Context, db *ansdb.DB, options Options) (_ *Kernel, err error) {
	options.Agent, options.Handlers = cmp.Or(options.Agent, DefaultAgent), maps.Clone(options.Handlers)
	if err := (ledger.Entry{Kind: kind.Turn, Agent: options.Agent}).Validate(); err != nil {
		return nil, err
	} else if options.Skills == nil {
		options.Skills = builtin()
	}
	for name := range options.Handlers {
		if _, known := options.Skills.skills[name]; !known {
			return nil, fmt.Errorf("there is a handler for %.60q, which is no skill of the registry", name)
		}
	}
	if options.Timeout < 0 {
		return nil, errors.New("the time-out is negative")
	} else if options.Execute && options.Skills.badRuns != nil {
		return nil, options.Skills.badRuns
	}
	options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	k := &Kernel{db: db, options: options}
	if _, err := k.read(ctx); err != nil {
		return nil, err
	}
	return k, nil
}

// Shutdown waits for a turn that is under way, and refuses later ones. It leaves the store open.
func (k *Kernel) Shutdown() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.down = true
}

// Run takes one turn. If it fails, the ledger has all of the turn or none of it.
// If ctx ends in mid-turn, no further handler starts, and what was done is still recorded.
func (k *Kernel) Run(ctx context.Context, input string) (*Turn, error) {
	if len(input) > MaxInputBytes {
		return nil, fmt.Errorf("the input is %d bytes, over the limit of 1 MiB", len(input))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	started := time.Now()
	var t *Turn
	result, err := k.commit(context.WithoutCancel(ctx), func(p *past) (entries []ansdb.Entry, err error) {
		// When another process took the iteration, all is worked out again but what the skills did.
		var ran []SkillRun
		if t != nil {
			ran = t.Execution.Skills
		}
		if t, err = k.runSteps(ctx, p, input, ran); err != nil {
			return nil, err
		}
		return t.entries(p, k.options.Goal, time.Since(started))
	})
	if err != nil {
		return nil, err
	}
	last := result.Receipts[len(result.Receipts)-1]
	t.CogState.Seq, t.CogState.Time, t.LatencyMS = last.Seq, last.RecordTime, milliseconds(time.Since(started))
	return t, nil
}

// Reset starts the agent afresh, with no state, memory or narrative. It is an
// event like any other, so the past can still be queried.
func (k *Kernel) Reset(ctx context.Context) (ledger.Receipt, error) {
	result, err := k.commit(ctx, func(p *past) ([]ansdb.Entry, error) {
		state, err := p.stateEntry(checkpoint{State: cognition.State{Resets: p.Resets + 1}}, 1)
		return []ansdb.Entry{{Kind: kind.KernelReset}, state}, err
	})
	if err != nil {
		return ledger.Receipt{}, err
	}
	return result.Receipts[0], nil
}

// commit appends what next makes of the agent's past, unless that has moved on meanwhile.
func (k *Kernel) commit(ctx context.Context, next func(*past) ([]ansdb.Entry, error)) (ledger.Result, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for !k.down {
		p, err := k.read(ctx)
		if err != nil {
			return ledger.Result{}, err
		}
		entries, err := next(p)
		if err != nil {
			return ledger.Result{}, err
		}
		for i := range entries {
			entries[i].Agent = k.options.Agent
		}
		result, err := k.db.Append(ctx, entries, ledger.ExpectSubject(k.options.Agent, stateSubject, p.view.Head().Seq))
		if !errors.Is(err, ledger.ErrUnexpectedSeq) {
			return result, err
		}
	}
	return ledger.Result{}, ErrShutdown
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
