package sessions

import (
	"iter"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: spec.Trail, Tables: []func() *table.Table{sessionsTable}}

var sessionsTable = sync.OnceValue(func() *table.Table {
	state := streams.Column[Session]
	ended := func(s *Session) value.Value { return value.OfTime(s.Ended) }
	return streams.Table(
		table.Table{Name: "sessions", Doc: "Each session so far.", State: true, Key: []string{"agent", "session"}},
		append(streams.Fields[Session](),
			state("parent", value.Text, "the session that started it, or that it forked from", func(s *Session) value.Value { return value.OfTextOrNull(s.Parent) }),
			state("cwd", value.Text, "the folder in which it began", func(s *Session) value.Value { return value.OfTextOrNull(s.Cwd) }),
			state("started", value.Time, "its first event", func(s *Session) value.Value { return value.OfTime(s.Started) }),
			state("ended", value.Time, "its last event so far", ended),
			state("calls", value.Int, "its tool calls", func(s *Session) value.Value { return value.OfInt(int64(s.Calls)) }),
			state("failures", value.Int, "those that failed", func(s *Session) value.Value { return value.OfInt(int64(s.Failures)) }),
			state("time", value.Time, table.SinceDoc, ended),
		),
		func(scan *streams.Scan, s streams.Stream) iter.Seq2[Session, error] {
			if s.Session() == "" {
				return func(func(Session, error) bool) {}
			}
			return statesFrom(History(scan.Trail, s), scan.First, func(s *Session) time.Time { return s.Ended })
		},
	)
})

// statesFrom yields the state that held at first, and every later one.
func statesFrom[T any](states iter.Seq2[T, error], first time.Time, since func(*T) time.Time) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var (
			held    T
			holding bool
		)
		for state, err := range states {
			if err != nil {
				yield(state, err)
				return
			}
			if holding && since(&state).After(first) && !yield(held, nil) {
				return
			}
			held, holding = state, true
		}
		if holding {
			yield(held, nil)
		}
	}
}
