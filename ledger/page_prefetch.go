package ledger

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/sys/parallel"
)

const (
	// A Prefetch begins no more shares once it has decoded prefetchBytes, and one share
	// ends early at half of that.
	prefetchBytes = viewCacheBytes / 2
	// The work of a share is counted in the events that it reads past. Two shares may
	// both decode the page where they meet, so none is much shorter than a few pages.
	leastShareWork = 256
	mostShareWork  = 4096
	// pageWork is about how many events a page has. No gap between two seqs costs more.
	pageWork = 64
)

// pickedEvent is an event that was decoded without the rest of its page.
type pickedEvent struct {
	*Event
	detail Detail
}

// Prefetch decodes, on all cores, events that are about to be read in that order. It is
// only a hint: no answer depends on it, and whatever goes wrong is left for the read
// to report. It returns how many of seqs it has dealt with, at least one if there are any.
func (v *View) Prefetch(seqs []uint64, detail Detail) (n int) {
	if v.excerpted != nil {
		return len(seqs)
	}
	detail = min(max(detail, Headers), Whole)
	if v.weight > viewCacheBytes-prefetchBytes {
		v.forget()
	}
	isMissing := func(seq uint64) bool { return seq > 0 && seq <= v.tip.Seq && v.ready(seq, detail) == nil }
	missing := slices.DeleteFunc(slices.Clone(seqs), func(seq uint64) bool { return !isMissing(seq) })
	var (
		shares = shareOut(missing)
		picked = make([][]Event, len(shares))
		weight atomic.Uint64
	)
	_ = parallel.Each(len(shares), 1, func(i int) error {
		if weight.Load() < prefetchBytes {
			picked[i] = v.pickShare(shares[i], detail)
			weight.Add(weightOf(picked[i]))
		}
		return nil
	})
	v.weight += weight.Load()
	if v.picked == nil {
		v.picked = make(map[uint64]pickedEvent, len(missing))
	}
	for _, events := range picked {
		for i := range events {
			v.picked[events[i].Seq] = pickedEvent{&events[i], detail}
		}
	}
	if first := slices.IndexFunc(seqs, isMissing); first >= 0 {
		return max(first, 1)
	}
	return len(seqs)
}

// shareOut splits seqs into runs of about equal work, two for each core if there is enough.
func shareOut(seqs []uint64) (shares [][]uint64) {
	workOf := func(i int) uint64 {
		if i == 0 {
			return pageWork
		}
		return min(max(seqs[i], seqs[i-1])-min(seqs[i], seqs[i-1]), pageWork)
	}
	var total uint64
	for i := range seqs {
		total += workOf(i)
	}
	var (
		perShare = min(max(total/uint64(2*runtime.GOMAXPROCS(0))+1, leastShareWork), mostShareWork)
		start    int
		work     uint64
	)
	for i := range seqs {
		work += workOf(i)
		if work >= perShare || i == len(seqs)-1 {
			shares = append(shares, seqs[start:i+1])
			start, work = i+1, 0
		}
	}
	return shares
}

// pickShare returns the events that have those seqs, up to the first that can't be read.
// It changes nothing in the view, so several may run at once.
func (v *View) pickShare(seqs []uint64, detail Detail) []Event {
	var (
		events = make([]Event, 0, len(seqs))
		weight uint64
	)
	visit := func(stored kv.Pair) (next uint64) {
		p, err := openPage(stored)
		if err != nil {
			return 0
		}
		n := 0
		for n < len(seqs) && p.first <= seqs[n] && seqs[n] <= p.last {
			n++
		}
		more, err := p.pick(events, seqs[:n], detail)
		if err != nil {
			return 0
		}
		weight += weightOf(more[len(events):])
		events, seqs = more, seqs[n:]
		if n == 0 || len(seqs) == 0 || weight >= prefetchBytes/2 {
			return 0
		}
		return seqs[0]
	}
	if v.lend != nil && v.lend(seqs[0], visit) {
		return events
	}
	// Each read is a request to another process, so it takes all the pages of a run of seqs.
	for next := seqs[0]; next != 0; {
		pages, _, err := v.log.Read(kv.Range{From: pageKey(next)}, pagesInRun(seqs))
		if err != nil || len(pages) == 0 {
			break
		}
		for _, stored := range pages {
			if last, _ := stored.Key.CutUint(); last >= next {
				wanted := next
				next = visit(stored)
				if next < wanted {
					break
				}
			}
		}
	}
	return events
}

// pageVisitor is shown a page, which it must not keep. It returns a seq whose page it
// wants next, or 0.
type pageVisitor func(stored kv.Pair) (next uint64)

// lendPages shows visit the page that has the seq first, and then those that it asks for,
// without copying them. It stops at any error. If another process has the store, it does
// nothing and returns false.
func (l *Ledger) lendPages(ctx context.Context, first uint64, visit pageVisitor) bool {
	b, err := l.current(ctx, nil)
	o, isLocal := b.(*owner)
	if err != nil || !isLocal || o.borrowedLog != nil {
		return false
	}
	prefix := space{}.prefix()
	_ = o.engine.Lend(kv.Prefix(prefix), prefix.Bytes(pageKey(first)), func(stored kv.Pair) kv.Key {
		next := visit(kv.Pair{Key: stored.Key[len(prefix):], Value: stored.Value})
		if next == 0 {
			return nil
		}
		return prefix.Bytes(pageKey(next))
	})
	return true
}

// pagesInRun guesses how many pages hold the first of seqs and those that follow it closely.
func pagesInRun(seqs []uint64) int {
	last := seqs[0]
	for _, seq := range seqs[1:] {
		if seq-last > pageWork/2 {
			break
		}
		last = seq
	}
	return int((last-seqs[0])/(pageWork/2)) + 1
}

func weightOf(events []Event) (bytes uint64) {
	for i := range events {
		bytes += 2*eventOverhead + uint64(len(events[i].Body))
	}
	return bytes
}
