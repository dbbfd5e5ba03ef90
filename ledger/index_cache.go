package ledger

// The cache holds the indexes that a store can't, because its owner or its own indexes
// are of another release. It is a store in a folder under cache/ that borrows the log.
// Processes of one release share it as they share any store, so it is built once and
// then caught up.
//
// No erased text outlives an erasure here. Whoever finishes one, in any release,
// deletes cache/ before the log can be read again. An engine whose folder was deleted
// writes no more, and a cache that is begun afterwards sees only the new log.

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/ledger/internal/engine"
)

// errNoCache is Windows' answer: there an open file can't be deleted, so a cache
// that some process has open would hold up an erasure.
var errNoCache = errors.New("indexes are not cached on this system")

// cacheDir is the folder of this release's cache.
func (s site) cacheDir() string {
	return filepath.Join(s.dir, cacheName, cachedIndexesName, s.versions().Tag())
}

func (s site) hasCache() bool {
	_, err := os.Stat(s.cacheDir())
	return err == nil
}

// removeCaches deletes those of all releases. A process that is using one begins it again.
func (s site) removeCaches() error {
	return os.RemoveAll(filepath.Join(s.dir, cacheName, cachedIndexesName))
}

// openCache returns the Ledger of the cache, which connects when it is first used.
func (l *Ledger) openCache() (*Ledger, error) {
	l.cacheMu.Lock()
	defer l.cacheMu.Unlock()
	if runtime.GOOS == "windows" {
		return nil, errNoCache
	}
	if l.cache == nil {
		at := l.site
		at.dir = l.site.cacheDir()
		l.cache = newLedger(at, MustExist)
		l.cache.lender = l
	}
	return l.cache, nil
}

// closeCache leaves a closed cache in place, so that no other is opened.
func (l *Ledger) closeCache() {
	if cache, err := l.openCache(); err == nil {
		_ = cache.Close() // What it fails to keep is derived again.
	}
}

// ownCache takes the cache at a site, or fails with errHeld. One that is damaged,
// or was derived from another log, is begun again.
func ownCache(at site, lender *Ledger) (*owner, error) {
	// MkdirAll would bring back a store's folder that was deleted.
	indexes := filepath.Dir(at.dir)
	for _, dir := range []string{filepath.Dir(indexes), indexes, at.dir} {
		if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	at, lock, err := at.lock()
	if err != nil {
		return nil, err
	}
	s, err := openBorrower(at, lender)
	if err != nil && at.fs.RemoveAll(at.path(dbName)) == nil {
		s, err = openBorrower(at, lender)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return serve(s, lock), nil
}

func openBorrower(at site, lender *Ledger) (_ *store, err error) {
	s := newStore(at)
	s.lender, s.borrowedLog = lender, lender.log(context.Background())
	s.engine, err = engine.Open(at.fs, at.path(dbName), engine.Create, at.present)
	if err != nil {
		return nil, err
	}
	if err := s.loadBorrowedHead(); err != nil {
		return nil, errors.Join(err, s.engine.Close())
	}
	s.loadCursors()
	return s, nil
}

// loadBorrowedHead checks that the log still has the last event that the cache knows of.
func (s *store) loadBorrowedHead() error {
	value, err := s.engine.Get(kv.Tag(familyBorrowed))
	if value == nil {
		return err
	}
	r := binenc.NewReader(value)
	noted := getHead(&r)
	s.tip, err = s.borrowedTip(noted.Seq)
	if err == nil && s.tip.Head != noted {
		return errors.New("the cache was derived from another log")
	}
	return err
}

func (s *store) borrowedTip(seq uint64) (tip, error) {
	view := &View{tip: tip{Head: Head{Seq: seq}}, log: s.borrowedLog}
	e, err := view.event(seq, Whole)
	if err != nil {
		return tip{}, err
	}
	return e.tip(), nil
}

// borrowUpTo moves a cache's head on to seq, which is a head of the log. The caller has the turn.
func (s *store) borrowUpTo(seq uint64) error {
	if s.lender == nil || seq <= s.tip.Seq {
		return nil
	}
	head, err := s.borrowedTip(seq)
	if err != nil {
		return err
	}
	err = s.engine.Commit(false, func(b engine.Batch) { b.Set(kv.Tag(familyBorrowed), nil, putHead(nil, head.Head)) })
	if err != nil {
		return fromEngine(err)
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.tip = head
	return nil
}

// keptByLender reports whether a cache can do without an index, since the store has this version.
func (s *store) keptByLender(ix indexer) bool {
	if s.lender == nil {
		return false
	}
	kept, _ := s.lender.covers(context.Background(), space{index: ix.Name, version: ix.Version})
	return kept
}
