package main

import (
	"os"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/show/mcp"
)

type mcpCommand struct{}

func (*mcpCommand) Help() string {
	return `It speaks the Model Context Protocol on standard input and output, and ends when its input does. The tools are query, knew, search, sessions, show, file, blame, physiology, fixes, remember and witness. None can trust, release, erase, change a setting or move a file.

Example:

	claude mcp add ansdb -- ansdb mcp`
}

func (*mcpCommand) Run(a *app) error {
	open := func() (*ansdb.DB, error) {
		db, err := a.open()
		return db, a.advise(err)
	}
	return mcp.Serve(a.ctx, os.Stdin, os.Stdout, mcp.Options{Open: open, Create: a.create, Zone: a.zone})
}
