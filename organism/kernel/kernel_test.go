package kernel_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/organism/kernel"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "ansdb-example-")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	db, err := ansdb.Open(ctx, dir)
	check(err)
	defer func() { check(db.Close()) }()

	k, err := kernel.Boot(ctx, db, kernel.Options{})
	check(err)
	defer k.Shutdown()
	_, err = k.Run(ctx, "remember that the launch is on Friday")
	check(err)
	turn, err := k.Run(ctx, "recall the launch")
	check(err)
	for _, step := range turn.Trace {
		fmt.Println(step.Step, step.Detail)
	}
	fmt.Println(turn.Recalled[0].Input)
	// Output:
	// OBSERVE type=text raw='recall the launch'
	// COGNIZE intent=recall recall_strength=0.45 recall=5 entries
	// DECIDE strategy=RECALL confidence=0.72
	// SPEAK skills=5 items ex=5 miss=0 mode=contextual_execution
	// STORE blocks_written=6
	// REFLECT iter#2 belief=0.02 intent=recall consec=0
	// remember that the launch is on Friday
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// run takes each turn in a kernel of its own, as separate processes would, and returns the last.
func run(t *testing.T, db *ansdb.DB, options kernel.Options, inputs ...string) (turn *kernel.Turn) {
	t.Helper()
	for _, input := range inputs {
		k, err := kernel.Boot(t.Context(), db, options)
		storetest.Check(t, err)
		turn, err = k.Run(t.Context(), input)
		storetest.Check(t, err)
	}
	return turn
}

func TestIntent(t *testing.T) {
	db := storetest.Open(t)
	for input, want := range map[string]string{
		"SAVE it": "store", "restore the runway": "converse", "run, build, then save": "execute", "run and recall": "recall", "remind me to save": "store",
		"请帮我记住这个": "store", "回忆一下": "recall", "请run测试": "execute", " \n\t": "converse", "dry_run \xff": "converse",
	} {
		if turn := run(t, db, kernel.Options{}, input); turn.Intent != want || len(turn.Trace) != 6 {
			t.Errorf("%q: the intent is %s after %d steps, want %s", input, turn.Intent, len(turn.Trace), want)
		}
	}
}

func TestSignalValues(t *testing.T) {
	db := storetest.Open(t)
	run(t, db, kernel.Options{}, "", "save  a", " save a\n", "save b", "", "", "hello")
	storetest.Want(t, db, "SELECT iteration, active_intent, last_intent, recall_strength, accumulated_weight, consecutive_same_intent, total_observations FROM cog_state FOR VALID_TIME ALL",
		"1|converse|NULL|0|0|0|1", "2|store|converse|0|0|0|2", "3|store|store|0.8|0.04|2|3", "4|store|store|0.6|0.07|3|4",
		"5|converse|store|0.45|0.0925|0|5", "6|converse|converse|0.4|0.1125|2|6", "7|converse|converse|0.35|0.13|3|7")
	storetest.Want(t, db, "SELECT group_concat(strategy) FROM narrative", "IDLE,SPEAK,SPEAK,SPEAK,IDLE,IDLE,SPEAK")
	storetest.Want(t, db, "SELECT group_concat(weight), min(type) FROM influence WHERE iteration = 2", "0.5,0.35,0.245,0.171|sequential_dependency")
	storetest.Want(t, db, "SELECT count(*), count(DISTINCT body.content_hash) FROM events WHERE kind = 'memory'", "24|3")
	if turn := run(t, db, kernel.Options{}, strings.Split("save"+strings.Repeat("|", 12), "|")...); turn.CogState.RecallStrength != 0.1 || turn.CogState.LastContentHash != "e3b0c442" || turn.Confidence != 1 {
		t.Errorf("long after the last block: %+v", turn)
	}
	if turn := run(t, db, kernel.Options{}, strings.Fields(strings.Repeat("same ", 52))...); turn.CogState.AccumulatedWeight != 2 || turn.Execution.Mode != "high_confidence_execution" {
		t.Errorf("after many turns: %+v", turn)
	}
}

