package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ansdb/ansdb/internal/projection/search"
)

const searchDescription = `Find what was said, thought, run, printed or edited in any session, the latest first, with snippets. Give a hit's seq to show, as around, to read it in its conversation.`

const defaultHits = 20

type searchArguments struct {
	Words   string `json:"words" jsonschema:"Words that must all occur, in any case. Double quotes make a phrase, and a trailing * a prefix. An identifier is also found by its parts."`
	Agent   string `json:"agent,omitempty" jsonschema:"Only that agent's."`
	Session string `json:"session,omitempty" jsonschema:"The start of a session's name."`
	Project string `json:"project,omitempty" jsonschema:"A project's name, or its folder."`
	Kind    string `json:"kind,omitempty" jsonschema:"A kind of event, such as observation (a prompt), message, thinking, tool.call or tool.result."`
	Since   string `json:"since,omitempty" jsonschema:"Only since then, such as 'yesterday' or '7d'."`
	Limit   int    `json:"limit,omitempty" jsonschema:"The most to list. Default: 20."`
	Fixed   bool   `json:"fixed,omitempty" jsonschema:"Scan for the text exactly, with its case and punctuation. It is slower."`
	Regex   bool   `json:"regex,omitempty" jsonschema:"Scan for a regular expression. It is slower."`
}

func (s *server) search(ctx context.Context, in searchArguments) (any, error) {
	syntax := search.Words
	switch {
	case in.Limit < 0 || in.Limit > maxRows:
		return nil, fmt.Errorf("limit must be from 1 to %d", maxRows)
	case in.Fixed && in.Regex:
		return nil, errors.New("give fixed or regex, not both")
	case in.Fixed:
		syntax = search.Fixed
	case in.Regex:
		syntax = search.Regex
	}
	q, err := search.Parse(in.Words, syntax)
	if err != nil {
		return nil, err
	}
	since, err := s.since(ctx, in.Since)
	if err != nil {
		return nil, err
	}
	view, _, err := s.viewAt(ctx, momentArguments{})
	if err != nil {
		return nil, err
	}
	filter := search.Filter{Agent: in.Agent, Session: in.Session, Project: in.Project, Since: since, Limit: cmp.Or(in.Limit, defaultHits), Zone: s.Zone}
	if in.Kind != "" {
		filter.Kinds = []string{in.Kind}
	}
	return search.List(ctx, view, q, filter)
}
