// Package spool keeps events in the store's folder when the store can't be had in
// time, for the next process that opens it. Each has an id, so none is added twice.
package spool

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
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

// line is an event as "ansdb append" reads it, so that a person can mend a file and add it.
type line struct {
	Kind      string          `json:"kind"`
	Agent     string          `json:"agent"`
	Session   string          `json:"session"`
	ID        string          `json:"id"`
	ValidFrom time.Time       `json:"valid_from"`
	Body      json.RawMessage `json:"body"`
}

// Put writes entries, which must have ids and valid times, to one synced file.
func Put(dir string, entries []ledger.Entry) error {
	folder := filepath.Join(dir, Folder)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	name := fmt.Sprintf("%020d-%s%s", time.Now().UnixMicro(), rand.Text()[:8], suffix)
	_, err := textio.Save(filepath.Join(folder, name), func(w io.Writer) (err error) {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		for i := 0; i < len(entries) && err == nil; i++ {
			e := entries[i]
			err = encoder.Encode(line{e.Kind, e.Agent, e.Session, e.ID, e.ValidFrom, e.Body})
		}
		return err
	}, func() bool { return false })
	return err
}

// Drain appends what is spooled, oldest first, and deletes it. A file that can't be
// read, or that the ledger refuses, is set aside and reported.
func Drain(ctx context.Context, dir string, store Store) error {
	folder := filepath.Join(dir, Folder)
	files, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var (
		payloads    [][]ledger.Entry
		paths       []string
		count, size int
		problems    = []error{err}
	)
	flush := func() error {
		_, err := Append(ctx, store, payloads...)
		for i := 0; i < len(paths) && err == nil; i++ {
			err = unlessGone(os.Remove(paths[i]))
		}
		payloads, paths, count, size = nil, nil, 0, 0
		return err
	}
	for _, file := range files {
		path := filepath.Join(folder, file.Name())
		if !isWaiting(file) {
			continue
		}
		more, bytes, err := read(path)
		if unlessGone(err) != nil {
			problems = append(problems, fmt.Errorf("%s: %w; it is set aside as .bad", path, err), os.Rename(path, path+".bad"))
			continue
		}
		payloads, paths = append(payloads, more), append(paths, path)
		count, size = count+len(more), size+bytes
		if count >= batchEntries || size >= batchBytes {
			if err := flush(); err != nil {
				return errors.Join(append(problems, err)...)
			}
		}
	}
	if len(paths) > 0 {
		problems = append(problems, flush())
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

func read(path string) (entries []ledger.Entry, size int, err error) {
	text, err := os.ReadFile(path)
	for rest := string(text); rest != "" && err == nil; {
		var (
			one string
			l   line
		)
		one, rest, _ = strings.Cut(rest, "\n")
		if err = json.Unmarshal([]byte(one), &l); err == nil {
			entry := ledger.Entry{Kind: l.Kind, Agent: l.Agent, Session: l.Session, ID: l.ID, ValidFrom: l.ValidFrom, Body: l.Body}
			entries, err = append(entries, entry), entry.Validate()
		}
	}
	return entries, len(text), err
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
