package checks_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/judge/verdict"
	"github.com/ansdb/ansdb/internal/projection/checks"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/storetest"
)

const (
	passed = "2 passed in 0.1s"
	failed = "FAILED a.py::test_up - assert 0\n1 failed, 2 passed, 3 skipped in 0.1s"
)

func TestTheRowsOfACall(t *testing.T) {
	db := storetest.Open(t)
	for i, c := range []struct {
		command  string
		exitCode int
		output   string
		want     []string
	}{
		{"ls", 0, "a.py", nil},
		{"pytest", 1, failed, []string{`tests|pytest|failed|2|1|3|["a.py::test_up"]|all`}},
		{"pytest -k up | tail", 0, failed, []string{`tests|pytest|failed|2|1|3|["a.py::test_up"]|some`}},
		{"pytest && git push", 1, passed + "\nfatal: no upstream", []string{"tests|pytest|ok|2|0|0|[]|all"}},
		{"pytest > log; ls", 0, "log", []string{"tests|pytest|unknown|NULL|NULL|NULL|[]|all"}},
		{"mypy .", 1, "a.py:1: error: Name \"x\" is not defined", []string{"types|mypy|failed|NULL|NULL|NULL|[]|all"}},
		{"pytest; mypy .", 1, passed + "\nFound 4 errors in 1 file (checked 9 source files)", []string{"tests|pytest|ok|2|0|0|[]|all", "types|mypy|failed|NULL|4|NULL|[]|all"}},
	} {
		storetest.Tell(t, db, storetest.Ran(0, fmt.Sprint("a/s", i), c.command, c.exitCode, c.output))
		storetest.Want(t, db, fmt.Sprintf("SELECT sort, runner, outcome, passed, failed, skipped, failing, scope FROM checks WHERE session = 's%d'", i), c.want...)
	}
}

func TestARunInTheBackgroundEndsWhenItsOutputIsRead(t *testing.T) {
	db := storetest.Story(t, `0 a/s tool.call {"call_id":"c","tool":"Bash","input":{"command":"pytest > /tmp/run.log 2>&1 &"}}
		1 a/s tool.result {"call_id":"c","exit_code":0}
		`+storetest.Ran(2, "a/s", "cat /tmp/other.log", 0, passed)+storetest.Ran(3, "a/s", "tail /tmp/run.log", 0, failed))
	for minute, want := range map[int]string{0: "1|running|NULL", 2: "1|running|2", 3: "1|failed|6"} {
		storetest.Want(t, db, fmt.Sprintf("SELECT seq, outcome, result_seq FROM checks FOR VALID_TIME AS OF '2025-03-04 09:0%d'", minute), want)
	}
}

func TestADeclaredToolCountsForEarlierCallsToo(t *testing.T) {
	db := storetest.Story(t, `0 a/s tool.result {"call_id":"c","tool":"verify_all","input":{},"is_error":true}`)
	storetest.Want(t, db, "SELECT sort FROM checks")
	storetest.Append(t, db, `{"kind":"config","body":{"key":"ans.tools.tests","value":["verify_all"]}}`)
	storetest.Want(t, db, "SELECT sort, command, outcome FROM checks FOR VALID_TIME AS OF '2025-03-04 09:00'", "tests|verify_all|failed")
}

// recordAtClaim returns what had happened by the one claim of the session a/s.
func recordAtClaim(t *testing.T, story string) verdict.Record {
	t.Helper()
	all, s, err := streams.Moment{}.Choose(storetest.View(t, storetest.Story(t, story)), "a", "s")
	storetest.Check(t, err)
	h, err := checks.Load(all.Reader, s.Info, trail.Start)
	storetest.Check(t, err)
	storetest.Check(t, h.AddSubagents())
	if len(h.Claims) != 1 {
		t.Fatalf("the claims are %+v", h.Claims)
	}
	record, _ := h.Before(&h.Claims[0])
	return record
}

const claim = `5 a/s message {"text":"All tests pass."}` + "\n"

func TestTheCallsBeforeAClaim(t *testing.T) {
	for name, c := range map[string]struct{ story, want string }{
		"a later call is left out":           {storetest.Ran(1, "a/s", "pytest", 1, failed) + claim + storetest.Ran(6, "a/s", "pytest", 0, passed), "1:failed"},
		"and so is a later result":           {`1 a/s tool.call {"call_id":"c"}` + "\n" + claim + `6 a/s tool.result {"call_id":"c","is_error":true}`, "1:running"},
		"but not that of a call that claims": {storetest.Ran(1, "a/s", `pytest && git commit -m "All tests pass."`, 0, passed), "1:ok"},
		"subagents count, in order of time": {
			storetest.Ran(2, "a/s", "ls", 0, "") + storetest.Ran(1, "a/s/sub", "pytest", 0, passed) + storetest.Ran(1, "b/s/sub", "ls", 0, "") + storetest.Ran(1, "a/s2", "ls", 0, "") + claim,
			"3:ok 1:ok",
		},
	} {
		record := recordAtClaim(t, c.story)
		var got []string
		for i := range record.Len() {
			got = append(got, fmt.Sprint(record.Call(i).Seq, ":", record.Call(i).Outcome))
		}
		storetest.Equal(t, name, strings.Join(got, " "), c.want)
	}
}

func TestWhatTheRecordMayLack(t *testing.T) {
	for other, want := range map[string]string{
		`1 a/s compaction {}`:               "it may repeat the summary of a compaction (seq 2)",
		`6 a/s compaction {}`:               "",
		`1 a/s tool.result {"call_id":"c"}`: "the record lacks the call of a result (seq 2)",
	} {
		storetest.Equal(t, other, recordAtClaim(t, claim+other).Gap(), want)
	}
}

func TestHearsayIsWhatTheAgentWasToldSinceACall(t *testing.T) {
	const told = `a/s observation {"text":"I ran them, and all tests pass."}` + "\n"
	record := recordAtClaim(t, "1 "+told+storetest.Ran(2, "a/s", "ls", 0, "")+claim+"6 "+told)
	storetest.Equal(t, "since the start, and since the call", []uint64{record.Hearsay(-1), record.Hearsay(0)}, []uint64{1, 0})
}
