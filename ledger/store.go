package ledger

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/ledger/internal/engine"
	"github.com/ansdb/ansdb/ledger/internal/headfile"
)

// site is a store's folder, and all that a store takes from the world.
type site struct {
	fs  vfs.FS
	dir string
	now func() time.Time
	// present fails once the folder has been deleted or replaced.
	present  func() error
	warn     func(string)
	indexers []indexer
	// displaced is called when the store steps down for a newer release.
	displaced func()
	// hurried says that the store was opened by a caller that never waits, such as a hook.
	hurried bool
}

func (s site) path(name string) string { return s.fs.PathJoin(s.dir, name) }

func (s site) has(name string) bool {
	_, err := s.fs.Stat(s.path(name))
	return err == nil
}

// store is the backend of the process that holds the files.
type store struct {
	site
	engine   *engine.Engine
	headFile *headfile.File
	// borrowedLog is set in a store that holds only indexes of another's log.
	borrowedLog kv.Reader
	// lender is set in a cache of indexes, and is the Ledger whose log it borrows.
	lender *Ledger
	// folderSeen is when head last looked for the folder, in Unix nanoseconds.
	folderSeen atomic.Int64

	seal seal

	queueMu sync.Mutex
	queue   []*job
	// turn holds a token while someone writes, or closes.
	turn chan struct{}
	// lastGroupSize is how many appends shared the last sync. It goes with the turn.
	lastGroupSize int
	// feed has what the last step of catching up decoded ahead. It goes with the turn.
	feed *feed
	// drops counts the times that an index was emptied. It goes with the turn.
	drops uint64
	// rebuilding is held, before the turn, for a step that gives the turn up meanwhile.
	rebuilding sync.Mutex
	// isReplica says that the replica's file was there when last looked for. It goes with the turn.
	isReplica bool
	// unsettled says that the log goes beyond the noted head, so that its end may be
	// in no more than the system's cache. It goes with the turn.
	unsettled bool
	// erasures is read when an index first meets an erased event.
	erasures func() (erasures, error)
	// halted is closed when stopped is set.
	halted chan struct{}

	// stateMu guards what follows. Changing it takes the turn as well.
	stateMu sync.RWMutex
	tip     tip
	cursors map[string]cursor
	stopped bool
}

func newStore(at site) *store {
	at.indexers = append([]indexer{identityIndex()}, at.indexers...)
	s := &store{
		site: at, headFile: headfile.New(at.fs, at.path(headName)),
		turn: make(chan struct{}, 1), halted: make(chan struct{}), cursors: map[string]cursor{},
	}
	s.erasures = lazyErasures(s.log)
	return s
}

// openStore opens the store at a site whose lock the caller holds.
func openStore(at site, access Access) (*store, error) {
	s, opened := newStore(at), at.now()
	noted, err := s.readHeadFile(access)
	if err != nil {
		return nil, err
	}
	if err := s.succeed(); err != nil {
		return nil, err
	}
	if s.isReplica = s.has(replicaName); !s.has(dbName) {
		if noted.Seq > 0 {
			return nil, broken(1, "the store's %s folder is missing, and held %d events", dbName, noted.Seq)
		} else if access != Create {
			return nil, noStore(s.dir)
		}
		if err := s.build(func(*engine.Engine) (Head, error) { return Head{}, nil }); err != nil {
			return nil, fmt.Errorf("creating the store: %w", err)
		}
		if _, _, err := s.headFile.Read(); err != nil {
			return nil, err
		}
	}
	if s.engine, err = engine.Open(s.fs, s.path(dbName), engine.Existing, s.present); err != nil {
		return nil, fromEngine(err)
	}
	if err := s.load(noted); err != nil {
		return nil, errors.Join(err, s.engine.Close())
	}
	s.unsettled = s.tip.Seq > noted.Seq
	s.seal.raise(opened)
	return s, nil
}

func noStore(dir string) error { return fmt.Errorf("%w at %s", ErrNoStore, dir) }

// readHeadFile returns the last head that was acknowledged, or zero if unknown.
func (s *store) readHeadFile(access Access) (Head, error) {
	mark, spoilt, err := s.headFile.Read()
	path := s.path(headName)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if s.has(dbName) {
			s.warn(path + " is missing, so a lost tail would go unnoticed; the next append writes it again")
		}
	case errors.Is(err, headfile.ErrUnreadable):
		if access != Salvage {
			return Head{}, broken(0, "%s is damaged: %v", path, err)
		}
	case err != nil:
		return Head{}, err
	case mark.Format > storeFormat:
		return Head{}, newerFormat("the store", uint64(mark.Format), storeFormat)
	case spoilt:
		s.warn("one of the two slots of " + path + " is damaged; the next append repairs it")
	}
	return Head{mark.Seq, mark.Hash}, nil
}

func markOf(head Head) headfile.Mark {
	return headfile.Mark{Format: storeFormat, Seq: head.Seq, Hash: head.Hash}
}

