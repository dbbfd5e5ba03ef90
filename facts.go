package ansdb

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/factindex"
	"github.com/ansdb/ansdb/internal/sys/waiting"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/facts"
)

// Facts records and reads bitemporal facts, which package facts describes. Each
// read is of the ledger as it is then. To write several facts atomically, append
// the events that [facts.Statement] makes.
type Facts struct{ db *DB }

// Facts returns the store's facts.
func (db *DB) Facts() Facts { return Facts{db} }

// Record sets a key's value over the statement's valid period.
func (f Facts) Record(ctx context.Context, s facts.Statement) (ledger.Receipt, error) {
	return f.append(ctx, s, facts.Statement.Assertion)
}

// Correct replaces a fact that was wrong, and keeps what the statement leaves zero:
// the ends of its period, its source, its confidence and its tags. The fact is the
// key's first one from ValidFrom on, if that is given, and otherwise its last one
// before ValidTo, or up to now. If there is none, the error is [facts.ErrNoFact].
func (f Facts) Correct(ctx context.Context, s facts.Statement) (ledger.Receipt, error) {
	return f.amend(ctx, s, facts.Statement.Assertion, (*factindex.Reader).Correction)
}

// Invalidate clears a key over the statement's valid period, by default from now
// on. If the key has no value in that period, the error is [facts.ErrNoFact].
func (f Facts) Invalidate(ctx context.Context, s facts.Statement) (ledger.Receipt, error) {
	return f.amend(ctx, s, facts.Statement.Retraction, (*factindex.Reader).Invalidation)
}

// eventOf makes a statement's event.
type eventOf func(facts.Statement) (ledger.Entry, error)

// amend appends the event that checked makes of a statement and the facts so far,
// and starts again if another writer got in between. A statement whose ID is taken
// goes to the ledger as plain makes it, to be found a duplicate or a conflict.
func (f Facts) amend(ctx context.Context, s facts.Statement, plain eventOf, checked func(*factindex.Reader, facts.Statement) (ledger.Entry, error)) (ledger.Receipt, error) {
	for {
		receipt, err := readFacts(ctx, f, func(view *ledger.View, r *factindex.Reader) (ledger.Receipt, error) {
			event := func(s facts.Statement) (ledger.Entry, error) { return checked(r, s) }
			seq, err := view.SeqOfID(s.ID)
			if err == nil && seq != 0 {
				var e Event
				e, err = view.Event(seq, ledger.Bodies)
				superseded, _ := rawjson.Value(e.Body).Get("supersedes").Int()
				s.Supersedes, event = uint64(superseded), plain
			}
			if err != nil {
				return ledger.Receipt{}, err
			}
			return f.append(ctx, s, event, ledger.ExpectSubject(s.Agent, s.Subject, view.Head().Seq))
		})
		if !errors.Is(err, ledger.ErrUnexpectedSeq) {
			return receipt, err
		}
	}
}

func (f Facts) append(ctx context.Context, s facts.Statement, event eventOf, options ...ledger.AppendOption) (ledger.Receipt, error) {
	entry, err := event(s)
	if err != nil {
		return ledger.Receipt{}, err
	}
	result, err := f.db.Append(ctx, []Entry{entry}, options...)
	if refused, ok := errors.AsType[*ledger.EntryError](err); ok {
		return ledger.Receipt{}, refused.Err
	} else if err != nil {
		return ledger.Receipt{}, err
	}
	return result.Receipts[0], nil
}

// readFacts calls read on a view that is final for the record times that it asks about.
func readFacts[T any](ctx context.Context, f Facts, read func(*ledger.View, *factindex.Reader) (T, error), known ...time.Time) (result T, err error) {
	mode := waiting.ForPresent
	if slices.ContainsFunc(known, func(t time.Time) bool { return !t.IsZero() }) {
		mode = waiting.ForPast
	}
	view, err := f.db.View(waiting.With(ctx, mode))
	if err != nil {
		return result, err
	}
	r, err := factindex.Open(view)
	if err != nil {
		return result, err
	}
	return read(view, r)
}

// Get returns one key's fact at a point. It costs one seek if the key's last event
// by then covers that valid time, and else one more for each 16-fold growth of
// the key's timeline.
func (f Facts) Get(ctx context.Context, key facts.Key, at facts.At) (fact facts.Fact, found bool, err error) {
	fact, err = readFacts(ctx, f, func(_ *ledger.View, r *factindex.Reader) (fact facts.Fact, err error) {
		fact, found, err = r.Get(key, at)
		return fact, err
	}, at.Known)
	return fact, found, err
}

// BeliefState returns what held at at.Valid, by what the ledger knew at at.Known or at.Seq.
func (f Facts) BeliefState(ctx context.Context, filter facts.Filter, at facts.At) ([]facts.Fact, error) {
	return readFacts(ctx, f, func(_ *ledger.View, r *factindex.Reader) ([]facts.Fact, error) { return r.State(filter, at) }, at.Known)
}

// ValidAt returns what held at t, by all that the ledger knows now.
func (f Facts) ValidAt(ctx context.Context, filter facts.Filter, t time.Time) ([]facts.Fact, error) {
	return f.BeliefState(ctx, filter, facts.At{Valid: when.Given(t)})
}

// KnownAt returns all that the ledger had on record at t, whenever it held.
func (f Facts) KnownAt(ctx context.Context, filter facts.Filter, t time.Time) ([]facts.Fact, error) {
	return readFacts(ctx, f, func(_ *ledger.View, r *factindex.Reader) ([]facts.Fact, error) {
		return r.Timeline(filter, facts.At{Known: when.Given(t)})
	}, t)
}

// Timeline returns each key's values in order of valid time, by all that the ledger knows now.
func (f Facts) Timeline(ctx context.Context, filter facts.Filter) ([]facts.Fact, error) {
	return readFacts(ctx, f, func(_ *ledger.View, r *factindex.Reader) ([]facts.Fact, error) { return r.Timeline(filter, facts.At{}) })
}

// History returns every event of the keys, in the order in which they were recorded.
func (f Facts) History(ctx context.Context, filter facts.Filter) ([]facts.Revision, error) {
	return readFacts(ctx, f, func(_ *ledger.View, r *factindex.Reader) ([]facts.Revision, error) { return r.History(filter) })
}

// Diff returns the keys whose value is not the same at two points.
func (f Facts) Diff(ctx context.Context, filter facts.Filter, from, to facts.At) ([]facts.Change, error) {
	return readFacts(ctx, f, func(_ *ledger.View, r *factindex.Reader) ([]facts.Change, error) { return r.Diff(filter, from, to) }, from.Known, to.Known)
}
