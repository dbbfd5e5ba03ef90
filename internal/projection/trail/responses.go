package trail

import (
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// seeksBeforeScan is how many responses are looked up one by one, before all of
// an agent's are read in one scan.
const seeksBeforeScan = 512

// responses remembers which usage events lose to another of the same response.
// A fork repeats its parent's responses, so the rival may be in another stream.
type responses struct {
	seeks  map[string]int
	beaten map[string]map[uint64]bool
}

// Counts reports whether a usage step is the one that counts for its response:
// the first of those with the most output tokens.
func (r *Reader) Counts(agent string, usage *Step) (bool, error) {
	if usage.Key == 0 {
		return true, nil
	}
	known := &r.responses
	if known.seeks == nil {
		known.seeks, known.beaten = map[string]int{}, map[string]map[uint64]bool{}
	}
	if beaten, ok := known.beaten[agent]; ok {
		return !beaten[usage.Seq], nil
	}
	keys := responsesKey(agent)
	known.seeks[agent]++
	whole := known.seeks[agent] > seeksBeforeScan
	if !whole {
		keys = keys.Uint(usage.Key)
	}
	beaten, err := r.beatenIn(keys)
	if whole && err == nil {
		known.beaten[agent] = beaten
	}
	return !beaten[usage.Seq], err
}

func (r *Reader) beatenIn(prefix kv.Key) (map[uint64]bool, error) {
	beaten := map[uint64]bool{}
	var best Step
	for pair, err := range kv.Scan(r.index, kv.Prefix(prefix)) {
		if err != nil {
			return nil, err
		}
		_, rest := pair.Key[1:].CutText()
		value := binenc.NewReader(pair.Value)
		step := Step{Position: Position{Time: value.Int()}, Numbers: [5]int64{OutputTokens: value.Int()}}
		step.Key, rest = rest.CutUint()
		step.Seq, rest = rest.CutUint()
		step.since, step.until = sinceIn(rest), value.Uint()
		output, most := step.Numbers[OutputTokens], best.Numbers[OutputTokens]
		switch {
		case value.Err() != nil:
			return nil, value.Err()
		case !step.countsAt(r.Seq) || r.End().Before(step.Position):
		case step.Key != best.Key:
			best = step
		case output > most || output == most && step.Before(best.Position):
			beaten[best.Seq], best = true, step
		default:
			beaten[step.Seq] = true
		}
	}
	return beaten, nil
}
