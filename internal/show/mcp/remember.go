package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/factindex"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/facts"
)

const rememberDescription = `Set a fact, or retract it. What was on record before stays readable. Read facts back with knew, or with query from the table facts.`

// factSource marks a model's facts, so that it can't pass one off as another's.
const factSource = factindex.SourceMCP

type rememberArguments struct {
	Subject    string          `json:"subject" jsonschema:"What the fact is about."`
	Predicate  string          `json:"predicate" jsonschema:"Which of its properties."`
	Value      json.RawMessage `json:"value,omitempty" jsonschema:"Any JSON value. Required, unless retract is true."`
	Retract    bool            `json:"retract,omitempty" jsonschema:"Clear the fact."`
	Agent      string          `json:"agent,omitempty" jsonschema:"Whose fact it is. Default: every agent knows it."`
	Session    string          `json:"session,omitempty" jsonschema:"The session in which it was learned."`
	ValidFrom  string          `json:"valid_from,omitempty" jsonschema:"When it starts to hold. Default: now."`
	ValidTo    string          `json:"valid_to,omitempty" jsonschema:"When it stops. Default: never."`
	Confidence *float64        `json:"confidence,omitempty" jsonschema:"From 0 to 1."`
	Reason     string          `json:"reason,omitempty" jsonschema:"How it is known, or why it changed."`
}

func (s *server) remember(ctx context.Context, in rememberArguments) (any, error) {
	statement, err := s.statement(ctx, in)
	if err != nil {
		return nil, err
	}
	open, write := s.Create, ansdb.Facts.Record
	if in.Retract {
		open, write = s.Open, ansdb.Facts.Invalidate
	}
	db, err := s.store(open)
	if err != nil {
		return nil, err
	}
	receipt, err := write(db.Facts(), ctx, statement)
	return struct {
		Seq  uint64      `json:"seq"`
		Hash ledger.Hash `json:"hash"`
	}{receipt.Seq, receipt.Hash}, err
}

func (s *server) statement(ctx context.Context, in rememberArguments) (facts.Statement, error) {
	statement := facts.Statement{
		Key:     facts.Key{Agent: in.Agent, Subject: in.Subject, Predicate: in.Predicate},
		Session: in.Session, Source: factSource, Confidence: in.Confidence, Reason: in.Reason,
	}
	switch {
	case in.Retract == (in.Value != nil):
		return statement, errors.New("give either a value, or retract: true")
	case len(in.Value)+len(in.Reason) > maxResult:
		return statement, fmt.Errorf("the value and the reason are over the limit of %d KiB", maxResult>>10)
	case !in.Retract:
		statement.Value = in.Value
	}
	var fromErr, toErr error
	statement.ValidFrom, fromErr = s.moment(ctx, "valid_from", in.ValidFrom)
	statement.ValidTo, toErr = s.moment(ctx, "valid_to", in.ValidTo)
	if err := errors.Join(fromErr, toErr); err != nil {
		return statement, err
	}
	return statement, statement.Validate()
}
