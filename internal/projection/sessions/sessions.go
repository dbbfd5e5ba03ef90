// Package sessions folds a stream into its parent, its span and its counts of calls.
package sessions

import (
	"iter"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Session is the state of a session after some of its events.
type Session struct {
	// Parent is the session that started this subagent, or that this one forked from.
	Parent string
	Cwd    string
	// Started is the time of its first event, and Ended that of its last so far.
	Started, Ended time.Time
	// Calls and Failures count its own calls, not those that it inherited.
	Calls, Failures int
}

// History yields a session's state after each moment at which it had events.
func History(t *streams.Trail, s streams.Stream) iter.Seq2[Session, error] {
	return func(yield func(Session, error) bool) {
		fold := sessionFold{pairing: calls.Pairing{Reader: t.Reader}}
		for step, err := range t.Reader.Lineage(s.Info, trail.Start) {
			if err == nil {
				if fold.begun && !step.Inherited && step.Time != fold.Ended.UnixMicro() && !yield(fold.Session, nil) {
					return
				}
				err = fold.step(step)
			}
			if err != nil {
				yield(Session{}, err)
				return
			}
		}
		if fold.begun {
			yield(fold.Session, nil)
		}
	}
}

type sessionFold struct {
	Session
	pairing    calls.Pairing
	begun      bool
	isSubagent bool
}

func (f *sessionFold) step(s *trail.Step) error {
	if !s.Inherited {
		if f.Ended = when.FromMicros(s.Time); !f.begun {
			f.Started, f.begun = f.Ended, true
		}
	}
	if s.Code == trail.Fork && !f.isSubagent {
		f.Parent = s.Name
	}
	if s.Code == trail.Session {
		body, err := f.pairing.Reader.Body(s.Seq)
		if cwd := body.Get("cwd").Text(); cwd != "" {
			f.Cwd = cwd
		}
		if parent := body.Get("parent").Text(); parent != "" {
			f.Parent, f.isSubagent = parent, true
		}
		return err
	}
	begun, answered := f.pairing.Step(s)
	if begun != nil && !calls.Inherited(begun) {
		f.Calls++
	}
	if answered == nil || calls.Inherited(answered) {
		return nil
	}
	result, err := answered.Outcome()
	if result == string(outcome.Failed) {
		f.Failures++
	}
	return err
}
