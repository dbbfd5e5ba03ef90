package main

import (
	"cmp"
	"errors"
	"os"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/show/answer"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/query"
)

type knewCommand struct {
	Who     string `arg:"" optional:"" name:"agent" help:"The agent (default: the one last active)."`
	Agent   string `placeholder:"NAME" help:"The same as <agent>."`
	Session string `placeholder:"PREFIX" help:"The start of the session's name (default: the one last active)."`
	momentFlags
	AsRecorded bool   `help:"Also leave out what the ledger learned after that moment, such as imported history."`
	Stage      string `placeholder:"NAME" help:"In the place of a moment, the view that this stage of a workflow read."`
	RunID      string `name:"run" placeholder:"PREFIX" help:"With --stage, the start of the run's id (default: the last to reach the stage)."`
	Attempt    *int   `placeholder:"N" help:"With --stage, which attempt (default: the last)."`
}

func (*knewCommand) Help() string {
	return `It shows the last instruction, the last check and its result, the files read and edited, and what the last compaction or rewind lost. Each line cites its event, and the file and line that it was imported from.

Example:

	ansdb knew claude-code --session 37f83ec9 --at '2025-07-14 23:17'
	ansdb knew --at-seq 120
	ansdb knew --stage decide`
}

func (c *knewCommand) question(a *app) (q ansdb.Question, err error) {
	q = ansdb.Question{Agent: cmp.Or(c.Who, c.Agent), Session: cmp.Or(c.RunID, c.Session), AsRecorded: c.AsRecorded, Stage: c.Stage}
	switch {
	case c.Stage == "" && (c.RunID != "" || c.Attempt != nil):
		return q, usageError{errors.New("--run and --attempt need --stage")}
	case c.Stage != "" && c.At != "":
		return q, usageError{errors.New("--stage fixes the moment: leave out --at")}
	case c.Stage != "" && c.AtSeq != nil:
		return q, usageError{errors.New("--stage fixes the moment: leave out --at-seq")}
	case c.RunID != "" && c.Session != "":
		return q, usageError{errors.New("a run is a session: give --run or --session, not both")}
	case c.Attempt != nil && *c.Attempt < 1:
		return q, usageError{errors.New("--attempt counts from 1")}
	case c.Attempt != nil:
		q.Attempt = *c.Attempt
	}
	moment, err := c.moment(a)
	q.At, q.AtSeq = moment.At, moment.Seq
	return q, err
}

func (c *knewCommand) Run(a *app) error {
	q, err := c.question(a)
	if err != nil {
		return err
	}
	db, err := a.open()
	if err != nil {
		return err
	}
	knowledge, err := db.Knew(a.ctx, q, query.Zone(a.zone))
	if err != nil {
		return err
	} else if a.json {
		return render.Object(os.Stdout, knowledge)
	}
	return answer.Knowledge(os.Stdout, knowledge, styleOf(os.Stdout))
}
