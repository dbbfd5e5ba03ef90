// Package kind is the vocabulary of events that projections read. FORMAT.md
// gives each kind's body. An event of any other kind is stored and can be queried.
package kind

// The kinds of format 1.
const (
	Observation = "observation"
	Message     = "message"
	System      = "system"
	Thinking    = "thinking"
	ToolCall    = "tool.call"
	ToolResult  = "tool.result"
	Usage       = "usage"
	Session     = "session"
	Fork        = "fork"
	Compaction  = "compaction"
	Other       = "other"
	Erase       = "erase"
	Fact        = "fact"
	FactRetract = "fact.retract"
	Signal      = "signal"
	Config      = "config"
	Wake        = "wake"
	Narrative   = "narrative"
	Turn        = "turn"
	Memory      = "memory"
	Influence   = "influence"
	CogState    = "cog_state"
	KernelReset = "kernel.reset"
	Grade       = "grade"
	PainClose   = "pain.close"
	SlowTrace   = "slow_trace"
	Reflex      = "reflex"
	Metric      = "metric"
	CloseReport = "close_report"

	WitnessMove  = "witness.move"
	WitnessMoved = "witness.moved"
	WitnessTrust = "witness.trust"
	WitnessRule  = "witness.rule"
)

// The kinds that a workflow's run writes.
const (
	RunStart     = "run.start"
	Stage        = "stage"
	Intervention = "intervention"
	RunEnd       = "run.end"
)

// The kinds that scheduled jobs leave.
const (
	WakeSkipped = "wake.skipped"
	SendFailed  = "send.failed"
	CronRun     = "cron.run"
	CronChange  = "cron.change"
)

// The kinds that a heartbeat writes.
const (
	Heartbeat = "heartbeat"
	Tasks     = "tasks"
	Alert     = "alert"
)

// LivePrefix starts the id of each event that the hook records. Such an event stops
// counting once a transcript's own record of the same thing is in its stream.
const LivePrefix = "hook:"
