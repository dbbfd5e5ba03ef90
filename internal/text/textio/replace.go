package textio

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace gives a user's file new content, whole or not at all, and keeps its mode
// and any link to it. If it exists, it is first copied to the backup that is returned.
func Replace(path string, content []byte) (backup string, err error) {
	mode := fs.FileMode(0o600)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
		old, readErr := os.ReadFile(path)
		info, err := os.Stat(path)
		if err = errors.Join(readErr, err); err != nil {
			return "", err
		}
		mode = info.Mode().Perm()
		if backup, err = Backup(path, old); err != nil {
			return "", err
		}
	} else if _, linkErr := os.Lstat(path); linkErr == nil {
		return "", err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return backup, err
	}
	if err = errors.Join(fill(file, content), os.Chmod(file.Name(), mode)); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		err = errors.Join(err, os.Remove(file.Name()))
	}
	return backup, err
}

// Backup writes a private file, named after path, that takes the place of no other.
func Backup(path string, content []byte) (backup string, err error) {
	backup = path + ".bak"
	for n := 2; ; n++ {
		file, err := os.OpenFile(backup, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			return backup, fill(file, content)
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		backup = fmt.Sprint(path, ".bak", n)
	}
}

func fill(file *os.File, content []byte) error {
	_, err := file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}
