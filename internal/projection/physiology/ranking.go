package physiology

import (
	"cmp"
	"iter"
	"slices"

	"github.com/RaduBerinde/btreemap"

	"github.com/ansdb/ansdb/internal/projection/trail"
)

// rank orders lesions, the worst first. Among equals the oldest is first, and signals are last.
type rank struct {
	severity level
	depth    int
	// signal is a signal's name. Any other lesion has "", and its order.
	signal string
	order  int
}

func compareRanks(a, b rank) int {
	return cmp.Or(cmp.Compare(b.severity, a.severity), b.depth-a.depth, cmp.Compare(a.signal, b.signal), a.order-b.order)
}

// ranked is one state of a lesion. Its text is read when it is first asked for.
type ranked struct {
	rank
	id    ID
	since int64
	// seq is its last result, or the reading that set a signal's level.
	seq      uint64
	describe func() (Lesion, error)
}

// Ranking is the open lesions at one moment, the worst first. It never changes, and shares all
// that didn't change with the moment before, so a history may be kept at little cost.
type Ranking struct {
	tree *btreemap.BTreeMap[rank, *ranked]
}

// Len returns how many there are.
func (r Ranking) Len() int {
	if r.tree == nil {
		return 0
	}
	return r.tree.Len()
}

func (r Ranking) all() iter.Seq[*ranked] {
	return func(yield func(*ranked) bool) {
		if r.tree != nil {
			r.tree.AscendFunc(btreemap.Min[rank](), btreemap.Max[rank](), func(_ rank, l *ranked) bool { return yield(l) })
		}
	}
}

func (r Ranking) severity() level {
	for worst := range r.all() {
		return worst.severity
	}
	return clearLevel
}

// Worst describes the first n. Like the reader that made the ranking, it is not safe for concurrent use.
func (r Ranking) Worst(n int) ([]Lesion, error) {
	lesions := make([]Lesion, 0, min(n, r.Len()))
	for l := range r.all() {
		if len(lesions) == n {
			break
		}
		described, err := l.describe()
		if err != nil {
			return nil, err
		}
		lesions = append(lesions, described)
	}
	return lesions, nil
}

// treeDegree is small, since each change copies a path of nodes.
const treeDegree = 4

// ranker follows a state's lesions and signals from one moment to the next, at the cost of those that changed.
type ranker struct {
	streams *trail.Reader
	tree    *btreemap.BTreeMap[rank, *ranked]
	last    Ranking
	// lesions and signals have what is in the tree.
	lesions map[ID]*ranked
	signals map[string]*ranked
	// These may have changed since the last ranking, and all signals may have if their basis has.
	changedLesions []ID
	changedSignals []string
	basis          signalBasis
}

// signalBasis is what all of a session's signals depend on.
type signalBasis struct {
	// end is when the session was over, and resumed when it last came back.
	end, resumed int64
}

// follow returns a ranker that a state tells of its changes.
func follow(s *State, streams *trail.Reader) *ranker {
	r := &ranker{streams: streams, lesions: map[ID]*ranked{}, signals: map[string]*ranked{}, basis: signalBasis{Never, Never}}
	for id := range s.lesions.byID {
		r.changedLesions = append(r.changedLesions, id)
	}
	s.onChange = func(id ID) { r.changedLesions = append(r.changedLesions, id) }
	s.onLevel = func(name string) { r.changedSignals = append(r.changedSignals, name) }
	return r
}

// update returns the ranking now, and those of the last one that have since ended, the worst first.
func (r *ranker) update(s *feltState) (now Ranking, ended []*ranked) {
	if basis := (signalBasis{s.end, s.Resumed}); basis != r.basis {
		r.basis = basis
		for name := range s.Signals {
			r.changedSignals = append(r.changedSignals, name)
		}
		for name := range r.signals {
			r.changedSignals = append(r.changedSignals, name)
		}
	}
	if len(r.changedLesions)+len(r.changedSignals) == 0 {
		return r.last, nil
	}
	if r.tree == nil {
		r.tree = btreemap.New[rank, *ranked](treeDegree, compareRanks)
	}
	ended = slices.Concat(
		rerank(r.tree, r.lesions, r.changedLesions, s.rankLesion),
		rerank(r.tree, r.signals, r.changedSignals, func(name string) *ranked { return s.rankSignal(name, r.streams) }),
	)
	slices.SortFunc(ended, func(a, b *ranked) int { return compareRanks(a.rank, b.rank) })
	r.changedLesions, r.changedSignals, r.last = r.changedLesions[:0], r.changedSignals[:0], Ranking{r.tree.Clone()}
	return r.last, ended
}

// rerank brings some lesions up to date in a tree, and returns the states that have ended.
// current returns nil for one that is not open.
func rerank[K cmp.Ordered](tree *btreemap.BTreeMap[rank, *ranked], known map[K]*ranked, changed []K, current func(K) *ranked) (ended []*ranked) {
	slices.Sort(changed)
	for _, key := range slices.Compact(changed) {
		was, now := known[key], current(key)
		if was != nil {
			tree.Delete(was.rank)
			delete(known, key)
		}
		if now != nil {
			tree.ReplaceOrInsert(now.rank, now)
			known[key] = now
		}
		if was != nil && (now == nil || now.since != was.since) {
			ended = append(ended, was)
		}
	}
	return ended
}
