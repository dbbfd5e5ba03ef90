package org

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/textio"
)

// maxFileBytes is the size of a file, after decompression.
const maxFileBytes = 64 << 20

// File is a file that was read.
type File struct {
	Path  string
	Tasks []Task
}

// Scope says which files a reading speaks for.
type Scope struct {
	// Paths are the files and folders that were named, and Unreadable those at or
	// under them that could not be read.
	Paths      []string `json:"paths"`
	Unreadable []string `json:"unreadable"`
}

// Names reports whether a file is one of the paths, or would be found under one.
func (s Scope) Names(file string) bool { return leadsTo(s.Paths, file) }

// Covers reports whether the file, if it existed, was read.
func (s Scope) Covers(file string) bool { return s.Names(file) && !leadsTo(s.Unreadable, file) }

func leadsTo(paths []string, file string) bool {
	const separator = string(filepath.Separator)
	return slices.ContainsFunc(paths, func(path string) bool {
		below, ok := strings.CutPrefix(file, strings.TrimSuffix(path, separator)+separator)
		return path == file || ok && isOrg(below) && !strings.Contains(separator+below, separator+".")
	})
}

func isOrg(name string) bool { return strings.EqualFold(filepath.Ext(name), ".org") }

// Reading is what was found in some files and folders.
type Reading struct {
	Scope
	Files    []File
	Problems []Problem

	// seen has real paths, so that a link neither doubles a file nor makes a loop.
	seen map[string]bool
}

// Read reads each file, and the visible .org files in and under each folder. It
// fails only if it met trouble and could read no file at all.
func Read(paths []string) (*Reading, error) {
	r := &Reading{Scope: Scope{Unreadable: []string{}}, Problems: []Problem{}, seen: map[string]bool{}}
	for _, path := range paths {
		if path == "" {
			return nil, errors.New("the path of an Org file is empty")
		}
		r.Paths = append(r.Paths, storable(path))
		r.visit(path, true)
	}
	if len(r.Files) == 0 && len(r.Problems) > 0 {
		return nil, errors.New(r.Problems[0].String())
	}
	return r, nil
}

// storable returns a path as it will come back from JSON.
func storable(path string) string { return strings.ToValidUTF8(path, "\uFFFD") }

func (r *Reading) visit(path string, named bool) {
	info, err := os.Stat(path)
	switch {
	case !named && !isOrg(path) && (err == nil && !info.IsDir() || errors.Is(err, fs.ErrNotExist)):
		return
	case err != nil || !r.isNew(path):
	case info.IsDir():
		var entries []fs.DirEntry
		entries, err = os.ReadDir(path)
		for _, entry := range entries {
			// Emacs's lock files, such as .#todo.org, are among the hidden.
			if !strings.HasPrefix(entry.Name(), ".") {
				r.visit(filepath.Join(path, entry.Name()), false)
			}
		}
	case !named && !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	default:
		err = r.readFile(path, info.Size())
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		r.Unreadable = append(r.Unreadable, storable(path))
		r.Problems = append(r.Problems, Problem{File: storable(path), Message: "can't be read: " + err.Error()})
	}
}

func (r *Reading) isNew(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	seen := r.seen[path]
	r.seen[path] = true
	return !seen
}

func (r *Reading) readFile(path string, stored int64) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	decoded, err := textio.Decode(file)
	if err != nil {
		return err
	}
	var text strings.Builder
	text.Grow(int(min(max(stored, 0), maxFileBytes)))
	if size, err := io.Copy(&text, io.LimitReader(decoded, maxFileBytes+1)); err != nil {
		return err
	} else if size > maxFileBytes {
		return errors.New("it is over the limit of 64 MiB")
	} else if strings.Contains(text.String(), "\x00") {
		// A crash can leave a file of zeros, which must not pass for one without tasks.
		return errors.New("it has NUL bytes, so it is damaged or not text")
	}
	tasks, problems := Parse(storable(path), text.String())
	r.Files, r.Problems = append(r.Files, File{storable(path), tasks}), append(r.Problems, problems...)
	return nil
}
