package ledger

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/text/when"
)

// group turns requests into the events of one commit. Each request is an atomic
// batch of its own, and one that is refused leaves no trace.
type group struct {
	store  *store
	view   *View
	tip    tip
	events []Event
	// sealed is a time that readers have taken to be over.
	sealed time.Time
	// ids maps the IDs of this group's events to their seq.
	ids map[string]uint64
	// erases has the targets of this group's erase events.
	erases erasures
}

func (g *group) add(r *request) (Result, error) {
	applied, err := g.findApplied(r)
	if err != nil {
		return Result{}, err
	}
	if len(applied) == 0 {
		if err := g.checkExpectations(r); err != nil {
			return Result{}, err
		}
	}
	taken, err := g.store.seqsOfIDs(r.drafts)
	if err != nil {
		return Result{}, err
	}
	start := len(g.events)
	g.events = slices.Grow(g.events, len(r.drafts))
	receipts, err := g.place(r, applied, taken)
	if err != nil {
		for _, e := range g.events[start:] {
			delete(g.ids, e.ID)
		}
		g.events = g.events[:start]
		return Result{}, err
	}
	g.chain(g.events[start:])
	return g.result(receipts)
}

// place makes an event of each new draft, and gives every draft its seq.
func (g *group) place(r *request, applied map[salt]uint64, taken []uint64) ([]Receipt, error) {
	receipts := make([]Receipt, len(r.drafts))
	last := g.tip.recorded
	now := cut(g.store.now())
	batchTime := later(now, later(last, g.sealed).Add(time.Microsecond))
	for i := range r.drafts {
		d := &r.drafts[i]
		if seq, ok := applied[d.salt]; ok {
			receipts[i].Seq = seq
			continue
		}
		if seq := max(taken[i], g.ids[d.ID]); seq != 0 {
			receipts[i] = Receipt{Seq: seq, Duplicate: true}
			if err := g.checkDuplicate(r, i, seq); err != nil {
				return nil, err
			}
			continue
		}
		e := d.event(g.view.tip.Seq+uint64(len(g.events))+1, batchTime)
		if err := checkTimes(&e, last, now); err != nil {
			return nil, &EntryError{i, err}
		}
		if err := g.checkRevision(&e, r); err != nil {
			return nil, &EntryError{i, err}
		}
		if e.Kind == kindErase {
			if err := g.noteErase(&e, r); err != nil {
				return nil, err
			}
		}
		if e.ID != "" {
			if g.ids == nil {
				g.ids = make(map[string]uint64, len(r.drafts))
			}
			g.ids[e.ID] = e.Seq
		}
		g.events, last, receipts[i].Seq = append(g.events, e), e.RecordTime, e.Seq
	}
	return receipts, nil
}

func (d *draft) event(seq uint64, batchTime time.Time) Event {
	e := Event{
		Seq: seq, RecordTime: batchTime, Kind: d.Kind, Agent: d.Agent, Session: d.Session, Subject: d.Subject, ID: d.ID,
		Body: d.body(), salt: d.salt, digest: d.digest,
	}
	if !d.RecordTime.IsZero() {
		e.RecordTime, e.Backfilled = cut(d.RecordTime), true
	}
	if e.ValidFrom = e.RecordTime; !d.ValidFrom.IsZero() {
		e.ValidFrom = cut(d.ValidFrom)
	}
	e.ValidTo = d.ValidTo
	return e
}

// checkTimes checks what depends on the record time, and cuts ValidTo.
func checkTimes(e *Event, last, now time.Time) error {
	switch {
	case e.RecordTime.Before(last):
		return fmt.Errorf("record_time %s is before that of the event it would follow (%s): backfill oldest first, and before any live event",
			when.Format(e.RecordTime), when.Format(last))
	case e.Backfilled && e.RecordTime.After(now) && e.RecordTime.After(last):
		return fmt.Errorf("record_time %s is in the future", when.Format(e.RecordTime))
	}
	err := checkPeriod(e.ValidFrom, e.ValidTo)
	if err == nil && !e.ValidTo.IsZero() {
		e.ValidTo = cut(e.ValidTo)
	}
	return err
}

// chain links one batch's events to the tip.
func (g *group) chain(batch []Event) {
	for i := range batch {
		e := &batch[i]
		e.Prev, e.Continues = g.tip.Hash, i+1 < len(batch)
		e.Hash = e.leafHash()
		g.tip = e.tip()
	}
}

