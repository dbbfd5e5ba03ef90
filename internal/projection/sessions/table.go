package sessions

import (
	"iter"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/usage"
	"github.com/ansdb/ansdb/internal/projection/value"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: spec.Trail, Folds: []trail.Projection{snapshots}, Tables: []func() *table.Table{sessionsTable}}

// row is a state, with what its costly columns need.
type row struct {
	Session
	reader *trail.Reader
	sums   *sums
}

var sessionsTable = sync.OnceValue(func() *table.Table {
	state := streams.Column[row]
	ended := func(s *row) value.Value { return value.OfTime(s.Ended) }
	return streams.Table(
		table.Table{Name: "sessions", Doc: "Each session so far.", State: true, Key: []string{"agent", "session"}},
		append(streams.Fields[row](),
			state("parent", value.Text, "the session that started it, or that it forked from", func(s *row) value.Value { return value.OfTextOrNull(s.Parent) }),
			state("cwd", value.Text, "the folder in which it began", func(s *row) value.Value { return value.OfTextOrNull(s.Cwd) }),
			state("started", value.Time, "its first event", func(s *row) value.Value { return value.OfTime(s.Started) }),
			state("ended", value.Time, "its last event so far", ended),
			state("calls", value.Int, "its tool calls", func(s *row) value.Value { return value.OfInt(int64(s.Calls)) }),
			state("failures", value.Int, "those that failed", func(s *row) value.Value { return value.OfInt(int64(s.Failures)) }),
			state("time", value.Time, table.SinceDoc, ended),
			table.Lazy("title", value.Text, "the source's latest, or else the start of its first prompt", func(r *streams.Row[row]) (value.Value, error) {
				title, err := r.Item.title(r.Item.reader)
				return value.OfTextOrNull(title), err
			}),
			state("project", value.Text, "the last name of its folder", func(s *row) value.Value { return value.OfTextOrNull(projectOf(s.folder)) }),
			state("branch", value.Text, "its latest git branch", func(s *row) value.Value { return value.OfTextOrNull(s.branch) }),
			state("model", value.Text, "the model of its latest response", func(s *row) value.Value { return value.OfTextOrNull(s.model) }),
			state("prompts", value.Int, "its prompts, or a subagent's briefs", func(s *row) value.Value { return value.OfInt(int64(s.prompts)) }),
			tokens("input_tokens", func(u *usage.Usage) int64 { return u.InputTokens }),
			tokens("cache_read_tokens", func(u *usage.Usage) int64 { return u.CacheReadTokens }),
			tokens("cache_write_tokens", func(u *usage.Usage) int64 { return u.CacheWriteTokens }),
			tokens("output_tokens", func(u *usage.Usage) int64 { return u.OutputTokens }),
			table.Lazy("cost_usd", value.Float, "the sum over those of its rows in usage that have a cost, or null if none has", costColumn),
		),
		rows,
	)
})

func rows(scan *streams.Scan, s streams.Stream) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		if s.Session() == "" {
			return
		}
		sums := sumsOf(scan.Trail, s)
		for state, err := range statesFrom(History(scan.Trail, s), scan.First, func(s *Session) time.Time { return s.Ended }) {
			if !yield(row{state, scan.Trail.Reader, sums}, err) {
				return
			}
		}
	}
}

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
