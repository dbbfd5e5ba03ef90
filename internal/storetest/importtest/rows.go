package importtest

import (
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
)

// readings select all that was read of a log but for seqs and sources.
var readings = []string{
	"SELECT time, agent, session, role, text FROM messages",
	"SELECT time, session, call_id, tool, target, input, outcome, exit_code, output, duration_ms FROM tool_calls",
	"SELECT time, session, model, input_tokens, cache_read_tokens, cache_write_tokens, output_tokens FROM usage",
	"SELECT time, session, runner, command, outcome, passed, failed FROM checks",
	"SELECT time, session, text, verdict, command, caveats FROM claims",
	"SELECT time, session, path, first_line, last_line, whole FROM reads",
	"SELECT time, session, path, action, diff FROM edits",
	"SELECT session, parent, started, ended, calls, failures, title, model, prompts, input_tokens, output_tokens FROM sessions",
}

// WantSameRows checks that two stores tell the same story, in whatever order each learned it.
func WantSameRows(t testing.TB, got, want *ansdb.DB) {
	t.Helper()
	for _, statement := range readings {
		lines := func(db *ansdb.DB) []string {
			return slices.Sorted(strings.SplitSeq(storetest.Rows(t, db, statement), "\n"))
		}
		gotLines, wantLines := lines(got), lines(want)
		if !slices.Equal(gotLines, wantLines) {
			t.Errorf("%s\ngave %d lines, want %d\nextra: %.300q\nmissing: %.300q", statement, len(gotLines), len(wantLines),
				without(gotLines, wantLines), without(wantLines, gotLines))
		}
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
