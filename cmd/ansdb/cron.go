package main

import (
	"errors"
	"os"
	"time"

	"github.com/ansdb/ansdb/internal/schedule/cron"
	"github.com/ansdb/ansdb/internal/text/crontab"
	"github.com/ansdb/ansdb/internal/text/render"
)

type cronCommands struct {
	Status      cronStatusCommand      `cmd:"" help:"Say whether jobs run, and whether they are the intended ones."`
	List        cronListCommand        `cmd:"" help:"List the crontab's jobs."`
	Logs        cronLogsCommand        `cmd:"" help:"Show the runs that the ledger has."`
	DryRun      cronDryRunCommand      `cmd:"" help:"Show how and when cron would run each job."`
	RunNow      cronRunNowCommand      `cmd:"" help:"Run one job as cron would, and record that."`
	TUI         cronTUICommand         `cmd:"" name:"tui" help:"Watch the status live."`
	Install     cronInstallCommand     `cmd:"" help:"Add the work root's jobs to the crontab."`
	Enable      cronEnableCommand      `cmd:"" help:"Take the comment off a job."`
	Disable     cronDisableCommand     `cmd:"" help:"Comment a job out."`
	Orchestrate cronOrchestrateCommand `cmd:"" help:"Add a job that wakes an agent when a condition holds."`
}

// crontabFlags are those of every cron command.
type crontabFlags struct {
	Crontab string `placeholder:"FILE" help:"A file to use in place of your own crontab."`
}

func (f *crontabFlags) load(a *app) (cron.Tables, error) {
	return cron.Load(a.ctx, crontab.Source{File: f.Crontab}, a.workRoot)
}

// cronReadFlags are those of the cron commands that answer for a moment.
type cronReadFlags struct {
	crontabFlags
	At string `placeholder:"TIME" help:"The moment (default: now)."`
}

func (f *cronReadFlags) read(a *app) (tables cron.Tables, at time.Time, err error) {
	if at, err = a.clockMoment("--at", f.At); err != nil {
		return tables, at, err
	} else if f.At == "" {
		at = time.Now()
	}
	tables, err = f.load(a)
	return tables, at.In(a.zone), err
}

func (a *app) cronStores() (cron.Stores, error) {
	dir, err := a.dir()
	return cron.Stores{Dir: dir, Warn: warn}, err
}

// respondCron is respond, with the crontabs' problems on standard error for people.
func (a *app) respondCron(status string, found cron.Findings, result any, show func(render.Style) error) error {
	return a.respond(status, result, func(style render.Style) error {
		cron.PrintProblems(os.Stderr, found, styleOf(os.Stderr))
		return show(style)
	})
}

type cronStatusCommand struct {
	cronReadFlags
	Grace time.Duration `default:"5m" placeholder:"SPAN" help:"How late a run may be (default: 5m)."`
}

func (*cronStatusCommand) Help() string {
	return `A job is stale if it should have run and the ledger has no such run. Drift is how the crontab differs from WORK_ROOT/config/crontab. It changes nothing, needs no store, and prints JSON when piped.

Example:

	ansdb cron status --work-root ~/ops`
}

func (c *cronStatusCommand) status(a *app, warn func(string)) (*cron.Status, error) {
	if c.Grace < 0 {
		return nil, usageError{errors.New("--grace can't be negative")}
	}
	tables, at, err := c.read(a)
	if err != nil {
		return nil, err
	}
	stores, err := a.cronStores()
	if err != nil {
		return nil, err
	}
	stores.Warn = warn
	return tables.Status(a.ctx, stores, at, c.Grace)
}

func (c *cronStatusCommand) Run(a *app) error {
	status, err := c.status(a, warn)
	if err != nil {
		return err
	}
	return a.respondCron(statusOK, status.Findings, status, func(style render.Style) error { return cron.PrintStatus(os.Stdout, status, style) })
}

type cronListCommand struct{ cronReadFlags }

func (*cronListCommand) Help() string {
	return `A trailing "# ans:NAME" names a job. Disabled jobs are listed too. It prints JSON when piped.

Example:

	ansdb cron list`
}

func (c *cronListCommand) Run(a *app) error {
	tables, at, err := c.read(a)
	if err != nil {
		return err
	}
	found, jobs := tables.Findings(), tables.List(at)
	return a.respondCron(statusOK, found, struct {
		cron.Findings
		Rows []cron.Listed `json:"rows"`
	}{found, jobs}, func(style render.Style) error { return cron.PrintList(os.Stdout, jobs, style) })
}

type cronLogsCommand struct {
	cronReadFlags
	Name string `placeholder:"NAME" help:"Show only this job's."`
	Tail int    `default:"20" placeholder:"N" help:"How many runs to show (default: 20)."`
}

func (*cronLogsCommand) Help() string {
	return `It shows the jobs' wakes and heartbeats, and what run-now ran, with the end of its output. It prints JSON when piped.

Example:

	ansdb cron logs --name finch --tail 5`
}

func (c *cronLogsCommand) Run(a *app) error {
	if c.Tail < 1 {
		return usageError{errors.New("--tail must be at least 1")}
	}
	tables, at, err := c.read(a)
	if err != nil {
		return err
	}
	stores, err := a.cronStores()
	if err != nil {
		return err
	}
	runs, err := tables.Logs(a.ctx, stores, c.Name, at, c.Tail)
	if err != nil {
		return err
	}
	found := tables.Findings()
	return a.respondCron(statusOK, found, struct {
		cron.Findings
		Runs []cron.Run `json:"runs"`
	}{found, runs}, func(style render.Style) error { return cron.PrintRuns(os.Stdout, runs, style) })
}
