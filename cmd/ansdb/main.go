// Command ansdb is a flight recorder for AI agents.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	_ "time/tzdata"

	"github.com/alecthomas/kong"

	"github.com/ansdb/ansdb/internal/show/answer"
	"github.com/ansdb/ansdb/internal/show/completion"
	"github.com/ansdb/ansdb/internal/show/repl"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query"
)

// The exit codes.
const (
	exitFailure   = 1
	exitUsage     = 2
	exitIntegrity = 3
)

const description = `A flight recorder for AI agents: a hash-chained ledger that answers
"what did it know at time T?" Example:

    ansdb setup
    ansdb knew claude-code --at '2h ago'`

// globals are the flags of every command.
type globals struct {
	Dir  string `placeholder:"DIR" help:"The store's folder (default: $$ANSDB_DIR, else $$XDG_DATA_HOME/ansdb or ~/.local/share/ansdb)."`
	JSON bool   `help:"Print the result as JSON."`
	TZ   string `placeholder:"ZONE" env:"ANSDB_TZ" help:"The zone for times that name none, and for display: a name, an offset or local (default: UTC)."`

	Human    bool   `help:"Print text even where a pipe would get JSON."`
	WorkRoot string `placeholder:"DIR" help:"The operator's folder, with sensors/, inbox/ and config/."`
}

type commands struct {
	globals

	Setup      setupCommand       `cmd:"" group:"Daily" help:"Find your agents, import their logs and record them live."`
	Import     importCommand      `cmd:"" group:"Daily" help:"Import agents' logs. It is safe to run again."`
	UI         uiCommand          `cmd:"" name:"ui" group:"Daily" help:"Read, search and query the whole record in a browser."`
	Sessions   sessionsCommand    `cmd:"" group:"Daily" help:"List the latest sessions, and what in them needs a look."`
	Show       showCommand        `cmd:"" group:"Daily" help:"Read a session as a conversation."`
	Knew       knewCommand        `cmd:"" group:"Daily" help:"Say what an agent knew at one moment."`
	File       fileCommand        `cmd:"" group:"Daily" help:"Print a file as it was, and what the agent had seen of it."`
	Query      queryCommand       `cmd:"" group:"Daily" help:"Run one statement."`
	Report     reportCommand      `cmd:"" group:"Ask" help:"Write chosen sessions as one HTML page."`
	Pain       painCommands       `cmd:"" group:"Daily" help:"What is failing, and closing it with a proof."`
	Witness    witnessCommands    `cmd:"" group:"Daily" help:"Grade skills and claims against the tool trail."`
	Verify     verifyCommand      `cmd:"" group:"Daily" help:"Check that the record is whole."`
	Demo       demoCommand        `cmd:"" group:"Daily" help:"Show ansdb on a synthetic story, in a temporary store."`
	Search     searchCommand      `cmd:"" group:"Ask" help:"Find what was said, thought, run, printed or edited."`
	Fixes      fixesCommand       `cmd:"" group:"Ask" help:"List errors that were fixed, and what fixed them."`
	Repl       replCommand        `cmd:"" group:"Ask" help:"Run statements interactively, or from a pipe."`
	Context    contextCommand     `cmd:"" group:"Ask" help:"Show what fills a session's context, and what was dropped."`
	Cost       costCommand        `cmd:"" group:"Ask" help:"Estimate what was spent, by day, project, model, agent or session."`
	Diff       diffCommand        `cmd:"" group:"Ask" help:"Print a session's net change as a patch."`
	Blame      blameCommand       `cmd:"" group:"Ask" help:"Trace a file's lines to their edits and instructions."`
	MCP        mcpCommand         `cmd:"" name:"mcp" group:"Ask" help:"Let a model query and remember, over MCP."`
	Append     appendCommand      `cmd:"" group:"Record" help:"Append events written as JSON."`
	Hook       hookCommands       `cmd:"" group:"Record" help:"Record an agent live, and answer with reflexes."`
	Fact       factCommands       `cmd:"" group:"Record" help:"Set, correct, retract and read facts."`
	Tail       tailCommand        `cmd:"" group:"Record" help:"Show the last events, and follow new ones."`
	Physiology physiologyCommands `cmd:"" group:"Sense" help:"Pain, fatigue, and whether to think fast or slowly."`
	Sensor     sensorCommand      `cmd:"" group:"Sense" help:"Run the sensors, and report an agent's state."`
	Checkpoint checkpointCommands `cmd:"" group:"Sense" help:"Check the close reports in the inbox."`
	Metrics    metricsCommands    `cmd:"" group:"Sense" help:"Counts and latencies of wakes, reflexes and jobs."`
	Tool       toolCommand        `cmd:"" group:"Sense" help:"Try a hook payload against the reflexes."`
	Compose    composeCommand     `cmd:"" group:"Wake" help:"Compose a wake prompt, and record nothing."`
	Wake       wakeCommand        `cmd:"" group:"Wake" help:"Sense, compose a prompt, record it and send it."`
	Agenda     agendaCommand      `cmd:"" group:"Wake" help:"List the overdue, upcoming and stalled tasks in Org files."`
	Heartbeat  heartbeatCommand   `cmd:"" group:"Wake" help:"Record an agent's Org tasks, and prompt it if any needs attention."`
	Cron       cronCommands       `cmd:"" group:"Wake" help:"Check, run and change the jobs of a crontab."`
	Kernel     kernelCommands     `cmd:"" group:"Think" help:"Run the six-step kernel, which needs no model."`
	Organism   organismCommands   `cmd:"" group:"Think" help:"Run a workflow of stages, with every decision auditable."`
	Evidence   evidenceCommand    `cmd:"" group:"Trust" help:"Say which sessions wrote some commits, and what they claimed and ran."`
	Anchor     anchorCommand      `cmd:"" group:"Trust" help:"Sign a checkpoint, to keep somewhere else."`
	Prove      proveCommand       `cmd:"" group:"Trust" help:"Print a proof that one event is in the ledger."`
	Secrets    secretsCommand     `cmd:"" group:"Trust" help:"Find keys and passwords in the record, and remove them."`
	Erase      eraseCommand       `cmd:"" group:"Trust" help:"Remove events' bodies for good, and keep the chain."`
	Doctor     doctorCommand      `cmd:"" group:"Keep" help:"Check that each agent is being recorded."`
	Config     configCommands     `cmd:"" group:"Keep" help:"Settings, kept as events."`
	Replay     replayCommand      `cmd:"" group:"Keep" help:"Rebuild the indexes from the log."`
	Export     exportCommand      `cmd:"" group:"Keep" help:"Write every event as JSON Lines."`
	Restore    restoreCommand     `cmd:"" group:"Keep" help:"Verify an export, and rebuild it as a new store."`
	Push       pushCommand        `cmd:"" group:"Keep" help:"Upload new events to a bucket or a folder."`
	Pull       pullCommand        `cmd:"" group:"Keep" help:"Make or catch up a read-only replica."`
	Serve      serveCommand       `cmd:"" group:"Keep" help:"Keep the store open, so that other processes start faster."`
	Version    versionCommand     `cmd:"" group:"About" help:"Print the version, and the store format that it writes."`
	Completion completionCommand  `cmd:"" group:"About" help:"Print the script that completes commands in bash, zsh or fish."`
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	// With a handler for SIGPIPE, a closed pipe is an error, and the store is closed properly.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	tuneCollector(commandWords(args)[0])
	err := guarded(func() error { return execute(args) })
	if isHook(args) {
		return reportToAgent(err)
	}
	code := reportError(err)
	if code != 0 && forScripts(args) {
		respondWithError(err, code)
	}
	return code
}

