package hook

// A payload has no tokens, thoughts or messages in mid-turn, and the agent's log has. So at the end
// of a turn the hook leaves a note in a queue, and the owner imports what the log has gained. The
// queue is a folder, since the owner may have yet to start.

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/live/adapter"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/sys/scratch"
)

// settle is how long a note waits, since an agent writes its last lines after its hook has run.
const settle = 500 * time.Millisecond

var turnEnds = []string{adapter.Stop, adapter.SubagentStop, adapter.StopFailure, adapter.Interrupt, adapter.PostCompact, adapter.SessionEnd}

// note names a log to import.
type note struct {
	importer.Log
	Agent string `json:"agent"`
}

func (h *Handler) queue() string { return filepath.Join(h.Dir, scratch.Folder, "logs-to-import") }

// noteOf returns the note for a payload's log, and whether it names one.
func noteOf(e Event) (note, bool) {
	log := importer.Log{Path: e.Transcript, Format: e.From, Session: e.Session}
	return note{log, e.Agent}, filepath.IsAbs(log.Path) && log.Session != ""
}

func (d *delivery) queueLog() {
	n, hasLog := noteOf(d.event)
	if !d.QueuesLogs || !hasLog || !slices.Contains(turnEnds, d.event.Event) {
		return
	}
	text, _ := json.Marshal(n) // Strings always encode.
	err := os.MkdirAll(d.queue(), 0o700)
	if err == nil {
		err = os.WriteFile(filepath.Join(d.queue(), fmt.Sprintf("%x", sha256.Sum256(text))), text, 0o600)
	}
	if err != nil {
		d.warn("the session's log waits for ansdb import: " + err.Error())
	}
}

// importLog does nothing for a path that is not a log of the note's agent and session.
func (h *Handler) importLog(ctx context.Context, db *ansdb.DB, n note) error {
	h.importing.Lock()
	defer h.importing.Unlock()
	err := importer.ImportLog(ctx, db, n.Log, importer.Options{Agent: n.Agent, Store: h.Dir})
	if errors.Is(err, importer.ErrOtherFile) {
		return nil
	}
	return err
}

// importQueued imports the logs whose notes have settled. A note that is lost, or whose import
// fails, costs nothing: the next turn's reads on from the same place.
func (h *Handler) importQueued(ctx context.Context) error {
	files, err := os.ReadDir(h.queue())
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	problems := []error{err}
	for _, file := range files {
		info, err := file.Info()
		if err != nil || time.Since(info.ModTime()).Abs() < settle {
			continue
		}
		path := filepath.Join(h.queue(), file.Name())
		text, readErr := os.ReadFile(path)
		var n note
		err = errors.Join(readErr, os.Remove(path), json.Unmarshal(text, &n))
		if err == nil {
			err = guarded(func() error { return h.importLog(ctx, h.DB, n) })
		}
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}
