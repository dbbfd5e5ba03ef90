package physiology

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Ended is a call that has its result, read as far as the fold needs.
type Ended struct {
	Call    *calls.Call
	Outcome outcome.Outcome
	Checks  []outcome.Check
	// Output is read only for a failure.
	Output string

	acts  outcome.Call
	input rawjson.Value
}

// Examine reads a call that has ended.
func Examine(call *calls.Call) (*Ended, error) {
	result, outcomeErr := call.Outcome()
	request, requestErr := call.Request()
	checks, checksErr := call.Checks()
	e := &Ended{Call: call, Outcome: outcome.Outcome(result), Checks: checks, acts: calls.Acts(request), input: rawjson.Value(request.Input)}
	err := cmp.Or(outcomeErr, requestErr, checksErr)
	if err != nil || e.Outcome != outcome.Failed {
		return e, err
	}
	reply, err := call.Reply()
	e.Output = reply.Output
	return e, err
}

// attempt tells one try of an action from a different one.
func (e *Ended) attempt() uint64 {
	if e.acts.Shell {
		return trail.Hash(strings.TrimSpace(e.acts.Target))
	}
	return trail.Hash(e.Call.Tool + string(e.input))
}

// program stands for the last program of a command that does any work, with its subcommand.
// It is 0 if there is none.
func (e *Ended) program() uint64 {
	for _, c := range slices.Backward(e.acts.Commands()) {
		if c.Is("uv") && c.Verb() == "pip" {
			c.Args = c.Args[slices.Index(c.Args, "pip"):]
		}
		if !c.Is("cd echo true head tail grep") {
			return trail.Hash(strings.TrimRight(c.Program(), "0123456789.") + " " + c.Verb())
		}
	}
	return 0
}

func (e *Ended) runs() []effect.Run { return effect.RunsOf(e.acts, e.input, e.Checks) }

// Blamed returns the action of a failure, and the run of it if that is a check, or else the zero
// run. A check that passed, never started, or ran on other code than the agent's, leaves the
// blame with the whole command.
func (e *Ended) Blamed() (Action, *effect.Run) {
	run := new(effect.Run)
	if c := outcome.Telling(e.Checks, outcome.Failed); c.Sort != 0 && c.Outcome != outcome.OK && !c.NotRun {
		run = &effect.RunsOf(e.acts, e.input, []outcome.Check{c})[0]
	}
	if run.Baseline {
		run = new(effect.Run)
	}
	return ActionOf(e.Call.Tool, e.acts, run.Name), run
}

func (e *Ended) hasPassed(c outcome.Check) bool {
	// A pipe may have cut off the report of a check whose call showed no failure. Tests must say that they passed.
	if c.Outcome == outcome.Unknown && c.Sort != outcome.Tests && !c.Empty && !c.NotRun && !c.Command.Muted {
		return e.Outcome == outcome.OK
	}
	return c.Outcome == outcome.OK
}

func (e *Ended) succeeded() (actions []Action) {
	for _, name := range append(outcome.Runners(e.acts), "") {
		own := slices.DeleteFunc(slices.Clone(e.Checks), func(c outcome.Check) bool { return c.Name != name || name == "" })
		passed := e.Outcome == outcome.OK
		if len(own) > 0 {
			passed = e.hasPassed(outcome.Telling(own, outcome.Failed))
		}
		if passed {
			actions = append(actions, ActionOf(e.Call.Tool, e.acts, name))
		}
	}
	return actions
}

// changes returns what a call that succeeded did to files.
func (e *Ended) changes() []effect.Change {
	if e.Outcome != outcome.OK || !calls.Traits(e.Call).MayHave(effect.HasChanges) {
		return nil
	}
	return effect.Asked(e.acts, e.input, func() string { return "" })
}

// lookingTools change nothing, and nor do those that read a file.
var lookingTools = []string{"grep", "glob", "ls", "search", "todowrite", "todoread", "webfetch", "websearch", "bashoutput",
	"write_stdin", "update_plan", "write_todos", "search_file_content", "grep_search", "list_directory", "find_file", "search_dir", "search_file", "think"}

// onlyLooks is false in doubt: a subagent or an unknown tool can edit files too.
func (e *Ended) onlyLooks() bool {
	return e.acts.File == outcome.ReadsFile || slices.Contains(lookingTools, strings.ToLower(e.Call.Tool))
}

var waitingTool = pattern.Lazy(`(?i)wait|sleep|poll|output|stdin|status|monitor|read_bash`)

// waits reports whether a call gives something else the time to change, or asks after it.
func (e *Ended) waits() bool {
	if !e.acts.Shell {
		return waitingTool().MatchString(e.acts.Tool)
	}
	return e.acts.Target == "" || slices.ContainsFunc(e.acts.Commands(), func(c shell.Command) bool {
		return c.Is("sleep wait watch") || c.Has("--watch --wait")
	})
}

// pollers show what changes without the agent: a job, a log or a process.
const pollers = "gh glab kubectl docker tail ps pgrep tmux squeue journalctl systemctl nvidia-smi"

var (
	// steppingTool moves something on at each call, and gives the same answer each time.
	steppingTool = pattern.Lazy(`(?i)press_?key|scroll`)
	pending      = pattern.Lazy(`(?i)\b(?:pending|queued|in[ _]progress|running|starting)\b`)
	notPending   = pattern.Lazy(`(?i)\b(?:fail\w*|error|not|no|cannot)\b`)
)

// leadsWith reports whether the first program of a command, after any cd or sleep, is one of those.
func (e *Ended) leadsWith(programs string) bool {
	commands := e.acts.Commands()
	i := slices.IndexFunc(commands, func(c shell.Command) bool { return !c.Is("cd sleep") })
	return i >= 0 && commands[i].Is(programs)
}

// polls reports whether a call is worth making again, though it gave the same result.
func (e *Ended) polls() bool {
	return e.leadsWith(pollers) || !e.acts.Shell && steppingTool().MatchString(e.acts.Tool)
}

// asksAfterPending reports whether a command asked a service about work that is not yet done.
func (e *Ended) asksAfterPending(output string) bool {
	return e.leadsWith(pollers+" curl wget aws gcloud az") && pending().MatchString(output)
}

// isStillPending reports whether a failure says only "not yet", as that of "gh pr checks" does.
func (e *Ended) isStillPending() bool {
	return e.leadsWith("gh glab") && pending().MatchString(e.Output) && !notPending().MatchString(e.Output)
}

// findsRelativePath reports whether a command has succeeded on a path that begins in the shell's folder.
func (e *Ended) findsRelativePath() bool {
	isRelative := func(word string) bool {
		return !shell.IsAbs(word) && !strings.HasPrefix(word, "..") && strings.Contains(word, "/")
	}
	return e.Outcome == outcome.OK && slices.ContainsFunc(e.acts.Commands(), func(c shell.Command) bool {
		return c.Is("cat ls head tail wc") && slices.ContainsFunc(c.Operands(""), isRelative)
	})
}

func (e *Ended) movesShell() bool { return trail.LastingFolder(e.acts) != "" }

// namesItsFolder reports whether a command would have run in the same place from any folder.
func (e *Ended) namesItsFolder() bool {
	return slices.ContainsFunc(e.acts.Commands(), func(c shell.Command) bool { return shell.IsAbs(c.Dir) })
}
