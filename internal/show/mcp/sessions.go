package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ansdb/ansdb/internal/projection/conversation"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

const (
	sessionsDescription = `List the latest sessions, with their titles, projects and what in them needs a look. Subagents are folded into their parent.`
	showDescription     = `Read a session as a conversation, a page at a time: prompts, replies, calls with their outcomes, edits as diffs, and claims with their verdicts.`
)

const defaultSessions = 20

type sessionsArguments struct {
	Words    string `json:"words,omitempty" jsonschema:"Words that must all be in the title."`
	Agent    string `json:"agent,omitempty" jsonschema:"Only that agent's."`
	Project  string `json:"project,omitempty" jsonschema:"A project's name, or its folder."`
	Branch   string `json:"branch,omitempty" jsonschema:"A git branch."`
	File     string `json:"file,omitempty" jsonschema:"The ending of a path that the session read or changed."`
	Since    string `json:"since,omitempty" jsonschema:"Only those active since then, such as 'yesterday' or '7d'."`
	Problems bool   `json:"problems,omitempty" jsonschema:"Only those with a doubtful claim, or a last check that failed."`
	Limit    int    `json:"limit,omitempty" jsonschema:"The most to list. Default: 20."`
}

func (s *server) sessions(ctx context.Context, in sessionsArguments) (any, error) {
	if in.Limit < 0 || in.Limit > maxRows {
		return nil, fmt.Errorf("limit must be from 1 to %d", maxRows)
	}
	since, err := s.since(ctx, in.Since)
	if err != nil {
		return nil, err
	}
	view, _, err := s.viewAt(ctx, momentArguments{})
	if err != nil {
		return nil, err
	}
	return sessions.List(view, sessions.Filter{
		Agent: in.Agent, Project: in.Project, Branch: in.Branch, File: in.File, Words: in.Words,
		Since: since, Problems: in.Problems, Limit: cmp.Or(in.Limit, defaultSessions), Zone: s.Zone,
	})
}

type showArguments struct {
	Session string `json:"session,omitempty" jsonschema:"The start of the session's name. Default: that of from or around, or else the last to be active."`
	Agent   string `json:"agent,omitempty" jsonschema:"Needed only if two agents have a session of that name."`
	From    uint64 `json:"from,omitempty" jsonschema:"The event to begin at, such as the value of next in the last result."`
	Around  uint64 `json:"around,omitempty" jsonschema:"In place of from: an event to have in the middle."`
	Full    bool   `json:"full,omitempty" jsonschema:"Leave long outputs whole, as far as a result has room."`
	momentArguments
}

var errPageFull = errors.New("the page is full")

func (s *server) show(ctx context.Context, in showArguments) (any, error) {
	if in.From != 0 && in.Around != 0 {
		return nil, errors.New("give from or around, not both")
	}
	view, moment, err := s.viewAt(ctx, in.momentArguments)
	if err != nil {
		return nil, err
	}
	c, err := conversation.Open(view, conversation.Question{
		Agent: in.Agent, Session: in.Session, Moment: moment, From: in.From, Around: in.Around, Full: in.Full, Zone: s.Zone,
	})
	if err != nil {
		return nil, err
	}
	page := conversation.Page{Session: c.Session, Items: []conversation.Item{}}
	empty, err := rawjson.Marshal(page)
	if err != nil {
		return nil, err
	}
	room := maxResult - len(empty) - len("18446744073709551615") // The last is for next.
	next, err := c.Each(func(item *conversation.Item) error {
		encoded, err := rawjson.Marshal(item)
		room -= len(encoded) + len(",")
		// An item that is too large alone is given all the same, and the reply shortens it.
		if room < 0 && len(page.Items) > 0 {
			page.Next = new(item.Seq)
			return errPageFull
		}
		page.Items = append(page.Items, *item)
		return err
	})
	if errors.Is(err, errPageFull) {
		return page, nil
	}
	if next != 0 {
		page.Next = &next
	}
	return page, err
}
