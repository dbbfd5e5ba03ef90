package trail

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/sys/parallel"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/ledger"
)

// SnapshotEvery is how many of a stream's events lie between its snapshots.
const SnapshotEvery = 512

const (
	// Each event pays for folding this many, which bounds the work that late events
	// can cause, in whatever order they come.
	creditPerEvent = 4
	// spareSnapshots is how many one batch may take beyond those that its own events pay for.
	spareSnapshots = 16
)

// mark is a snapshot of a stream's folds after one position, as of the seq taken.
type mark struct {
	Position
	taken uint64
	// until is the seq of the late event that invalidated it, or 0.
	until uint64
	// settings counts the settings before it. A late one invalidates every stream's snapshots.
	settings uint64
}

func (m mark) key(family byte, stream uint64) kv.Key {
	return kv.AppendUint(stepKey(family, stream, m.Position), m.taken)
}

func (m mark) encode() []byte { return binenc.Writer{}.Uint(m.until).Uint(m.settings) }

func markOf(pair kv.Pair) (m mark, err error) {
	at, rest := positionIn(pair.Key)
	r := binenc.NewReader(pair.Value)
	m = mark{Position: at, until: r.Uint(), settings: r.Uint()}
	m.taken, _ = rest.CutUint()
	return m, r.Err()
}

// schedule is when a stream's next snapshots are to be taken.
type schedule struct {
	// fresh counts its events since the last snapshot or attempt, and credit the steps paid for.
	fresh, credit int64
	// behind says that snapshots were invalidated, and not all have been taken again.
	behind bool
	// No valid snapshot is after latest, and none may be before earliest.
	latest, earliest int64
}

func (s *schedule) due(every int64) bool {
	return s.earliest != math.MaxInt64 && s.credit >= every && (s.fresh >= every || s.behind)
}

// pace returns how many events lie between a stream's snapshots. An agent waits for
// what the hook reads, so its streams have them more often.
func (b *builder) pace(s *entry) int64 {
	if s.live {
		return max(b.every/8, 1)
	}
	return b.every
}

// invalidateSnapshots ends the snapshots that are after a valid time, from the current event on.
func (b *builder) invalidateSnapshots(s *entry, after int64) error {
	if after >= s.latest {
		return nil
	}
	s.latest, s.behind = after, true
	marks := kv.Range{From: stepKey(familyMarks, s.FirstSeq, Position{Time: after + 1}), To: kv.Tag(familyMarks).Uint(s.FirstSeq).End()}
	for pair, err := range kv.Scan(b.Writer, marks) {
		var m mark
		if err == nil {
			m, err = markOf(pair)
		}
		if err != nil {
			return err
		} else if m.until == 0 {
			m.until = b.seq
			b.Set(pair.Key, m.encode())
		}
	}
	return nil
}

// noteFork allows for a stream's whole past changing at the fork's valid time. A
// fork that can inherit events yet to come changes without notice, and has no snapshots.
func (b *builder) noteFork(s *entry, fork *Step) error {
	s.earliest = max(s.earliest, fork.Time)
	if last := fork.Numbers[lastSeq]; last == Missing || uint64(last) > fork.Seq {
		s.earliest = math.MaxInt64
	}
	return b.invalidateSnapshots(s, math.MinInt64)
}

// sharedWriter lets several snapshots read one Writer at once.
type sharedWriter struct {
	mu sync.Mutex
	b  *builder
}

func (s *sharedWriter) Read(r kv.Range, limit int) ([]kv.Pair, bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.Read(r, limit)
}

func (s *sharedWriter) event(seq uint64) (ledger.Event, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.event(seq)
}

// snapshotAll folds the streams on all cores. None sees what another writes, so
// the result doesn't depend on which is first.
func (b *builder) snapshotAll(streams []*entry) error {
	if len(streams) == 0 {
		return nil
	}
	source, made := &sharedWriter{b: b}, make([][]kv.Pair, len(streams))
	err := parallel.Each(len(streams), 1, func(i int) (err error) {
		// The ledger guards only the indexer's own goroutine against a fold's panic.
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%v", cause)
			}
		}()
		r := b.reader()
		r.index, r.event = source, source.event
		return b.snapshot(streams[i], r, func(key kv.Key, value []byte) { made[i] = append(made[i], kv.Pair{Key: key, Value: value}) })
	})
	for _, pair := range slices.Concat(made...) {
		b.Set(pair.Key, pair.Value)
	}
	return err
}

// snapshot folds on from the stream's last good snapshot, as far as its credit goes.
func (b *builder) snapshot(s *entry, r *Reader, set func(kv.Key, []byte)) error {
	folds, base, err := r.resume(s.Info, b.projections...)
	if err != nil {
		return err
	}
	budget, every := min(s.credit, creditPerEvent*s.added+spareSnapshots*b.every), b.pace(s)
	m, since := mark{taken: b.seq, settings: base.settings}, int64(0)
	s.behind = false
	defer func() { s.fresh = since % every }()
	for step, err := range r.withSettings(r.Lineage(s.Info, base.Position), base.Position) {
		for i := 0; i < len(folds) && err == nil; i++ {
			err = folds[i].Step(step)
		}
		if err != nil {
			return err
		} else if step.Code == Config {
			m.settings++
			continue
		}
		if s.credit, budget, since = s.credit-1, budget-1, since+1; since < every || step.Time < s.earliest {
			continue
		}
		m.Position, s.latest, since = step.Position, max(s.latest, step.Time), 0
		set(m.key(familyMarks, s.FirstSeq), m.encode())
		for i, p := range b.projections {
			set(m.key(familyStates, s.FirstSeq).Text(p.Name), folds[i].Append(nil))
		}
		if s.behind = budget < every; s.behind {
			break
		}
	}
	return nil
}
