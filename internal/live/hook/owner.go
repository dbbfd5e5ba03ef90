package hook

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/ansdb/ansdb/internal/index"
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

// ClaimOwner makes this process the store's background owner until it calls release.
// That is nil if the store has one already, or is gone.
func ClaimOwner(ctx context.Context, dir string) (release func() error) {
	// A hook that is only looking holds the lock for a moment.
	ctx, stop := context.WithTimeout(ctx, 100*time.Millisecond)
	defer stop()
	lock := flock.New(filepath.Join(dir, serveLock()), flock.SetFlag(os.O_RDWR))
	if held, _ := lock.TryLockContext(ctx, 5*time.Millisecond); !held {
		return nil
	}
	// With this one too, if it is free, the first release starts no owner beside this.
	first := flock.New(filepath.Join(dir, firstServeLock))
	_, _ = first.TryLock()
	return func() error { return errors.Join(first.Close(), lock.Close()) }
}
