// Package erasure finds what an erasure would remove and what it would have to leave, and carries it out.
package erasure

import (
	"fmt"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/index/revision"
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
	// Quote says that it has only ansdb's changed quotation of the text.
	Quote bool `json:"quote,omitzero"`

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

	texts *texts
	// head is the last event that was looked at.
	head uint64
}

// Seqs returns the targets' seqs.
func (p *Plan) Seqs() (seqs []uint64) {
	for _, target := range p.Targets {
		seqs = append(seqs, target.Seq)
	}
	return seqs
}

// Find plans the erasure of the events named, and of those whose body holds text or ansdb's
// quotation of it, unless text is "". An event and its revisions go together.
func Find(view *ledger.View, named []uint64, text string) (*Plan, error) {
	if text == "" {
		return FindTexts(view, named, nil)
	}
	return FindTexts(view, named, []Text{{Value: text, Rule: matchRule}})
}

// FindTexts is [Find] for any number of texts, none of them empty.
func FindTexts(view *ledger.View, named []uint64, texts []Text) (*Plan, error) {
	p := &Plan{Targets: []Target{}, Remaining: []Remainder{}, AlreadyErased: []uint64{}, texts: newTexts(texts), head: view.Head().Seq}
	matched, err := p.match(view)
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
			p.add(&e)
		case slices.Contains(named, seq):
			p.AlreadyErased = append(p.AlreadyErased, seq)
		}
	}
	return p, nil
}

// match returns the events whose body holds a text or a quotation of one, and notes where a text would remain.
func (p *Plan) match(view *ledger.View) (seqs []uint64, err error) {
	for seq := uint64(1); seq <= view.Head().Seq && len(p.texts.all) > 0; seq++ {
		e, err := view.Event(seq, ledger.Bodies)
		if err != nil {
			return nil, err
		}
		holds := p.texts.areIn(e.Body)
		switch {
		case e.Kind == kind.Erase && holds:
			p.Remaining = append(p.Remaining, Remainder{seq, "body"})
		case e.Kind != kind.Erase && (holds || p.texts.quotes.find(e.Kind, e.Body) != nil):
			seqs = append(seqs, seq)
		}
		for i, header := range [...]string{e.Kind, e.Agent, e.Session, e.Subject, e.ID} {
			if p.texts.areInHeader(header) {
				p.Remaining = append(p.Remaining, Remainder{seq, [...]string{"kind", "agent", "session", "subject", "id"}[i]})
			}
		}
	}
	return seqs, nil
}

func (p *Plan) add(e *ledger.Event) {
	p.Targets = append(p.Targets, Target{
		Seq: e.Seq, Kind: p.texts.hide(e.Kind), Agent: p.texts.hide(e.Agent), Session: p.texts.hide(e.Session), ValidFrom: e.ValidFrom, Bytes: len(e.Body),
		Quote:   !p.texts.areIn(e.Body) && p.texts.quotes.find(e.Kind, e.Body) != nil,
		revises: revision.Target(e.Seq, e.Kind, e.Subject),
	})
}
