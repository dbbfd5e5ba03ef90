package main

import (
	"fmt"
	"io"
	"os"

	"github.com/ansdb/ansdb/internal/show/demo"
	"github.com/ansdb/ansdb/internal/text/render"
)

type demoCommand struct{}

func (*demoCommand) Help() string {
	return `It leaves your own store alone. On a terminal it ends in the REPL, and the temporary store is deleted when you leave.

Example:

	ansdb demo`
}

func (*demoCommand) Run(a *app) error {
	db, err := a.openTemporary()
	if err != nil {
		return err
	}
	if a.json {
		outcome, err := demo.Play(a.ctx, db, io.Discard, render.Style{})
		if err != nil {
			return err
		}
		return render.Object(os.Stdout, outcome)
	}
	if _, err := demo.Play(a.ctx, db, os.Stdout, styleOf(os.Stdout)); err != nil || !onTerminal() {
		return err
	}
	shell, err := new(replCommand).shell(a)
	if err != nil {
		return err
	}
	fmt.Println(demo.Invitation)
	a.leaveInterruptToShell()
	return shell.Interact(a.ctx, "")
}
