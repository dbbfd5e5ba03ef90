// Package scratch says, through a context, where a read of the store may keep temporary files.
// It lets ansdb's own callers tell the query engine so without adding to its API.
package scratch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

type folderKey struct{}

// Folder is the one in a store whose files can be derived again. An erasure deletes it.
const Folder = "cache"

// With names the store. Its [Folder] is made when it is first needed.
func With(ctx context.Context, store string) context.Context {
	return context.WithValue(ctx, folderKey{}, filepath.Join(store, Folder))
}

// ErrNoFolder says that the context names none.
var ErrNoFolder = errors.New("there is no folder for temporary files")

// File is a temporary file.
type File struct {
	*os.File
	isNamed bool
}

// Create makes a file. Where the system allows it the file has no name from the start, so that
// not even a kill leaves stored text behind.
func Create(ctx context.Context) (*File, error) {
	folder, _ := ctx.Value(folderKey{}).(string)
	if folder == "" {
		return nil, ErrNoFolder
	}
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	f, err := os.CreateTemp(folder, "query-")
	if err != nil {
		return nil, err
	}
	return &File{f, os.Remove(f.Name()) != nil}, nil
}

// Close closes the file and removes it.
func (f *File) Close() error {
	err := f.File.Close()
	if f.isNamed {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return err
}
