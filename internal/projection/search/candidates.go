package search

import (
	"errors"
	"iter"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// indexedThrough returns the end of the last segment that lies wholly at or before head.
func indexedThrough(stored kv.Reader, head uint64) (uint64, error) {
	ends := kv.Tag(familyEnds)
	pair, found, err := kv.First(stored, kv.Range{From: ends, To: ends.Uint(head).Next(), Reverse: true})
	if !found {
		return 0, err
	}
	seq, _ := pair.Key[len(ends):].CutUint()
	return seq, nil
}

// segment is one that is being asked for a query's words.
type segment struct {
	stored kv.Reader
	name   trail.Position
	// The scan that found the segment gave the value of its key in one family.
	family kv.Key
	value  []byte
}

// segments yields those that may meet the needs, and have an event at or after a time. The
// latest comes first.
func segments(stored kv.Reader, needs []need, times table.Span) iter.Seq2[*segment, error] {
	// A segment that lacks the shard of a word that has no parts can't have the word.
	family := kv.Tag(familyBlocks)
	if len(needs) > 0 && needs[0].parts == nil {
		family = shardKey(needs[0].whole.first.shard())
	}
	return func(yield func(*segment, error) bool) {
		s := &segment{stored: stored, family: family}
		for pair, err := range kv.Scan(stored, kv.Range{From: family.Int(times.First), To: family.End(), Reverse: true}) {
			if err != nil {
				yield(nil, err)
				return
			}
			latest, rest := pair.Key[len(family):].CutInt()
			last, _ := rest.CutUint()
			s.name, s.value = trail.Position{Time: latest, Seq: last}, pair.Value
			if !yield(s, nil) {
				return
			}
		}
	}
}

func (s *segment) get(family kv.Key) ([]byte, error) {
	if string(family) == string(s.family) {
		return s.value, nil
	}
	return kv.Get(s.stored, segmentKey(family, s.name))
}

// withAll returns the events that have a term from each range.
func (s *segment) withAll(ranges ...termRange) (set eventSet, err error) {
	for i, wanted := range ranges {
		postings, err := s.get(shardKey(wanted.first.shard()))
		if err != nil {
			return nil, err
		}
		having, err := eventsIn(postings, wanted)
		if i > 0 {
			having = intersect(set, having)
		}
		if err != nil || having == nil {
			return nil, err
		}
		set = having
	}
	return set, nil
}

// candidates returns the events that meet all the needs.
func (s *segment) candidates(needs []need) ([]block, error) {
	var set eventSet
	for i, n := range needs {
		whole, wholeErr := s.withAll(n.whole)
		inParts, partsErr := s.withAll(n.parts...)
		having := union(whole, inParts)
		if i > 0 {
			having = intersect(set, having)
		}
		if err := errors.Join(wholeErr, partsErr); err != nil || having == nil {
			return nil, err
		}
		set = having
	}
	stored, err := s.get(kv.Tag(familyBlocks))
	if err != nil {
		return nil, err
	}
	return readBlocks(stored, set, s.name.Seq)
}
