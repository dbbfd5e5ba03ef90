package main

import (
	"errors"
	"os"
	"time"

	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/sense/sensor"
	"github.com/ansdb/ansdb/internal/text/render"
)

// sessionChoice picks an agent's session.
type sessionChoice struct {
	Agent   string `arg:"" help:"The agent."`
	Session string `placeholder:"PREFIX" help:"The start of the session's name (default: the agent's last active one)."`
}

// stateFlags are those of the commands that report an agent's condition.
type stateFlags struct {
	Agent   string `arg:"" optional:"" help:"The agent (default: the one last active)."`
	Session string `placeholder:"PREFIX" help:"The start of the session's name (default: the agent's last active one)."`
	conditionMoment
	Cached bool `help:"Run none of the work root's sensors."`
}

// conditionMoment is momentFlags for the commands that run sensors.
type conditionMoment struct {
	At    string  `placeholder:"TIME" xor:"moment" help:"The moment (default: now). No sensor is run for another."`
	AtSeq *uint64 `placeholder:"N" xor:"moment" help:"The moment just after that event, in its session."`
}

// conditionAt asks about a session's condition at a moment.
func (a *app) conditionAt(flags momentFlags, agent, session string) (diagnosis.Question, error) {
	moment, err := flags.moment(a)
	q := diagnosis.Question{Agent: agent, Session: session, At: moment.At, Zone: a.zone}
	if err != nil || moment.Seq == 0 {
		return q, err
	}
	view, err := a.view()
	if err != nil {
		return q, err
	}
	return q.After(view, moment.Seq)
}

// heading starts each report on a condition. Evidence is "live" if sensors were just
// run, "cache-limited" if they were not to be, and otherwise "ledger".
type heading struct {
	Agent    string    `json:"agent"`
	Session  string    `json:"session"`
	At       time.Time `json:"at"`
	Seq      uint64    `json:"seq"`
	Evidence string    `json:"evidence"`
}

func (f *stateFlags) read(a *app) (*diagnosis.Reading, heading, error) {
	q, err := a.conditionAt(momentFlags(f.conditionMoment), f.Agent, f.Session)
	if err != nil {
		return nil, heading{}, err
	}
	sensors, err := a.sensors(a.open)
	if err != nil {
		return nil, heading{}, err
	} else if f.Cached {
		sensors.Root = ""
	}
	r, runs, err := sensors.Refresh(a.ctx, q)
	if err != nil {
		return nil, heading{}, err
	}
	evidence := sensor.Evidence(runs)
	if f.Cached {
		evidence = "cache-limited"
	}
	return r, heading{r.Agent, r.Session, r.At, r.View.Head().Seq, evidence}, nil
}

type painCommands struct {
	Status painStatusCommand `cmd:"" help:"List what is failing, with advice."`
	Close  painCloseCommand  `cmd:"" help:"Close a lesion by hand, with an artifact and a proof."`
}

type painStatusCommand struct {
	stateFlags
	All bool `help:"List every active session, of that agent or of all, the worst first. No sensor is run."`
}

func (*painStatusCommand) Help() string {
	return `A lesion is something that has failed and not yet succeeded, a loop, or a signal that is not ok. It prints JSON when piped.

Example:

	ansdb pain status --all
	ansdb pain status claude-code --at '2025-07-14 23:17'`
}

type sessionPain struct {
	heading
	diagnosis.PainReport
}

func (c *painStatusCommand) Run(a *app) error {
	if c.All {
		return c.listActive(a)
	}
	r, head, err := c.read(a)
	if err != nil {
		return err
	}
	return a.respond(statusOK, sessionPain{head, diagnosis.Report(r.Pain)}, func(style render.Style) error { return diagnosis.PrintPain(os.Stdout, r, style) })
}

func (c *painStatusCommand) listActive(a *app) error {
	if c.Session != "" {
		return usageError{errors.New("--all and --session can't be used together")}
	}
	q, err := a.conditionAt(momentFlags(c.conditionMoment), c.Agent, "")
	if err != nil {
		return err
	}
	db, err := a.open()
	if err != nil {
		return err
	}
	q.Agent = c.Agent
	readings, err := diagnosis.Active(a.ctx, db, q)
	if err != nil {
		return err
	}
	var list struct {
		Sessions []sessionPain `json:"sessions"`
	}
	list.Sessions = []sessionPain{}
	for _, r := range readings {
		list.Sessions = append(list.Sessions, sessionPain{heading{r.Agent, r.Session, r.At, r.View.Head().Seq, sensor.Evidence(nil)}, diagnosis.Report(r.Pain)})
	}
	return a.respond(statusOK, list, func(style render.Style) error { return diagnosis.PrintActive(os.Stdout, readings, style) })
}

type painCloseCommand struct {
	sessionChoice
	Lesion   string `arg:"" help:"The lesion's id, or its action."`
	Artifact string `required:"" placeholder:"PATH" help:"What repaired it. It must exist."`
	Proof    uint64 `required:"" placeholder:"SEQ" help:"A passing check, by its call or its result, that began after the last failure."`
}

func (*painCloseCommand) Help() string {
	return `A lesion closes by itself when its action succeeds. This is for one whose action won't be run again.

Example:

	ansdb pain close finch 3fa2c1d0 --artifact deploy.sh --proof 812`
}

func (c *painCloseCommand) Run(a *app) error {
	db, err := a.open()
	if err != nil {
		return err
	}
	closed, err := diagnosis.Close(a.ctx, db, diagnosis.Question{Agent: c.Agent, Session: c.Session}, c.Lesion, c.Artifact, c.Proof)
	if err != nil {
		return err
	}
	return a.respond(statusOK, closed, a.say("closed %s (%.60s) as seq %d", closed.Lesion, closed.Action, closed.Seq))
}
