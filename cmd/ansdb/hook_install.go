package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/ansdb/ansdb/internal/live/adapter"
	"github.com/ansdb/ansdb/internal/live/install"
)

type hookInstallCommand struct {
	Settings string `placeholder:"FILE" help:"Merge them into this file, such as ~/.claude/settings.json, after a backup."`
	hookFlags
}

func (*hookInstallCommand) Help() string {
	return `The hook's command names this program, and any store, work root, agent or rules that are given here. Other settings and hooks stay as they are.

Example:

	ansdb hook install --settings ~/.claude/settings.json`
}

func (c *hookInstallCommand) command(a *app) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	} else if strings.Contains(self, "go-build") {
		warn("this program is in Go's build cache, and may soon be gone: go install it, and run that")
	}
	args := []string{filepath.ToSlash(self), "hook"}
	if a.flagDir == "" {
		a.flagDir = os.Getenv("ANSDB_DIR")
	}
	for _, flag := range [][2]string{{"--dir", a.flagDir}, {"--work-root", a.workRoot}, {"--rules", c.Rules}} {
		if path, err := filepath.Abs(flag[1]); err != nil {
			return "", err
		} else if flag[1] != "" {
			args = append(args, flag[0], filepath.ToSlash(path))
		}
	}
	if c.Agent != adapter.Default {
		args = append(args, "--agent", c.Agent)
	}
	return install.Command(args...)
}

func (c *hookInstallCommand) Run(a *app) error {
	if _, err := c.rules(a); err != nil {
		return err
	}
	command, err := c.command(a)
	if err != nil {
		return err
	} else if c.Settings == "" {
		settings, err := install.Merge(nil, command)
		if err == nil {
			_, err = os.Stdout.Write(settings)
		}
		return err
	}
	switch done, err := install.Install(c.Settings, command); {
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
