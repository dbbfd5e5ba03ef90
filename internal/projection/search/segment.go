package search

import (
	"slices"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// The values of a segment's keys. An event's offset is its seq less the segment's first.
//
//	blocks   = first seq ‖ (earliest time[8] ‖ latest time[8]) for each block
//	postings = (Δterm ‖ size ‖ Δoffset for each of its events) for each term, in order
//
// Times are of fixed size, so that a search reads only those that it needs. All else is varints.
const (
	blockEvents = 64
	timesSize   = 16

	// A shard has the terms with the same first bits. A prefix's range lies within one.
	shardBits = 10
)

// block is some of 64 consecutive events, and the span of the valid times of all 64.
type block struct {
	first uint64
	// events has a bit for each, with that of first lowest.
	events uint64
	times  table.Span
}

// eventSet is some of a segment's events: the bits of each block. It is nil if it is empty.
type eventSet []uint64

func (s eventSet) with(offset uint64) eventSet {
	for offset/blockEvents >= uint64(len(s)) {
		s = append(s, 0)
	}
	s[offset/blockEvents] |= 1 << (offset % blockEvents)
	return s
}

// intersect and union reuse the memory of their arguments.
func intersect(a, b eventSet) eventSet {
	a = a[:min(len(a), len(b))]
	for i := range a {
		a[i] &= b[i]
	}
	if !slices.ContainsFunc(a, func(events uint64) bool { return events != 0 }) {
		return nil
	}
	return a
}

func union(a, b eventSet) eventSet {
	if len(a) < len(b) {
		a, b = b, a
	}
	for i := range b {
		a[i] |= b[i]
	}
	return a
}

func (t term) shard() uint16 { return uint16(t >> (termBits - shardBits)) }

func shardKey(shard uint16) kv.Key { return kv.Key{familyTerms, byte(shard >> 8), byte(shard)} }

// segmentKey adds a segment's name: its latest time and its last seq, which no hit in it is after.
func segmentKey(family kv.Key, name trail.Position) kv.Key {
	return family.Int(name.Time).Uint(name.Seq)
}

// eventsIn returns the events that a shard's postings give for a range of terms.
func eventsIn(postings []byte, wanted termRange) (found eventSet, err error) {
	r := binenc.NewReader(postings)
	for t := term(0); r.More() && t <= wanted.last; {
		t += term(r.Uint())
		list := r.Bytes()
		if t < wanted.first || t > wanted.last {
			continue
		}
		offsets := binenc.NewReader(list)
		for offset := uint64(0); offsets.More(); {
			offset += offsets.Uint()
			if offsets.Err() != nil || offset > maxSegment/eventWeight {
				return nil, binenc.ErrMalformed
			}
			found = found.with(offset)
		}
	}
	return found, r.Err()
}

// readBlocks returns a segment's blocks that have any of a set's events. With no set, it
// returns them whole, up to the segment's last seq.
func readBlocks(stored []byte, set eventSet, last uint64) (blocks []block, err error) {
	r := binenc.NewReader(stored)
	for i, first := 0, r.Uint(); r.More() && (set == nil || i < len(set)); i, first = i+1, first+blockEvents {
		events, times := eventsFrom(first, last), r.Fixed(timesSize)
		if set != nil {
			events = set[i]
		}
		if events != 0 && times != nil {
			span := table.Span{First: int64(firstBytes(times[:8])), Last: int64(firstBytes(times[8:]))}
			blocks = append(blocks, block{first, events, span})
		}
	}
	return blocks, r.Err()
}

// eventsFrom returns the bits of a block that begins at first, for all its events up to last.
func eventsFrom(first, last uint64) uint64 { return 1<<(last-first+1) - 1 }
