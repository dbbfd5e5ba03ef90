package adapter_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/storetest"
)

func readLines(t *testing.T, path string) []string {
	t.Helper()
	text, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		t.Skip("there are no captures beside the samples")
	}
	storetest.Check(t, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

// The captures are of real agents, which a scripted model took through two turns.
func TestRealHooksChangeNothingInTheirLog(t *testing.T) {
	const secondPrompt = "They still fail."
	statements := []string{
		"SELECT time, call_id, tool, target, outcome, exit_code, output FROM tool_calls ORDER BY time, call_id",
		"SELECT time, role, text FROM messages ORDER BY time, role, text",
		"SELECT time, verdict, text FROM claims ORDER BY time",
		"SELECT agent, session, cwd, failures FROM sessions",
		"SELECT compactions FROM fatigue",
	}
	for _, from := range []string{"claude-code", "codex", "gemini", "copilot"} {
		for _, order := range orders {
			t.Run(from+"/"+order, func(t *testing.T) {
				folder := filepath.Join(storetest.Samples(t), "..", "captures", from)
				events, payloads := readLines(t, filepath.Join(folder, "hooks.events.txt")), readLines(t, filepath.Join(folder, "hooks.jsonl"))
				logs, _ := filepath.Glob(filepath.Join(folder, "log", "*.jsonl"))
				log := readLines(t, logs[0])
				isSecond := func(line string) bool { return strings.Contains(line, secondPrompt) }
				alone, both := newRecorder(t), newRecorder(t)
				alone.load(filepath.Join(t.TempDir(), filepath.Base(logs[0])), log)

				path := filepath.Join(t.TempDir(), filepath.Base(logs[0]))
				if order == "log first" {
					both.load(path, log)
				}
				for i, payload := range payloads {
					if order == "log between turns" && i == slices.IndexFunc(payloads, isSecond) {
						both.load(path, log[:slices.IndexFunc(log, isSecond)])
					}
					both.now = time.Now()
					both.handle(from, events[i], payload)
				}
				both.want("SELECT count(*), count(*) FILTER (WHERE outcome = 'failed') FROM tool_calls", "7|2")
				both.load(path, log)
				for _, statement := range statements {
					both.want(statement, storetest.Rows(t, alone.db, statement))
				}
			})
		}
	}
}
