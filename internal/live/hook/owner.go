package hook

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/live/relay"
	"github.com/ansdb/ansdb/internal/projection"
)

// firstServeLock is what hooks of the first release look for.
const firstServeLock = "SERVE"

// serveLock is held by the background owner, so that a store gets only one. Its name
// goes by the versions of the indexes, because an older release's owner can't build them.
func serveLock() string { return firstServeLock + "." + index.VersionsOf(projection.Indexers()).Tag() }

// StartOwner starts a detached "ansdb serve" for the store, unless it has one.
// Later hooks then skip the cost of opening the database, and it does any rebuild
// that they need.
func StartOwner(dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, "LOCK")); err != nil {
		return nil //nolint:nilerr // There is no store to own, which the hook has said.
	}
	lock := flock.New(filepath.Join(dir, serveLock()))
	if free, err := lock.TryRLock(); !free {
		return err
	}
	self, err := os.Executable()
	if err = errors.Join(err, lock.Close()); err != nil {
		return err
	}
	// With no pipes and no folder of the hook's, nothing that waits for the hook waits for this.
	owner := exec.Command(self, "serve", "--background", "--idle", "5m", "--dir", dir)
	owner.Dir, owner.SysProcAttr = filepath.VolumeName(dir)+string(filepath.Separator), detached()
	if err := owner.Start(); err != nil {
		return err
	}
	return owner.Process.Release()
}

// Ownership is the right to answer a store's hooks.
type Ownership struct {
	dir         string
	lock, first *flock.Flock
}

// Claim makes this process the store's background owner until it calls Release. It waits for
// another to leave until ctx ends, and then returns nil, as it does if the store is gone.
func Claim(ctx context.Context, dir string, retry time.Duration) *Ownership {
	o := &Ownership{dir, flock.New(filepath.Join(dir, serveLock())), flock.New(filepath.Join(dir, firstServeLock))}
	if held, _ := o.lock.TryLockContext(ctx, retry); !held {
		return nil
	}
	// With this one too, if it is free, the first release starts no owner beside this.
	_, _ = o.first.TryLock()
	return o
}

// Release lets another process be the owner.
func (o *Ownership) Release() error { return errors.Join(o.first.Close(), o.lock.Close()) }

// Serve answers hooks, and imports the logs of their turns, until ctx ends. It also returns once
// this program's file has been replaced, so that the next hook starts the new release.
func (o *Ownership) Serve(ctx context.Context, db *ansdb.DB, warn func(string)) error {
	h := &Handler{Dir: o.dir, DB: db, Patience: Patience, QueuesLogs: true}
	server, err := relay.Listen(o.dir, func(call relay.Call) (relay.Reply, bool) {
		if ctx.Err() != nil {
			return relay.Reply{}, false
		}
		// What has been taken on is finished, though the owner is leaving.
		return h.Handle(context.WithoutCancel(ctx), call), true
	})
	if err != nil {
		return err
	}
	defer server.Close()
	isReplaced := watchProgram()
	ticker := time.NewTicker(settle / 2)
	defer ticker.Stop()
	for !isReplaced() {
		if err := h.importQueued(ctx); err != nil && ctx.Err() == nil {
			warn("a session's log waits for its next turn, or for ansdb import: " + err.Error())
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
	}
	return nil
}

// watchProgram returns a function that reports whether another file has taken this program's place.
func watchProgram() (isReplaced func() bool) {
	path, _ := os.Executable() // With no path, nothing is ever found there.
	running, _ := os.Stat(path)
	return func() bool {
		found, err := os.Stat(path)
		return err == nil && running != nil && (!os.SameFile(running, found) || !found.ModTime().Equal(running.ModTime()))
	}
}
