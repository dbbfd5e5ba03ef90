package main

import (
	"fmt"

	"github.com/ansdb/ansdb/internal/show/completion"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCommand) Help() string {
	return `The script asks ansdb at each Tab, so it stays right after an upgrade.

Example:

	eval "$(ansdb completion bash)"     # in ~/.bashrc
	eval "$(ansdb completion zsh)"      # in ~/.zshrc, after compinit
	ansdb completion fish > ~/.config/fish/completions/ansdb.fish`
}

func (c completionCommand) Run(a *app) error {
	script, err := completion.Script(c.Shell)
	if err != nil {
		return err
	} else if a.json {
		return a.print(struct {
			Shell  string `json:"shell"`
			Script string `json:"script"`
		}{c.Shell, script}, "")
	}
	_, err = fmt.Print(script)
	return err
}
