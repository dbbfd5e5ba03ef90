// Package usage lists the tokens of each response, counted once.
package usage

import (
	"iter"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: spec.Trail, Tables: []func() *table.Table{usageTable}}

// Usage is the tokens of one response. A figure that its event doesn't give is 0.
type Usage struct {
	Seq   uint64
	Time  time.Time
	Model string
	// InputTokens leaves out those read from or written to the cache.
	InputTokens, CacheReadTokens, CacheWriteTokens, OutputTokens int64
}

// Of yields a stream's responses from first to last, both included. Of an
// agent's events with one response_id, only the one with the most output counts.
func Of(t *streams.Trail, s streams.Stream, first, last time.Time) iter.Seq2[Usage, error] {
	return streams.Pick(t, s, first, last, func(step *trail.Step) (Usage, bool, error) {
		if step.Code != trail.Usage {
			return Usage{}, false, nil
		}
		counts, err := t.Reader.Counts(s.Info.Agent, step)
		tokens := func(i int) int64 { return max(step.Numbers[i], 0) }
		return Usage{
			step.Seq, when.FromMicros(step.Time), step.Name,
			tokens(trail.InputTokens), tokens(trail.CacheReadTokens), tokens(trail.CacheWriteTokens), tokens(trail.OutputTokens),
		}, counts, err
	})
}

var usageTable = sync.OnceValue(func() *table.Table {
	tokens := func(name, doc string, get func(*Usage) int64) table.Field[streams.Row[Usage]] {
		return table.Plain(name, value.Int, doc, func(r *streams.Row[Usage]) value.Value { return value.OfInt(get(&r.Item)) })
	}
	seq := func(u *Usage) uint64 { return u.Seq }
	return streams.LogTable(
		table.Table{Name: "usage", Doc: "The tokens of each response, counted once.", Settled: true, Kinds: []string{kind.Usage}},
		Of, func(u *Usage) (uint64, time.Time) { return u.Seq, u.Time },
		table.Plain("model", value.Text, "the model", func(r *streams.Row[Usage]) value.Value { return value.OfTextOrNull(r.Item.Model) }),
		tokens("input_tokens", "input that was not cached", func(u *Usage) int64 { return u.InputTokens }),
		tokens("cache_read_tokens", "input read from the cache", func(u *Usage) int64 { return u.CacheReadTokens }),
		tokens("cache_write_tokens", "input written to the cache", func(u *Usage) int64 { return u.CacheWriteTokens }),
		tokens("output_tokens", "output, with reasoning", func(u *Usage) int64 { return u.OutputTokens }),
		streams.BodyText("response_id", "the response's id", seq),
		streams.BodyText("source", table.SourceDoc, seq),
	)
})
