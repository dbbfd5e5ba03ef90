package ledger

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/ansdb/ansdb/internal/sys/parallel"
	"github.com/ansdb/ansdb/ledger/internal/engine"
)

// Restore verifies an export and rebuilds it, with the same hashes, as a new store
// in dir, which must be missing or empty. If it fails there is no store.
// The Access of options is ignored.
func Restore(ctx context.Context, dir string, export io.Reader, options Options) (Report, error) {
	at, err := newSite(dir, options)
	if err != nil {
		return Report{}, err
	}
	_, err = os.Stat(at.dir)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err := at.makeFolder(); err != nil {
		return Report{}, err
	}
	occupied := fmt.Errorf("there is already a store at %s: restore into a new or empty folder", at.dir)
	at, lock, err := at.lock()
	if errors.Is(err, errHeld) {
		return Report{}, occupied
	} else if err != nil {
		return Report{}, err
	}
	if at.exists() {
		return Report{}, errors.Join(occupied, lock.Close())
	}
	var report Report
	err = at.build(func(db *engine.Engine) (_ Head, err error) {
		s := newStore(at)
		s.engine = db
		if s.tip, err = readExport(ctx, export, &chain{}, func(events []Event) error { return copyIn(db, events) }); err == nil {
			err = s.indexAll(ctx)
		}
		report.Head = s.tip.Head
		return report.Head, err
	})
	if err == nil {
		return report, lock.Close()
	}
	// What can't be removed here is harmless to the next attempt.
	_ = errors.Join(os.Remove(at.path(lockName)), lock.Close())
	if isNew {
		_ = os.Remove(at.dir)
	}
	return Report{}, err
}

// copyIn stores events that are already chained.
func copyIn(db *engine.Engine, events []Event) error {
	pages := paginate(events)
	encoded := make([][]byte, len(pages))
	_ = parallel.Each(len(pages), 1, func(i int) error {
		encoded[i] = encodePage(pages[i])
		return nil
	})
	return db.Commit(false, func(b engine.Batch) { writePages(b, pages, encoded) })
}
