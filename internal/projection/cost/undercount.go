package cost

import (
	"slices"

	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/usage"
)

// Some versions of Claude Code log a response's output tokens as they were when it began to
// stream, which is a handful however long it became.
const (
	// bytesPerToken is about the most that a token of prose or code has, on average.
	bytesPerToken = 4
	// shortfall is how many times too few a stream's tokens must be.
	shortfall = 3
	// leastBytes is the least text that is judged.
	leastBytes = 2000
)

// Undercount is a session, or a subagent, whose log has far too few output tokens for its text.
type Undercount struct {
	Agent        string `json:"agent"`
	Session      string `json:"session"`
	OutputTokens int64  `json:"output_tokens"`
	// TextBytes is the size of its messages, thinking and calls.
	TextBytes int64 `json:"text_bytes"`
	// Missing is roughly what the other tokens cost, at its last model's price, or 0 if that has none.
	Missing float64 `json:"missing_usd"`
}

func (u *Undercount) missingTokens() int64 { return u.TextBytes/bytesPerToken - u.OutputTokens }

// checkOutput notes the stream if it is undercounted. Where the source states a cost, that doesn't matter.
func (a *adder) checkOutput(s streams.Stream, pricer *usage.Pricer, rows []priced) error {
	if slices.ContainsFunc(rows, func(row priced) bool { return row.StatesCost || a.covered[row.Seq] }) {
		return nil
	}
	u, err := a.measureOutput(s)
	if err != nil || u.TextBytes < leastBytes || u.OutputTokens >= u.TextBytes/bytesPerToken/shortfall {
		return err
	}
	last := rows[len(rows)-1]
	u.Missing, _, err = pricer.Cost(&usage.Usage{Time: last.Time, Model: last.Model, OutputTokens: u.missingTokens()})
	a.report.Undercounted = append(a.report.Undercounted, u)
	return err
}

// measureOutput includes the responses that count in another session, since their text is here too.
func (a *adder) measureOutput(s streams.Stream) (Undercount, error) {
	u := Undercount{Agent: s.Agent(), Session: s.Session()}
	most := map[uint64]int64{}
	for step, err := range a.trail.Reader.Own(s.Info, trail.Position{Time: a.first.UnixMicro()}) {
		if err != nil || step.Time > a.last.UnixMicro() {
			return u, err
		}
		switch step.Code {
		case trail.Message, trail.Thinking, trail.Call:
			// The hook sees text, but no tokens.
			if !step.Live {
				u.TextBytes += int64(step.Size)
			}
		case trail.Usage:
			more := max(step.Numbers[trail.OutputTokens]-most[step.Key], 0)
			u.OutputTokens += more
			if step.Key != 0 {
				most[step.Key] += more
			}
		default:
		}
	}
	return u, nil
}
