package projections

import "time"

// The statuses of a skill.
const (
	SkillActive      = "active"
	SkillQuarantined = "quarantined"
	SkillTrusted     = "trusted"
)

// Skill is a skill's latest grade, and what has become of it.
type Skill struct {
	Name string `json:"skill"`
	Path string `json:"path"`
	// Grade is A, B, C or D.
	Grade string `json:"grade"`
	// Score is the findings' weights, less credit for a passing check or a recovery. Lower is better.
	Score float64 `json:"score"`
	// Status is SkillActive, SkillQuarantined or SkillTrusted.
	Status   string    `json:"status"`
	Findings []Finding `json:"findings"`
	// NoTrail says that only its text was graded.
	NoTrail bool `json:"no_trail"`
	// Agent and Session are those of the trail. CheckSeq is its last passing check, or 0.
	Agent    string `json:"agent"`
	Session  string `json:"session"`
	CheckSeq uint64 `json:"check_seq,omitzero"`
	// SHA256 is that of the text that was graded.
	SHA256 string `json:"sha256"`
	// Quarantine is the folder that it has been moved to, or "".
	Quarantine string `json:"quarantine,omitempty"`
	// Note says why the gate left a D where it is.
	Note string `json:"note,omitempty"`
	// Uses counts the sessions that used it.
	Uses     int  `json:"uses"`
	Degraded bool `json:"degraded"`
	// Seq is the grade's event, and Time that of the last change to the grade or status.
	Seq  uint64    `json:"seq,omitzero"`
	Time time.Time `json:"time,omitzero"`
}

// Finding is one thing that counts against a skill.
type Finding struct {
	Rule   string `json:"rule"`
	Weight int    `json:"weight"`
	Detail string `json:"detail"`
	// Evidence lists the events that show it.
	Evidence []uint64 `json:"evidence"`
}
