package physiology

// A signal with no session is its agent's, and reaches the sessions that are active. A session
// that is over keeps the signals as they stood at its end. It is over when it says so, or when it
// has been quiet for the gap of fatigue and another session of the agent has been at work since.
// The fold keeps all signals, since whether a session is over depends on the others.

import (
	"math"

	"github.com/ansdb/ansdb/internal/projection/trail"
)

// signalState is what the readings of one name add up to.
type signalState struct {
	// Level is a position in trail.Levels, and Set is the reading that brought it.
	Level int64
	Set   trail.Position
	// Value is the latest number, and Valued is the reading that brought it.
	Value  float64
	Valued trail.Position
	Latest trail.Position
}

// Gauges lists the signals whose values are pressure.
var Gauges = []string{"ambiguity", "complexity", "confidence"}

func (s *State) sense(step *trail.Step) {
	if step.Name == "" {
		return
	}
	signal := s.Signals[step.Name]
	level := step.Numbers[trail.Level]
	if level != trail.Missing && level != signal.Level {
		signal.Level, signal.Set = level, step.Position
		if s.onLevel != nil {
			s.onLevel(step.Name)
		}
		if level == 0 && s.OnClose != nil {
			s.OnClose(Ending{Lesion: SignalID(step.Name).String(), How: Recovered, Proof: step.Seq})
		}
	}
	value, hasValue := step.Reading()
	if hasValue && (signal.Valued.Seq == 0 || value != signal.Value) {
		signal.Value, signal.Valued = value, step.Position
	}
	signal.Latest = step.Position
	s.setSignal(step.Name, signal)
}

// signalTimes is when any signal last had a reading, and when any last changed its level.
type signalTimes struct {
	read, set int64
}

func (s *State) setSignal(name string, signal signalState) {
	s.Signals[name] = signal
	s.signalTimes.read = max(s.signalTimes.read, signal.Latest.Time)
	if signal.Set.Seq != 0 {
		s.signalTimes.set = max(s.signalTimes.set, signal.Set.Time)
	}
}

// Presence is when a session has been there for a signal to reach, in microseconds.
type Presence struct {
	// Seen is its last sign of life, and Until is when it stops being active if there is no other.
	Seen, Until int64
	// Resumed is its last sign of life that came after it had stopped.
	Resumed int64
	// HasLeft says that the agent has told of the session's end.
	HasLeft bool
}

func (s *State) notePresence(step *trail.Step) {
	switch {
	case step.Code == trail.Other && step.Name == trail.SessionEnd && !step.Inherited && !step.Shared:
		s.Until, s.HasLeft = step.Time, true
	case step.ShowsLife() && (step.Code != trail.Signal || !step.Shared):
		if s.Seen != Never && step.Time > s.Until {
			s.Resumed = step.Time
		}
		s.Seen, s.Until, s.HasLeft = step.Time, step.Time+s.Settings.Fatigue.Gap.Microseconds(), false
	}
}

// ending keeps what has been read about a session's end, for the next moment of its history.
type ending struct {
	// succeeded is when another session was at work after seen, or 0 if that has not been read.
	seen, succeeded int64
	// atEnd is the session's state at end.
	end   int64
	atEnd *State
}

// feltState is a state with the signals that have reached its session, and with their times.
type feltState struct {
	State
	// end is the time of those signals, if the session was over by the last, and otherwise the end of time.
	end int64
}

func (d *describer) felt(s *State) (*feltState, error) {
	end, err := d.endOf(s)
	if err != nil {
		return nil, err
	}
	felt := feltState{*s, end}
	if end != math.MaxInt64 {
		if d.atEnd == nil || d.end != end {
			d.end = end
			d.atEnd, err = trail.StateOf[*State](d.streams.At(d.streams.Seq, end), Projection, d.stream)
		}
		if err != nil {
			return nil, err
		}
		felt.Signals, felt.signalTimes = d.atEnd.Signals, d.atEnd.signalTimes
	}
	if felt.signalTimes.set != Never {
		felt.PainChanged = max(felt.PainChanged, felt.signalTimes.set, s.Resumed)
	}
	for _, name := range Gauges {
		if signal := felt.Signals[name]; signal.Valued.Seq != 0 {
			felt.PressureChanged = max(felt.PressureChanged, signal.Valued.Time, s.Resumed)
		}
	}
	return &felt, nil
}

// endOf returns when a session was over, if a signal has come since, and otherwise the end of time.
func (d *describer) endOf(s *State) (int64, error) {
	latest := s.signalTimes.read
	if d.isWaking || d.stream.Session == "" || s.Seen == Never || latest <= s.Until {
		return math.MaxInt64, nil
	}
	if s.HasLeft {
		return s.Until, nil
	}
	if d.succeeded == 0 || d.seen != s.Seen {
		succeeded, err := d.streams.NextAtWork(d.stream, s.Seen)
		if err != nil {
			return 0, err
		}
		d.seen, d.succeeded = s.Seen, succeeded
	}
	if latest <= d.succeeded {
		return math.MaxInt64, nil
	}
	return max(s.Until, d.succeeded), nil
}
