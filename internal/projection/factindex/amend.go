package factindex

import (
	"cmp"
	"fmt"
	"time"

	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/facts"
)

// Correction returns the event that replaces a fact that was wrong, and keeps what
// the statement leaves zero: the ends of its period, its source, its confidence
// and its tags. The fact is the key's first one from ValidFrom on, if that is given,
// and otherwise its last one before ValidTo, or up to now. If there is none, the
// error is [facts.ErrNoFact]. Append it with [ledger.ExpectSubject], in case of a rival.
func (r *Reader) Correction(s Statement) (ledger.Entry, error) {
	latest, last := s.ValidFrom.IsZero(), when.FromMicros(when.Max)
	if latest {
		last = r.view.Now()
	}
	old, err := r.amended(s, s.ValidFrom, last, latest)
	if err != nil {
		return ledger.Entry{}, err
	}
	s.Supersedes, s.ValidFrom, s.ValidTo = old.Seq, cmp.Or(s.ValidFrom, when.Given(old.ValidFrom)), cmp.Or(s.ValidTo, old.ValidTo)
	return s.Assertion()
}

// Invalidation is [facts.Statement.Retraction] that fails with [facts.ErrNoFact] if the key has
// no value in the statement's period, which by default is from now on.
func (r *Reader) Invalidation(s Statement) (ledger.Entry, error) {
	if _, err := r.amended(s, cmp.Or(s.ValidFrom, r.view.Now()), when.FromMicros(when.Max), false); err != nil {
		return ledger.Entry{}, err
	}
	return s.Retraction()
}

// amended looks for the statement's key from first on, and before its ValidTo or else up to last.
func (r *Reader) amended(s Statement, first, last time.Time, latest bool) (Fact, error) {
	if err := (ledger.Entry{Kind: "x", ValidFrom: first, ValidTo: s.ValidTo}).Validate(); err != nil {
		return Fact{}, fmt.Errorf("%w: %w", facts.ErrNoFact, err)
	} else if !s.ValidTo.IsZero() {
		last = s.ValidTo.Add(-time.Microsecond)
	}
	fact, found, err := r.one(s.Key, window{known: r.head(), valid: period{first.UnixMicro(), last.UnixMicro() + 1}}, latest)
	if !found && err == nil {
		err = fmt.Errorf("%w: %.60q of %.60q has no value in that period", facts.ErrNoFact, s.Predicate, s.Subject)
	}
	return fact, err
}
