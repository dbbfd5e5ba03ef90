package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ansdb/ansdb/internal/live/hook"
	"github.com/ansdb/ansdb/internal/live/relay"
	"github.com/ansdb/ansdb/internal/text/render"
)

type toolCommand struct {
	Event       string `required:"" enum:"PreToolUse,PostToolUse,PostToolUseFailure,PreCompact,SessionStart,UserPromptSubmit" placeholder:"EVENT" help:"PreToolUse, PostToolUse, PostToolUseFailure, PreCompact, SessionStart or UserPromptSubmit."`
	PayloadFile string `required:"" placeholder:"FILE" help:"The payload, or - for standard input."`
	Session     string `placeholder:"NAME" help:"The session (default: the payload's, else the agent's last active one)."`
	momentFlags
	hookFlags
}

func (*toolCommand) Help() string {
	return `It says what the hook would, by what is in the ledger, and records nothing. It prints JSON when piped.

Example:

	ansdb tool --event PreToolUse --payload-file payload.json --rules reflexes.yaml`
}

func (c *toolCommand) Run(a *app) error {
	rules, err := c.rules(a)
	q, atErr := a.conditionAt(c.momentFlags, c.Agent, c.Session)
	if err = cmp.Or(atErr, err); err != nil {
		return err
	}
	in, name, err := openInput(c.PayloadFile)
	if err != nil {
		return err
	}
	text, readErr := relay.ReadPayload(in)
	payload, err := hook.Parse(relay.Call{Payload: text})
	err = cmp.Or(errors.Join(readErr, in.Close()), err)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	db, err := a.openOrEmpty()
	if err != nil {
		return err
	}
	payload.Event, payload.Session = c.Event, cmp.Or(q.Session, payload.Session)
	fired, err := hook.Route(a.ctx, db, hook.Event{Payload: payload, Agent: c.Agent, At: q.At, Tie: q.Tie}, rules)
	if err != nil {
		return err
	}
	return a.respond(statusOK, struct {
		Event   string   `json:"event"`
		Matched []string `json:"matched_reflexes"`
		Prompt  string   `json:"prompt"`
		Ask     bool     `json:"ask"`
	}{c.Event, fired.Names, fired.Prompt(), fired.Asks()}, func(render.Style) error {
		_, err := fmt.Println(render.SafeLines(cmp.Or(fired.Prompt(), "no reflex fired")))
		return err
	})
}
