package main

import (
	"errors"
	"os"

	"github.com/ansdb/ansdb/internal/show/tail"
	"github.com/ansdb/ansdb/internal/text/render"
)

type tailCommand struct {
	Follow bool   `short:"f" help:"Go on with each new event, until Ctrl-C."`
	Lines  uint64 `short:"n" default:"10" placeholder:"N" help:"Start with the last N events (default: 10)."`
	Where  string `placeholder:"CONDITION" help:"Only the events that meet this condition, as in SELECT … FROM events."`
	queryFlags
}

func (*tailCommand) Help() string {
	return `It prints a line for each event. With --json that line is a JSON object.

Example:

	ansdb tail -f --where "kind = 'tool.result' AND body.outcome = 'failed'"`
}

func (c *tailCommand) Run(a *app) error {
	format, err := c.format(a)
	switch {
	case err != nil:
		return err
	case a.json && c.Format == "":
		format = render.JSONL
	case c.Follow && format == render.JSON:
		return usageError{errors.New("an array never ends while following: use --format jsonl")}
	}
	options, err := c.options(a)
	if err != nil {
		return err
	}
	db, err := a.open()
	if err != nil {
		return err
	}
	events := tail.Events(a.ctx, db, tail.Options{Where: c.Where, Last: c.Lines, Follow: c.Follow, Query: options})
	return render.Log(os.Stdout, tail.Columns(), events, format, c.style(os.Stdout))
}
