package ledger

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/sys/socket"
	"github.com/ansdb/ansdb/internal/sys/waiting"
	"github.com/ansdb/ansdb/ledger/internal/engine"
)

// Access says what [Open] may do about a store that is missing or damaged.
type Access uint8

const (
	// Create makes the store if there is none. Its folder must be missing or empty.
	Create Access = iota
	// MustExist fails with [ErrNoStore] if there is none, and creates nothing.
	MustExist
	// Salvage opens a damaged store to read its whole batches up to the first
	// damage. It changes no file, and serves no other process.
	Salvage
)

// Options configures [Open]. The zero value creates the store if need be.
type Options struct {
	Access Access
	// Warn, if set, is told of trouble that doesn't stop the work, such as a long
	// wait for the store's owner. It may be called from any goroutine.
	Warn func(message string)
	// Indexers is filled in by ansdb.Open. Indexes that are left out catch up
	// when they are next read.
	Indexers []index.Indexer[*Event]
}

// patience is how long a call goes on looking for an owner, or trying to be one.
const patience = time.Minute

// backend is the store itself, or a client of the process that holds it. Every
// call can be repeated on another backend after an error for which isGone holds.
type backend interface {
	head(ctx context.Context) (tip, error)
	sealedHead(ctx context.Context) (tip, error)
	commit(ctx context.Context, r *request) (Result, error)
	read(ctx context.Context, in space, r kv.Range, limit int) (pairs []kv.Pair, more bool, err error)
	catchUp(ctx context.Context, want space) (progress, error)
	scrub(ctx context.Context, from uint64) (next uint64, err error)
	drop(ctx context.Context, names []string) (dropped []string, err error)
	rebuild(ctx context.Context, names []string) (reached uint64, err error)
	audit(ctx context.Context, name string, from kv.Key) (sample, error)
	extend(ctx context.Context, events []Event) error
	stepDown(ctx context.Context, asker index.Versions) (bool, error)
	close() error
}

func isGone(err error) bool {
	return errors.Is(err, socket.ErrGone) || errors.Is(err, engine.ErrStopped)
}

// Ledger is an open store. It is safe for concurrent use.
type Ledger struct {
	site   site
	access Access
	// seen is the highest head that any backend has reported.
	seen atomic.Uint64
	// warnedOfClock says that a head in the future has been reported.
	warnedOfClock atomic.Bool
	// displacedAt is when l last stepped down as the owner, or nil.
	displacedAt atomic.Pointer[time.Time]
	// lender is set if l is another Ledger's cache of indexes.
	lender *Ledger

	cacheMu sync.Mutex
	cache   *Ledger

	mu      sync.Mutex
	backend backend
	closed  bool

	deferredWork deferredWork
}

// Open opens the store in dir, by itself or through the process that has it open.
// It fails with an [*IntegrityError], and changes nothing, if the store has lost
// events that were acknowledged. ctx governs only the opening.
func Open(ctx context.Context, dir string, options Options) (*Ledger, error) {
	at, err := newSite(dir, options)
	if err != nil {
		return nil, err
	}
	return open(ctx, at, options.Access)
}

func newSite(dir string, options Options) (site, error) {
	if dir == "" {
		return site{}, errors.New("the store's folder has no name")
	}
	dir, err := filepath.Abs(dir)
	warn := options.Warn
	if warn == nil {
		warn = func(string) {}
	}
	return site{fs: vfs.Default, dir: dir, now: time.Now, warn: warn, indexers: options.Indexers}, err
}

func newLedger(at site, access Access) *Ledger {
	l := &Ledger{site: at, access: access}
	l.site.displaced = l.noteDisplaced
	return l
}

func open(ctx context.Context, at site, access Access) (*Ledger, error) {
	if access == Create {
		if err := at.makeFolder(); err != nil {
			return nil, err
		}
	}
	at.hurried = waiting.Of(ctx) == waiting.Never
	l := newLedger(at, access)
	if _, err := l.current(ctx, nil); err != nil {
		return nil, err
	}
	if access == Create {
		// A store that vanishes under an open Ledger is not quietly begun again.
		l.access = MustExist
	}
	return l, nil
}

