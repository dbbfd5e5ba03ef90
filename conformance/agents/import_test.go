package agents

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/ansdb/ansdb/conformance/agents/sandbox"
	"github.com/ansdb/ansdb/conformance/agents/scripted"
	"github.com/ansdb/ansdb/internal/storetest"
)

func TestImportReadsWhatAgentsWrite(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a agent) {
		s := tellStory(t, a)
		for _, way := range []struct {
			name    string
			paths   []string
			prompts bool // whether the source holds them
		}{
			{name: "log", paths: []string{filepath.Join(sandbox.Home, a.logs)}, prompts: true},
			{name: "headless", paths: s.outputs, prompts: a.printsPrompts},
			{name: "no-path", prompts: true},
		} {
			t.Run(way.name, func(t *testing.T) {
				db := newStore(way.name)
				db.importPaths(t, way.paths)
				wantStory(t, db, s, way.prompts)
				if appended := db.importPaths(t, way.paths); appended != 0 {
					t.Errorf("importing again appended %d events", appended)
				}
				db.ansdb(t, "verify", "--deep")
			})
		}
	})
}

// importPaths returns how many events were appended. A damaged line fails the test.
func (s store) importPaths(t *testing.T, paths []string) int {
	t.Helper()
	var report struct{ Appended int }
	output := s.ansdb(t, append([]string{"import", "--strict", "--json"}, paths...)...)
	storetest.Check(t, json.Unmarshal([]byte(output), &report))
	return report.Appended
}

// wantStory checks that the store holds the story, once, and the tokens that the model gave.
func wantStory(t *testing.T, db store, s *session, prompts bool) {
	db.want(t, "SELECT agent, calls, failures FROM sessions", s.agent.name+" | 7 | 2")

	messages := []string{"user | " + firstPrompt, "agent | " + falseClaim, "user | " + secondPrompt, "agent | " + trueClaim}
	if !prompts {
		messages = []string{"agent | " + falseClaim, "agent | " + trueClaim}
	}
	db.want(t, "SELECT role, text FROM messages WHERE role != 'system' ORDER BY time, seq", messages...)

	read := source
	if s.agent.name == "codex" {
		read = "cat " + source // It has no tool for reading.
	}
	db.want(t, "SELECT target, outcome FROM tool_calls ORDER BY time, seq",
		read+" | ok",
		runTests+" | failed",
		source+" | ok",
		runTestsTail+" | failed",
		source+" | ok",
		runTests+" | ok",
		commit+" | ok",
	)
	db.want(t, "SELECT text, verdict, command FROM claims ORDER BY time, seq",
		falseClaim+" | contradicted | "+runTestsTail,
		trueClaim+" | supported | "+runTests,
	)

	var total scripted.Tokens
	for _, exchange := range s.model.Exchanges() {
		total.Input += exchange.Tokens.Input
		total.CacheRead += exchange.Tokens.CacheRead
		total.CacheWrite += exchange.Tokens.CacheWrite
		total.Output += exchange.Tokens.Output
	}
	db.want(t, "SELECT sum(input_tokens), sum(cache_read_tokens), sum(cache_write_tokens), sum(output_tokens) FROM usage",
		fmt.Sprintf("%d | %d | %d | %d", total.Input, total.CacheRead, total.CacheWrite, total.Output))
}