func TestAGoalAligns(t *testing.T) {
	for _, c := range []struct{ goal, input, want string }{
		{"", "run", "0.2 low_confidence_stub"}, {"Build a memory", "save", "0.9 high_confidence_execution"}, {"retrieval", "recall", "0.85 high_confidence_execution"},
		{"memory", "run", "0.6 contextual_execution"}, {"memory", "recall", "0.3 low_confidence_stub"},
	} {
		if e := run(t, storetest.Open(t), kernel.Options{Goal: c.goal}, c.input).Execution; fmt.Sprint(e.Alignment, " ", e.Mode) != c.want {
			t.Errorf("%+v: got %+v", c, e)
		}
	}
}

func TestRecallAndReset(t *testing.T) {
	ctx, db := t.Context(), storetest.Open(t)
	recalled := func(question string) (inputs []string) {
		for _, r := range run(t, db, kernel.Options{}, question).Recalled {
			inputs = append(inputs, r.Input)
		}
		return inputs
	}
	run(t, db, kernel.Options{}, "save the launch date", "save the launch", "记住发布日期")
	run(t, db, kernel.Options{Agent: "other"}, "save my launch")
	for i := range 80 {
		run(t, db, kernel.Options{}, fmt.Sprint("save date ", i%2))
	}
	for question, want := range map[string]string{
		"recall the launch date": "[save the launch date save the launch save date 1 save date 0]", "回忆发布": "[记住发布日期]", "回忆布": "[记住发布日期]", "recall zebras": "[]", "recall": "[save date 1 save date 0]",
	} {
		if got := fmt.Sprint(recalled(question)); got != want {
			t.Errorf("%s: got %s, want %s", question, got, want)
		}
	}
	recalled("recall launch")
	k, err := kernel.Boot(ctx, db, kernel.Options{})
	storetest.Check(t, err)
	for block, err := range k.MemoryDump(ctx) {
		if storetest.Check(t, err); block.Iteration == 1 && (block.ReferenceCount != 2 || block.Input != "save the launch date") {
			t.Errorf("the first turn has the block %+v", block)
		}
	}
	status, err := k.Status(ctx)
	if storetest.Check(t, err); len(status.Narrative) != 20 || status.Narrative[19].Iteration != 89 || status.Skills != (kernel.Census{Loaded: 178, Pure: 90}) {
		t.Errorf("the status is %+v", status)
	}

	receipt, err := k.Reset(ctx)
	storetest.Check(t, err)
	_, err = db.Replay(ctx, ledger.ReplayOptions{})
	storetest.Check(t, err)
	if got := recalled("recall launch"); got != nil {
		t.Errorf("after a reset it recalled %v", got)
	} else if status, _ := k.Status(ctx); status.Memory.Total != 6 || len(status.Narrative) != 1 {
		t.Errorf("after a reset the status is %+v", status)
	}
	storetest.Want(t, db, fmt.Sprintf("SELECT iteration, resets, (SELECT max(iteration) FROM cog_state AS OF SEQ %d) FROM cog_state WHERE agent = 'kernel'", receipt.Seq-1), "1|1|89")
	knew, err := db.Knew(ctx, ansdb.Question{Agent: "kernel", At: status.CogState.Time})
	if storetest.Check(t, err); *knew.CogState != status.CogState {
		t.Errorf("it knew %+v, want %+v", knew.CogState, status.CogState)
	}
	k.Shutdown()
	if _, err := k.Run(ctx, ""); !errors.Is(err, kernel.ErrShutdown) {
		t.Errorf("after Shutdown: got %v", err)
	}
}

