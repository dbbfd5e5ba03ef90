package report

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/recall"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/query"
)

// sweep visits what a session knew at each of some times, which are in order, and
// at each moment among them at which its condition changed.
//
// Asking KNEW each time would cost a fold and a read of every file's call. This runs
// the same folds once, and changes one answer in place. That answer is KNEW's, less
// the counts of events and of a skill's uses, and is valid only during the visit.
func (b *builder) sweep(s streams.Stream, times []time.Time, visit func(*query.Knowledge)) error {
	if len(times) == 0 {
		return nil
	}
	// A fork changes the session's whole past, and a setting how every lesion is judged.
	restarts, err := b.timesWhere("kind IN ('config', 'fork') AND (kind = 'config' OR agent = :agent AND session = :session)", s)
	if err != nil {
		return err
	}
	beliefs, err := b.beliefs(s, times[0], times[len(times)-1])
	if err != nil {
		return err
	}
	for len(times) > 0 {
		restarts.passed(times[0])
		n := len(times)
		if len(restarts) > 0 {
			n, _ = slices.BinarySearchFunc(times, restarts[0], time.Time.Compare)
		}
		if err := b.sweepSpan(s, times[:n], beliefs, visit); err != nil {
			return err
		}
		times = times[n:]
	}
	return nil
}

func (b *builder) sweepSpan(s streams.Stream, times []time.Time, beliefs *beliefs, visit func(*query.Knowledge)) error {
	first, last := times[0], times[len(times)-1]
	vitals, vitalsErr := physiology.Open(b.view, b.head, last)
	t, err := streams.Open(b.view, b.head, last)
	if err = cmp.Or(vitalsErr, err); err != nil {
		return err
	}
	conditions, err := collect(vitals.History(s.Agent(), s.Session(), first))
	if err != nil {
		return err
	}
	times = slices.Clone(times)
	for _, c := range conditions {
		if c.Fatigue.Since.After(first) {
			times = append(times, c.Fatigue.Since)
		}
	}
	times = inOrder(times)

	k := &query.Knowledge{Agent: s.Agent(), Session: s.Session(), Reasons: []string{}}
	memory, next := newMemory(b, k), 0
	for recall, err := range recall.At(t, s, times) {
		at := times[next]
		k.At, next = b.local(at), next+1
		for ; len(conditions) > 0 && !conditions[0].Fatigue.Since.After(at); conditions = conditions[1:] {
			c := conditions[0].In(b.zone)
			k.Pain, k.Fatigue, k.Mode, k.Reasons = &c.Pain, &c.Fatigue, c.Routing.Mode, c.Routing.Reasons
		}
		if err == nil {
			err = cmp.Or(memory.update(recall), beliefs.update(k, at), b.ctx.Err())
		}
		if err != nil {
			return err
		}
		visit(k)
	}
	return nil
}

func collect[T any](items iter.Seq2[T, error]) (all []T, err error) {
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

// schedule is the times, in order, at which something is yet to change.
type schedule []time.Time

// passed drops those up to at, and reports whether there were any.
func (s *schedule) passed(at time.Time) (some bool) {
	for ; len(*s) > 0 && !(*s)[0].After(at); *s = (*s)[1:] {
		some = true
	}
	return some
}

func (b *builder) timesWhere(where string, s streams.Stream) (times schedule, err error) {
	err = b.each("SELECT time FROM events WHERE "+where, s.Agent(), s.Session(), func(row []any) error {
		times = append(times, cell[time.Time](row[0]))
		return nil
	})
	return inOrder(times), err
}
