package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/live/hook"
	"github.com/ansdb/ansdb/internal/sense/reflex"
	"github.com/ansdb/ansdb/internal/text/render"
)

// hookOnly is the command line of a hook, which is parsed in a fraction of the time of the whole.
type hookOnly struct {
	globals
	Hook hookCommands `cmd:""`
}

// isHook reports whether Claude Code is waiting for this process, which must then exit 0.
func isHook(args []string) bool {
	words := commandWords(args)
	return words[0] == "hook" && words[1] != "install" && !slices.Contains(args, "--help") && !slices.Contains(args, "-h")
}

// reportToAgent is report for a hook. Any exit code but 0 could block the agent.
func reportToAgent(err error) int {
	if reportError(err) != 0 {
		// If this can't be written, the same message is on standard error.
		_ = render.Object(os.Stdout, hook.Reply{SystemMessage: fmt.Sprintf("ansdb could not record an event: %.2000s", render.Safe(err.Error()))})
	}
	return 0
}

type hookCommands struct {
	Record  hookCommand        `cmd:"" default:"withargs" help:"Record one hook payload from standard input, and reply with reflexes. This is the default."`
	Install hookInstallCommand `cmd:"" help:"Print the settings that make Claude Code call the hook, or merge them into a file."`
}

// hookFlags are those of the hook, and of what tries it or installs it.
type hookFlags struct {
	Agent string `default:"claude-code" placeholder:"NAME" help:"The agent (default: claude-code)."`
	Rules string `placeholder:"FILE" help:"Reflex rules, besides the built-in ones (default: WORK_ROOT/config/reflexes.yaml)."`
}

func (f *hookFlags) rules(a *app) (reflex.Rules, error) {
	if f.Rules != "" {
		return reflex.Load(f.Rules)
	} else if a.workRoot == "" {
		return reflex.Rules{}, nil
	}
	rules, err := reflex.Load(filepath.Join(a.workRoot, "config", "reflexes.yaml"))
	if errors.Is(err, os.ErrNotExist) {
		return reflex.Rules{}, nil
	}
	return rules, err
}

type hookCommand struct{ hookFlags }

func (*hookCommand) Help() string {
	return `Claude Code runs this for each event. It always exits 0, and prints nothing unless a reflex fires or an event could not be kept. It leaves a background owner of the store, which ends after 5 idle minutes, unless ANSDB_NO_SERVE=1.

Example:

	ansdb hook record < payload.json`
}

func (c *hookCommand) Run(a *app) error {
	if isTerminal(os.Stdin) {
		return errors.New("ansdb hook reads a payload from Claude Code: see ansdb hook install")
	}
	dir, err := a.dir()
	if err != nil {
		return err
	}
	options := hook.Options{Dir: dir, Agent: c.Agent, Patience: hook.Patience, Warn: warn}
	// Bad rules must not cost the record.
	if options.Rules, err = c.rules(a); err != nil {
		options.Rules, options.Complaint = reflex.Rules{}, "no rules are applied: "+err.Error()
		warn(options.Complaint)
	}
	reply, err := hook.Run(a.ctx, os.Stdin, options)
	if err != nil {
		return err
	}
	if off := os.Getenv("ANSDB_NO_SERVE"); off == "" || off == "0" {
		if err := hook.StartOwner(dir); err != nil {
			warn("the background owner didn't start: " + err.Error())
		}
	}
	if reply == (hook.Reply{}) {
		return nil
	}
	return render.Object(os.Stdout, reply)
}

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
	if c.Agent != "claude-code" {
		args = append(args, "--agent", c.Agent)
	}
	return hook.Command(args...)
}

func (c *hookInstallCommand) Run(a *app) error {
	if _, err := c.rules(a); err != nil {
		return err
	}
	command, err := c.command(a)
	if err != nil {
		return err
	} else if c.Settings == "" {
		settings, err := hook.Merge(nil, command)
		if err == nil {
			_, err = os.Stdout.Write(settings)
		}
		return err
	}
	switch done, err := hook.Install(c.Settings, command); {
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
