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
		if r.file.close(); err != nil {
			return err
		}
		r.done += r.file.info.Size()
	}
	return r.flush()
}

func (r *reader) read() error {
	f := r.file
	absolute, err := filepath.Abs(f.path)
	if err != nil {
		return err
	}
	known := r.memo.Files[absolute]
	in := &input{path: f.path, absolute: absolute, recheck: known == nil || known.Reader != readerVersion(known.Format)}
	in.Stamp, in.changed = stampOf(f.path)
	if !in.recheck && known.Stamp == in.Stamp && in.Stamp != "" {
		if !r.following {
			r.report.repeat(f.path, known)
		}
		return nil
	}
	switch err := f.open(); {
	case r.following && (errors.Is(err, errEmpty) || errors.Is(err, errBegun) || errors.Is(err, fs.ErrNotExist)):
		return nil
	case err != nil && f.named:
		return fmt.Errorf("%s: %w", f.path, err)
	case err != nil:
		if r.report.skip(f.path, err); errors.Is(err, errUnknownFormat) {
			in.Skipped, in.Reader, r.inputs = err.Error(), readerVersion(""), append(r.inputs, in)
		}
		return nil
	}
	in.Format, in.Reader, r.input = f.format.Name(), f.format.Version(), in
	r.uncalled = uncalled{}
	r.report.count(in.Format)
	if err := f.format.Read(f.source(), r); err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	in.ClaimsWithoutCalls = r.uncalled.hasClaim()
	r.batch.ended, r.inputs = append(r.batch.ended, in), append(r.inputs, in)
	r.report.conclude(in.path, &in.tally)
	return nil
}

// Add implements format.Sink.
func (r *reader) Add(e format.Event) error {
	if e.OtherType != "" {
		r.input.Other = countOther(r.input.Other, e.OtherType, 1)
	} else if e.Kind != kind.Session {
		r.input.Yielded = true
	}
	body := r.input.cite(e.Body, e.Line)
	r.uncalled.see(e.Kind, body)
	b, id := r.batch, r.input.Format+":"+e.ID
	b.bySession[e.Session] = append(b.bySession[e.Session], id)
	b.entries = append(b.entries, ledger.Entry{
		Kind: e.Kind, Agent: cmp.Or(r.Agent, r.input.Format), Session: e.Session, ID: id,
		ValidFrom: e.Time, Body: body,
	})
	b.origins = append(b.origins, origin{r.input, e.Line, e.Forkable})
	if b.size += len(body); b.size < batchBytes && len(b.entries) < batchEntries {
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
