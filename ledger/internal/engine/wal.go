package engine

import "github.com/cockroachdb/pebble/v2/vfs"

const (
	// padAfter is how many small commits in a row show that more will follow.
	padAfter = 8
	// smallCommit is the most that a small commit writes.
	smallCommit = 64 << 10
	maxPadding  = 256 << 10
)

var padding [maxPadding]byte

// paddedWAL writes zeros ahead of a stream of small commits. A sync that doesn't
// grow its file needs no journal entry, and takes half as long. Pebble reads zeros
// as the end of a WAL, as it must for those that it reuses.
type paddedWAL struct {
	vfs.File
	// written is where the next write goes, and size how long the file is.
	written, synced, size int64
	smallCommits          int
}

func padded(file vfs.File) vfs.File {
	w := &paddedWAL{File: file}
	if info, err := file.Stat(); err == nil {
		w.size = info.Size()
	}
	return w
}

func (w *paddedWAL) Write(p []byte) (int, error) {
	n, err := w.File.Write(p)
	w.written += int64(n)
	return n, err
}

func (w *paddedWAL) SyncData() error {
	if w.smallCommits++; w.written-w.synced > smallCommit {
		w.smallCommits = 0
	}
	if w.synced = w.written; w.written > w.size && w.smallCommits > padAfter {
		n, err := w.WriteAt(padding[:min(w.written, maxPadding)], w.written)
		if w.size = w.written + int64(n); err != nil {
			return err
		}
	}
	return w.File.SyncData()
}
