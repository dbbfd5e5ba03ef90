// Package organism runs a workflow of stages, and records it so that each decision
// can be audited against what was known when it was made.
//
// A [Workflow] is a list of [Stage] values, each a deterministic [Handler] or a
// prompt to the fast or the deep [Nucleus]. A stage's [Input] has three layers: the
// topology, which is static; shared state, which is gone after the run; and the
// facts that it asked for, frozen at one point of the ledger. A [Component], such
// as [Telemetry] or a [Watcher], attaches to the lifecycle of the run.
//
// In the ledger the agent is the workflow's name, and the session is the run's id.
// Each [Attempt] is one atomic batch. Only an accepted one changes facts or shared
// state, so a crash leaves no stage half-written.
package organism
