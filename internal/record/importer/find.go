package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// find lists the files under the job's paths. It checks those that were named, so that a
// mistake on the command line changes nothing.
func (j *job) find(ctx context.Context, report *Report) (files []*file, err error) {
	if j.watcher != nil && !j.watcher.sweep {
		return j.findChanged(report), nil
	}
	paths, named := j.paths, !j.following
	if len(paths) == 0 {
		named = false
		paths, report.Found, err = usualPaths()
	}
	// A watch may be started before any agent has run.
	if err != nil && (j.watcher == nil || !errors.Is(err, errNoLogs)) {
		return nil, err
	}
	for _, path := range paths {
		info, err := statInput(path)
		switch {
		case err != nil && named:
			return files, err
		case err != nil:
			report.skip(path, err)
		case info.IsDir() && path != Stdin:
			found, err := j.walk(path, path, report)
			files = append(files, found...)
			if err != nil && named {
				return files, err
			} else if err != nil {
				report.skip(path, err)
			}
		case named:
			j.watcher.followFile(path)
			f := &file{path: path, info: info, named: true, stop: j.stopInput}
			err := f.check(ctx)
			switch {
			case errors.Is(err, errEmpty), errors.Is(err, errBegun):
				report.skip(path, err)
			case err != nil:
				return files, fmt.Errorf("%s: %w", path, err)
			default:
				files = append(files, f)
			}
		case info.Mode().IsRegular() && path != Stdin:
			j.watcher.followFile(path)
			files = append(files, &file{path: path, info: info})
		}
	}
	return files, nil
}

func statInput(path string) (fs.FileInfo, error) {
	if path == Stdin {
		return os.Stdin.Stat()
	}
	return os.Stat(path)
}

// check finds out whether a file can be imported.
func (f *file) check(ctx context.Context) error {
	err := f.open(ctx)
	// A pipe can be read only once, so it stays open.
	if f.isRegular() || err != nil {
		f.close()
	}
	return err
}

// walk lists the files under a folder in root, oldest first, so that a session comes before its forks.
func (j *job) walk(root, folder string, report *Report) (files []*file, err error) {
	store, _ := os.Stat(j.Store)
	// The separator makes the walk follow a root that is a link.
	folder = filepath.Clean(folder) + string(filepath.Separator)
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case err != nil && path == folder:
			return err
		case err != nil:
			report.skip(path, err)
		case info.IsDir() && (os.SameFile(info, store) || info.Name() == ".git" && filepath.Clean(path) != filepath.Clean(root)):
			report.skip(path, errors.New("it is a store or a repository, not a folder of logs"))
			return filepath.SkipDir
		case info.IsDir():
			j.watcher.follow(path, root)
		case info.Mode().IsRegular():
			files = append(files, &file{path: path, info: info, root: root})
		default:
			report.skip(path, errors.New("it is a link or a special file: name it to import it"))
		}
		return nil
	})
	oldestFirst(files)
	return files, err
}

func oldestFirst(files []*file) {
	slices.SortStableFunc(files, func(a, b *file) int { return a.info.ModTime().Compare(b.info.ModTime()) })
}
