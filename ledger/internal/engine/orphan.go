package engine

import (
	"bytes"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"

	"github.com/ansdb/ansdb/internal/kv"
)

// HasOrphan reports whether a table that the MANIFEST doesn't name starts its keys
// under prefix with one that the database lacks. Either a crash cut a flush short, or
// the MANIFEST has lost its last record, and the first Commit would delete the only copy.
func (e *Engine) HasOrphan(prefix kv.Key) (found bool, err error) {
	names, err := e.fs.List(e.dir)
	if err != nil {
		return false, classify(err)
	}
	named := map[string]bool{}
	err = e.use(func(db *pebble.DB) error {
		levels, err := db.SSTables()
		for _, table := range slices.Concat(levels...) {
			named[table.BackingSSTNum.String()+".sst"] = true
		}
		return err
	})
	for _, name := range names {
		if err != nil || found || named[name] || !strings.HasSuffix(name, ".sst") {
			continue
		}
		var first kv.Key
		// A table that can't be read was never finished.
		_ = (&Remains{fs: e.fs, prefix: prefix}).iterate(e.fs.PathJoin(e.dir, name), func(it sstable.Iterator) error {
			if pair := it.SeekGE(prefix, 0); pair != nil {
				first = bytes.Clone(pair.K.UserKey)
			}
			return nil
		})
		if first != nil {
			value, failure := e.Get(first)
			found = value == nil || failure != nil
		}
	}
	return found, err
}
