package knew

import (
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Span is the moments from First to Last, over which a fold can run without restarting.
type Span struct {
	Question
	First, Last time.Time
	// Trail reads at Last.
	Trail *trail.Reader
	// Batched is the last seq that counts for an index which orders events only by their time.
	// It is before Seq if the span ends amid events that were recorded as they happened, at one time.
	Batched uint64
	// Counts asks for the figures that cost too much to keep up from moment to moment.
	// The ledger learned of the events after the seq Recorded only later.
	Counts   bool
	Recorded uint64

	moments []time.Time
}

// breakTie leaves out the events that have the time of End, and come after it.
func (s *Span) breakTie() error {
	s.Batched = s.Seq
	if s.End.Seq == 0 || s.End.Time != s.Last.UnixMicro() {
		return nil
	}
	s.Trail = s.Trail.Through(s.End)
	e, err := s.View.Event(s.End.Seq, ledger.Headers)
	if e.RecordTime.Equal(e.ValidFrom) {
		s.Batched = min(s.Seq, s.End.Seq)
	}
	return err
}

// Instant reports whether the span is one moment, so that no part has changes to follow.
func (s *Span) Instant() bool { return s.First.Equal(s.Last) }

// Add makes a time one of the span's moments, if it is within the span.
func (s *Span) Add(t time.Time) {
	if t.After(s.First) && t.Before(s.Last) {
		s.moments = append(s.moments, t)
	}
}

// Cite returns an event's citation and body.
func (s *Span) Cite(seq uint64) (Citation, rawjson.Value, error) {
	body, err := s.Trail.Body(seq)
	if err != nil {
		return Citation{}, nil, err
	}
	e, err := s.View.Event(seq, ledger.Headers)
	return Citation{Seq: seq, Time: when.In(e.ValidFrom, s.Zone), Source: body.Get("source").Display()}, body, err
}

// Changes returns First, and the later times of those events of some kinds that matter.
// It reads events as they were recorded, so it is not for kinds that can be revised.
func (s *Span) Changes(matters func(ledger.Event) bool, kinds ...string) (Schedule, error) {
	times := Schedule{s.First}
	if s.Instant() {
		return times, nil
	}
	for seq, err := range headers.With(s.View, headers.Kind, kinds, headers.Span{First: 1, Last: s.Seq}) {
		if err != nil {
			return nil, err
		}
		e, err := s.View.Event(seq, ledger.Headers)
		if err != nil {
			return nil, err
		}
		if e.ValidFrom.After(s.First) && matters(e) {
			times = append(times, e.ValidFrom)
		}
	}
	return InOrder(times), nil
}

// Schedule is the times, in order, at which something is yet to change.
type Schedule []time.Time

// Passed drops those up to at, and reports whether there were any.
func (s *Schedule) Passed(at time.Time) (some bool) {
	for ; len(*s) > 0 && !(*s)[0].After(at); *s = (*s)[1:] {
		some = true
	}
	return some
}

// InOrder sorts times in place, and drops those that repeat.
func InOrder(times []time.Time) []time.Time {
	slices.SortFunc(times, time.Time.Compare)
	return slices.CompactFunc(times, time.Time.Equal)
}
