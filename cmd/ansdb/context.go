package main

import (
	"errors"
	"os"

	"github.com/ansdb/ansdb/internal/projection/window"
	"github.com/ansdb/ansdb/internal/text/render"
)

type contextCommand struct {
	Session string `arg:"" optional:"" help:"The start of the session's name (default: that of --at-seq, or else the one last active)."`
	Agent   string `placeholder:"NAME" help:"The agent, if two have sessions of that name."`
	Limit   int    `default:"10" placeholder:"N" help:"How many of the largest items to list (default: 10)."`
	momentFlags
}

func (*contextCommand) Help() string {
	return `It lists what fills the window, largest first, and then what each compaction or rewind dropped. Tokens are estimates. The table context has every item, and "ansdb knew" says what was lost.

Example:

	ansdb context 37f83ec9
	ansdb context --at-seq 120 --limit 30`
}

func (c *contextCommand) Run(a *app) error {
	if c.Limit < 0 {
		return usageError{errors.New("--limit can't be negative")}
	}
	moment, err := c.moment(a)
	if err != nil {
		return err
	}
	view, err := a.view()
	if err != nil {
		return err
	}
	w, err := window.Read(view, window.Question{Agent: c.Agent, Session: c.Session, Moment: moment, Limit: c.Limit, Zone: a.zone})
	if err != nil {
		return err
	} else if a.json {
		return render.Object(os.Stdout, w)
	}
	return window.Print(os.Stdout, w, styleOf(os.Stdout))
}
