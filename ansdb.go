// Package ansdb is a flight recorder for AI agents. It keeps what an agent was
// told, did and learned as a hash-chained ledger with two times for each event,
// and answers what the agent knew at any moment.
//
// [Open] returns a [DB], which appends, queries and verifies. Any number of
// processes, the ansdb command among them, may have one store open at once.
// Package ledger has the options and errors of appending, and package query
// those of querying.
package ansdb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/internal/spool"
	"github.com/ansdb/ansdb/internal/sys/folders"
	"github.com/ansdb/ansdb/internal/sys/parallel"
	"github.com/ansdb/ansdb/internal/sys/scratch"
	"github.com/ansdb/ansdb/internal/sys/waiting"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
	"github.com/ansdb/ansdb/query"
)

type (
	// Entry is an event to append.
	Entry = ledger.Entry
	// Event is an event in the ledger.
	Event = ledger.Event
	// Question asks what an agent knew.
	Question = query.Question
)

// Option changes how [Open] and [Restore] work.
type Option func(*ledger.Options)

// MustExist makes Open fail with [ledger.ErrNoStore] rather than create a store.
func MustExist() Option { return func(o *ledger.Options) { o.Access = ledger.MustExist } }

// Salvage opens a damaged store, only to read what is left of it.
func Salvage() Option { return func(o *ledger.Options) { o.Access = ledger.Salvage } }

// OnWarning has warn told of trouble that doesn't stop the work.
func OnWarning(warn func(message string)) Option { return func(o *ledger.Options) { o.Warn = warn } }

func configure(options []Option) ledger.Options {
	o := ledger.Options{Indexers: projection.Indexers()}
	for _, option := range options {
		option(&o)
	}
	return o
}

// DefaultDir returns the store that the ansdb command uses: $ANSDB_DIR, or else
// ansdb in $XDG_DATA_HOME, which defaults to ~/.local/share.
func DefaultDir() (string, error) { return folders.Store() }

// DB is an open store. It is safe for concurrent use.
type DB struct {
	ledger *ledger.Ledger
	dir    string
}

// Open opens the store in dir, and creates it if there is none. It takes in any
// events that the hook had to spool. ctx governs only the opening.
func Open(ctx context.Context, dir string, options ...Option) (*DB, error) {
	o := configure(options)
	l, err := ledger.Open(ctx, dir, o)
	if err != nil {
		return nil, err
	}
	if o.Access != ledger.Salvage {
		if err := spool.Drain(ctx, dir, l); err != nil && o.Warn != nil {
			o.Warn("events that the hook spooled were not all taken in: " + err.Error())
		}
	}
	return &DB{l, dir}, nil
}

// Restore verifies an export, and rebuilds it with the same hashes as a new store in dir.
func Restore(ctx context.Context, dir string, export io.Reader, options ...Option) (ledger.Report, error) {
	return ledger.Restore(ctx, dir, export, configure(options))
}

// Close releases the store. If other processes are using it, one takes over.
func (db *DB) Close() error { return db.ledger.Close() }

// Append adds the entries as one atomic, synced batch, as [ledger.Ledger.Append]
// describes. It also refuses an entry of a known kind whose body is malformed.
func (db *DB) Append(ctx context.Context, entries []Entry, options ...ledger.AppendOption) (ledger.Result, error) {
	err := parallel.Each(len(entries), 512, func(i int) error {
		if err := kind.Check(entries[i]); err != nil {
			return &ledger.EntryError{Index: i, Err: err}
		}
		return nil
	})
	if err != nil {
		return ledger.Result{}, err
	}
	return db.ledger.Append(ctx, entries, options...)
}

// View returns a view of the ledger as it is now. Queries that must agree with
// each other can share one, through [query.Run]. It waits for a commit in flight, as
// [ledger.Ledger.View] describes.
func (db *DB) View(ctx context.Context) (*ledger.View, error) { return db.ledger.View(ctx) }

// Events yields the events from seq first to the head. An error is the last thing
// that it yields.
func (db *DB) Events(ctx context.Context, first uint64) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		view, err := db.View(waiting.With(ctx, waiting.ForPresent))
		if err != nil {
			yield(Event{}, err)
			return
		}
		view.Events(first)(yield)
	}
}

// Query plans one statement, which [query.Result.Rows] then runs over the ledger as it
// is now. A mistake in it is reported as a [*query.Error].
func (db *DB) Query(ctx context.Context, statement string, options ...query.Option) (*query.Result, error) {
	result, err := db.query(waiting.With(ctx, waiting.Tentative), statement, options)
	if errors.Is(err, waiting.ErrPast) {
		return db.query(waiting.With(ctx, waiting.ForPast), statement, options)
	}
	return result, err
}

func (db *DB) query(ctx context.Context, statement string, options []query.Option) (*query.Result, error) {
	view, err := db.View(ctx)
	if err != nil {
		return nil, err
	}
	return query.Run(scratch.With(ctx, db.dir), view, statement, options...)
}

// Knew says what an agent knew at one moment.
func (db *DB) Knew(ctx context.Context, q Question, options ...query.Option) (*query.Knowledge, error) {
	view, err := db.View(waiting.With(ctx, waiting.ForPast))
	if err != nil {
		return nil, err
	}
	return query.Knew(ctx, view, q, options...)
}

// Verify checks the whole chain, and with [ledger.Deep] the indexes. What is wrong
// is a [*ledger.IntegrityError].
func (db *DB) Verify(ctx context.Context, options ...ledger.VerifyOption) (ledger.Report, error) {
	return db.ledger.Verify(ctx, options...)
}

// Replay rebuilds indexes from the log, as [ledger.Ledger.Replay] describes. An
// index may also be named by a table or projection that is read from it.
func (db *DB) Replay(ctx context.Context, options ledger.ReplayOptions) (ledger.Replayed, error) {
	indexOf := projection.ReplayNames()
	names := slices.Clone(options.Indexes)
	for i, name := range names {
		index, ok := indexOf[strings.ToLower(name)]
		if !ok {
			hint := suggest.Hint(name, slices.Sorted(maps.Keys(indexOf)))
			indexes := slices.Compact(slices.Sorted(maps.Values(indexOf)))
			return ledger.Replayed{}, fmt.Errorf("%w %.60q%s: there are %s", ledger.ErrNoIndex, name, hint, strings.Join(indexes, ", "))
		}
		names[i] = index
	}
	options.Indexes = names
	return db.ledger.Replay(ctx, options)
}

// Export writes every event as JSON Lines, as [ledger.Ledger.Export] describes.
func (db *DB) Export(ctx context.Context, w io.Writer) (ledger.Head, error) {
	return db.ledger.Export(ctx, w)
}

// Serve keeps the store open for other processes, as [ledger.Ledger.Serve] describes.
func (db *DB) Serve(ctx context.Context, idle time.Duration) error { return db.ledger.Serve(ctx, idle) }
