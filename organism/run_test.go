package organism_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/organism"
	"github.com/ansdb/ansdb/projections/facts"
)

var risk = organism.Write{Subject: "acme", Predicate: "risk", Value: "low"}

func story(r organism.Result) (text string) {
	for _, a := range r.Stages {
		text += fmt.Sprintf("%s %s %s; ", a.Status, a.Intervention.Signal, a.Intervention.Action)
	}
	return strings.Join(strings.Fields(text+string(r.Status)), " ")
}

func TestTheWatcher(t *testing.T) {
	const long = "the very same answer"
	fast, deep := organism.Stage{Name: "f", Tier: organism.Fast, Instructions: "."}, organism.Stage{Name: "d", Tier: organism.Deep, Instructions: "."}
	panics := organism.Stage{Name: "p", Handler: func(context.Context, organism.Input) (organism.Output, error) { panic("no") }}
	threat := func(pattern string) []*regexp.Regexp { return []*regexp.Regexp{regexp.MustCompile(pattern)} }
	for _, c := range []struct {
		watcher      organism.Watcher
		stages       []organism.Stage
		events, want string
	}{
		{stages: []organism.Stage{panics}, want: "failed epistemic retry; failed epistemic retry; failed epistemic halt; halted"},
		{stages: []organism.Stage{deep, fast}, want: "accepted ; rejected epistemic escalate; rejected epistemic halt; halted"},
		{watcher: organism.Watcher{TokenBudget: 1, MinLength: 99}, stages: []organism.Stage{fast}, want: "rejected somatic halt; halted"},
		{watcher: organism.Watcher{TokenBudget: 1, Threats: threat("same")}, stages: []organism.Stage{fast}, want: "rejected species halt; halted"},
		{watcher: organism.Watcher{Threats: threat("task")}, stages: []organism.Stage{fast}, want: "vetoed species halt; halted"},
		{watcher: organism.Watcher{Threats: threat("^low$")}, stages: []organism.Stage{{Name: "w", Handler: writes(risk)}}, want: "rejected species halt; halted"},
		{
			events: `{"kind":"compaction","agent":"w"}{"kind":"compaction","agent":"w"}{"kind":"usage","agent":"w","body":{"input_tokens":200000}}`,
			stages: []organism.Stage{fast}, want: "vetoed somatic halt; halted",
		},
		{stages: []organism.Stage{{Name: "w", Handler: writes(risk, organism.Write{Op: organism.Correct, Subject: "acme", Predicate: "risk"})}},
			want: "failed epistemic retry; failed epistemic retry; failed epistemic halt; halted"},
		{events: `{"kind":"signal","agent":"w","body":{"name":"disk","level":"critical"}}`, stages: []organism.Stage{fast}, want: "vetoed somatic halt; halted"},
	} {
		db := storetest.Open(t)
		if c.events != "" {
			storetest.Append(t, db, c.events)
		}
		flow := organism.Workflow{Name: "w", Stages: c.stages, Fast: says("f", long), Deep: says("d", long), Components: []organism.Component{c.watcher.Component()}}
		if got := story(must(flow.Run(t.Context(), db, "a task"))); got != c.want {
			t.Errorf("got %s\nwant %s", got, c.want)
		}
		storetest.Want(t, db, "SELECT count(*) FROM events WHERE kind = 'intervention'", fmt.Sprint(strings.Count(c.want, ";")-strings.Count(c.want, "accepted")))
		storetest.Want(t, db, "SELECT count(*) FROM facts", "0")
	}
}

func TestAViewIsFrozenAndFactsShareTheStagesBatch(t *testing.T) {
	db := storetest.With(t, `{"kind":"fact","subject":"acme","body":{"predicate":"size","value":1}}`)
	pick := func(_ organism.Input, v organism.View) ([]facts.Fact, error) {
		must(db.Facts().Record(ctx, facts.Statement{Key: facts.Key{Subject: "acme", Predicate: "size"}, Value: 2, ValidFrom: time.Unix(1, 0)}))
		return v.Facts(facts.Filter{})
	}
	extract := func(in organism.Input, _ organism.Output) ([]organism.Write, error) {
		return []organism.Write{{Subject: "saw", Predicate: "size", Value: in.Facts[0].Value}}, nil
	}
	stage := organism.Stage{Name: "s", Handler: writes(), Read: []string{"acme"}, ReadFunc: pick, Extract: extract, EmitOutputFact: true}
	a := must(organism.Workflow{Name: "w", Stages: []organism.Stage{stage}}.Run(ctx, db, "t")).Stages[0]
	storetest.Want(t, db, "SELECT value FROM facts WHERE subject = 'saw'", "1")
	storetest.Want(t, db, fmt.Sprintf("SELECT seq FROM facts FOR RECORD_TIME AS OF SEQ %d FOR VALID_TIME AS OF '%s'", a.ViewSeq, storetest.Rows(t, db, "SELECT view_time FROM stages")), "1")
	storetest.Want(t, db, "SELECT count(*), count(DISTINCT record_time) FROM events WHERE agent = 'w' AND kind IN ('stage', 'fact')", "3|1")
	if k := must(db.Knew(ctx, ansdb.Question{Stage: "s"})); len(k.Facts) != 1 || k.Facts[0].Seq != 1 || fmt.Sprint(k.Stage.Read) != "[1]" {
		t.Errorf("it knew %+v at %+v", k.Facts, k.Stage)
	}
}

