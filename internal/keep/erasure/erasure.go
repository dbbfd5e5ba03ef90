// Package erasure finds what an erasure would remove, and what it would have to leave.
package erasure

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// Target is an event whose body would go.
type Target struct {
	Seq       uint64    `json:"seq"`
	Kind      string    `json:"kind"`
	Agent     string    `json:"agent"`
	Session   string    `json:"session"`
	ValidFrom time.Time `json:"valid_from"`
	Bytes     int       `json:"bytes"`

	// revises is the event that this one is a revision of, or 0.
	revises uint64
}

// Remainder is a match that can't be erased, because the chain's hashes cover it.
type Remainder struct {
	Seq uint64 `json:"seq"`
	// Field is a header's name, or "body" for that of an erase event.
	Field string `json:"field"`
}

// Plan is what an erasure would do.
type Plan struct {
	Targets   []Target    `json:"targets"`
	Remaining []Remainder `json:"remaining"`
	// AlreadyErased lists the events that were named, and have no body.
	AlreadyErased []uint64 `json:"already_erased"`
}

// Seqs returns the targets' seqs.
func (p *Plan) Seqs() (seqs []uint64) {
	for _, target := range p.Targets {
		seqs = append(seqs, target.Seq)
	}
	return seqs
}

// Find plans the erasure of the events named, and of those whose body holds text, unless that is "".
// An event and its revisions go together.
func Find(view *ledger.View, named []uint64, text string) (*Plan, error) {
	p := &Plan{[]Target{}, []Remainder{}, []uint64{}}
	matched, err := p.match(view, text)
	if err != nil {
		return nil, err
	}
	seqs, err := revision.WithFamilies(slices.Concat(named, matched), view.Head().Seq, func(seq uint64) (uint64, error) {
		e, err := view.Event(seq, ledger.Headers)
		return revision.Target(seq, e.Kind, e.Subject), err
	})
	if err != nil {
		return nil, err
	}
	for _, seq := range seqs {
		switch e, err := view.Event(seq, ledger.Bodies); {
		case err != nil:
			return nil, err
		case e.Kind == kind.Erase:
			return nil, fmt.Errorf("seq %d is an erase event, which can't be erased", seq)
		case !e.Erased:
			p.add(&e, text)
		case slices.Contains(named, seq):
			p.AlreadyErased = append(p.AlreadyErased, seq)
		}
	}
	return p, nil
}

// match returns the events whose body holds text, and notes where it would remain.
func (p *Plan) match(view *ledger.View, text string) (seqs []uint64, err error) {
	for seq := uint64(1); seq <= view.Head().Seq && text != ""; seq++ {
		e, err := view.Event(seq, ledger.Bodies)
		if err != nil {
			return nil, err
		}
		if holds := rawjson.Holds(e.Body, text); holds && e.Kind == kind.Erase {
			p.Remaining = append(p.Remaining, Remainder{seq, "body"})
		} else if holds {
			seqs = append(seqs, seq)
		}
		for i, header := range [...]string{e.Kind, e.Agent, e.Session, e.Subject, e.ID} {
			if strings.Contains(header, text) {
				p.Remaining = append(p.Remaining, Remainder{seq, [...]string{"kind", "agent", "session", "subject", "id"}[i]})
			}
		}
	}
	return seqs, nil
}

// add keeps the secret out of the listing, which may go to a terminal that an agent reads.
func (p *Plan) add(e *ledger.Event, secret string) {
	hide := func(header string) string {
		if secret == "" {
			return header
		}
		return strings.ReplaceAll(header, secret, "…")
	}
	p.Targets = append(p.Targets, Target{e.Seq, hide(e.Kind), hide(e.Agent), hide(e.Session), e.ValidFrom, len(e.Body), revision.Target(e.Seq, e.Kind, e.Subject)})
}
