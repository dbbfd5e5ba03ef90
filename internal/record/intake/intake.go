// Package intake appends events that are written as JSON, for "ansdb append".
package intake

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

const (
	// A stream commits when its input pauses this long, and at the latest when an
	// event has waited for maxWait.
	pause   = 10 * time.Millisecond
	maxWait = time.Second
	// Events are parsed ahead of the commits in chunks of up to this size.
	chunkEntries = 2048
	chunkBytes   = 4 << 20
)

// Options configures Append.
type Options struct {
	// Name is the input's name in errors.
	Name string
	// Zone is for times that name none.
	Zone      *time.Location
	Backfill  bool
	Stream    bool
	ExpectSeq *uint64
	// Warn, if set, is told of what is appended as given, but is likely to be a mistake.
	Warn func(warning string)
}

// Summary is what was committed.
type Summary struct {
	Appended   int         `json:"appended"`
	Duplicates int         `json:"duplicates"`
	Head       ledger.Head `json:"head"`
}

// chunk is parsed events with their positions, and what stopped the parsing, if anything did.
type chunk struct {
	entries []ledger.Entry
	starts  []position
	err     error
	errAt   position
}

type appender struct {
	Options
	Summary
	open func() (*ansdb.DB, error)
	db   *ansdb.DB

	slips   slips
	pending chunk
	size    int
	// committed is the last event that is in the ledger.
	committed position
}

// Append reads events and commits them in atomic batches of the largest size that
// the ledger takes. It calls open only once it has a batch that looks good, so
// that bad input creates no store.
func Append(ctx context.Context, in io.Reader, open func() (*ansdb.DB, error), options Options) (Summary, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	chunks := make(chan chunk)
	go read(ctx, in, options, chunks)
	a := &appender{Options: options, open: open}
	var (
		paused <-chan time.Time
		since  time.Time
	)
	for {
		var err error
		select {
		case c := <-chunks:
			if len(a.pending.entries) == 0 {
				since = time.Now()
			}
			if err = a.take(ctx, c.entries, c.starts); err == nil && c.err != nil {
				return a.Summary, a.finish(ctx, c)
			}
			if a.Stream && err == nil {
				paused = time.After(pause)
				if time.Since(since) > maxWait {
					err = a.commit(ctx)
				}
			}
		case <-paused:
			err = a.commit(ctx)
		case <-ctx.Done():
			return a.Summary, a.finish(context.WithoutCancel(ctx), chunk{err: ctx.Err()})
		}
		if err != nil {
			return a.Summary, err
		}
	}
}

func read(ctx context.Context, in io.Reader, options Options, chunks chan<- chunk) {
	text, err := textio.Unpack(in)
	s := scanner{in: text, line: 1}
	for c := (chunk{err: err}); ; c = (chunk{}) {
		for size := 0; c.err == nil && size < chunkBytes && len(c.entries) < chunkEntries && (!options.Stream || size == 0); {
			var (
				event []byte
				entry ledger.Entry
			)
			if event, c.errAt, c.err = s.next(); c.err == nil {
				entry, c.err = parseEntry(event, options.Zone)
			}
			if c.err == nil {
				c.entries, c.starts, size = append(c.entries, entry), append(c.starts, c.errAt), size+len(event)
			}
		}
		select {
		case chunks <- c:
		case <-ctx.Done():
			return
		}
		if c.err != nil {
			return
		}
	}
}

func (a *appender) take(ctx context.Context, entries []ledger.Entry, starts []position) error {
	for i, entry := range entries {
		for _, warning := range a.slips.in(&entry) {
			if a.Warn != nil {
				a.Warn(fmt.Sprintf("%s, %s: %s", a.Name, starts[i], warning))
			}
		}
		if len(a.pending.entries) == ledger.MaxBatchEntries || a.size+len(entry.Body) > ledger.MaxBatchBytes {
			if err := a.commit(ctx); err != nil {
				return err
			}
		}
		a.pending.entries, a.pending.starts = append(a.pending.entries, entry), append(a.pending.starts, starts[i])
		a.size += len(entry.Body)
	}
	return nil
}

// finish handles the end of the input, or the error that stopped it.
func (a *appender) finish(ctx context.Context, last chunk) error {
	if errors.Is(last.err, io.EOF) {
		return a.commit(ctx)
	}
	// What came before the fault is a whole batch, or was never meant to be one.
	if n := len(a.pending.entries); n == ledger.MaxBatchEntries || a.Stream && n > 0 {
		if err := a.commit(ctx); err != nil {
			return err
		}
	} else if refused, ok := errors.AsType[*ledger.EntryError](a.check()); ok {
		return a.fault(a.pending.starts[refused.Index], refused.Err)
	}
	return a.fault(last.errAt, last.err)
}

// check finds the first pending entry that any ledger would refuse.
func (a *appender) check() error {
	for i, entry := range a.pending.entries {
		err := entry.Validate()
		if err == nil {
			err = kind.Check(entry)
		}
		if err != nil {
			return &ledger.EntryError{Index: i, Err: err}
		}
	}
	return nil
}

func (a *appender) commit(ctx context.Context) error {
	if len(a.pending.entries) == 0 && a.db != nil {
		return nil
	}
	err := a.send(ctx)
	refused, ok := errors.AsType[*ledger.EntryError](err)
	switch {
	case err == nil:
		return nil
	case !ok:
		return a.fault(position{}, err)
	}
	at := a.pending.starts[refused.Index]
	if a.Stream && refused.Index > 0 {
		a.pending.entries, a.pending.starts = a.pending.entries[:refused.Index], a.pending.starts[:refused.Index]
		if err := a.commit(ctx); err != nil {
			return err
		}
	}
	return a.fault(at, refused.Err)
}

func (a *appender) send(ctx context.Context) (err error) {
	if a.db == nil {
		if err := a.check(); err != nil {
			return err
		} else if a.db, err = a.open(); err != nil {
			return err
		}
	}
	var options []ledger.AppendOption
	if a.Backfill {
		options = append(options, ledger.Backfill())
	}
	if a.ExpectSeq != nil {
		options = append(options, ledger.ExpectSeq(*a.ExpectSeq))
	}
	result, err := a.db.Append(ctx, a.pending.entries, options...)
	if err != nil {
		return err
	}
	a.Summary = Summary{a.Appended + result.Appended, a.Duplicates + result.Duplicates, result.Head}
	if a.ExpectSeq != nil {
		a.ExpectSeq = &result.Head.Seq
	}
	if n := len(a.pending.starts); n > 0 {
		a.committed = a.pending.starts[n-1]
	}
	a.pending, a.size = chunk{}, 0
	return nil
}

// fault says where the input went wrong, and how much of it is in the ledger.
func (a *appender) fault(at position, err error) error {
	if at.line > 0 {
		err = fmt.Errorf("%s, %s: %w", a.Name, at, err)
	}
	switch starts := a.pending.starts; {
	case errors.Is(err, ledger.ErrOutcomeUnknown) && len(starts) > 0:
		batch := starts[0].String()
		if len(starts) > 1 {
			batch += " to " + starts[len(starts)-1].String()
		}
		if a.committed.line == 0 {
			return fmt.Errorf("%w: it is %s, so look for it before sending it again", err, batch)
		}
		return fmt.Errorf("%w: it is %s, so look for it before sending it again; what came before it was committed", err, batch)
	case a.committed.line > 0:
		return fmt.Errorf("%w; everything up to %s was committed", err, a.committed)
	case at.line > 0 || errors.Is(err, ledger.ErrUnexpectedSeq):
		return fmt.Errorf("%w; nothing was appended", err)
	}
	return err
}
