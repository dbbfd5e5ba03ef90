package fixes

import (
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/judge/verdict"
	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/text/secret"
)

// The bounds on a fix's steps: how many are kept, and how many bytes of each text.
const maxSteps, maxText = 20, 300

// Kind is a sort of step.
type Kind string

// The kinds.
const (
	Edit    Kind = "edit"
	Command Kind = "command"
	// Rerun is the call that passed, where it is another form of the one that failed.
	Rerun Kind = "rerun"
)

// Step is an edit or a command between a failure and a pass.
type Step struct {
	// Seq is its call's.
	Seq     uint64 `json:"seq"`
	Kind    Kind   `json:"kind"`
	Command string `json:"command,omitempty"`
	// Path is an edit's file. Old and New are its text, without the lines that they share at each end.
	Path string `json:"path,omitempty"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`

	bearing bearing
	// blamed has the last parts of the paths that it acts on, if it is of use only where a failure prints one.
	blamed []string
	// isDrastic keeps the whole fix from being told.
	isDrastic bool
}

// bearing is how well a step can have ended the error.
type bearing uint8

const (
	// aside is a step such as a commit, a note or a trial run.
	aside bearing = iota
	// possible is one that changed the code or what it runs on.
	possible
	// named is one that also acts on something that the error names.
	named
)

// work gathers the steps that followed a failure.
type work struct {
	failed outcome.Call
	// output is all that the failure printed, and error its telling lines.
	output, error string
	// run is the check that failed, or the zero one.
	run    *effect.Run
	folder string
	steps  []Step
	// isStashed says that a step has stashed the session's changes, and none has brought them back.
	isStashed bool
}

// add takes in a call, unless it only looked, only ran checks, or failed.
func (w *work) add(call verdict.Call) {
	if !call.Call.Shell {
		for _, change := range call.Changes {
			w.steps = append(w.steps, w.editOf(call.Seq, change))
		}
		return
	}
	hasActed := call.Outcome == outcome.OK || call.Outcome == outcome.Running || call.Outcome == outcome.Unknown || call.Formats && len(call.Runs) > 0
	bearing, acts := w.bearingOf(call)
	if acts && (hasActed || len(call.Changes) > 0) {
		w.addCommand(Command, call, bearing)
	}
	if hasActed && call.Tree == effect.TreeStashed {
		w.isStashed = true
	} else if call.Tree == effect.TreeUnstashed {
		w.isStashed = false
	}
}

func (w *work) addCommand(kind Kind, call verdict.Call, bearing bearing) {
	w.steps = append(w.steps, Step{
		Seq: call.Seq, Kind: kind, Command: cut(call.Call.Target), bearing: bearing, blamed: w.blamedIn(call), isDrastic: isDrastic(call.Call),
	})
}

// addPass takes in the call that passed, if it is another form of the command, and is a
// correction, does something of its own, or is all that changed.
func (w *work) addPass(call verdict.Call, isCorrected bool) {
	if !call.Call.Shell || !w.failed.Shell || plain(call.Call.Target) == plain(w.failed.Target) {
		return
	}
	// A script with other arguments does another job.
	if w.run.IsScript() && !slices.ContainsFunc(call.Runs, func(r effect.Run) bool { return slices.Equal(r.Command.Operands(""), w.run.Command.Operands("")) }) {
		return
	}
	bearing, _ := w.bearingOf(call)
	if bearing == aside && !isCorrected && slices.ContainsFunc(w.steps, func(s Step) bool { return s.bearing != aside }) {
		return
	}
	// Tests that ran and failed aren't mended by being asked for in other words.
	if bearing == aside && (len(w.run.Failing) == 0 || setsVariable().MatchString(call.Call.Target)) {
		bearing = possible
	}
	w.addCommand(Rerun, call, bearing)
}

// blamedIn returns the files that a shell's call changes or formats, and that the failure printed.
func (w *work) blamedIn(call verdict.Call) (names []string) {
	for _, change := range call.Changes {
		names = append(names, path.Base(change.Path))
	}
	for _, c := range call.Call.Commands() {
		if !effect.Formats(c) {
			continue
		}
		for _, arg := range c.Args[1:] {
			names = append(names, path.Base(arg))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return len(path.Ext(name)) < 2 || !strings.Contains(w.output, name) })
}

func (w *work) editOf(seq uint64, change effect.Change) Step {
	file, _ := files.Within(files.Clean(w.folder), files.Clean(change.Path))
	step := Step{Seq: seq, Kind: Edit, Path: cut(file), bearing: w.bearingOfFile(change.Path)}
	// What a linter reports is mended in the file that it names.
	if step.bearing == named || w.run.Sort == outcome.Lint {
		step.blamed = []string{path.Base(change.Path)}
	}
	_, removed, added := differing(strings.Split(change.Old, "\n"), strings.Split(change.New, "\n"))
	step.Old, step.New = cut(strings.Join(removed, "\n")), cut(strings.Join(added, "\n"))
	return step
}

