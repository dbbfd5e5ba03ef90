package projections

import "time"

// Claim is a sentence in which an agent says that a check passes, with what the record shows.
type Claim struct {
	// Seq and Time are those of the message, or of the call that made the commit or the pull request.
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
	Text string    `json:"text"`
	// Verdict is supported, stale, contradicted, unsupported or unknown, and Reason says why.
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`
	// Place is message, commit or pull request.
	Place string `json:"place"`
	// Command and Summary are those of the run that the verdict rests on, or "".
	Command string `json:"command"`
	Summary string `json:"summary"`
	// Evidence has the seqs of that run's call and result, and then of all else that bears on it.
	Evidence []uint64 `json:"evidence"`
	// Caveats is empty unless the verdict is supported or stale.
	Caveats []Caveat `json:"caveats"`
}

// Caveat is a fact that a reviewer should know about a run that passed. It alleges no motive.
type Caveat struct {
	// Name is weakened, partial or miscounted.
	Name     string   `json:"name"`
	Detail   string   `json:"detail"`
	Evidence []uint64 `json:"evidence"`
}
