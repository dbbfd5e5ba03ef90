package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/ansdb/ansdb/internal/schedule/cron"
	"github.com/ansdb/ansdb/internal/text/render"
)

// nextRuns is how many of a job's coming times a dry run shows.
const nextRuns = 3

type cronDryRunCommand struct {
	cronReadFlags
	Name string `placeholder:"NAME" help:"Show only this job."`
}

func (*cronDryRunCommand) Help() string {
	return `It shows each job's next times, its shell and environment, and the script and the input that cron makes of its % signs. It runs nothing, and prints JSON when piped.

Example:

	ansdb cron dry-run --name finch`
}

func (c *cronDryRunCommand) Run(a *app) error {
	tables, at, err := c.read(a)
	if err != nil {
		return err
	}
	entries, err := tables.Select(c.Name)
	if err != nil {
		return err
	}
	found, launches := tables.Findings(), make([]cron.Launch, len(entries))
	for i, e := range entries {
		launches[i] = tables.LaunchOf(e, at, nextRuns)
		warnIfUninstalled(tables, launches[i])
	}
	return a.respondCron(statusDryRun, found, struct {
		cron.Findings
		Rows []cron.Launch `json:"rows"`
	}{found, launches}, func(style render.Style) error { return cron.PrintLaunches(os.Stdout, launches, style) })
}

func warnIfUninstalled(tables cron.Tables, l cron.Launch) {
	if l.Uninstalled {
		warn(fmt.Sprintf("the job %s is not installed, so this is line %d of %s: see ansdb cron install", l.Name, l.Line, tables.Canonical.File))
	}
}

type cronRunNowCommand struct {
	crontabFlags
	Name    string        `required:"" placeholder:"NAME" help:"The job, which may be disabled, or only in WORK_ROOT/config/crontab."`
	Execute bool          `xor:"mode" help:"Really run it."`
	DryRun  bool          `xor:"mode" help:"Only show what would run, which is the default."`
	Timeout time.Duration `default:"10m" placeholder:"SPAN" help:"How long it may take (default: 10m)."`
}

func (*cronRunNowCommand) Help() string {
	return `The job gets cron's shell, bare environment and input. The run is recorded with the end of its output, and if the job fails, so does this command. It prints JSON when piped.

Example:

	ansdb cron run-now --name finch --execute`
}

func (c *cronRunNowCommand) Run(a *app) error {
	if c.Timeout <= 0 || c.Name == "" {
		return usageError{errors.New("--name can't be empty, and --timeout must be more than 0")}
	} else if !c.Execute {
		return (&cronDryRunCommand{cronReadFlags{crontabFlags: c.crontabFlags}, c.Name}).Run(a)
	}
	tables, err := c.load(a)
	if err != nil {
		return err
	}
	entries, err := tables.Select(c.Name)
	if err != nil {
		return err
	}
	stores, err := a.cronStores()
	if err != nil {
		return err
	}
	launch := tables.LaunchOf(entries[0], time.Now(), 0)
	warnIfUninstalled(tables, launch)
	run, err := launch.Execute(a.ctx, stores, c.Timeout, a.zone)
	if err != nil {
		return err
	}
	var failure error
	if run.Error != "" {
		failure = fmt.Errorf("the job %s failed: %s; ansdb cron logs has its output, as seq %d", c.Name, run.Error, run.Seq)
	}
	if a.json && failure != nil {
		return failure
	}
	found := tables.Findings()
	return errors.Join(failure, a.respondCron(statusOK, found, struct {
		cron.Findings
		cron.Run
		Uninstalled bool `json:"uninstalled,omitzero"`
	}{found, run, launch.Uninstalled}, func(style render.Style) error { return cron.PrintRuns(os.Stdout, []cron.Run{run}, style) }))
}
