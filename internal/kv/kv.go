// Package kv is the ordered key-value reading that the ledger offers to
// projections, the same whether the store is in this process or another.
package kv

import (
	"bytes"
	"iter"
	"slices"
)

// Pair is a key and its value. Both belong to whoever received them.
type Pair struct {
	Key   Key
	Value []byte
}

// Range is the keys from From up to but not including To. A nil To is no bound.
type Range struct {
	From, To Key
	Reverse  bool
}

// Prefix returns the range of all keys that start with k.
func Prefix(k Key) Range { return Range{From: k, To: k.End()} }

// Reader reads a keyspace a page at a time, and holds nothing between calls.
type Reader interface {
	// Read returns at most limit pairs from the start of r, or from its end in
	// reverse. more is false if r has no others; if true, pairs isn't empty.
	Read(r Range, limit int) (pairs []Pair, more bool, err error)
}

// Pages start small, since many scans stop early, and grow for those that don't.
const (
	firstPage = 16
	lastPage  = 4096
)

// Scan yields every pair in r. An error is the last thing that it yields.
func Scan(reader Reader, r Range) iter.Seq2[Pair, error] {
	return func(yield func(Pair, error) bool) {
		for r, limit := r, firstPage; ; limit = min(limit*4, lastPage) {
			pairs, more, err := reader.Read(r, limit)
			if err != nil {
				yield(Pair{}, err)
				return
			}
			for _, pair := range pairs {
				if !yield(pair, nil) {
					return
				}
			}
			if !more {
				return
			}
			if last := pairs[len(pairs)-1].Key; r.Reverse {
				r.To = last
			} else {
				r.From = last.Next()
			}
		}
	}
}

// First returns the first pair of r, or its last in reverse. It costs one seek.
func First(reader Reader, r Range) (pair Pair, found bool, err error) {
	pairs, _, err := reader.Read(r, 1)
	if err != nil || len(pairs) == 0 {
		return Pair{}, false, err
	}
	return pairs[0], true, nil
}

// Get returns the value of key, or nil if there is none.
func Get(reader Reader, key Key) ([]byte, error) {
	pair, _, err := First(reader, Range{From: key, To: key.Next()})
	return pair.Value, err
}

// Sorted is a Reader over pairs in memory, which are in key order.
type Sorted []Pair

// Read implements Reader.
func (s Sorted) Read(r Range, limit int) (pairs []Pair, more bool, err error) {
	if r.To != nil {
		s = s[:s.search(r.To)]
	}
	s = s[s.search(r.From):]
	n := min(limit, len(s))
	if !r.Reverse {
		return slices.Clone(s[:n]), n < len(s), nil
	}
	pairs = slices.Clone(s[len(s)-n:])
	slices.Reverse(pairs)
	return pairs, n < len(s), nil
}

func (s Sorted) search(key Key) int {
	i, _ := slices.BinarySearchFunc(s, key, func(p Pair, key Key) int { return bytes.Compare(p.Key, key) })
	return i
}
