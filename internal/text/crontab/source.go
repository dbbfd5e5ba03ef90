package crontab

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/ansdb/ansdb/internal/sys/process"
	"github.com/ansdb/ansdb/internal/text/textio"
)

// patience is how long the crontab program, or another writer, may take.
const patience = 30 * time.Second

// ErrChanged is for a crontab that is no longer the one that an edit was made from.
var ErrChanged = errors.New("the crontab changed meanwhile, so nothing was written: look at the change again")

// Source is where a crontab is kept.
type Source struct {
	// File is "" for the user's own, which only the crontab program can reach.
	File string
	// MayCreate makes a missing File an empty crontab.
	MayCreate bool
}

// Read reads and parses the crontab. Cron keeps the system's time.
func (s Source) Read(ctx context.Context) (*Table, error) {
	raw, err := s.bytes(ctx)
	if err != nil {
		return nil, err
	}
	return Parse(cmp.Or(s.File, "crontab -l"), raw, time.Local)
}

func (s Source) bytes(ctx context.Context) ([]byte, error) {
	if s.File == "" {
		return list(ctx)
	}
	file, err := os.Open(s.File)
	if s.MayCreate && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	raw, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	return raw, errors.Join(err, file.Close())
}

// list takes only the program's own word for an empty crontab. If any other failure
// passed for one, the next write would wipe the user's jobs.
func list(ctx context.Context) ([]byte, error) {
	raw, err := program(ctx, "-l")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 && len(raw) == 0 && strings.Contains(err.Error(), "no crontab for") {
		return nil, nil
	} else if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("there is no crontab program on the PATH: install cron, or name a file with --crontab")
	} else if err != nil {
		return nil, fmt.Errorf("crontab -l failed: %w", err)
	}
	return raw, nil
}

func program(ctx context.Context, argument string) ([]byte, error) {
	return process.Job{Command: exec.Command("crontab", argument), Env: []string{"LC_ALL=C"}, Timeout: patience}.Run(ctx)
}

// Write applies an edit of what Read returned, whole or not at all. It returns the
// backup that it made first, which is "" if there was nothing to keep.
func (s Source) Write(ctx context.Context, d *Edit) (backup string, err error) {
	edited, err := d.Bytes()
	if err != nil {
		return "", err
	}
	state, err := stateDir()
	if err != nil {
		return "", err
	}
	// Without the lock, two of us could each find the crontab unchanged.
	lock := flock.New(filepath.Join(state, "crontab.lock"))
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := lock.TryLockContext(waiting, 10*time.Millisecond); err != nil {
		return "", fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer func() { err = errors.Join(err, lock.Close()) }()

	if info, err := os.Stat(s.File); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is no regular file, so it can't be replaced", s.File)
	}
	current, err := s.bytes(ctx)
	switch {
	case err != nil:
		return "", err
	case !bytes.Equal(current, d.table.raw):
		return "", ErrChanged
	case s.File != "":
		return textio.Replace(s.File, edited)
	case len(current) > 0:
		if backup, err = textio.Backup(filepath.Join(state, "crontab"), current); err != nil {
			return "", fmt.Errorf("backing up the crontab: %w", err)
		}
	}
	if err = install(ctx, edited); err != nil && backup != "" {
		err = fmt.Errorf("%w; the old one is kept in %s", err, backup)
	}
	return backup, err
}

func install(ctx context.Context, edited []byte) error {
	file, err := os.CreateTemp("", "crontab-")
	if err != nil {
		return err
	}
	_, err = file.Write(edited)
	if err = errors.Join(err, file.Close()); err == nil {
		// An interrupt must not leave it unknown whether the new one is in.
		if _, err = program(context.WithoutCancel(ctx), file.Name()); err != nil {
			err = fmt.Errorf("the crontab program refused the new crontab: %w", err)
		}
	}
	return errors.Join(err, os.Remove(file.Name()))
}

func stateDir() (string, error) {
	base := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("there is no place for the crontab's lock and backups (%w): set XDG_STATE_HOME", err)
		}
		base = filepath.Join(home, ".local", "state")
	}
	dir := filepath.Join(base, "ansdb")
	return dir, os.MkdirAll(dir, 0o700)
}
