package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/workflow"
	"github.com/ansdb/ansdb/organism"
)

type organismCommands struct {
	Run organismRunCommand `cmd:"" help:"Take a task through the stages of a YAML workflow."`
}

type organismRunCommand struct {
	File string `arg:"" help:"The workflow."`
	Task string `required:"" placeholder:"TEXT" help:"What the workflow is to work on."`
}

func (*organismRunCommand) Help() string {
	return `Each attempt at a stage is a row of the stages table. It prints the last stage's output, and exits with 1 if the run halted.

Example:

	ansdb organism run review.yaml --task 'Should we lend to acme?'
	ansdb knew --stage decide`
}

func (c *organismRunCommand) Run(a *app) error {
	if strings.TrimSpace(c.Task) == "" {
		return usageError{errors.New("--task is empty")}
	}
	flow, err := workflow.Load(c.File)
	if err != nil {
		return usageError{err}
	}
	db, err := a.create()
	if err != nil {
		return err
	}
	result, err := flow.Run(a.ctx, db, c.Task)
	if result.Run == "" {
		return err
	} else if result.Status == organism.Halted {
		err = errors.Join(err, fmt.Errorf("the run halted: %s", result.Reason))
	}
	if a.json {
		return errors.Join(err, render.Object(os.Stdout, result))
	}
	return errors.Join(err, printRun(os.Stdout, os.Stderr, result))
}
