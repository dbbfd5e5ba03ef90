package search

import (
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// The values of a segment's keys. Integers are varints.
//
//	blocks   = (first seq ‖ count − 1 ‖ earliest time ‖ latest − earliest) for each block
//	postings = (Δterm ‖ set) for each term, in order
//	set      = a byte for each block, with moreBit in all but the last; or bitmapMark ‖ u64
const (
	moreBit    = 0x80
	bitmapMark = 0x40

	maxBlocks = 64
	// A shard has the terms with the same first bits. A prefix's range lies within one.
	shardBits = 7
)

// blockSet has a bit for each block of a segment.
type blockSet uint64

const allBlocks = ^blockSet(0)

// block is consecutive events, and the span of their valid times.
type block struct {
	first, last uint64
	times       table.Span
}

func (t term) shard() byte { return byte(t >> (termBits - shardBits)) }

func shardKey(shard byte) kv.Key { return kv.Key{familyTerms, shard} }

// segmentKey adds a segment's name: its latest time and its last seq, which no hit in it is after.
func segmentKey(family kv.Key, name trail.Position) kv.Key {
	return family.Int(name.Time).Uint(name.Seq)
}

// builder collects one segment at a time.
type builder struct {
	blocks []block
	// weight is that of the last block.
	weight uint64
	terms  map[term]blockSet
	// recent has some of the last block's terms, each plus 1. It saves most look-ups in terms.
	recent       [1 << 12]term
	text, folded []byte
}

func newBuilder() *builder { return &builder{terms: map[term]blockSet{}} }

func (b *builder) add(seq uint64, at int64, weight uint64, kind string, body rawjson.Value) {
	if len(b.blocks) == 0 || b.weight >= blockWeight && len(b.blocks) < maxBlocks {
		b.blocks, b.weight = append(b.blocks, block{first: seq, times: table.Span{First: at, Last: at}}), 0
		clear(b.recent[:])
	}
	last := &b.blocks[len(b.blocks)-1]
	last.last, last.times = seq, table.Span{First: min(last.times.First, at), Last: max(last.times.Last, at)}
	b.weight += weight
	b.text = appendText(b.text[:0], kind, body)
	b.folded = fold(b.folded, b.text)
	bit := blockSet(1) << (len(b.blocks) - 1)
	eachTerm(b.text, b.folded, func(t term) {
		slot := &b.recent[t%term(len(b.recent))]
		if *slot != t+1 {
			*slot = t + 1
			b.terms[t] |= bit
		}
	})
}

// write stores the segment, and empties the builder.
func (b *builder) write(w *index.Writer) {
	name := trail.Start
	var blocks binenc.Writer
	for _, k := range b.blocks {
		name = trail.Position{Time: max(name.Time, k.times.Last), Seq: k.last}
		blocks = blocks.Uint(k.first).Uint(k.last - k.first).Int(k.times.First).Int(k.times.Last - k.times.First)
	}
	w.Set(kv.Tag(familyEnds).Uint(name.Seq), []byte{})
	w.Set(segmentKey(kv.Tag(familyBlocks), name), blocks)
	for terms := slices.Sorted(maps.Keys(b.terms)); len(terms) > 0; {
		shard, previous := terms[0].shard(), term(0)
		var postings binenc.Writer
		for ; len(terms) > 0 && terms[0].shard() == shard; terms = terms[1:] {
			postings = appendSet(postings.Uint(uint64(terms[0]-previous)), b.terms[terms[0]])
			previous = terms[0]
		}
		w.Set(segmentKey(shardKey(shard), name), postings)
	}
	b.blocks = b.blocks[:0]
	clear(b.terms)
}

func appendSet(w binenc.Writer, set blockSet) binenc.Writer {
	if bits.OnesCount64(uint64(set)) > 8 {
		return binary.LittleEndian.AppendUint64(w.Byte(bitmapMark), uint64(set))
	}
	for ; set != 0; set &= set - 1 {
		w = w.Byte(byte(bits.TrailingZeros64(uint64(set))) | moreBit)
	}
	w[len(w)-1] &^= moreBit
	return w
}

func readSet(r *binenc.Reader) (set blockSet) {
	for {
		b := r.Byte()
		if b == bitmapMark {
			return blockSet(firstBytes(r.Fixed(8)))
		}
		set |= 1 << (b &^ moreBit)
		if b&moreBit == 0 {
			return set
		}
	}
}

// blocksIn returns the blocks that a shard's postings give for a range of terms.
func blocksIn(postings []byte, wanted termRange) (found blockSet, err error) {
	r := binenc.NewReader(postings)
	for t := term(0); r.More() && t <= wanted.last; {
		t += term(r.Uint())
		set := readSet(&r)
		if wanted.first <= t && t <= wanted.last {
			found |= set
		}
	}
	return found, r.Err()
}

func readBlocks(stored []byte) (blocks []block, err error) {
	r := binenc.NewReader(stored)
	for r.More() {
		first, more, earliest, length := r.Uint(), r.Uint(), r.Int(), r.Int()
		blocks = append(blocks, block{first, first + more, table.Span{First: earliest, Last: earliest + length}})
	}
	return blocks, r.Err()
}
