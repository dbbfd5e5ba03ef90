package textio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// PartialPrefix starts the name of a file that Save has not finished.
const PartialPrefix = "partial-"

// Save writes a private file whole or not at all, compressed if its name ends in
// .zst or .gz. If the file exists and mayReplace then says no, the new one gets
// another name beside it. Save returns the name that it used.
func Save(path string, write func(io.Writer) error, mayReplace func() bool) (saved string, err error) {
	info, err := os.Stat(path)
	exists := err == nil
	if exists && !info.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return "", err
		}
		return path, errors.Join(compressed(device, path, write), device.Close())
	}
	target := path
	if real, err := filepath.EvalSymlinks(path); err == nil {
		target = real
	}
	file, err := os.CreateTemp(filepath.Dir(target), PartialPrefix+"*-"+filepath.Base(target))
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("writing %s: %w", path, cause.Err)
	} else if err != nil {
		return "", err
	}
	if err = compressed(file, path, write); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil && exists && !mayReplace() {
		return file.Name(), nil
	}
	if err == nil {
		err = os.Rename(file.Name(), target)
	}
	if err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return path, nil
}

func compressed(w io.Writer, name string, write func(io.Writer) error) (err error) {
	var packer io.WriteCloser
	switch strings.ToLower(filepath.Ext(name)) {
	case ".zst":
		if packer, err = zstd.NewWriter(w); err != nil {
			return err
		}
	case ".gz":
		packer = gzip.NewWriter(w)
	default:
		return write(w)
	}
	return errors.Join(write(packer), packer.Close())
}
