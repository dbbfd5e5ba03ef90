package engine

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/sys/parallel"
)

const (
	// pageBytes ends a page of pairs early, once it holds this much.
	pageBytes = 1 << 20
	// Small pairs share memory. One of this size has its own, which needs no clearing first.
	ownMemoryFrom = 2 << 10
	// lookupShare is how many keys of a GetAll one core looks up at a time.
	lookupShare = 1024
)

// use lends out the database for one read.
func (e *Engine) use(read func(*pebble.DB) error) (err error) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if e.db == nil {
		return ErrStopped
	}
	defer func() {
		// After a failed write, Pebble believes in tables that were never written.
		if err != nil && e.fs.err() != nil {
			err = ErrStopped
		}
	}()
	defer recoverInto(&err)
	return classify(read(e.db))
}

// Read implements kv.Reader.
func (e *Engine) Read(r kv.Range, limit int) (pairs []kv.Pair, more bool, err error) {
	if r.To != nil && bytes.Compare(r.From, r.To) >= 0 {
		return nil, false, nil
	}
	// A range of one key needs no iterator, and can use the tables' filters.
	if n := len(r.From); len(r.To) == n+1 && r.To[n] == 0 && bytes.HasPrefix(r.To, r.From) {
		value, err := e.Get(r.From)
		if value == nil {
			return nil, false, err
		}
		return []kv.Pair{{Key: r.From, Value: value}}, false, err
	}
	err = e.use(func(db *pebble.DB) (err error) {
		it, err := db.NewIter(&pebble.IterOptions{LowerBound: r.From, UpperBound: r.To})
		if err != nil {
			return err
		}
		defer func() {
			// Damage further on is for the read that gets there to report.
			if err = cmp.Or(err, it.Close()); err != nil && len(pairs) > 0 {
				more, err = true, nil
			}
		}()
		first, next := it.First, it.Next
		if r.Reverse {
			first, next = it.Last, it.Prev
		}
		var arena []byte
		for size, valid := 0, first(); valid; valid = next() {
			value, err := it.ValueAndErr()
			if err != nil {
				return err
			}
			k, n := len(it.Key()), len(it.Key())+len(value)
			if n > ownMemoryFrom {
				pairs = append(pairs, kv.Pair{Key: bytes.Clone(it.Key()), Value: slices.Clip(bytes.Clone(value))})
			} else {
				if n > cap(arena) {
					arena = make([]byte, 0, max(n, min(n*(limit-len(pairs)), 32<<10)))
				}
				arena = append(append(arena, it.Key()...), value...)
				pairs = append(pairs, kv.Pair{Key: arena[:k:k], Value: arena[k:n:n]})
				arena = arena[n:]
			}
			if size += n; len(pairs) >= limit || size >= pageBytes {
				more = true
				break
			}
		}
		return nil
	})
	return pairs, more, err
}

// Lend shows visit the first pair of r at or after key, and then does the same for each
// key that visit returns, until that is nil. A pair is valid only during its visit.
func (e *Engine) Lend(r kv.Range, key kv.Key, visit func(kv.Pair) (next kv.Key)) error {
	return e.use(func(db *pebble.DB) (err error) {
		it, err := db.NewIter(&pebble.IterOptions{LowerBound: r.From, UpperBound: r.To})
		if err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, it.Close()) }()
		for key != nil && it.SeekGE(key) {
			value, err := it.ValueAndErr()
			if err != nil {
				return err
			}
			key = visit(kv.Pair{Key: it.Key(), Value: value})
		}
		return nil
	})
}

// Get returns the value of key, or nil.
func (e *Engine) Get(key kv.Key) (value []byte, err error) {
	err = e.use(func(db *pebble.DB) error {
		found, closer, err := db.Get(key)
		if errors.Is(err, pebble.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		value = append([]byte{}, found...)
		return closer.Close()
	})
	return value, err
}

// GetAll returns each key's value, or nil. It suits keys that are mostly
// absent, which the tables' Bloom filters answer.
func (e *Engine) GetAll(keys []kv.Key) ([][]byte, error) {
	values := make([][]byte, len(keys))
	order := make([]int, len(keys))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return bytes.Compare(keys[a], keys[b]) })
	shares := slices.Collect(slices.Chunk(order, lookupShare))
	return values, parallel.Each(len(shares), 1, func(share int) error {
		return e.use(func(db *pebble.DB) error {
			it, err := db.NewIter(&pebble.IterOptions{UseL6Filters: true})
			if err != nil {
				return err
			}
			for _, i := range shares[share] {
				if it.SeekPrefixGE(keys[i]) {
					values[i] = append([]byte{}, it.Value()...)
				}
				if it.Error() != nil {
					break
				}
			}
			return it.Close()
		})
	})
}
