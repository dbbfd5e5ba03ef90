package importer

import (
	"context"
	"slices"
	"time"

	"github.com/ansdb/ansdb"
)

// pollInterval is the least time between two looks at the files.
const pollInterval = 500 * time.Millisecond

// Watch imports, and then goes on importing whatever changes until ctx ends, which is
// no error. It calls done with the first report, and with each later one that has news.
// A later one is only of the files that changed, and repeats no note.
func Watch(ctx context.Context, paths []string, open func() (*ansdb.DB, error), options Options, done func(*Report) error) error {
	job := &job{Options: options, paths: paths, open: open}
	told := map[Problem]bool{}
	for {
		began := time.Now()
		report, err := job.run(ctx)
		if err != nil && ctx.Err() == nil {
			return err
		}
		if hasNews := report.dropTold(told); err == nil && (hasNews || !job.following) {
			if err := done(report); err != nil {
				return err
			}
		}
		job.following, job.Progress = true, nil
		// A changed file is read from its start, so a large one is read less often.
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(max(pollInterval, min(4*time.Since(began), 10*pollInterval))):
		}
	}
}

// dropTold takes out the notes that have been told, and reports whether anything is left.
func (r *Report) dropTold(told map[Problem]bool) (hasNews bool) {
	wasTold := func(p Problem) bool {
		was := told[p]
		told[p] = true
		return was
	}
	listed := len(r.Damaged)
	r.Damaged = slices.DeleteFunc(r.Damaged, wasTold)
	r.DamagedLines -= listed - len(r.Damaged)
	r.Skipped = slices.DeleteFunc(r.Skipped, func(s Skipped) bool { return wasTold(Problem{File: s.File, Reason: s.Reason}) })
	r.Warnings = slices.DeleteFunc(r.Warnings, func(warning string) bool { return wasTold(Problem{Reason: warning}) })
	return r.Appended+r.Revised+r.Graded+len(r.Damaged)+len(r.Skipped) > 0
}
