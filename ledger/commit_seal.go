package ledger

// An answer for a past record time is final: once a reader has sealed the ledger
// at time T, no event that it doesn't see will ever be recorded at or before T.
//
// A commit takes its record time first, and is seen only when it is on disk. So it
// announces itself before it reads the clock, and learns the latest seal in the same
// step. A commit that was announced before a seal is waited for, and one that is
// announced after it takes a later time, even within one microsecond. A new owner
// starts sealed at its opening, which covers the seals of the owner before it.
//
// Backfilled events bring their own record times, and are the exception.

import (
	"context"
	"sync"
	"time"
)

// seal orders readers of the past against commits.
type seal struct {
	mu sync.Mutex
	// through is the latest time that a reader may have taken to be over.
	through time.Time
	// landed is closed when the commit in flight has ended. It is nil if there is none.
	landed chan struct{}
}

// begin announces a commit, and returns the time that its events must follow.
// The caller has the turn.
func (s *seal) begin() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.landed = make(chan struct{})
	return s.through
}

// end says that the commit is in the head, or has failed.
func (s *seal) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.landed)
	s.landed = nil
}

// raise seals the times up to now, and returns the commit to wait for, or nil.
func (s *seal) raise(now time.Time) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.through = later(s.through, cut(now))
	return s.landed
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// sealedHead returns a head that has every event of a record time up to now. It waits
// for one commit at most. If that stops the store, as an erasure does, the next owner answers.
func (s *store) sealedHead(ctx context.Context) (tip, error) {
	landed := s.seal.raise(s.now())
	if landed != nil {
		select {
		case <-landed:
		case <-ctx.Done():
			return tip{}, ctx.Err()
		}
	}
	return s.head(ctx)
}
