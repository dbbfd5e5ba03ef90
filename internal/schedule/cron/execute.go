package cron

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/sys/process"
	"github.com/ansdb/ansdb/internal/text/crontab"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

const (
	// maxOutput is how much of the end of a job's output is recorded.
	maxOutput = 8 << 10
	// runningVariable lists the jobs that run-now is inside of.
	runningVariable = "ANSDB_CRON_JOBS"
)

// Launch is how cron would start a job.
type Launch struct {
	*crontab.Entry
	// Uninstalled says that the entry is the canonical crontab's.
	Uninstalled bool        `json:"uninstalled,omitzero"`
	Shell       string      `json:"shell"`
	Script      string      `json:"script"`
	Input       string      `json:"stdin"`
	Dir         string      `json:"cwd"`
	Env         []string    `json:"env"`
	NextRuns    []time.Time `json:"next_runs"`
}

// LaunchOf describes a job, with its next few runs after at.
func (t Tables) LaunchOf(e *crontab.Entry, at time.Time, runs int) Launch {
	vars := variables(e)
	l := Launch{Entry: e, Shell: vars["SHELL"], Dir: vars["HOME"], Env: environment(e), NextRuns: []time.Time{}}
	l.Uninstalled = !slices.Contains(t.Actual.Entries, e)
	l.Script, l.Input = e.Script()
	for !e.Disabled && len(l.NextRuns) < runs {
		at = e.Schedule.Next(at)
		if at.IsZero() {
			break
		}
		l.NextRuns = append(l.NextRuns, at)
	}
	return l
}

// variables has nothing of this process's environment but its home, so that a job
// which would fail under cron fails here too.
func variables(e *crontab.Entry) map[string]string {
	vars := map[string]string{"SHELL": "/bin/sh", "PATH": "/usr/bin:/bin"}
	if home, err := os.UserHomeDir(); err == nil {
		vars["HOME"] = home
	}
	for _, v := range e.Env {
		vars[v.Name] = v.Value
	}
	if me, err := user.Current(); err == nil {
		vars["LOGNAME"], vars["USER"] = me.Username, me.Username
	}
	return vars
}

func environment(e *crontab.Entry) (env []string) {
	vars := variables(e)
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		env = append(env, name+"="+vars[name])
	}
	return env
}

// Execute runs the job and records that. The job's own failure is the run's Error.
func (l Launch) Execute(ctx context.Context, stores Stores, timeout time.Duration, zone *time.Location) (Run, error) {
	running := strings.Fields(os.Getenv(runningVariable))
	if slices.Contains(running, l.Name) {
		return Run{}, fmt.Errorf("the job %s runs itself, and would never end", l.Name)
	}
	// A store that can't be written is found out before the job has had its effects.
	db, err := stores.open(ctx, stores.Dir)
	if err != nil {
		return Run{}, err
	} else if err := db.Close(); err != nil {
		return Run{}, err
	}
	started := time.Now()
	run := l.run(ctx, timeout, append(running, l.Name))
	if run.Error == "" {
		run.Error = l.failureWithin(ctx, stores, started, run.Time)
	}
	if l.Uninstalled {
		run.Line = 0
	}
	run.Time, run.Dir = run.Time.In(zone), stores.Dir
	body := rawjson.Builder{}.Text("name", l.Name).Text("error", run.Error).Text("output", run.Output).Raw("latency_ms", fmt.Appendf(nil, "%.3f", run.LatencyMS))
	if run.ExitCode != nil {
		body = body.Int("exit_code", *run.ExitCode)
	}
	if run.Seq, err = stores.record(ctx, ansdb.Entry{Kind: kind.CronRun, ValidFrom: run.Time, Body: []byte(body.Done())}); err != nil {
		return run, fmt.Errorf("the job %s ran, but that could not be recorded: %w", l.Name, err)
	}
	return run, nil
}

// failureWithin returns the error of the run that the job itself left meanwhile, if
// any. A wake or a beat that can't send still exits 0.
func (l Launch) failureWithin(ctx context.Context, stores Stores, from, to time.Time) string {
	h := stores.history(context.WithoutCancel(ctx))
	runs, err := h.ownRuns(l.Entry, to, 1)
	if err = errors.Join(err, h.close()); err != nil {
		stores.Warn(err.Error())
	}
	if len(runs) == 0 || runs[0].Time.Before(from) {
		return ""
	}
	return runs[0].Error
}

func (l Launch) run(ctx context.Context, timeout time.Duration, running []string) Run {
	cmd := &exec.Cmd{Path: l.Shell, Args: []string{l.Shell, "-c", l.Script}, Dir: l.Dir, Env: l.Env}
	started := time.Now()
	output := process.Tail{Limit: maxOutput}
	err := l.check()
	if err == nil {
		env := []string{runningVariable + "=" + strings.Join(running, " ")}
		_, err = process.Job{Command: cmd, Env: env, Input: l.Input, Timeout: timeout, Transcript: &output}.Run(ctx)
	}
	// A run counts from its end, so that a failure is newer than a wake inside it.
	run := Run{
		Time: time.Now().Truncate(time.Microsecond), Name: l.Name, Line: l.Line, Kind: kind.CronRun,
		Output: output.String(), LatencyMS: float64(time.Since(started).Microseconds()) / 1000,
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		run.ExitCode = new(int64(exit.ExitCode()))
	}
	if err == nil {
		run.ExitCode = new(int64)
	} else {
		run.Error = err.Error()
	}
	return run
}

// check tells apart two failures that starting a process reports alike.
func (l Launch) check() error {
	if _, err := os.Stat(l.Shell); err != nil {
		return fmt.Errorf("its SHELL: %w", err)
	} else if _, err := os.Stat(l.Dir); err != nil {
		return fmt.Errorf("its HOME: %w", err)
	}
	return nil
}
