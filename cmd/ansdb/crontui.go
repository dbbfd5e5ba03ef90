package main

import (
	"errors"
	"os"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/schedule/cron"
	"github.com/ansdb/ansdb/internal/show/answer"
	"github.com/ansdb/ansdb/internal/show/liveview"
	"github.com/ansdb/ansdb/internal/text/render"
)

type cronTUICommand struct {
	cronStatusCommand
	Interval time.Duration `default:"2s" placeholder:"SPAN" help:"How often to look again (default: 2s)."`
}

func (*cronTUICommand) Help() string {
	return `It redraws cron status until you press q. When piped it prints one frame: as JSON, or as text with --human.

Example:

	ansdb cron tui --work-root ~/ops`
}

func (c *cronTUICommand) Run(a *app) error {
	if c.Interval <= 0 {
		return usageError{errors.New("--interval must be more than 0")}
	} else if a.json || !isTerminal(os.Stdout) || os.Getenv("TERM") == "dumb" {
		return c.cronStatusCommand.Run(a)
	}
	// A mistake at the start ends the command. Later trouble may pass, so it is shown.
	if _, err := c.status(a, warn); err != nil {
		return err
	}
	return liveview.Show(a.ctx, os.Stdin, os.Stdout, c.Interval, func(width int) string {
		var frame strings.Builder
		var warnings []string
		style := styleOf(os.Stdout)
		style.Width = width
		status, err := c.status(a, func(message string) { warnings = append(warnings, message) })
		if err == nil {
			err = cron.PrintStatus(&frame, status, style)
			cron.PrintProblems(&frame, status.Findings, style)
		}
		if render.Notes(&frame, warnings, style); err != nil {
			answer.Error(&frame, "ansdb", err, style)
		}
		return frame.String()
	})
}
