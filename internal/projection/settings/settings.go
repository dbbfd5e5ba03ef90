// Package settings has ansdb's settings. They are config events, so an answer about
// the past uses the settings of its time.
package settings

import (
	"encoding/json"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/prices"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/ledger"
)

// Settings are the values at one point. [Keys] describes each.
type Settings struct {
	Pain     Pain
	Fatigue  Fatigue
	Pressure Pressure
	// SlowDirection and SlowZones are what slow thinking is to be about.
	SlowDirection     string
	SlowZones         []string
	MyelinSuccesses   int
	SensorTimeout     time.Duration
	WakeSend          string
	AlertSend         string
	Breaker, StopGate bool
	// Redact says to mask secrets before storing, and AllowedSecrets has the fingerprints of false alarms.
	Redact         bool
	AllowedSecrets []string
	Witness        Witness
	Tools          outcome.Tools
	Prices         prices.Overrides
}

// Witness has the gate's mode and folder, and the thresholds of a degraded skill.
type Witness struct {
	Mode, Dir                string
	MinUses, DegradedPercent int
}

// Pain has the thresholds of lesions.
type Pain struct{ AcheDepth, BlockStreak, FadeResults int }

// Fatigue has the weights and scales of the score, and where each level starts.
type Fatigue struct {
	ContextWindow, LargeContextWindow                         int
	FillWeight, HoursWeight, CompactionsWeight, FailingWeight float64
	Hours                                                     float64
	Compactions, Results                                      int
	Gap                                                       time.Duration
	Working, Tired, Exhausted                                 float64
}

// Pressure has that of each severity, and the threshold of each bias.
type Pressure struct {
	Watch, Ache, Block, Claim    float64
	Bias                         string
	SlowBias, Balanced, FastBias float64
}

// Setting is a key's value, with the event that set it.
type Setting struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
	// Seq is 0 for a default.
	Seq uint64 `json:"seq"`
	Doc string `json:"doc"`
}

// Read returns the settings of the events up to seq that had happened by valid,
// and the same as a list.
func Read(view *ledger.View, seq uint64, valid time.Time) (Settings, []Setting, error) {
	settings, list := Default(), Keys()
	r, err := trail.Open(view, seq, valid.UnixMicro())
	if err != nil {
		return settings, nil, err
	}
	steps, err := r.Settings()
	for _, step := range steps {
		if settings.Apply(step.Name, json.RawMessage(step.Value)) {
			i := find(step.Name)
			list[i].Value, list[i].Seq = keys[i].show(&settings), step.Seq
		}
	}
	return settings, list, err
}
