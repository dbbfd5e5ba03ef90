package ledger

import (
	"testing"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// resized returns a view of one page whose bodies have lost or gained bytes at the front.
func resized(events []Event, change int) *View {
	key := pageKey(uint64(len(events)))
	p := must(openPage(kv.Pair{Key: key, Value: encodeFormat1Page(events)}))
	bodies := append(make([]byte, max(change, 0)), must(p.blocks[0].unpack(new([]byte)))[max(-change, 0):]...)
	stored := p.headers.append(binenc.Writer{}.Fixed(p.prev[:]).Len(len(events)).Fixed(p.seals))
	stored = pack(bodies, codecS2, new([]byte)).append(stored)
	return &View{tip: events[len(events)-1].tip(), log: kv.Sorted{{Key: key, Value: stored}}}
}

func TestNoBodyIsReadFromAPageWhoseSizesDisagree(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	add(t, l, notes(200))
	events := allEvents(t, l)
	for name, change := range map[string]int{"short": -3, "long": 3} {
		t.Run(name+" and read twice", func(t *testing.T) {
			view := resized(events, change)
			for range 2 {
				_, err := view.Event(2, Bodies)
				wantBrokenAt(t, err, 1)
			}
		})
		t.Run(name+" and prefetched", func(t *testing.T) {
			view := resized(events, change)
			view.Prefetch([]uint64{2, 3}, Bodies)
			_, err := view.Event(2, Bodies)
			wantBrokenAt(t, err, 1)
		})
	}
}
