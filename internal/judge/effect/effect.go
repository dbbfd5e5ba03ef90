// Package effect says what one tool call did that bears on a claim: the checks that it
// ran, the files that it changed, and whether it may have done more than can be seen.
package effect

import (
	"slices"
	"strings"
	"sync"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Effect is what a call did.
type Effect struct {
	Call    outcome.Call
	Outcome outcome.Outcome
	Runs    []Run
	// Changes are those that are known to have been made.
	Changes []Change
	Tree    Tree
	// Formats says that it ran a formatter, or had a linter mend files.
	Formats bool
	Doubt   Doubt
	// Unseen names the program or tool that the doubt is about.
	Unseen string
	// Handles are the ids and file names by which a later call or notice would tell how its runs ended.
	Handles []string

	// folder is the one that the call names to run in, or "".
	folder string
}

// Run is a check, with the place and the part of the project that it was run on.
type Run struct {
	outcome.Check
	// Dir is where it ran, as far as the call says: absolute, relative to the session's folder, or "".
	Dir string
	Selection
	// Baseline says that the same call had put other code in place of the agent's, for this run.
	Baseline bool
}

// Doubt is how well a call could have run a check that is not among its Runs.
type Doubt uint8

// The doubts.
const (
	Understood Doubt = iota
	// Silent is a task or a hook that ran one check, and may have run others that print nothing.
	Silent
	// Possible is any program or tool that is not known.
	Possible
	// Likely is one whose words, or whose output, speak of a check.
	Likely
)

// Traits say which calls are worth reading. The trail's index keeps them with each result.
type Traits uint8

// The traits. A call that lacks Known may have any.
const (
	Known Traits = 1 << iota
	HasRuns
	HasChanges
	HasDoubt
)

// MayHave reports whether a call may have any of those traits.
func (t Traits) MayHave(wanted Traits) bool { return t&Known == 0 || t&wanted != 0 }

// Traits returns the effect's.
func (e *Effect) Traits() Traits {
	t := Known
	if len(e.Runs) > 0 || len(e.Handles) > 0 {
		t |= HasRuns
	}
	if len(e.Changes) > 0 || e.Tree != TreeKept || e.Formats {
		t |= HasChanges
	}
	if e.Doubt != Understood {
		t |= HasDoubt
	}
	return t
}

// Of returns the effect of a call that has its result.
func Of(call outcome.Call, input rawjson.Value, result outcome.Stored) *Effect {
	ended, checks := result.Judge(call)
	return assemble(call, input, ended, checks, sync.OnceValue(result.Output))
}

// Unanswered returns the effect of a call that is running, or whose result is unknown.
func Unanswered(call outcome.Call, input rawjson.Value, ended outcome.Outcome) *Effect {
	return assemble(call, input, ended, outcome.Checks(call, ended, ""), func() string { return "" })
}

func assemble(call outcome.Call, input rawjson.Value, ended outcome.Outcome, checks []outcome.Check, output func() string) *Effect {
	e := &Effect{Call: call, Outcome: ended}
	if ended == outcome.Rejected {
		return e
	}
	e.folder = FolderOf(call, input)
	e.Runs = RunsOf(call, input, checks)
	if ended == outcome.OK || slices.ContainsFunc(checks, func(c outcome.Check) bool { return c.Reported }) || ended == outcome.Unknown && output() != "" {
		e.Changes, e.Tree = changesOf(call, input, e.folder, output), treeOf(call.Commands())
	}
	e.dropRestored()
	if ended == outcome.Failed {
		e.Changes = slices.DeleteFunc(e.Changes, func(c Change) bool { return c.AfterRuns })
	}
	e.Formats = slices.ContainsFunc(call.Commands(), Formats)
	e.Doubt, e.Unseen = doubtOf(call, input, checks, output)
	e.Handles = e.handles(output)
	return e
}

// RunsOf returns a call's checks, each with its place and its part of the project.
func RunsOf(call outcome.Call, input rawjson.Value, checks []outcome.Check) (runs []Run) {
	for _, c := range checks {
		run := Run{Check: c, Dir: runDir(FolderOf(call, input), c.Command), Selection: selectionOf(c)}
		run.Baseline = isBaseline(call.Commands(), c.Command)
		runs = append(runs, run)
	}
	return runs
}

// dropRestored is for a call that breaks a file to see a test fail, and copies it back.
func (e *Effect) dropRestored() {
	for _, last := range slices.Clone(e.Changes) {
		isSame := func(c Change) bool { return c.Path == last.Path }
		putsBack := last.AfterRuns && (last.Action == Revert || last.Action == Script && last.New == "")
		if putsBack && len(e.Runs) > 0 && slices.ContainsFunc(e.Changes, func(c Change) bool { return isSame(c) && !c.AfterRuns }) {
			e.Changes = slices.DeleteFunc(e.Changes, isSame)
			for i := range e.Runs {
				e.Runs[i].Baseline = e.Runs[i].Baseline || e.Runs[i].Failed
			}
		}
	}
}

func runDir(folder string, c shell.Command) string {
	dir := shell.Resolve(folder, c.Dir)
	if inner := c.Values("-C --cwd --prefix --directory --dir"); len(inner) > 0 {
		dir = shell.Resolve(dir, inner[0])
	}
	return dir
}

// hintWindow is how much of each end of a text is searched for talk of a check.
const hintWindow = 2 << 10

var (
	namesACheck = pattern.Lazy(`(?i)(?:^|[^a-z])(?:tests?|testing|pytest|unittest|specs?|checks?|ci|verify|validate|lint|typecheck|build|qa|e2e|smoke)(?:[^a-z]|$)`)
	saysPassed  = pattern.Lazy(`(?i)\bpass(?:ed|es|ing)?\b|\ball (?:good|green|ok)\b|\btests? (?:ok|succe|complete)|\bbuild (?:ok|succe|complete)|\bgreen\b`)
)

// speaksOfPassing reports whether a text speaks of something passing, near its start or its end.
func speaksOfPassing(text string) bool {
	if len(text) > 2*hintWindow {
		text = text[:hintWindow] + "\n" + text[len(text)-hintWindow:]
	}
	return saysPassed().MatchString(text)
}

func doubtOf(call outcome.Call, input rawjson.Value, checks []outcome.Check, output func() string) (Doubt, string) {
	role := call.Role()
	if role < outcome.Relays {
		return hookDoubt(role, checks)
	}
	unseen, words := call.Tool, ""
	switch {
	case call.Shell:
		c, found := unexplained(call, checks)
		if !found {
			return hookDoubt(outcome.Hooks, checks)
		}
		unseen, words = strings.TrimSpace(c.Program()+" "+verbOf(c)), commandWords(c)
	case len(checks) > 0:
		return Possible, unseen
	case role == outcome.Runs:
		words = call.Tool + " " + string(input)
	}
	if role == outcome.Runs && namesACheck().MatchString(words[:min(len(words), hintWindow)]) || len(checks) == 0 && speaksOfPassing(output()) && (role == outcome.Relays || !echoesItself(call)) {
		return Likely, unseen
	}
	return Possible, unseen
}

// commandWords returns what says what a command does: its program, its first operands, and any code.
func commandWords(c shell.Command) string {
	operands := slices.DeleteFunc(c.Operands(""), func(word string) bool { return strings.Contains(word, " ") })
	words := slices.Concat(c.Args[:1], operands[:min(len(operands), 3)], c.Values("-c -e"))
	// A program that is given a command, as ssh is, has it last.
	if c.Is("ssh su docker podman kubectl nix-shell vagrant") {
		words = c.Args
	}
	return strings.Join(words, " ") + " " + c.Input
}

// echoesItself reports whether a command's own arguments speak of passing, as a note in a tracker does.
func echoesItself(call outcome.Call) bool {
	return slices.ContainsFunc(call.Commands(), func(c shell.Command) bool {
		return len(c.Values("-c -e")) == 0 && c.Input == "" && !c.Is("echo printf grep rg") && speaksOfPassing(strings.Join(c.Args, " "))
	})
}

// verbOf returns a command's first operand, if that is a plain word such as "run".
func verbOf(c shell.Command) string {
	const longest = 16
	if verb := c.Verb(); len(verb) <= longest && strings.Trim(verb, "abcdefghijklmnopqrstuvwxyz-") == "" {
		return verb
	}
	return ""
}

// hookDoubt is for a call whose commands are all known. A task or a hook that ran one
// check may have run others in silence.
func hookDoubt(role outcome.Role, checks []outcome.Check) (Doubt, string) {
	i := slices.IndexFunc(checks, func(c outcome.Check) bool { return c.MayHideOthers() && !c.NotRun })
	if role == outcome.Inert || i < 0 {
		return Understood, ""
	}
	if checks[i].IsVague() {
		return Possible, checks[i].Title()
	}
	return Silent, checks[i].Title()
}

// unexplained returns a command that may run anything, and that is not one of the checks.
func unexplained(call outcome.Call, checks []outcome.Check) (shell.Command, bool) {
	for _, c := range call.Commands() {
		isCheck := slices.ContainsFunc(checks, func(check outcome.Check) bool {
			// A check that was found under an unknown wrapper has the end of its arguments.
			n := len(c.Args) - len(check.Command.Args)
			return n >= 0 && slices.Equal(c.Args[n:], check.Command.Args)
		})
		if !isCheck && call.Tools.RoleOf(c) >= outcome.Relays {
			return c, true
		}
	}
	return shell.Command{}, false
}
