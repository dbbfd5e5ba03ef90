package knew

import (
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// Question names a session, and the events that an answer may rest on.
type Question struct {
	View *ledger.View
	// Seq is the last event that counts.
	Seq    uint64
	Stream streams.Stream
	Zone   *time.Location
	// End, unless its Seq is 0, is the last event that counts of those at its time.
	End trail.Position
	// Lesions is how many of the worst a sweep lists.
	Lesions int
}

// Part is a projection's share of an answer. It reads its state at the span's first
// moment, and what it needs to follow that state to the last.
type Part func(*Span) (Update, error)

// Update brings a part's fields of an answer to a moment. It is called with the same
// answer for each of the span's moments, in order, so it need only write what changed.
type Update func(a *Answer, at time.Time) error

// At returns the answer at one moment. The ledger learned of the events after the
// seq recorded only later.
func At(parts []Part, q Question, at time.Time, recorded uint64) (*Answer, error) {
	var answer *Answer
	span := &Span{Question: q, Counts: true, Recorded: recorded, moments: []time.Time{at}}
	err := span.build(parts, func(a *Answer) error {
		answer = a
		return nil
	})
	return answer, err
}

// Sweep visits the answer at each of some moments, which are in order, and at each
// moment among them at which the session's condition changed.
//
// It folds once and changes one answer in place, which is valid only during the
// visit. That answer lacks the counts of events and of a skill's uses, and the
// changes that other sessions made. It lists only the worst [Question.Lesions] lesions.
func Sweep(parts []Part, q Question, moments []time.Time, visit func(*Answer) error) error {
	if len(moments) == 0 {
		return nil
	}
	restarts, err := restartsOf(&Span{Question: q, First: moments[0], Last: moments[len(moments)-1]})
	if err != nil {
		return err
	}
	for len(moments) > 0 {
		restarts.Passed(moments[0])
		n := len(moments)
		if len(restarts) > 0 {
			n, _ = slices.BinarySearchFunc(moments, restarts[0], time.Time.Compare)
		}
		span := &Span{Question: q, moments: slices.Clone(moments[:n])}
		if err := span.build(parts, visit); err != nil {
			return err
		}
		moments = moments[n:]
	}
	return nil
}

// restartsOf returns the times at which a sweep must fold afresh. A fork changes the
// session's whole past, and a setting how every lesion is judged.
func restartsOf(whole *Span) (Schedule, error) {
	times, err := whole.Changes(func(ledger.Event) bool { return true }, kind.Config)
	if err != nil {
		return nil, err
	}
	reader, err := trail.Open(whole.View, whole.Seq, whole.Last.UnixMicro())
	if err != nil {
		return nil, err
	}
	for step, err := range reader.Own(whole.Stream.Info, trail.Position{Time: whole.First.UnixMicro()}) {
		if err != nil {
			return nil, err
		}
		if step.Code == trail.Fork {
			times = append(times, when.FromMicros(step.Time))
		}
	}
	return InOrder(times), nil
}

func (s *Span) build(parts []Part, visit func(*Answer) error) (err error) {
	s.First, s.Last = s.moments[0], s.moments[len(s.moments)-1]
	if s.Trail, err = trail.Open(s.View, s.Seq, s.Last.UnixMicro()); err != nil {
		return err
	}
	if err := s.breakTie(); err != nil {
		return err
	}
	updates := make([]Update, len(parts))
	for i, part := range parts {
		if updates[i], err = part(s); err != nil {
			return err
		}
	}
	a := &Answer{Agent: s.Stream.Agent(), Session: s.Stream.Session()}
	for _, at := range InOrder(s.moments) {
		a.At = when.In(at, s.Zone)
		for _, update := range updates {
			if err := update(a, at); err != nil {
				return err
			}
		}
		if err := visit(a); err != nil {
			return err
		}
	}
	return nil
}
