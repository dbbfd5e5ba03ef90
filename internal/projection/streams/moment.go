package streams

import (
	"fmt"
	"time"

	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Moment is a point that a person names: a time, or just after an event. The zero Moment is
// after everything.
type Moment struct {
	At  time.Time
	Seq uint64
}

// NoEvent is the error for a seq that a ledger with that head lacks.
func NoEvent(seq, head uint64) error {
	return fmt.Errorf("%w: there is no event %d: the last is %d", ErrNotFound, seq, head)
}

// Open returns the trail at the moment. With a seq it also returns that event's stream, and
// otherwise the zero one.
func (m Moment) Open(view *ledger.View) (*Trail, Stream, error) {
	at := m.At
	if at.IsZero() {
		at = when.FromMicros(when.Max)
	}
	t, err := Open(view, view.Head().Seq, at)
	if err != nil || m.Seq == 0 {
		return t, Stream{}, err
	}
	if m.Seq > view.Head().Seq {
		return nil, Stream{}, NoEvent(m.Seq, view.Head().Seq)
	}
	e, err := t.Reader.Headers(m.Seq)
	if err != nil {
		return nil, Stream{}, err
	}
	info, err := t.Reader.Find(e.Agent, e.Session)
	return &Trail{t.Reader.Through(trail.Position{Time: e.ValidFrom.UnixMicro(), Seq: m.Seq})}, Stream{info}, err
}
