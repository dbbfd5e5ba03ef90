//go:build unix

package witness

import (
	"io/fs"
	"os"
	"syscall"
)

const errOtherDevice = syscall.EXDEV

// renamePlainly is for a file system that can't refuse a taken name. The most that a
// folder can replace, if one appears after the check, is an empty folder.
func renamePlainly(from, to string) error {
	if exists(to) {
		return fs.ErrExist
	}
	return os.Rename(from, to)
}
