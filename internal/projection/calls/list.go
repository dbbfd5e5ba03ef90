package calls

import (
	"iter"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// maxHeldBack is how many calls may wait behind an unanswered one, to be yielded
// in order, before that one is set aside to the end.
const maxHeldBack = 4096

// Of yields the calls that a stream made from first to last, both included,
// each with its result if that came by the trail's point. They come in order,
// except that one which stays unanswered for thousands of calls comes late.
func Of(t *streams.Trail, s streams.Stream, first, last time.Time) iter.Seq2[*Call, error] {
	return func(yield func(*Call, error) bool) {
		pairs := Pairing{Reader: t.Reader}
		var queue, aside []*Call
		for step, err := range t.Reader.Lineage(s.Info, trail.Start) {
			if err != nil {
				yield(nil, err)
				return
			}
			if step.Time > last.UnixMicro() && len(queue)+len(aside) == 0 {
				return
			}
			if begun, _ := pairs.Step(step); begun != nil && !Inherited(begun) && !begun.Time.Before(first) && !begun.Time.After(last) {
				queue = append(queue, begun)
			}
			for ; len(queue) > 0 && (queue[0].ResultSeq != 0 || len(queue) > maxHeldBack); queue = queue[1:] {
				if queue[0].ResultSeq == 0 {
					aside = append(aside, queue[0])
				} else if !yield(queue[0], nil) {
					return
				}
			}
		}
		for _, call := range slices.Concat(aside, queue) {
			if !yield(call, nil) {
				return
			}
		}
	}
}
