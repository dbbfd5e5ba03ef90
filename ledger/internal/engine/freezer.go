package engine

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// WriteError is the file system's refusal of a write, as on a full disk.
type WriteError struct{ Err error }

func (w *WriteError) Error() string { return w.Err.Error() }
func (w *WriteError) Unwrap() error { return w.Err }

// freezer is a file system that stops changing at its first failed write.
//
// Pebble meets a write error with Fatalf, a panic or endless retries. So it is
// never shown one: from the failure on, writes do nothing and seem to succeed.
// On disk that equals a crash, which Pebble recovers from, and the Engine asks
// the freezer, not Pebble, whether a commit worked.
type freezer struct {
	vfs.FS
	// present fails once the folder has been deleted or replaced. Pebble goes by
	// path, and would write its files into whatever store is there now.
	present func() error

	once   sync.Once
	cause  error
	frozen chan struct{}
}

func (f *freezer) freeze(cause error) {
	f.once.Do(func() {
		f.cause = cause
		close(f.frozen)
	})
}

func (f *freezer) err() error {
	select {
	case <-f.frozen:
		return f.cause
	default:
		return nil
	}
}

// write runs one change, unless the file system is frozen.
func (f *freezer) write(change func() error) error {
	if f.err() == nil {
		if err := change(); err != nil {
			f.freeze(&WriteError{err})
		}
	}
	return nil
}

// writePath is write for a change that names a path.
func (f *freezer) writePath(change func() error) error {
	_ = f.write(f.present)
	return f.write(change)
}

// openForWrite wraps the file that open returns, or a stand-in once frozen.
func (f *freezer) openForWrite(name string, open func() (vfs.File, error)) (vfs.File, error) {
	var file vfs.File
	_ = f.writePath(func() error {
		opened, err := open()
		if err == nil {
			file = opened
		}
		return err
	})
	if file == nil {
		file = vfs.NewMemFile(nil)
	} else if isWAL(name) {
		file = padded(file)
	}
	return &frozenFile{File: file, fs: f}, nil
}

func (f *freezer) Create(name string, c vfs.DiskWriteCategory) (vfs.File, error) {
	// Pebble syncs the folder only once for a new MANIFEST and the marker that names
	// it. A power cut could keep the marker alone, and the database would not open.
	if strings.HasPrefix(f.PathBase(name), "marker.manifest.") {
		_ = f.writePath(func() error { return f.syncDir(f.PathDir(name)) })
	}
	return f.openForWrite(name, func() (vfs.File, error) { return f.FS.Create(name, c) })
}

func (f *freezer) syncDir(name string) error {
	dir, err := f.FS.OpenDir(name)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (f *freezer) OpenReadWrite(name string, c vfs.DiskWriteCategory, o ...vfs.OpenOption) (vfs.File, error) {
	return f.openForWrite(name, func() (vfs.File, error) { return f.FS.OpenReadWrite(name, c, o...) })
}

func (f *freezer) ReuseForWrite(from, to string, c vfs.DiskWriteCategory) (vfs.File, error) {
	return f.openForWrite(to, func() (vfs.File, error) { return f.FS.ReuseForWrite(from, to, c) })
}

func (f *freezer) OpenDir(name string) (vfs.File, error) {
	dir, err := f.FS.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return &frozenFile{File: dir, fs: f}, nil
}

func (f *freezer) Link(from, to string) error {
	return f.writePath(func() error { return f.FS.Link(from, to) })
}

func (f *freezer) Rename(from, to string) error {
	return f.writePath(func() error { return f.FS.Rename(from, to) })
}

func (f *freezer) MkdirAll(dir string, perm fs.FileMode) error {
	return f.writePath(func() error { return f.FS.MkdirAll(dir, perm) })
}

func (f *freezer) Remove(name string) error { return f.remove(f.FS.Remove, name) }

func (f *freezer) RemoveAll(name string) error { return f.remove(f.FS.RemoveAll, name) }

func (f *freezer) remove(remove func(string) error, name string) error {
	return f.writePath(func() error {
		if err := remove(name); !isNotExist(err) {
			return err
		}
		return nil
	})
}

// Lock does nothing: the Engine holds Pebble's lock, across its reopening.
func (f *freezer) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

func (f *freezer) Unwrap() vfs.FS { return f.FS }

func isNotExist(err error) bool { return errors.Is(err, fs.ErrNotExist) }

type frozenFile struct {
	vfs.File
	fs *freezer
}

func (f *frozenFile) Write(p []byte) (int, error) {
	return len(p), f.fs.write(func() error {
		_, err := f.File.Write(p)
		return err
	})
}

func (f *frozenFile) WriteAt(p []byte, offset int64) (int, error) {
	return len(p), f.fs.write(func() error {
		_, err := f.File.WriteAt(p, offset)
		return err
	})
}

func (f *frozenFile) Sync() error     { return f.fs.write(f.File.Sync) }
func (f *frozenFile) SyncData() error { return f.fs.write(f.File.SyncData) }

func (f *frozenFile) SyncTo(length int64) (full bool, err error) {
	err = f.fs.write(func() (err error) {
		full, err = f.File.SyncTo(length)
		return err
	})
	return full, err
}

// Preallocate does nothing: Pebble would reserve a memtable's worth of disk for
// every WAL, even in a store of ten events.
func (f *frozenFile) Preallocate(int64, int64) error { return nil }

func (f *frozenFile) Close() error {
	err := f.File.Close()
	return f.fs.write(func() error { return err })
}
