package ledger

import (
	"fmt"

	"github.com/ansdb/ansdb/internal/index/revision"
)

// checkRevision refuses a revision that names no event which can be revised. It runs
// with the turn, so that no erasure can come between the check and the commit.
func (g *group) checkRevision(e *Event) error {
	if e.Kind != revision.Kind {
		return nil
	}
	seq := revision.Target(e.Seq, e.Kind, e.Subject)
	if seq == 0 {
		return fmt.Errorf("the subject of a revision names an earlier event, which %.40q doesn't", e.Subject)
	}
	target, err := g.event(seq, Headers)
	if err != nil {
		return err
	}
	_, beingErased := g.erases[seq]
	switch {
	case target.Erased || beingErased:
		return fmt.Errorf("seq %d is erased, and a revision would bring it back", seq)
	case !revision.Revisable(target.Kind):
		return fmt.Errorf("seq %d is of the kind %.60q, which can't be revised", seq, target.Kind)
	}
	return nil
}

func (g *group) noteErase(e *Event) {
	if g.erases == nil {
		g.erases = erasures{}
	}
	g.erases.note(e)
}

// withRevisions adds to seqs all that must be erased with them.
func (v *View) withRevisions(seqs []uint64) ([]uint64, error) {
	return revision.WithFamilies(seqs, v.tip.Seq, func(seq uint64) (uint64, error) {
		e, err := v.event(seq, Headers)
		if err != nil {
			return 0, err
		}
		return revision.Target(e.Seq, e.Kind, e.Subject), nil
	})
}
