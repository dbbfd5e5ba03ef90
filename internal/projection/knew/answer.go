// Package knew builds the answer to KNEW from the parts that projections register:
// at one moment for a query, or at many in one pass for a report.
package knew

import (
	"time"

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

// Files lists paths, the most recently used first.
type Files struct {
	Read, Edited, EditedSinceCheck []string
	LastRead, LastEdit             map[string]Citation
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
