package ledger

import (
	"slices"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/sys/parallel"
)

// A feed hands out about this many events or bytes at a time.
const (
	feedEvents = 8192
	feedBytes  = 8 << 20
	feedPages  = 1024
)

// feed decodes the log in order, for indexes that are catching up.
type feed struct {
	log kv.Reader
	// taken is the last seq that was handed out, and ready holds those after it.
	taken uint64
	ready []Event
	// stored has the pages after ready that were read, and not yet decoded.
	stored []kv.Pair
	// written is how many keys each index made of the last stretch.
	written map[string]int
	// err is what stands in the way after ready.
	err error
}

// fill decodes ahead, towards last.
func (f *feed) fill(last uint64) {
	size := 0
	for i := range f.ready {
		size += len(f.ready[i].Body)
	}
	next := f.next()
	wanted := func() bool { return f.err == nil && next <= last && size < feedBytes && len(f.ready) < feedEvents }
	if wanted() {
		f.ready = slices.Grow(f.ready, int(min(last-next, uint64(feedEvents-len(f.ready))))+pageEvents)
	}
	for wanted() {
		if len(f.stored) == 0 {
			var err error
			if f.stored, _, err = f.log.Read(kv.Range{From: pageKey(next)}, int(min(last-next+1, feedPages))); err == nil && len(f.stored) == 0 {
				err = broken(next, "the event is missing from the store")
			}
			f.err = at(next, err)
		}
		var pages []*page
		for count := len(f.ready); len(f.stored) > 0 && f.err == nil && size < feedBytes && count < feedEvents; f.stored = f.stored[1:] {
			p, err := openPage(f.stored[0])
			if f.err = at(next, err); err == nil && p.first > next {
				f.err = broken(next, "the event is missing from the store")
			} else if err == nil {
				pages, size, count, next = append(pages, p), size+int(p.bodyBytes()), count+int(p.last+1-next), p.last+1
			}
		}
		f.decode(pages)
	}
}

// decode adds the events of consecutive pages to ready, up to the first bad page.
func (f *feed) decode(pages []*page) {
	err := parallel.Each(len(pages), max(len(pages)/32, 1), func(i int) error { return pages[i].decode(Whole) })
	for _, p := range pages {
		if p.decoded < Whole {
			f.err = err
			return
		}
		f.ready = append(f.ready, p.events[f.next()-p.first:]...)
	}
}

func (f *feed) next() uint64 { return f.taken + uint64(len(f.ready)) + 1 }

// take hands out the next events up to last, at least one. They end where an
// index may be committed, unless a batch is too large for that.
func (f *feed) take(last uint64) ([]Event, error) {
	if f.fill(last); len(f.ready) == 0 {
		return nil, f.err
	}
	n := int(min(uint64(len(f.ready)), last-f.taken))
	if f.ready[n-1].Seq != last {
		for i := n; i > 0; i-- {
			if closesLists(&f.ready[i-1]) {
				n = i
				break
			}
		}
	}
	events := f.ready[:n]
	f.ready, f.taken = slices.Clone(f.ready[n:]), events[n-1].Seq
	return events, nil
}
