package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/projections/facts"
)

// factChoice picks the facts to read.
type factChoice struct {
	Subject   *string `arg:"" optional:"" help:"What the facts are about (default: anything)."`
	Predicate *string `arg:"" optional:"" help:"Which property (default: all)."`
	Agent     *string `placeholder:"NAME" help:"Whose facts (default: anyone's)."`
	outputFlags
}

func (c *factChoice) filter() facts.Filter {
	only := func(text *string) []string {
		if text == nil {
			return nil
		}
		return []string{*text}
	}
	return facts.Filter{Agents: only(c.Agent), Subjects: only(c.Subject), Predicates: only(c.Predicate)}
}

type factGetCommand struct {
	factChoice
	At       string `placeholder:"TIME" xor:"valid,known" help:"Both times at once: what the ledger would have answered then."`
	ValidAt  string `placeholder:"TIME" xor:"valid,span" help:"When the fact held (default: --known-at, else now)."`
	KnownAt  string `placeholder:"TIME" xor:"known" help:"Use only what had been recorded by then."`
	Timeline bool   `xor:"span" help:"List the values over all valid time."`
}

func (*factGetCommand) Help() string {
	return `With a subject and a predicate it prints the bare value, and exits 1 if there is none. Otherwise, or with --format, --json or --timeline, it lists rows.

Example:

	ansdb fact get acme plan
	ansdb fact get acme --valid-at 2025-03-02 --known-at 2025-03-06`
}

func (c *factGetCommand) Run(a *app) error {
	format, err := c.format(a)
	both, bothErr := a.moment("--at", c.At)
	valid, validErr := a.moment("--valid-at", c.ValidAt)
	known, knownErr := a.moment("--known-at", c.KnownAt)
	if err := errors.Join(err, bothErr, validErr, knownErr); err != nil {
		return err
	}
	db, err := a.open()
	if err != nil {
		return err
	}
	var found []facts.Fact
	known = cmp.Or(known, both)
	switch {
	case !c.Timeline:
		found, err = db.Facts().BeliefState(a.ctx, c.filter(), facts.At{Valid: valid, Known: known})
	case known.IsZero():
		found, err = db.Facts().Timeline(a.ctx, c.filter())
	default:
		found, err = db.Facts().KnownAt(a.ctx, c.filter(), known)
	}
	switch {
	case err != nil:
		return err
	case c.Predicate != nil && len(found) == 0:
		key := facts.Key{Subject: *c.Subject, Predicate: *c.Predicate, Agent: *cmp.Or(c.Agent, new(""))}
		return fmt.Errorf("%w: %.60q of %.60q has no value at that time%s", facts.ErrNoFact, key.Predicate, key.Subject, a.nearFacts(key, c.Agent == nil))
	case c.Predicate == nil || c.Timeline || a.json || c.Format != "":
		return printFacts(os.Stdout, found, format, c.style(os.Stdout), a.zone)
	case len(found) > 1:
		return fmt.Errorf("several agents have this fact, such as %q and %q: choose one with --agent", found[0].Agent, found[1].Agent)
	}
	return render.Value(os.Stdout, found[0].Value)
}

// nearFacts says what a key that has no value may have been meant to be.
func (a *app) nearFacts(key facts.Key, anyAgent bool) string {
	known, err := a.db.Facts().Timeline(a.ctx, facts.Filter{Subjects: []string{key.Subject}})
	if err != nil {
		return ""
	} else if slices.ContainsFunc(known, func(f facts.Fact) bool { return f.Key == key || anyAgent && f.Predicate == key.Predicate }) {
		return "; ansdb fact history shows when it had one"
	}
	var predicates []string
	for _, f := range known {
		predicates = append(predicates, f.Predicate)
		if f.Predicate == key.Predicate {
			return fmt.Sprintf("; it has had one under --agent %.60q", f.Agent)
		}
	}
	return suggest.Hint(key.Predicate, predicates)
}

type factHistoryCommand struct{ factChoice }

func (*factHistoryCommand) Help() string {
	return `Each row is one event, in the order recorded, with the period that it set or cleared. "ansdb fact get --timeline" shows what they add up to.

Example:

	ansdb fact history acme plan`
}

func (c *factHistoryCommand) Run(a *app) error {
	format, err := c.format(a)
	if err != nil {
		return err
	}
	db, err := a.open()
	if err != nil {
		return err
	}
	history, err := db.Facts().History(a.ctx, c.filter())
	if err != nil {
		return err
	}
	return printRevisions(os.Stdout, history, format, c.style(os.Stdout), a.zone)
}
