package mcp

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ansdb/ansdb/internal/projection/fixes"
)

const fixesDescription = `List errors that were fixed in any session, the latest first, each with the edits and commands between its last failure and the pass. Ask when an error may have been met before.`

const defaultFixes = 10

type fixesArguments struct {
	Words   string `json:"words,omitempty" jsonschema:"Words that must all be in the error, the action or the steps, in any case."`
	Project string `json:"project,omitempty" jsonschema:"A project's name, or its folder."`
	All     bool   `json:"all,omitempty" jsonschema:"Also list passes that came after no step, and those of tools other than a shell."`
	Limit   int    `json:"limit,omitempty" jsonschema:"The most to list. Default: 10."`
}

func (s *server) fixes(ctx context.Context, in fixesArguments) (any, error) {
	if in.Limit < 0 || in.Limit > maxRows {
		return nil, fmt.Errorf("limit must be from 1 to %d", maxRows)
	}
	view, _, err := s.viewAt(ctx, momentArguments{})
	if err != nil {
		return nil, err
	}
	return fixes.List(ctx, view, fixes.Filter{Words: in.Words, Project: in.Project, All: in.All, Limit: cmp.Or(in.Limit, defaultFixes), Zone: s.Zone})
}
