package claims

import (
	"math"
	"time"

	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/when"
)

var latestFold = trail.Projection{Name: "claims", Version: 1, New: func(*trail.Reader) trail.Fold { return &latest{} }}

// latest is the position of a session's last message that makes a claim. Its Seq is 0 if there is none.
type latest struct{ trail.Position }

// Step implements trail.Fold.
func (l *latest) Step(step *trail.Step) error {
	if step.Claims && step.Code == trail.Message && !step.Inherited && !step.Shared {
		l.Position = step.Position
	}
	return nil
}

// Append implements trail.Fold.
func (l *latest) Append(w binenc.Writer) binenc.Writer { return w.Int(l.Time).Uint(l.Seq) }

// Restore implements trail.Fold.
func (l *latest) Restore(r *binenc.Reader) { l.Time, l.Seq = r.Int(), r.Uint() }

// Absorb implements trail.Fold. The claims of the agent as a whole are no session's.
func (*latest) Absorb(trail.Fold) bool { return true }

// knewPart gives the claims of the session's last message that made any.
func knewPart(s *knew.Span) (knew.Update, error) {
	first := s.First.UnixMicro()
	state, err := trail.StateOf[*latest](s.Trail.At(s.Seq, first), latestFold, s.Stream.Info)
	if err != nil {
		return nil, err
	}
	var pending []trail.Position
	if state.Seq != 0 {
		pending = append(pending, state.Position)
	}
	for step, err := range s.Trail.Own(s.Stream.Info, trail.Position{Time: first, Seq: math.MaxUint64}) {
		if err != nil {
			return nil, err
		}
		if step.Claims && step.Code == trail.Message {
			pending = append(pending, step.Position)
		}
	}
	// Nothing after a message bears on its claims but a fork, which gives the session a past.
	fork, err := s.Trail.LastFork(s.Stream.Info)
	if err != nil {
		return nil, err
	}
	reader := s.Trail
	if len(pending) > 0 {
		reader = reader.At(s.Seq, max(pending[len(pending)-1].Time, fork.Time))
	}
	session := Open(reader, s.Stream.Info)
	return func(a *knew.Answer, at time.Time) error {
		if a.Claims == nil {
			a.Claims = []Claim{}
		}
		for ; len(pending) > 0 && pending[0].Time <= at.UnixMicro(); pending = pending[1:] {
			claims, err := session.At(pending[0])
			if err != nil {
				return err
			}
			for i := range claims {
				claims[i].Time = when.In(claims[i].Time, s.Zone)
			}
			a.Claims = append([]Claim{}, claims...)
		}
		return nil
	}, nil
}
