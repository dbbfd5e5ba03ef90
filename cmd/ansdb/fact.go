package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/facts"
)

type factCommands struct {
	Set     factSetCommand     `cmd:"" help:"Set a fact's value, from now on or over a period."`
	Correct factCorrectCommand `cmd:"" help:"Replace a value that was wrong, over the period that it had."`
	Retract factRetractCommand `cmd:"" help:"Clear a fact, from now on or over a period."`
	Get     factGetCommand     `cmd:"" help:"Print a fact's value, or list facts, as of any two times."`
	History factHistoryCommand `cmd:"" help:"List every event of some facts."`
}

// factChange is what each command that writes a fact takes.
type factChange struct {
	Subject   string `arg:"" help:"What the fact is about."`
	Predicate string `arg:"" help:"Which of its properties."`
	Agent     string `placeholder:"NAME" help:"Whose fact it is (default: no one agent's)."`
	Session   string `placeholder:"NAME" help:"The session in which it was learned."`
	ValidFrom string `placeholder:"TIME" help:"The start of the period."`
	ValidTo   string `placeholder:"TIME" help:"The end of the period, which is not in it."`
	Source    string `placeholder:"TEXT" help:"Where it came from."`
	Reason    string `placeholder:"TEXT" help:"Why it changed."`
	ID        string `placeholder:"ID" help:"Makes the command safe to repeat."`
}

// factValue is what set and correct add.
type factValue struct {
	Value      string   `arg:"" help:"A plain number, true, false, null, or a JSON string, array or object. Anything else is text."`
	Text       bool     `help:"Take the value as text, whatever it looks like."`
	Confidence *float64 `placeholder:"0..1" help:"How sure it is."`
	Tags       []string `placeholder:"TAG" help:"Tags, with commas between."`
}

func (v *factValue) state(s *facts.Statement) error {
	text := v.Value
	if isNegative(strings.TrimPrefix(text, " ")) {
		text = strings.TrimSpace(text)
	}
	s.Value, s.Confidence, s.Tags = text, v.Confidence, v.Tags
	if v.Tags != nil {
		s.Tags = slices.DeleteFunc(append([]string{}, v.Tags...), func(tag string) bool { return tag == "" })
	}
	switch raw, err := rawjson.Clean([]byte(text), rawjson.MaxDepth); {
	case v.Text:
	case err != nil && strings.HasPrefix(text, "{"):
		return usageError{fmt.Errorf("the value looks like an object, but: %w; add --text if it is text", err)}
	case raw.Kind() == rawjson.Number:
		s.Value = paramValue(text)
	case err == nil:
		s.Value = json.RawMessage(raw)
	}
	return nil
}

type factWriter func(ansdb.Facts, context.Context, facts.Statement) (ledger.Receipt, error)

func (c *factChange) write(a *app, value *factValue, open func() (*ansdb.DB, error), write factWriter) error {
	s := facts.Statement{Key: facts.Key{Agent: c.Agent, Subject: c.Subject, Predicate: c.Predicate}, Session: c.Session, Source: c.Source, Reason: c.Reason, ID: c.ID}
	var errs [3]error
	s.ValidFrom, errs[0] = a.moment("--valid-from", c.ValidFrom)
	s.ValidTo, errs[1] = a.moment("--valid-to", c.ValidTo)
	if value != nil {
		errs[2] = value.state(&s)
	}
	if err := errors.Join(errs[:]...); err != nil {
		return err
	} else if err := s.Validate(); err != nil {
		return usageError{err}
	}
	db, err := open()
	if err != nil {
		return err
	}
	receipt, err := write(db.Facts(), a.ctx, s)
	if errors.Is(err, facts.ErrNoFact) {
		return fmt.Errorf("%w%s", err, a.nearFacts(s.Key, false))
	} else if err != nil {
		return err
	}
	return a.printWritten(receipt)
}

func (a *app) printWritten(receipt ledger.Receipt) error {
	for e, err := range a.db.Events(a.ctx, receipt.Seq) {
		if err != nil {
			return err
		}
		verb := map[bool]string{false: "recorded as", true: "already recorded as"}[receipt.Duplicate]
		return a.print(struct {
			Seq        uint64      `json:"seq"`
			Hash       ledger.Hash `json:"hash"`
			RecordTime time.Time   `json:"record_time"`
			Duplicate  bool        `json:"duplicate"`
		}{e.Seq, e.Hash, e.RecordTime.In(a.zone), receipt.Duplicate}, "%s seq %d, valid %s", verb, e.Seq, render.Period(e.ValidFrom, e.ValidTo, a.zone))
	}
	return nil
}

type factSetCommand struct {
	factChange
	factValue
}

func (*factSetCommand) Help() string {
	return `The value wins over exactly its period, which by default starts now and has no end. What was on record before stays readable.

Example:

	ansdb fact set acme plan pro --agent finch --source crm
	ansdb fact set acme seats 40 --valid-from 2025-03-01 --valid-to 2025-04-01`
}

func (c *factSetCommand) Run(a *app) error {
	return c.write(a, &c.factValue, a.create, ansdb.Facts.Record)
}

type factCorrectCommand struct {
	factChange
	factValue
}

func (*factCorrectCommand) Help() string {
	return `It corrects the latest value, or the one that holds at --valid-from, or else the last before --valid-to. It keeps what you don't restate: the ends of the period, the source, the confidence and the tags.

Example:

	ansdb fact correct acme plan enterprise --agent finch --reason 'the CRM was stale'`
}

func (c *factCorrectCommand) Run(a *app) error {
	return c.write(a, &c.factValue, a.open, ansdb.Facts.Correct)
}

type factRetractCommand struct{ factChange }

func (*factRetractCommand) Help() string {
	return `By default the fact stops holding now. If it never held, give --valid-from. What was on record before stays readable.

Example:

	ansdb fact retract acme plan --agent finch --reason cancelled`
}

func (c *factRetractCommand) Run(a *app) error {
	return c.write(a, nil, a.open, ansdb.Facts.Invalidate)
}
