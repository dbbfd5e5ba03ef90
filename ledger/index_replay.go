package ledger

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/ledger/internal/engine"
)

// ReplayOptions configures [Ledger.Replay]. The zero value rebuilds everything.
type ReplayOptions struct {
	// Indexes names the indexes to rebuild. With none, all derived data is dropped,
	// also that of indexes which this release doesn't have.
	Indexes []string
	// Progress, if set, is told after each step how many events are done.
	Progress func(done, total uint64)
}

// Replayed is what a replay rebuilt.
type Replayed struct {
	Indexes []string
	// Head is the last event that all of those indexes are sure to cover.
	Head Head
}

// Replay drops indexes, and rebuilds them from the log alone, in one pass. Appends
// and reads go on meanwhile. It may be stopped or killed at any point: an index
// that is behind catches up when it is next read.
//
// Replaying everything also mends files whose damage is confined to indexes.
func (l *Ledger) Replay(ctx context.Context, options ReplayOptions) (Replayed, error) {
	var (
		names []string
		head  tip
	)
	l.displace(ctx)
	err := l.with(ctx, func(b backend) (err error) {
		if names, err = b.drop(ctx, options.Indexes); err == nil {
			head, err = b.head(ctx)
		}
		return err
	})
	if err == nil {
		err = l.site.removeCaches()
	}
	for done := uint64(0); done < head.Seq && err == nil; {
		err = l.with(ctx, func(b backend) (err error) {
			done, err = b.rebuild(ctx, names)
			return err
		})
		if err == nil && options.Progress != nil {
			options.Progress(min(done, head.Seq), head.Seq)
		}
	}
	if err != nil {
		return Replayed{}, err
	}
	return Replayed{names, head.Head}, nil
}

func namesOf(indexers []indexer) (names []string) {
	for _, ix := range indexers {
		names = append(names, ix.Name)
	}
	return names
}

// named returns the indexers that have those names.
func (s *store) named(names []string) ([]indexer, error) {
	known := namesOf(s.indexers)
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%w %.60q%s: there are %s", ErrNoIndex, name, suggest.Hint(name, known), strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(s.indexers), func(ix indexer) bool { return !slices.Contains(names, ix.Name) }), nil
}

// drop empties the named indexes, or all, and returns the names to rebuild.
func (s *store) drop(_ context.Context, names []string) ([]string, error) {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.stopped {
		return nil, engine.ErrStopped
	}
	if s.feed = nil; len(names) == 0 {
		return namesOf(s.indexers), fromEngine(s.dropAll())
	}
	indexers, err := s.named(names)
	for i := 0; i < len(indexers) && err == nil; i++ {
		err = s.dropIndex(indexers[i])
	}
	return namesOf(indexers), err
}

func (s *store) dropAll() error {
	// Once the cursors are gone, no reader is let into an index.
	s.stateMu.Lock()
	clear(s.cursors)
	s.drops++
	s.stateMu.Unlock()
	// The format key goes too, as it shares its block with the first index's keys.
	// Until it is back, the head file has the format.
	if err := s.engine.Excise(kv.Tag(familyFormat), kv.Tag(familyDerived).End()); err != nil {
		return err
	}
	err := s.engine.Commit(true, func(b engine.Batch) {
		writeFormat(b)
		for _, ix := range s.indexers {
			cursor{version: ix.Version}.write(b, ix.Name)
		}
	})
	if err != nil {
		return err
	}
	s.stateMu.Lock()
	for _, ix := range s.indexers {
		s.cursors[ix.Name] = cursor{version: ix.Version}
	}
	s.stateMu.Unlock()
	return s.engine.Mend()
}

// rebuild takes one step of a replay, and returns how far all its indexes are.
func (s *store) rebuild(_ context.Context, names []string) (uint64, error) {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.stopped {
		return 0, engine.ErrStopped
	}
	indexers, err := s.named(names)
	if err == nil {
		err = s.indexMore(indexers)
	}
	return s.reached(indexers), err
}
