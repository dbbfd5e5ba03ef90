package otlp_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer/otlp"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

// story is what a run's telemetry shows of two prompts and seven calls.
type story struct {
	files                    []string
	failures, output, claims string
}

func (s story) check(t *testing.T, db *ansdb.DB) {
	t.Helper()
	storetest.Want(t, db, "SELECT calls, failures FROM sessions", "7|"+s.failures)
	storetest.Want(t, db, "SELECT count(*) FROM messages WHERE role = 'user'", "2")
	storetest.Want(t, db, "SELECT sum(output_tokens) FROM usage", s.output)
	storetest.Want(t, db, verdicts, strings.Fields(s.claims)...)
}

func TestRealAgents(t *testing.T) {
	const (
		claudeLogs, claudeTraces = "claude-code/otlp-logs.jsonl", "claude-code/otlp-traces.jsonl"
		geminiLogs, geminiTraces = "gemini/otlp-logs.jsonl", "gemini/otlp-traces.jsonl"
	)
	for _, s := range []story{
		// Claude Code's has no output, so the failure behind a pipe can't be seen.
		{list(claudeLogs), "1", "1055", "unknown supported"},
		{list(claudeTraces), "1", "1055", ""},
		{list(claudeLogs, claudeTraces), "1", "1055", "unknown supported"},
		{list(claudeTraces, claudeLogs), "1", "1055", "unknown supported"},
		{list("codex/otlp-logs.jsonl"), "2", "1055", ""},
		{list("copilot/otlp-traces.jsonl"), "2", "949", "contradicted supported"},
		{list(geminiLogs), "2", "945", "contradicted supported"},
		// Gemini CLI's spans leave out the reasoning.
		{list(geminiTraces), "2", "855", "contradicted supported"},
		{list(geminiLogs, geminiTraces), "2", "945", "contradicted supported"},
		{list(geminiTraces, geminiLogs), "2", "945", "contradicted supported"},
	} {
		t.Run(strings.Join(s.files, " "), func(t *testing.T) {
			apart, together, joined := storetest.Open(t), storetest.Open(t), ""
			for _, name := range s.files {
				path := importtest.Capture(t, name)
				importtest.Paths(t, apart, path)
				text, err := os.ReadFile(path)
				storetest.Check(t, err)
				joined += string(text)
			}
			s.check(t, apart)
			importtest.Text(t, together, joined)
			s.check(t, together)
			// A file of one line leaves no bookmark.
			importtest.WantResumable(t, otlp.Format{}, "{\"resourceLogs\":[]}\n"+joined)
		})
	}
}

func TestTheFixtureCanBeReadInParts(t *testing.T) {
	text, err := os.ReadFile("../../../../fixtures/logs/otlp.jsonl")
	storetest.Check(t, err)
	importtest.WantResumable(t, otlp.Format{}, string(text))
}
