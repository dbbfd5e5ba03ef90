package trail

import (
	"slices"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/sentence"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
)

// A result is judged once, here, so that counting outcomes reads no body. Judging needs
// the call, and only a fold can be sure which that is: a late event or a revision may yet
// pair the result with another. So the step notes the call that it was judged with, and a
// fold that finds another judges again.

// callWithin is how many steps back a result's call is looked for, beyond its own batch.
const callWithin = 64

// callRef names a call id in a stream.
type callRef struct{ stream, key uint64 }

// judge fills in a result's Outcome, Traits and JudgedWith, unless its call is not to be found.
func (b *builder) judge(s *entry, result *Step, e *ledger.Event) error {
	if e.Erased {
		result.Outcome = outcome.Unknown
		return nil
	}
	body := rawjson.Value(e.Body)
	stored := outcome.ReadStored(e.ID, body)
	if stored.Given != "" {
		result.Outcome = stored.Given
		return nil
	}
	call, err := b.likelyCall(s, result)
	switch {
	case err != nil:
		return err
	case call != nil && call.Name != "":
		body, err = b.bodyOf(call)
	case call == nil && result.HasInput:
		call = result
	default:
		return nil
	}
	input := body.Get("input")
	did := effect.Of(outcome.Describe(call.Name, input), input, stored)
	result.Outcome, result.Traits, result.JudgedWith = did.Outcome, did.Traits(), call.Version()
	return err
}

// makesClaims reports whether a step's event says that a check passes.
func makesClaims(step *Step, body rawjson.Value) bool {
	switch {
	case step.Code == Message:
		return step.Name != "system" && sentence.Find(body.Get("text").Text()) != nil
	case step.Code != Call && !step.HasInput, !effect.MayPublish(body):
		return false
	}
	input := body.Get("input")
	return slices.ContainsFunc(effect.Published(outcome.Describe(step.Name, input), input), func(t effect.Text) bool { return sentence.Find(t.Text) != nil })
}

// likelyCall returns the latest call with a result's id, or nil.
func (b *builder) likelyCall(s *entry, result *Step) (*Step, error) {
	if call, ok := b.calls[callRef{s.FirstSeq, result.Key}]; ok {
		return call, nil
	}
	r := b.reader()
	r.Valid = result.Time
	for step, err := range r.Backward(s.Info) {
		if err != nil || r.Scanned > callWithin {
			return nil, err
		}
		if step.Code == Call && step.Key == result.Key {
			return step, nil
		}
	}
	return nil, nil
}

func (b *builder) bodyOf(step *Step) (rawjson.Value, error) {
	if step.since != 0 {
		return b.reader().Body(step.Seq)
	}
	e, err := b.event(step.Seq)
	return rawjson.Value(e.Body), err
}
