package search

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// posting says that an event has a term. The term is in its upper half, and the offset in its lower.
type posting uint64

func (p posting) term() term     { return term(p >> 32) }
func (p posting) offset() uint64 { return uint64(uint32(p)) }

// builder collects one segment at a time.
type builder struct {
	first, count uint64
	// times has those of each block.
	times []table.Span
	// postings is in order of offset until it is sorted. It may have one twice.
	postings, spare []posting
	// recent has some of the postings, each plus 1. It keeps most repeats out.
	recent       [1 << 12]posting
	text, folded []byte
	terms        []term
}

var builders = sync.Pool{New: func() any { return new(builder) }}

// reset begins a segment at a seq.
func (b *builder) reset(first uint64) {
	b.first, b.count, b.times, b.postings = first, 0, b.times[:0], b.postings[:0]
	clear(b.recent[:])
}

// add takes the next event.
func (b *builder) add(at int64, kind string, body rawjson.Value) {
	if b.count%blockEvents == 0 {
		b.times = append(b.times, table.Span{First: at, Last: at})
	}
	times := &b.times[len(b.times)-1]
	times.First, times.Last = min(times.First, at), max(times.Last, at)
	b.text = appendText(b.text[:0], kind, body)
	b.folded = fold(b.folded, b.text)
	b.terms = appendTerms(b.terms[:0], b.text, b.folded)
	// Whether a term repeats can't be predicted, so each is written, and only the count depends on it.
	n := len(b.postings)
	postings := slices.Grow(b.postings, len(b.terms))[:n+len(b.terms)]
	for _, t := range b.terms {
		p, slot := posting(t)<<32|posting(b.count), &b.recent[t%term(len(b.recent))]
		postings[n] = p
		if *slot != p+1 {
			n++
		}
		*slot = p + 1
	}
	b.postings = postings[:n]
	b.count++
}

// sort orders the postings by term, and keeps each term's in order. A radix sort does that
// in three passes, where a comparison sort would take longer than the rest of indexing.
func (b *builder) sort() {
	const (
		digitBits = termBits / 3
		digits    = 1 << digitBits
	)
	var places [3][digits]uint32
	for _, p := range b.postings {
		t := p.term()
		places[0][t%digits]++
		places[1][t>>digitBits%digits]++
		places[2][t>>(2*digitBits)%digits]++
	}
	from, to := b.postings, slices.Grow(b.spare[:0], len(b.postings))[:len(b.postings)]
	for pass := range places {
		next, total := &places[pass], uint32(0)
		for digit, count := range next {
			next[digit], total = total, total+count
		}
		for _, p := range from {
			digit := p.term() >> (pass * digitBits) % digits
			to[next[digit]] = p
			next[digit]++
		}
		from, to = to, from
	}
	b.postings, b.spare = from, to
}

// write stores the segment.
func (b *builder) write(w *index.Writer) {
	name := trail.Position{Time: b.times[0].Last, Seq: b.first + b.count - 1}
	blocks := binenc.Writer{}.Uint(b.first)
	for _, times := range b.times {
		name.Time = max(name.Time, times.Last)
		blocks = binary.LittleEndian.AppendUint64(blocks, uint64(times.First))
		blocks = binary.LittleEndian.AppendUint64(blocks, uint64(times.Last))
	}
	w.Set(kv.Tag(familyEnds).Uint(name.Seq), []byte{})
	w.Set(segmentKey(kv.Tag(familyBlocks), name), blocks)
	b.sort()
	var value, list binenc.Writer
	for rest := slices.Compact(b.postings); len(rest) > 0; {
		shard := rest[0].term().shard()
		value = value[:0]
		for previous := term(0); len(rest) > 0 && rest[0].term().shard() == shard; {
			t := rest[0].term()
			list, rest = appendOffsets(list[:0], rest)
			value, previous = value.Uint(uint64(t-previous)).Bytes(list), t
		}
		w.Set(segmentKey(shardKey(shard), name), slices.Clone(value))
	}
}

// appendOffsets takes the postings of the first term, and returns the rest.
func appendOffsets(list binenc.Writer, postings []posting) (binenc.Writer, []posting) {
	t, previous := postings[0].term(), uint64(0)
	for ; len(postings) > 0 && postings[0].term() == t; postings = postings[1:] {
		list, previous = list.Uint(postings[0].offset()-previous), postings[0].offset()
	}
	return list, postings
}
