package sessions

import (
	"sort"
	"sync"

	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/usage"
	"github.com/ansdb/ansdb/internal/projection/value"
)

// sums has a session's tokens and cost after each of its responses. Its rows share it, and
// nothing is read until a column asks. The sums can't be in the fold, because a later event,
// even of another session, may take a response's place, and a setting may change its price.
type sums struct {
	tokens func() ([]usage.Usage, error)
	costs  func() ([]value.Value, error)
}

func sumsOf(t *streams.Trail, s streams.Stream) *sums {
	responses := sync.OnceValues(func() ([]usage.Usage, error) { return usage.All(t, s) })
	return &sums{
		tokens: sync.OnceValues(func() ([]usage.Usage, error) {
			all, err := responses()
			return runningTokens(all), err
		}),
		costs: sync.OnceValues(func() ([]value.Value, error) {
			all, err := responses()
			if err != nil {
				return nil, err
			}
			return runningCosts(all, usage.NewPricer(t, s))
		}),
	}
}

func runningTokens(responses []usage.Usage) []usage.Usage {
	totals := make([]usage.Usage, len(responses))
	var sum usage.Usage
	for i, u := range responses {
		sum.Time = u.Time
		sum.InputTokens += u.InputTokens
		sum.CacheReadTokens += u.CacheReadTokens
		sum.CacheWriteTokens += u.CacheWriteTokens
		sum.OutputTokens += u.OutputTokens
		totals[i] = sum
	}
	return totals
}

// runningCosts is null up to the first response that has a cost.
func runningCosts(responses []usage.Usage, pricer *usage.Pricer) ([]value.Value, error) {
	costs := make([]value.Value, len(responses))
	sum, anyKnown := 0.0, false
	for i := range responses {
		usd, known, err := pricer.Cost(&responses[i])
		if err != nil {
			return nil, err
		}
		sum, anyKnown = sum+usd, anyKnown || known
		if anyKnown {
			costs[i] = value.OfFloat(usage.Round(sum))
		}
	}
	return costs, nil
}

// responses returns how many the session had had by the row's time.
func (r *row) responses() (int, error) {
	totals, err := r.sums.tokens()
	return sort.Search(len(totals), func(i int) bool { return totals[i].Time.After(r.Ended) }), err
}

func tokens(name string, get func(*usage.Usage) int64) table.Field[streams.Row[row]] {
	return table.Lazy(name, value.Int, "the sum over its rows in usage, or null if it has none", func(r *streams.Row[row]) (value.Value, error) {
		responses, err := r.Item.responses()
		if responses == 0 {
			return value.Value{}, err
		}
		totals, err := r.Item.sums.tokens()
		return value.OfInt(get(&totals[responses-1])), err
	})
}

func costColumn(r *streams.Row[row]) (value.Value, error) {
	responses, err := r.Item.responses()
	if responses == 0 {
		return value.Value{}, err
	}
	costs, err := r.Item.sums.costs()
	if err != nil {
		return value.Value{}, err
	}
	return costs[responses-1], nil
}
