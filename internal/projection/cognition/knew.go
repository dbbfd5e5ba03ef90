package cognition

import (
	"time"

	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/text/when"
)

// knewPart gives the kernel's state, if the agent runs on it.
func knewPart(s *knew.Span) (knew.Update, error) {
	reader, err := Open(s.View)
	if err != nil {
		return nil, err
	}
	var states []State
	for state, err := range reader.States(s.Stream.Agent(), s.Batched, s.First, s.Last) {
		if err != nil {
			return nil, err
		}
		state.Time = when.In(state.Time, s.Zone)
		states = append(states, state)
	}
	return func(a *knew.Answer, at time.Time) error {
		for ; len(states) > 0 && !states[0].Time.After(at); states = states[1:] {
			a.CogState = &states[0]
		}
		return nil
	}, nil
}
