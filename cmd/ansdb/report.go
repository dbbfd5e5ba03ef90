package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/show/report"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/textio"
)

type reportCommand struct {
	Agent   string   `arg:"" optional:"" help:"The agent (default: the one last active)."`
	Session []string `placeholder:"PREFIX" sep:"none" once:"" help:"This session and its subagents. It may be given again (default: the one last active, and other recent ones)."`
	Since   string   `placeholder:"TIME" help:"The sessions that were active since then, such as 'yesterday' or '7d'."`
	Project string   `placeholder:"NAME" help:"The sessions of a project: its name, or a folder such as '.'."`
	MaxSize string   `placeholder:"SIZE" default:"32MiB" help:"About the most to write. It says what didn't fit."`
	Output  string   `short:"o" placeholder:"FILE" help:"Where to write the page, or - for standard output (the default when that is not a terminal)."`
	momentFlags
}

func (*reportCommand) Help() string {
	return `It is the page of ansdb ui, as one file that fetches nothing, and has nothing of other sessions. With --at or --at-seq it ends there. Secrets that ansdb recognises are masked, but it holds prompts, outputs and files, so read it before you share it.

Example:

	ansdb report --project . --since yesterday --output report.html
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

func (c *reportCommand) options(a *app) (report.Options, error) {
	moment, momentErr := c.moment(a)
	since, sinceErr := a.pastMoment("--since", c.Since)
	project, projectErr := absoluteIfDotted(c.Project)
	size, sizeErr := parseSize("--max-size", c.MaxSize)
	sessions := slices.DeleteFunc(c.Session, func(prefix string) bool { return prefix == "" })
	o := report.Options{Agent: c.Agent, Sessions: sessions, Since: since, Project: project, Moment: moment, Size: int(size), Zone: a.zone}
	return o, cmp.Or(momentErr, sinceErr, projectErr, sizeErr)
}

func (c *reportCommand) Run(a *app) error {
	if err := c.check(a); err != nil {
		return err
	}
	options, err := c.options(a)
	if err != nil {
		return err
	}
	view, err := a.view()
	if err != nil {
		return err
	}
	page, err := report.Build(a.ctx, view, options)
	if err != nil {
		return err
	}
	result := struct {
		Output string `json:"output"`
		Bytes  int64  `json:"bytes"`
		report.Summary
	}{Summary: page.Summary()}
	for _, cut := range result.Cut {
		warn(cut + " A larger --max-size makes room.")
	}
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
