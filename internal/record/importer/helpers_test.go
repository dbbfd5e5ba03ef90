package importer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
)

// record writes a line of session s, with the uuid uN, at second N.
func record(kind string, n int, message string) string {
	return fmt.Sprintf(`{"type":%q,"sessionId":"s","cwd":"/app","uuid":"u%d","timestamp":%q,"message":%s}`+"\n",
		kind, n, time.Unix(int64(n), 0).UTC().Format(time.RFC3339), message)
}

func prompt(n int, text string) string { return record("user", n, `{"content":"`+text+`"}`) }

func reply(n int, response string, tokens int) string {
	return record("assistant", n, fmt.Sprintf(`{"id":%q,"usage":{"output_tokens":%d},"content":"é"}`, response, tokens))
}

func call(n int, id string) string {
	return record("assistant", n, `{"id":"m`+id+`","content":[{"type":"tool_use","id":"`+id+`","name":"Bash","input":{"command":"make"}}]}`)
}

func failure(n int, id string) string {
	return record("user", n, `{"content":[{"type":"tool_result","tool_use_id":"`+id+`","is_error":true,"content":"Exit code 2"}]}`)
}

func inSession(session, lines string) string {
	return strings.ReplaceAll(lines, `"sessionId":"s"`, `"sessionId":"`+session+`"`)
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	storetest.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	storetest.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func runWith(t *testing.T, db *ansdb.DB, options importer.Options, paths ...string) *importer.Report {
	t.Helper()
	report, err := importer.Import(t.Context(), paths, func() (*ansdb.DB, error) { return db, nil }, options)
	storetest.Check(t, err)
	return report
}

func run(t *testing.T, db *ansdb.DB, paths ...string) *importer.Report {
	t.Helper()
	return runWith(t, db, importer.Options{}, paths...)
}

// runText imports text from a file that has a new path each time.
func runText(t *testing.T, db *ansdb.DB, text string) *importer.Report {
	t.Helper()
	return run(t, db, write(t, t.TempDir(), "log.jsonl", text))
}

func wantCounts(t *testing.T, r *importer.Report, appended, duplicates, damaged int) {
	t.Helper()
	if r.Appended != appended || r.Duplicates != duplicates || r.DamagedLines != damaged {
		t.Errorf("got %+v\nwant %d appended, %d duplicates and %d damaged", r, appended, duplicates, damaged)
	}
}
