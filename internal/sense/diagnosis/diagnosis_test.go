package diagnosis

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/render"
)

const failed = "FAILED test_a.py::test_up - assert 1 == 2\n1 failed in 0.1s"

func TestRead(t *testing.T) {
	db := storetest.Story(t, storetest.Ran(0, "finch/old", "pytest", 1, failed)+storetest.Ran(5, "wren/w1", "ls", 0, "a")+`60 finch/new observation {"text":"go"}
		61 finch/ signal {"name":"disk","level":"critical"}`)
	for _, c := range []struct {
		name string
		q    Question
		want string
	}{
		{"the last active", Question{}, "finch new block"},
		{"at an earlier time", Question{At: storetest.Minute(5)}, "wren w1 clear"},
		{"an agent then", Question{Agent: "finch", At: storetest.Minute(5)}, "finch old watch"},
		{"a session that is over feels no later signal", Question{Session: "o"}, "finch old watch"},
		{"before a seq", Question{Agent: "finch", Seq: 5}, "finch new clear"},
		{"between a call and its result", Question{Agent: "finch", At: storetest.Minute(0), Tie: 1}, "finch old clear"},
		{"a new agent", Question{Agent: "lark", AllowNew: true}, "lark  clear"},
		{"a name taken as it is", Question{Agent: "wren", Session: "w", Exact: true}, "wren w clear"},
	} {
		r, err := Read(t.Context(), db, c.q)
		storetest.Check(t, err)
		storetest.Equal(t, c.name, r.Agent+" "+r.Session+" "+r.Pain.Severity, c.want)
	}
	_, err := Read(t.Context(), db, Question{Agent: "fnch"})
	storetest.WantError(t, err, "did you mean finch")
}

func TestActiveSessionsComeWorstFirst(t *testing.T) {
	db := storetest.Story(t, storetest.Ran(0, "finch/quiet", "ls", 0, "a")+
		storetest.Ran(20, "finch/once", "pytest", 1, failed)+
		storetest.Ran(10, "finch/twice", "pytest", 1, failed)+storetest.Ran(11, "finch/twice", "pytest", 1, failed)+
		`21 finch/ended observation {"text":"go","source":"hook"}
		22 finch/ended other {"ends_session":true,"source":"hook"}
		23 finch/ signal {"name":"load","value":1}
		24 wren/ signal {"name":"disk","level":"critical"}`)
	for _, c := range []struct {
		agent  string
		minute int
		want   string
	}{
		{"", 25, "wren/ finch/twice finch/once finch/quiet"},
		{"finch", 25, "finch/twice finch/once finch/quiet"},
		{"finch", 5, "finch/quiet"},
		{"finch", 45, "finch/once"},
		{"", 100, ""},
	} {
		readings, err := Active(t.Context(), db, Question{Agent: c.agent, At: storetest.Minute(c.minute)})
		storetest.Check(t, err)
		var got []string
		for _, r := range readings {
			got = append(got, r.Agent+"/"+r.Session)
		}
		storetest.Equal(t, fmt.Sprintf("%q at minute %d", c.agent, c.minute), strings.Join(got, " "), c.want)
	}
	_, err := Active(t.Context(), db, Question{Agent: "lark"})
	storetest.WantError(t, err, "no agent")
}

func TestMyelinCandidates(t *testing.T) {
	db := storetest.Story(t, `
		1 finch/a slow_trace {"summary":"Retry 3 times","outcome":"success"}
		2 finch/b slow_trace {"summary":"retry 5 times.","outcome":"OK"}
		3 wren/a  slow_trace {"summary":"retry 5 times","outcome":"success"}
		4 finch/b slow_trace {"summary":"retry 6 times","outcome":"failure"}
		5 finch/b slow_trace {"summary":"retry 7 times","outcome":"success","trace_id":"t"}
		6 finch/b slow_trace {"summary":"retry 8 times","outcome":"success","trace_id":"t"}
		7 finch/b slow_trace {"summary":"retry 8 times","outcome":"failure","trace_id":"t"}`)
	for minute, want := range map[int]string{4: "[]", 5: "[{retry 7 times 3 [1 2 5]}]", 6: "[{retry 8 times 3 [1 2 6]}]", 7: "[]"} {
		r, err := Read(t.Context(), db, Question{Agent: "finch", At: storetest.Minute(minute)})
		storetest.Check(t, err)
		report, err := r.Physiology()
		storetest.Check(t, err)
		storetest.Equal(t, fmt.Sprint("at minute ", minute), fmt.Sprint(report.MyelinCandidates), want)
	}
}

func TestReportsAndScreens(t *testing.T) {
	db := storetest.Story(t, storetest.Ran(0, "finch/s1", "ls", 0, "a")+storetest.Ran(1, "finch/s1", "pytest", 1, failed)+`2 finch/ signal {"name":"disk","level":"critical"}`)
	r, err := Read(t.Context(), db, Question{At: storetest.Minute(3)})
	storetest.Check(t, err)
	if p := Report(r.Pain); len(p.InternalPain) != 1 || len(p.ExternalPain) != 1 || !p.Urgent || p.DiagnosisIsProgress || p.ClosureGate.Passed || len(p.ClosureGate.Lesions) != 2 {
		t.Errorf("the report is %+v", p)
	}
	history, err := r.History()
	storetest.Check(t, err)
	var pain, condition, active strings.Builder
	style := render.Style{Width: 100}
	storetest.Check(t, PrintPain(&pain, r, style))
	storetest.Contains(t, pain.String(), "block: disk is critical", "watch: pytest failed once", "test_a.py::test_up", "Read the first error")
	storetest.Check(t, PrintPhysiology(&condition, r, history, nil, style))
	storetest.Contains(t, condition.String(), "HANDOFF (PAIN_BLOCK", "▁▃█", "09:00:00")
	storetest.Check(t, PrintActive(&active, []*Reading{r}, style))
	storetest.Contains(t, active.String(), "finch s1", "disk is critical")
}
