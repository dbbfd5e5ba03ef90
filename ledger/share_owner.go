package ledger

import (
	"errors"
	"sync"

	"github.com/gofrs/flock"

	"github.com/ansdb/ansdb/internal/sys/socket"
)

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
	return serve(s, lock), nil
}

// serve makes an owner of an open store and its lock.
func serve(s *store, lock *flock.Flock) *owner {
	server, err := socket.Listen(s.dir, socket.Name, func(request []byte) []byte { return answer(s, request) })
	if err != nil {
		s.warn("other processes must wait until this one closes the store, since it can't serve them: " + err.Error())
	}
	o := &owner{store: s, lock: lock, server: server, leaving: make(chan struct{})}
	go o.leaveOnFailure()
	return o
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
