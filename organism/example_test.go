package organism_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/organism"
	"github.com/ansdb/ansdb/projections/facts"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func temporaryStore() (db *ansdb.DB, remove func()) {
	dir := must(os.MkdirTemp("", "organism-"))
	db = must(ansdb.Open(ctx, dir))
	return db, func() { _, _ = db.Close(), os.RemoveAll(dir) }
}

func show(db *ansdb.DB, statement string) {
	for row, err := range must(db.Query(ctx, statement)).Rows() {
		fmt.Println(must(row, err)...)
	}
}

// says stands in for a model, and charges a token for each word.
func says(model, text string) organism.Nucleus {
	return organism.NucleusFunc(func(_ context.Context, p organism.Prompt) (organism.Reply, error) {
		usage := organism.Usage{Model: model, InputTokens: int64(len(strings.Fields(p.User))), OutputTokens: int64(len(strings.Fields(text)))}
		return organism.Reply{Text: text, Usage: usage}, nil
	})
}

// A handler routes each task to the cheap or the costly model.
func Example_routing() {
	db, remove := temporaryStore()
	defer remove()
	route := func(_ context.Context, in organism.Input) (organism.Output, error) {
		return organism.Output{Shared: map[string]any{"hard": strings.Contains(in.Task, "outage")}}, nil
	}
	flow := organism.Workflow{
		Name: "support", Fast: says("small", "Use the reset link."), Deep: says("large", "Fail over, then find the cause."),
		Components: []organism.Component{organism.Telemetry()},
		Stages: []organism.Stage{
			{Name: "route", Handler: route},
			{Name: "answer", Tier: organism.Fast, Instructions: "Answer.", When: func(in organism.Input) bool { return in.Shared["hard"] == false }},
			{Name: "plan", Tier: organism.Deep, Instructions: "Plan.", When: func(in organism.Input) bool { return in.Shared["hard"] == true }},
		},
	}
	fmt.Println(must(flow.Run(ctx, db, "I forgot my password")).Output)
	fmt.Println(must(flow.Run(ctx, db, "There is an outage")).Output)
	show(db, "SELECT model, output_tokens FROM usage ORDER BY seq")
	// Output:
	// Use the reset link.
	// Fail over, then find the cause.
	// small 4
	// large 6
}

// A review corrects a fact, and the ledger still says what the decision rested on.
func Example_review() {
	db, remove := temporaryStore()
	defer remove()
	decide := func(_ context.Context, in organism.Input) (organism.Output, error) {
		return organism.Output{Text: "the risk is " + string(in.Facts[0].Value)}, nil
	}
	result := must(organism.Workflow{Name: "loans", Stages: []organism.Stage{
		{Name: "research", Handler: writes(organism.Write{Subject: "acme", Predicate: "risk", Value: "low"})},
		{Name: "decide", Handler: decide, Read: []string{"acme"}},
		{Name: "review", Handler: writes(organism.Write{Op: organism.Correct, Subject: "acme", Predicate: "risk", Value: "high"})},
	}}.Run(ctx, db, "Lend to acme?"))

	for _, f := range must(db.Knew(ctx, ansdb.Question{Stage: "decide"})).Facts {
		fmt.Printf("decide knew: %s %s = %s\n", f.Subject, f.Predicate, f.Value)
	}
	for _, c := range must(db.Facts().Diff(ctx, facts.Filter{}, result.Stages[1].At(), facts.At{})) {
		fmt.Printf("since then: %s became %s, by %s\n", c.Before.Value, c.After.Value, c.After.Source)
	}
	// Output:
	// decide knew: acme risk = "low"
	// since then: "low" became "high", by review
}

func writes(list ...organism.Write) organism.Handler {
	return func(context.Context, organism.Input) (organism.Output, error) {
		return organism.Output{Facts: list}, nil
	}
}

func ExampleWatcher() {
	db, remove := temporaryStore()
	defer remove()
	flaky := func(_ context.Context, in organism.Input) (organism.Output, error) {
		if in.Attempt == 1 {
			return organism.Output{}, os.ErrDeadlineExceeded
		}
		return organism.Output{Text: "three invoices"}, nil
	}
	result := must(organism.Workflow{
		Name: "audit", Fast: says("small", "Hm."), Deep: says("large", "One invoice was paid twice."),
		Components: []organism.Component{organism.Watcher{MinLength: 10}.Component()},
		Stages:     []organism.Stage{{Name: "fetch", Handler: flaky}, {Name: "explain", Tier: organism.Fast, Instructions: "Explain."}},
	}.Run(ctx, db, "Check March"))
	for _, a := range result.Stages {
		fmt.Printf("%s %d %s %q\n", a.Stage, a.Number, a.Status, a.Intervention.Action)
	}
	fmt.Println(result.Output)
	// Output:
	// fetch 1 failed "retry"
	// fetch 2 accepted ""
	// explain 1 rejected "escalate"
	// explain 2 accepted ""
	// One invoice was paid twice.
}
