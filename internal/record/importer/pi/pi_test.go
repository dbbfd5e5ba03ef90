package pi_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/pi"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

func header(session string) string {
	return `{"type":"session","version":3,"id":"` + session + `","timestamp":"2025-01-01T00:00:00Z","cwd":"/app"}`
}

func second(n int) time.Time { return time.Date(2025, 1, 1, 0, 0, n, 0, time.UTC) }

// entry writes the entry eN, at second N.
func entry(n, parent int, members string) string {
	return fmt.Sprintf(`{"id":"e%d","parentId":"e%d","timestamp":%q,%s}`, n, parent, second(n).Format(time.RFC3339), members)
}

func message(n, parent int, members string) string {
	return entry(n, parent, fmt.Sprintf(`"type":"message","message":{"timestamp":%d,%s}`, second(n).UnixMilli(), members))
}

func prompt(n, parent int, text string) string {
	return message(n, parent, `"role":"user","content":"`+text+`"`)
}

func call(n int, tool, input string) string {
	return message(n, n-1, `"role":"assistant","content":[{"type":"toolCall","id":"a","name":"`+tool+`","arguments":`+input+`}]`)
}

func result(n int, members string) string {
	return message(n, n-1, `"role":"toolResult","toolCallId":"a",`+members)
}

func TestOutcomes(t *testing.T) {
	for name, c := range map[string]struct{ command, result, want string }{
		"an exit code":    {"make", `"isError":true,"content":"no\n\nCommand exited with code 2"`, "failed|2"},
		"an empty search": {"grep x f", `"isError":true,"content":"(no output)\n\nCommand exited with code 1"`, "ok|1"},
		"quoted words":    {"cat log", `"isError":false,"content":"Command exited with code 1"`, "ok|NULL"},
		"a time-out":      {"make", `"isError":true,"content":"Command timed out after 5 seconds"`, "failed|NULL"},
		"an abort":        {"make", `"isError":true,"content":"cc\n\nCommand aborted"`, "interrupted|NULL"},
		"a block":         {"make", `"isError":true,"content":"Tool execution was blocked"`, "rejected|NULL"},
		"OpenClaw's exit": {"make", `"isError":false,"content":"no","details":{"status":"completed","exitCode":2}`, "failed|2"},
		"OpenClaw's wait": {"make", `"isError":false,"content":"Command still running","details":{"status":"running"}`, "running|NULL"},
	} {
		t.Run(name, func(t *testing.T) {
			db := storetest.Open(t)
			importtest.Text(t, db, header("s"), call(1, "bash", `{"command":"`+c.command+`"}`), result(2, c.result))
			storetest.Want(t, db, "SELECT outcome, exit_code FROM tool_calls", c.want)
		})
	}
}

func TestACallOfAnAbortedResponseNeverRan(t *testing.T) {
	db := storetest.Open(t)
	importtest.Text(t, db, header("s"), message(1, 0, `"role":"assistant","stopReason":"aborted","content":[{"type":"toolCall","id":"a","name":"bash"}]`))
	storetest.Want(t, db, "SELECT outcome FROM tool_calls", "interrupted")
}

func TestRangesRead(t *testing.T) {
	for output, want := range map[string]string{
		`x`: `{"first_line":5}`,
		`x\n\n[Showing lines 5-9 of 40. Use offset=10 to continue.]`: `{"first_line":5,"last_line":9,"total_lines":40}`,
		`x\n\n[31 more lines in file. Use offset=10 to continue.]`:   `{"first_line":5,"last_line":9,"total_lines":40}`,
	} {
		db := storetest.Open(t)
		importtest.Text(t, db, header("s"), call(1, "read", `{"path":"f","offset":5}`), result(2, `"isError":false,"content":"`+output+`"`))
		storetest.Want(t, db, "SELECT body.file FROM events WHERE kind = 'tool.result'", want)
	}
}

