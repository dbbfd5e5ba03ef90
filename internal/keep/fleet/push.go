package fleet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/ledger"
)

const (
	// pushTries bounds how often a push starts again because of another writer.
	pushTries = 12
	// aheadTries is fewer, since the other writer has more likely stopped than not.
	aheadTries = 3
	// pushPause, times the tries so far, is the longest wait between two.
	pushPause = 20 * time.Millisecond
)

// Each of these, like [ErrConflict], makes a push start again.
var (
	errAhead  = errors.New("a copy of this ledger that is further on has begun a push, and not finished it")
	errErased = errors.New("events were erased during the push")
)

// Progress is told how many events are done, of how many.
type Progress func(done, total uint64)

func (p Progress) report(done, total uint64) {
	if p != nil {
		p(done, total)
	}
}

// PushOptions are the choices of [Push], whose zero values are the defaults.
type PushOptions struct {
	// SigningKey is the file of the key, as for [ansdb.DB.Anchor].
	SigningKey string
	// SegmentBytes takes the place of the constant.
	SegmentBytes int
	Progress     Progress
}

// Pushed is the outcome of [Push].
type Pushed struct {
	Origin string `json:"origin"`
	Key    string `json:"key"`
	// Size is how many events the storage's checkpoint covers.
	Size uint64 `json:"size"`
	// Events, Segments and Bytes count what was new to the storage.
	Events   uint64 `json:"events"`
	Segments int    `json:"segments"`
	Bytes    int64  `json:"bytes"`
	// Signed is how many events the checkpoint gained. That includes those that an earlier push
	// had uploaded before it stopped.
	Signed uint64 `json:"signed"`
	// Replaced counts the segments that were written again, without erased bodies.
	Replaced int `json:"replaced"`
	// Behind is how many events the storage has that the ledger lacks.
	Behind uint64 `json:"behind"`
}

// Push uploads the events that the storage lacks, advances its checkpoint, and then
// replaces the segments that hold an erased body. It may be stopped at any point and run
// again, and may run beside other pushes. A fork is a [*ledger.IntegrityError].
func Push(ctx context.Context, db *ansdb.DB, storage Storage, options PushOptions) (Pushed, error) {
	view, err := db.View(ctx)
	if err != nil {
		return Pushed{}, err
	} else if view.Head().Seq == 0 {
		return Pushed{}, errors.New("the ledger has no events yet, so there is nothing to push")
	}
	origin, err := originOf(view)
	if err != nil {
		return Pushed{}, err
	}
	pushed := Pushed{Origin: origin}
	for try := 1; ; try++ {
		p := pusher{remote: remoteOf(storage, origin), db: db, options: options, pushed: &pushed, written: map[uint64]bool{}}
		switch err := p.push(ctx); {
		case err == nil:
			return pushed, nil
		case !errors.Is(err, ErrConflict) && !errors.Is(err, errAhead) && !errors.Is(err, errErased):
			return pushed, fmt.Errorf("pushing to %s: %w", p.remote, err)
		case try >= aheadTries && errors.Is(err, errAhead) && !p.grown(ctx):
			return pushed, fmt.Errorf("pushing to %s: %w\nPush from that copy. If it is gone for good, delete the segments from %s on, which nothing has signed", p.remote, err, segmentName(pushed.Size+1))
		case try == pushTries:
			return pushed, fmt.Errorf("pushing to %s: %w, %d times over: push again", p.remote, err, try)
		}
		select {
		case <-time.After(rand.N(time.Duration(try) * pushPause)):
		case <-ctx.Done():
			return pushed, ctx.Err()
		}
	}
}

func originOf(view *ledger.View) (string, error) {
	first, err := view.Event(1, ledger.Whole)
	return originPrefix + first.Hash.String(), err
}

// pusher is one try at a push.
type pusher struct {
	remote
	*exporter
	db      *ansdb.DB
	options PushOptions
	pushed  *Pushed
	// ours is the checkpoint that the storage is to have.
	ours ledger.Checkpoint
	// quiet is a seq up to which no erase event follows ours.
	quiet uint64
	// written has the segments that this try made, which need no erasing.
	written map[uint64]bool
}

func (p *pusher) push(ctx context.Context) error {
	// Reading before signing means that another push of this store is never ahead.
	signed, version, err := p.get(ctx, checkpointName)
	fresh := errors.Is(err, ErrNotFound)
	if err != nil && !fresh {
		return err
	} else if p.ours, err = p.db.Anchor(ctx, p.options.SigningKey); err != nil {
		return err
	}
	view, err := p.db.View(ctx)
	if err != nil {
		return err
	}
	p.exporter, p.quiet, p.pushed.Key = newExporter(view), p.ours.Size, p.ours.Key
	if err := p.claimKey(ctx); err != nil {
		return err
	}
	var theirs ledger.Checkpoint
	if fresh {
		err = p.probe(ctx)
	} else if theirs, err = ledger.OpenCheckpoint(signed, p.ours.Key); err == nil {
		err = p.agree(ctx, theirs)
	}
	if p.pushed.Size = theirs.Size; err != nil {
		return err
	} else if theirs.Size > p.ours.Size {
		p.pushed.Behind = theirs.Size - p.ours.Size
		return nil
	} else if theirs.Size < p.ours.Size {
		if err := p.upload(ctx, theirs.Size); err != nil {
			return err
		} else if err := p.write(ctx, checkpointName, p.ours.Signed, version); err != nil {
			return err
		}
		p.pushed.Size = p.ours.Size
		p.pushed.Signed += p.ours.Size - theirs.Size
	}
	return p.applyErasures(ctx, theirs.Size)
}

