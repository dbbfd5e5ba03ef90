package main

import (
	"fmt"
	"os"
	"time"

	"github.com/ansdb/ansdb/internal/live/hook"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/when"
)

type serveCommand struct {
	Idle string `placeholder:"DURATION" help:"End after this long without a request, such as 5m (default: never)."`
	// Background is for the hook, whose owner must be the only one, and never create a store.
	Background bool `hidden:""`
}

func (*serveCommand) Help() string {
	return `Any command that has the store open serves the others, over a Unix socket that only you can reach. This one only does that, and keeps the indexes up to date. It ends at Ctrl-C, when the store's folder is deleted, or when a newer release takes over.

Example:

	ansdb serve --idle 5m &`
}

func (c *serveCommand) Run(a *app) error {
	var idle time.Duration
	if c.Idle != "" && c.Idle != "0" {
		micros, err := when.ParseSpan(c.Idle)
		if err != nil || micros < 0 {
			return usageError{fmt.Errorf("--idle %.40q is not a length of time, such as 30s or 5m", c.Idle)}
		}
		const century = 100 * 365 * 24 * time.Hour
		idle = time.Duration(min(micros, century.Microseconds())) * time.Microsecond
	}
	dir, err := a.dir()
	if err != nil {
		return err
	}
	open := a.create
	if c.Background {
		release := hook.ClaimOwner(a.ctx, dir)
		if open = a.open; release == nil {
			return nil
		}
		defer func() { _ = release() }() // The process is ending, which releases it anyway.
	}
	db, err := open()
	if err != nil {
		return err
	}
	if !a.json {
		fmt.Fprintln(os.Stderr, "serving", render.Safe(dir))
	} else if err := render.Object(os.Stdout, struct {
		Dir string `json:"dir"`
		PID int    `json:"pid"`
	}{dir, os.Getpid()}); err != nil {
		return err
	}
	limitMemory()
	return db.Serve(a.ctx, idle)
}
