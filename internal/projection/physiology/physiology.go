// Package physiology says what the ledger shows of an agent's condition: its pain,
// its fatigue, and whether it should think fast or slowly. It is deterministic and
// asks no model. Its thresholds are heuristics, which package config holds.
package physiology

import (
	"encoding/json"
	"time"

	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/projections"
)

// The severities of pain, from the least.
const (
	Clear = projections.PainClear
	Watch = projections.PainWatch
	Ache  = projections.PainAche
	Block = projections.PainBlock
)

// The lanes of a lesion.
const (
	Internal = projections.LaneInternal
	External = projections.LaneExternal
)

// The modes.
const (
	Fast    = projections.ModeFast
	Slow    = projections.ModeSlow
	Handoff = projections.ModeHandoff
)

// Condition is the public type.
type Condition = projections.Condition

// Pain is the public type.
type Pain = projections.Pain

// Lesion is the public type.
type Lesion = projections.Lesion

// Fatigue is the public type.
type Fatigue = projections.Fatigue

// Routing is the public type.
type Routing = projections.Routing

// Signal is what the readings of one name say.
type Signal struct {
	// Level is the last one given, or "ok".
	Level string `json:"level"`
	// Value is the latest reading's, or null. Detail, Seq and Time are that reading's too.
	Value  json.RawMessage `json:"value"`
	Detail string          `json:"detail"`
	Seq    uint64          `json:"seq"`
	Time   time.Time       `json:"time"`
}

// Status is a condition, with what else a session's fold holds.
type Status struct {
	Condition
	// Open has the lesions that Pain lists.
	Open    Ranking
	Signals map[string]Signal
	// Latency is how long the latest response took after its prompt or result, or 0.
	Latency time.Duration
	// Begun says that the session has had an event that can bear on its condition.
	Begun bool
	// Until is when the session stops being active, if it shows no more life.
	Until time.Time

	lesions lesionSet
}

// Ending is how a lesion closed.
type Ending struct {
	Lesion string
	How    Closure
	// Proof is the seq of the result, reading or pain.close event, or 0 if it faded.
	Proof uint64
	// Last is its last failure, or a loop's last call. It is nil for a signal.
	Last   *calls.Call
	IsLoop bool
}

// Moment is a condition in a history, with the lesions that closed to bring it.
// Its pain lists no lesions: Open has them.
type Moment struct {
	Condition
	Open   Ranking
	Closed []Ending

	// ended has the states of lesions that the moment before had, and this one has not, the worst first.
	ended []*ranked
}
