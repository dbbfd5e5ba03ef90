package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/show/sessiontext"
	"github.com/ansdb/ansdb/internal/text/render"
)

type sessionsCommand struct {
	Words    []string `arg:"" optional:"" help:"Words that must all be in the title, in any case."`
	Agent    string   `placeholder:"NAME" help:"Only that agent's."`
	Project  string   `placeholder:"NAME" help:"Only those of a project: its name, or a folder such as '.'."`
	Branch   string   `placeholder:"NAME" help:"Only those on that git branch."`
	Since    string   `placeholder:"TIME" help:"Only those active since then, such as 'yesterday' or '7d'."`
	File     string   `placeholder:"PATH" help:"Only those that read or changed a file. An ending of its path will do."`
	Problems bool     `help:"Only those with something that needs a look."`
	Limit    int      `short:"n" default:"20" placeholder:"N" help:"The most to list, or 0 for all."`
}

func (*sessionsCommand) Help() string {
	return `The latest come first, with subagents folded into their parent. A line that starts with ! says what needs a look: claims that are accused or have a caveat, or a last check that failed. Any command that takes a session takes its ID.

Example:

	ansdb sessions --project . --since yesterday
	ansdb sessions flaky upload --problems`
}

// absoluteIfDotted resolves a path that starts at the working folder, such as "." or "../a.py".
func absoluteIfDotted(path string) (string, error) {
	first, _, _ := strings.Cut(filepath.ToSlash(path), "/")
	if first != "." && first != ".." {
		return path, nil
	}
	return filepath.Abs(path)
}

func (c *sessionsCommand) filter(a *app) (sessions.Filter, error) {
	if c.Limit < 0 {
		return sessions.Filter{}, usageError{errors.New("--limit can't be negative: 0 lists all")}
	}
	since, sinceErr := a.pastMoment("--since", c.Since)
	project, projectErr := absoluteIfDotted(c.Project)
	file, fileErr := absoluteIfDotted(c.File)
	return sessions.Filter{
		Agent: c.Agent, Project: project, Branch: c.Branch, File: file, Words: strings.Join(c.Words, " "),
		Since: since, Problems: c.Problems, Limit: c.Limit, Zone: a.zone,
	}, errors.Join(sinceErr, projectErr, fileErr)
}

func (c *sessionsCommand) Run(a *app) error {
	filter, err := c.filter(a)
	if err != nil {
		return err
	}
	view, err := a.view()
	if err != nil {
		return err
	}
	list, err := sessions.List(view, filter)
	switch {
	case err != nil:
		return err
	case a.json:
		return render.Object(os.Stdout, list)
	case len(list) == 0 && filter == (sessions.Filter{Limit: c.Limit, Zone: a.zone}):
		fmt.Fprintln(os.Stderr, "there are no sessions yet: ansdb setup imports your agents' logs")
		return nil
	case len(list) == 0:
		fmt.Fprintln(os.Stderr, "no session matches")
		return nil
	}
	err = sessiontext.List(os.Stdout, list, time.Now(), styleOf(os.Stdout))
	if err == nil && len(list) == c.Limit && isTerminal(os.Stdout) {
		fmt.Fprintln(os.Stderr, styleOf(os.Stderr).Dim(fmt.Sprintf("The latest %d; -n 0 lists all. ansdb show ID reads one.", c.Limit)))
	}
	return err
}
