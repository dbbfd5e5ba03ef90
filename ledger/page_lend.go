package ledger

import (
	"context"

	"github.com/ansdb/ansdb/internal/kv"
)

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
		if n == 0 || len(seqs) == 0 || weight >= shareBytes {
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
