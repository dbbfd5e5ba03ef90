package trail

import (
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
)

// revisionBlock is how many consecutive events' revisions a reader looks up at once.
const revisionBlock = 4096

// revisions caches the index's list of revisions.
type revisions struct {
	// checked says that exist is known. Most stores have no revision at all.
	checked, exist bool
	// blocks has the revisions of each event, oldest first, by the event's block.
	blocks map[uint64]map[uint64][]uint64
}

func revisionsKey(seq uint64) kv.Key { return kv.Tag(familyRevisions).Uint(seq) }

// Revision returns the seq of an event's latest revision at the reader's point, or 0.
func (r *Reader) Revision(seq uint64) (latest uint64, err error) {
	known := &r.revisions
	if !known.checked {
		_, known.exist, err = kv.First(r.index, kv.Prefix(kv.Tag(familyRevisions)))
		known.checked, known.blocks = err == nil, map[uint64]map[uint64][]uint64{}
	}
	if !known.exist {
		return 0, err
	}
	first := seq - seq%revisionBlock
	block, loaded := known.blocks[first]
	if !loaded {
		block = map[uint64][]uint64{}
		for pair, err := range kv.Scan(r.index, kv.Range{From: revisionsKey(first), To: revisionsKey(first + revisionBlock)}) {
			if err != nil {
				return 0, err
			}
			target, rest := pair.Key[1:].CutUint()
			block[target] = append(block[target], sinceIn(rest))
		}
		known.blocks[first] = block
	}
	for _, candidate := range block[seq] {
		if candidate <= r.Seq {
			latest = candidate
		}
	}
	return latest, nil
}

// Event returns an event as its revisions have it at the reader's point. It keeps its own
// seq, id and times. One that is withdrawn has no kind and no body.
func (r *Reader) Event(seq uint64) (ledger.Event, error) {
	latest, err := r.Revision(seq)
	if err != nil {
		return ledger.Event{}, err
	}
	return revised(r.event, seq, latest)
}

// Headers is [Reader.Event] for a caller that needs no body, and is faster.
func (r *Reader) Headers(seq uint64) (ledger.Event, error) {
	if latest, err := r.Revision(seq); err != nil || latest != 0 {
		return r.Event(seq)
	}
	return r.view.Event(seq, ledger.Headers)
}

// Body returns an event's body, as [Reader.Event] has it.
func (r *Reader) Body(seq uint64) (rawjson.Value, error) {
	e, err := r.Event(seq)
	return rawjson.Value(e.Body), err
}

// revised applies the revision at latest, unless that is 0.
func revised(event func(uint64) (ledger.Event, error), seq, latest uint64) (ledger.Event, error) {
	e, err := event(seq)
	if err != nil || latest == 0 {
		return e, err
	}
	by, err := event(latest)
	kind, body, _ := revision.Read(rawjson.Value(by.Body))
	if by.Erased {
		kind = e.Kind
	}
	e.Kind, e.Agent, e.Session, e.Body, e.Erased = kind, by.Agent, by.Session, []byte(body), by.Erased
	return e, err
}

// revise ends the step of a revision's target, and begins the right one. A revision that
// is malformed changes nothing, since restore takes any event whose chain is whole.
func (b *builder) revise(by *ledger.Event) error {
	target := revision.Target(by.Seq, by.Kind, by.Subject)
	kind, body, valid := revision.Read(rawjson.Value(by.Body))
	if target == 0 || !valid {
		return nil
	}
	earlier := kv.Prefix(revisionsKey(target))
	earlier.Reverse = true
	pair, found, err := kv.First(b.Writer, earlier)
	if err != nil {
		return err
	}
	var previous uint64
	if found {
		previous = sinceIn(pair.Key[len(earlier.From):])
	}
	original, err := b.event(target)
	if err != nil || !revision.Revisable(original.Kind) {
		return err
	}
	if err := b.withdraw(target, previous); err != nil {
		return err
	}
	b.Set(revisionsKey(target).Uint(by.Seq), []byte{})
	if kind == "" {
		return nil
	}
	right := original
	right.Kind, right.Agent, right.Session, right.Body, right.Erased = kind, by.Agent, by.Session, []byte(body), by.Erased
	if by.Erased {
		right.Body = by.Body // It is what the erase event keeps, which has the call's id.
	}
	return b.addStep(&right, by.Seq)
}

// withdraw ends an event's step, which the revision at previous made, unless that is 0.
func (b *builder) withdraw(seq, previous uint64) error {
	e, err := revised(b.event, seq, previous)
	if err != nil {
		return err
	}
	s, err := b.entry(e.Agent, e.Session)
	if err != nil {
		return err
	}
	step, err := b.latest(s, Position{e.ValidFrom.UnixMicro(), seq})
	// The previous revision may have withdrawn it already.
	if err != nil || step == nil || step.Version() < previous {
		return err
	}
	if step.until == 0 {
		err = b.end(s, step)
	}
	if err != nil || !s.live {
		return err
	}
	return b.forgetSighting(s, step, rawjson.Value(e.Body))
}
