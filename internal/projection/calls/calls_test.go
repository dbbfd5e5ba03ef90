package calls_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// stepsOf reads words such as cA, a call with the id A, and rA, its result. R is a result with its
// own input, p a prompt, m a message and e the end of a turn. An h in front makes it the hook's.
func stepsOf(text string) (steps []*trail.Step) {
	codes := map[byte]trail.Code{'c': trail.Call, 'r': trail.Result, 'R': trail.Result, 'p': trail.Observation, 'm': trail.Message, 'e': trail.Other}
	for i, word := range strings.Fields(text) {
		word, live := strings.CutPrefix(word, "h")
		s := &trail.Step{Position: trail.Position{Seq: uint64(i + 1)}, Code: codes[word[0]], Key: trail.Hash(word[1:]), Live: live, HasInput: word[0] == 'R', Outcome: "ok"}
		if word == "e" {
			s.Name = trail.TurnEnd
		}
		steps = append(steps, s)
	}
	return steps
}

// pair returns the seqs of each call and its result, and then how the open calls stand. If
// restoring, the fold goes through a snapshot after every step.
func pair(t *testing.T, text string, limit int, restoring bool) string {
	t.Helper()
	p := &calls.Pairing{Limit: limit}
	var got []string
	for _, step := range stepsOf(text) {
		if _, answered := p.Step(step); answered != nil {
			got = append(got, fmt.Sprint(answered.Seq, "-", answered.ResultSeq))
		}
		if restoring {
			saved := binenc.NewReader(p.Append(nil))
			p = &calls.Pairing{Limit: limit}
			p.Restore(&saved)
			storetest.Check(t, saved.Err())
		}
	}
	for _, call := range p.Open() {
		ended, err := call.Outcome()
		storetest.Check(t, err)
		got = append(got, fmt.Sprint(call.Seq, ":", ended))
	}
	return strings.Join(got, " ")
}

func TestPairing(t *testing.T) {
	for _, c := range []struct {
		steps string
		limit int
		want  string
	}{
		{"cA cB rB rA", 0, "2-3 1-4"},
		{"cA cA rA", 0, "1-3 2:running"},
		{"hcA hcA hrA", 0, "2-3 1:running"},
		{"cA rA rA", 0, "1-2"},
		{"rA cA", 0, "2:running"},
		{"RA cB RB", 0, "1-1 2-3"},
		{"c r", 0, ""},
		{"cA hcB p hcC", 0, "1:running 2:unknown 4:running"},
		{"hcA m", 0, "1:running"},
		{"hcA hm", 0, "1:unknown"},
		{"hcA he", 0, "1:unknown"},
		{"hcA p hrA", 0, "1-3"},
		{"cA cB cC rA rB", 2, "2-5 3:running"},
		{"cA cB rB cC rA", 2, "2-3 1-5 4:running"},
	} {
		storetest.Equal(t, c.steps, pair(t, c.steps, c.limit, false), c.want)
		storetest.Equal(t, c.steps+", through snapshots", pair(t, c.steps, c.limit, true), c.want)
	}
	// Calls that were answered don't push an open one past the limit.
	storetest.Contains(t, pair(t, "hcA "+strings.Repeat("cB rB ", 50)+"p", 2, false), "100-101 1:unknown")
}

func TestTheColumnsOfACall(t *testing.T) {
	db := storetest.Story(t, `
		0 a/s tool.call   {"call_id":"1","tool":"Bash","input":{"command":"pytest"},"source":"log:1"}
		2 a/s tool.result {"call_id":"1","exit_code":1,"output":"KeyError: 404\n1 failed in 0.1s"}
		3 a/s tool.call   {"call_id":"2","tool":"Bash","input":{"command":"go vet ./..."}}
		4 a/s tool.result {"call_id":"3","tool":"Read","input":{"file_path":"a.go"},"is_error":false}
		5 a/s tool.call   {"call_id":"4"}
		5 a/s tool.result {"call_id":"4","tool":"Write","denied":true}`)
	storetest.Want(t, db, "SELECT seq, call_id, tool, target, outcome, exit_code, duration_ms, result_seq, source FROM tool_calls",
		"1|1|Bash|pytest|failed|1|120000|2|log:1",
		"3|2|Bash|go vet ./...|running|NULL|NULL|NULL|NULL",
		"4|3|Read|a.go|ok|NULL|0|4|NULL",
		"5|4|Write|NULL|rejected|NULL|0|6|NULL")
	storetest.Want(t, db, "SELECT runner, summary, signature LIKE '%KeyError%', signature LIKE '%404%', output IS NULL FROM tool_calls WHERE seq < 4",
		"pytest|1 failed in 0.1s|1|0|0", "go vet|NULL|NULL|NULL|1")
}

func TestAResultIsJudgedWithTheCallThatItTurnsOutToAnswer(t *testing.T) {
	db := storetest.Story(t, storetest.Ran(5, "a/s", "./deploy", 1, ""))
	storetest.Tell(t, db, `4 a/s tool.call {"call_id":"c5","tool":"Bash","input":{"command":"grep x a.go"}}`)
	storetest.Want(t, db, "SELECT target, outcome FROM tool_calls AS OF SEQ 2", "./deploy|failed")
	// A grep that finds nothing has not failed.
	storetest.Want(t, db, "SELECT target, outcome FROM tool_calls", "grep x a.go|ok", "./deploy|running")
}

func TestOfKeepsToItsPeriodButFindsLaterResults(t *testing.T) {
	all, s, err := streams.Moment{}.Choose(storetest.View(t, storetest.Story(t, `
		1 a/p tool.call   {"call_id":"inherited"}
		2 a/s fork        {"parent":"p"}
		2 a/s tool.call   {"call_id":"early"}
		3 a/s tool.call   {"call_id":"first"}
		4 a/s tool.call   {"call_id":"last"}
		5 a/s tool.call   {"call_id":"late"}
		6 a/s tool.result {"call_id":"last"}
		7 a/s tool.result {"call_id":"inherited","input":{}}`)), "a", "s")
	storetest.Check(t, err)
	for period, want := range map[[2]int]string{{3, 4}: "4-0 5-7 ", {0, 9}: "3-0 4-0 5-7 6-0 "} {
		got := ""
		for _, call := range storetest.Collect(t, calls.Of(all, s, storetest.Minute(period[0]), storetest.Minute(period[1]))) {
			got += fmt.Sprint(call.Seq, "-", call.ResultSeq, " ")
		}
		storetest.Equal(t, fmt.Sprint("the minutes ", period), got, want)
	}
}
