package importer_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
)

func TestTheBacklogIsWhatAnImportWouldRead(t *testing.T) {
	db, home, options := storetest.Open(t), t.TempDir(), importer.Options{Store: t.TempDir()}
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME",
		"COPILOT_HOME", "APPDATA", "PI_CODING_AGENT_DIR", "OPENCLAW_STATE_DIR", "CLINE_DIR", "HERMES_HOME"} {
		t.Setenv(variable, "")
	}
	dir := filepath.Join(home, ".claude", "projects")
	write(t, dir, "unknown.jsonl", "hello")
	write(t, dir, "a.meta.json", "{}")
	write(t, dir, "a.jsonl", prompt(1, "one"))
	want := func(when string, want importer.Backlog) {
		t.Helper()
		got := importer.Backlogs(t.Context(), db, options.Store, home)["claude-code"]
		got.Since = time.Time{}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", when, got, want)
		}
	}
	want("before any import", importer.Backlog{Logs: 2, Waiting: 2})
	runUntilUnchanged(t, db, options, dir, 1)
	want("after an import", importer.Backlog{Logs: 1})

	for _, version := range []string{"0", "9999"} {
		memo, err := os.ReadFile(filepath.Join(options.Store, "cache/imported.json"))
		storetest.Check(t, err)
		write(t, options.Store, "cache/imported.json", regexp.MustCompile(`"reader":\d+`).ReplaceAllString(string(memo), `"reader":`+version))
		want("after readers of version "+version, importer.Backlog{Logs: 2, Waiting: 2, Outdated: 2})
		runWith(t, db, options, dir)
		want("after importing again", importer.Backlog{Logs: 1})
	}

	write(t, dir, "unknown.jsonl", prompt(2, "two"))
	want("after a skipped file became a log", importer.Backlog{Logs: 2, Waiting: 1})
}
