package organism

import (
	"time"

	"github.com/ansdb/ansdb/projections/facts"
)

// Status is how a run or an attempt ended.
type Status string

// A run is Completed, Halted or Interrupted. An attempt has one of the others.
const (
	Completed   Status = "completed"
	Halted      Status = "halted"
	Interrupted Status = "interrupted"

	Accepted Status = "accepted"
	// Failed says that the work, or the writing of its facts, ended in an error.
	Failed Status = "failed"
	// Rejected says that a component turned down the output.
	Rejected Status = "rejected"
	// Vetoed says that a component kept the stage from starting.
	Vetoed Status = "vetoed"
	// Skipped says that the stage's When returned false.
	Skipped Status = "skipped"
)

// Result is one run.
type Result struct {
	// Run is the run's id, and its session in the ledger.
	Run    string `json:"run"`
	Status Status `json:"status"`
	// Output is that of the last accepted stage.
	Output string `json:"output"`
	// Reason says why the run did not complete.
	Reason string `json:"reason,omitzero"`
	// Stages has every attempt, in order.
	Stages []Attempt `json:"stages"`
}

// Attempt is one try at a stage. As JSON it is the body of its stage event, with Seq.
type Attempt struct {
	// Seq is that of its stage event, or 0 until that is written.
	Seq    uint64 `json:"seq,omitzero"`
	Run    string `json:"run"`
	Stage  string `json:"stage"`
	Number int    `json:"attempt"`
	Tier   Tier   `json:"nucleus,omitzero"`
	// ViewSeq and ViewTime are the point at which it read, in record and valid time.
	ViewSeq  uint64    `json:"view_seq"`
	ViewTime time.Time `json:"view_time"`
	// Read has the seq of each fact that it was given.
	Read   []uint64 `json:"read"`
	Status Status   `json:"status"`
	Output string   `json:"output"`
	Error  string   `json:"error,omitzero"`
	Model  string   `json:"model,omitzero"`
	// Tokens is input and output together.
	Tokens    int64   `json:"tokens"`
	LatencyMS float64 `json:"latency_ms"`
	// Intervention is what a component decided about it, if anything.
	Intervention Decision `json:"intervention,omitzero"`
}

// At returns the point at which the attempt read, for [ansdb.Facts].
func (a Attempt) At() facts.At { return facts.At{Seq: a.ViewSeq, Valid: a.ViewTime} }

func tokensOf(attempts []Attempt) (total int64) {
	for _, a := range attempts {
		total += a.Tokens
	}
	return total
}