func (w *work) bearingOfFile(file string) bearing {
	switch {
	case file != "" && strings.Contains(w.output, path.Base(file)):
		return named
	case shell.OneOf(path.Ext(file), ".md .mdx .rst .log") || effect.IsTemporary(file) && !strings.HasPrefix(file, w.folder+"/"):
		return aside
	}
	return possible
}

const (
	// changers alter the machine or the shell, and no file's text.
	changers = "mkdir rmdir ln touch chmod chown kill killall pkill unset source . unzip tar"
	// installers are package managers, which do so with one of installVerbs.
	installers   = "pip pip3 pipx uv poetry pdm conda npm pnpm yarn bun go cargo rustup gem bundle composer dotnet mix apt apt-get dnf apk brew mise asdf nvm docker"
	installVerbs = "install i ci add remove uninstall get tidy download sync lock update upgrade venv generate clean restore rebuild trust use up start restart deps.get"
	lookingVerbs = "status diff log show list ls"
	gitLooks     = "status diff log show blame grep ls-files ls-tree rev-parse rev-list cat-file branch remote describe reflog shortlog merge-base check-ignore"
)

// bearingOf returns the bearing of a shell's call, and whether it does more than look and check.
// What the failed call did too has none.
func (w *work) bearingOf(call verdict.Call) (most bearing, acts bool) {
	for _, change := range call.Changes {
		most, acts = max(most, w.bearingOfFile(change.Path)), true
	}
	commands := call.Call.Commands()
	// An export is a declaration, and so is not among a line's commands.
	if len(commands) == 0 && strings.HasPrefix(strings.TrimSpace(call.Call.Target), "export ") {
		return possible, true
	}
	for _, c := range commands {
		isSame := func(other shell.Command) bool { return slices.Equal(other.Args, c.Args) }
		isCheck := slices.ContainsFunc(call.Runs, func(r effect.Run) bool { return isSame(r.Command) })
		isGit := c.Is("git") && !shell.OneOf(c.Verb(), gitLooks)
		switch {
		case slices.ContainsFunc(w.failed.Commands(), isSame):
		case changesSetting(c), c.Is("cd") && len(commands) == 1, isGit && strings.HasPrefix(w.failed.Target, "git ") && w.run.Sort == 0:
			most, acts = max(most, possible), true
			if slices.ContainsFunc(c.Operands(""), w.isNamed) {
				most = named
			}
		case isGit, !isCheck && outcome.RoleOf(c) == outcome.Runs && !c.Has(lookingVerbs):
			acts = true
		}
	}
	return most, acts
}

// changesSetting reports whether a command changes what a check runs on, or runs in.
func changesSetting(c shell.Command) bool {
	isInstaller := c.Is(installers) || shell.IsPython(c.Program()) && c.Has("pip venv")
	return c.Is(changers) || effect.Formats(c) || effect.TreeChange(c) != effect.TreeKept || isInstaller && c.Has(installVerbs)
}

func (w *work) isNamed(operand string) bool {
	const shortest = 3
	return len(operand) >= shortest && !shell.OneOf(operand, installVerbs) && strings.Contains(w.error, operand)
}

func cut(text string) string {
	text = strings.TrimSpace(text)
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(secret.Cut(text, maxText), "") + "…"
}

// subject is the file or the command that a step is about.
func (s Step) subject() string { return s.Path + plain(s.Command) }

// A fix is told only if it has at most maxChanged steps that can have ended the error,
// and of those it tells at most maxTold files and commands.
const maxChanged, maxTold = 10, 3

// Telling returns the steps that are worth repeating, one for each file or command, or nil if they
// would mislead or could do harm. Of a few it gives all, and of more, those that the error names.
func (f *Fix) Telling() []Step {
	changed := slices.DeleteFunc(slices.Clone(f.Steps), func(s Step) bool { return s.bearing == aside })
	hasDrastic := slices.ContainsFunc(changed, func(s Step) bool { return s.isDrastic })
	if !f.isOfCommand || f.TotalSteps > maxSteps || len(changed) > maxChanged || hasDrastic {
		return nil
	}
	var told []Step
	for _, step := range changed {
		if !slices.ContainsFunc(told, func(s Step) bool { return s.subject() == step.subject() }) {
			told = append(told, step)
		}
	}
	if len(told) > maxTold {
		told = slices.DeleteFunc(told, func(s Step) bool { return s.bearing != named })
	}
	if len(told) == 0 || len(told) > maxTold {
		return nil
	}
	return told
}
