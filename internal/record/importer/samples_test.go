package importer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestRealTranscriptsMatchIndependentCounts(t *testing.T) {
	dir := storetest.Samples(t)
	truth, err := os.ReadFile(filepath.Join(dir, "TRUTH.tsv"))
	storetest.Check(t, err)
	// These are TRUTH.tsv's columns, between the file and its bad lines.
	counts := []string{
		"count(*) FROM tool_calls",
		"count(*) FROM events WHERE kind = 'tool.result' AND (agent != 'atif' OR body.tool IS NOT NULL)",
		"count(*) FROM events WHERE kind = 'tool.result' AND body.is_error",
		"count(*) FROM events WHERE kind = 'observation' AND (body.role IS NULL OR agent = 'codex')",
		"coalesce(sum(input_tokens), 0) FROM usage",
		"coalesce(sum(cache_read_tokens), 0) FROM usage",
		"coalesce(sum(cache_write_tokens), 0) FROM usage",
		"coalesce(sum(output_tokens), 0) FROM usage",
	}
	readable := []string{"atif", "claude-code", "cline", "codex", "copilot", "cursor", "gemini", "hermes", "openai-chat", "otlp", "pi", "opencode", "hermes-db"}
	files := 0
	for line := range strings.Lines(string(truth)) {
		name, want, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if folder, _, _ := strings.Cut(name, "/"); !slices.Contains(readable, folder) {
			continue
		}
		files++
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := storetest.Open(t)
			report := run(t, db, filepath.Join(dir, name))
			got := []string{}
			for _, count := range counts {
				got = append(got, storetest.Rows(t, db, "SELECT "+count))
			}
			got = append(got, fmt.Sprint(report.DamagedLines+len(report.Unfinished)))
			for i, figure := range strings.Split(want, "\t") {
				// Only Claude Code has one flag for every error.
				if figure != "NA" && figure != got[i] && (i != 2 || strings.HasPrefix(name, "claude-code/")) {
					t.Errorf("got  %v\nwant %s", got, want)
				}
			}
		})
	}
	if files == 0 {
		t.Error("TRUTH.tsv lists no transcript")
	}
}
