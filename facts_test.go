package ansdb_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/facts"
)

// Correct a fact, and compare what is believed now with what was believed before.
func ExampleFacts() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "ansdb-example-")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	db, err := ansdb.Open(ctx, dir)
	check(err)
	defer func() { check(db.Close()) }()

	plan := facts.Key{Agent: "finch", Subject: "acme", Predicate: "plan"}
	first, err := db.Facts().Record(ctx, facts.Statement{Key: plan, Value: "pro", Source: "crm"})
	check(err)
	_, err = db.Facts().Correct(ctx, facts.Statement{Key: plan, Value: "enterprise"})
	check(err)

	changes, err := db.Facts().Diff(ctx, facts.Filter{}, facts.At{Seq: first.Seq}, facts.At{})
	check(err)
	for _, c := range changes {
		fmt.Printf("%s %s: %s, then %s from the %s\n", c.Subject, c.Predicate, c.Before.Value, c.After.Value, c.After.Source)
	}
	// Output: acme plan: "pro", then "enterprise" from the crm
}

var key = facts.Key{Subject: "k", Predicate: "p"}

func at(second int64) time.Time { return time.Unix(second, 0).UTC() }

// values writes each fact as VALUE@FROM.
func values(list []facts.Fact, err error) string {
	var parts []string
	for _, f := range list {
		parts = append(parts, fmt.Sprintf("%s@%d", f.Value, f.ValidFrom.Unix()))
	}
	if err != nil {
		return err.Error()
	}
	return strings.Join(parts, " ")
}

