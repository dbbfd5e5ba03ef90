package search

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// These bound the work of Related. It takes no further segment once it has maxGathered
// candidates. Of those it reads the best prompts and messages, and the best of the rest.
const (
	maxGathered = 4096
	readSaid    = 16
	readOther   = 4
)

// role is what an event is to Related.
type role uint8

const (
	leftOut role = iota
	said
	other
)

// candidate is an event that the index says has so many of the words.
type candidate struct {
	seq   uint64
	words int
	role  role
}

// Related returns some of an agent's events that have at least so many of the words, the
// latest first. A word may end with *. The index picks those with the most words. Facts and
// the kernel's turns are left out, since each has an index that knows which still count.
func Related(view *ledger.View, agent string, words []string, least int) (hits []Hit, err error) {
	q, err := parseWords(strings.Join(words, " "))
	if err != nil {
		return nil, nil // No word has a letter or a digit, so no event has one of them.
	}
	reader, err := trail.Open(view, view.Head().Seq, when.Max)
	if err != nil {
		return nil, err
	}
	f := &finder{view: view, matcher: matcher{Query: q, mayLack: max(len(q.phrases)-least, 0)}}
	f.scope = scope{
		reader: reader, times: table.Always,
		allows: func(e *ledger.Event) bool { return e.Agent == agent }, onBlock: func(int64) error { return nil },
	}
	f.yield = func(hit Hit, _ error) bool {
		hits = append(hits, hit)
		return true
	}
	seqs, err := f.promising(agent)
	if err != nil {
		return nil, err
	}
	for _, seq := range seqs {
		f.addBlock(block{seq, 1, table.Always})
	}
	err = f.readAfter(trail.Start)
	return hits, err
}

// promising returns the agent's events that are worth reading: the best that the segments
// have, and those of the tail.
func (f *finder) promising(agent string) (seqs []uint64, err error) {
	stored, err := f.view.Index(indexer())
	if err != nil {
		return nil, err
	}
	indexed, err := indexedThrough(stored, f.reader.Seq)
	if err != nil {
		return nil, err
	}
	gathered, err := f.gather(stored, indexed, agent)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(gathered, func(a, b candidate) int { return cmp.Compare(b.words, a.words) })
	room := map[role]int{said: readSaid, other: readOther}
	for _, c := range gathered {
		if room[c.role] > 0 {
			room[c.role]--
			seqs = append(seqs, c.seq)
		}
	}
	roles, err := rolesOf(f.view, agent, indexed+1, f.reader.Seq)
	for i, r := range roles {
		if r != leftOut {
			seqs = append(seqs, indexed+1+uint64(i))
		}
	}
	return seqs, err
}

// gather returns the agent's candidates, from the latest segment back.
func (f *finder) gather(stored kv.Reader, indexed uint64, agent string) (gathered []candidate, err error) {
	for s, err := range segments(stored, nil, table.Always) {
		if err != nil || len(gathered) >= maxGathered {
			return gathered, err
		}
		if s.name.Seq > indexed {
			continue
		}
		blocks := binenc.NewReader(s.value)
		first := blocks.Uint()
		roles, err := rolesOf(f.view, agent, first, s.name.Seq)
		if err != nil {
			return nil, err
		} else if roles == nil {
			continue
		}
		counts, err := s.countPhrases(f.phrases, first)
		if err != nil {
			return nil, err
		}
		for i, count := range slices.Backward(counts) {
			if roles[i] != leftOut && count >= len(f.phrases)-f.mayLack {
				gathered = append(gathered, candidate{first + uint64(i), count, roles[i]})
			}
		}
	}
	return gathered, nil
}

// countPhrases returns how many of the phrases each of a segment's events may have.
func (s *segment) countPhrases(phrases []phrase, first uint64) ([]int, error) {
	counts := make([]int, s.name.Seq+1-first)
	for _, p := range phrases {
		blocks, err := s.candidates((&Query{phrases: []phrase{p}}).needs())
		if err != nil {
			return nil, err
		}
		for _, b := range blocks {
			for events := b.events; events != 0; events &= events - 1 {
				counts[b.first-first+uint64(bits.TrailingZeros64(events))]++
			}
		}
	}
	return counts, nil
}

// rolesOf returns the role of each event from first to last, or nil if none is the agent's.
// It reads only the index of headers.
func rolesOf(view *ledger.View, agent string, first, last uint64) (roles []role, err error) {
	each := func(field headers.Field, values []string, visit func(offset uint64)) {
		for seq, scanErr := range headers.With(view, field, values, headers.Span{First: first, Last: last}) {
			if scanErr != nil {
				err = errors.Join(err, scanErr)
				return
			}
			visit(seq - first)
		}
	}
	each(headers.Agent, []string{agent}, func(offset uint64) {
		if roles == nil {
			roles = make([]role, last+1-first)
		}
		roles[offset] = other
	})
	if roles == nil {
		return nil, err
	}
	each(headers.Kind, []string{kind.Observation, kind.Message}, func(offset uint64) {
		if roles[offset] != leftOut {
			roles[offset] = said
		}
	})
	each(headers.Kind, []string{kind.Fact, kind.Turn, kind.Influence, kind.Narrative, kind.CogState}, func(offset uint64) { roles[offset] = leftOut })
	// A turn that has an input starts with that observation, the turn event and a memory.
	each(headers.Kind, []string{kind.Memory}, func(offset uint64) {
		roles[offset] = leftOut
		if offset >= 2 {
			roles[offset-2] = leftOut
		}
	})
	return roles, err
}