// Close releases the store. If other processes are using it, one takes over.
func (l *Ledger) Close() error {
	l.deferredWork.wait()
	if l.lender == nil {
		l.closeCache()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	b := l.backend
	l.backend, l.closed = nil, true
	if b == nil {
		return nil
	}
	return b.close()
}

// with runs call on the backend, and again on the next one if that is gone.
func (l *Ledger) with(ctx context.Context, call func(backend) error) error {
	var (
		gone   backend
		giveUp time.Time
	)
	for {
		b, err := l.current(ctx, gone)
		if err != nil {
			return err
		}
		if err = call(b); !isGone(err) {
			return err
		}
		if gone == nil {
			giveUp = time.Now().Add(patience)
		} else if time.Now().After(giveUp) {
			return fmt.Errorf("the store at %s keeps losing its owner: %w", l.site.dir, err)
		}
		gone = b
	}
}

// current returns the backend, first replacing it if it is the one that is gone.
func (l *Ledger) current(ctx context.Context, gone backend) (backend, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, ErrClosed
	}
	if l.backend != nil && l.backend == gone {
		// An owner gets here after a failed write, which its caller was told of.
		_ = gone.close()
		l.backend = nil
	}
	if l.backend == nil {
		b, err := l.connect(ctx)
		if err != nil {
			return nil, err
		}
		l.backend = b
	}
	return l.backend, nil
}

// connect takes the store, or reaches its owner. It can do neither while an
// owner is opening or closing, and then waits.
func (l *Ledger) connect(ctx context.Context) (backend, error) {
	giveUp := time.Now().Add(patience)
	for pause := 500 * time.Microsecond; ; pause = min(2*pause, 16*time.Millisecond) {
		b, head, err := l.attempt(ctx)
		if err == nil {
			// A cache may be begun again, and so go back.
			if seen := l.seen.Load(); head.Seq < seen && l.lender == nil {
				return nil, errors.Join(broken(head.Seq+1, "the store now ends at seq %d, but had seq %d a moment ago", head.Seq, seen), b.close())
			}
			l.see(head.Seq)
			return b, nil
		}
		if !isGone(err) {
			return nil, err
		}
		if time.Now().After(giveUp) {
			return nil, fmt.Errorf("another process holds the store at %s, and doesn't serve it: wait for it, or end it", l.site.dir)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause/2 + rand.N(pause)):
		}
	}
}

func (l *Ledger) attempt(ctx context.Context) (backend, tip, error) {
	var (
		b   backend
		err error
	)
	switch {
	case l.access == Salvage:
		b, err = salvage(l.site)
	case l.lender != nil:
		b, err = ownCache(l.site, l.lender)
	case l.standsBack():
		err = errHeld
	default:
		b, err = own(l.site, l.access)
	}
	if errors.Is(err, errHeld) {
		b, err = dial(ctx, l.site)
	}
	if err != nil {
		return nil, tip{}, err
	}
	head, err := b.head(ctx)
	if err != nil {
		return nil, tip{}, errors.Join(err, b.close())
	}
	return b, head, nil
}

func (l *Ledger) see(seq uint64) {
	for seen := l.seen.Load(); seq > seen && !l.seen.CompareAndSwap(seen, seq); {
		seen = l.seen.Load()
	}
}

func (l *Ledger) read(ctx context.Context, in space, r kv.Range, limit int) (pairs []kv.Pair, more bool, err error) {
	err = l.with(ctx, func(b backend) (err error) {
		pairs, more, err = b.read(ctx, in, r, limit)
		return err
	})
	return pairs, more, err
}

// log returns a reader of the log's pages.
func (l *Ledger) log(ctx context.Context) kv.Reader {
	return readerFunc(func(r kv.Range, limit int) ([]kv.Pair, bool, error) { return l.read(ctx, space{}, r, limit) })
}
