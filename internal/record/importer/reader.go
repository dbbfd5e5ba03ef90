package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/record/importer/sqlite"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// A batch is handed to the ledger at this size, while the next is being read.
const (
	batchEntries = 4096
	batchBytes   = 4 << 20
)

// batch is entries on their way to the ledger, with where each came from.
type batch struct {
	entries []ledger.Entry
	origins []origin
	size    int
	// ended lists the files whose last entries are in this batch or before it.
	ended []*input
	// bySession has the entries' ids.
	bySession map[string][]string
}

func newBatch() *batch { return &batch{bySession: map[string][]string{}} }

type origin struct {
	input    *input
	line     int
	forkable bool
}

// input is a file as its events cite it, and what has been found in it.
type input struct {
	path, absolute string
	// recheck says that an older reader may have imported it, and changed is when it was
	// last changed, or zero if it is no regular file.
	recheck bool
	changed time.Time
	// lastLine is the furthest line that has given an event, and bookmark is nil unless it gets one.
	lastLine int
	bookmark *bookmark
	tally
}

// cite closes a body with the place that it was read from.
func (in *input) cite(body rawjson.Builder, line int) []byte {
	return trail.Origin{Path: in.absolute, Line: line, Reader: in.Reader}.Append(body)
}

// reader turns files into batches. It is the Sink of the file being read.
type reader struct {
	*job
	ctx    context.Context
	report *Report
	out    chan<- *batch
	// batch is being filled, and sent may not have been committed yet.
	batch, sent *batch

	inputs      []*input
	file        *file
	input       *input
	uncalled    uncalled
	done, total int64

	// sessions has the store's sessions, once there have been many lookups.
	sessions map[string]bool
	lookups  int
}

func (r *reader) run(files []*file) error {
	for _, f := range files {
		r.total += f.info.Size()
	}
	for _, r.file = range files {
		err := cmp.Or(r.ctx.Err(), r.read())
		r.file.close()
		if err != nil {
			return err
		}
		r.done += r.file.info.Size()
	}
	return r.flush()
}

