package main

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// bulkBytes is the size of an append from which ansdb indexes its words at once. It leaves
// smaller ones to the next search, so the peer is spared them too.
const bulkBytes = 256 << 10

// fullText is the peer's index of words. Like ansdb's, it keeps no copy of the text, and is
// built beside the appends, on another core, with no sync. For that it has a file of its own.
type fullText struct {
	db *sql.DB
	// building runs one batch at a time.
	building errgroup.Group
}

func openFullText(dir string) (*fullText, error) {
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(dir, "texts.db")+"?_journal_mode=WAL&_synchronous=OFF&_cache_size=-65536&_mutex=no")
	if err != nil {
		return nil, err
	}
	f := &fullText{db: db}
	f.building.SetLimit(1)
	_, err = db.ExecContext(context.Background(), "CREATE VIRTUAL TABLE IF NOT EXISTS texts USING "+fullTextModule+"(text, content='')")
	return f, err
}

// follow indexes an append whose first event has that seq, if it is a large one.
func (f *fullText) follow(first uint64, entries []ansdb.Entry) {
	size := 0
	for i := range entries {
		size += len(entries[i].Body)
	}
	if size >= bulkBytes {
		f.building.Go(func() error { return f.index(first, entries) })
	}
}

func (f *fullText) index(first uint64, entries []ansdb.Entry) (err error) {
	ctx := context.Background()
	tx, err := f.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	insert, err := tx.PrepareContext(ctx, "INSERT INTO texts (rowid, text) VALUES (?, ?)")
	if err != nil {
		return errors.Join(err, tx.Rollback())
	}
	defer func() { err = errors.Join(err, insert.Close()) }()
	for i := range entries {
		if _, err := insert.ExecContext(ctx, int64(first)+int64(i), textOf(&entries[i])); err != nil {
			return errors.Join(err, tx.Rollback())
		}
	}
	return tx.Commit()
}

func (f *fullText) close() error { return errors.Join(f.building.Wait(), f.db.Close()) }

// textOf returns the text that ansdb searches in one of the generator's events.
func textOf(e *ansdb.Entry) string {
	body := rawjson.Value(e.Body)
	text := body.First("text", "output", "value").Text()
	for _, member := range body.Get("input").Members() {
		text += member.Text() + "\n"
	}
	return text
}
