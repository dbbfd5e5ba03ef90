package sensor

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
)

// State is everything that is sensed about an agent at one moment.
type State struct {
	Agent    string    `json:"agent"`
	Session  string    `json:"session"`
	At       time.Time `json:"at"`
	Seq      uint64    `json:"seq"`
	Evidence string    `json:"evidence"`

	Pain     diagnosis.PainReport `json:"pain"`
	Fatigue  physiology.Fatigue   `json:"fatigue"`
	Mode     string               `json:"mode"`
	Pressure float64              `json:"pressure"`
	Reasons  []string             `json:"reasons"`
	// ReasonEvidence has the seqs of the signals among the reasons.
	ReasonEvidence []uint64 `json:"reason_evidence"`
	// SlowContract is "" unless the mode is slow.
	SlowContract  string   `json:"slow_contract"`
	SlowDirection string   `json:"slow_direction"`
	SlowZones     []string `json:"slow_zones"`

	Signals   map[string]physiology.Signal `json:"signals"`
	Inbox     Inbox                        `json:"inbox"`
	Agenda    tasks.Agenda                 `json:"agenda"`
	Telemetry Telemetry                    `json:"telemetry"`
	Sensors   []Run                        `json:"sensors"`

	// Extra has the keys of a sensor file that are none of the above.
	Extra map[string]json.RawMessage `json:"-"`
}

// Sense runs the scripts as [Sensors.Refresh] does, and returns the state with the
// reading that it was made from.
func (s Sensors) Sense(ctx context.Context, q diagnosis.Question) (*State, *diagnosis.Reading, error) {
	return s.gather(ctx, q, s.Root)
}

// Recall is Sense that runs no script, and so records nothing.
func (s Sensors) Recall(ctx context.Context, q diagnosis.Question) (*State, *diagnosis.Reading, error) {
	return Sensors{DB: s.DB}.gather(ctx, q, s.Root)
}

func (s Sensors) gather(ctx context.Context, q diagnosis.Question, root Root) (*State, *diagnosis.Reading, error) {
	if strings.TrimSpace(q.Agent) == "" {
		return nil, nil, errors.New("the agent's name is empty")
	}
	inbox, err := root.Inbox(q.Agent, q.At)
	if err != nil {
		return nil, nil, err
	}
	q.AllowNew = true
	r, runs, err := s.Refresh(ctx, q)
	if err != nil {
		return nil, nil, err
	}
	routing := r.Routing
	state := &State{
		Agent: r.Agent, Session: r.Session, At: r.At, Seq: r.View.Head().Seq, Evidence: Evidence(runs),
		Pain: diagnosis.Report(r.Pain), Fatigue: r.Fatigue, Mode: routing.Mode, Pressure: routing.Pressure,
		Reasons: routing.Reasons, ReasonEvidence: routing.Evidence,
		SlowContract: routing.Contract, SlowDirection: routing.Direction, SlowZones: routing.Zones,
		Signals: r.Signals, Inbox: inbox, Sensors: append([]Run{}, runs...),
	}
	if state.Agenda, err = tasks.ReadAgenda(r.View, state.Seq, r.Agent, r.At); err != nil {
		return nil, nil, err
	}
	state.Telemetry, err = readTelemetry(ctx, r)
	return state, r, err
}

// Lesions returns the open lesions of both lanes, the worst first.
func (s *State) Lesions() []diagnosis.Advised {
	lesions := slices.Concat(s.Pain.InternalPain, s.Pain.ExternalPain)
	slices.SortStableFunc(lesions, func(a, b diagnosis.Advised) int {
		return physiology.CompareSeverity(b.Severity, a.Severity)
	})
	return lesions
}

// Cited returns the seqs of the events that the pain, the fatigue, the mode and the agenda rest on, in order.
func (s *State) Cited() []uint64 {
	seqs := append(append([]uint64{}, s.Fatigue.Evidence...), s.ReasonEvidence...)
	for _, l := range s.Lesions() {
		seqs = append(seqs, l.Evidence...)
	}
	for _, t := range slices.Concat(s.Agenda.Overdue, s.Agenda.Upcoming, s.Agenda.Stalled) {
		seqs = append(seqs, t.Seq)
	}
	slices.Sort(seqs)
	return slices.Compact(seqs)
}
