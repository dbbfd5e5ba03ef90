package ledger

import (
	"bytes"
	"slices"
)

// pick appends to events those of the page that have one of seqs, in seq order. It decodes
// as little else as it can. What it appends shares no memory with the stored page.
func (p *page) pick(events []Event, seqs []uint64, detail Detail) ([]Event, error) {
	if !slices.IsSorted(seqs) {
		seqs = slices.Sorted(slices.Values(seqs))
	}
	if detail == Whole {
		return p.pickWhole(events, seqs)
	}
	start, places := len(events), make([]place, 0, len(seqs))
	err := p.readHeaders(func(h *headerReader) {
		for len(places) < len(seqs) && seqs[len(places)] == h.seq {
			events, places = append(events, Event{}), append(places, h.place)
			h.fill(&events[len(events)-1])
		}
	})
	for block := 0; block < len(p.blocks) && detail == Bodies && err == nil; block++ {
		err = p.pickBodies(uint8(block), events[start:], places)
	}
	return events, err
}

// pickWhole decodes every event, since a hash depends on all those before it.
func (p *page) pickWhole(events []Event, seqs []uint64) ([]Event, error) {
	if err := p.decode(Whole); err != nil {
		return nil, err
	}
	for _, seq := range seqs {
		e := p.events[seq-p.first]
		e.Body = slices.Clip(bytes.Clone(e.Body))
		events = append(events, e)
	}
	return events, nil
}

// pickBodies gives their bodies to those of the events that have them in one block.
func (p *page) pickBodies(block uint8, events []Event, places []place) error {
	var (
		isWanted    bool
		wantedBytes uint64
	)
	for _, at := range places {
		if at.block == block {
			isWanted, wantedBytes = true, wantedBytes+uint64(at.end-at.start)
		}
	}
	if !isWanted {
		return nil
	}
	// A few bodies are copied out of the block, so that its memory can be used again.
	copies := 2*wantedBytes < p.blocks[block].size || p.blocks[block].codec == codecNone
	space := new([]byte)
	if copies {
		s := scratchPages.Get().(*pageScratch)
		defer s.release()
		space = &s.packed
	}
	plain, err := p.unpackBlock(block, space)
	if err != nil {
		return err
	}
	for i, at := range places {
		if at.block != block {
			continue
		}
		body := plain[at.start:at.end]
		if copies {
			body = bytes.Clone(body)
		}
		events[i].setStoredBody(body)
	}
	return nil
}
