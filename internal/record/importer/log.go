package importer

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer/format"
)

// Log is a file that someone says is the log of a session.
type Log struct {
	Path    string `json:"path"`
	Format  string `json:"format"`
	Session string `json:"session"`
}

// ErrOtherFile says that a [Log] is missing, or is not what it was said to be.
var ErrOtherFile = errors.New("it is no log of that agent and session")

// ImportLog imports what a log has gained, if it is a plain file of that format with events of that session.
func ImportLog(ctx context.Context, db *ansdb.DB, log Log, options Options) error {
	if err := log.check(ctx); err != nil {
		return err
	}
	_, err := Import(ctx, []string{log.Path}, func() (*ansdb.DB, error) { return db, nil }, options)
	return err
}

func (l Log) check(ctx context.Context) error {
	info, err := os.Stat(l.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && !info.Mode().IsRegular():
		return ErrOtherFile
	case err != nil:
		return err
	}
	f := &file{path: l.Path, info: info}
	defer f.close()
	err = f.open(ctx)
	switch {
	case errors.Is(err, errUnknownFormat), errors.Is(err, errEmpty), errors.Is(err, errBegun), err == nil && f.format.Name() != l.Format:
		return ErrOtherFile
	case err != nil:
		return err
	}
	err = f.read(nil, sessionFinder(l.Session))
	switch {
	case errors.Is(err, errSessionFound):
		return nil
	case err == nil:
		return ErrOtherFile
	}
	return err
}

// sessionFinder is a sink that stores nothing, and ends the reading at an event of its session.
type sessionFinder string

var errSessionFound = errors.New("the session was found")

func (s sessionFinder) Add(e format.Event) error {
	if e.Session == string(s) {
		return errSessionFound
	}
	return nil
}

func (sessionFinder) Damaged(int, string)          {}
func (sessionFinder) Unfinished(int)               {}
func (sessionFinder) IDs(string) ([]string, error) { return nil, nil }

func (sessionFinder) Times(string) (map[string]time.Time, error) { return map[string]time.Time{}, nil }