func (g *group) result(receipts []Receipt) (Result, error) {
	result := Result{Head: g.tip.Head, Receipts: receipts}
	for i := range receipts {
		receipt := &receipts[i]
		e, err := g.event(receipt.Seq, Whole)
		if err != nil {
			return Result{}, err
		}
		receipt.Hash, receipt.RecordTime = e.Hash, e.RecordTime
		if receipt.Duplicate {
			result.Duplicates++
		} else {
			result.Appended++
			result.Head = Head{e.Seq, e.Hash}
		}
	}
	return result, nil
}

// event returns a stored event, or one of this group.
func (g *group) event(seq uint64, detail Detail) (*Event, error) {
	if stored := g.view.tip.Seq; seq > stored {
		return &g.events[seq-stored-1], nil
	}
	return g.view.event(seq, detail)
}

// checkDuplicate compares the fields that a draft gives with the event that has its ID.
func (g *group) checkDuplicate(r *request, i int, seq uint64) error {
	e, err := g.event(seq, Whole)
	if err != nil || r.keepFirst || e.Erased {
		return err
	}
	if field := r.drafts[i].differs(e); field != "" {
		holder := fmt.Sprintf("seq %d", seq)
		if seq > g.tip.Seq {
			holder = "an earlier event of this batch"
		}
		return &EntryError{i, fmt.Errorf("%w: the id %.80q belongs to %s, which has another %s", ErrConflict, e.ID, holder, field)}
	}
	return nil
}

// differs names the first field that the draft gives and e doesn't share, or "".
func (d *draft) differs(e *Event) string {
	stored := e.headers()
	for i, given := range d.headers() {
		if *given != "" && *given != *stored[i] {
			return headerNames[i]
		}
	}
	other := func(given time.Time, stored int64) bool { return !given.IsZero() && given.UnixMicro() != stored }
	switch {
	case other(d.ValidFrom, e.ValidFrom.UnixMicro()):
		return "valid_from"
	case other(d.ValidTo, e.end()):
		return "valid_to"
	case other(d.RecordTime, e.RecordTime.UnixMicro()):
		return "record_time"
	case len(d.Body) > 0 && !bytes.Equal(d.Body, e.Body):
		return "body"
	}
	return ""
}

func (g *group) checkExpectations(r *request) error {
	if r.expectHead != nil && *r.expectHead != g.tip.Seq {
		return fmt.Errorf("%w: the head is %d, not %d", ErrUnexpectedSeq, g.tip.Seq, *r.expectHead)
	}
	for _, want := range r.expectStreams {
		seq, err := g.store.lastOfStream(want.agent, want.name)
		if err != nil {
			return err
		}
		for i := range g.events {
			if e := &g.events[i]; e.Agent == want.agent && e.Session == want.name {
				seq = e.Seq
			}
		}
		if seq != want.seq {
			return fmt.Errorf("%w: the last event of agent %.80q, session %.80q is %d, not %d", ErrUnexpectedSeq, want.agent, want.name, seq, want.seq)
		}
	}
	for _, want := range r.expectSubjects {
		for seq := g.tip.Seq; seq > want.seq; seq-- {
			if e, err := g.event(seq, Headers); err != nil {
				return err
			} else if e.Agent == want.agent && e.Subject == want.name {
				return fmt.Errorf("%w: seq %d, after %d, is also about %.80q", ErrUnexpectedSeq, seq, want.seq, want.name)
			}
		}
	}
	return nil
}

// findApplied looks for the events of a request that was sent before, to an owner
// that left without replying. It maps their salts to their seq.
func (g *group) findApplied(r *request) (map[salt]uint64, error) {
	if r.resentAfter == nil {
		return nil, nil
	}
	sent := make(map[salt]bool, len(r.drafts))
	for i := range r.drafts {
		sent[r.drafts[i].salt] = true
	}
	applied := map[salt]uint64{}
	for seq := *r.resentAfter + 1; seq <= g.view.tip.Seq; seq++ {
		e, err := g.view.event(seq, Headers)
		if err != nil {
			return nil, err
		}
		if sent[e.salt] {
			if applied[e.salt] = seq; !e.Continues {
				break
			}
		}
	}
	return applied, nil
}
