package calls

import (
	"slices"

	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/when"
)

// SnapshotLimit is the Limit of a Pairing that is part of a snapshot.
const SnapshotLimit = 1024

// Pairing is the fold that matches each result with the oldest unanswered call of its id.
type Pairing struct {
	Reader *trail.Reader
	// Limit, unless it is 0, is how many calls may be open before the oldest is forgotten.
	Limit int

	byKey map[uint64][]*Call
	// order has the open calls, oldest first, among some that have been answered.
	order []*Call
	open  int
	live  []*Call
}

// Step returns the call that a step begins, and the one that it answers. A result
// that carries its own input, and has no call, does both.
func (p *Pairing) Step(s *trail.Step) (begun, answered *Call) {
	switch {
	case s.Code == trail.Call:
		begun = p.begin(s)
		p.hold(begun)
		return begun, nil
	case s.Code == trail.Observation, s.Code == trail.Message && s.Live, s.Code == trail.Other && (s.Name == trail.TurnEnd || s.Name == trail.SessionEnd):
		// The hook hears nothing of a call that was denied or cancelled.
		for _, call := range p.live {
			call.abandoned, call.abandonedAt = true, s.Position
		}
		p.live = nil
		return nil, nil
	case s.Code != trail.Result:
		return nil, nil
	}
	answered = p.take(s.Key, s.Live)
	if answered == nil && !s.HasInput {
		return nil, nil
	} else if answered == nil {
		begun = p.begin(s)
		answered = begun
	}
	answered.ResultSeq, answered.Ended = s.Seq, when.FromMicros(s.Time)
	if s.JudgedWith == 0 || s.JudgedWith == answered.version {
		answered.outcome, answered.traits = s.Outcome, s.Traits
	}
	if answered.Tool == "" {
		answered.Tool, answered.request = s.Name, nil
	}
	if len(p.order) > 2*p.open+16 {
		p.order, p.live = p.Open(), slices.DeleteFunc(p.live, isAnswered)
	}
	return begun, answered
}

func (p *Pairing) begin(s *trail.Step) *Call {
	return &Call{Seq: s.Seq, Time: when.FromMicros(s.Time), Tool: s.Name, reader: p.Reader, key: s.Key, version: s.Version(), inherited: s.Inherited, live: s.Live}
}

func (p *Pairing) hold(call *Call) {
	if call.key == 0 {
		return
	} else if p.byKey == nil {
		p.byKey = map[uint64][]*Call{}
	}
	p.byKey[call.key], p.order, p.open = append(p.byKey[call.key], call), append(p.order, call), p.open+1
	if call.live && !call.abandoned {
		p.live = append(p.live, call)
	}
	for ; p.Limit > 0 && p.open > p.Limit; p.order = p.order[1:] {
		if !isAnswered(p.order[0]) {
			p.take(p.order[0].key, false)
		}
	}
}

// take removes the oldest open call of an id, or the newest. The hook hears nothing of a
// call that was denied, so its results belong to the newest.
func (p *Pairing) take(key uint64, newest bool) (call *Call) {
	waiting := p.byKey[key]
	switch {
	case len(waiting) == 0:
		return nil
	case len(waiting) == 1:
		call = waiting[0]
		delete(p.byKey, key)
	case newest:
		call, p.byKey[key] = waiting[len(waiting)-1], waiting[:len(waiting)-1]
	default:
		call, p.byKey[key] = waiting[0], waiting[1:]
	}
	p.open--
	return call
}

func isAnswered(c *Call) bool { return c.ResultSeq != 0 }

// Open returns the unanswered calls, oldest first.
func (p *Pairing) Open() []*Call { return slices.DeleteFunc(slices.Clone(p.order), isAnswered) }

// Append writes the open calls into a snapshot.
func (p *Pairing) Append(w binenc.Writer) binenc.Writer {
	w = w.Len(p.open)
	for _, call := range p.Open() {
		w = Append(w, call)
	}
	return w
}

// Restore reads what Append wrote.
func (p *Pairing) Restore(r *binenc.Reader) {
	for range r.Len() {
		if call := Read(r, p.Reader); call != nil {
			p.hold(call)
		}
	}
}
