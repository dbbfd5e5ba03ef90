package engine

import (
	"bytes"
	"context"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// Excise removes the keys in [from, to), atomically and durably. Unlike a
// deletion it leaves no compaction to read them, so their blocks may be damaged.
// It counts as a Commit.
func (e *Engine) Excise(from, to []byte) error {
	return e.change(func(db *pebble.DB) error {
		return db.Excise(context.Background(), pebble.KeyRange{Start: from, End: to})
	})
}

// Mend rewrites what Excise left of damaged tables, so that their files go. It
// counts as a Commit.
func (e *Engine) Mend() error {
	var damaged []pebble.SSTableInfo
	err := e.use(func(db *pebble.DB) error {
		levels, err := db.SSTables()
		damaged = slices.DeleteFunc(slices.Concat(levels...), func(table pebble.SSTableInfo) bool {
			return !table.Virtual || e.scrubTable(table.BackingSSTNum.String()+".sst") == nil
		})
		return err
	})
	for i := 0; i < len(damaged) && err == nil; i++ {
		err = e.rewrite(damaged[i].Smallest.UserKey, damaged[i].Largest.UserKey)
	}
	return err
}

func (e *Engine) rewrite(first, last []byte) error {
	// Pebble only moves a table that nothing overlaps, so one key is written again.
	value, err := e.Get(first)
	if err != nil {
		return err
	}
	return e.change(func(db *pebble.DB) (err error) {
		if value == nil {
			err = db.Delete(first, pebble.NoSync)
		} else {
			err = db.Set(first, value, pebble.NoSync)
		}
		if err != nil {
			return err
		}
		return db.Compact(context.Background(), first, append(bytes.Clone(last), 0), false)
	})
}
