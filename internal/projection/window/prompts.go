package window

import (
	"slices"

	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// These bound a snapshot, and the bodies that KNEW reads. A session's first prompts are never
// forgotten, since they tend to have its standing rules.
const (
	maxPrompts   = 128
	firstPrompts = 16
	maxCuts      = 32
)

var promptsFold = trail.Projection{Name: "prompts", Version: 1, New: func(r *trail.Reader) trail.Fold { return &prompts{history{reader: r}} }}

// prompts is the fold of a session's prompts and cuts.
type prompts struct{ history }

// Step implements trail.Fold.
func (p *prompts) Step(step *trail.Step) error {
	if step.Shared {
		return nil
	}
	if step.Code == trail.Observation {
		p.live = bounded(append(p.live, item{Position: step.Position, code: step.Code, size: step.Size}))
		return nil
	}
	err := p.step(step)
	p.dropped, p.cuts = bounded(p.dropped), p.cuts[max(len(p.cuts)-maxCuts, 0):]
	return err
}

func bounded(items []item) []item {
	if extra := len(items) - maxPrompts; extra > 0 {
		return slices.Delete(items, firstPrompts, firstPrompts+extra)
	}
	return items
}

// Absorb implements trail.Fold. What is said to the agent as a whole is in no one session's context.
func (*prompts) Absorb(trail.Fold) bool { return true }

// Append implements trail.Fold.
func (p *prompts) Append(w binenc.Writer) binenc.Writer {
	w = w.Bool(p.awaited).Uint(p.early).Len(len(p.cuts))
	for _, c := range p.cuts {
		w = w.Int(c.Time).Uint(c.Seq).Bool(c.isRewind).Int(c.from).Uint(c.summary).Bool(c.undone)
	}
	for _, items := range [][]item{p.live, p.dropped} {
		w = w.Len(len(items))
		for _, it := range items {
			w = w.Int(it.Time).Uint(it.Seq).Int(int64(it.size)).Uint(it.droppedBy)
		}
	}
	return w
}

// Restore implements trail.Fold.
func (p *prompts) Restore(r *binenc.Reader) {
	position := func() trail.Position { return trail.Position{Time: r.Int(), Seq: r.Uint()} }
	p.awaited, p.early = r.Bool(), r.Uint()
	for range r.Len() {
		p.cuts = append(p.cuts, cut{Position: position(), isRewind: r.Bool(), from: r.Int(), summary: r.Uint(), undone: r.Bool()})
	}
	for _, items := range []*[]item{&p.live, &p.dropped} {
		for range r.Len() {
			*items = append(*items, item{Position: position(), code: trail.Observation, size: int(r.Int()), droppedBy: r.Uint()})
		}
	}
}
