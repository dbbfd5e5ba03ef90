package engine

import (
	"bytes"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"

	"github.com/ansdb/ansdb/internal/kv"
)

// An orphan is a table that the MANIFEST doesn't name. Either a crash cut a flush or a
// compaction short, and the database has the table's keys elsewhere, or the MANIFEST has
// lost its last record, and the first Commit would delete the only copy.

// orphanSample is how many of an orphan's derived keys CheckOrphans looks for.
const orphanSample = 1024

// Orphaned says where the orphans have keys that the database lacks.
type Orphaned struct{ Log, Derived bool }

// CheckOrphans looks at each orphan's first key under log, whose keys are only ever added.
// Those under derived may be overwritten or deleted. So it looks at more of them, and only
// at those that were written after all that the named tables hold.
func (e *Engine) CheckOrphans(log, derived kv.Key) (Orphaned, error) {
	paths, newest, err := e.orphans()
	return Orphaned{
		Log:     slices.ContainsFunc(paths, func(path string) bool { return e.lacksAny(e.keysIn(path, log, 0, 1)) }),
		Derived: slices.ContainsFunc(paths, func(path string) bool { return e.lacksAny(e.keysIn(path, derived, newest+1, orphanSample)) }),
	}, err
}

// orphans returns their paths, and the newest write in any other table.
func (e *Engine) orphans() (paths []string, newest pebble.SeqNum, err error) {
	names, err := e.fs.List(e.dir)
	if err != nil {
		return nil, 0, classify(err)
	}
	named := map[string]bool{}
	err = e.use(func(db *pebble.DB) error {
		levels, err := db.SSTables()
		for _, table := range slices.Concat(levels...) {
			named[table.BackingSSTNum.String()+".sst"] = true
			newest = max(newest, table.LargestSeqNum)
		}
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	for _, name := range names {
		if !named[name] && strings.HasSuffix(name, ".sst") {
			paths = append(paths, e.fs.PathJoin(e.dir, name))
		}
	}
	return paths, newest, nil
}

// keysIn returns a table's first keys under prefix, of those that were written from since on.
func (e *Engine) keysIn(path string, prefix kv.Key, since pebble.SeqNum, limit int) (keys []kv.Key) {
	// A table that can't be read was never finished.
	_ = (&Remains{fs: e.fs, prefix: prefix}).iterate(path, func(it sstable.Iterator) error {
		for pair := it.SeekGE(prefix, 0); pair != nil && len(keys) < limit; pair = it.Next() {
			if pair.K.SeqNum() >= since {
				keys = append(keys, bytes.Clone(pair.K.UserKey))
			}
		}
		return nil
	})
	return keys
}

func (e *Engine) lacksAny(keys []kv.Key) bool {
	return slices.ContainsFunc(keys, func(key kv.Key) bool {
		value, err := e.Get(key)
		return value == nil || err != nil
	})
}
