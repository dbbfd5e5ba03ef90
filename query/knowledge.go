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
	// Lost is nil unless there has been a compaction or a rewind.
	Lost *Lost `json:"lost"`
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
	// Folder is the session's, with forward slashes, or "".
	Folder string `json:"folder"`
	// Lines has what was shown of each path in Read.
	Lines map[string]Lines `json:"lines"`
	// ChangedElsewhere has those that another session has changed since they were last read.
	ChangedElsewhere []Change `json:"changed_elsewhere"`
}

// Lines is what the reads of a file have shown. A read after a compaction starts afresh.
type Lines struct {
	Whole bool `json:"whole"`
	// Ranges has first and last lines, as they were numbered then, where those are known.
	Ranges [][2]int `json:"ranges"`
}

// Change is another session's change to a file. It cites the call.
type Change struct {
	Path    string `json:"path"`
	Agent   string `json:"agent"`
	Session string `json:"session"`
	Citation
}

// Lost is what has left the agent's context, as far as a comparison of words can tell.
// It cites the latest compaction or rewind.
type Lost struct {
	// Cause is "compaction" or "rewind".
	Cause string `json:"cause"`
	// Compared is false if the last compaction's summary is not on record. Instructions and
	// Failures then have nothing of what compactions dropped, whether or not it was lost.
	Compared bool `json:"compared"`
	// Summary cites that summary, or is nil.
	Summary *Citation `json:"summary"`
	// Instructions are sentences of dropped prompts. Prohibitions come first, and then the newest.
	Instructions []Instruction `json:"instructions"`
	// Files were read before, and not since.
	Files []LostFile `json:"files"`
	// Failures are the failing checks that the summary doesn't mention.
	Failures []Check `json:"failures"`
	Citation
}

// LostFile is a file whose text has left the context. It cites the last read.
type LostFile struct {
	Path string `json:"path"`
	Citation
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