func TestABadFactFailsTheWholeAttempt(t *testing.T) {
	for _, bad := range []organism.Write{
		{Subject: "s"}, {Op: "drop", Predicate: "p"}, {Op: organism.Correct, Predicate: "p"}, {Op: organism.Invalidate, Predicate: "p"},
		{Predicate: "p", ValidTo: time.Unix(1, 0)}, {Predicate: "p", Value: make(chan int)},
	} {
		db := storetest.Open(t)
		r := must(organism.Workflow{Name: "w", Stages: []organism.Stage{{Name: "s", Handler: writes(risk, bad)}}}.Run(ctx, db, "t"))
		if story(r) != "failed ; halted" || !strings.Contains(r.Reason, "fact 2") {
			t.Errorf("%+v gave %+v", bad, r)
		}
		storetest.Want(t, db, "SELECT count(*) FROM facts", "0")
	}
}

func TestInvalidate(t *testing.T) {
	db, gone := storetest.Open(t), risk
	gone.Op = organism.Invalidate
	r := must(organism.Workflow{Name: "w", Stages: []organism.Stage{{Name: "a", Handler: writes(risk)}, {Name: "b", Handler: writes(gone)}}}.Run(ctx, db, "t"))
	storetest.Want(t, db, fmt.Sprint("SELECT value FROM facts AS OF SEQ ", r.Stages[1].ViewSeq), `"low"`)
	storetest.Want(t, db, "SELECT count(*) FROM facts", "0")
}

func TestRetriesAreBoundedAndLeaveNoState(t *testing.T) {
	dirty := func(_ context.Context, in organism.Input) (organism.Output, error) {
		if len(in.Shared) > 0 {
			t.Errorf("attempt %d sees %v", in.Attempt, in.Shared)
		}
		in.Shared["a"] = 1
		return organism.Output{Shared: map[string]any{"b": 1}}, nil
	}
	again := organism.Component{Name: "again", AfterStage: func(context.Context, organism.Input, organism.Outcome) organism.Decision {
		return organism.Decision{Action: organism.Retry}
	}}
	r := must(organism.Workflow{Name: "w", Stages: []organism.Stage{{Name: "s", Handler: dirty}}, Components: []organism.Component{again}}.Run(ctx, storetest.Open(t), "t"))
	if len(r.Stages) != organism.MaxAttempts || r.Status != organism.Halted {
		t.Error(story(r))
	}
}

func TestAnInterruptionIsRecorded(t *testing.T) {
	db := storetest.Open(t)
	ending, cancel := context.WithCancel(t.Context())
	defer cancel()
	stop := func(c context.Context, _ organism.Input) (organism.Output, error) {
		cancel()
		return organism.Output{Facts: []organism.Write{risk}}, c.Err()
	}
	r, err := organism.Workflow{Name: "w", Stages: []organism.Stage{{Name: "s", Handler: stop}}}.Run(ending, db, "t")
	if !errors.Is(err, context.Canceled) || story(r) != "failed ; interrupted" {
		t.Error(story(r), err)
	}
	storetest.Want(t, db, "SELECT kind FROM events", "run.start", "observation", "stage", "run.end")
}

func TestAComponentSeesARunStartAndEnd(t *testing.T) {
	var ended []string
	policy := organism.Component{
		Name: "policy",
		RunStart: func(_ context.Context, _, task string) error {
			return map[string]error{"forbidden": errors.New("not today")}[task]
		},
		AfterStage: func(_ context.Context, in organism.Input, _ organism.Outcome) organism.Decision {
			if in.Task == "odd" {
				panic("a bug")
			}
			return organism.Decision{}
		},
		RunEnd: func(_ context.Context, r organism.Result) {
			ended = append(ended, fmt.Sprint(r.Status, " ", len(r.Stages), " ", r.Reason))
		},
	}
	db, flow := storetest.Open(t), organism.Workflow{Name: "w", Stages: []organism.Stage{{Name: "s", Handler: writes(risk)}}, Components: []organism.Component{policy}}
	must(flow.Run(t.Context(), db, "forbidden"))
	must(flow.Run(t.Context(), db, "odd"))
	storetest.Want(t, db, "SELECT (SELECT count(*) FROM facts), count(*) FROM events WHERE kind = 'intervention'", "0|2")
	must(flow.Run(t.Context(), db, "allowed"))
	if got := strings.Join(ended, "|"); got != "halted 0 policy: not today|halted 1 stage s: panic: a bug|completed 1 " {
		t.Errorf("the runs ended as %q", got)
	}
}
