package search

import (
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

// withAll narrows a set to the blocks that have a term from each range.
func (s *segment) withAll(set blockSet, ranges ...termRange) (blockSet, error) {
	for i := 0; i < len(ranges) && set != 0; i++ {
		postings, err := s.get(shardKey(ranges[i].first.shard()))
		if err != nil {
			return 0, err
		}
		having, err := blocksIn(postings, ranges[i])
		if err != nil {
			return 0, err
		}
		set &= having
	}
	return set, nil
}

// candidates returns the blocks that meet all the needs.
func (s *segment) candidates(needs []need) (found []block, err error) {
	set := allBlocks
	for _, n := range needs {
		var whole, inParts blockSet
		whole, err = s.withAll(set, n.whole)
		if err == nil && n.parts != nil {
			inParts, err = s.withAll(set&^whole, n.parts...)
		}
		set = whole | inParts
		if err != nil || set == 0 {
			return nil, err
		}
	}
	stored, err := s.get(kv.Tag(familyBlocks))
	if err != nil {
		return nil, err
	}
	blocks, err := readBlocks(stored)
	for i, b := range blocks {
		if set&(1<<i) != 0 {
			found = append(found, b)
		}
	}
	return found, err
}