func (r *reader) read() error {
	f := r.file
	if inRoot, err := filepath.Rel(f.root, f.path); f.root != "" && err == nil && endsLike(inRoot, savedOutputs) {
		r.report.SideFiles++
		return nil
	}
	in, known, err := r.inputOf(f)
	if err != nil {
		return err
	}
	if !in.recheck && known.Stamp == in.Stamp && in.Stamp != "" {
		if !r.following {
			r.report.repeat(f.path, known)
		}
		return nil
	}
	r.input, r.uncalled = in, uncalled{}
	mark, err := r.open()
	if err != nil {
		return r.refuse(err)
	}
	in.Format, in.Reader = f.format.Name(), f.format.Version()
	r.report.count(in.Format)
	err = f.read(mark, r)
	if errors.Is(err, sqlite.ErrUnreadable) {
		r.Damaged(0, err.Error()+", so only some of it was imported")
		in.Stamp, mark = "", nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	if mark != nil {
		in.bookmark = r.bookmarkAfter(mark.State)
	}
	in.ClaimsWithoutCalls, err = r.claimsWithoutCalls()
	if err != nil {
		return err
	}
	r.batch.ended, r.inputs = append(r.batch.ended, in), append(r.inputs, in)
	r.report.conclude(in.path, &in.tally)
	return nil
}

// inputOf returns a file as its events will cite it, and what the memo has of it, or nil.
func (r *reader) inputOf(f *file) (*input, *tally, error) {
	if f.path == Stdin {
		return &input{path: "standard input", absolute: "stdin", recheck: true}, nil, nil
	}
	absolute, err := filepath.Abs(f.path)
	known := r.memo.Files[absolute]
	in := &input{path: f.path, absolute: absolute, recheck: known == nil || known.isOutdated()}
	in.Stamp, in.changed = stampWithWAL(f.path)
	return in, known, err
}

// open opens the file, at its bookmark if that holds. It returns nil if the file can have none.
func (r *reader) open() (*format.Bookmark, error) {
	f, in := r.file, r.input
	var saved *bookmark
	if f.isRegular() {
		saved = r.loadBookmark(r.ctx, in.absolute)
	}
	if saved != nil && f.openAt(r.ctx, saved) {
		saved.Tally.Stamp = in.Stamp
		in.tally, in.recheck, r.uncalled.called = saved.Tally, false, saved.Called
		r.report.recount(in.path, &in.tally)
		return &format.Bookmark{Lines: saved.Prefix.Lines, Saved: saved.State}, nil
	}
	err := f.open(r.ctx)
	switch {
	case err != nil, f.database == nil && f.meter == nil:
		return nil, err
	case f.database == nil:
		return &format.Bookmark{}, nil
	}
	// An agent deletes rows, so an event that is no longer found is never withdrawn.
	in.changed = time.Time{}
	if saved == nil || saved.Prefix.Bytes > 0 || saved.Tally.Format != f.format.Name() || saved.Tally.DamagedLines > 0 {
		return &format.Bookmark{}, nil
	}
	in.Yielded, in.recheck, r.uncalled.called = saved.Tally.Yielded, false, saved.Called
	return &format.Bookmark{Saved: saved.State}, nil
}

// refuse deals with a file that could not be opened.
func (r *reader) refuse(err error) error {
	f, in := r.file, r.input
	isUnknown := errors.Is(err, errUnknownFormat)
	switch {
	case r.ctx.Err() != nil:
		return context.Cause(r.ctx)
	case r.following && (errors.Is(err, errEmpty) || errors.Is(err, errBegun) || errors.Is(err, fs.ErrNotExist)):
	case f.named:
		return fmt.Errorf("%s: %w", f.path, err)
	case isUnknown || errors.Is(err, errEmpty) || errors.Is(err, errBegun):
		in.Skipped, in.Side, in.Reader = err.Error(), endsLike(in.absolute, sideFiles), readerVersion("")
		r.report.repeat(f.path, &in.tally)
		if isUnknown {
			r.inputs = append(r.inputs, in)
		}
	default:
		r.report.skip(f.path, err)
	}
	return nil
}

// Add implements format.Sink.
func (r *reader) Add(e format.Event) error {
	if e.OtherType != "" {
		r.input.Other = countOther(r.input.Other, e.OtherType, 1)
	} else if e.Kind != kind.Session {
		r.input.Yielded = true
	}
	r.input.lastLine = max(r.input.lastLine, e.Line)
	body := r.input.cite(e.Body, e.Line)
	r.uncalled.see(e.Kind, e.Session, body)
	b, id := r.batch, r.input.Format+":"+e.ID
	b.bySession[e.Session] = append(b.bySession[e.Session], id)
	b.entries = append(b.entries, ledger.Entry{
		Kind: e.Kind, Agent: cmp.Or(r.Agent, r.input.Format), Session: e.Session, ID: id,
		ValidFrom: e.Time, Body: body,
	})
	b.origins = append(b.origins, origin{r.input, e.Line, e.Forkable})
	b.size += len(body)
	if b.size < batchBytes && len(b.entries) < batchEntries {
		return nil
	}
	if r.Progress != nil {
		r.Progress(r.done+r.file.position(), r.total)
	}
	return r.flush()
}

// Damaged implements format.Sink.
func (r *reader) Damaged(line int, reason string) { r.report.damage(r.input, line, reason) }

// Unfinished implements format.Sink.
func (r *reader) Unfinished(line int) {
	r.input.UnfinishedLine = line
}

func (r *reader) flush() error {
	select {
	case r.out <- r.batch:
		r.sent, r.batch = &batch{bySession: r.batch.bySession}, newBatch()
		r.noteSessions(r.sent)
		return nil
	case <-r.ctx.Done():
		return context.Cause(r.ctx)
	}
}
