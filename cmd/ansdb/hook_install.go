package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ansdb/ansdb/internal/live/adapter"
	"github.com/ansdb/ansdb/internal/live/install"
	"github.com/ansdb/ansdb/internal/text/render"
)

type hookInstallCommand struct {
	For      string `placeholder:"AGENT" help:"The agent whose settings they are: claude-code, which is assumed, or codex, gemini, copilot or cursor."`
	Settings string `placeholder:"FILE" help:"Merge them into this file, such as ~/.claude/settings.json, after a backup."`
	hookFlags
}

func (*hookInstallCommand) Help() string {
	return `The hook's command names this program, or the ansdb-hook beside it, and any store, work root, agent or rules that are given here. Other settings and hooks stay as they are. ansdb setup does this for every agent that it finds.

Example:

	ansdb hook install --settings ~/.claude/settings.json
	ansdb hook install --for codex --settings ~/.codex/hooks.json`
}

// hookMaker returns a function that gives the hook for an agent's payloads, with the store and
// the work root of this command.
func (a *app) hookMaker(rules string) (func(from string) install.Hook, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if strings.Contains(self, "go-build") {
		warn("this program is in Go's build cache, and may soon be gone: go install it, and run that")
	}
	var flags install.Hook
	for _, flag := range [][2]string{{"--dir", cmp.Or(a.flagDir, os.Getenv("ANSDB_DIR"))}, {"--work-root", a.workRoot}, {"--rules", rules}} {
		if flag[1] == "" {
			continue
		}
		path, err := filepath.Abs(flag[1])
		if err != nil {
			return nil, err
		}
		flags = flags.With(flag[0], filepath.ToSlash(path))
	}
	return func(from string) install.Hook { return append(install.NewHook(self).With("--from", from), flags...) }, nil
}

func (c *hookInstallCommand) command(a *app) (string, error) {
	hookFor, err := a.hookMaker(c.Rules)
	if err != nil {
		return "", err
	}
	hook := hookFor(c.For)
	if c.Agent != adapter.Default {
		hook = hook.With("--agent", c.Agent)
	}
	return hook.Command()
}

func (c *hookInstallCommand) Run(a *app) error {
	agent, err := install.For(cmp.Or(c.For, adapter.Default))
	if err != nil {
		return usageError{err}
	}
	if _, err := c.rules(a); err != nil {
		return err
	}
	command, err := c.command(a)
	if err != nil {
		return err
	}
	if c.Settings == "" {
		err = printSettings(agent, command)
	} else {
		err = c.merge(a, agent, command)
	}
	if err != nil {
		return err
	}
	for _, note := range []string{agent.Caution, agent.Advice} {
		if note != "" {
			fmt.Fprintln(os.Stderr, "note:", note)
		}
	}
	return nil
}

func printSettings(agent install.Agent, command string) error {
	settings, err := agent.Merge(nil, command)
	if err != nil {
		return err
	}
	if home, err := os.UserHomeDir(); err == nil {
		fmt.Fprintf(os.Stderr, "These belong in %s: --settings merges them into a file.\n", render.Safe(agent.Settings(home)))
	}
	_, err = os.Stdout.Write(settings)
	return err
}

func (c *hookInstallCommand) merge(a *app, agent install.Agent, command string) error {
	done, err := agent.Install(c.Settings, command)
	switch {
	case err != nil:
		return err
	case !done.Changed:
		return a.print(done, "%s has the hook already", c.Settings)
	case done.Backup == "":
		return a.print(done, "wrote %s; new sessions will be recorded", c.Settings)
	default:
		return a.print(done, "added the hook to %s, whose backup is %s; new sessions will be recorded", c.Settings, done.Backup)
	}
}