func TestWhoSaidIt(t *testing.T) {
	db := storetest.Open(t)
	importtest.Text(t, db, header("s"), prompt(1, 0, "Go."),
		message(2, 1, `"role":"user","content":"A peer.","provenance":{"kind":"inter_session"}`),
		entry(3, 2, `"type":"custom_message","content":"Context."`),
		message(4, 3, `"role":"bashExecution","command":"ls","output":"a"`),
		message(5, 4, `"role":"assistant","model":"delivery-mirror","content":"Again."`),
		entry(6, 5, `"type":"session_info","name":"Title"`))
	storetest.Want(t, db, "SELECT kind, body.role, coalesce(body.text, body.type, body.title) FROM events WHERE seq > 1",
		"observation|NULL|Go.", "observation|system|A peer.", "system|NULL|Context.", "system|NULL|$ ls\na", "other|NULL|assistant", "session|NULL|Title")
}

var branched = []string{
	header("s"), prompt(1, 0, "One."), prompt(2, 1, "Two."), prompt(3, 1, "Instead."), call(4, "read", `{"path":"f","offset":5}`), result(5, `"isError":false`),
	entry(6, 5, `"type":"compaction","summary":"So far.","firstKeptEntryId":"e3","tokensBefore":90,"usage":{"input":8,"output":2,"cost":{"total":0.5}}`),
}

func TestABranchIsARewindAndACompactionSaysWhatItKept(t *testing.T) {
	db := storetest.Open(t)
	importtest.Text(t, db, branched...)
	storetest.Want(t, db, "SELECT body.dropped_from FROM events WHERE body.type = 'rewind'", "2025-01-01T00:00:02Z")
	storetest.Want(t, db, "SELECT body.kept_from, body.pre_tokens FROM events WHERE kind = 'compaction'", "2025-01-01T00:00:03Z|90")
	storetest.Want(t, db, "SELECT body.text FROM events WHERE body.type = 'summary'", "So far.")
	storetest.Want(t, db, "SELECT body.output_tokens, body.cost_usd FROM events WHERE kind = 'usage'", "2|0.5")
	importtest.WantResumable(t, pi.Format{}, strings.Join(branched, "\n")+"\n")
}

func TestCheckpointsAndForksCountOnce(t *testing.T) {
	db := storetest.Open(t)
	importtest.Text(t, db, branched...)
	checkpoint := importtest.Write(t, t.TempDir(), "s.checkpoint.1.jsonl", strings.Join(branched[:4], "\n"))
	if report := importtest.Paths(t, db, checkpoint); report.Appended != 0 {
		t.Errorf("a checkpoint added %d events", report.Appended)
	}
	importtest.Text(t, db, header("fork"), branched[1], prompt(9, 1, "Other."))
	storetest.Want(t, db, "SELECT session, body.parent FROM events WHERE kind = 'fork'", "fork|s")
	storetest.Want(t, db, "SELECT body.text FROM events WHERE kind = 'observation' AND session = 'fork'", "Other.")
}

func TestAnUpgradedFileAddsNothing(t *testing.T) {
	db := storetest.Open(t)
	upgraded := []string{header("s"), prompt(1, 0, "One."), entry(2, 1, `"type":"model_change"`)}
	withoutIDs := strings.NewReplacer(`"id":"e1","parentId":"e0",`, "", `"id":"e2","parentId":"e1",`, "")
	importtest.Text(t, db, withoutIDs.Replace(strings.Join(upgraded, "\n")))
	if report := importtest.Text(t, db, upgraded...); report.Appended != 0 || report.Duplicates != 3 {
		t.Errorf("got %+v", report)
	}
}

func TestARealRunCountsOnceFromItsLogAndItsOutput(t *testing.T) {
	folder := importtest.Capture(t, "pi")
	paths, err := filepath.Glob(filepath.Join(folder, "stdout-*.jsonl"))
	storetest.Check(t, err)
	logs, err := filepath.Glob(filepath.Join(folder, "log", "*.jsonl"))
	storetest.Check(t, err)
	db := storetest.Open(t)
	for _, files := range [][]string{paths, logs} {
		importtest.Paths(t, db, files...)
		storetest.Want(t, db, "SELECT count(*), count(*) FILTER (WHERE outcome = 'failed') FROM tool_calls", "7|2")
		storetest.Want(t, db, "SELECT verdict FROM claims", "contradicted", "supported")
		storetest.Want(t, db, "SELECT sum(output_tokens) FROM usage", "949")
		text, err := os.ReadFile(files[0])
		storetest.Check(t, err)
		importtest.WantResumable(t, pi.Format{}, string(text))
	}
}
