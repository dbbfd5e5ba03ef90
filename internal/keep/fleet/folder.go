package fleet

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Beside the objects of a folder are its writers' lock and the write in progress. That
// has one name, so that the next write removes what a killed one left, which may have a
// body that is erased later.
const (
	lockName    = ".lock"
	partialName = ".partial"
)

// Folder is the [Storage] in the folder of that path.
type Folder string

func (f Folder) String() string {
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(string(f)), "/")
}

func (f Folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f Folder) Get(ctx context.Context, name string) ([]byte, Version, error) {
	if err := ctx.Err(); err != nil {
		return nil, Absent, err
	}
	if info, err := os.Stat(f.path(name)); errors.Is(err, fs.ErrNotExist) {
		return nil, Absent, ErrNotFound
	} else if err == nil && info.Size() > maxObjectBytes {
		return nil, Absent, fmt.Errorf("%s: %w", f.path(name), errTooLarge)
	}
	data, err := os.ReadFile(f.path(name))
	if err != nil {
		return nil, Absent, err
	}
	return data, Version(fmt.Sprintf("%x", sha256.Sum256(data))), nil
}

func (f Folder) Put(ctx context.Context, name string, data []byte, expected Version) (err error) {
	dir := filepath.Dir(f.path(name))
	if err := makeDir(dir); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, lockName))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", dir, err)
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if _, found, err := f.Get(ctx, name); err != nil && !errors.Is(err, ErrNotFound) {
		return err
	} else if found != expected {
		return ErrConflict
	}
	partial := filepath.Join(dir, partialName)
	if err = writeSynced(partial, data); err == nil {
		err = os.Rename(partial, f.path(name))
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(partial))
	}
	syncDir(dir)
	return nil
}

func (f Folder) List(ctx context.Context, folder, after string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		err := fs.WalkDir(os.DirFS(f.path(folder)), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case errors.Is(err, fs.ErrNotExist):
			case err != nil:
				return fmt.Errorf("listing %s: %w", f.path(folder), err)
			case entry.IsDir() || entry.Name() == lockName || entry.Name() == partialName:
			case folder+name > after && !yield(folder+name, nil):
				return fs.SkipAll
			}
			return ctx.Err()
		})
		if err != nil {
			yield("", err)
		}
	}
}

func writeSynced(path string, data []byte) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// makeDir is [os.MkdirAll], with each new folder's name synced.
func makeDir(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	} else if err := makeDir(parent); err != nil {
		return err
	}
	defer syncDir(parent)
	return os.MkdirAll(dir, 0o750)
}

// syncDir does its best: Windows and some network file systems can't sync a folder.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
}
