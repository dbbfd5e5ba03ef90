package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/live/hook"
	"github.com/ansdb/ansdb/internal/live/relay"
	"github.com/ansdb/ansdb/internal/sense/reflex"
)

// isHook reports whether an agent is waiting for this process, which must then exit 0.
func isHook(args []string) bool {
	words := commandWords(args)
	return words[0] == "hook" && words[1] != "install" && !slices.Contains(args, "--help") && !slices.Contains(args, "-h")
}

// reportToAgent is report for a hook. Any exit code but 0 could block the agent.
func reportToAgent(err error) int {
	if reportError(err) != 0 {
		fmt.Print(hook.Failure("", err).Stdout)
	}
	return 0
}

type hookCommands struct {
	Record  hookCommand        `cmd:"" default:"withargs" help:"Record one hook payload from standard input, and reply with reflexes. This is the default."`
	Install hookInstallCommand `cmd:"" help:"Print the settings that make an agent call the hook, or merge them into a file."`
}

// hookFlags are those of the hook, and of what tries it or installs it.
type hookFlags struct {
	Agent string `default:"claude-code" placeholder:"NAME" help:"The agent (default: claude-code)."`
	Rules string `placeholder:"FILE" help:"Reflex rules, besides the built-in ones (default: WORK_ROOT/config/reflexes.yaml)."`
}

func (f *hookFlags) rules(a *app) (reflex.Rules, error) { return hook.LoadRules(f.Rules, a.workRoot) }

type hookCommand struct {
	From  string `placeholder:"AGENT" help:"The agent whose payload it is: claude-code, which is assumed, or codex, gemini, copilot or cursor."`
	Event string `placeholder:"NAME" help:"The agent's name for the event, where its payload has none."`
	hookFlags
}

func (*hookCommand) Help() string {
	return `An agent runs this for each event. It always exits 0, and prints nothing unless it has something to tell the agent or an event could not be kept. It leaves a background owner of the store, which ends after 5 idle minutes, unless ANSDB_NO_SERVE=1.

Example:

	ansdb hook record --from codex < payload.json`
}

func (c *hookCommand) Run(a *app) error { //nolint:unparam // Kong needs the result, and a hook never fails.
	reply, err := c.reply(a)
	if err != nil {
		reply = hook.Failure(c.From, err)
	}
	fmt.Fprint(os.Stderr, reply.Stderr)
	fmt.Print(reply.Stdout)
	return nil
}

func (c *hookCommand) reply(a *app) (reply relay.Reply, err error) {
	if isTerminal(os.Stdin) {
		return reply, errors.New("ansdb hook reads a payload from an agent: see ansdb setup")
	}
	dir, err := a.dir()
	if err != nil {
		return reply, err
	}
	call, ownerWasTried, err := c.call(a)
	if err != nil {
		return reply, err
	}
	if !ownerWasTried {
		if reply, err := relay.Send(a.ctx, dir, call); err == nil {
			return reply, nil
		}
	}
	noServe := os.Getenv("ANSDB_NO_SERVE")
	handler := hook.Handler{Dir: dir, Patience: hook.Patience, QueuesLogs: noServe == "" || noServe == "0"}
	reply = handler.Handle(a.ctx, call)
	if handler.QueuesLogs {
		if err := hook.StartOwner(dir); err != nil {
			warn("the background owner didn't start: " + err.Error())
		}
	}
	return reply, nil
}

func (c *hookCommand) call(a *app) (call relay.Call, ownerWasTried bool, err error) {
	call = relay.Call{From: c.From, Event: c.Event, Agent: c.Agent, Rules: c.Rules, WorkRoot: a.workRoot, Time: time.Now()}
	if began, err := time.Parse(time.RFC3339Nano, os.Getenv(relay.TimeVariable)); err == nil {
		call.Time, ownerWasTried = began, true
	}
	// The owner has another working folder.
	for _, path := range []*string{&call.Rules, &call.WorkRoot} {
		if *path != "" && err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	if err == nil {
		call.Payload, err = relay.ReadPayload(os.Stdin)
	}
	return call, ownerWasTried, err
}
