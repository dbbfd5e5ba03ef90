package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/ansdb/ansdb/internal/sys/socket"
)

var (
	errHeld    = errors.New("another process holds the store")
	errRemoved = errors.New("the store's folder was deleted or replaced while it was open")
)

func (s site) exists() bool {
	return s.has(headName) || s.has(successorName) && s.has(lockName) || s.has(dbName) && s.has(lockName) || s.hasPebble()
}

// hasPebble tells a store that lost its other files from someone's own "db" folder.
func (s site) hasPebble() bool {
	markers, _ := fs.Glob(os.DirFS(s.path(dbName)), "marker.manifest.*")
	return len(markers) > 0
}

// makeFolder readies the folder for a store, if it has none yet. It refuses one
// with other files, such as a project given by mistake, and makes it private.
func (s site) makeFolder() error {
	if s.exists() {
		return nil
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return fmt.Errorf("creating the store: %w", err)
	}
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	harmless := []string{lockName, stagingName, headName + ".new", socket.Name, socket.HookName, cacheName, "spool", "SERVE", "lost+found", ".DS_Store"}
	for _, entry := range entries {
		// Another process may have created the store since the first look.
		if !slices.Contains(harmless, entry.Name()) && !strings.HasPrefix(entry.Name(), "SERVE.") && !s.exists() {
			return fmt.Errorf("%s is not a store, and is not empty (it has %q): name a new or empty folder", s.dir, entry.Name())
		}
	}
	if err := os.Chmod(s.dir, 0o700); err != nil {
		return err
	}
	// The folder's own name must survive a power cut too, where that can be had.
	if parent, err := s.fs.OpenDir(filepath.Dir(s.dir)); err == nil {
		_ = errors.Join(parent.Sync(), parent.Close())
	}
	return nil
}

// lock takes the store's lock, or fails with errHeld. It returns the site as the
// holder sees it. The lock is apart from Pebble's, which belongs to a whole
// process and so can't tell two Ledgers in one program apart.
func (s site) lock() (site, *flock.Flock, error) {
	path := s.path(lockName)
	lock := flock.New(path)
	if held, err := lock.TryLock(); err != nil {
		return s, nil, fmt.Errorf("locking the store: %w", err)
	} else if !held {
		return s, nil, errHeld
	}
	locked, err := lock.Stat()
	if err != nil {
		return s, nil, errors.Join(err, lock.Close())
	}
	s.present = func() error {
		if now, err := os.Stat(path); err != nil || !os.SameFile(now, locked) {
			return errRemoved
		}
		return nil
	}
	return s, lock, nil
}

// isHeld reports whether another holds the store's lock.
func (s site) isHeld() bool {
	_, lock, err := s.lock()
	if err == nil {
		_ = lock.Close()
	}
	return errors.Is(err, errHeld)
}

// headWritten returns when the head was last noted, or zero if that is unknown.
func (s site) headWritten() time.Time {
	info, err := s.fs.Stat(s.path(headName))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
