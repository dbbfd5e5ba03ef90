package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/ansdb/ansdb/internal/sense/closereport"
	"github.com/ansdb/ansdb/internal/sense/sensor"
	"github.com/ansdb/ansdb/internal/text/render"
)

type checkpointCommands struct {
	CloseReports closeReportsCommand `cmd:"" help:"List close reports, and whether each names an artifact and a proof."`
}

type closeReportsCommand struct {
	Inbox string `placeholder:"DIR" help:"The folder to search (default: WORK_ROOT/inbox)."`
	Write bool   `help:"Record each report once."`
}

func (*closeReportsCommand) Help() string {
	return `A Markdown or JSON file is a close report if its name, first heading or type says "close", or if it has an artifact or a proof field. No file is moved or changed. It prints JSON when piped.

Example:

	ansdb checkpoint close-reports --work-root ~/ops --write`
}

func (c *closeReportsCommand) Run(a *app) error {
	if a.workRoot == "" && c.Inbox == "" {
		return usageError{errors.New("name the folder with --work-root or --inbox")}
	}
	root, err := sensor.OpenRoot(a.workRoot)
	if err != nil {
		return err
	}
	listing, err := closereport.Scan(a.ctx, cmp.Or(c.Inbox, filepath.Join(string(root), "inbox")), c.Inbox == "")
	if err != nil {
		return err
	}
	for _, problem := range listing.Unreadable {
		warn(problem.File + " is skipped: " + problem.Error)
	}
	if c.Write {
		db, err := a.create()
		if err != nil {
			return err
		} else if err := listing.Record(a.ctx, db); err != nil {
			return err
		}
	}
	return a.respond(statusOK, struct {
		Checkpoint string               `json:"checkpoint"`
		Payload    *closereport.Listing `json:"payload"`
	}{"close-reports", listing}, func(style render.Style) error { return closereport.Print(os.Stdout, listing, style) })
}
