package organism

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// maxRaces is how often an attempt's facts are resolved again because another
// writer changed their subject first.
const maxRaces = 100

// event is one of the run's own, before it is encoded.
type event struct {
	kind, subject string
	body          any
}

// intervention is the body of its event. That of a whole run names no stage.
type intervention struct {
	Stage   string `json:"stage,omitzero"`
	Attempt int    `json:"attempt,omitzero"`
	Decision
}

// append writes one batch, and returns its first seq. It outlasts ctx, since work
// that was done must be recorded, and an append that is cut short has no known outcome.
func (r *run) append(ctx context.Context, own []event, more []ansdb.Entry, options ...ledger.AppendOption) (uint64, error) {
	var entries []ansdb.Entry
	for _, e := range own {
		body, err := rawjson.Marshal(e.body)
		if err != nil {
			return 0, err
		}
		entries = append(entries, ansdb.Entry{Kind: e.kind, Subject: e.subject, Body: json.RawMessage(body)})
	}
	entries = append(entries, more...)
	for i := range entries {
		entries[i].Agent, entries[i].Session = r.Name, r.result.Run
	}
	result, err := r.db.Append(context.WithoutCancel(ctx), entries, options...)
	if err != nil {
		return 0, err
	}
	return result.Receipts[0].Seq, nil
}

func (r *run) recordStart(ctx context.Context) error {
	_, err := r.append(ctx, []event{
		{kind: kind.RunStart, body: map[string][]string{"stages": r.topology().Stages}},
		{kind: kind.Observation, body: map[string]string{"text": r.task}},
	}, nil)
	return err
}

func (r *run) recordVeto(ctx context.Context, d Decision) error {
	_, err := r.append(ctx, []event{{kind: kind.Intervention, body: intervention{Decision: d}}}, nil)
	return err
}

func (r *run) recordEnd(ctx context.Context) error {
	_, err := r.append(ctx, []event{{kind: kind.RunEnd, body: struct {
		Status Status `json:"status"`
		Reason string `json:"reason,omitzero"`
		Tokens int64  `json:"tokens"`
	}{r.result.Status, r.result.Reason, tokensOf(r.result.Stages)}}}, nil)
	return err
}

// record writes an attempt, its intervention and more as one batch.
func (r *run) record(ctx context.Context, a Attempt, more []ansdb.Entry, options ...ledger.AppendOption) (_ Attempt, err error) {
	own := []event{{kind.Stage, a.Stage, a}}
	if a.Intervention.Action != "" {
		own = append(own, event{kind.Intervention, a.Stage, intervention{a.Stage, a.Number, a.Intervention}})
	}
	a.Seq, err = r.append(ctx, own, more, options...)
	return a, err
}

// accept is record for an attempt whose facts go with it.
func (r *run) accept(ctx context.Context, a Attempt, writes []Write, extras []ansdb.Entry) (Attempt, error) {
	a.Status = Accepted
	for range maxRaces {
		entries, expect, err := r.factEvents(context.WithoutCancel(ctx), a.Stage, writes)
		if err != nil {
			return a, err
		}
		recorded, err := r.record(ctx, a, slices.Concat(entries, extras), expect...)
		if refused, ok := errors.AsType[*ledger.EntryError](err); ok && 1 <= refused.Index && refused.Index <= len(entries) {
			return a, refusal{fmt.Errorf("fact %d: %w", refused.Index, refused.Err)}
		} else if !errors.Is(err, ledger.ErrUnexpectedSeq) {
			return recorded, err
		}
	}
	return a, refusal{errors.New("other writers kept changing the facts that it amends")}
}

func (r *run) extras(in Input, out Outcome) (entries []ansdb.Entry) {
	for _, c := range r.Components {
		if c.Record != nil {
			entries = append(entries, c.Record(in, out)...)
		}
	}
	return entries
}
