package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/search"
)

// store is what is measured. append is atomic and synced, and may be called concurrently.
type store interface {
	append(entries []ansdb.Entry) error
	// settle waits until the index of words has all that was appended in bulk.
	settle() error
	close() error
}

// openers opens the product, the peer and the floor.
var openers = [...]func(dir string) (store, error){
	func(dir string) (store, error) { return openProduct(dir) },
	func(dir string) (store, error) { return openPeer(dir) },
	func(dir string) (store, error) { return openFloor(dir) },
}

// product is ansdb, with its indexes and projections on.
type product struct{ db *ansdb.DB }

func openProduct(dir string) (*product, error) {
	db, err := ansdb.Open(context.Background(), dir)
	return &product{db}, err
}

func (p *product) append(entries []ansdb.Entry) error {
	_, err := p.db.Append(context.Background(), entries)
	return err
}

func (p *product) verify() error {
	_, err := p.db.Verify(context.Background())
	return err
}

// query returns the number of rows.
func (p *product) query(statement string) (rows int, err error) {
	result, err := p.db.Query(context.Background(), statement)
	if err != nil {
		return 0, err
	}
	for _, err := range result.Rows() {
		if err != nil {
			return 0, err
		}
		rows++
	}
	return rows, nil
}

// settle reads the index, since one that falls far behind is left to its reader.
func (p *product) settle() error {
	view, err := p.db.View(context.Background())
	if err == nil {
		_, err = view.Index(search.Spec.Indexer())
	}
	return err
}

func (p *product) close() error { return p.db.Close() }

// floor is a hash-chained JSON Lines file with no index.
type floor struct {
	mu   sync.Mutex
	file *os.File
	out  *bufio.Writer
	last link
}

func openFloor(dir string) (*floor, error) {
	file, err := os.OpenFile(filepath.Join(dir, "events.jsonl"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return &floor{file: file, out: bufio.NewWriterSize(file, 1<<20)}, err
}

func (f *floor) append(entries []ansdb.Entry) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now().UnixMicro()
	for i := range entries {
		l := newLink(&entries[i], f.last.seq+1, f.last.hash, now, i+1 < len(entries))
		h := l.headers
		fmt.Fprintf(f.out, `{"seq":%d,"recorded":%d,"from":%d,"kind":"%s","agent":"%s","session":"%s","subject":"%s","id":"%s","hash":"%x","salt":"%x","body":%s}`+"\n",
			l.seq, l.recorded, l.from, h[0], h[1], h[2], h[3], h[4], l.hash[:], l.salt, l.body)
		f.last = l
	}
	return errors.Join(f.out.Flush(), f.file.Sync())
}

func (*floor) settle() error { return nil }

func (f *floor) close() error { return f.file.Close() }

func sizeOf(dir string) (bytes int64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			bytes += info.Size()
		}
		return err
	})
	return bytes, err
}
