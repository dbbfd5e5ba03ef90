package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/organism/kernel"
)

type kernelCommands struct {
	Agent  string `default:"kernel" placeholder:"NAME" help:"The agent (default: kernel)."`
	Skills string `placeholder:"DIR" help:"A registry's three JSON files, or a tree of SKILL.md files (default: 178 synthetic skills)."`
	Goal   string `placeholder:"TEXT" help:"A goal, which bears on how confidently skills are run."`

	Turns  kernelRunCommand    `cmd:"" name:"run" help:"Take a turn for each text."`
	Status kernelStatusCommand `cmd:"" help:"Show the state, and the last 20 entries of the narrative."`
	Memory kernelMemoryCommand `cmd:"" help:"List the blocks of memory."`
	Reset  kernelResetCommand  `cmd:"" help:"Start the agent afresh. Its past can still be queried."`
}

// boot checks the registry before it creates a store, so that a bad one changes nothing.
func (c *kernelCommands) boot(a *app, open func() (*ansdb.DB, error)) (_ *kernel.Kernel, err error) {
	options := kernel.Options{Agent: c.Agent, Goal: c.Goal, Execute: c.Turns.Execute, Timeout: c.Turns.Timeout}
	if c.Skills != "" {
		var quarantine string
		if db, err := a.open(); err == nil {
			open = func() (*ansdb.DB, error) { return db, nil }
			if quarantine, err = witness.Dir(a.ctx, db); err != nil {
				return nil, err
			}
		}
		if options.Skills, err = kernel.LoadRegistry(c.Skills, quarantine); err != nil {
			return nil, err
		}
	}
	db, err := open()
	if err != nil {
		return nil, err
	}
	return kernel.Boot(a.ctx, db, options)
}

type kernelRunCommand struct {
	Texts   []string      `arg:"" name:"text" sep:"none" help:"A turn's input, which may be empty."`
	Execute bool          `help:"Run the program that each routed skill's SKILL.md names under \"run\"."`
	Timeout time.Duration `default:"1m" placeholder:"DURATION" help:"How long each program may take (default: 1m)."`
}

// Validate refuses a time-out in which nothing could run.
func (c *kernelRunCommand) Validate() error {
	if c.Timeout <= 0 {
		return errors.New("--timeout must be more than 0")
	}
	return nil
}

func (*kernelRunCommand) Help() string {
	return `Each turn is one atomic batch. With --json it prints an object for each, on a line of its own.

Example:

	ansdb kernel run 'remember that the launch is on Friday' 'when is the launch?'
	ansdb kernel run --skills ./skills --execute 'deploy the site'`
}

func (c *kernelRunCommand) Run(a *app, parent *kernelCommands) error {
	k, err := parent.boot(a, a.create)
	for i := 0; i < len(c.Texts) && err == nil; i++ {
		var turn *kernel.Turn
		if turn, err = k.Run(a.ctx, c.Texts[i]); err == nil && a.json {
			err = render.Object(os.Stdout, turn)
		} else if err == nil {
			if i > 0 {
				fmt.Println()
			}
			err = printTurn(os.Stdout, turn, styleOf(os.Stdout))
		}
	}
	return err
}

type kernelStatusCommand struct{}

func (*kernelStatusCommand) Help() string {
	return `Example:

	ansdb kernel status --skills ~/.claude/skills`
}

func (*kernelStatusCommand) Run(a *app, parent *kernelCommands) error {
	k, err := parent.boot(a, a.openOrEmpty)
	if err != nil {
		return err
	}
	status, err := k.Status(a.ctx)
	if err != nil {
		return err
	} else if a.json {
		return render.Object(os.Stdout, status)
	}
	return printKernelStatus(os.Stdout, status, styleOf(os.Stdout))
}

type kernelMemoryCommand struct{ outputFlags }

func (*kernelMemoryCommand) Help() string {
	return `Example:

	ansdb kernel memory --format jsonl`
}

func (c *kernelMemoryCommand) Run(a *app, parent *kernelCommands) error {
	format, err := c.format(a)
	if err != nil {
		return err
	}
	k, err := parent.boot(a, a.open)
	if err != nil {
		return err
	}
	return printBlocks(os.Stdout, k.MemoryDump(a.ctx), format, c.style(os.Stdout))
}

type kernelResetCommand struct{}

func (*kernelResetCommand) Help() string {
	return `Example:

	ansdb kernel reset --agent finch`
}

func (*kernelResetCommand) Run(a *app, parent *kernelCommands) error {
	k, err := parent.boot(a, a.create)
	if err != nil {
		return err
	}
	receipt, err := k.Reset(a.ctx)
	if err != nil {
		return err
	}
	return a.print(struct {
		Agent string `json:"agent"`
		Seq   uint64 `json:"seq"`
	}{parent.Agent, receipt.Seq}, "reset %s at seq %d", parent.Agent, receipt.Seq)
}
