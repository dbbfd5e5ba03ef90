package trail_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/storetest"
)

func TestEachRevisionCountsFromItsOwnSeq(t *testing.T) {
	db := storetest.Story(t, `
		1 a/s message {"text":"first"}
		2 a/s message {"text":"other"}`)
	for _, revision := range []string{
		`9 a/s revise:1 {"kind":"observation","body":{"text":"second"}}`,
		`9 a/t revise:1 {"kind":"message","body":{"text":"moved"}}`,
		`9 a/t revise:1 {"withdrawn":true,"reason":"a copy"}`,
		`9 a/s revise:1 {"kind":"system","body":{"text":"back"}}`,
	} {
		storetest.Tell(t, db, revision)
	}
	all := open(t, db)
	for seq, want := range map[uint64]string{
		2: `s has [1 2], t has []: message {"text":"first"}`,
		3: `s has [1 2], t has []: observation {"text":"second"}`,
		4: `s has [2], t has [1]: message {"text":"moved"}`,
		5: `s has [2], t has []:  `,
		6: `s has [1 2], t has []: system {"text":"back"}`,
	} {
		// An event keeps its own time, so the revisions at minute 9 count at minute 2.
		r := all.At(seq, minute(2))
		e, err := r.Event(1)
		storetest.Check(t, err)
		got := fmt.Sprintf("s has [%s], t has [%s]: %s %s", seqs(t, r.Own(stream(t, r, "s"), trail.Start)), seqs(t, r.Own(stream(t, r, "t"), trail.Start)), e.Kind, e.Body)
		storetest.Equal(t, fmt.Sprint("as of seq ", seq), got, want)
	}
}

func TestWhatTheHookAndALogBothSawCountsOnce(t *testing.T) {
	const (
		hookSaid = `message {"text":"Done.","source":"hook"}`
		logSaid  = `message {"text":"Done."}`
		ls       = `"tool":"Bash","input":{"command":"ls"}`
	)
	db := storetest.Open(t)
	for i, c := range []struct {
		name   string
		events []string
		// want has the places of those that count, from 1.
		want string
	}{
		{"the log replaces the hook", []string{hookSaid, logSaid}, "2"},
		{"also if it came first", []string{logSaid, hookSaid}, "1"},
		{"one for one", []string{hookSaid, hookSaid, logSaid}, "2 3"},
		{"not with another text", []string{hookSaid, `message {"text":"Not done."}`}, "1 2"},
		{"nor with another kind", []string{hookSaid, `observation {"text":"Done."}`}, "1 2"},
		{"observation and system are one kind", []string{`observation {"text":"Go.","source":"hook"}`, `system {"text":"Go."}`}, "2"},
		{"a whole turn is like its last line", []string{`message {"text":"Looking.\nDone.","whole_turn":true,"source":"hook"}`, logSaid}, "2"},
		{"calls go by their ids", []string{`tool.call {"call_id":"c",` + ls + `,"source":"hook"}`, `tool.call {"call_id":"d",` + ls + `}`, `tool.call {"call_id":"c"}`}, "2 3"},
		{"or by their commands, and results with them", []string{
			`tool.call {"call_id":"hook:1",` + ls + `,"source":"hook"}`, `tool.result {"call_id":"hook:1","source":"hook"}`,
			`tool.call {"call_id":"c",` + ls + `}`, `tool.result {"call_id":"c"}`,
		}, "3 4"},
		{"a hook may outrank the log", []string{logSaid, `session {"outranks_log":true,"source":"hook"}`, hookSaid}, "2 3"},
	} {
		session, before := fmt.Sprint("s", i), storetest.View(t, db).Head().Seq
		storetest.Tell(t, db, "0 a/"+session+" "+strings.Join(c.events, "\n0 a/"+session+" "))
		r := open(t, db)
		var got []string
		for step, err := range r.Own(stream(t, r, session), trail.Start) {
			storetest.Check(t, err)
			got = append(got, fmt.Sprint(step.Seq-before))
		}
		storetest.Equal(t, c.name, strings.Join(got, " "), c.want)
	}
}

func TestTheHooksEventReturnsWhenTheLogsIsWithdrawn(t *testing.T) {
	db := storetest.Story(t, `
		0 a/s message {"text":"Done.","source":"hook"}
		0 a/s message {"text":"Done."}`)
	storetest.Tell(t, db, `0 a/s revise:2 {"withdrawn":true}`)
	r := open(t, db)
	for seq, want := range map[uint64]string{1: "1", 2: "2", 3: "1"} {
		storetest.Equal(t, fmt.Sprint("as of seq ", seq), seqs(t, r.At(seq, math.MaxInt64).Own(stream(t, r, "s"), trail.Start)), want)
	}
}
