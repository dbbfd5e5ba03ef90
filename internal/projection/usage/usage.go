// Package usage lists the tokens and the cost of each response, counted once.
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
	// CacheWriteHourTokens is the part of CacheWriteTokens that is kept for an hour.
	CacheWriteHourTokens int64
	// Total says that it is the sum of many responses.
	Total bool
	// StatesCost says that the source gave StatedCost. A [Pricer] gives the cost of any row.
	StatesCost bool
	StatedCost float64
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
			step.CacheWriteHour, step.Total, step.StatesCost, step.Cost,
		}, counts, err
	})
}

// All returns every one of a stream's responses.
func All(t *streams.Trail, s streams.Stream) (all []Usage, err error) {
	for u, err := range Of(t, s, when.FromMicros(when.Min), when.FromMicros(when.Max)) {
		if err != nil {
			return nil, err
		}
		all = append(all, u)
	}
	return all, nil
}

// row is a response, with its stream's pricer.
type row struct {
	Usage
	pricer *Pricer
}

func rows(scan *streams.Scan, s streams.Stream) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		pricer := NewPricer(scan.Trail, s)
		for u, err := range Of(scan.Trail, s, scan.First, scan.Last) {
			if !yield(row{u, pricer}, err) {
				return
			}
		}
	}
}

var usageTable = sync.OnceValue(func() *table.Table {
	tokens := func(name, doc string, get func(*row) int64) table.Field[streams.Row[row]] {
		return streams.Column(name, value.Int, doc, func(u *row) value.Value { return value.OfInt(get(u)) })
	}
	seq := func(u *row) uint64 { return u.Seq }
	return streams.Table(
		table.Table{
			Name: "usage", Doc: "The tokens of each response, counted once.", Key: []string{"seq"}, Kinds: []string{kind.Usage},
			Compared: []string{"cost_usd"},
		},
		append(streams.LogFields(func(u *row) (uint64, time.Time) { return u.Seq, u.Time }),
			streams.Column("model", value.Text, "the model", func(u *row) value.Value { return value.OfTextOrNull(u.Model) }),
			tokens("input_tokens", "input that was not cached", func(u *row) int64 { return u.InputTokens }),
			tokens("cache_read_tokens", "input read from the cache", func(u *row) int64 { return u.CacheReadTokens }),
			tokens("cache_write_tokens", "input written to the cache", func(u *row) int64 { return u.CacheWriteTokens }),
			tokens("output_tokens", "output, with reasoning", func(u *row) int64 { return u.OutputTokens }),
			streams.BodyText("response_id", "the response's id", seq),
			streams.BodyText("source", table.SourceDoc, seq),
			table.Lazy("cost_usd", value.Float, "the source's own figure, or else the list price, or null if there is neither", costColumn),
		),
		rows,
	)
})

func costColumn(r *streams.Row[row]) (value.Value, error) {
	usd, known, err := r.Item.pricer.Cost(&r.Item.Usage)
	if !known {
		return value.Value{}, err
	}
	return value.OfFloat(usd), err
}
