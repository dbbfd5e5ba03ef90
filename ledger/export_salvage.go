package ledger

import (
	"context"
	"errors"
	"io"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/ledger/internal/engine"
)

var errSalvage = errors.New("a store that is open for salvage offers only the reading of its log")

// remains returns the pages of the log that the store's files still hold.
func (s site) remains() (kv.Reader, error) {
	name := dbName
	if s.has(successorName) {
		name = successorName
	}
	remains, err := engine.Salvage(s.fs, s.path(name), space{}.prefix())
	return readerFunc(func(r kv.Range, limit int) ([]kv.Pair, bool, error) {
		pairs, more, err := remains.Read(r, limit)
		return pairs, more, fromEngine(err)
	}), fromEngine(err)
}

// checkStored is checkLog for a log that is read through Pebble, where a damaged
// file also hides the whole ones that it overlaps. It returns the log that
// reaches furthest, and blames the first event that no file has.
func (s site) checkStored(log kv.Reader, head *Head, anchor *Checkpoint) (kv.Reader, tip, error) {
	whole, err := checkLog(log, head, anchor)
	damage, ok := errors.AsType[*IntegrityError](err)
	if !ok || !damage.inFile() {
		return log, whole, err
	}
	remains, failure := s.remains()
	if failure != nil {
		return log, whole, err
	}
	further, failure := checkLog(remains, head, nil)
	if further.Seq <= whole.Seq {
		return log, whole, err
	}
	blamed := &IntegrityError{Reason: damage.Reason}
	if first, ok := errors.AsType[*IntegrityError](failure); ok {
		blamed.Seq = first.Seq
	} else if head == nil {
		blamed.Seq = further.Seq + 1
	}
	return remains, further, blamed
}

// salvaged is the backend of a store that is open for [Salvage].
type salvaged struct {
	log  kv.Reader
	tip  tip
	lock io.Closer
}

func salvage(at site) (*salvaged, error) {
	if !at.exists() {
		return nil, noStore(at.dir)
	}
	at, lock, err := at.lock()
	if err != nil {
		return nil, err
	}
	s := &salvaged{lock: lock}
	if _, err = newStore(at).readHeadFile(Salvage); err == nil {
		s.log, err = at.remains()
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	// Whatever stops the check is the damage that salvage is for.
	s.tip, _ = checkLog(s.log, nil, nil)
	return s, nil
}

func (s *salvaged) read(_ context.Context, in space, r kv.Range, limit int) ([]kv.Pair, bool, error) {
	if in.index != "" {
		return nil, false, index.ErrUnavailable
	}
	return s.log.Read(r, limit)
}

func (s *salvaged) head(context.Context) (tip, error)       { return s.tip, nil }
func (s *salvaged) sealedHead(context.Context) (tip, error) { return s.tip, nil }
func (s *salvaged) close() error                            { return s.lock.Close() }

func (*salvaged) catchUp(context.Context, space) (progress, error) {
	return progress{}, index.ErrUnavailable
}
func (*salvaged) stepDown(context.Context, index.Versions) (bool, error) { return false, nil }
func (*salvaged) commit(context.Context, *request) (Result, error)       { return Result{}, errSalvage }
func (*salvaged) extend(context.Context, []Event) error                  { return errSalvage }
func (*salvaged) scrub(context.Context, uint64) (uint64, error)          { return 0, errSalvage }
func (*salvaged) drop(context.Context, []string) ([]string, error)       { return nil, errSalvage }
func (*salvaged) rebuild(context.Context, []string) (uint64, error)      { return 0, errSalvage }
func (*salvaged) audit(context.Context, string, kv.Key) (sample, error)  { return sample{}, errSalvage }
