package ledger

import (
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/parallel"
)

// prefetchBytes is about how much one Prefetch decodes.
const prefetchBytes = viewCacheBytes / 4

// Prefetch decodes, on all cores, events that are about to be read in that order. It is
// only a hint: no answer depends on it, and whatever goes wrong is left for the read
// to report. It returns how many of seqs it has dealt with, at least one if there are any.
func (v *View) Prefetch(seqs []uint64, detail Detail) (n int) {
	detail = min(max(detail, Headers), Whole)
	if v.weight > viewCacheBytes-2*prefetchBytes {
		v.forget()
	}
	var (
		pages  []*page
		wanted = map[*page][]int{}
		size   uint64
		p      *page
	)
	for ; n < len(seqs); n++ {
		if p == nil || seqs[n] < p.first || seqs[n] > p.last {
			if size >= prefetchBytes {
				break
			} else if p = v.pageOfRun(seqs[n:]); p == nil {
				n++
				break
			}
		}
		if p.has(seqs[n], detail) {
			continue
		} else if wanted[p] == nil {
			pages, size = append(pages, p), size+p.weight(detail)
		}
		wanted[p] = append(wanted[p], int(seqs[n]-p.first))
	}
	v.weight += size
	_ = parallel.Each(len(pages), max(len(pages)/32, 1), func(i int) error {
		if detail == Bodies {
			return pages[i].pickBodies(wanted[pages[i]])
		}
		return pages[i].decode(detail)
	})
	return n
}

// pageOfRun returns the page of the first seq, or nil. If that must be read, so are
// those of the seqs that follow it closely.
func (v *View) pageOfRun(seqs []uint64) *page {
	const near = 32
	first, last := seqs[0], seqs[0]
	if first == 0 || first > v.tip.Seq {
		return nil
	} else if p := v.cached(first); p != nil {
		return p
	}
	for _, seq := range seqs[1:] {
		if seq-last > near {
			break
		}
		last = seq
	}
	if last > first {
		v.readAhead = maxReadAhead
		_ = v.load(kv.Range{From: pageKey(first), To: pageKey(last)})
		v.readAhead, v.fetchedLast = 0, 0
	}
	p, _ := v.page(first)
	return p
}