// load finds the head, and checks it against the one that was noted.
func (s *store) load(noted Head) error {
	// The head file has the format too. Damage here alone needn't hide the log.
	if value, err := kv.Get(s.engine, kv.Tag(familyFormat)); err == nil && value != nil {
		r := binenc.NewReader(value)
		if version := r.Uint(); version > storeFormat {
			return newerFormat("the store", version, storeFormat)
		}
	}
	s.loadCursors()
	err := s.loadTip(noted)
	if _, damaged := errors.AsType[*IntegrityError](err); damaged {
		// Name the first wrong position, which may be before the last page.
		if _, _, first := s.checkStored(s.log(), nil, nil); first != nil {
			return first
		}
	} else if err == nil {
		err = s.checkOrphans()
	}
	return err
}

// checkOrphans finds a hole that a damaged MANIFEST leaves, behind a head and cursors
// that are still right because they are in the WAL. It reads the log only on suspicion.
// If the hole is only in the indexes, they are dropped, and readers rebuild them.
func (s *store) checkOrphans() error {
	lost, err := s.engine.CheckOrphans(space{}.prefix(), kv.Tag(familyDerived))
	if err != nil {
		return fromEngine(err)
	}
	if lost.Log || lost.Derived {
		_, _, err = s.checkStored(s.log(), &s.tip.Head, nil)
	}
	if lost.Derived && err == nil {
		s.warn("the indexes may have lost a table, so they are rebuilt; the log is whole")
		err = s.dropAll()
	}
	return fromEngine(err)
}

func (s *store) loadTip(noted Head) error {
	pair, found, err := kv.First(s.log(), kv.Range{Reverse: true})
	if err != nil {
		return err
	}
	s.tip.Seq, _ = pair.Key.CutUint()
	view := s.view()
	if found {
		last, err := view.event(s.tip.Seq, Whole)
		if err != nil {
			return err
		} else if last.Continues {
			return broken(last.Seq+1, "the log ends in the middle of an atomic batch")
		}
		s.tip = last.tip()
	}
	if s.tip.Seq < noted.Seq {
		return broken(s.tip.Seq+1, "the store has lost its tail: it ends at seq %d, but seq %d was acknowledged", s.tip.Seq, noted.Seq)
	}
	if noted.Seq == 0 {
		return nil
	}
	e, err := view.event(noted.Seq, Whole)
	if err == nil && e.Hash != noted.Hash {
		return broken(noted.Seq, "the event is not the one that was acknowledged, whose hash was %s", noted.Hash)
	}
	return err
}

// within returns a reader of the keys under prefix, without it.
func (s *store) within(prefix kv.Key) kv.Reader {
	return readerFunc(func(r kv.Range, limit int) ([]kv.Pair, bool, error) {
		to := prefix.End()
		if r.To != nil {
			to = prefix.Bytes(r.To)
		}
		pairs, more, err := s.engine.Read(kv.Range{From: prefix.Bytes(r.From), To: to, Reverse: r.Reverse}, limit)
		for i := range pairs {
			pairs[i].Key = pairs[i].Key[len(prefix):]
		}
		return pairs, more, fromEngine(err)
	})
}

func (s *store) log() kv.Reader {
	if s.borrowedLog != nil {
		return s.borrowedLog
	}
	return s.within(space{}.prefix())
}

// view is for whoever has the turn.
func (s *store) view() *View { return &View{tip: s.tip, log: s.log()} }

func (s *store) head(context.Context) (tip, error) {
	// Open files outlive their folder, so a process that only reads would never
	// notice that it is gone. Looking each time would slow the shortest reads.
	if now := time.Now().UnixNano(); time.Duration(now-s.folderSeen.Load()).Abs() > servePoll {
		if err := s.engine.CheckFolder(); err != nil {
			return tip{}, err
		}
		s.folderSeen.Store(now)
	}
	s.stateMu.RLock()
	defer s.stateMu.RUnlock()
	if s.stopped {
		return tip{}, engine.ErrStopped
	}
	return s.tip, nil
}

func (s *store) read(_ context.Context, in space, r kv.Range, limit int) ([]kv.Pair, bool, error) {
	if in.index != "" {
		// The lock keeps the index from being dropped under the read.
		s.stateMu.RLock()
		defer s.stateMu.RUnlock()
		if !s.cursor(in.index, in.version).covers(in) {
			return nil, false, fmt.Errorf("%w: %s is being rebuilt", index.ErrUnavailable, in.index)
		}
	}
	pairs, more, err := s.within(in.prefix()).Read(r, limit)
	if damage, ok := errors.AsType[*IntegrityError](err); ok && in.index != "" {
		err = broken(0, `%s, in the %s index: run "ansdb replay"`, damage.Reason, in.index)
	}
	return pairs, more, err
}

func (s *store) scrub(_ context.Context, from uint64) (uint64, error) {
	next, err := s.engine.Scrub(from)
	return next, fromEngine(err)
}

// stop makes the store refuse all further work. The caller has the turn.
func (s *store) stop() {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if !s.stopped {
		s.stopped = true
		close(s.halted)
	}
}

func (s *store) close() error {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.stop()
	return errors.Join(s.headFile.Close(), s.engine.Close())
}
