//go:build unix

package importer

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// changedAt returns when a file last changed. Unlike its modification time, cp -p
// and tar can't set that back.
func changedAt(path string, info fs.FileInfo) time.Time {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return info.ModTime()
	}
	return time.Unix(stat.Ctim.Unix())
}
