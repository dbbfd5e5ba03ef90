package ledger

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/ledger/internal/engine"
	"github.com/ansdb/ansdb/ledger/internal/headfile"
)

// rewrite commits events, among them an erase event, by copying the log to a new
// database without the erased bodies and without any index. Pebble keeps old values
// in WALs, in tables that it has yet to compact and in parts of tables that it no
// longer uses, so only new files are sure to be free of them.
//
//	db.new  → db.next     the copy is whole and synced: this is the commit
//	db.next → db          by whoever opens the store next, having deleted db
//
// The store stops either way, and its caller has the turn.
func (s *store) rewrite(events []Event) error {
	targets := erasures{}
	for i := range events {
		targets.note(&events[i])
	}
	for i := range events {
		targets.apply(&events[i])
	}
	return s.rewriteWith(targets, func(db *engine.Engine) (Head, error) {
		return events[len(events)-1].tip().Head, copyIn(db, events)
	})
}

// rewriteWith is rewrite for new events that add copies in, without their erased bodies. It returns the last.
func (s *store) rewriteWith(targets erasures, add func(*engine.Engine) (Head, error)) error {
	var head Head
	err := s.stage(func(db *engine.Engine) (err error) {
		if err := s.copyLog(db, targets); err != nil {
			return err
		}
		head, err = add(db)
		return err
	})
	if _, damaged := errors.AsType[*IntegrityError](err); damaged {
		return err
	} else if err != nil {
		return fmt.Errorf("nothing was erased, because copying the log failed: %w", fromEngine(err))
	}
	defer s.stop()
	if err = s.present(); err == nil {
		err = headfile.Publish(s.fs, s.path(stagingName), s.path(successorName))
	}
	if err == nil {
		err = s.headFile.Note(markOf(head))
	}
	if err != nil {
		return failedWrite(err)
	}
	return nil
}

func (s *store) copyLog(db *engine.Engine, targets erasures) error {
	seqs, prefix := slices.Sorted(maps.Keys(targets)), space{}.prefix()
	for next := uint64(1); next <= s.tip.Seq; {
		pairs, _, err := s.log().Read(kv.Range{From: pageKey(next)}, feedPages)
		if err == nil && len(pairs) == 0 {
			err = broken(next, "the event is missing from the store")
		}
		for i := 0; i < len(pairs) && err == nil; i++ {
			if next, _ = pairs[i].Key.CutUint(); len(seqs) > 0 && seqs[0] <= next {
				pairs[i].Value, err = withoutBodies(pairs[i], targets)
			}
			next++
			done, _ := slices.BinarySearch(seqs, next)
			seqs = seqs[done:]
		}
		if err != nil {
			return err
		}
		err = db.Commit(false, func(b engine.Batch) {
			for _, pair := range pairs {
				b.Set(prefix, pair.Key, pair.Value)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func withoutBodies(stored kv.Pair, targets erasures) ([]byte, error) {
	p, err := openPage(stored)
	if err == nil {
		err = p.decode(Whole)
	}
	if err != nil {
		return nil, err
	}
	for i := range p.events {
		targets.apply(&p.events[i])
	}
	return encodePage(p.events), nil
}

// succeed puts a rewritten database in place of the old one, and clears away a copy
// that was never finished. The caller holds the lock, and has no database open.
func (s site) succeed() error {
	if s.has(stagingName) && s.has(dbName) {
		_ = s.fs.RemoveAll(s.path(stagingName)) // The next rewrite has to, and this needn't.
	}
	if !s.has(successorName) {
		return nil
	}
	err := errors.Join(s.fs.RemoveAll(s.path(cacheName)), s.fs.RemoveAll(s.path(dbName)))
	if err == nil {
		err = headfile.Publish(s.fs, s.path(successorName), s.path(dbName))
	}
	if err != nil {
		return fmt.Errorf("finishing an erasure: %w", err)
	}
	return nil
}
