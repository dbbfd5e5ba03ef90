// Package secrets lists the secrets in a store, without ever showing one.
package secrets

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// Finding is one secret, with all the places where the scanner knew it for one.
type Finding struct {
	Rule string `json:"rule"`
	// Masked is enough to recognise it by, such as "ghp_…".
	Masked string `json:"masked"`
	// Fingerprint is made from where the secret first stands, and not from the secret.
	// So it can't confirm a guess, and it means nothing in another ledger.
	Fingerprint string   `json:"fingerprint"`
	Seqs        []uint64 `json:"seqs"`
	Sessions    []string `json:"sessions"`

	value string
	// places has a fingerprint for each place. Any of them names the finding, since the first may be erased.
	places []string
}

// Scanner gathers a ledger's secrets. The zero Scanner has read nothing. It is not safe for concurrent use.
type Scanner struct {
	last    uint64
	byValue map[string]*Finding
}

// List returns the secrets in a view that aren't allowed, in the order in which they came.
func List(ctx context.Context, view *ledger.View) ([]Finding, error) {
	return new(Scanner).Update(ctx, view)
}

// Update is [List], but reads only the events that are new since its last call, which was on
// the same ledger. It starts again if there was an erasure.
func (s *Scanner) Update(ctx context.Context, view *ledger.View) ([]Finding, error) {
	isResumed := s.last > 0
	for e, err := range view.Events(s.last + 1) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if e.Kind == kind.Erase && isResumed {
			*s = Scanner{}
			return s.Update(ctx, view)
		}
		if err := s.read(view, &e); err != nil {
			return nil, err
		}
		s.last = e.Seq
	}
	allowed, err := allowedIn(view)
	if err != nil {
		return nil, err
	}
	findings := []Finding{}
	for _, f := range s.byValue {
		if !slices.ContainsFunc(allowed, f.isNamed) {
			found := *f
			found.Seqs, found.Sessions = slices.Clone(f.Seqs), slices.Clone(f.Sessions)
			findings = append(findings, found)
		}
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Seqs[0], b.Seqs[0]), cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
	return findings, nil
}

func allowedIn(view *ledger.View) ([]string, error) {
	current, _, err := settings.Read(view, view.Head().Seq, view.Now())
	return current.AllowedSecrets, err
}

func (f *Finding) isNamed(fingerprint string) bool { return slices.Contains(f.places, fingerprint) }

func (s *Scanner) read(view *ledger.View, e *ledger.Event) error {
	matches := secret.FindBytes(e.Body)
	if matches == nil {
		return nil
	}
	// A revision's places are those of its event, so a false alarm stays allowed in a masked copy.
	original, err := view.Event(cmp.Or(revision.Target(e.Seq, e.Kind, e.Subject), e.Seq), ledger.Whole)
	if err != nil {
		return err
	}
	if s.byValue == nil {
		s.byValue = map[string]*Finding{}
	}
	alike := map[string]int{}
	for _, m := range matches {
		alike[m.Hint]++
		sum := sha256.Sum256(fmt.Appendf(nil, "%x %q %d", original.Hash[:], m.Hint, alike[m.Hint]))
		place := fmt.Sprintf("%x", sum[:6])
		f := s.byValue[m.Value]
		if f == nil {
			f = &Finding{Rule: m.Rule, Masked: m.Hint, Fingerprint: place, Sessions: []string{}, value: m.Value}
			s.byValue[m.Value] = f
		}
		f.places = append(f.places, place)
		if len(f.Seqs) == 0 || f.Seqs[len(f.Seqs)-1] != e.Seq {
			f.Seqs = append(f.Seqs, e.Seq)
		}
		session := secret.Mask(e.Session)
		if session != "" && !slices.Contains(f.Sessions, session) {
			f.Sessions = append(f.Sessions, session)
		}
	}
	return nil
}