func registry(t *testing.T) *kernel.Registry {
	r, err := kernel.NewRegistry(
		[]kernel.Skill{{Name: "a"}, {Name: "b", RecoveryHint: "try again"}, {Name: "c"}, {Name: "d"}, {Name: "unchosen"}},
		map[string][]string{"a": {"ship it"}, "ghost": {"ship", "execute"}, "unchosen": {"it ship"}},
		map[string][]string{"a": {"unchosen"}, "unchosen": {"b"}, "d": {"a", "c"}})
	storetest.Check(t, err)
	return r
}

func TestSkillsRunInTheGraphsOrder(t *testing.T) {
	turn := run(t, storetest.Open(t), kernel.Options{Skills: registry(t), Handlers: map[string]kernel.Handler{
		"a": func(_ context.Context, call kernel.Call) (string, error) {
			return fmt.Sprint(call.Input, " after ", len(call.Earlier)), nil
		},
		"b": func(context.Context, kernel.Call) (string, error) { panic("boom") },
	}}, "run and ship it")
	var got []string
	for _, s := range turn.Execution.Skills {
		got = append(got, fmt.Sprint(s.Group, " ", s.Name, " ", s.Status, " ", s.InfluenceScore, s.InfluencedBy, s.Output, s.Error, s.RecoveryHint))
	}
	want := "0 ghost missing 0 []|0 b failed 0.5 [ghost]panic: boomtry again|0 c no handler 0.35 [b]|1 a ok 0.245 [c]run and ship it after 3|2 d no handler 0.171 [a]"
	if strings.Join(got, "|") != want || turn.Execution.Executed != 4 || turn.Execution.Missing != 1 {
		t.Errorf("got %q of %+v", got, turn.Execution)
	}
}

func TestATurnThatIsCutShortIsRecordedWhole(t *testing.T) {
	db := storetest.Open(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stop := func(context.Context, kernel.Call) (string, error) {
		cancel()
		return "done", nil
	}
	k, err := kernel.Boot(ctx, db, kernel.Options{Skills: registry(t), Handlers: map[string]kernel.Handler{"b": stop, "a": stop}})
	storetest.Check(t, err)
	_, err = k.Run(ctx, "x")
	storetest.Check(t, err)
	if _, err := k.Run(ctx, "y"); !errors.Is(err, context.Canceled) {
		t.Errorf("the next turn got %v", err)
	}
	storetest.Want(t, db, "SELECT body.execution.skills[0].output, body.execution.skills[3].status FROM events WHERE kind = 'turn'", "done|cancelled")
	for e, err := range db.Events(t.Context(), 1) {
		if storetest.Check(t, err); e.Continues == (e.Kind == "cog_state") {
			t.Errorf("seq %d, a %s, is out of the turn's one batch", e.Seq, e.Kind)
		}
	}
}

func TestRivalsTakeDistinctIterationsAndRunEachHandlerOnce(t *testing.T) {
	var (
		group errgroup.Group
		calls atomic.Int64
	)
	dir, skills := filepath.Join(t.TempDir(), "store"), registry(t)
	count := func(context.Context, kernel.Call) (string, error) { return fmt.Sprint(calls.Add(1)), nil }
	var db *ansdb.DB
	for range 4 {
		own, err := ansdb.Open(t.Context(), dir)
		storetest.Check(t, err)
		defer func() { storetest.Check(t, own.Close()) }()
		k, err := kernel.Boot(t.Context(), own, kernel.Options{Skills: skills, Handlers: map[string]kernel.Handler{"b": count}})
		storetest.Check(t, err)
		db = own
		group.Go(func() (err error) {
			for i := 0; i < 10 && err == nil; i++ {
				_, err = k.Run(t.Context(), "save")
			}
			return err
		})
	}
	storetest.Check(t, group.Wait())
	storetest.Want(t, db, "SELECT count(*), count(DISTINCT iteration), max(iteration) FROM narrative", "40|40|40")
	storetest.Want(t, db, "SELECT accumulated_weight FROM cog_state", "1.56")
	if calls.Load() != 40 {
		t.Errorf("the handler ran %d times", calls.Load())
	}
}
