// Package engine wraps Pebble so that every fault is an error: a failed write
// is never reported as a success, and nothing hangs or ends the process.
package engine

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// ErrStopped is returned once the engine is closed, or a write has failed.
var ErrStopped = errors.New("the storage engine has stopped")

// DamageError says that a file doesn't hold what was written to it.
type DamageError struct{ Err error }

func (d *DamageError) Error() string {
	first, _, _ := strings.Cut(d.Err.Error(), "\n")
	return first
}

func (d *DamageError) Unwrap() error { return d.Err }

// Mode says how to open a database.
type Mode uint8

const (
	// Existing opens read-only, and reopens for writing at the first Commit. A
	// read-write open deletes files that the MANIFEST doesn't name, so it has to
	// wait until the caller has checked that nothing was rolled back.
	Existing Mode = iota
	// Create makes a new database.
	Create
	// Scratch makes a new database that needn't survive its closing.
	Scratch
)

// Engine is one open Pebble database. Reads may run at any time; the caller
// runs one Commit at a time.
type Engine struct {
	fs      *freezer
	dir     string
	lock    io.Closer
	scratch bool

	stuck     chan struct{} // closed when Pebble gave up with Fatalf
	stuckOnce sync.Once

	mu        sync.RWMutex // held to use db, and exclusively to replace it
	db        *pebble.DB
	writable  bool
	unflushed atomic.Int64
	// lastCommit is the size of the last commit in bytes, up to a bound.
	lastCommit int
}

// Open opens the database in dir. present is asked before each change whether
// dir is still the folder that the caller opened.
func Open(fs vfs.FS, dir string, mode Mode, present func() error) (*Engine, error) {
	if mode != Existing {
		if err := fs.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
	}
	lock, err := fs.Lock(fs.PathJoin(dir, "LOCK"))
	if errors.Is(err, syscall.EROFS) {
		lock, err = io.NopCloser(nil), nil // Nobody can write there.
	}
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	e := &Engine{
		fs:  &freezer{FS: fs, present: present, frozen: make(chan struct{})},
		dir: dir, lock: lock, scratch: mode == Scratch, stuck: make(chan struct{}),
	}
	if err := e.open(mode != Existing); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Engine) open(writable bool) error {
	var db *pebble.DB
	err := e.guard(func() (err error) {
		db, err = pebble.Open(e.dir, e.options(!writable))
		return err
	})
	if e.isStuck() {
		return err
	}
	e.db, e.writable = db, writable
	return classify(err)
}

// Failed is closed when a write has failed. The files are then as a crash at
// that moment would have left them, and the engine can only be closed.
func (e *Engine) Failed() <-chan struct{} { return e.fs.frozen }

// Batch collects the writes of one commit.
type Batch struct{ b *pebble.Batch }

// Set writes the key that is prefix and suffix joined.
func (b Batch) Set(prefix, suffix, value []byte) {
	op := b.b.SetDeferred(len(prefix)+len(suffix), len(value))
	copy(op.Key[copy(op.Key, prefix):], suffix)
	copy(op.Value, value)
	_ = op.Finish() // It fails only for an indexed batch.
}

// DeleteRange removes the keys in [from, to).
func (b Batch) DeleteRange(from, to []byte) {
	_ = b.b.DeleteRange(from, to, nil) // It fails only for an indexed batch.
}

// Commit applies what fill writes, atomically. With durable, success means
// that it and all earlier commits are on disk.
func (e *Engine) Commit(durable bool, fill func(Batch)) error {
	return e.change(func(db *pebble.DB) error {
		// One large commit is mostly followed by another, which is then spared growing.
		batch := db.NewBatchWithSize(e.lastCommit + e.lastCommit/8)
		fill(Batch{batch})
		e.lastCommit = min(batch.Len(), 2*memTableSize)
		e.unflushed.Add(int64(batch.Len()))
		return errors.Join(db.Apply(batch, &pebble.WriteOptions{Sync: durable}), batch.Close())
	})
}

// change lends out the database for one write. If that fails, the engine stops.
func (e *Engine) change(write func(*pebble.DB) error) error {
	if err := e.makeWritable(); err != nil {
		return err
	}
	e.mu.RLock()
	defer e.mu.RUnlock()
	db := e.db
	if db == nil {
		return ErrStopped
	}
	err := e.guard(func() error { return write(db) })
	if pebble.IsCorruptionError(err) {
		err = classify(err)
	}
	if err != nil {
		e.fs.freeze(err)
	}
	return err
}

// CheckFolder stops the engine, with ErrStopped, if its folder was deleted or replaced.
func (e *Engine) CheckFolder() error {
	if err := e.fs.present(); err != nil {
		e.fs.freeze(&WriteError{err})
		return ErrStopped
	}
	return nil
}

func (e *Engine) makeWritable() error {
	_ = e.fs.write(e.fs.present)
	e.mu.RLock()
	ready, stopped := e.writable, e.db == nil || e.fs.err() != nil
	e.mu.RUnlock()
	switch {
	case stopped:
		return ErrStopped
	case ready:
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	db := e.db
	e.db = nil
	err := e.guard(db.Close)
	if err == nil {
		err = e.open(true)
	}
	if err != nil {
		e.fs.freeze(err)
	}
	return err
}

// Close releases the database. It reports no failure that Commit already has.
func (e *Engine) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.lock == nil {
		return nil
	}
	db, lock := e.db, e.lock
	e.db, e.lock = nil, nil
	if db == nil || e.isStuck() {
		return lock.Close()
	}
	// Whatever was committed is in the WAL, so a failed flush loses nothing.
	flushed := e.unflushed.Load() > flushAbove && !e.scratch && e.fs.err() == nil && e.guard(db.Flush) == nil
	err := e.guard(db.Close)
	if e.fs.err() != nil {
		err = nil
	} else if err == nil && flushed {
		e.removeSpareWALs()
	}
	return errors.Join(err, lock.Close())
}

// removeSpareWALs deletes the flushed WALs that Pebble keeps for reuse, which
// the next process wouldn't reuse. Any that stay are deleted by the next writer.
// The newest was begun by the last flush, so all that it holds is stale, and it is emptied.
func (e *Engine) removeSpareWALs() {
	names, _ := e.fs.List(e.dir)
	names = slices.DeleteFunc(names, func(name string) bool { return !isWAL(name) })
	slices.SortFunc(names, func(a, b string) int {
		if len(a) != len(b) {
			return len(a) - len(b)
		}
		return strings.Compare(a, b)
	})
	if len(names) == 0 {
		return
	}
	for _, name := range names[:len(names)-1] {
		_ = e.fs.Remove(e.fs.PathJoin(e.dir, name))
	}
	if empty, err := e.fs.Create(e.fs.PathJoin(e.dir, names[len(names)-1]), vfs.WriteCategoryUnspecified); err == nil {
		_ = empty.Close()
	}
}

func isWAL(name string) bool { return strings.HasSuffix(name, ".log") }

// classify marks as damage whatever the operating system didn't refuse.
func classify(err error) error {
	var (
		errno   syscall.Errno
		damage  *DamageError
		written *WriteError
	)
	switch {
	case err == nil, errors.As(err, &damage), errors.As(err, &written):
		return err
	case !pebble.IsCorruptionError(err) && errors.As(err, &errno) && !isNotExist(err):
		return err
	}
	return &DamageError{err}
}
