package ledger

import (
	"maps"
	"slices"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
)

// chain checks the order of events whose own hashes are known to be right. A
// store and an export go through the same one.
type chain struct {
	last tip
	// whole is the end of the last complete batch.
	whole tip
	// unexplained holds the erased events that no erase event has named yet.
	unexplained map[uint64]bool
	// anchor, if set, is a checkpoint that the chain must extend.
	anchor *anchoring
	// until, if set, is the last event that is wanted of an export, which may also
	// have events that the chain already has.
	until uint64
}

func newChain(anchor *Checkpoint) *chain {
	if anchor == nil {
		return &chain{}
	}
	return &chain{anchor: &anchoring{Checkpoint: *anchor}}
}

func (c *chain) next() uint64 { return c.last.Seq + 1 }

func (c *chain) add(e *Event) error {
	switch {
	case e.Seq != c.next():
		return broken(c.next(), "seq %d stands in its place, so an event is missing, repeated or out of order", e.Seq)
	case e.Prev != c.last.Hash:
		return broken(e.Seq, "its prev is not the hash of the event before it")
	case e.RecordTime.Before(c.last.recorded):
		return broken(e.Seq, "its record time %s is before that of the event before it", when.Format(e.RecordTime))
	case e.Erased && e.Kind == kindErase:
		return broken(e.Seq, "its body is missing, and an erase event can't be erased")
	case e.Erased:
		if c.unexplained == nil {
			c.unexplained = map[uint64]bool{}
		}
		c.unexplained[e.Seq] = true
	case e.Kind == kindErase:
		for _, target := range rawjson.Value(e.Body).Get("targets").Elements() {
			seq, _ := target.Get("seq").Int()
			delete(c.unexplained, uint64(seq))
		}
	}
	if c.last = e.tip(); !e.Continues {
		c.whole = c.last
	}
	if c.anchor != nil {
		return c.anchor.add(e)
	}
	return nil
}

func (c *chain) end() error {
	if len(c.unexplained) > 0 {
		return broken(slices.Min(slices.Collect(maps.Keys(c.unexplained))), "its body is missing, and no later erase event names it")
	}
	if c.last.Seq != c.whole.Seq {
		return broken(c.next(), "the event is missing: the log ends in the middle of an atomic batch")
	}
	if c.anchor != nil {
		return c.anchor.end()
	}
	return nil
}
