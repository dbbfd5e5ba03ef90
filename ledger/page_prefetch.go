package ledger

import (
	"runtime"
	"slices"
)

// Prefetching is a pipeline. The seqs are cut into shares, which are decoded at the same
// time. A call returns as soon as the first share is ready, and the others go on while the
// caller reads it. The next call, with the rest of the seqs, finds them begun.
const (
	// shareBytes ends a share early, once it has decoded that much.
	shareBytes = viewCacheBytes / 4
	// maxShares bounds the shares in flight, and so the work that an early stop wastes.
	maxShares = 8
	// The work of a share is counted in the events that it reads past. Two shares may
	// both decode the page where they meet, so none is much shorter than a few pages.
	leastShareWork = 256
	mostShareWork  = 2048
	// pageWork is about how many events a page has. No gap between two seqs costs more.
	pageWork = 64
)

// pickedEvent is an event that was decoded without the rest of its page.
type pickedEvent struct {
	*Event
	detail Detail
}

// decoding is a share of the seqs, which one goroutine works on.
type decoding struct {
	seqs   []uint64
	detail Detail
	// events may be read once done is closed. It lacks those that the view had already.
	events []Event
	done   chan struct{}
}

// Prefetch decodes, on all cores, events that are about to be read in that order. It is
// only a hint: no answer depends on it, and whatever goes wrong is left for the read
// to report. It returns how many of seqs it has dealt with, at least one if there are any.
// Call it again with the rest, on which it works meanwhile.
func (v *View) Prefetch(seqs []uint64, detail Detail) (n int) {
	if v.excerpted != nil || len(seqs) == 0 {
		return len(seqs)
	}
	detail = min(max(detail, Headers), Whole)
	v.startShares(seqs, detail)
	first := v.shares[0]
	<-first.done
	v.keepPicked(first.events, detail)
	n = slices.IndexFunc(first.seqs, func(seq uint64) bool { return v.lacks(seq, detail) })
	if n < 0 || len(first.seqs) == 1 {
		v.shares = slices.Delete(v.shares, 0, 1)
		return len(first.seqs)
	}
	n = max(n, 1)
	v.shares[0] = v.startShare(first.seqs[n:], detail)
	return n
}

// startShares makes v.shares the first shares of seqs, keeping those that are begun already.
func (v *View) startShares(seqs []uint64, detail Detail) {
	for i, s := range v.shares {
		if s.detail != detail || len(s.seqs) > len(seqs) || !slices.Equal(s.seqs, seqs[:len(s.seqs)]) {
			v.shares = slices.Delete(v.shares, i, len(v.shares))
			break
		}
		seqs = seqs[len(s.seqs):]
	}
	if v.weight > viewCacheBytes-2*shareBytes {
		v.forget()
	}
	wanted := min(2*runtime.GOMAXPROCS(0), maxShares)
	_, total := workAhead(seqs, uint64(wanted)*mostShareWork)
	perShare := max(total/uint64(wanted), leastShareWork)
	for len(v.shares) < wanted && len(seqs) > 0 {
		n, _ := workAhead(seqs, perShare)
		v.shares, seqs = append(v.shares, v.startShare(slices.Clone(seqs[:n]), detail)), seqs[n:]
	}
}

func (v *View) startShare(seqs []uint64, detail Detail) *decoding {
	s := &decoding{seqs: seqs, detail: detail, done: make(chan struct{})}
	missing := slices.DeleteFunc(slices.Clone(seqs), func(seq uint64) bool { return !v.lacks(seq, detail) })
	if len(missing) == 0 {
		close(s.done)
		return s
	}
	go func() {
		defer close(s.done)
		s.events = v.pickShare(missing, detail)
	}()
	return s
}

// workAhead returns how many of seqs it takes to make up enough work, or all, and how much they make.
func workAhead(seqs []uint64, enough uint64) (n int, work uint64) {
	for ; n < len(seqs) && work < enough; n++ {
		if n == 0 {
			work += pageWork
		} else {
			work += min(max(seqs[n], seqs[n-1])-min(seqs[n], seqs[n-1]), pageWork)
		}
	}
	return n, work
}

// lacks reports whether there is an event numbered seq, and the view doesn't have it in that detail.
func (v *View) lacks(seq uint64, detail Detail) bool {
	return seq > 0 && seq <= v.tip.Seq && v.ready(seq, detail) == nil
}

func (v *View) keepPicked(events []Event, detail Detail) {
	if v.picked == nil {
		v.picked = make(map[uint64]pickedEvent, len(events))
	}
	for i := range events {
		v.picked[events[i].Seq] = pickedEvent{&events[i], detail}
	}
	v.weight += weightOf(events)
}
