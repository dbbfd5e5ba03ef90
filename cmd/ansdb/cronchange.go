package main

import (
	"os"

	"github.com/ansdb/ansdb/internal/schedule/cron"
	"github.com/ansdb/ansdb/internal/text/crontab"
	"github.com/ansdb/ansdb/internal/text/render"
)

// cronChangeFlags are those of the commands that can write a crontab.
type cronChangeFlags struct {
	crontabFlags
	Apply  bool   `xor:"mode" help:"Write the change, after a backup."`
	DryRun bool   `xor:"mode" help:"Only show the change, which is the default."`
	Expect string `placeholder:"DIGEST" help:"Refuse if the crontab is no longer the one that a dry run saw."`
}

func (f *cronChangeFlags) change(a *app, mayCreate bool, planner func(cron.Tables, cron.Stores) (*cron.Plan, error)) error {
	tables, err := cron.Load(a.ctx, crontab.Source{File: f.Crontab, MayCreate: mayCreate}, a.workRoot)
	if err != nil {
		return err
	}
	stores, err := a.cronStores()
	if err != nil {
		return err
	}
	plan, err := planner(tables, stores)
	if is[cron.Mistake](err) {
		return usageError{err}
	} else if err != nil {
		return err
	} else if err := plan.Finish(a.ctx, stores, f.Apply, f.Expect); err != nil {
		return err
	}
	status := statusDryRun
	if f.Apply {
		status = statusOK
	}
	return a.respondCron(status, plan.Findings, plan, func(style render.Style) error { return cron.PrintPlan(os.Stdout, plan, style) })
}

type cronInstallCommand struct {
	cronChangeFlags
	Prune bool `help:"Also remove the named jobs that the work root lacks."`
}

func (*cronInstallCommand) Help() string {
	return `It adds the jobs of WORK_ROOT/config/crontab, each in place of any of its name, and leaves all other lines as they are. Only --apply writes. It prints JSON when piped.

Example:

	ansdb cron install --work-root ~/ops --apply`
}

func (c *cronInstallCommand) Run(a *app) error {
	return c.change(a, true, func(t cron.Tables, _ cron.Stores) (*cron.Plan, error) { return t.Install(c.Prune) })
}

type cronSwitchFlags struct {
	cronChangeFlags
	Name string `required:"" placeholder:"NAME" help:"The job."`
}

func (f *cronSwitchFlags) set(a *app, enabled bool) error {
	return f.change(a, false, func(t cron.Tables, _ cron.Stores) (*cron.Plan, error) { return t.SetEnabled(f.Name, enabled) })
}

type cronEnableCommand struct{ cronSwitchFlags }

func (*cronEnableCommand) Help() string {
	return `Only --apply writes. It prints JSON when piped.

Example:

	ansdb cron enable --name finch --apply`
}

func (c *cronEnableCommand) Run(a *app) error { return c.set(a, true) }

type cronDisableCommand struct{ cronSwitchFlags }

func (*cronDisableCommand) Help() string {
	return `The job stays in the crontab as a comment. Only --apply writes. It prints JSON when piped.

Example:

	ansdb cron disable --name finch --apply`
}

func (c *cronDisableCommand) Run(a *app) error { return c.set(a, false) }

type cronOrchestrateCommand struct {
	cronChangeFlags
	Condition string `required:"" placeholder:"EXPR" help:"When to wake: an expression over the reflexes' variables."`
	Action    string `required:"" placeholder:"inject:WHAT" help:"The reflex rule, or else the text, to put in the prompt."`
	Agent     string `placeholder:"NAME" help:"Whom to wake (default: the one whose inbox the condition names)."`
	Name      string `placeholder:"NAME" help:"The job's name (default: made of the agent and the action)."`
	Schedule  string `default:"*/5 * * * *" placeholder:"SPEC" help:"When to test the condition (default: */5 * * * *)."`
	Trigger   string `default:"cron" placeholder:"NAME" help:"The wake's trigger (default: cron)."`
	NoSend    bool   `help:"Only record the wake, and don't pipe it to ans.wake.send."`
}

func (*cronOrchestrateCommand) Help() string {
	return `The job runs ansdb wake --if CONDITION --inject ACTION, with this program, store and work root. It replaces any job of its name. Only --apply writes. It prints JSON when piped.

Example:

	ansdb cron orchestrate --condition 'hermes_inbox_unread>0' --action inject:check-inbox-first --work-root ~/ops`
}

func (c *cronOrchestrateCommand) Run(a *app) error {
	o := cron.Orchestration{Condition: c.Condition, Action: c.Action, Schedule: c.Schedule, Trigger: c.Trigger, Agent: c.Agent, Name: c.Name, Send: !c.NoSend}
	return c.change(a, true, func(t cron.Tables, s cron.Stores) (*cron.Plan, error) { return t.Orchestrate(o, s.Dir) })
}
