package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/fixes"
	"github.com/ansdb/ansdb/internal/text/render"
)

type fixesCommand struct {
	Words   []string `arg:"" optional:"" help:"Words that must all be in the error, the action or the steps, in any case."`
	Project string   `placeholder:"NAME" help:"Only those of a project: its name, or a folder such as '.'."`
	All     bool     `help:"Also list passes that came after no step, and those of tools other than a shell."`
	Limit   int      `short:"n" default:"20" placeholder:"N" help:"The most to list, or 0 for all."`
	outputFlags
}

func (*fixesCommand) Help() string {
	return `The latest come first, each with its error, and the edits and commands between its last failure and the pass. A pass after the failing test was skipped or deleted is no fix. "ansdb show --around SEQ" reads one in its conversation.

Example:

	ansdb fixes no module named --project .`
}

func (c *fixesCommand) Run(a *app) error {
	if c.Limit < 0 {
		return usageError{errors.New("--limit can't be negative: 0 lists all")}
	}
	format, err := c.format(a)
	if err != nil {
		return err
	}
	project, err := absoluteIfDotted(c.Project)
	if err != nil {
		return err
	}
	view, err := a.view()
	if err != nil {
		return err
	}
	list, err := fixes.List(a.ctx, view, fixes.Filter{Words: strings.Join(c.Words, " "), Project: project, All: c.All, Limit: c.Limit, Zone: a.zone})
	if err != nil {
		return err
	}
	if len(list) == 0 && format == render.Table {
		fmt.Fprintln(os.Stderr, "no fix matches")
	}
	return fixes.Print(os.Stdout, list, format, c.style(os.Stdout))
}
