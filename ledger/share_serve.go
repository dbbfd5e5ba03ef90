package ledger

import (
	"context"
	"errors"
	"sync"
	"time"
)

// servePoll is how often Serve looks at its folder, its clock and the other owner.
const servePoll = 100 * time.Millisecond

// Serve keeps the store open for other processes, which then skip the cost of
// opening it. If another process has it, Serve takes over when that one leaves.
// Meanwhile it rebuilds any index that is behind, or of an older version.
//
// It returns nil when ctx ends, when the store's folder is deleted, when it has
// stepped down for a newer release, or, if idle is positive, once no request or
// event has come for that long.
func (l *Ledger) Serve(ctx context.Context, idle time.Duration) error {
	s := &server{Ledger: l, active: time.Now(), heads: make(chan uint64, 1)}
	displacedAt := l.displacedAt.Load()
	var upkeep sync.WaitGroup
	defer upkeep.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	upkeep.Go(func() { s.keepIndexes(ctx) })
	ticker := time.NewTicker(servePoll)
	defer ticker.Stop()
	for l.displacedAt.Load() == displacedAt {
		err := l.with(ctx, func(b backend) error { return s.poll(ctx, b) })
		if ctx.Err() != nil || errors.Is(err, errRemoved) || errors.Is(err, ErrNoStore) {
			return nil // These are the ways in which serving ends.
		} else if err != nil || idle > 0 && s.quiet >= idle {
			return err
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
	l.site.warn("a newer release of ansdb has taken the store over")
	return nil
}

// server is the state of one call of Serve.
type server struct {
	*Ledger
	// active is when serving began, or the head last moved.
	active time.Time
	// quiet is how long no request has come.
	quiet time.Duration
	// heads has the head that the indexes are to reach next.
	heads chan uint64

	// What the last poll of the owner found.
	polled      backend
	seq         uint64
	headWritten time.Time
}

func (s *server) poll(ctx context.Context, b backend) error {
	s.quiet = time.Since(s.active)
	written := s.site.headWritten()
	if o, ok := b.(*owner); ok {
		if o.server == nil {
			return errors.New("the store's socket could not be created")
		} else if err := o.present(); err != nil {
			return err
		}
		s.quiet = min(s.quiet, o.server.Idle())
	} else if b == s.polled && !written.IsZero() && written.Equal(s.headWritten) && s.site.isHeld() {
		return nil // A request would keep the other owner from ever being idle.
	}
	head, err := b.head(ctx)
	if err != nil {
		return err
	}
	if b == s.polled && head.Seq != s.seq {
		s.active, s.quiet = time.Now(), 0
	}
	if b != s.polled || head.Seq != s.seq {
		select {
		case <-s.heads:
		default:
		}
		s.heads <- head.Seq
	}
	s.polled, s.seq, s.headWritten = b, head.Seq, written
	return nil
}

func (s *server) keepIndexes(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case seq := <-s.heads:
			s.keepUp(ctx, seq)
		}
	}
}