// write is put, but a conflict with the very same bytes is a success. A client that has lost
// the reply to a write sends it again, and the first then stands in the way of the second.
func (p *pusher) write(ctx context.Context, name string, data []byte, expected Version) error {
	err := p.put(ctx, name, data, expected)
	if !errors.Is(err, ErrConflict) {
		return err
	}
	stored, _, getErr := p.get(ctx, name)
	if getErr != nil && !errors.Is(getErr, ErrNotFound) {
		return getErr
	}
	if bytes.Equal(stored, data) {
		return nil
	}
	return err
}

// grown reports whether the ledger has gone beyond our checkpoint, in which case the
// writer that is ahead may be this same store.
func (p *pusher) grown(ctx context.Context) bool {
	view, err := p.db.View(ctx)
	return err == nil && view.Head().Seq > p.ours.Size
}

// claimKey writes the verifier key, or checks the one that is there.
func (p *pusher) claimKey(ctx context.Context) error {
	text, _, err := p.get(ctx, keyName)
	if errors.Is(err, ErrNotFound) {
		return p.write(ctx, keyName, p.keyText(), Absent)
	} else if err == nil && string(text) != string(p.keyText()) {
		return broken(0, "it is signed with the key %.200q, and this store signs with %s, as a restored copy or a fork would.\nGive the first key's file with --signing-key, or push to another prefix", text, p.ours.Key)
	}
	return err
}

func (p *pusher) keyText() []byte { return []byte(p.ours.Key + "\n") }

// probe makes two harmless writes that must fail, since some servers ignore conditions.
func (p *pusher) probe(ctx context.Context) error {
	for _, wrong := range []Version{Absent, "00000000000000000000000000000000"} {
		if err := p.put(ctx, keyName, p.keyText(), wrong); err == nil {
			return errors.New("the server ignores conditional writes (If-None-Match or If-Match), so a fork could overwrite history there: upgrade it, or use another")
		} else if !errors.Is(err, ErrConflict) {
			return err
		}
	}
	return nil
}

// agree checks that the shorter of the two histories is the start of the longer.
func (p *pusher) agree(ctx context.Context, theirs ledger.Checkpoint) error {
	if theirs.Size <= p.ours.Size {
		root, err := p.view.Root(theirs.Size)
		if err == nil && root != theirs.Root {
			return fork(0, fmt.Sprintf("the %d events there are not this store's first", theirs.Size))
		}
		return err
	}
	all, _, err := p.segments(ctx, 0)
	if err != nil {
		return err
	}
	found, _, err := p.inspect(ctx, all.holding(p.ours.Size))
	if err == nil && found.last < p.ours.Size {
		return broken(found.last+1, "%s is missing", segmentName(found.last+1))
	}
	return err
}

// inspect compares a segment that is in the storage with the ledger.
func (p *pusher) inspect(ctx context.Context, first uint64) (comparison, Version, error) {
	data, version, err := p.need(ctx, segmentName(first), first)
	if err != nil {
		return comparison{}, Absent, err
	}
	found, err := p.compare(first, data, p.ours.Size)
	return found, version, cmp.Or(p.checkQuiet(ctx), err)
}

// upload sees that there are segments from seq from + 1 to the end of our checkpoint.
func (p *pusher) upload(ctx context.Context, from uint64) error {
	unsigned, _, err := p.segments(ctx, from)
	for done := from; err == nil && done < p.ours.Size; {
		p.options.Progress.report(done-from, p.ours.Size-from)
		if n := unsigned.upTo(done); n == len(unsigned) {
			done, err = p.create(ctx, done+1, p.ours.Size)
		} else if unsigned[n] > done+1 {
			done, err = p.create(ctx, done+1, min(unsigned[n]-1, p.ours.Size))
		} else if done, err = p.adopt(ctx, done+1); err == nil && unsigned.upTo(done) > n+1 {
			err = broken(unsigned[n+1], "%s overlaps the segment before it: delete it", segmentName(unsigned[n+1]))
		}
	}
	return err
}

// create writes the segment that starts at first, and returns its last seq.
func (p *pusher) create(ctx context.Context, first, limit uint64) (uint64, error) {
	data, last, err := p.pack(first, limit, cmp.Or(p.options.SegmentBytes, SegmentBytes))
	if err = cmp.Or(p.checkQuiet(ctx), err); err != nil {
		return 0, err
	} else if last.Continues {
		return 0, fork(last.Seq+1, "a segment starts in the middle of one of this store's batches")
	}
	if err := p.write(ctx, segmentName(first), data, Absent); errors.Is(err, ErrConflict) {
		return p.adopt(ctx, first)
	} else if err != nil {
		return 0, err
	}
	p.written[first] = true
	p.pushed.Events += last.Seq - first + 1
	p.pushed.Bytes += int64(len(data))
	p.pushed.Segments++
	return last.Seq, nil
}

// adopt accepts a segment that an earlier or a concurrent push wrote, and returns its last seq.
func (p *pusher) adopt(ctx context.Context, first uint64) (uint64, error) {
	data, _, err := p.get(ctx, segmentName(first))
	if errors.Is(err, ErrNotFound) {
		return 0, ErrConflict // The write that beat ours has yet to land.
	} else if err != nil {
		return 0, err
	}
	found, err := p.compare(first, data, p.ours.Size)
	if err = cmp.Or(p.checkQuiet(ctx), err); err == nil && found.ahead {
		err = errAhead
	}
	return found.last, err
}
