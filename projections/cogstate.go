package projections

import "time"

// CogState is the kernel's state for one agent, a row of the cog_state table.
// The zero CogState is that before its first turn.
type CogState struct {
	// Iteration counts the turns since the last reset, and Resets those resets.
	Iteration             int64   `json:"iteration"`
	ActiveIntent          string  `json:"active_intent"`
	LastContentHash       string  `json:"last_content_hash"`
	AccumulatedWeight     float64 `json:"accumulated_weight"`
	RecallStrength        float64 `json:"recall_strength"`
	TotalObservations     int64   `json:"total_observations"`
	LastIntent            string  `json:"last_intent"`
	ConsecutiveSameIntent int64   `json:"consecutive_same_intent"`
	Resets                int64   `json:"resets"`
	// Seq and Time are those of its event.
	Seq  uint64    `json:"seq,omitzero"`
	Time time.Time `json:"time,omitzero"`
}
