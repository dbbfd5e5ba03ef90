package main

import (
	"fmt"
	"os"

	"github.com/ansdb/ansdb/internal/show/repl"
	"github.com/ansdb/ansdb/internal/text/render"
)

type replCommand struct {
	queryFlags
}

func (*replCommand) Help() string {
	return `Statements end with a semicolon, and .help lists the dot commands. From a pipe it prints no prompt, answers each statement as it arrives, and exits non-zero if any failed.

Example:

	ansdb repl
	echo "SELECT count(*) FROM events;" | ansdb repl --format csv`
}

func onTerminal() bool { return isTerminal(os.Stdin) && isTerminal(os.Stdout) }

func (c *replCommand) shell(a *app) (*repl.Shell, error) {
	format, err := c.format(a)
	if err != nil {
		return nil, err
	}
	options, err := c.options(a)
	if err != nil {
		return nil, err
	}
	if a.db == nil {
		if _, err := a.open(); err != nil {
			return nil, err
		}
	}
	return &repl.Shell{DB: a.db, Out: os.Stdout, Err: os.Stderr, Style: c.style, Format: format, Zone: a.zone, Options: options}, nil
}

func (c *replCommand) Run(a *app) error {
	shell, err := c.shell(a)
	if err != nil {
		return err
	}
	if !onTerminal() {
		// A script may be waiting for input, so signals end the process as they usually do.
		return shell.Script(a.withoutSignals(), os.Stdin)
	}
	view, err := a.db.View(a.ctx)
	if err != nil {
		return err
	}
	dir, err := a.dir()
	if err != nil {
		return err
	}
	fmt.Printf("ansdb: %s in %s\nEnd a statement with ;  .help shows examples, and Ctrl-D leaves.\n", render.Count(view.Head().Seq, "event"), render.Safe(dir))
	a.leaveInterruptToShell()
	return shell.Interact(a.ctx, repl.HistoryPath())
}
