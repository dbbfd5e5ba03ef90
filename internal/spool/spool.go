// Package spool keeps events in the store's folder when the store can't be had in
// time, for the next process that opens it. Each has an id, so none is added twice.
package spool

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
)

// Folder is the spool's name in the store's folder.
const Folder = "spool"

const (
	suffix = ".jsonl"
	// Files are taken in together up to about this size.
	batchEntries = 2000
	batchBytes   = 16 << 20
)

// Put writes entries, which must have ids and valid times, to one synced file.
func Put(dir string, entries []ledger.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	folder := filepath.Join(dir, Folder)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	name := fmt.Sprintf("%020d-%s%s", time.Now().UnixMicro(), rand.Text()[:8], suffix)
	_, err := textio.Save(filepath.Join(folder, name), func(w io.Writer) error {
		for _, entry := range entries {
			if err := writeLine(w, entry); err != nil {
				return err
			}
		}
		return nil
	}, func() bool { return false })
	return err
}

// Drain appends what is spooled, oldest first, and deletes it. A file with a damaged
// line is set aside and reported, once its other lines are in.
func Drain(ctx context.Context, dir string, store Store) error {
	folder := filepath.Join(dir, Folder)
	files, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var (
		payloads    [][]ledger.Entry
		taken       []spooled
		count, size int
		problems    = []error{err}
	)
	flush := func() error {
		if count > 0 {
			if _, err := Append(ctx, store, payloads...); err != nil {
				return err
			}
		}
		for _, f := range taken {
			problems = append(problems, f.dispose())
		}
		payloads, taken, count, size = nil, nil, 0, 0
		return nil
	}
	for _, file := range files {
		if !isWaiting(file) {
			continue
		}
		f := read(filepath.Join(folder, file.Name()))
		payloads, taken = append(payloads, f.entries), append(taken, f)
		count, size = count+len(f.entries), size+f.size
		if count >= batchEntries || size >= batchBytes {
			if err := flush(); err != nil {
				return errors.Join(append(problems, err)...)
			}
		}
	}
	if len(taken) > 0 {
		err := flush()
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

func isWaiting(file fs.DirEntry) bool {
	return strings.HasSuffix(file.Name(), suffix) && !strings.HasPrefix(file.Name(), textio.PartialPrefix)
}

// Holds reports whether any events wait in the spool, or may.
func Holds(dir string) bool {
	files, err := os.ReadDir(filepath.Join(dir, Folder))
	return unlessGone(err) != nil || slices.ContainsFunc(files, isWaiting)
}

// unlessGone forgives a file that another process took in first.
func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// spooled is one file of the spool.
type spooled struct {
	path    string
	size    int
	entries []ledger.Entry
	// damage is what is wrong with the file, or with its first line that is not in entries.
	damage error
}

func read(path string) spooled {
	text, err := os.ReadFile(path)
	f := spooled{path: path, size: len(text), damage: unlessGone(err)}
	number := 0
	for one := range bytes.Lines(text) {
		number++
		entry, err := readLine(one)
		if err == nil {
			f.entries = append(f.entries, entry)
		} else if f.damage == nil {
			f.damage = fmt.Errorf("line %d: %w", number, err)
		}
	}
	return f
}

// dispose deletes a file that has been taken in, or sets it aside and says why.
func (f spooled) dispose() error {
	if f.damage == nil {
		return unlessGone(os.Remove(f.path))
	}
	return errors.Join(fmt.Errorf("%s: %w; it is set aside as .bad", f.path, f.damage), unlessGone(os.Rename(f.path, f.path+".bad")))
}

// Purge takes the lines that are unwanted out of every file of the spool, also those
// that are set aside or half written.
func Purge(dir string, unwanted func(line []byte) bool) error {
	files, err := os.ReadDir(filepath.Join(dir, Folder))
	problems := []error{unlessGone(err)}
	for _, file := range files {
		path := filepath.Join(dir, Folder, file.Name())
		text, err := os.ReadFile(path)
		kept := bytes.Join(slices.DeleteFunc(slices.Collect(bytes.Lines(text)), unwanted), nil)
		switch {
		case len(kept) == len(text):
		case len(kept) == 0:
			err = os.Remove(path)
		default:
			_, err = textio.Save(path, func(w io.Writer) error {
				_, err := w.Write(kept)
				return err
			}, func() bool { return true })
		}
		problems = append(problems, unlessGone(err))
	}
	return errors.Join(problems...)
}
