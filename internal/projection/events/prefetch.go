package events

import (
	"iter"

	"github.com/ansdb/ansdb/ledger"
)

const (
	// A scan looks ever further ahead, so that one which stops early wastes little.
	firstLookahead = 2
	maxLookahead   = 1 << 16
	// sparseReads is how few of the rows may have had a detail read, as one in so
	// many, for it to be decoded ahead for all.
	sparseReads = 8
)

// event reads an event, and notes in what detail.
func (s *eventScan) event(seq uint64, detail ledger.Detail) (ledger.Event, error) {
	s.reads[detail]++
	return s.View.Event(seq, detail)
}

// prefetched yields seqs, having had their events decoded ahead in as much detail
// as was read of those before.
func (s *eventScan) prefetched(seqs iter.Seq2[uint64, error]) iter.Seq2[uint64, error] {
	return func(yield func(uint64, error) bool) {
		var (
			ahead []uint64
			want  = firstLookahead
			rows  int
		)
		flush := func() bool {
			detail := ledger.Whole
			for detail > 0 && s.reads[detail]*sparseReads <= rows {
				detail--
			}
			clear(s.reads[:])
			ready := 0
			for i, seq := range ahead {
				if i == ready && detail > 0 {
					ready += s.View.Prefetch(ahead[i:], detail)
				}
				if !yield(seq, nil) {
					return false
				}
			}
			rows, ahead, want = len(ahead), ahead[:0], min(16*want, maxLookahead)
			return true
		}
		for seq, err := range seqs {
			if err != nil {
				_ = flush() && yield(0, err)
				return
			}
			if ahead = append(ahead, seq); len(ahead) == want && !flush() {
				return
			}
		}
		flush()
	}
}
