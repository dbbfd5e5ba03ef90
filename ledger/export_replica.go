package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/ledger/internal/engine"
)

const (
	// followBytes is how much a replica commits at once. Through another owner, maxFollowBytes
	// is how much it may hold back so that an erased event and its erase event come together.
	followBytes    = 8 << 20
	maxFollowBytes = 24 << 20
)

// Follow brings a read-only replica of another ledger up to a checkpoint. An empty store
// becomes a replica, and pins the checkpoint's key. Any other key, a checkpoint older
// than the last, and a fork are each an [*IntegrityError].
//
// export has the events after the replica's head, as lines of an export. It may start
// earlier and end later. It is read twice, and must not change in between: nothing is
// stored until all of it is known to match the checkpoint. Erase events are applied.
func (l *Ledger) Follow(ctx context.Context, signed []byte, key string, export io.ReadSeeker) (Head, error) {
	view, err := l.View(ctx)
	if err != nil {
		return Head{}, err
	}
	c, err := OpenCheckpoint(signed, key)
	if err == nil {
		err = l.site.checkPin(view, c)
	}
	if err != nil {
		return Head{}, err
	} else if c.Size <= view.tip.Seq {
		if err := view.Extends(c); err != nil {
			return Head{}, err
		}
		return view.Head(), l.site.pin(c.Key, c.Signed)
	}
	tree, err := view.frontier()
	if err != nil {
		return Head{}, err
	}
	targets := erasures{}
	last, err := readExport(ctx, export, &chain{last: view.tip, whole: view.tip, until: c.Size, anchor: &anchoring{c, tree}}, func(events []Event) error {
		for i := range events {
			targets.note(&events[i])
		}
		return nil
	})
	if err == nil && !l.site.has(replicaName) {
		err = l.site.pin(c.Key, nil)
	}
	if err == nil {
		f := follower{ledger: l, targets: targets}
		err = f.store(ctx, export, view.tip, c.Size)
	}
	if err == nil && len(targets) > 0 {
		_, err = l.View(ctx) // Opening the store again deletes the files from before an erasure.
	}
	if err != nil {
		return Head{}, err
	}
	return last.Head, l.site.pin(c.Key, c.Signed)
}

// follower hands verified events to the store, whole batches at a time.
type follower struct {
	ledger  *Ledger
	targets erasures
	held    []Event
	size    int
	// awaited is the last erase event that names one of the events so far.
	awaited uint64
}

// store reads an export again, and stores its events from after one to another.
func (f *follower) store(ctx context.Context, export io.ReadSeeker, after tip, last uint64) error {
	isStored := false
	err := f.ledger.with(ctx, func(b backend) error {
		own, isOwner := b.(*owner)
		isStored = isOwner && len(f.targets) > 0
		if !isStored {
			return nil
		}
		return own.extendErasing(ctx, export, last, f.targets)
	})
	if err != nil || isStored {
		return err
	}
	_, err = rereadExport(ctx, export, after, last, func(events []Event) error { return f.add(ctx, events, last) })
	return err
}

func rereadExport(ctx context.Context, export io.ReadSeeker, after tip, last uint64, accept func([]Event) error) (tip, error) {
	if _, err := export.Seek(0, io.SeekStart); err != nil {
		return tip{}, err
	}
	return readExport(ctx, export, &chain{last: after, whole: after, until: last}, accept)
}

func (f *follower) add(ctx context.Context, events []Event, last uint64) error {
	for _, e := range events {
		f.targets.apply(&e)
		f.held, f.size, f.awaited = append(f.held, e), f.size+len(e.Body)+eventOverhead, max(f.awaited, f.targets[e.Seq].seq)
		if e.Continues || e.Seq < last && (f.size < followBytes || e.Seq < f.awaited && f.size < maxFollowBytes) {
			continue
		}
		if err := f.ledger.with(ctx, func(b backend) error { return b.extend(ctx, f.held) }); err != nil {
			return err
		}
		f.held, f.size = nil, 0
	}
	return nil
}

// extend stores events that are already chained, less any that it has.
func (s *store) extend(_ context.Context, events []Event) error {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if err := s.checkReplica(); err != nil {
		return err
	}
	events = slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return e.Seq <= s.tip.Seq })
	c := chain{last: s.tip, whole: s.tip}
	for i := range events {
		if err := c.add(&events[i]); err != nil {
			return err
		}
	}
	if c.unexplained = nil; c.end() != nil {
		return c.end()
	}
	return s.write(events)
}

// extendErasing stores an export's events up to a seq, among which are erase events. It streams
// them into one new copy of the log, so they come all or none, and few are in memory at once.
func (s *store) extendErasing(ctx context.Context, export io.ReadSeeker, last uint64, targets erasures) error {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if err := s.checkReplica(); err != nil || s.tip.Seq >= last {
		return err
	}
	return s.rewriteWith(targets, func(db *engine.Engine) (Head, error) {
		end, err := rereadExport(ctx, export, s.tip, last, func(events []Event) error {
			for i := range events {
				targets.apply(&events[i])
			}
			return copyIn(db, events)
		})
		return end.Head, err
	})
}

// checkReplica fails unless the store can take another ledger's events. The caller has the turn.
func (s *store) checkReplica() error {
	if s.stopped {
		return engine.ErrStopped
	}
	s.isReplica = s.has(replicaName)
	if !s.isReplica {
		return errors.New("the store is not a replica")
	}
	return nil
}

// refuseIfReplica looks for the file only where it may have come or gone. The caller has the turn.
func (s *store) refuseIfReplica() error {
	if s.isReplica = (s.isReplica || s.tip.Seq == 0) && s.has(replicaName); s.isReplica {
		return fmt.Errorf("%w: write to the ledger that it follows, or if that is gone for good, delete %s", ErrReplica, s.path(replicaName))
	}
	return nil
}

// pin writes the replica's file: the verifier key on a line, and then the last checkpoint.
func (s site) pin(key string, signed []byte) error {
	return saveText(s.path(replicaName), key+"\n"+string(signed))
}

func (s site) readPin() (key string, signed []byte, err error) {
	text, err := os.ReadFile(s.path(replicaName))
	key, rest, _ := strings.Cut(string(text), "\n")
	return key, []byte(rest), err
}

func (s site) pinnedCheckpoint() (Checkpoint, error) {
	key, signed, err := s.readPin()
	if err != nil || len(signed) == 0 {
		return Checkpoint{}, cmp.Or(err, errors.New("the replica's first pull has not finished: pull again"))
	}
	c, err := OpenCheckpoint(signed, key)
	if err != nil {
		return c, broken(0, "%s is damaged (%v): pull again into a new folder", s.path(replicaName), err)
	}
	return c, nil
}

func (s site) checkPin(view *View, c Checkpoint) error {
	if !s.has(replicaName) {
		if view.tip.Seq > 0 {
			return fmt.Errorf("the store at %s has events of its own, so it can't become a replica: name a new or empty folder", s.dir)
		}
		return nil
	}
	switch key, signed, err := s.readPin(); {
	case err != nil:
		return err
	case key != c.Key:
		return broken(0, "the replica has pinned the key %s, and the checkpoint is signed with %s", key, c.Key)
	case len(signed) == 0:
		return nil
	}
	pinned, err := s.pinnedCheckpoint()
	if err == nil && c.Size < pinned.Size {
		return broken(c.Size+1, "the source has gone back: its checkpoint covers %d events, and the last covered %d", c.Size, pinned.Size)
	}
	return err
}
