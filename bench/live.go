package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ansdb/ansdb/internal/live/hook"
)

const (
	liveRuns      = 101
	parallelHooks = 8
	// longAgent has a quarter of the events, all in one session, so that reading its
	// state must not depend on the length of its history.
	longAgent, longSession = "agent-0", "long"
	// learnedAgent keeps its facts on many subjects.
	learnedAgent = "agent-1"
)

// served is a store whose owner is this process.
type served struct {
	*product
	binary, dir string
	calls       atomic.Int64
	isLooping   bool
	// stopHooks ends the answering of hooks.
	stopHooks func() error
}

func (b *bench) serve(binary string, events int) (*served, error) {
	s := &served{binary: binary, dir: filepath.Join(b.dir, fmt.Sprint("live", events))}
	var err error
	if s.product, err = openProduct(s.dir); err != nil {
		return nil, err
	}
	for batch := range newGenerator(1).batches(events) {
		for i, e := range batch {
			if e.Agent == longAgent {
				batch[i].Session = longSession
			}
			// An answer that lists more facts is longer, which is not what is being measured.
			if e.Agent == longAgent && e.Kind == "fact" {
				batch[i].Subject = "subject"
			}
		}
		if err := s.append(batch); err != nil {
			return nil, errors.Join(err, s.close())
		}
	}
	s.answerHooks()
	return s, nil
}

// answerHooks does what the background owner does.
func (s *served) answerHooks() {
	ctx, stop := context.WithCancel(context.Background())
	owner := hook.Claim(ctx, s.dir, time.Millisecond)
	var group errgroup.Group
	group.Go(func() error { return owner.Serve(ctx, s.db, func(warning string) { fmt.Fprintln(os.Stderr, warning) }) })
	s.stopHooks = func() error {
		stop()
		return errors.Join(group.Wait(), owner.Release())
	}
}

func (s *served) run(stdin string, args ...string) error { return s.runProgram(s.binary, stdin, args) }

func (s *served) runProgram(program, stdin string, args []string) error {
	command := exec.CommandContext(context.Background(), program, append(args, "--dir", s.dir)...)
	var complaints strings.Builder
	command.Stdin, command.Stderr, command.Env = strings.NewReader(stdin), &complaints, append(os.Environ(), "ANSDB_NO_SERVE=1")
	if err := command.Run(); err != nil || complaints.Len() > 0 {
		return errors.Join(err, fmt.Errorf("ansdb %s: %s", args[0], &complaints))
	}
	return nil
}

func (s *served) hook() error {
	return s.run(s.nextPayload(), "hook", "--agent", longAgent)
}

func (s *served) smallHook() error {
	return s.runProgram(s.binary+"-hook", s.nextPayload(), []string{"--agent", longAgent})
}

// nextPayload is the next of a call's two. One call in ten fails, which makes the hook read the pain.
// So does each call of an agent that is in a loop, and runs one command again and again.
func (s *served) nextPayload() string {
	n := s.calls.Add(1) - 1
	command := "go test ./..."
	if !s.isLooping {
		command += " -run Test" + strings.Repeat("x", int(n/2%50))
	}
	event := `"PreToolUse"`
	if n%20 == 19 {
		event = `"PostToolUseFailure","error":"Exit code 1\n--- FAIL: TestParse (0.00s)\nFAIL"`
	} else if n%2 == 1 {
		event = `"PostToolUse","tool_response":{"stdout":"ok  \tapp\t0.01s","stderr":""}`
	}
	return fmt.Sprintf(`{"hook_event_name":%s,"session_id":%q,"cwd":"/src","tool_name":"Bash","tool_use_id":"t%d","tool_input":{"command":%q}}`,
		event, longSession, n/2, command)
}

// live measures the commands that an agent waits for, as whole processes, on a
// store and on one a tenth of its size.
func (b *bench) live() (err error) {
	binary, err := b.binary()
	if err == nil {
		err = b.startUp(binary)
	}
	var stores [2]*served
	for i, events := range []int{b.events, b.events / 10} {
		if err == nil {
			stores[i], err = b.serve(binary, events)
		}
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stores[i].stopHooks(), stores[i].close()) }()
	}
	for _, c := range []struct {
		name string
		run  func(*served) error
		// target is in milliseconds, or 0 if there is none.
		target float64
	}{
		{"ansdb knew", func(s *served) error { return s.run("", "knew", longAgent) }, 20},
		{"ansdb pain status", func(s *served) error { return s.run("", "pain", "status", longAgent) }, 0},
		{"ansdb hook", (*served).hook, 0},
		{"ansdb-hook", (*served).smallHook, 5},
	} {
		times, err := race(liveRuns*b.rounds, func() error { return c.run(stores[0]) }, func() error { return c.run(stores[1]) })
		if err != nil {
			return err
		}
		whole := result{Measure: c.name + ", owner running", Unit: "ms", Ansdb: times[0] * 1e3}
		if c.target > 0 {
			whole = whole.under(c.target)
		}
		b.add(whole)
		b.add(result{Measure: "  against a tenth of the events", Unit: "times", Ansdb: times[0] / times[1]}.under(1.5))
	}
	times, err := race(liveRuns*b.rounds, func() error { return stores[0].run("", "knew", learnedAgent) })
	if err != nil {
		return err
	}
	b.add(result{Measure: "ansdb knew, for an agent with up to 2,000 facts", Unit: "ms", Ansdb: times[0] * 1e3})
	if err := b.hooksAtOnce(stores[0]); err != nil {
		return err
	}
	stores[0].isLooping = true
	times, err = race(liveRuns*b.rounds, stores[0].smallHook)
	if err != nil {
		return err
	}
	b.add(result{Measure: "ansdb-hook, for an agent in a loop", Unit: "ms", Ansdb: times[0] * 1e3})
	return b.kernel(stores)
}

// startUp measures the CPU time that every command takes before it does its own work.
func (b *bench) startUp(binary string) error {
	times := make([]float64, liveRuns*b.rounds)
	for i := range times {
		command := exec.CommandContext(context.Background(), binary, "version")
		if err := command.Run(); err != nil {
			return fmt.Errorf("ansdb version: %w", err)
		}
		times[i] = cpuSeconds(command)
	}
	b.add(result{Measure: "ansdb version, CPU time", Unit: "ms", Ansdb: median(times) * 1e3}.under(10))
	return nil
}

func (b *bench) hooksAtOnce(s *served) error {
	var group errgroup.Group
	group.SetLimit(parallelHooks)
	times := make([]float64, parallelHooks*liveRuns*b.rounds)
	for i := range times {
		group.Go(func() error {
			started := time.Now()
			defer func() { times[i] = time.Since(started).Seconds() }()
			return s.smallHook()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	b.add(result{Measure: "p99 of ansdb-hook, 8 at once", Unit: "ms", Ansdb: p99(times) * 1e3}.under(30))
	return nil
}

func p99(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)*99/100]
}
