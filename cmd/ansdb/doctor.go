package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/live/doctor"
	"github.com/ansdb/ansdb/internal/text/render"
)

type doctorCommand struct{}

func (*doctorCommand) Help() string {
	return `For each agent that has a folder, it says whether the hook is installed, names a program that exists and has fired, and how far the import lags. It runs no agent and no hook. It exits 1 only if a hook that is installed is broken.

Example:

	ansdb doctor
	ansdb doctor --json`
}

func (*doctorCommand) Run(a *app) error {
	home, homeErr := os.UserHomeDir()
	store, storeErr := a.dir()
	defaultStore, defaultErr := ansdb.DefaultDir()
	if err := cmp.Or(homeErr, storeErr, defaultErr); err != nil {
		return err
	}
	report := doctor.Examine(a.ctx, doctor.Options{Home: home, Store: store, DefaultStore: defaultStore})
	err := a.ctx.Err()
	switch {
	case err != nil:
		return err
	case a.json:
		err = render.Object(os.Stdout, report)
	case len(report.Agents) == 0:
		printNoAgents(home)
	default:
		for _, agent := range report.Agents {
			printExamined(home, store, agent)
		}
	}
	if err == nil && !report.OK {
		return errors.New("a hook that is installed is broken")
	}
	return err
}

func printExamined(home, store string, agent doctor.Agent) {
	line := func(label, text string) { fmt.Printf("  %-8s %s\n", label, withTilde(home, text)) }
	fmt.Println(agent.Name)
	switch agent.Hook {
	case doctor.Unsupported:
		line("hook", "none: ansdb import --watch follows its logs")
	case doctor.NotInstalled:
		line("hook", "not installed: ansdb setup adds it")
	case doctor.Installed, doctor.Broken:
		line("hook", string(agent.Hook)+", in "+agent.Settings)
		if agent.Command != "" {
			line("runs", agent.Command)
		}
		// A broken hook's store may be unreadable, so that its firings are not known.
		if !agent.LastFired.IsZero() {
			line("fired", ago(agent.LastFired))
		} else if agent.Hook == doctor.Installed {
			line("fired", "not yet: it starts with the agent's next session")
		}
	}
	if agent.Store != store {
		line("store", agent.Store)
	}
	backlog := agent.Import
	switch {
	case backlog.Logs == 0:
		line("import", "no logs")
	case backlog.Waiting == 0:
		line("import", "up to date, with "+render.Count(backlog.Logs, "log"))
	case backlog.Outdated > 0:
		line("import", fmt.Sprintf("due for %d of %s (%d last read by another release): ansdb import catches up", backlog.Waiting, render.Count(backlog.Logs, "log"), backlog.Outdated))
	default:
		line("import", fmt.Sprintf("behind on %d of %s, the oldest written %s: ansdb import catches up", backlog.Waiting, render.Count(backlog.Logs, "log"), ago(backlog.Since)))
	}
	for _, problem := range agent.Problems {
		line("problem", problem)
	}
	for _, note := range agent.Notes {
		line("note", note)
	}
}

func ago(t time.Time) string {
	const day = 24 * time.Hour
	since := time.Since(t)
	switch {
	case since < time.Minute:
		return "just now"
	case since < 2*time.Hour:
		return render.Count(int(since/time.Minute), "minute") + " ago"
	case since < 2*day:
		return render.Count(int(since/time.Hour), "hour") + " ago"
	default:
		return render.Count(int(since/day), "day") + " ago"
	}
}
