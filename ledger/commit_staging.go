package ledger

import (
	"errors"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/ledger/internal/engine"
	"github.com/ansdb/ansdb/ledger/internal/headfile"
)

// stage makes a whole, synced database under the staging name, or none.
func (s site) stage(fill func(*engine.Engine) error) (err error) {
	staging := s.path(stagingName)
	if err := s.fs.RemoveAll(staging); err != nil {
		return err
	}
	db, err := engine.Open(s.fs, staging, engine.Create, s.present)
	if err == nil {
		if err = fill(db); err == nil {
			err = db.Commit(true, writeFormat)
		}
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		return errors.Join(err, s.fs.RemoveAll(staging))
	}
	return nil
}

// build makes a database under another name, and moves it into place once fill
// has succeeded, so that a store never exists in part.
func (s site) build(fill func(*engine.Engine) (Head, error)) (err error) {
	var head Head
	err = s.stage(func(db *engine.Engine) (err error) {
		head, err = fill(db)
		return err
	})
	if err != nil {
		return err
	}
	staging := s.path(stagingName)
	defer func() {
		if err != nil {
			err = errors.Join(err, s.fs.RemoveAll(staging))
		}
	}()
	// A head file that is behind its store is harmless, so it can come first.
	file := headfile.New(s.fs, s.path(headName))
	if err := file.Note(headfile.Mark{Format: storeFormat}); err != nil {
		return err
	}
	if err := headfile.Publish(s.fs, staging, s.path(dbName)); err != nil || head.Seq == 0 {
		return err
	}
	return errors.Join(file.Note(markOf(head)), file.Close())
}

func writeFormat(b engine.Batch) {
	b.Set(kv.Tag(familyFormat), nil, binenc.Writer{}.Uint(storeFormat))
}
