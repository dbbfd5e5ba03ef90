package cron

// An import that finds nothing new appends nothing, so the ledger can't show that it ran.
// Each import therefore leaves a note in the store's folder, in place of the last one for
// the same paths. A file for each list of paths lets two jobs end at the same moment.

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// importCommand is a Trace's command, and the kind of its runs.
	importCommand = "import"
	notesFolder   = "import-runs"
	// anyPaths names the note of the last import, whatever it read.
	anyPaths = "last"
)

type importNote struct {
	Time  time.Time `json:"time"`
	Error string    `json:"error,omitempty"`
}

// noteName is the same for all spellings of the same paths, in any order.
func noteName(paths []string) string {
	var files []string
	for _, path := range paths {
		if absolute, err := filepath.Abs(path); err == nil && path != "-" {
			path = absolute
		}
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		files = append(files, path)
	}
	slices.Sort(files)
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(files, "\x00"))))
}

// NoteImport notes in a store's folder that an import of those paths has just ended, with
// that failure or none.
func NoteImport(dir string, paths []string, failure error) error {
	note := importNote{Time: time.Now().Truncate(time.Microsecond)}
	if failure != nil {
		note.Error = fmt.Sprintf("%.300s", failure)
	}
	text, err := json.Marshal(note)
	if err != nil {
		return err
	}
	folder := filepath.Join(dir, notesFolder)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return errors.Join(replaceFile(folder, noteName(paths), text), replaceFile(folder, anyPaths, text))
}

func replaceFile(folder, name string, text []byte) error {
	file, err := os.CreateTemp(folder, "new-")
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), filepath.Join(folder, name))
}

// lastImport returns the run of a note. Its time is zero if there is none.
func lastImport(dir, name string, zone *time.Location) (Run, error) {
	path := filepath.Join(dir, notesFolder, name)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Run{}, nil
	} else if err != nil {
		return Run{}, err
	}
	var note importNote
	if err := json.Unmarshal(text, &note); err != nil {
		return Run{}, fmt.Errorf("%s: %w", path, err)
	}
	return Run{Time: note.Time.In(zone), Kind: importCommand, Dir: dir, Error: note.Error}, nil
}

// importNoteOf returns the name of the note that an import with those arguments leaves.
func (r *reader) importNoteOf(args []string) string {
	var paths []string
	for _, arg := range args {
		path := arg
		if arg != "-" {
			path = r.resolve(arg)
		}
		// Only the shell knows what a pattern or a command's output comes to.
		if strings.ContainsAny(arg, "*?[") || strings.Contains(path, opaque) {
			return anyPaths
		}
		paths = append(paths, path)
	}
	return noteName(paths)
}
