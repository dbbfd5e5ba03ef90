package kernel

import "github.com/ansdb/ansdb/projections"

// Turn is all that one turn decided.
type Turn struct {
	Iteration int64 `json:"iteration"`
	// Input is normalised: valid UTF-8, with each run of white space as one space.
	Input string `json:"input"`
	// Trace has the six steps.
	Trace []Step `json:"trace"`
	// Intent is store, recall, execute or converse, and Strategy is IDLE, RECALL or SPEAK.
	Intent     string               `json:"intent"`
	Strategy   string               `json:"strategy"`
	Confidence float64              `json:"confidence"`
	CogState   projections.CogState `json:"cog_state"`
	Execution  Execution            `json:"execution"`
	Influence  []Influence          `json:"influence"`
	// Recalled has the answers that a RECALL turn found, the best first.
	Recalled []Recalled `json:"recalled"`
	Memory   Memory     `json:"memory"`
	// LatencyMS includes the commit.
	LatencyMS float64 `json:"latency_ms"`

	blocks, recent []Block
}

// Step is one of a turn's steps.
type Step struct {
	Step   string `json:"step"`
	Detail string `json:"detail"`
}

// Execution is what SPEAK did.
type Execution struct {
	// Of the SkillCount that were routed to, Missing were not in the registry, and the rest were Executed.
	SkillCount int `json:"skill_count"`
	Executed   int `json:"executed"`
	Missing    int `json:"missing"`
	// Ran counts those whose handler or program was really started.
	Ran int `json:"ran"`
	// Mode follows from TotalScore, of which Alignment with the goal is a part.
	Mode       string     `json:"mode"`
	TotalScore float64    `json:"total_score"`
	Alignment  float64    `json:"alignment"`
	Skills     []SkillRun `json:"skills"`
}

// SkillRun is one skill's part in a turn.
type SkillRun struct {
	Name string `json:"name"`
	// Group counts from 0. A group runs once those before it have ended.
	Group int `json:"group"`
	// Hits is how many of its keywords matched.
	Hits int `json:"hits"`
	// Status is ok, failed, cancelled, missing, quarantined, or "no handler".
	Status string `json:"status"`
	// Mode is what its handler was told.
	Mode   string `json:"mode,omitzero"`
	Output string `json:"output,omitzero"`
	Error  string `json:"error,omitzero"`
	// RecoveryHint is the registry's, if it failed.
	RecoveryHint   string   `json:"recovery_hint,omitzero"`
	InfluenceScore float64  `json:"influence_score"`
	InfluencedBy   []string `json:"influenced_by"`

	started bool
}

// Influence is how much one skill of a turn bears on the next.
type Influence struct {
	Source string  `json:"source"`
	Target string  `json:"target"`
	Weight float64 `json:"weight"`
	Type   string  `json:"type"`
}

// Recalled is an answer: an earlier input, a fact, or a passage of another event.
type Recalled struct {
	// Input is its text. Iteration is 0 unless it is an earlier input.
	Input     string `json:"input"`
	Iteration int64  `json:"iteration"`
	// Seq is its event, and Score the share of the question's terms that it has.
	Seq   uint64  `json:"seq"`
	Score float64 `json:"score"`
	// Kind is its event's, such as turn, fact or message.
	Kind string `json:"kind"`
}

// Memory counts blocks.
type Memory struct {
	Total int64 `json:"total"`
	// Written is how many the turn added.
	Written int `json:"written,omitzero"`
}

// Block is a piece of memory.
type Block struct {
	// Type is skill_execution_trace, with the turn's Skills, or memory_block, with one.
	Type        string   `json:"type,omitzero"`
	Skills      []string `json:"skills,omitzero"`
	Intent      string   `json:"intent"`
	ContentHash string   `json:"content_hash"`
	Strategy    string   `json:"strategy,omitzero"`
	Iteration   int64    `json:"iteration"`
	// Weight is its turn's recall strength.
	Weight      float64 `json:"weight"`
	DecayFactor float64 `json:"decay_factor"`
	// ReferenceCount is how many RECALL turns have returned its turn's input.
	ReferenceCount int `json:"reference_count"`
	// Seq is its event, and Input its turn's. Only MemoryDump sets them.
	Seq   uint64 `json:"seq,omitzero"`
	Input string `json:"input,omitzero"`
}

// Narrative is one turn's reflection.
type Narrative struct {
	Iteration      int64   `json:"iteration"`
	Intent         string  `json:"intent"`
	Strategy       string  `json:"strategy"`
	RecallStrength float64 `json:"recall_strength"`
	// LatencyMS is the turn's up to its commit.
	LatencyMS float64 `json:"latency_ms"`
	Seq       uint64  `json:"seq,omitzero"`
}