func TestReadingFacts(t *testing.T) {
	ctx, all := t.Context(), facts.Filter{}
	f := storetest.With(t, `{"kind":"fact","subject":"k","record_time":20,"valid_from":10,"body":{"predicate":"p","value":1}}
		{"kind":"fact","subject":"k","record_time":60,"valid_from":30,"valid_to":40,"body":{"predicate":"p","value":2}}
		{"kind":"fact","subject":"j","record_time":70,"body":{"predicate":"p","value":null}}
		{"kind":"fact.retract","subject":"k","record_time":80,"body":{"predicate":"p","reason":"gone"}}`).Facts()
	for _, c := range [][2]string{
		{values(f.ValidAt(ctx, all, at(35))), "2@30"},
		{values(f.BeliefState(ctx, all, facts.At{Valid: at(35), Known: at(59)})), "1@10"},
		{values(f.BeliefState(ctx, all, facts.At{Known: at(15)})), ""},
		{values(f.BeliefState(ctx, all, facts.At{Seq: 3})), "null@70 1@40"},
		{values(f.BeliefState(ctx, all, facts.At{})), "null@70"},
		{values(f.BeliefState(ctx, facts.Filter{Subjects: []string{}}, facts.At{})), ""},
		{values(f.KnownAt(ctx, all, at(60))), "1@10 2@30 1@40"},
		{values(f.Timeline(ctx, all)), "null@70 1@10 2@30 1@40"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
	history, err := f.History(ctx, key.Filter())
	storetest.Check(t, err)
	if last := history[len(history)-1]; len(history) != 3 || last.Op != facts.Retract || last.Fact.Reason != "gone" || last.Fact.Value != nil {
		t.Errorf("history: %+v", history)
	}
	changes, err := f.Diff(ctx, all, facts.At{Known: at(25)}, facts.At{})
	storetest.Check(t, err)
	if len(changes) != 2 || changes[0].Subject != "j" || changes[0].Before != nil || changes[1].After != nil {
		t.Errorf("diff: %+v", changes)
	}
	// A cut period is no change of value.
	if changes, _ := f.Diff(ctx, all, facts.At{Known: at(25)}, facts.At{Known: at(65)}); changes != nil {
		t.Errorf("diff: %+v", changes)
	}
}

func TestACorrectionKeepsWhatItDoesNotRestate(t *testing.T) {
	for _, source := range []string{"crm", strings.Repeat("too long for the index ", 50)} {
		ctx, f := t.Context(), storetest.Open(t).Facts()
		_, err := f.Record(ctx, facts.Statement{Key: key, Value: 1, ValidFrom: at(10), ValidTo: at(90), Source: source, Confidence: new(0.5), Tags: []string{"a"}})
		storetest.Check(t, err)
		_, err = f.Correct(ctx, facts.Statement{Key: key, Value: 2, Confidence: new(0.0), Reason: "typo"})
		storetest.Check(t, err)
		receipt, err := f.Correct(ctx, facts.Statement{Key: key, Value: "<3>", ValidFrom: at(50), Tags: []string{}})
		storetest.Check(t, err)
		got, _, err := f.Get(ctx, key, facts.At{Valid: at(60)})
		storetest.Check(t, err)
		want := facts.Fact{
			Key: key, Value: []byte(`"<3>"`), ValidFrom: at(50), ValidTo: at(90), RecordFrom: receipt.RecordTime,
			Source: source, Confidence: new(0.0), Seq: 3, Supersedes: 2,
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
		if earlier, _, _ := f.Get(ctx, key, facts.At{Valid: at(20)}); string(earlier.Value) != "2" || len(earlier.Tags) != 1 {
			t.Errorf("before the second correction's period: %+v", earlier)
		}
		_, err = f.Record(ctx, facts.Statement{Key: key, Value: 4})
		storetest.Check(t, err)
		if fresh, _, _ := f.Get(ctx, key, facts.At{}); fresh.Source != "" || fresh.Confidence != nil {
			t.Errorf("a plain fact inherited: %+v", fresh)
		}
	}
}

func TestCorrectingAnOlderValueLeavesLaterOnes(t *testing.T) {
	db := storetest.With(t, `{"kind":"fact","subject":"k","valid_from":10,"body":{"predicate":"p","value":1,"source":"first"}}
		{"kind":"fact","subject":"k","valid_from":20,"body":{"predicate":"p","value":2,"source":"second"}}`)
	_, err := db.Facts().Correct(t.Context(), facts.Statement{Key: key, Value: 3, ValidFrom: at(5)})
	storetest.Check(t, err)
	storetest.Want(t, db, "SELECT value, unixepoch(valid_from), source FROM facts FOR VALID_TIME ALL", "3|5|first", "2|20|second")
	if _, err := db.Facts().Record(t.Context(), facts.Statement{Key: facts.Key{Predicate: "\xff"}}); err == nil {
		t.Error("a predicate that is not UTF-8 was accepted")
	}
}

func TestACorrectionThatRacesARetractionRevivesNothing(t *testing.T) {
	ctx, db := t.Context(), storetest.Open(t)
	for i := range 60 {
		s := facts.Statement{Key: facts.Key{Subject: fmt.Sprint(i), Predicate: "p"}}
		_, err := db.Facts().Record(ctx, s)
		storetest.Check(t, err)
		var group errgroup.Group
		for _, amend := range []func(context.Context, facts.Statement) (ledger.Receipt, error){db.Facts().Correct, db.Facts().Invalidate} {
			group.Go(func() error {
				_, err := amend(ctx, s)
				return err
			})
		}
		storetest.Check(t, group.Wait())
	}
	storetest.Want(t, db, "SELECT count(*) FROM facts", "0")
}

func TestAnAppendedCorrectionInherits(t *testing.T) {
	for supersedes, want := range map[string]string{"1": "first", "2": "second", "3": "second", `"an id"`: "second", "null": "NULL"} {
		db := storetest.With(t, `{"kind":"fact","subject":"k","valid_from":10,"body":{"predicate":"p","value":1,"source":"first"}}
			{"kind":"fact","subject":"k","valid_from":20,"body":{"predicate":"p","value":2,"source":"second"}}
			{"kind":"fact","subject":"other","body":{"predicate":"p","value":3,"source":"another key's"}}
			{"kind":"fact","subject":"k","valid_from":15,"body":{"predicate":"p","value":4,"supersedes":`+supersedes+`}}`)
		storetest.Want(t, db, "SELECT source FROM facts WHERE subject = 'k'", want)
	}
}

func TestAmendingNeedsAFactAndIsSafeToRepeat(t *testing.T) {
	ctx, f := t.Context(), storetest.Open(t).Facts()
	_, err := f.Record(ctx, facts.Statement{Key: key, Value: 1, ValidFrom: at(10), ValidTo: at(20)})
	storetest.Check(t, err)
	for name, amend := range map[string]func(context.Context, facts.Statement) (ledger.Receipt, error){"correct": f.Correct, "invalidate": f.Invalidate} {
		for _, s := range []facts.Statement{{Key: facts.Key{Subject: "k", Predicate: "q"}}, {Key: key, ValidFrom: at(20)}, {Key: key, ValidFrom: at(1), ValidTo: at(10)}} {
			if _, err := amend(ctx, s); !errors.Is(err, facts.ErrNoFact) {
				t.Errorf("%s %+v: got %v", name, s, err)
			}
		}
		if _, err := amend(ctx, facts.Statement{Key: key, ValidFrom: at(15), ValidTo: at(12)}); err == nil || !strings.Contains(err.Error(), "inverted") {
			t.Errorf("%s over an inverted period: got %v", name, err)
		}
		_, err = f.Record(ctx, facts.Statement{Key: facts.Key{Predicate: name}, ValidFrom: at(10)})
		storetest.Check(t, err)
		s := facts.Statement{Key: facts.Key{Predicate: name}, ID: name, ValidFrom: at(10)}
		first, err := amend(ctx, s)
		storetest.Check(t, err)
		if again, err := amend(ctx, s); err != nil || !again.Duplicate || again.Seq != first.Seq {
			t.Errorf("%s again: got %+v, %v", name, again, err)
		}
		s.Reason = "another"
		if _, err := amend(ctx, s); !errors.Is(err, ledger.ErrConflict) {
			t.Errorf("%s with the same id and another reason: got %v", name, err)
		}
	}
}

func TestAFactAsJSONIsARowOfTheTable(t *testing.T) {
	db := storetest.With(t, `{"kind":"fact","subject":"k","record_time":1,"body":{"predicate":"p","value":9007199254740993,"tags":["t"]}}`)
	fact, _, err := db.Facts().Get(t.Context(), key, facts.At{})
	storetest.Check(t, err)
	text, err := json.Marshal(fact)
	storetest.Check(t, err)
	const want = `{"agent":"","subject":"k","predicate":"p","value":9007199254740993,"valid_from":"1970-01-01T00:00:01Z","valid_to":null,` +
		`"record_from":"1970-01-01T00:00:01Z","record_to":null,"source":null,"confidence":null,"tags":["t"],"seq":1,"session":"","reason":null,"supersedes":null}`
	var back facts.Fact
	if storetest.Check(t, json.Unmarshal(text, &back)); string(text) != want || !reflect.DeepEqual(back, fact) {
		t.Errorf("got %s, and back %+v", text, back)
	}
}
