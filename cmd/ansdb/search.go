package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/search"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/projections/kind"
)

type searchCommand struct {
	Words   []string `arg:"" help:"Words that must all occur, in any case. Quotes make a phrase, and a trailing * a prefix."`
	Agent   string   `placeholder:"NAME" help:"Only that agent's."`
	Session string   `placeholder:"ID" help:"Only in that session and its subagents. The start of its name will do."`
	Project string   `placeholder:"NAME" help:"Only in a project: its name, or a folder such as '.'."`
	Kind    []string `placeholder:"KIND" help:"Only events of those kinds, such as observation, message, thinking, tool.call or tool.result."`
	Since   string   `placeholder:"TIME" help:"Only since then, such as 'yesterday' or '7d'."`
	Limit   int      `short:"n" default:"20" placeholder:"N" help:"The most to list, or 0 for all."`
	Fixed   bool     `short:"F" xor:"syntax" help:"Scan for the text exactly, with its case and punctuation."`
	Regex   bool     `short:"E" xor:"syntax" help:"Scan for a regular expression."`
}

func (*searchCommand) Help() string {
	return `The latest hits come first. An identifier is found whole and by its parts. Put -- before a word that starts with a dash. "ansdb show --around SEQ" reads a hit in its conversation.

Example:

	ansdb search retry 'upl*' --project . --since yesterday
	ansdb search '"connection refused"' --kind tool.result
	ansdb search --regex 'exit (code|status) [1-9]'`
}

func (c *searchCommand) query() (*search.Query, error) {
	syntax := search.Words
	if c.Fixed {
		syntax = search.Fixed
	} else if c.Regex {
		syntax = search.Regex
	}
	q, err := search.Parse(strings.Join(c.Words, " "), syntax)
	if err != nil {
		return nil, usageError{err}
	}
	return q, nil
}

func (c *searchCommand) filter(a *app) (search.Filter, error) {
	if c.Limit < 0 {
		return search.Filter{}, usageError{errors.New("--limit can't be negative: 0 lists all")}
	}
	since, sinceErr := a.pastMoment("--since", c.Since)
	project, projectErr := absoluteIfDotted(c.Project)
	return search.Filter{
		Agent: c.Agent, Session: c.Session, Project: project, Kinds: c.Kind, Since: since, Limit: c.Limit, Zone: a.zone,
	}, errors.Join(sinceErr, projectErr)
}

// usualKinds are those that a misspelt --kind is compared with. An event may have any other.
var usualKinds = []string{kind.Observation, kind.Message, kind.Thinking, kind.ToolCall, kind.ToolResult, kind.Session, kind.Fact, kind.Stage, kind.Usage, kind.Other}

// whyNothing names the likeliest reason for finding nothing.
func (c *searchCommand) whyNothing() string {
	for _, name := range c.Kind {
		hint := suggest.Hint(name, usualKinds)
		if hint != "" && !slices.Contains(usualKinds, name) {
			return fmt.Sprintf("nothing matches in the kind %.40q%s", name, hint)
		}
	}
	if c.Fixed || c.Regex {
		return "nothing matches; case counts, unless a --regex starts with (?i)"
	}
	return "nothing matches as whole words; 'word*' finds a prefix, and --fixed any text"
}

func (c *searchCommand) Run(a *app) error {
	q, err := c.query()
	if err != nil {
		return err
	}
	filter, err := c.filter(a)
	if err != nil {
		return err
	}
	view, err := a.view()
	if err != nil {
		return err
	}
	hits, err := search.List(a.ctx, view, q, filter)
	switch {
	case err != nil:
		return err
	case a.json:
		return render.Object(os.Stdout, hits)
	case len(hits) == 0:
		fmt.Fprintln(os.Stderr, c.whyNothing())
		return nil
	}
	err = search.Print(os.Stdout, view, hits, styleOf(os.Stdout))
	if err == nil && len(hits) == c.Limit && isTerminal(os.Stdout) {
		fmt.Fprintln(os.Stderr, styleOf(os.Stderr).Dim(fmt.Sprintf("The latest %d; -n 0 lists all. ansdb show --around SEQ reads one.", c.Limit)))
	}
	return err
}
