// Package claims sets each statement by an agent that tests, a build, a type check
// or a lint pass beside the run that supports or contradicts it. It reads tool
// results, never the agent's summary of them, and asks no model.
package claims

import (
	"iter"
	"math"
	"time"

	"github.com/ansdb/ansdb/internal/judge/sentence"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/vitals"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Claim is one sentence, and what the latest check of its sort before it says.
type Claim struct {
	// Seq and Time are the message's.
	Seq  uint64
	Time time.Time
	Text string
	// Verdict is supported, stale, contradicted, unsupported or unknown. Of a
	// sentence about several sorts of check it is the worst.
	Verdict string
	// Check is the run that the verdict rests on, or nil.
	Check *calls.Call
	// Evidence has the seqs of that run's call and result, and of the edit that made it stale.
	Evidence []uint64
}

// Reader reads claims at one point. Like its view, it is not safe for concurrent use.
type Reader struct{ streams *trail.Reader }

// Open returns a reader of the events up to seq that had happened by valid.
func Open(view *ledger.View, seq uint64, valid time.Time) (*Reader, error) {
	streams, err := trail.Open(view, seq, valid.UnixMicro())
	if err != nil {
		return nil, err
	}
	return &Reader{streams}, nil
}

// Scanned returns how many index entries the reader has folded, one for each event.
func (r *Reader) Scanned() int { return r.streams.Scanned }

// Claims yields a session's own claims from first on. An error is the last thing that it yields.
func (r *Reader) Claims(agent, session string, first time.Time) iter.Seq2[Claim, error] {
	return func(yield func(Claim, error) bool) {
		if err := r.each(agent, session, first.UnixMicro(), func(c Claim) bool { return yield(c, nil) }); err != nil {
			yield(Claim{}, err)
		}
	}
}

func (r *Reader) each(agent, session string, first int64, visit func(Claim) bool) error {
	info, err := r.streams.Find(agent, session)
	if err != nil {
		return err
	}
	var state *vitals.State
	at := trail.Position{Time: max(first, info.FirstTime) - 1, Seq: math.MaxUint64}
	// Most messages claim nothing, so the checks are folded only up to those that do.
	for step, err := range r.streams.Own(info, at) {
		var found []sentence.Claim
		if err == nil {
			found, err = vitals.ClaimsIn(r.streams, step)
		}
		if err != nil {
			return err
		} else if len(found) == 0 {
			continue
		}
		if state == nil {
			at.Time = step.Time - 1
			state, err = trail.StateOf[*vitals.State](r.streams.At(r.streams.Seq, at.Time), vitals.Projection, info)
		}
		var receipts vitals.Receipts
		if err == nil {
			receipts, err = r.advance(state, info, at, step.Position)
		}
		if at = step.Position; err != nil {
			return err
		}
		for _, c := range found {
			if !visit(claimOf(step, c, receipts.JudgeClaim(c))) {
				return nil
			}
		}
	}
	return nil
}

// advance folds the steps between two positions, and returns the receipts there.
func (r *Reader) advance(state *vitals.State, info trail.Info, after, before trail.Position) (vitals.Receipts, error) {
	for step, err := range r.streams.Context(info, after) {
		if err == nil && !step.Before(before) {
			break
		} else if err == nil {
			err = state.Step(step)
		}
		if err != nil {
			return vitals.Receipts{}, err
		}
	}
	own, err := state.Receipts()
	if err != nil {
		return own, err
	}
	return vitals.WithSubagents(r.streams, info, own, before)
}

func claimOf(message *trail.Step, c sentence.Claim, f vitals.Finding) Claim {
	out := Claim{Seq: message.Seq, Time: when.FromMicros(message.Time), Text: c.Text, Verdict: f.String()}
	if f.Call == nil {
		return out
	}
	// A copy, since a call that is still running changes when its result is folded.
	out.Check, out.Evidence = new(*f.Call), []uint64{f.Call.Seq}
	for _, seq := range []uint64{f.Call.ResultSeq, f.Edit} {
		if seq != 0 && seq != f.Call.Seq {
			out.Evidence = append(out.Evidence, seq)
		}
	}
	return out
}
