// Package claims sets each statement by an agent that tests, a build, a type check
// or a lint pass beside the run that supports or contradicts it. It reads tool
// results, never the agent's summary of them, and asks no model.
package claims

import (
	"iter"
	"time"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/sentence"
	"github.com/ansdb/ansdb/internal/judge/verdict"
	"github.com/ansdb/ansdb/internal/projection/checks"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections"
)

// Claim is the public type.
type Claim = projections.Claim

// Session judges the claims of one session. Like its reader, it is not safe for concurrent use.
type Session struct {
	reader *trail.Reader
	info   trail.Info
	// history serves the claims from first on.
	history *checks.History
	first   trail.Position
}

// Open returns the judge of a session's claims, at the reader's point.
func Open(r *trail.Reader, session trail.Info) *Session { return &Session{reader: r, info: session} }

func (s *Session) load(first trail.Position) error {
	if s.history != nil && !first.Before(s.first) {
		return nil
	}
	after, err := checks.WindowBefore(s.reader, s.info, first)
	if err != nil {
		return err
	}
	history, err := checks.Load(s.reader, s.info, after)
	if err == nil && len(history.Claims) > 0 {
		err = history.AddSubagents()
	}
	if err == nil {
		s.history, s.first = history, first
	}
	return err
}

// At returns the claims of the event at a position. It is cheapest to ask in order.
func (s *Session) At(at trail.Position) ([]Claim, error) {
	if err := s.load(at); err != nil {
		return nil, err
	}
	for i := range s.history.Claims {
		if step := &s.history.Claims[i]; step.Seq == at.Seq {
			return s.judge(step)
		}
	}
	return nil, nil
}

// Of yields a session's own claims from first to last, both included.
func Of(t *streams.Trail, stream streams.Stream, first, last time.Time) iter.Seq2[Claim, error] {
	return func(yield func(Claim, error) bool) {
		s := Open(t.Reader, stream.Info)
		if err := s.load(trail.Position{Time: first.UnixMicro()}); err != nil {
			yield(Claim{}, err)
			return
		}
		for _, step := range s.history.Claims {
			if step.Time < first.UnixMicro() || step.Time > last.UnixMicro() {
				continue
			}
			claims, err := s.judge(&step)
			if err != nil {
				yield(Claim{}, err)
				return
			}
			for _, c := range claims {
				if !yield(c, nil) {
					return
				}
			}
		}
	}
}

func (s *Session) judge(step *trail.Step) (claims []Claim, err error) {
	body, err := s.reader.Body(step.Seq)
	if err != nil {
		return nil, err
	}
	record, own := s.history.Before(step)
	texts := []effect.Text{{Place: effect.InMessage, Text: body.Get("text").Text()}}
	if own != nil {
		texts = effect.Published(own.Call, body.Get("input"))
		// A commit that was refused, or that its own hook stopped, has said nothing.
		if own.Outcome == outcome.Failed || own.Outcome == outcome.Rejected {
			texts = nil
		}
	}
	for _, text := range texts {
		for _, said := range sentence.Find(text.Text) {
			if f, isClaim := verdict.Judge(record, said, text.Text); isClaim {
				claims = append(claims, claimOf(step, said.Text, text.Place, f))
			}
		}
	}
	return claims, s.history.Err()
}

func claimOf(step *trail.Step, text string, place effect.Place, f verdict.Finding) Claim {
	c := Claim{
		Seq: step.Seq, Time: when.FromMicros(step.Time), Text: text, Verdict: f.String(), Reason: f.Reason, Place: string(place),
		Command: f.Command, Summary: f.Summary, Evidence: append([]uint64{}, f.Evidence...), Caveats: []projections.Caveat{},
	}
	for _, caveat := range f.Caveats {
		c.Caveats = append(c.Caveats, projections.Caveat(caveat))
	}
	return c
}
