package importer

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/ansdb/ansdb"
)

// Backlog is how far the import of an agent's usual folders lags.
type Backlog struct {
	Logs int `json:"logs"`
	// Waiting is how many of the logs are new, have changed since they were imported, or are outdated.
	Waiting int `json:"waiting"`
	// Outdated is how many were last read by another version of their reader, as after an upgrade.
	Outdated int `json:"outdated"`
	// Since is when the stalest of the waiting logs was last written.
	Since time.Time `json:"since,omitzero"`
}

// Backlogs returns one for each agent that has logs under home. It goes by the memo, and opens no
// log. db is the store in the folder store, or nil if there is none.
func Backlogs(ctx context.Context, db *ansdb.DB, store, home string) map[string]Backlog {
	known := map[string]*tally{}
	if db != nil {
		known = loadMemo(ctx, db, store).Files
	}
	backlogs := map[string]Backlog{}
	places, _ := usualUnder(home)
	for _, place := range places {
		backlog := backlogs[place.Agent]
		for _, f := range filesAt(place.Path, store) {
			backlog.count(f, known)
		}
		backlogs[place.Agent] = backlog
	}
	return backlogs
}

// filesAt returns a file, or those under a folder. It leaves out what can't be listed.
func filesAt(path, store string) []*file {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if !info.IsDir() {
		return []*file{{path: path, info: info}}
	}
	files, _ := (&job{Options: Options{Store: store}}).walk(path, path, newReport())
	return files
}

func (b *Backlog) count(f *file, known map[string]*tally) {
	absolute, _ := filepath.Abs(f.path)
	imported := known[absolute]
	wasLog := imported != nil && imported.Skipped == ""
	isSideFile := endsLike(f.path, savedOutputs) || !wasLog && endsLike(f.path, sideFiles)
	if f.info.Size() == 0 || isSideFile {
		return
	}
	stamp, _ := stampWithWAL(f.path)
	isOutdated := imported != nil && imported.isOutdated()
	if imported != nil && imported.Stamp == stamp && !isOutdated {
		if wasLog {
			b.Logs++
		}
		return
	}
	// A file that was skipped waits too, since a new reader or its new text may make it a log.
	b.Logs++
	b.Waiting++
	if isOutdated {
		b.Outdated++
	}
	written := f.info.ModTime().UTC()
	if b.Since.IsZero() || written.Before(b.Since) {
		b.Since = written
	}
}
