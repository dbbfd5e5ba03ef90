package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ansdb/ansdb/internal/projection/conversation"
	"github.com/ansdb/ansdb/internal/show/sessiontext"
	"github.com/ansdb/ansdb/internal/sys/pager"
	"github.com/ansdb/ansdb/internal/text/render"
)

type showCommand struct {
	Session string  `arg:"" optional:"" help:"The start of the session's name (default: that of the event named, or else the latest)."`
	Agent   string  `placeholder:"NAME" help:"The session's agent."`
	Full    bool    `help:"Fold nothing: show every output, diff and thought whole."`
	Around  *uint64 `placeholder:"SEQ" xor:"part" help:"Show only the items around that event."`
	From    *uint64 `placeholder:"SEQ" xor:"part" help:"Begin at that event."`
	Grep    string  `placeholder:"TEXT" help:"Show only what has that text, in any case: in a message, a command, an output or a diff."`
	Limit   int     `short:"n" placeholder:"N" help:"The most items to show (default: all, or 21 with --around)."`
	Format  string  `enum:"text,markdown,json" default:"text" placeholder:"NAME" help:"text, markdown (for pasting) or json."`
	NoPager bool    `help:"Don't send it through $$PAGER or less on a terminal."`
	momentFlags
}

func (*showCommand) Help() string {
	return `It shows prompts, replies, calls with their outcomes, edits as diffs, claims with their verdicts, compactions and subagents. The number beside each is its event's seq, which --around and --at-seq take. --at and --at-seq end it at that moment.

Example:

	ansdb show 37f83ec9
	ansdb show 37f83ec9 --grep render_session_nav
	ansdb show --around 120 --full
	ansdb show 37f83ec9 --format markdown > session.md`
}

func (c *showCommand) question(a *app) (q conversation.Question, err error) {
	q = conversation.Question{Agent: c.Agent, Session: c.Session, Limit: c.Limit, Search: c.Grep, Full: c.Full, Zone: a.zone}
	if c.Around != nil {
		q.Around = *c.Around
	}
	if c.From != nil {
		q.From = *c.From
	}
	switch {
	case (c.Around != nil || c.From != nil) && q.Around+q.From == 0:
		return q, usageError{errors.New("a seq counts from 1")}
	case c.Grep != "" && c.Around != nil:
		return q, usageError{errors.New("give --grep or --around, not both")}
	case c.Limit < 0:
		return q, usageError{errors.New("--limit can't be negative")}
	case a.json && c.Format == "markdown":
		return q, usageError{errors.New("give --json or --format markdown, not both")}
	}
	q.Masked = c.Format == "markdown"
	q.Moment, err = c.moment(a)
	return q, err
}

func (c *showCommand) Run(a *app) error {
	q, err := c.question(a)
	if err != nil {
		return err
	}
	asJSON := a.json || c.Format == "json"
	paged := !asJSON && !c.NoPager && isTerminal(os.Stdout) && os.Getenv("TERM") != "dumb"
	if paged {
		// Ctrl-C is the pager's.
		a.leaveInterruptToShell()
	}
	view, err := a.view()
	if err != nil {
		return err
	}
	if asJSON {
		page, err := conversation.Read(view, q)
		if err != nil {
			return err
		}
		return render.Object(os.Stdout, page)
	}
	talk, err := conversation.Open(view, q)
	if err != nil {
		return err
	}
	var pages *pager.Pager
	if paged {
		pages, err = pager.Start(os.Stdout)
	}
	if err != nil {
		warn(err.Error())
	}
	if pages == nil {
		return c.write(os.Stdout, talk, q)
	}
	err = c.write(pages, talk, q)
	// A person may read for long, or suspend the pager, and others need the store meanwhile.
	closeErr := a.db.Close()
	a.db = nil
	return cmp.Or(pages.Close(), closeErr, err)
}

func (c *showCommand) write(w io.Writer, talk *conversation.Conversation, q conversation.Question) error {
	if c.Format == "markdown" {
		_, err := sessiontext.Markdown(w, talk)
		return err
	}
	style := styleOf(os.Stdout)
	next, err := sessiontext.Conversation(w, talk, sessiontext.Options{Style: style, Full: c.Full, Marked: q.Around})
	if err == nil && next != 0 {
		search := ""
		if c.Grep != "" {
			search = fmt.Sprintf(" --grep %q", c.Grep)
		}
		_, err = fmt.Fprintln(w, "\n"+style.Dim(fmt.Sprintf("It goes on: ansdb show %s --from %d%s", render.Safe(talk.Session.ID), next, search)))
	}
	return err
}
