package ledger

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/ansdb/ansdb/ledger/internal/socket"
)

// servePoll is how often Serve looks at its folder, its clock and the other owner.
const servePoll = 100 * time.Millisecond

// owner is the backend that holds the store, and serves it to other processes.
type owner struct {
	*store
	lock   *flock.Flock
	server *socket.Server // nil if it isn't serving

	leaving  chan struct{}
	once     sync.Once
	closeErr error
}

func own(at site, access Access) (*owner, error) {
	if access != Create && !at.exists() {
		return nil, noStore(at.dir)
	}
	at, lock, err := at.lock()
	if err != nil {
		return nil, err
	}
	s, err := openStore(at, access)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	o := &owner{store: s, lock: lock, leaving: make(chan struct{})}
	if o.server, err = socket.Listen(at.dir, func(request []byte) []byte { return answer(s, request) }); err != nil {
		at.warn("other processes must wait until this one closes the store, since it can't serve them: " + err.Error())
	}
	go o.leaveOnFailure()
	return o, nil
}

// leaveOnFailure gives the store up when a write fails. The next call, from any
// process, opens it afresh, and works if the cause is gone.
func (o *owner) leaveOnFailure() {
	select {
	case <-o.halted:
	case <-o.engine.Failed():
	case <-o.leaving:
		return
	}
	_ = o.close()
}

func (o *owner) close() error {
	o.once.Do(func() {
		close(o.leaving)
		if o.server != nil {
			o.server.Close()
		}
		o.closeErr = errors.Join(o.store.close(), o.lock.Close())
	})
	return o.closeErr
}

// Serve keeps the store open for other processes, which then skip the cost of
// opening it. If another process has it, Serve takes over when that one leaves.
// It returns nil when ctx ends, when the store's folder is deleted, or, if idle
// is positive, once no request has come for that long.
func (l *Ledger) Serve(ctx context.Context, idle time.Duration) error {
	started := time.Now()
	ticker := time.NewTicker(servePoll)
	defer ticker.Stop()
	for {
		quiet := time.Since(started)
		err := l.with(ctx, func(b backend) error {
			if o, ok := b.(*owner); ok {
				if o.server == nil {
					return errors.New("the store's socket could not be created")
				} else if err := o.present(); err != nil {
					return err
				}
				quiet = min(quiet, o.server.Idle())
			}
			_, err := b.head(ctx)
			return err
		})
		if ctx.Err() != nil || errors.Is(err, errRemoved) || errors.Is(err, ErrNoStore) {
			return nil // These are the ways in which serving ends.
		} else if err != nil || idle > 0 && quiet >= idle {
			return err
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}
