package exec

import (
	"errors"
	"fmt"

	"github.com/ansdb/ansdb/internal/sys/scratch"
)

// maxTemporary is how much a run's temporary files may hold at once, so that a runaway query
// can't fill the disk that the ledger is on.
const maxTemporary = 16 << 30

// temporaryFile is a file in the store's cache/, made when it is first needed.
type temporaryFile struct {
	*scratch.File
	run  *Run
	size int64
}

// open reports whether there is a file to write to. A bare view has no folder for one.
func (f *temporaryFile) open(r *Run) bool {
	if f.run == nil {
		file, err := scratch.Create(r.Context)
		f.run, f.File = r, file
		if !errors.Is(err, scratch.ErrNoFolder) {
			f.fail(err)
		}
	}
	return f.File != nil
}

func (f *temporaryFile) Write(bytes []byte) (int, error) {
	if f.run.onDisk+int64(len(bytes)) > maxTemporary {
		return 0, fmt.Errorf("it would be over the limit of %s", size(maxTemporary))
	}
	n, err := f.File.Write(bytes)
	f.size += int64(n)
	f.run.onDisk += int64(n)
	return n, err
}

func (f *temporaryFile) fail(err error) {
	if err != nil {
		f.run.fail(fmt.Errorf("the query needs more memory than its limit of %s, and its temporary file failed: %w", size(f.run.MaxMemory), err))
	}
}

func (f *temporaryFile) close() {
	if f.File != nil {
		f.run.onDisk -= f.size
		f.fail(f.Close())
	}
}
