package tasks

import (
	"time"

	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// knewPart gives what needed attention, among the agent's tasks.
func knewPart(s *knew.Span) (knew.Update, error) {
	reader, err := Open(s.View, s.Batched)
	if err != nil {
		return nil, err
	}
	changes, err := s.Changes(func(e ledger.Event) bool { return e.Agent == s.Stream.Agent() }, kind.Tasks)
	var held []Task
	return func(a *knew.Answer, at time.Time) (err error) {
		if changes.Passed(at) {
			held, err = reader.At(a.Agent, at)
		}
		a.Tasks = AgendaOf(held, at)
		return err
	}, err
}
