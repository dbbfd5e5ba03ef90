package projections

import "time"

// The severities of pain, from the least.
const (
	PainClear = "clear"
	PainWatch = "watch"
	PainAche  = "ache"
	PainBlock = "block"
)

// The lanes of a lesion.
const (
	LaneInternal = "internal"
	LaneExternal = "external"
)

// The modes.
const (
	ModeFast    = "FAST"
	ModeSlow    = "SLOW"
	ModeHandoff = "HANDOFF"
)

// Condition is a session's pain, fatigue and mode at one moment.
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

// Lesion is something that has failed and not yet succeeded, a loop, or a signal that is not ok.
type Lesion struct {
	// ID goes by the action that opened it, and so is the same in every session. Where one
	// runner has several lesions at once, the later ones have other ids.
	ID string `json:"lesion"`
	// Action is a check's runner, another command's text, a tool and its target, or a signal's name.
	Action string `json:"action"`
	// Sort is "check", "command", "edit", "tool" or "signal". It is "loop" for one call that is
	// repeated with one result, and "edit-loop" for a file that keeps going back to an earlier state.
	Sort string `json:"sort"`
	Lane string `json:"lane"`
	// Cause is what makes it external: "network", "rate-limit", "auth", "disk",
	// "time-out" or "signal". It is "" for an internal one.
	Cause    string `json:"cause"`
	Severity string `json:"severity"`
	// Depth counts its failures, and Streak the last of them that have one error. Of a loop, both
	// count the times that it has come round.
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
	// Error has the telling lines of its last failure, as they were printed.
	Error string `json:"error"`
	// Tests have failed, and not passed since. They are packages or files where a runner names no more.
	Tests []string `json:"tests"`
	// Actions is how many different ones have failed with its error, or on its tests. Action is the last.
	Actions int `json:"actions"`
	// Folder is where a cd has left the shell, if its commands have missed their paths from there.
	Folder string `json:"folder"`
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
