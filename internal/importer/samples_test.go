package importer_test

import (
	"fmt"
	"os"
	"path/filepath"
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
		"count(*) FROM events WHERE kind = 'tool.result'",
		"count(*) FROM events WHERE kind = 'tool.result' AND body.is_error IS NOT NULL",
		"count(*) FROM events WHERE kind = 'observation' AND body.role IS NULL",
		"coalesce(sum(input_tokens), 0) FROM usage",
		"coalesce(sum(cache_read_tokens), 0) FROM usage",
		"coalesce(sum(cache_write_tokens), 0) FROM usage",
		"coalesce(sum(output_tokens), 0) FROM usage",
	}
	files := 0
	for line := range strings.Lines(string(truth)) {
		name, want, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if !strings.HasPrefix(name, "claude-code/") {
			continue
		}
		files++
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := storetest.Open(t)
			report := run(t, db, filepath.Join(dir, name))
			var got string
			for _, count := range counts {
				got += storetest.Rows(t, db, "SELECT "+count) + "\t"
			}
			if got += fmt.Sprint(report.DamagedLines + len(report.Unfinished)); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
	if files == 0 {
		t.Error("TRUTH.tsv lists no transcript")
	}
}
