package physiology

import (
	"encoding/json"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/claims"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Reader reads conditions at one point. Like its view, it is not safe for concurrent use.
type Reader struct {
	streams *trail.Reader
	// isWaking takes a session that is over for one that is about to go on.
	isWaking bool
}

// Open returns a reader of the events up to seq that had happened by valid.
func Open(view *ledger.View, seq uint64, valid time.Time) (*Reader, error) {
	streams, err := trail.Open(view, seq, valid.UnixMicro())
	if err != nil {
		return nil, err
	}
	return &Reader{streams: streams}, nil
}

// At returns a reader at a trail's point.
func At(streams *trail.Reader) *Reader { return &Reader{streams: streams} }

// Through returns a reader whose point is just after an earlier position.
func (r *Reader) Through(at trail.Position) *Reader {
	return &Reader{r.streams.Through(at), r.isWaking}
}

// Waking returns a reader for which all of an agent's signals reach a session, though it is over.
func (r *Reader) Waking() *Reader { return &Reader{r.streams, true} }

// Scanned returns how many index entries the reader has folded, one for each event.
func (r *Reader) Scanned() int { return r.streams.Scanned }

// Status returns a session's condition, in which its agent's events that have no
// session count too. It costs a seek and a short tail, however long the history is.
func (r *Reader) Status(agent, session string) (*Status, error) {
	status, err := r.Brief(agent, session)
	if err != nil {
		return nil, err
	}
	status.Pain.Lesions, err = status.Open.Worst(status.Open.Len())
	return status, err
}

// Brief is [Reader.Status] with no list of lesions, whose text it leaves unread.
func (r *Reader) Brief(agent, session string) (*Status, error) {
	info, err := r.streams.Find(agent, session)
	if err != nil {
		return nil, err
	}
	state, err := trail.StateOf[*State](r.streams, Projection, info)
	if err != nil {
		return nil, err
	}
	// Nothing after a message bears on its claims.
	judged := r.streams
	if n := len(state.Doubts); n > 0 {
		judged = judged.At(judged.Seq, state.Doubts[n-1].Time)
	}
	d := r.describer(judged, info, state)
	felt, err := d.felt(state)
	if err != nil {
		return nil, err
	}
	status := &Status{
		Signals: map[string]Signal{}, Latency: time.Duration(state.Latency) * time.Microsecond, Begun: begun(&felt.State, session),
		Until: when.FromMicros(min(max(state.Until, when.Min), when.Max)), lesions: state.lesions,
	}
	for name, signal := range felt.Signals {
		body, err := r.streams.Body(signal.Latest.Seq)
		if err != nil {
			return nil, err
		}
		status.Signals[name] = Signal{
			trail.Levels[signal.Level], json.RawMessage(body.Get("value")), body.Get("detail").Display(), signal.Latest.Seq, when.FromMicros(signal.Latest.Time),
		}
	}
	m, err := d.condition(felt)
	status.Condition, status.Open = m.Condition, m.Open
	if !status.Begun && m.Open.Len() == 0 {
		status.Pain.Since, status.Fatigue.Since = when.FromMicros(r.streams.Valid), when.FromMicros(r.streams.Valid)
	}
	return status, err
}

// describer follows a state, and judges the stream's claims at the point of judged.
func (r *Reader) describer(judged *trail.Reader, stream trail.Info, s *State) *describer {
	return &describer{Reader: r, stream: stream, claims: claims.Open(judged, stream), contradicted: map[uint64]bool{}, ranker: follow(s, r.streams)}
}

// begun reports whether a stream has a condition to speak of. An agent's own stream
// that holds only facts or wakes has none.
func begun(s *State, session string) bool {
	return s.Begun != Never && (session != "" || s.Active != Never || len(s.Signals) > 0)
}

// History yields a session's condition at first, and after each later moment at
// which it changed. A moment costs only what changed in it. An error is the last thing that it yields.
func (r *Reader) History(agent, session string, first time.Time) iter.Seq2[Moment, error] {
	return r.moments(agent, session, first, (*describer).condition)
}

// PainHistory is [Reader.History] with only the pain in each moment, and so judges no claims.
func (r *Reader) PainHistory(agent, session string, first time.Time) iter.Seq2[Moment, error] {
	return r.moments(agent, session, first, (*describer).pain)
}

// conditionFunc describes a state.
type conditionFunc func(*describer, *feltState) (Moment, error)

func (r *Reader) moments(agent, session string, first time.Time, conditionOf conditionFunc) iter.Seq2[Moment, error] {
	return func(yield func(Moment, error) bool) {
		if err := r.history(agent, session, first.UnixMicro(), conditionOf, func(m Moment) bool { return yield(m, nil) }); err != nil {
			yield(Moment{}, err)
		}
	}
}

func (r *Reader) history(agent, session string, now int64, conditionOf conditionFunc, visit func(Moment) bool) error {
	info, err := r.streams.Find(agent, session)
	if err != nil {
		return err
	}
	// What happened before the session's first event, such as its agent's signals, needs no rows.
	now = min(max(now, info.FirstTime), r.streams.Valid)
	state, err := trail.StateOf[*State](r.streams.At(r.streams.Seq, now), Projection, info)
	if err != nil {
		return err
	}
	var closed []Ending
	state.OnClose = func(e Ending) { closed = append(closed, e) }
	d, shown := r.describer(r.streams, info, state), int64(Never)
	show := func() (more bool, err error) {
		felt, err := d.felt(state)
		if err != nil || changed(&felt.State) == shown || !begun(&felt.State, session) {
			return true, err
		}
		m, err := conditionOf(d, felt)
		m.Closed, closed, shown = closed, nil, changed(&felt.State)
		return err == nil && visit(m), err
	}
	for step, err := range r.streams.Context(info, trail.Position{Time: now, Seq: math.MaxUint64}) {
		if err != nil {
			return err
		}
		if step.Time != now {
			more, err := show()
			if err != nil || !more {
				return err
			}
		}
		now = step.Time
		if err := state.Step(step); err != nil {
			return err
		}
	}
	_, err = show()
	return err
}

func changed(s *State) int64 { return max(s.Begun, s.PainChanged, s.PressureChanged, s.Active) }

// LesionsOf returns the open lesions that a call, which may be about to run, has had a part in.
// The worst is first.
func (s *Status) LesionsOf(tool string, input json.RawMessage) []Lesion {
	acts := outcome.Describe(tool, rawjson.Value(input))
	var ids []ID
	for _, runner := range append(outcome.Runners(acts), "") {
		ids = append(ids, ActionOf(tool, acts, runner).ID())
	}
	return slices.DeleteFunc(slices.Clone(s.Pain.Lesions), func(l Lesion) bool {
		open := s.lesions.named(l.ID)
		return open == nil || !slices.ContainsFunc(open.actions, func(id ID) bool { return slices.Contains(ids, id) })
	})
}
