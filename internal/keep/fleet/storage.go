package fleet

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"path"
	"path/filepath"
	"strings"
)

// maxObjectBytes is more than a segment can be, even if it ends with the largest batch.
const maxObjectBytes = 1 << 30

// Errors to test for with [errors.Is].
var (
	// ErrNotFound says that there is no object of that name.
	ErrNotFound = errors.New("there is no such object")
	// ErrConflict says that an object is not at the version that a write expected.
	ErrConflict = errors.New("another writer got there first")

	errTooLarge = errors.New("it is larger than any object that ansdb writes")
)

// Version identifies an object's content.
type Version string

// Absent is the version of an object that doesn't exist.
const Absent Version = ""

// Storage holds objects, whose names are paths with slashes. Its String is its URL.
type Storage interface {
	fmt.Stringer
	// Get returns an object, or [ErrNotFound].
	Get(ctx context.Context, name string) ([]byte, Version, error)
	// Put writes an object, whole or not at all, if it is at the version expected.
	// Otherwise it returns [ErrConflict]. After any error the write may have happened.
	Put(ctx context.Context, name string, data []byte, expected Version) error
	// List yields the names at any depth under a folder, which is "" or ends with a slash,
	// that sort after a name. They come in no set order, and an error comes last.
	List(ctx context.Context, folder, after string) iter.Seq2[string, error]
}

// UsageError is a mistake in what the caller named.
type UsageError struct{ error }

func usage(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Open returns the storage at s3://BUCKET/PREFIX or file:///FOLDER, and doesn't reach for it
// yet. An endpoint, if given, takes the place of the one in the environment.
func Open(target, endpoint string) (Storage, error) {
	scheme, rest, _ := strings.Cut(target, "://")
	if strings.HasPrefix(path.Base(rest), folderPrefix) {
		return nil, usage("%s is the folder of one ledger: name the one above it", target)
	}
	switch {
	case scheme == "s3" && rest != "":
		return openBucket(rest, endpoint)
	case scheme == "file" && endpoint != "":
		return nil, usage("an endpoint goes with s3://, and %s is a folder", target)
	case scheme == "file" && rest != "":
		return openFolder(rest)
	}
	return nil, usage("%q is not a target: write s3://BUCKET/PREFIX or file:///FOLDER", target)
}

func openFolder(name string) (Storage, error) {
	// A path that a shell pasted in may have a bare %.
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	if rest, ok := strings.CutPrefix(name, "localhost/"); ok {
		name = "/" + rest
	}
	if name[0] == '/' && filepath.VolumeName(name[1:]) != "" {
		name = name[1:] // file:///C:/fleet
	}
	if name = filepath.FromSlash(name); !filepath.IsAbs(name) {
		return nil, usage("file://%s names no folder from the root: write file:///FOLDER, with three slashes", name)
	}
	return Folder(filepath.Clean(name)), nil
}