// guarded turns a panic into an error, so that users never see a stack trace.
func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, which is a bug in ansdb: %v", cause)
		}
	}()
	return work()
}

func execute(args []string) error {
	grammar, cli := grammarFor(args)
	parser, err := kong.New(grammar, kong.Name("ansdb"), kong.Description(description), kong.Help(printHelp), kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}))
	if err != nil {
		return err
	}
	if len(args) > 0 && args[0] == completion.Request {
		_, err := fmt.Print(completion.Reply(parser.Model.Node, args[1:]))
		return err
	}
	parsed, err := parser.Parse(respell(args))
	if errors.Is(err, syscall.EPIPE) {
		return err // Parse prints the help, whose reader may have had enough.
	} else if err != nil {
		return usageError{fmt.Errorf("%w; see %s --help", err, commandIn(err))}
	}
	cli.JSON = cli.JSON || forScripts(args)
	a, err := newApp(cli)
	if err != nil {
		return err
	}
	defer a.stopSignals()
	err = parsed.Run(a)
	return errors.Join(a.advise(err), a.close())
}

// respell turns "ansdb" and "ansdb help X" into --help, and --version into the
// command. It keeps a query that starts with a comment, or a fact's negative value,
// from being taken for a flag.
func respell(args []string) []string {
	if len(args) == 0 || args[0] == "help" {
		return append(args[min(len(args), 1):], "--help")
	}
	if i := slices.Index(args, "--version"); i >= 0 && commandWords(args)[0] == "" {
		args[i] = "version"
	}
	for i, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(arg, "--") && strings.ContainsAny(name, " \n") || isNegative(arg) && slices.Contains(args[:i], "fact") {
			args[i] = " " + arg
		}
	}
	return args
}

func isNegative(arg string) bool {
	_, err := strconv.ParseFloat(arg, 64)
	return err == nil && arg[0] == '-'
}

func commandIn(err error) string {
	if failure, ok := errors.AsType[*kong.ParseError](err); ok && failure.Context != nil && failure.Context.Selected() != nil {
		return failure.Context.Selected().FullPath()
	}
	return "ansdb"
}

// usageError is a mistake on the command line.
type usageError struct{ error }

// reportError prints an error, and returns the exit code for it.
func reportError(err error) int {
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return 0
	}
	if !is[*repl.Failed](err) {
		answer.Error(os.Stderr, "ansdb", err, styleOf(os.Stderr))
	}
	switch {
	case is[*ledger.IntegrityError](err):
		return exitIntegrity
	case is[usageError](err), is[*query.Error](err), is[*repl.UsageError](err), errors.Is(err, ledger.ErrBadKey):
		return exitUsage
	}
	return exitFailure
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// listen returns a context that ends at the first of the signals. A second one
// ends the process.
func listen(signals ...os.Signal) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(commandContext(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
