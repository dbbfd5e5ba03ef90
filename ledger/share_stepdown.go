package ledger

import (
	"context"
	"time"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/sys/waiting"
)

// standBack is how long an owner that has stepped down leaves the lock to its successor.
const standBack = time.Second

// versions returns those of all the indexes that a store at this site keeps.
func (s site) versions() index.Versions {
	versions := index.VersionsOf(s.indexers)
	for _, ix := range []indexer{identityIndex(), treeIndex()} {
		versions[ix.Name] = ix.Version
	}
	return versions
}

// keeps reports whether this release has that version of that index.
func (s site) keeps(want space) bool {
	version, ok := s.versions()[want.index]
	return ok && version == want.version
}

// displace asks the owner to step down, and reports whether it has. A caller that
// never waits leaves the asking to others.
func (l *Ledger) displace(ctx context.Context) (left bool) {
	if waiting.Of(ctx) == waiting.Never {
		return false
	}
	// The first release doesn't know the request, and answers with an error.
	_ = l.with(ctx, func(b backend) (err error) {
		left, err = b.stepDown(ctx, l.site.versions())
		return err
	})
	return left
}

// stepDown stops the store if the one who asks is of a newer release. Its Ledger
// then carries on as a client.
func (s *store) stepDown(_ context.Context, asker index.Versions) (bool, error) {
	if !asker.Newer(s.versions()) {
		return false, nil
	}
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.displaced()
	s.stop()
	return true, nil
}

// noteDisplaced is told by l's own store that it is stepping down.
func (l *Ledger) noteDisplaced() { l.displacedAt.Store(new(time.Now())) }

// standsBack reports whether l is to leave the lock alone for now.
func (l *Ledger) standsBack() bool {
	since := l.displacedAt.Load()
	return since != nil && time.Since(*since) < standBack
}
