package query

import (
	"time"

	"github.com/ansdb/ansdb/projections"
	"github.com/ansdb/ansdb/projections/facts"
)

// Question asks what an agent knew.
type Question struct {
	// Agent may be "" for whichever was last active.
	Agent string
	// Session is a prefix of the session's name, or "" for the one last active.
	Session string
	// At is the moment, or zero for now.
	At time.Time
	// AtSeq asks, in the place of At, for the moment just after that event. The session
	// is then the event's, unless another is named.
	AtSeq uint64
	// AsRecorded also leaves out what the ledger learned after At, or after that event.
	AsRecorded bool
	// Stage asks, in the place of At, for the view of an attempt at that stage of a
	// workflow. Session is then the run, by default the last that reached the stage.
	Stage string
	// Attempt picks one of the stage's attempts, or is 0 for the last.
	Attempt int
}

// Knowledge is what an agent knew at one moment. A part with nothing to say is
// nil or empty.
type Knowledge struct {
	At      time.Time `json:"at"`
	Agent   string    `json:"agent"`
	Session string    `json:"session"`
	// Instruction is the last observation.
	Instruction *Instruction `json:"instruction"`
	// LastCheck is the last run of tests, a build, a type checker or a linter.
	LastCheck *Check `json:"last_check"`
	// LastFinishedCheck is the last that passed or failed, if LastCheck did neither.
	LastFinishedCheck *Check      `json:"last_finished_check"`
	Files             Files       `json:"files"`
	LastCompaction    *Compaction `json:"last_compaction"`
	// Facts are the agent's, as the ledger believed them at At, on both axes.
	Facts []facts.Fact `json:"facts"`
	// Pain and Fatigue are nil, and Mode is "", if the session had not begun.
	Pain    *projections.Pain    `json:"pain"`
	Fatigue *projections.Fatigue `json:"fatigue"`
	Mode    string               `json:"mode"`
	// Reasons says why the mode is not fast.
	Reasons  []string `json:"reasons"`
	LastWake *Wake    `json:"last_wake"`
	// CogState is nil unless the agent runs on the kernel.
	CogState *projections.CogState `json:"cog_state"`
	// Tasks is what needed attention at At, among those that heartbeats had seen.
	Tasks projections.Agenda `json:"tasks"`
	// Grades are those of the skills that were graded against this agent's trail, or
	// against none, the worst first.
	Grades []projections.Skill `json:"grades"`
	// Events is how many of the session's events had happened, and RecordedLater
	// how many of those the ledger learned of after At.
	Events        int `json:"events"`
	RecordedLater int `json:"recorded_later"`
	// Claims are those of the last message in which it said that a check passes.
	Claims []projections.Claim `json:"claims"`
	// Stage is set only if one was asked about. Facts are then all in its view, of any agent.
	Stage *StageAttempt `json:"stage,omitzero"`
}

// Citation points to the event behind a statement.
type Citation struct {
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
	// Source is the file and line that the event was imported from, or "".
	Source string `json:"source"`
}

// Instruction is something that the agent was told.
type Instruction struct {
	Text string `json:"text"`
	Citation
}

// Check is a run of tests, a build, a type checker or a linter. It cites the call.
type Check struct {
	Command string `json:"command"`
	Runner  string `json:"runner"`
	Outcome string `json:"outcome"`
	// Summary is the runner's own summary line, or "".
	Summary string `json:"summary"`
	Citation
	// Result is nil while the check is running.
	Result *Citation `json:"result"`
}

// Files lists paths, the most recently used first.
type Files struct {
	Read   []string `json:"read"`
	Edited []string `json:"edited"`
	// EditedSinceCheck is those edited after the last check began.
	EditedSinceCheck []string `json:"edited_since_check"`
	// LastRead and LastEdit cite, for each path, the last such call.
	LastRead map[string]Citation `json:"last_read"`
	LastEdit map[string]Citation `json:"last_edit"`
}

// Compaction is a summarising of the agent's context, which loses detail.
type Compaction struct {
	// Trigger is "auto", "manual" or "".
	Trigger string `json:"trigger"`
	Citation
}

// Wake is a prompt that woke the agent.
type Wake struct {
	Trigger string `json:"trigger"`
	Mode    string `json:"mode"`
	Citation
}
