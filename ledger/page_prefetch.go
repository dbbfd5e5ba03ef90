package ledger

import (
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/sys/parallel"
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
	// Other cores decode each page while this one reads the next.
	var (
		decoders = parallel.NewCrew(len(seqs))
		given    = map[*page]bool{}
		size     uint64
	)
	for n < len(seqs) && size < prefetchBytes {
		p := v.pageOfRun(seqs[n:])
		if p == nil {
			n++
			break
		}
		var wanted []int
		for ; n < len(seqs) && p.first <= seqs[n] && seqs[n] <= p.last; n++ {
			if !given[p] && !p.has(seqs[n], detail) {
				wanted = append(wanted, int(seqs[n]-p.first))
			}
		}
		if wanted == nil {
			continue
		}
		size, given[p] = size+p.weight(detail), true
		decoders.Do(func() {
			if detail == Bodies {
				_ = p.pickBodies(wanted)
			} else {
				_ = p.decode(detail)
			}
		})
	}
	decoders.Finish()
	v.weight += size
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
		_ = v.load(kv.Range{From: pageKey(first), To: pageKey(last)}, maxReadAhead)
		// The next fetch must not take this for a scan, and read beyond the run.
		v.readAhead, v.fetchedLast = 0, 0
	}
	p, _ := v.page(first)
	return p
}
