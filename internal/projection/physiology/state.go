package physiology

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// Projection is the fold of a State.
var Projection = trail.Projection{Name: "physiology", Version: 8, New: func(r *trail.Reader) trail.Fold {
	return &State{
		Settings: settings.Default(), Signals: map[string]signalState{}, pairs: calls.Pairing{Reader: r, Limit: calls.SnapshotLimit},
		Times: Times{Never, Never, Never, Never, Never, Never}, Presence: Presence{Seen: Never, Until: Never, Resumed: Never},
		shell: lastingShell{Home: ".", Folder: "."}, signalTimes: signalTimes{Never, Never},
	}
}}

// maxDoubts is how many messages with claims are kept.
const maxDoubts = 8

// Never is the time of what has not happened.
const Never = math.MinInt64

// State is a session's lesions, signals and the parts of its fatigue. It cites events, and
// of their text holds only names: of tests, paths and signals.
type State struct {
	Settings settings.Settings
	Signals  map[string]signalState
	// Doubts has the last messages with claims that came after a failed check, and after the last that passed.
	Doubts []trail.Position
	Times
	Presence
	Load
	// OnClose, if set, is told of each lesion that closes.
	OnClose func(Ending)
	// onAnswer, if set, is told of each call that ends.
	onAnswer func(*Ended)
	// onChange and onLevel, if set, are told of each lesion that opens, changes or closes,
	// and of each signal whose level changes.
	onChange func(ID)
	onLevel  func(name string)

	// lesions are the open ones. One whose exported fields change is replaced.
	lesions lesionSet
	// signalTimes is worked out from Signals, and so is in no snapshot.
	signalTimes signalTimes
	pairs       calls.Pairing
	shell       lastingShell
	// recent and files are what a loop is noticed in, the latest last.
	recent []recentCall
	files  []recentFile
	// checkFailed says that some check has failed, without which no claim is contradicted.
	checkFailed bool
	results     int64
	// closes says that a lesion was closed by hand, which may be one of another stream.
	closes bool
}

// Times says when each thing last happened, in microseconds.
type Times struct {
	// Begun is the session's first event of its own.
	Begun int64
	// PainChanged is the last change to a lesion, and PressureChanged the last to a setting that
	// bears on fatigue or the mode. Signals have their own times.
	PainChanged, PressureChanged int64
	// Awake is the start of the activity that has gone on until Active.
	Awake, Active int64
	// asked is the last prompt or result, which the next response answers.
	asked int64
}

// Load is what fatigue is made of.
type Load struct {
	// Context is the latest response's input, or 0 after a compaction. Window is
	// the source's figure, or 0, and Largest is the largest context so far.
	Context, Window, Largest int64
	// Latency is how many microseconds the latest response took, or 0.
	Latency     int64
	Compactions int64
	// Failures has a bit for each of the last results, with the latest lowest.
	Failures uint64
	// The seqs of the latest of each, or 0.
	Response, Compaction, Failure uint64
}

// Step implements trail.Fold.
func (s *State) Step(step *trail.Step) error {
	if s.Begun == Never && begins(step) {
		s.Begun = step.Time
	}
	s.notePresence(step)
	switch step.Code {
	case trail.Session:
		return s.noteHome(step)
	case trail.Config:
		s.configure(step)
	case trail.Signal:
		s.sense(step)
	case trail.PainClose:
		s.closeByHand(step)
	case trail.Observation, trail.Message, trail.Call, trail.Result, trail.Usage, trail.Compaction:
		s.work(step)
		if _, call := s.pairs.Step(step); call != nil {
			return s.answer(call, step)
		}
		if step.Claims && step.Code == trail.Message && s.checkFailed && !step.Inherited && !step.Shared {
			s.Doubts = pushed(s.Doubts, step.Position, maxDoubts)
		}
	default:
	}
	return nil
}

// begins leaves out the steps that may bear a file's time, or a parent's.
func begins(step *trail.Step) bool {
	return !step.Inherited && !step.Shared && !slices.Contains([]trail.Code{trail.Config, trail.Other, trail.Fork, trail.Session}, step.Code)
}

func (s *State) configure(step *trail.Step) {
	before := s.Settings
	s.Settings.Apply(step.Name, json.RawMessage(step.Value))
	if s.Settings.Pain != before.Pain {
		for _, l := range s.lesions.all() {
			if l.severity(s.Settings.Pain) != l.severity(before.Pain) {
				s.PainChanged = step.Time
				s.keep(l)
			}
		}
	}
	if s.Settings.Fatigue != before.Fatigue || s.Settings.Pressure != before.Pressure {
		s.PressureChanged = step.Time
	}
}

func (s *State) work(step *trail.Step) {
	if s.Active == Never || step.Time-s.Active >= s.Settings.Fatigue.Gap.Microseconds() {
		s.Awake = step.Time
	}
	s.Active = step.Time
	switch step.Code {
	case trail.Observation:
		s.asked = step.Time
		s.forgetLoops(step)
	case trail.Result:
		s.asked = step.Time
	case trail.Compaction:
		s.forgetRepeats(step)
		s.Context, s.Compactions, s.Compaction = 0, s.Compactions+1, step.Seq
	case trail.Usage:
		s.respond(step)
	default:
	}
}

func (s *State) respond(step *trail.Step) {
	var context int64
	for _, tokens := range step.Numbers[:trail.OutputTokens] {
		context += min(max(tokens, 0), math.MaxInt64/4)
	}
	// A response that reports no input says nothing of the context, nor does a sum of responses.
	if context > 0 && !step.Total {
		s.Context, s.Largest, s.Response = context, max(s.Largest, context), step.Seq
	}
	if window := step.Numbers[trail.ContextWindow]; window > 0 {
		s.Window = window
	}
	if s.asked != Never {
		s.Latency = step.Time - s.asked
	}
}

func (s *State) answer(call *calls.Call, step *trail.Step) error {
	defer calls.Forget(call)
	e, err := Examine(call)
	if err != nil {
		return err
	}
	if s.onAnswer != nil {
		s.onAnswer(e)
	}
	s.results, s.Failures = s.results+1, s.Failures<<1
	defer s.fade(step)
	if e.Outcome == outcome.Rejected {
		return nil
	}
	s.noteChecks(e)
	s.pass(e, step)
	if e.Outcome == outcome.Failed && !e.isStillPending() {
		s.Failures, s.Failure = s.Failures|1, step.Seq
		s.fail(e, step)
	}
	s.tend(e)
	s.shell.follow(e)
	return s.watchLoops(e, step)
}

func (s *State) noteChecks(e *Ended) {
	for _, c := range e.Checks {
		if c.Outcome == outcome.OK {
			s.Doubts = nil
		}
		// A run in the background may turn out to have failed.
		s.checkFailed = s.checkFailed || c.Outcome != outcome.OK
	}
}

// Absorb implements trail.Fold.
func (s *State) Absorb(fold trail.Fold) bool {
	whole, ok := fold.(*State)
	if !ok || whole.Active != Never || whole.closes {
		return false
	}
	for name := range whole.Signals {
		if _, both := s.Signals[name]; both {
			return false
		}
	}
	for name, signal := range whole.Signals {
		s.setSignal(name, signal)
	}
	s.PainChanged, s.PressureChanged = max(s.PainChanged, whole.PainChanged), max(s.PressureChanged, whole.PressureChanged)
	return true
}
