package importer

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/ansdb/ansdb"
)

const (
	// After a round, the next waits restFactor times as long as that one worked, within these
	// bounds. So following a large log, which is checked from its start, takes little of a core.
	restFactor = 80
	minRest    = 200 * time.Millisecond
	maxRest    = 5 * time.Second
	// sweepInterval is how often every file is looked at, since a network's file system gives no notices.
	sweepInterval = 30 * time.Second
)

// Watch imports, and then goes on importing whatever changes until ctx ends, which is
// no error. It calls done with the first report, and with each later one that has news.
// A later one is only of the files that changed, and repeats no note.
func Watch(ctx context.Context, paths []string, open func() (*ansdb.DB, error), options Options, done func(*Report) error) error {
	notices, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("files can't be watched: %w", err)
	}
	defer func() { _ = notices.Close() }() // Nothing depends on the last notices.
	w := &watcher{notices: notices, roots: map[string]string{}, named: map[string]string{}, sweep: true}
	job := &job{Options: options, paths: paths, open: open, watcher: w, stopInput: ctx.Done()}
	sweeps := time.NewTicker(sweepInterval)
	defer sweeps.Stop()
	told := map[Problem]bool{}
	for {
		began := time.Now()
		report, err := job.run(ctx)
		if err != nil && ctx.Err() == nil {
			return err
		}
		rest := minRest
		if job.following {
			rest = min(max(restFactor*time.Since(began), minRest), maxRest)
		}
		if hasNews := report.dropTold(told); err == nil && (hasNews || !job.following) {
			if err := done(report); err != nil {
				return err
			}
		}
		job.following, job.Progress = true, nil
		if !w.wait(ctx, time.After(rest), sweeps.C) {
			return nil
		}
	}
}

// watcher gathers the file system's notices between two rounds. A nil one follows nothing.
type watcher struct {
	notices *fsnotify.Watcher
	// roots has the path that each folder being followed was found under.
	roots map[string]string
	// named has each file that was named, by the path that its notices have.
	named map[string]string
	// changed has the paths that there have been notices of, and sweep says that the next
	// round looks at every file.
	changed map[string]bool
	sweep   bool
}

// follow asks for notices of the files in a folder. One that is refused them is still swept.
func (w *watcher) follow(folder, root string) {
	if w != nil && w.notices.Add(folder) == nil {
		w.roots[filepath.Clean(folder)] = root
	}
}

// followFile watches a file's folder, since a file may be replaced and not written to.
func (w *watcher) followFile(path string) {
	if w == nil {
		return
	}
	real, err := filepath.EvalSymlinks(path)
	if err == nil && w.notices.Add(filepath.Dir(real)) == nil {
		w.named[real] = path
	}
}

// wait returns once it has rested and there is something to look at, or false if ctx has ended.
func (w *watcher) wait(ctx context.Context, rested, sweeps <-chan time.Time) bool {
	w.changed, w.sweep = map[string]bool{}, false
	for rested != nil || len(w.changed) == 0 && !w.sweep {
		select {
		case <-ctx.Done():
			return false
		case <-rested:
			rested = nil
		case <-sweeps:
			w.sweep = true
		case lost := <-w.notices.Errors:
			w.sweep = w.sweep || lost != nil
		case notice := <-w.notices.Events:
			w.note(notice)
		}
	}
	return true
}

func (w *watcher) note(notice fsnotify.Event) {
	// A database changes through its WAL.
	path := strings.TrimSuffix(filepath.Clean(notice.Name), "-wal")
	// Notices from under a folder that was moved would go on bearing its old name.
	if notice.Has(fsnotify.Rename|fsnotify.Remove) && w.roots[path] != "" {
		for folder := range w.roots {
			if folder == path || strings.HasPrefix(folder, path+string(filepath.Separator)) {
				_ = w.notices.Remove(folder) // It may have gone by itself.
				delete(w.roots, folder)
			}
		}
	}
	isFollowed := w.roots[filepath.Dir(path)] != "" || w.named[path] != ""
	if isFollowed && notice.Has(fsnotify.Write|fsnotify.Create) {
		w.changed[path] = true
	}
}

// findChanged lists the files that there have been notices of.
func (j *job) findChanged(report *Report) (files []*file) {
	for path := range j.watcher.changed {
		root, name := j.watcher.roots[filepath.Dir(path)], j.watcher.named[path]
		info, err := os.Lstat(path)
		switch {
		case err != nil:
			// It has gone again.
		case info.IsDir() && root != "":
			found, _ := j.walk(root, path, report)
			files = append(files, found...)
		case info.Mode().IsRegular() && name != "":
			files = append(files, &file{path: name, info: info})
		case info.Mode().IsRegular():
			files = append(files, &file{path: path, info: info, root: root})
		}
	}
	oldestFirst(files)
	return files
}

// dropTold takes out the notes that have been told, and reports whether anything is left.
func (r *Report) dropTold(told map[Problem]bool) (hasNews bool) {
	wasTold := func(p Problem) bool {
		was := told[p]
		told[p] = true
		return was
	}
	listed := len(r.Damaged)
	r.Damaged = slices.DeleteFunc(r.Damaged, wasTold)
	r.DamagedLines -= listed - len(r.Damaged)
	r.Skipped = slices.DeleteFunc(r.Skipped, func(s Skipped) bool { return wasTold(Problem{File: s.File, Reason: s.Reason}) })
	r.Warnings = slices.DeleteFunc(r.Warnings, func(warning string) bool { return wasTold(Problem{Reason: warning}) })
	return r.Appended+r.Revised+r.Graded+len(r.Damaged)+len(r.Skipped) > 0
}
