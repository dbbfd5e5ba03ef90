package ledger

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/ansdb/ansdb/internal/index/revision"
)

// share picks how many faults a test makes: all of them with ANSDB_FAULTS=all.
func share(quick, all int) int {
	if os.Getenv("ANSDB_FAULTS") == "all" {
		return all
	}
	return quick
}

// seeded returns a test's random numbers, which ANSDB_FAULT_SEED changes.
func seeded(stream int) *rand.Rand {
	seed, _ := strconv.ParseUint(os.Getenv("ANSDB_FAULT_SEED"), 10, 64)
	return rand.New(rand.NewPCG(seed, uint64(stream)))
}

// disk is a file system in memory that can lose its power.
type disk struct {
	*vfs.MemFS
	// mu keeps a clone out of ReuseForWrite, which takes MemFS's lock twice and would deadlock.
	mu sync.Mutex
}

// newDisk makes a disk on which dir is sure to exist.
func newDisk(dir string) *disk {
	d := &disk{MemFS: vfs.NewCrashableMem()}
	must(0, d.MkdirAll(dir, 0o700))
	for parent := d.PathDir(dir); parent != dir; dir, parent = parent, d.PathDir(parent) {
		folder := must(d.OpenDir(parent))
		must(0, errors.Join(folder.Sync(), folder.Close()))
	}
	return d
}

func (d *disk) ReuseForWrite(from, to string, c vfs.DiskWriteCategory) (vfs.File, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.MemFS.ReuseForWrite(from, to, c)
}

// cut returns what a power cut would leave, with that share of the unsynced blocks and names.
func (d *disk) cut(percent int, random *rand.Rand) *disk {
	d.mu.Lock()
	defer d.mu.Unlock()
	return &disk{MemFS: d.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: percent, RNG: random})}
}

// promise is what a store has acknowledged, and what it is still working on.
type promise struct {
	// events has only kinds, subjects, hashes and whether each is erased.
	events    []Event
	appending []Entry
	erasing   *Erasure
}

// ordeal works a Ledger whose database is on a disk, and keeps track of its promises.
// Only its lock and its socket are real files.
type ordeal struct {
	t    *testing.T
	dir  string
	disk *disk
	// options gives the indexes.
	options func() Options
	ledger  *Ledger
	// onWrite sees each write before it happens, and may refuse it. It has mu.
	onWrite func(errorfs.Op) error

	mu      sync.Mutex
	promise promise
	doing   string
}

// newOrdeal has two toy indexes, which cost little, and no store yet.
func newOrdeal(t *testing.T, dir string) *ordeal {
	return &ordeal{t: t, dir: dir, disk: newDisk(dir), options: twoIndexes}
}

// afterCut returns the ordeal that would follow a power cut now.
func (o *ordeal) afterCut(percent int, random *rand.Rand) *ordeal {
	p := o.promise
	p.events = slices.Clip(p.events)
	return &ordeal{t: o.t, dir: o.dir, disk: o.disk.cut(percent, random), options: o.options, promise: p, doing: o.doing}
}

// ordealDir is a folder whose name suits both the real file system and a disk.
func ordealDir(t *testing.T) string { return filepath.ToSlash(t.TempDir()) }

// step is one call of a workload. It may be run again after an error.
type step struct {
	name string
	run  func(*ordeal) error
}

func (o *ordeal) locked(change func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	change()
}

// do runs a step, having opened the store, or created it, if need be.
func (o *ordeal) do(s step) (err error) {
	if o.ledger == nil {
		at := siteOn(errorfs.Wrap(o.disk, errorfs.InjectorFunc(func(op errorfs.Op) (err error) {
			if op.Kind.ReadOrWrite() == errorfs.OpIsWrite && o.onWrite != nil {
				o.locked(func() { err = o.onWrite(op) })
			}
			return err
		})))
		at.dir, at.indexers = o.dir, o.options().Indexers
		o.locked(func() { o.doing = map[bool]string{false: "creation", true: "opening"}[len(o.promise.events) > 0] })
		l := &Ledger{site: at}
		if _, err := l.current(o.t.Context(), nil); err != nil {
			return err
		}
		o.ledger = l
	}
	o.locked(func() { o.doing = s.name })
	return s.run(o)
}

var closing = step{"closing", func(o *ordeal) error {
	l := o.ledger
	o.ledger = nil
	return l.Close()
}}

func replaying(names ...string) step {
	return step{"replay", func(o *ordeal) error {
		_, err := o.ledger.Replay(o.t.Context(), ReplayOptions{Indexes: names})
		return err
	}}
}

