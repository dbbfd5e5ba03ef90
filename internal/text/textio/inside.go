package textio

import (
	"os"
	"path/filepath"
)

// IsInside says whether writing to path would write in or under dir. It compares
// folders, not names, since links and case give one folder many names.
func IsInside(path, dir string) bool {
	folder, err := os.Stat(dir)
	if err != nil {
		return false
	}
	// Cleaning the path first would undo a ".." that follows a link.
	parent, _ := filepath.Split(path)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		parent, _ = filepath.Split(real)
	}
	var below os.FileInfo
	for parent += "."; ; parent += string(filepath.Separator) + ".." {
		here, err := os.Stat(parent)
		if err != nil || below != nil && os.SameFile(here, below) {
			return false
		} else if os.SameFile(here, folder) {
			return true
		}
		below = here
	}
}

// WouldBeInside is IsInside for a folder that may have yet to be made, given by its clean path.
func WouldBeInside(folder, dir string) bool {
	for {
		if _, err := os.Stat(folder); err == nil || filepath.Dir(folder) == folder {
			return IsInside(folder+string(filepath.Separator)+"file", dir)
		}
		folder = filepath.Dir(folder)
	}
}
