package ledger

import (
	"fmt"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
)

// The Merkle tree is RFC 6962's, over the events' hashes. Its index keeps only the
// root of each tile of 256 events: what is below is read from the log, and what is
// above is worked out.
const (
	tileLevel = 8
	tileSize  = 1 << tileLevel
)

// treeIndex is no part of an append. It catches up when the tree is wanted.
//
//	u64 n     the root of the events 256n + 1 to 256n + 256
func treeIndex() indexer {
	return indexer{Name: "tree", Version: 1, Index: func(e *Event, w *index.Writer) error {
		if e.Seq%tileSize != 0 {
			return nil
		}
		base, _ := w.Store.(*runBase)
		var tile frontier
		for seq := e.Seq - tileSize + 1; seq <= e.Seq; seq++ {
			leaf, err := base.event(seq, Whole)
			if err != nil {
				return err
			}
			tile.add(leaf.Hash)
		}
		root := tile.root()
		w.Set(kv.Key(nil).Uint(e.Seq/tileSize-1), root[:])
		return nil
	}}
}

// frontier is a tree that grows a leaf at a time, of which it keeps only the roots
// of the complete subtrees, the largest first.
type frontier struct {
	size  uint64
	roots []tlog.Hash
}

func (f *frontier) add(leaf Hash) {
	node := tlog.Hash(leaf)
	for range bits.TrailingZeros64(^f.size) {
		last := len(f.roots) - 1
		node, f.roots = tlog.NodeHash(f.roots[last], node), f.roots[:last]
	}
	f.size, f.roots = f.size+1, append(f.roots, node)
}

// root needs at least one leaf.
func (f *frontier) root() Hash {
	root := f.roots[len(f.roots)-1]
	for i := len(f.roots) - 2; i >= 0; i-- {
		root = tlog.NodeHash(f.roots[i], root)
	}
	return Hash(root)
}

// subtree returns the root of the nth complete subtree of that level.
func (v *View) subtree(level int, n uint64) (Hash, error) {
	var tree frontier
	if level < tileLevel {
		for seq := n<<level + 1; seq <= (n+1)<<level; seq++ {
			e, err := v.event(seq, Whole)
			if err != nil {
				return Hash{}, err
			}
			tree.add(e.Hash)
		}
		return tree.root(), nil
	}
	tiles, err := v.Index(treeIndex())
	if err != nil {
		return Hash{}, err
	}
	level -= tileLevel
	for pair, err := range kv.Scan(tiles, kv.Range{From: kv.Key(nil).Uint(n << level), To: kv.Key(nil).Uint((n + 1) << level)}) {
		if err != nil {
			return Hash{}, err
		} else if len(pair.Value) == len(Hash{}) {
			tree.add(Hash(pair.Value))
		}
	}
	if tree.size != 1<<level {
		return Hash{}, differs(treeIndex(), "it lacks a tile")
	}
	return tree.root(), nil
}

// hashes is the view's tree as package tlog reads it.
func (v *View) hashes() tlog.HashReader {
	return tlog.HashReaderFunc(func(indexes []int64) ([]tlog.Hash, error) {
		hashes := make([]tlog.Hash, len(indexes))
		for i, stored := range indexes {
			level, n := tlog.SplitStoredHashIndex(stored)
			hash, err := v.subtree(level, uint64(n))
			if err != nil {
				return nil, err
			}
			hashes[i] = tlog.Hash(hash)
		}
		return hashes, nil
	})
}

// frontier returns the tree of the view's events, ready to grow.
func (v *View) frontier() (f frontier, err error) {
	for level := bits.Len64(v.tip.Seq) - 1; level >= 0 && err == nil; level-- {
		if v.tip.Seq&(1<<level) != 0 {
			var root Hash
			root, err = v.subtree(level, f.size>>level)
			f.size, f.roots = f.size+1<<level, append(f.roots, tlog.Hash(root))
		}
	}
	return f, err
}

// Root returns the root of the Merkle tree of the first size events. The first call
// on a store reads its log; later ones read what is new, and a few hundred events.
func (v *View) Root(size uint64) (Hash, error) {
	if size > v.tip.Seq {
		return Hash{}, fmt.Errorf("there is no seq %d: the head is %d", size, v.tip.Seq)
	}
	root, err := tlog.TreeHash(int64(size), v.hashes())
	return Hash(root), err
}
