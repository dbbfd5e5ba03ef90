package diagnosis

import (
	"fmt"
	"testing"

	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/storetest"
)

type lesion = physiology.Lesion

func TestTheRepairFitsTheLesion(t *testing.T) {
	for _, c := range []struct {
		lesion
		want string
	}{
		{lesion{Sort: "check", Severity: "watch", Depth: 1}, "Read the first error"},
		{lesion{Sort: "check", Severity: "ache", Depth: 6}, "Read the first error"},
		{lesion{Sort: "check", Severity: "ache", Depth: 7}, "whether the approach is right"},
		{lesion{Sort: "check", Severity: "block", Depth: 9, Streak: 6}, "test one new explanation"},
		{lesion{Sort: "check", Severity: "block", Depth: 9, Streak: 7}, "End your turn"},
		{lesion{Sort: "check", Severity: "ache", Depth: 7, Cause: "network"}, "service is up"},
		{lesion{Sort: "check", Severity: "block", Streak: 5, Cause: "auth"}, "Ask the user to sign in"},
		{lesion{Sort: "check", Flaky: true}, "Run it several times"},
		{lesion{Sort: "check", Flaky: true, Streak: 1}, "Read the first error"},
		{lesion{Sort: "check", Actions: 2, Tests: []string{"TestUp"}}, "Read the first error"},
		{lesion{Sort: "command", Actions: 2}, "the error itself asks for"},
		{lesion{Sort: "command", Actions: 2, Folder: "docs"}, "Run pwd"},
	} {
		storetest.Contains(t, Advise(c.lesion).Repair, c.want)
	}
}

func TestEverySortAndCauseHasAdvice(t *testing.T) {
	var all []lesion
	for _, sort := range []string{"check", "command", "edit", "tool", "signal", "loop", "edit-loop"} {
		all = append(all, lesion{Sort: sort})
	}
	for _, cause := range []string{"network", "rate-limit", "auth", "disk", "time-out", "signal"} {
		all = append(all, lesion{Cause: cause})
	}
	for _, l := range all {
		for _, l.Severity = range []string{"watch", "ache", "block"} {
			if a := Advise(l).Advice; a.Containment == "" || a.Repair == "" || a.Prevention == "" {
				t.Errorf("%s%s at %s has the advice %+v", l.Sort, l.Cause, l.Severity, a)
			}
		}
	}
}

func TestIsWorse(t *testing.T) {
	ache := func(depth int) lesion { return lesion{Severity: "ache", Depth: depth} }
	block := func(streak int) lesion { return lesion{Severity: "block", Depth: 30, Streak: streak} }
	for _, c := range []struct {
		was, now lesion
		want     bool
	}{
		{lesion{Severity: "watch", Depth: 2}, ache(3), true},
		{ache(3), ache(6), false}, {ache(6), ache(7), true}, {ache(7), ache(13), false}, {ache(13), ache(14), true},
		{ache(29), block(5), true}, {block(5), block(6), false}, {block(6), block(7), true}, {block(5), ache(31), false},
	} {
		storetest.Equal(t, fmt.Sprintf("from %+v to %+v", c.was, c.now), IsWorse(c.now, c.was), c.want)
	}
}

func TestLesionLine(t *testing.T) {
	for want, l := range map[string]lesion{
		"go test failed once":                               {Action: "go\n  test", Depth: 1},
		"curl x failed 2 times (network)":                   {Action: "curl x", Depth: 2, Cause: "network"},
		"pytest is flaky: it passed with nothing changed":   {Action: "pytest", Flaky: true},
		"disk is critical":                                  {Action: "disk", Sort: "signal", Signature: "critical"},
		"ls gave the same result 3 times":                   {Action: "ls", Sort: "loop", Depth: 2},
		"a.go went back to an earlier state 2 times":        {Action: "edit a.go", Sort: "edit-loop", Depth: 2},
		"3 commands missed their paths since a cd to docs":  {Actions: 3, Folder: "docs"},
		"6 commands failed with one error, last pip3 add x": {Action: "pip3 add x", Actions: 6},
	} {
		storetest.Equal(t, "the line", LesionLine(l), want)
	}
	storetest.Equal(t, "three tests", TestsLine([]string{"a", "b", "c"}), "a, b, c")
	storetest.Equal(t, "five tests", TestsLine([]string{"a", "b", "c", "d", "e"}), "a, b, c and 2 more")
}

func TestFatigueLine(t *testing.T) {
	storetest.Equal(t, "with no parts", FatigueLine(physiology.Fatigue{Level: "fresh", Hours: 0.01}), "fresh, 0.00")
	storetest.Equal(t, "with all", FatigueLine(physiology.Fatigue{Level: "tired", Score: 0.6, Fill: 0.5, Hours: 2, Compactions: 1, Failing: 0.25}),
		"tired, 0.60: context 50% full, 2.0 h active, 1 compaction, 25% failing")
}
