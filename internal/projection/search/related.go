package search

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"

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

// settledTogether is the widest range of seqs over which segments share a look-up of roles.
const settledTogether = 1 << 15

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
	q := &Query{}
	for _, word := range words {
		if c, hasWords := chunkOf(word); hasWords {
			q.phrases = append(q.phrases, phrase{c})
		}
	}
	if len(q.phrases) == 0 {
		return nil, nil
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
	// The kernel's other events have no text, so only in the tail could they cost a read.
	roles, err := rolesOf(f.view, agent, indexed+1, f.reader.Seq, kind.Fact, kind.Turn, kind.Influence, kind.Narrative, kind.CogState)
	for i, r := range roles {
		if r != leftOut {
			seqs = append(seqs, indexed+1+uint64(i))
		}
	}
	return seqs, err
}

// gather returns the agent's candidates, from the latest segment back. Segments may be small,
// so those that lie close together have their roles looked up at once.
func (f *finder) gather(stored kv.Reader, indexed uint64, agent string) (gathered []candidate, err error) {
	var (
		pending     []candidate
		first, last uint64
	)
	settle := func() error {
		if len(pending) == 0 {
			return nil
		}
		// A turn's input is told by the event two after it.
		roles, err := rolesOf(f.view, agent, first, last+2, kind.Fact)
		for _, c := range pending {
			if roles != nil && roles[c.seq-first] != leftOut {
				gathered = append(gathered, candidate{c.seq, c.words, roles[c.seq-first]})
			}
		}
		pending = pending[:0]
		return err
	}
	for s, err := range segments(stored, nil, table.Always) {
		if err != nil || len(gathered) >= maxGathered {
			return gathered, err
		}
		if s.name.Seq > indexed {
			continue
		}
		found, err := s.withPhrases(f.phrases, len(f.phrases)-f.mayLack)
		if err != nil {
			return nil, err
		} else if len(found) == 0 {
			continue
		}
		low, high := found[len(found)-1].seq, found[0].seq
		if max(last, high)-min(first, low) > settledTogether {
			if err := settle(); err != nil {
				return nil, err
			}
		}
		if len(pending) == 0 {
			first, last = low, high
		}
		pending, first, last = append(pending, found...), min(first, low), max(last, high)
	}
	err = settle()
	return gathered, err
}

// withPhrases returns a segment's events that may have at least so many of the phrases, the
// last first. The segment was found by its blocks, whose value starts with its first seq.
func (s *segment) withPhrases(phrases []phrase, least int) (found []candidate, err error) {
	value := binenc.NewReader(s.value)
	first := value.Uint()
	counts := make([]uint16, s.name.Seq+1-first)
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
	for i, count := range slices.Backward(counts) {
		if int(count) >= least {
			found = append(found, candidate{seq: first + uint64(i), words: int(count)})
		}
	}
	return found, nil
}

// rolesOf returns the role of each event from first to last, or nil if none is the agent's.
// It reads only the index of headers.
func rolesOf(view *ledger.View, agent string, first, last uint64, unwantedKinds ...string) (roles []role, err error) {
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
	each(headers.Kind, unwantedKinds, func(offset uint64) { roles[offset] = leftOut })
	// A turn that has an input starts with that observation, the turn event and a memory.
	each(headers.Kind, []string{kind.Memory}, func(offset uint64) {
		roles[offset] = leftOut
		if offset >= 2 {
			roles[offset-2] = leftOut
		}
	})
	return roles, err
}
