package recall

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
)

// fileList keeps an answer's list of files in order, the most recently used first.
//
// Calls may name one file in several ways, each of which is a File of the fold. The list has
// it once: as the last call spelled it if that was a tool's, and resolved if it was the shell's.
type fileList struct {
	paths []string
	// order has the entry of each of paths, and byFile has them by their resolved paths.
	order  []*listed
	byFile map[string]*listed
	last   map[string]knew.Citation
	lines  map[string]knew.Lines
	// changed has the files whose last call is not yet in the list.
	changed Files
}

// listed is one file of a list.
type listed struct {
	// file is resolved, and path is how the list spells it.
	file, path string
	// uses has the last use of each of its names, the newest first.
	uses []File
}

func newFileList(all Files) fileList {
	return fileList{
		paths: make([]string, 0, len(all)), byFile: make(map[string]*listed, len(all)), changed: maps.Clone(all),
		last: make(map[string]knew.Citation, len(all)), lines: make(map[string]knew.Lines, len(all)),
	}
}

// lastOf returns the seq of the last use of a resolved path, or 0.
func (l *fileList) lastOf(file string) uint64 {
	if entry := l.byFile[file]; entry != nil {
		return entry.uses[0].Seq
	}
	return 0
}

// newerThan counts the files that were last used after a position.
func (l *fileList) newerThan(at trail.Position) int {
	n, _ := slices.BinarySearchFunc(l.order, at, func(e *listed, at trail.Position) int { return at.Compare(e.uses[0].Position) })
	return n
}

// update moves the files that have changed to their new places.
func (l *fileList) update(session *files.Session, zone *time.Location) error {
	if len(l.changed) == 0 {
		return nil
	}
	// With the newest first, filling an empty list only ever appends.
	for _, use := range slices.SortedFunc(maps.Values(l.changed), newestFirst) {
		// A shell that has never moved is in the session's folder, which saves a look-up.
		tool := use.shell
		if use.moved == 0 {
			tool = ""
		}
		file, err := session.Resolve(use.path, tool, use.Position)
		if err != nil {
			return err
		}
		l.add(file, use, zone)
	}
	clear(l.changed)
	return nil
}

// newestFirst keeps the files of one call in its own order.
func newestFirst(a, b File) int { return cmp.Or(b.Compare(a.Position), a.place-b.place) }

func (l *fileList) add(file string, use File, zone *time.Location) {
	entry := l.byFile[file]
	if entry == nil {
		entry = &listed{file: file}
		l.byFile[file] = entry
	} else {
		l.remove(entry)
	}
	entry.uses = append(slices.DeleteFunc(entry.uses, func(f File) bool { return f.name == use.name }), use)
	slices.SortFunc(entry.uses, newestFirst)
	last := entry.uses[0]
	entry.path = last.path
	if last.shell != "" {
		entry.path = file
	}
	lines := last.lines
	for _, earlier := range entry.uses[1:] {
		if earlier.era == last.era {
			lines = union(lines, earlier.lines)
		}
	}
	i, _ := slices.BinarySearchFunc(l.order, last, func(e *listed, f File) int { return newestFirst(e.uses[0], f) })
	l.paths, l.order = slices.Insert(l.paths, i, entry.path), slices.Insert(l.order, i, entry)
	l.last[entry.path] = knew.Citation{Seq: last.Seq, Time: when.In(when.FromMicros(last.Time), zone), Source: last.source}
	l.lines[entry.path] = lines
}

func (l *fileList) remove(entry *listed) {
	i := l.newerThan(entry.uses[0].Position)
	i += slices.Index(l.order[i:], entry)
	l.paths, l.order = slices.Delete(l.paths, i, i+1), slices.Delete(l.order, i, i+1)
	delete(l.last, entry.path)
	delete(l.lines, entry.path)
}
