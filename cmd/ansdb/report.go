package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/ansdb/ansdb/internal/show/report"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/textio"
)

type reportCommand struct {
	Agent   string `arg:"" optional:"" help:"The agent (default: the one last active)."`
	Session string `placeholder:"PREFIX" help:"Only this session and its subagents (default: the one last active, and other recent ones)."`
	Output  string `short:"o" placeholder:"FILE" help:"Where to write the page, or - for standard output (the default when that is not a terminal)."`
	momentFlags
}

func (*reportCommand) Help() string {
	return `The page plots pain, fatigue and mode above the trail of prompts, calls and claims. Picking a moment shows what the agent knew then. With --at or --at-seq the page ends there. It is one file that fetches nothing, and it holds prompts and parts of outputs, so read it before you share it.

Example:

	ansdb report claude-code --session 37f83ec9 --output report.html`
}

func (c *reportCommand) check(a *app) error {
	dir, err := a.dir()
	switch {
	case c.Output == "" && isTerminal(os.Stdout):
		return usageError{errors.New("name a file for the page, as in --output report.html")}
	case cmp.Or(c.Output, "-") != "-":
		if err == nil && textio.IsInside(c.Output, dir) {
			return usageError{fmt.Errorf("%s is inside the store's folder, where a report could replace the store's own files: name a place outside it", c.Output)}
		}
	case a.json:
		return usageError{errors.New("--json and the page can't both go to standard output: add --output FILE")}
	}
	return nil
}

func (c *reportCommand) Run(a *app) error {
	if err := c.check(a); err != nil {
		return err
	}
	moment, err := c.moment(a)
	if err != nil {
		return err
	}
	view, err := a.view()
	if err != nil {
		return err
	}
	page, err := report.Build(a.ctx, view, report.Options{Agent: c.Agent, Session: c.Session, Moment: moment, Zone: a.zone})
	if err != nil {
		return err
	}
	result := struct {
		Output string `json:"output"`
		Bytes  int64  `json:"bytes"`
		report.Summary
	}{Summary: page.Summary()}
	write := func(w io.Writer) (err error) {
		result.Bytes, err = page.WriteTo(w)
		return err
	}
	if cmp.Or(c.Output, "-") == "-" {
		return write(os.Stdout)
	} else if result.Output, err = textio.Save(c.Output, write, func() bool { return true }); err != nil {
		return err
	}
	return a.print(result, "wrote %s: %s and %s, opening on %s", result.Output,
		render.Count(result.Sessions, "session"), render.Count(result.Calls, "call"), strings.TrimSpace(result.Agent+" "+result.Session))
}
