package index

import (
	"iter"
	"slices"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// Posting is one entry of a posting list.
type Posting struct {
	Seq  uint64
	Note int64
}

// AppendPostings decodes one stored list, whose key is its term and last seq.
func AppendPostings(dst []Posting, value []byte) ([]Posting, error) {
	r := binenc.NewReader(value)
	for seq := uint64(0); r.More(); {
		seq += r.Uint()
		dst = append(dst, Posting{Seq: seq, Note: r.Int()})
	}
	return dst, r.Err()
}

// Seqs yields the seqs from first to last that were posted under term.
func Seqs(reader kv.Reader, term kv.Key, first, last uint64, reverse bool) iter.Seq2[uint64, error] {
	return func(yield func(uint64, error) bool) {
		lists := kv.Range{From: term.Uint(first), To: term.End(), Reverse: reverse}
		if reverse {
			// The list that holds last is keyed by a seq at or after it.
			top, found, err := kv.First(reader, kv.Range{From: term.Uint(last), To: term.End()})
			if err != nil {
				yield(0, err)
				return
			}
			if found {
				lists.To = top.Key.Next()
			}
		}
		var postings []Posting
		for pair, err := range kv.Scan(reader, lists) {
			if err == nil {
				postings, err = AppendPostings(postings[:0], pair.Value)
			}
			if err != nil {
				yield(0, err)
				return
			}
			if reverse {
				slices.Reverse(postings)
			}
			for _, p := range postings {
				if p.Seq > last && !reverse || first <= p.Seq && p.Seq <= last && !yield(p.Seq, nil) {
					return
				}
			}
		}
	}
}
