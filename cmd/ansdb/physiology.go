package main

import (
	"errors"
	"os"
	"strings"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/text/render"
)

type physiologyCommands struct {
	Status          physiologyStatusCommand `cmd:"" help:"Show pain, fatigue and the mode."`
	RecordSlowTrace slowTraceCommand        `cmd:"" help:"Record a piece of slow thinking, and how it turned out."`
}

type physiologyStatusCommand struct{ stateFlags }

func (*physiologyStatusCommand) Help() string {
	return `On a terminal it draws pain and fatigue over time. It prints JSON when piped.

Example:

	ansdb physiology status claude-code --session 37f83ec9`
}

func (c *physiologyStatusCommand) Run(a *app) error {
	r, head, err := c.read(a)
	if err != nil {
		return err
	}
	report, err := r.Physiology()
	if err != nil {
		return err
	}
	return a.respond(statusOK, struct {
		heading
		diagnosis.PhysiologyReport
	}{head, report}, func(style render.Style) error {
		var history []physiology.Condition
		if history, err = r.History(); err != nil {
			return err
		}
		return diagnosis.PrintPhysiology(os.Stdout, r, history, report.MyelinCandidates, style)
	})
}

type slowTraceCommand struct {
	Agent    string `arg:"" help:"The agent."`
	Session  string `placeholder:"NAME" help:"The session's whole name (default: none)."`
	Summary  string `required:"" placeholder:"TEXT" help:"What was worked out."`
	TraceID  string `placeholder:"ID" help:"Names the trace, so that a later record of it replaces this one."`
	BundleID string `placeholder:"ID" help:"Names the work that it was part of."`
	Outcome  string `default:"unknown" placeholder:"WORD" help:"How it turned out. Only success counts (default: unknown)."`
	DryRun   bool   `help:"Record nothing."`
}

func (*slowTraceCommand) Help() string {
	return `Three successes with one summary, apart from case, numbers and paths, make a myelin candidate: something worth turning into a rule or a skill.

Example:

	ansdb physiology record-slow-trace finch --summary 'Bisect the flaky test' --outcome success`
}

func (c *slowTraceCommand) Run(a *app) error {
	if strings.TrimSpace(c.Summary) == "" {
		return usageError{errors.New("--summary is empty")}
	}
	result := struct {
		Agent string `json:"agent"`
		diagnosis.Trace
		Seq        *uint64               `json:"seq"`
		Candidates []diagnosis.Candidate `json:"myelin_candidates"`
	}{Agent: c.Agent, Trace: diagnosis.Trace{Summary: c.Summary, TraceID: c.TraceID, BundleID: c.BundleID, Outcome: c.Outcome}}
	if c.DryRun {
		return a.respond(statusDryRun, result, a.say("would record a slow trace of %s, whose outcome is %s", c.Agent, c.Outcome))
	}
	db, err := a.create()
	if err != nil {
		return err
	}
	appended, err := db.Append(a.ctx, []ansdb.Entry{result.Entry(c.Agent, c.Session)})
	if err != nil {
		return err
	}
	r, err := diagnosis.Read(a.ctx, db, diagnosis.Question{Agent: c.Agent, Exact: true})
	result.Seq = &appended.Head.Seq
	if err == nil {
		result.Candidates, err = r.Candidates()
	}
	if err != nil {
		return err
	}
	return a.respond(statusOK, result, a.say("recorded as seq %d; %s has %s", appended.Head.Seq, c.Agent, render.Count(len(result.Candidates), "myelin candidate")))
}
