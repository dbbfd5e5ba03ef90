// Package importer brings other tools' logs into the ledger. It is safe to run
// again at any time: ids come from the logs, so only what is new is added.
package importer

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/importer/format"
	"github.com/ansdb/ansdb/ledger"
)

// A batch is handed to the ledger at this size, while the next is being read.
const (
	batchEntries = 4096
	batchBytes   = 4 << 20
)

// Options configures Import.
type Options struct {
	// Agent replaces the format's name as the events' agent.
	Agent string
	// Store is the store's folder, which is never read as logs.
	Store string
	// Progress, if set, is told how many bytes of the files have been read.
	Progress func(done, total int64)
}

// Import reads the files and folders at paths. It calls open once it has checked
// the paths. The report is of what was done, also if there is an error.
func Import(ctx context.Context, paths []string, open func() (*ansdb.DB, error), options Options) (*Report, error) {
	report := newReport()
	if err := (ledger.Entry{Kind: "x", Agent: options.Agent}).Validate(); err != nil {
		return report, err
	}
	files, err := find(paths, options.Store, report)
	defer func() {
		for _, f := range files {
			f.close()
		}
	}()
	if err != nil {
		return report, err
	}
	db, err := open()
	if err != nil {
		return report, err
	}
	batches := make(chan *batch)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return (&writer{db: db, report: report}).run(ctx, batches) })
	group.Go(func() error {
		defer close(batches)
		return (&reader{Options: options, ctx: ctx, report: report, out: batches, batch: &batch{}}).run(files)
	})
	return report, group.Wait()
}

// batch is entries on their way to the ledger, with where each came from.
type batch struct {
	entries []ledger.Entry
	origins []origin
	size    int
	// ended lists the files whose last entries are in this batch or before it.
	ended []*input
}

type origin struct {
	input    *input
	line     int
	forkable bool
}

// input is a file as its events cite it.
type input struct {
	path, absolute, format string
}

func (in *input) source(line int) string { return in.absolute + ":" + strconv.Itoa(line) }

// reader turns files into batches. It is the Sink of the file being read.
type reader struct {
	Options
	ctx    context.Context
	report *Report
	out    chan<- *batch
	batch  *batch

	file        *file
	input       *input
	yielded     bool
	done, total int64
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
	if err := f.open(); err != nil && f.named {
		return fmt.Errorf("%s: %w", f.path, err)
	} else if err != nil {
		r.report.skip(f.path, err)
		return nil
	}
	absolute, err := filepath.Abs(f.path)
	if err != nil {
		return err
	}
	r.report.Files++
	r.input, r.yielded = &input{f.path, absolute, f.format.Name()}, false
	if err := f.format.Read(f.source(), r); err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	if r.batch.ended = append(r.batch.ended, r.input); !r.yielded {
		r.report.Warnings = append(r.report.Warnings, fmt.Sprintf("%s is a %s file, but has no messages or calls", f.path, f.format.Name()))
	}
	return nil
}

// Add implements format.Sink.
func (r *reader) Add(e format.Event) error {
	if e.OtherType != "" {
		r.report.countOther(e.OtherType)
	} else {
		r.yielded = true
	}
	body := e.Body.Text("source", r.input.source(e.Line)).Done()
	b := r.batch
	b.entries = append(b.entries, ledger.Entry{
		Kind: e.Kind, Agent: cmp.Or(r.Agent, r.input.format), Session: e.Session, ID: r.input.format + ":" + e.ID,
		ValidFrom: e.Time, Body: []byte(body),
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
func (r *reader) Damaged(line int, reason string) { r.report.damage(r.input.path, line, reason) }

// Unfinished implements format.Sink.
func (r *reader) Unfinished(line int) {
	r.report.Unfinished = append(r.report.Unfinished, Problem{r.input.path, line, "the last line is half written, and waits for the next run"})
}

func (r *reader) flush() error {
	select {
	case r.out <- r.batch:
		r.batch = &batch{}
		return nil
	case <-r.ctx.Done():
		return context.Cause(r.ctx)
	}
}
