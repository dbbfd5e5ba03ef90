package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/ansdb/ansdb/internal/sense/metrics"
	"github.com/ansdb/ansdb/internal/text/render"
)

type metricsCommands struct {
	Record metricsRecordCommand `cmd:"" help:"Record that something ran, and how long it took."`
	Report metricsReportCommand `cmd:"" help:"Count wakes, reflexes and other runs, with their latencies."`
}

type metricsRecordCommand struct {
	Agent     string   `placeholder:"NAME" help:"Whose it is (default: no one agent's)."`
	Type      string   `default:"manual" placeholder:"WORD" help:"wake, reflex, cron or a word of your own (default: manual)."`
	Name      string   `placeholder:"NAME" help:"The job or the reflex."`
	Trigger   string   `placeholder:"NAME" help:"What caused it."`
	LatencyMS *float64 `name:"latency-ms" placeholder:"N" help:"How long it took, in milliseconds."`
	Path      string   `placeholder:"FILE" help:"Also append it to this JSON Lines file."`
}

func (*metricsRecordCommand) Help() string {
	return `Wakes and the hook's reflexes are counted without this. It prints JSON when piped.

Example:

	ansdb metrics record --type cron --name backup --latency-ms 840`
}

func (c *metricsRecordCommand) Run(a *app) error {
	m := metrics.Metric{Agent: c.Agent, Type: c.Type, Name: c.Name, Trigger: c.Trigger, LatencyMS: c.LatencyMS}
	if err := m.Check(); err != nil {
		return usageError{err}
	}
	dir, err := a.dir()
	if err != nil {
		return err
	}
	mirror, err := metrics.OpenMirror(c.Path)
	if err != nil {
		return err
	}
	db, err := a.create()
	if err != nil {
		return err
	}
	if m, err = metrics.Record(a.ctx, db, m); err != nil {
		return err
	} else if err := mirror.Add(m); err != nil {
		return fmt.Errorf("it is recorded as seq %d, but not in the file: %w", m.Seq, err)
	}
	return a.respond(statusOK, struct {
		metrics.Metric
		Path string `json:"path"`
	}{m, cmp.Or(c.Path, dir)}, a.say("recorded a %s metric as seq %d", m.Type, m.Seq))
}

type metricsReportCommand struct {
	Agent string `placeholder:"NAME" help:"Count only this agent's."`
	Path  string `placeholder:"FILE" help:"Read this JSON Lines file, and not the store."`
}

func (*metricsReportCommand) Help() string {
	return `It counts by type, trigger and reflex, and gives percentiles of the latency. It prints JSON when piped.

Example:

	ansdb metrics report --agent finch`
}

func (c *metricsReportCommand) Run(a *app) error {
	report, path, err := c.read(a)
	if err != nil {
		return err
	}
	report.Path = path
	return a.respond(statusOK, report, func(style render.Style) error { return metrics.Print(os.Stdout, report, style) })
}

func (c *metricsReportCommand) read(a *app) (report *metrics.Report, path string, err error) {
	if c.Path != "" {
		report, err = metrics.FromFile(a.ctx, c.Path, c.Agent, warn)
		return report, c.Path, err
	}
	db, err := a.open()
	if err == nil {
		path, err = a.dir()
	}
	if err == nil {
		report, err = metrics.FromLedger(a.ctx, db, c.Agent)
	}
	return report, path, err
}
