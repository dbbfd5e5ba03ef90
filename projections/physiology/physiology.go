// Package physiology says what the ledger shows of an agent's condition: its pain,
// its fatigue, and whether it should think fast or slowly. It is deterministic and
// asks no model. Its thresholds are heuristics, which package config holds.
package physiology

import (
	"encoding/json"
	"time"
)

// The severities of pain, from the least.
const (
	Clear = "clear"
	Watch = "watch"
	Ache  = "ache"
	Block = "block"
)

// The lanes of a lesion.
const (
	Internal = "internal"
	External = "external"
)

// The modes.
const (
	Fast    = "FAST"
	Slow    = "SLOW"
	Handoff = "HANDOFF"
)

// Condition is a session's at one moment.
type Condition struct {
	Pain    Pain    `json:"pain"`
	Fatigue Fatigue `json:"fatigue"`
	Routing Routing `json:"routing"`
}

// Pain is what is failing.
type Pain struct {
	Severity string `json:"severity"`
	// Urgent says that the severity is ache or block.
	Urgent bool `json:"urgent"`
	// Lesions are the open ones, the worst first.
	Lesions []Lesion `json:"lesions"`
	// Since is when a lesion last changed, or else when the session began.
	Since time.Time `json:"time"`
}

// Lesion is an action that has failed and not yet succeeded, or a signal that is not ok.
type Lesion struct {
	// ID is the same for one action in every session.
	ID string `json:"lesion"`
	// Action is a check's runner, another command's text, a tool and its target, or a signal's name.
	Action string `json:"action"`
	// Sort is "check", "command", "edit", "tool" or "signal".
	Sort string `json:"sort"`
	Lane string `json:"lane"`
	// Cause is what makes it external: "network", "rate-limit", "auth", "disk",
	// "time-out" or "signal". It is "" for an internal one.
	Cause    string `json:"cause"`
	Severity string `json:"severity"`
	// Depth counts its failures, and Streak the last of them that have one signature.
	Depth  int `json:"depth"`
	Streak int `json:"streak"`
	// Flaky says that it once passed with nothing done since it failed.
	Flaky bool `json:"flaky"`
	// Signature is that of its last failure, or a signal's level and detail.
	Signature string `json:"signature"`
	// Evidence has the seqs of its last ten results, or of a signal's reading.
	Evidence []uint64  `json:"evidence"`
	Opened   time.Time `json:"opened"`
	// Since is when it last changed.
	Since time.Time `json:"time"`
}

// Fatigue is how worn a session is. Fill and Failing are from 0 to 1.
type Fatigue struct {
	Score float64 `json:"score"`
	// Level is "fresh", "working", "tired" or "exhausted".
	Level string `json:"level"`
	// Fill is ContextTokens, the latest response's input, over ContextWindow.
	Fill          float64 `json:"fill"`
	ContextTokens int64   `json:"context_tokens"`
	ContextWindow int64   `json:"context_window"`
	// Hours is the activity since the last long gap.
	Hours       float64 `json:"hours"`
	Compactions int     `json:"compactions"`
	// Failing is the share of failures among the recent results.
	Failing float64 `json:"failing"`
	// Evidence has the seqs of the latest response, compaction and failure that count.
	Evidence []uint64 `json:"evidence"`
	// Since is when anything that bears on the fatigue or the mode last happened.
	Since time.Time `json:"time"`
}

// Routing is how the agent should think, and why.
type Routing struct {
	Mode string `json:"mode"`
	// Reasons names what made the mode other than fast: PAIN_BLOCK, FATIGUE_HANDOFF,
	// PAIN_ACHE, PAIN_WATCH, CLAIM_CONTRADICTED, AMBIGUITY, COMPLEXITY or LOW_CONFIDENCE.
	Reasons []string `json:"reasons"`
	// Pressure makes it slow on reaching Threshold, which is that of the setting Bias.
	Pressure  float64 `json:"pressure"`
	Threshold float64 `json:"threshold"`
	Bias      string  `json:"bias"`
	// Contract is SLOW_DIRECTION, with a Direction, or SLOW_FREE_EXPLORE over Zones,
	// when the mode is slow. Otherwise all three are empty.
	Contract  string   `json:"contract"`
	Direction string   `json:"direction"`
	Zones     []string `json:"zones"`
	// Evidence has the seqs of the claim and the signals among the reasons.
	Evidence []uint64 `json:"evidence"`
}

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
	Signals map[string]Signal
	// Latency is how long the latest response took after its prompt or result, or 0.
	Latency time.Duration
	// Begun says that the session has had an event that can bear on its condition.
	Begun bool
}

// Ending is how a lesion closed.
type Ending struct {
	Lesion string
	// How is "passed", "faded", "by hand" or "recovered".
	How string
	// Proof is the seq of the result, reading or pain.close event, or 0 if it faded.
	Proof uint64
}

// Moment is a condition in a history, with the lesions that closed to bring it.
type Moment struct {
	Condition
	Closed []Ending
}
