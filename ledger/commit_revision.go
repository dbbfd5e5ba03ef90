package ledger

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// checkRevision refuses a revision that names no event which can be revised. It runs
// with the turn, so that no erasure can come between the check and the commit.
func (g *group) checkRevision(e *Event, r *request) error {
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
	case (target.Erased || beingErased) && !r.hasMaskedCopies():
		return fmt.Errorf("seq %d is erased, and a revision would bring it back", seq)
	case !revision.Revisable(target.Kind):
		return fmt.Errorf("seq %d is of the kind %.60q, which can't be revised", seq, target.Kind)
	}
	return nil
}

// hasMaskedCopies reports whether a request is an erasure with revisions of its targets.
func (r *request) hasMaskedCopies() bool { return len(r.drafts) > 1 && r.drafts[0].Kind == kindErase }

// noteErase refuses masked copies of what another erasure has removed since they were made.
func (g *group) noteErase(e *Event, r *request) error {
	if r.hasMaskedCopies() {
		targets := erasures{}
		targets.note(e)
		for seq := range targets {
			target, err := g.event(seq, Headers)
			if err != nil {
				return err
			}
			_, beingErased := g.erases[seq]
			if target.Erased || beingErased {
				return fmt.Errorf("another erasure took seq %d first, so this one did nothing: run it again", seq)
			}
		}
	}
	if g.erases == nil {
		g.erases = erasures{}
	}
	g.erases.note(e)
	return nil
}

// maskedCopies has the revisions that follow an erase event, by the event that each revises.
type maskedCopies map[uint64]Entry

// add takes each target in order of seq, so that the copy is of an event's latest revision.
func (copies maskedCopies) add(e *Event, erasure Erasure) {
	if erasure.Mask == nil {
		return
	}
	seq, kind, body := e.Seq, e.Kind, rawjson.Value(e.Body)
	if e.Kind == revision.Kind {
		seq = revision.Target(e.Seq, e.Kind, e.Subject)
		kind, body, _ = revision.Read(body)
	}
	delete(copies, seq)
	if seq == 0 || !revision.Revisable(kind) {
		return
	}
	masked := erasure.Mask(json.RawMessage(body))
	if masked == nil || erasure.isHeldBy(masked) {
		return
	}
	copies[seq] = Entry{
		Kind: revision.Kind, Agent: e.Agent, Session: e.Session, Subject: revision.Subject(seq), ValidFrom: e.ValidFrom,
		Body: []byte(revision.Correction(kind, rawjson.Value(masked))),
	}
}

func (copies maskedCopies) drafts() (drafts []draft) {
	for _, seq := range slices.Sorted(maps.Keys(copies)) {
		drafts = append(drafts, draft{Entry: copies[seq]})
	}
	return drafts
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
