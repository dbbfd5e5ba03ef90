// Package knew builds the answer to KNEW from the parts that projections register:
// at one moment for a query, or at many in one pass for a report.
package knew

import (
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/projections"
	"github.com/ansdb/ansdb/projections/facts"
)

// Answer is what a session knew at one moment. It has the fields of query.Knowledge,
// which documents them, and which no projection can import.
type Answer struct {
	At             time.Time
	Agent, Session string

	Instruction                  *Instruction
	LastCheck, LastFinishedCheck *Check
	Files                        Files
	LastCompaction               *Compaction
	Lost                         *Lost
	LastWake                     *Wake
	Events, RecordedLater        int

	Pain    *projections.Pain
	Fatigue *projections.Fatigue
	Mode    string
	Reasons []string

	Claims   []projections.Claim
	Facts    []facts.Fact
	CogState *projections.CogState
	Tasks    projections.Agenda
	Grades   []projections.Skill

	// Failing has the last run of each check that failed then, the newest first.
	// It is for the part that finds what was lost.
	Failing []Failure `json:"-"`
	// OpenLesions counts all, of which a sweep lists only the worst.
	OpenLesions int `json:"-"`
}

// Citation points to the event behind a statement.
type Citation struct {
	Seq    uint64
	Time   time.Time
	Source string
}

// Instruction is something that the agent was told.
type Instruction struct {
	Text string
	Citation
}

// Check is a run of tests, a build, a type checker or a linter. It cites the call.
type Check struct {
	Command, Runner, Outcome, Summary string
	Citation
	Result *Citation
}

// Failure is a call in which a check failed. Its events are read only on demand.
type Failure struct {
	Result trail.Position
	// Read describes the call, and returns each check that it ran.
	Read func() (*Check, []outcome.Check, error)
}

// Files lists paths, the most recently used first.
type Files struct {
	Read, Edited, EditedSinceCheck []string
	LastRead, LastEdit             map[string]Citation
	Folder                         string
	Lines                          map[string]Lines
	ChangedElsewhere               []Change
}

// Lines is what the reads of a file have shown, since the last compaction before the last of them.
type Lines struct {
	Whole  bool
	Ranges [][2]int
	// Since is the first of those reads.
	Since trail.Position
}

// Change is another session's change to a file. It cites the call.
type Change struct {
	Path, Agent, Session string
	Citation
}

// Lost is what has left the agent's context. It cites the latest compaction or rewind.
type Lost struct {
	Cause    string
	Compared bool
	// Summary is nil if none is on record.
	Summary      *Citation
	Instructions []Instruction
	// Files are among Files.Read, and Files.LastRead cites them.
	Files    []string
	Failures []Check
	Citation
}

// Position returns the cited event's place in a fold's order.
func (c Citation) Position() trail.Position {
	return trail.Position{Time: c.Time.UnixMicro(), Seq: c.Seq}
}

// Compaction is a summarising of the agent's context.
type Compaction struct {
	Trigger string
	Citation
}

// Wake is a prompt that woke the agent.
type Wake struct {
	Trigger, Mode string
	Citation
}
