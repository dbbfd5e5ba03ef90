package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/ledger"
)

type replayCommand struct {
	Names []string `arg:"" optional:"" name:"name" help:"Indexes (identity, headers, trail, facts, cognition, tasks, grades, labels, search), or tables that are read from one (default: all)."`
}

func (*replayCommand) Help() string {
	return `It drops the indexes, and rebuilds them from the log alone. Others may append and read meanwhile, and it is safe to kill. With no name it also mends files whose damage is confined to indexes.

Example:

	ansdb replay
	ansdb replay facts`
}

func (c *replayCommand) Run(a *app) error {
	db, err := a.open()
	if err != nil {
		return err
	}
	limitMemory()
	bar := progress{doing: "replaying"}
	replayed, err := db.Replay(a.ctx, ledger.ReplayOptions{Indexes: c.Names, Progress: bar.show})
	bar.clear()
	switch {
	case errors.Is(err, ledger.ErrNoIndex):
		return usageError{err}
	case err != nil && a.ctx.Err() != nil:
		return fmt.Errorf("%w; each index catches up when it is next read", err)
	case err != nil:
		return err
	}
	result := struct {
		Indexes []string `json:"indexes"`
		copied
	}{replayed.Indexes, copied{replayed.Head.Seq, replayed.Head}}
	return a.print(result, "rebuilt %s from %s", strings.Join(replayed.Indexes, ", "), render.Count(replayed.Head.Seq, "event"))
}

// limitMemory has the collector work harder as a rebuild nears 300 MB. It would
// otherwise let the heap grow to twice the database's caches.
func limitMemory() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(240 << 20)
	}
}
