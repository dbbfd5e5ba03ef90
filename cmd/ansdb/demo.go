package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/ansdb/ansdb/internal/demo"
	"github.com/ansdb/ansdb/internal/render"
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
		outcome, err := demo.Run(a.ctx, db)
		if err != nil {
			return err
		}
		return render.Object(os.Stdout, outcome)
	}
	if err := demo.Play(a.ctx, db, os.Stdout, styleOf(os.Stdout)); err != nil || !onTerminal() {
		return err
	}
	shell, err := new(replCommand).shell(a)
	if err != nil {
		return err
	}
	fmt.Printf("\nYour turn. Try these or .help, and leave with Ctrl-D:\n  %s\n", strings.Join(demo.Suggestions, "\n  "))
	a.leaveInterruptToShell()
	return shell.Interact(a.ctx, "")
}
