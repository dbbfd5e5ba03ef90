package organism

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/factindex"
	"github.com/ansdb/ansdb/internal/sys/waiting"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/facts"
)

// MaxWrites is the most facts that one attempt may write, since they share a batch.
const MaxWrites = 9000

// Op is what a [Write] does.
type Op string

// The operations, which are Record, Correct and Invalidate of [ansdb.Facts].
const (
	// Assert sets a value, by default from now on.
	Assert Op = "assert"
	// Correct replaces a fact that was wrong, by default over that fact's own period.
	Correct Op = "correct"
	// Invalidate clears a value, by default from now on.
	Invalidate Op = "invalidate"
)

// Write is a change to one of the workflow's own facts. To correct or invalidate
// one that the ledger doesn't yet have fails the attempt with [facts.ErrNoFact].
type Write struct {
	// Op defaults to Assert.
	Op                 Op
	Subject, Predicate string
	// Value is anything that encoding/json can write.
	Value              any
	ValidFrom, ValidTo time.Time
	// Source defaults to the stage's name, also in a correction.
	Source     string
	Confidence *float64
	Tags       []string
	Reason     string
}

// refusal is a fault in what an attempt wrote, and not in the store.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// factEvents returns the events of the writes, and the conditions under which they
// still amend the facts that they were resolved against.
func (r *run) factEvents(ctx context.Context, stage string, writes []Write) (entries []ansdb.Entry, expect []ledger.AppendOption, err error) {
	if len(writes) == 0 {
		return nil, nil, nil
	} else if len(writes) > MaxWrites {
		return nil, nil, refusal{fmt.Errorf("it writes %d facts, over the limit of %d", len(writes), MaxWrites)}
	}
	view, err := r.db.View(waiting.With(ctx, waiting.ForPresent))
	if err != nil {
		return nil, nil, err
	}
	reader, err := factindex.Open(view)
	if err != nil {
		return nil, nil, err
	}
	guarded, written := map[string]bool{}, map[[2]string]bool{}
	for i, w := range writes {
		if (w.Op == Correct || w.Op == Invalidate) && written[[2]string{w.Subject, w.Predicate}] {
			return nil, nil, refusal{fmt.Errorf("fact %d would %s %.60q of %.60q, which this attempt itself writes: give only the final value", i+1, w.Op, w.Predicate, w.Subject)}
		}
		written[[2]string{w.Subject, w.Predicate}] = true
		entry, err := resolve(reader, view.Now(), cmp.Or(w.Op, Assert), facts.Statement{
			Key: facts.Key{Agent: r.Name, Subject: w.Subject, Predicate: w.Predicate}, Session: r.result.Run, Value: w.Value,
			ValidFrom: w.ValidFrom, ValidTo: w.ValidTo, Source: cmp.Or(w.Source, stage), Confidence: w.Confidence, Tags: w.Tags, Reason: w.Reason,
		})
		if err != nil {
			return nil, nil, fmt.Errorf("fact %d: %w", i+1, err)
		}
		entries = append(entries, entry)
		if (w.Op == Correct || w.Op == Invalidate) && !guarded[w.Subject] {
			guarded[w.Subject] = true
			expect = append(expect, ledger.ExpectSubject(r.Name, w.Subject, view.Head().Seq))
		}
	}
	return entries, expect, nil
}

func resolve(reader *factindex.Reader, now time.Time, op Op, s facts.Statement) (ansdb.Entry, error) {
	event := map[Op]func(facts.Statement) (ansdb.Entry, error){Assert: facts.Statement.Assertion, Correct: reader.Correction, Invalidate: reader.Invalidation}[op]
	if event == nil {
		return ansdb.Entry{}, refusal{fmt.Errorf("there is no op %.60q: use assert, correct or invalidate", op)}
	} else if err := s.Validate(); err != nil {
		return ansdb.Entry{}, refusal{err}
	}
	entry, err := event(s)
	if errors.Is(err, facts.ErrNoFact) {
		return entry, refusal{fmt.Errorf("%w, among the facts of the agent %.60q", err, s.Agent)}
	} else if err != nil {
		return entry, err
	}
	dated := entry
	dated.ValidFrom = cmp.Or(entry.ValidFrom, now)
	if err := dated.Validate(); err != nil {
		return entry, refusal{err}
	}
	return entry, nil
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[refusal](err)
	return ok
}
