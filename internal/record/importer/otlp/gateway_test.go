package otlp_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

func TestCallsThatShareAGatewaysIDStayApart(t *testing.T) {
	for _, name := range []string{"claude-code/otlp-logs.jsonl", "claude-code/otlp-traces.jsonl", "codex/otlp-logs.jsonl"} {
		text, err := os.ReadFile(importtest.Capture(t, name))
		storetest.Check(t, err)
		db := storetest.Open(t)
		importtest.Text(t, db, regexp.MustCompile(`(?:toolu|call)_mock_\d+`).ReplaceAllString(string(text), "call_0"))
		if got := storetest.Rows(t, db, "SELECT count(*) FROM tool_calls"); got != "7" {
			t.Errorf("%s has %s calls", name, got)
		}
	}
}
