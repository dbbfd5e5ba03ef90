package physiology

import (
	"encoding/json"
	"iter"
	"math"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/claims"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Reader reads conditions at one point. Like its view, it is not safe for concurrent use.
type Reader struct{ streams *trail.Reader }

// Open returns a reader of the events up to seq that had happened by valid.
func Open(view *ledger.View, seq uint64, valid time.Time) (*Reader, error) {
	streams, err := trail.Open(view, seq, valid.UnixMicro())
	if err != nil {
		return nil, err
	}
	return &Reader{streams}, nil
}

// Through returns a reader whose point is just after an earlier position.
func (r *Reader) Through(at trail.Position) *Reader { return &Reader{r.streams.Through(at)} }

// Scanned returns how many index entries the reader has folded, one for each event.
func (r *Reader) Scanned() int { return r.streams.Scanned }

// Status returns a session's condition, in which its agent's events that have no
// session count too. It costs a seek and a short tail, however long the history is.
func (r *Reader) Status(agent, session string) (*Status, error) {
	info, err := r.streams.Find(agent, session)
	if err != nil {
		return nil, err
	}
	state, err := trail.StateOf[*State](r.streams, Projection, info)
	if err != nil {
		return nil, err
	}
	status := &Status{Signals: map[string]Signal{}, Latency: time.Duration(state.Latency) * time.Microsecond, Begun: begun(state, session)}
	for name, signal := range state.Signals {
		body, err := r.streams.Body(signal.Latest.Seq)
		if err != nil {
			return nil, err
		}
		status.Signals[name] = Signal{
			trail.Levels[signal.Level], json.RawMessage(body.Get("value")), body.Get("detail").Display(), signal.Latest.Seq, when.FromMicros(signal.Latest.Time),
		}
	}
	// Nothing after a message bears on its claims.
	judged := r.streams
	if n := len(state.Doubts); n > 0 {
		judged = judged.At(judged.Seq, state.Doubts[n-1].Time)
	}
	status.Condition, err = r.describer(claims.Open(judged, info)).condition(state)
	if !status.Begun && len(status.Pain.Lesions) == 0 {
		status.Pain.Since, status.Fatigue.Since = when.FromMicros(r.streams.Valid), when.FromMicros(r.streams.Valid)
	}
	return status, err
}

func (r *Reader) describer(session *claims.Session) *describer {
	return &describer{Reader: r, claims: session, contradicted: map[uint64]bool{}}
}

// begun reports whether a stream has a condition to speak of. An agent's own stream
// that holds only facts or wakes has none.
func begun(s *State, session string) bool {
	return s.Begun != Never && (session != "" || s.Active != Never || len(s.Signals) > 0)
}

// History yields a session's condition at first, and after each later moment at
// which it changed. An error is the last thing that it yields.
func (r *Reader) History(agent, session string, first time.Time) iter.Seq2[Moment, error] {
	return func(yield func(Moment, error) bool) {
		if err := r.history(agent, session, first.UnixMicro(), func(m Moment) bool { return yield(m, nil) }); err != nil {
			yield(Moment{}, err)
		}
	}
}

func (r *Reader) history(agent, session string, now int64, visit func(Moment) bool) error {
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
	state.OnClose = func(id ID, how Closure, proof uint64) {
		closed = append(closed, Ending{id.String(), string(how), proof})
	}
	d, shown := r.describer(claims.Open(r.streams, info)), int64(Never)
	show := func() (more bool) {
		if changed(state) == shown || !begun(state, session) {
			return true
		}
		m := Moment{Closed: closed}
		m.Condition, err = d.condition(state)
		closed, shown = nil, changed(state)
		return err == nil && visit(m)
	}
	for step, stepErr := range r.streams.Context(info, trail.Position{Time: now, Seq: math.MaxUint64}) {
		if stepErr != nil {
			return stepErr
		} else if step.Time != now && !show() {
			return err
		} else if now, err = step.Time, state.Step(step); err != nil {
			return err
		}
	}
	show()
	return err
}

func changed(s *State) int64 { return max(s.Begun, s.PainChanged, s.PressureChanged, s.Active) }

// LesionsOf returns the ids that the lesions of a call which is about to run would have.
func LesionsOf(tool string, input json.RawMessage) (ids []string) {
	acts := outcome.Describe(tool, rawjson.Value(input))
	for _, runner := range append(outcome.Runners(acts), "") {
		ids = append(ids, ActionOf(tool, acts, runner).ID().String())
	}
	return ids
}