// appending adds n events, each with so many bytes that don't compress. With ids, it
// sends the batch twice.
func appending(random *rand.Rand, n, size int, ids bool) step {
	entries, noise := make([]Entry, n), make([]byte, size)
	for i := range entries {
		for j := range noise {
			noise[j] = byte(random.Uint32())
		}
		entries[i] = Entry{Kind: "note", Subject: fmt.Sprint(random.Uint64()), Body: fmt.Appendf(nil, `{"text":"%s"}`, base64.StdEncoding.EncodeToString(noise))}
		if ids {
			entries[i].ID = entries[i].Subject
		}
	}
	return step{"append", func(o *ordeal) error { return o.append(entries) }}
}

// append sends a batch, and sends it again if it has ids.
func (o *ordeal) append(entries []Entry) error {
	ctx := revision.Allow(o.t.Context())
	o.locked(func() { o.promise.appending = entries })
	result, err := o.ledger.Append(ctx, entries)
	if err != nil {
		return err
	}
	o.locked(func() {
		for i, receipt := range result.Receipts {
			o.promise.events = append(o.promise.events, Event{Kind: entries[i].Kind, Subject: entries[i].Subject, Hash: receipt.Hash})
		}
		o.promise.appending = nil
	})
	if entries[0].ID != "" {
		if again, err := o.ledger.Append(ctx, entries); err == nil && again.Duplicates != len(entries) {
			return fmt.Errorf("%d events were appended twice", again.Appended)
		}
	}
	return nil
}

// erasable returns the notes, messages and results that still have a body.
func (p promise) erasable() (seqs []uint64) {
	for i, e := range p.events {
		if !e.Erased && slices.Contains([]string{"note", "message", "tool.result"}, e.Kind) {
			seqs = append(seqs, uint64(i+1))
		}
	}
	return seqs
}

// erasing erases the first and the last erasable event.
var erasing = step{"erasure", func(o *ordeal) error {
	seqs := o.promise.erasable()
	if seqs == nil {
		return nil
	}
	return o.erase(Erasure{Seqs: []uint64{seqs[0], seqs[len(seqs)-1]}, Reason: "a test"})
}}

func (o *ordeal) erase(erasure Erasure) error {
	o.locked(func() { o.promise.erasing = &erasure })
	if _, err := o.ledger.Erase(o.t.Context(), erasure); err != nil {
		return err
	}
	o.locked(func() { o.promise = o.promise.erased() })
	return nil
}

// erased is the promise once its erasure has happened.
func (p promise) erased() promise {
	events := append(slices.Clone(p.events), Event{Kind: kindErase})
	for _, seq := range p.erasing.Seqs {
		events[seq-1].Erased = true
		for i, e := range p.events {
			if e.Kind == revision.Kind && e.Subject == revision.Subject(seq) {
				events[i].Erased = true
			}
		}
		if p.erasing.Mask != nil {
			events = append(events, Event{Kind: revision.Kind, Subject: revision.Subject(seq)})
		}
	}
	return promise{events: events}
}

// checkIndexes brings each index up to the head from where it was left, and compares it with a rebuild.
func checkIndexes(ctx context.Context, l *Ledger) error {
	view, err := l.View(ctx)
	if err != nil {
		return err
	}
	for _, ix := range l.site.indexers {
		if err := l.catchUp(ctx, space{ix.Name, ix.Version, view.Head().Seq}); err != nil {
			return fmt.Errorf("the %s index: %w", ix.Name, err)
		}
	}
	_, err = l.Verify(ctx, Deep())
	return err
}

// checking finds that the store keeps its promise, and settles what was under way.
var checking = step{"checking", func(o *ordeal) error {
	if err := checkIndexes(o.t.Context(), o.ledger); err != nil {
		return err
	}
	got, want := allEvents(o.t, o.ledger), o.promise
	if len(got) > len(want.events) && want.erasing != nil {
		want = want.erased()
	} else if len(got) > len(want.events) {
		want.events = slices.Clone(want.events)
		for _, entry := range want.appending {
			want.events = append(want.events, Event{Kind: entry.Kind, Subject: entry.Subject})
		}
	}
	if len(got) != len(want.events) {
		return fmt.Errorf("the store has %d events, but %d were acknowledged and %d under way", len(got), len(o.promise.events), len(o.promise.appending))
	}
	for i, e := range want.events {
		if got[i].Kind != e.Kind || got[i].Subject != e.Subject || got[i].Erased != e.Erased || e.Hash != (Hash{}) && got[i].Hash != e.Hash {
			return fmt.Errorf("seq %d is not what was acknowledged", i+1)
		}
	}
	for _, name := range []string{stagingName, successorName} {
		if o.ledger.site.has(name) {
			return fmt.Errorf("%s was left behind", name)
		}
	}
	o.locked(func() { o.promise = promise{events: want.events} })
	return nil
}}

// survive checks what a fault left, and that it takes more events.
func (o *ordeal) survive(random *rand.Rand) error {
	for _, s := range []step{checking, appending(random, 2, 8, true), closing} {
		if err := o.do(s); err != nil {
			return fmt.Errorf("%s: %w\n%s", s.name, err, o.disk)
		}
	}
	return nil
}
