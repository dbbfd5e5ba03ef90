package ledger

import (
	"cmp"
	"sync"
)

// stretch is the work of giving the next part of the log to indexes that lack it.
// It is begun and ended with the turn, and can be built without.
type stretch struct {
	feed *feed
	runs []*run
	// head is the log's last seq, and drops the store's count, when the stretch began.
	head, drops uint64
}

// beginStretch first empties any of the indexes that is of another version.
func (s *store) beginStretch(indexers []indexer) (*stretch, error) {
	for _, ix := range indexers {
		if c, ok := s.cursors[ix.Name]; !ok || c.version != ix.Version {
			if err := s.dropIndex(ix); err != nil {
				return nil, err
			}
		}
	}
	st := &stretch{feed: s.feed, head: s.tip.Seq, drops: s.drops}
	s.feed = nil
	if start := s.reached(indexers); st.feed == nil || st.feed.taken != start {
		st.feed = &feed{log: s.log(), taken: start, written: map[string]int{}}
	}
	for _, ix := range indexers {
		r := s.startRun(ix)
		r.Expect(st.feed.written[ix.Name])
		st.runs = append(st.runs, r)
	}
	return st, nil
}

// build makes and commits each index on a goroutine of its own, while another
// decodes the stretch after. It returns the first failure.
func (st *stretch) build(commit func(r *run, seq uint64) error) error {
	f := st.feed
	for ends := f.taken == st.head; !ends; {
		events, err := f.take(st.head)
		if err != nil {
			return err
		}
		ends = f.taken == st.head || closesLists(&events[len(events)-1])
		var workers sync.WaitGroup
		for _, r := range st.runs {
			if r.after >= f.taken {
				continue
			}
			fresh := events[max(r.after+1, events[0].Seq)-events[0].Seq:]
			workers.Go(func() {
				r.add(fresh)
				if ends && r.err == nil {
					r.finish()
					r.err = commit(r, fresh[len(fresh)-1].Seq)
				}
			})
		}
		f.fill(st.head)
		workers.Wait()
	}
	var err error
	for _, r := range st.runs {
		err, f.written[r.Name] = cmp.Or(err, r.err), len(r.pairs)
	}
	return err
}

// endStretch keeps what was decoded ahead for the next.
func (s *store) endStretch(st *stretch) {
	if st.feed.taken < st.head && st.feed.err == nil {
		s.feed = st.feed
	}
}

// overtaken reports whether a run's index has changed since the stretch began, as
// under a replay. What the run read of it is then not to be trusted.
func (s *store) overtaken(st *stretch, r *run) bool {
	return s.drops != st.drops || s.cursors[r.Name] != cursor{r.Version, r.after}
}
