// Package importer brings other tools' logs into the ledger. It is safe to run
// again at any time: ids come from the logs, so only what is new is added.
package importer

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/ledger"
)

// Options configures Import.
type Options struct {
	// Agent replaces the format's name as the events' agent.
	Agent string
	// Store is the store's folder, which is never read as logs. It keeps a memo of the
	// files that have been imported, so that those are skipped until they change, and
	// bookmarks in them.
	Store string
	// Progress, if set, is told how many bytes of the files have been read.
	Progress func(done, total int64)
}

// Import reads the files and folders at paths, or with none, the agents' usual folders. It
// calls open once it has checked the paths. The report is of what was done, also if there is an error.
func Import(ctx context.Context, paths []string, open func() (*ansdb.DB, error), options Options) (*Report, error) {
	j := &job{Options: options, paths: paths, open: open, stopInput: ctx.Done()}
	if !slices.Equal(paths, []string{Stdin}) {
		return j.run(ctx)
	}
	// Standard input can't be read again, so what has come of it is kept.
	report, err := j.run(context.WithoutCancel(ctx))
	return report, cmp.Or(err, ctx.Err())
}

// job is an import that can be run again.
type job struct {
	Options
	paths []string
	open  func() (*ansdb.DB, error)
	// following says that this is a later round of a watch, in which files come and go.
	following bool
	watcher   *watcher
	stopInput <-chan struct{}

	db   *ansdb.DB
	memo *memo
}

func (j *job) run(ctx context.Context) (*Report, error) {
	report := newReport()
	if err := (ledger.Entry{Kind: "x", Agent: j.Agent}).Validate(); err != nil {
		return report, err
	}
	files, err := j.find(ctx, report)
	defer func() {
		for _, f := range files {
			f.close()
		}
	}()
	if err != nil {
		return report, err
	}
	if j.db == nil {
		j.db, err = j.open()
		if err != nil {
			return report, err
		}
		j.memo = loadMemo(ctx, j.db, j.Store)
	}
	batches := make(chan *batch)
	group, inGroup := errgroup.WithContext(ctx)
	r := &reader{job: j, ctx: inGroup, report: report, out: batches, batch: newBatch(), sent: newBatch()}
	group.Go(func() error { return newWriter(j.db, report).run(inGroup, batches) })
	group.Go(func() error {
		defer close(batches)
		return r.run(files)
	})
	if err := group.Wait(); err != nil {
		return report, err
	}
	j.memo.note(r.inputs)
	j.saveBookmarks(ctx, r.inputs)
	// The memo lists every file, which is too much to write for each notice.
	if j.Store != "" && (j.watcher == nil || j.watcher.sweep) {
		j.memo.save(ctx, j.db)
		j.pruneBookmarks()
	}
	return report, nil
}
