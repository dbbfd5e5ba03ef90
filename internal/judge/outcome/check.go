package outcome

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/runner"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/pattern"
)

// A check is known by what it prints: a runner's report is a run of that runner, whatever
// started it. The command helps. It says which tests were asked for, and is all there is
// for a check that passes in silence.

// Check is one run of tests, a build, a type checker or a linter. One call may hold
// several, and each ends in its own way: in "pytest && ruff check" the tests may pass.
type Check struct {
	// Report is what its runner printed. Sort is always set, and so are Runner and Language
	// where the command tells them.
	runner.Report
	// Name is the program, with the subcommand or target that makes it a check, such as
	// "npm test". It is "" if only the output shows the check.
	Name string
	// Command is the one that ran it, as near as can be told.
	Command shell.Command
	// Asked has the runner's own arguments. They are the command's, unless a task has shown others.
	Asked   []string
	Outcome Outcome
	// Reported says that the runner's own report was found.
	Reported bool
	// NotRun says that it never started, as when its program is missing.
	NotRun bool

	nature nature
}

// Title returns the check's name, or else its runner.
func (c *Check) Title() string { return cmp.Or(c.Name, c.Runner) }

// MayHideOthers reports whether a task or a script ran it, which may also have run other
// checks in silence.
func (c *Check) MayHideOthers() bool { return c.nature != direct }

// IsVague reports whether only a name such as "check" or "verify" says what it is.
func (c *Check) IsVague() bool { return c.nature == vague && !c.Reported }

// IsScript reports whether it is only a program of the agent's or the project's own, such
// as "python test_api.py", with no runner's report.
func (c *Check) IsScript() bool { return c.nature == script && !c.Reported }

// exchange is a call with its output, and what has been read from them.
type exchange struct {
	call   Call
	output string
	// checks lack their outcomes, and taskFailed says that a task runner reported a failure.
	checks     []Check
	taskFailed bool
	// passedTasks has the task runners and build tools that reported success.
	passedTasks []string
	read        bool
}

// Checks returns each check of a call that ended so, in order.
func Checks(call Call, ended Outcome, output string) []Check {
	return (&exchange{call: call, output: output}).judged(ended)
}

// Telling returns the check that says most about a call that ended so, or the zero one.
func Telling(checks []Check, ended Outcome) (best Check) {
	rank := func(c Check) int {
		if ended != Failed {
			return int(c.Sort)
		}
		return 8*slices.Index([]Outcome{OK, Unknown, Failed}, c.Outcome) + 8 + int(c.Sort)
	}
	for _, c := range checks {
		// Of two runs alike, the later has the last word.
		if best.Sort == 0 || rank(c) > rank(best) || rank(c) == rank(best) && c.Title() == best.Title() {
			best = c
		}
	}
	return best
}

// find lists the checks that the command names or the output shows.
func (x *exchange) find() []Check {
	if x.read {
		return x.checks
	}
	x.read = true
	named, origin := namedIn(x.call)
	if !x.call.MayRun() {
		x.checks = named
		return named
	}
	var reports []runner.Report
	for _, r := range runner.Reports(x.output) {
		if r.Final && !r.Failed && (r.Sort == 0 || r.Sort == Build) {
			x.passedTasks = append(x.passedTasks, r.Runner)
		}
		if r.Sort != 0 {
			reports = append(reports, r)
		} else {
			x.taskFailed = x.taskFailed || r.Failed
		}
	}
	x.checks = pair(withEchoed(named, origin, x.output), reports, origin)
	return x.checks
}

// pair gives each report to the command that printed it, and keeps the commands that printed none.
func pair(named []Check, reports []runner.Report, origin shell.Command) (checks []Check) {
	printed := make([][]runner.Report, len(named))
	var others []Check
	for _, r := range reports {
		best := -1
		for i, c := range named {
			fits := c.Sort == r.Sort && (c.Language == "" || r.Language == "" || c.Language == r.Language)
			// Commands print in turn, and the last takes what is left over.
			if fits && (best < 0 || printed[best] != nil || c.Runner == r.Runner && printed[i] == nil && named[best].Runner != r.Runner) {
				best = i
			}
		}
		if best >= 0 {
			printed[best] = append(printed[best], r)
			continue
		}
		// What a runner of one language prints of another's is a quotation.
		if slices.ContainsFunc(named, func(c Check) bool {
			return c.nature == direct && slices.Equal(c.Command.Args, origin.Args) && len(named) == 1 && c.Language != "" && r.Language != "" && c.Language != r.Language
		}) {
			continue
		}
		c := Check{Report: r, Command: origin, Asked: origin.Args, Reported: true, nature: task}
		if i := slices.IndexFunc(named, func(c Check) bool { return c.nature == vague }); i >= 0 {
			c.Name, c.Command, c.Asked = named[i].Name, named[i].Command, named[i].Asked
		}
		others = append(others, c)
	}
	for i, c := range named {
		// A name such as "check" was a guess at the sort, and the reports know better.
		if printed[i] == nil && (c.nature != vague || reports == nil) {
			checks = append(checks, c)
		}
		for _, r := range printed[i] {
			r.Language = cmp.Or(r.Language, c.Language)
			run := c
			run.Report, run.Reported = r, true
			checks = append(checks, run)
		}
	}
	return append(others, checks...)
}

// reported returns what the runners' own last reports say, or otherwise if they say nothing.
// counts picks the checks to heed.
func (x *exchange) reported(otherwise Outcome, counts func(Check) bool) Outcome {
	checks := x.find()
	for i, c := range checks {
		retried := slices.ContainsFunc(checks[i+1:], func(later Check) bool { return sameRun(c, later) })
		switch {
		case !counts(c) || retried:
		case c.Failed:
			return Failed
		case c.Final:
			otherwise = OK
		}
	}
	return otherwise
}

func sameRun(a, b Check) bool {
	return a.Reported && b.Reported && a.Runner == b.Runner && slices.Equal(a.Command.Args, b.Command.Args) && a.Command.Dir == b.Command.Dir && a.nature == direct
}

func anyCheck(Check) bool { return true }

func (x *exchange) judged(ended Outcome) []Check {
	checks := slices.Clone(x.find())
	for i := range checks {
		c := &checks[i]
		// These runners report in parts, of which the last few may be all that is seen.
		if (c.Language == "go" || c.Language == "rust") && wasCut(c.Command, x.output) {
			c.Empty, c.Counted = false, false
		}
		switch {
		case c.Failed:
			c.Outcome = Failed
		case ended == Rejected:
			c.Outcome, c.NotRun = Rejected, true
		case ended == Running && (!c.Final || c.Command.Exit != shell.ExitLater), ended == Interrupted:
			c.Outcome = ended
		case c.Empty:
			c.Outcome = Unknown
		case c.Final:
			c.Outcome = x.afterReport(c, ended)
		case !c.Reported && x.neverStarted(c, ended):
			c.Outcome, c.NotRun = Unknown, true
		default:
			c.Outcome = x.withoutReport(c, ended)
		}
	}
	return checks
}

// failedElsewhere reports whether some report explains why the call failed.
func (x *exchange) failedElsewhere() bool {
	return slices.ContainsFunc(x.checks, func(c Check) bool { return c.Failed })
}

// isLast reports whether nothing that could fail comes after a check.
func (x *exchange) isLast(c *Check) bool {
	for _, command := range slices.Backward(x.call.Commands()) {
		if slices.Equal(command.Args, c.Command.Args) {
			return true
		} else if !command.Is("echo printf true") {
			return false
		}
	}
	return true
}

// afterReport judges a check whose report is whole, and has no failure.
func (x *exchange) afterReport(c *Check, ended Outcome) Outcome {
	failed := x.taskFailed || ended == Failed && c.Command.Exit == shell.ExitSeen && x.isLast(c)
	switch {
	// A build of many steps may print that one succeeded, and then fail to compile the next.
	case c.Sort == Build && c.nature != direct && c.Name != "" && (failed || ended == Failed) && x.didNotCompile(c):
		return Failed
	// A task may have failed in another step, and a runner for a reason such as too little coverage.
	case failed && !x.failedElsewhere() && (c.nature == direct || !c.Counted):
		return Unknown
	// Lines such as "ok pkg" say nothing of the packages that a search left out.
	case c.Sort == Tests && !c.Counted && hidesFailures(c.Command):
		return Unknown
	}
	return OK
}

// withoutReport judges a check by the call's end alone.
func (x *exchange) withoutReport(c *Check, ended Outcome) Outcome {
	rivals := slices.ContainsFunc(x.checks, func(other Check) bool {
		// A build that also runs the tests may have failed before them.
		ownBuild := other.Name == c.Name && other.Sort == Build && c.Sort == Tests
		return other.Name != "" && (ownBuild || other.Name != c.Name && !other.Final && !other.Failed)
	})
	switch seen := c.Command.Exit == shell.ExitSeen; {
	case ended == OK && seen, x.taskPassed(c):
		return OK
	case x.didNotCompile(c) && !rivals:
		return Failed
	case x.failedElsewhere():
		// In "tsc && eslint", the linter's report shows that the type check had passed.
		if seen && c.Sort != Tests && x.precedesAReport(c) {
			return OK
		}
		return Unknown
	// A command that only echoed the check, as a commit does its hook, may have failed by itself.
	case ended == Failed && seen && c.Name != "" && x.isLast(c) && !rivals && !timedOut(x.output), x.taskFailed && !rivals && c.Name != "" && c.nature != direct:
		return Failed
	// Only tests are expected to say that they passed.
	case ended == Failed, c.Command.Muted, filtersLines(c.Command), complaint().MatchString(x.output[:min(len(x.output), complaintWindow)]):
		return Unknown
	case c.Sort == Tests && (c.nature != script || x.output == ""):
		return Unknown
	}
	return ended
}

// taskPassed reports whether the program that a check was asked of says that all went well,
// as Gradle does in its last lines.
func (x *exchange) taskPassed(c *Check) bool {
	if c.Command.Args == nil {
		return false
	}
	name := c.Command.Program()
	switch name {
	case "mvn", "mvnw":
		name = "maven"
	case "gradlew":
		name = "gradle"
	}
	askedOnce := !slices.ContainsFunc(x.checks, func(other Check) bool {
		return other.Command.Args != nil && other.Command.Is(c.Command.Program()) && !slices.Equal(other.Command.Args, c.Command.Args)
	})
	return slices.Contains(x.passedTasks, name) && name != "pre-commit" && askedOnce && !x.taskFailed && !x.failedElsewhere()
}

// didNotCompile reports whether a compiler's errors are this check's own.
func (x *exchange) didNotCompile(c *Check) bool {
	return slices.ContainsFunc(x.checks, func(other Check) bool {
		isOwn := other.Name == "" && (c.Language == "" || c.Language == other.Language)
		return other.Failed && isOwn && (other.Sort == Build || other.Sort == Types || c.Sort != Tests && other.Sort == Lint)
	})
}

func (x *exchange) precedesAReport(c *Check) bool {
	i := slices.IndexFunc(x.checks, func(other Check) bool { return other.Name == c.Name && other.Runner == c.Runner })
	return c.nature == direct && slices.ContainsFunc(x.checks[i+1:], func(later Check) bool { return later.Reported })
}

// complaintWindow is how much of an output with no report is searched for signs of trouble.
const complaintWindow = 16 << 10

var (
	complaint = pattern.Lazy(`(?im)^\W*(?:error|fatal|fail|panic|traceback|usage)|\w(?:Error|Exception):|: error|\bfailed\b|✗|❌|not found|no such file|output too large`)
	missing   = pattern.Lazy(`(?i)\bcd:.*(?:no such file|not a directory|can't cd)|command not found|: not found|is not recognized as|unrecognized (?:sub)?command|unrecognized arguments|` +
		`unknown (?:command|option|flag)|missing script|script not found|no rule to make target|no task .* found|no module named '?(?:pytest|mypy|ruff|flake8)|` +
		`file or directory not found|can't open file|flag provided but not defined|matched no packages|cannot find main module|go\.mod file not found|could not find .cargo\.toml`)
)

// neverStarted reports whether the shell or the runner refused the command itself.
func (x *exchange) neverStarted(c *Check, ended Outcome) bool {
	const shortest = 1000
	return (ended != OK || c.Command.Exit != shell.ExitSeen) && len(x.output) < shortest && missing().MatchString(x.output)
}

// wasCut reports whether a pipe dropped some of a command's output.
func wasCut(c shell.Command, output string) bool {
	const usualLines = 10
	return filtersLines(c) || slices.ContainsFunc(c.Pipe, func(stage shell.Command) bool {
		kept, err := strconv.Atoi(strings.TrimLeft(stage.Args[len(stage.Args)-1], "-n"))
		if err != nil {
			kept = usualLines
		}
		// A harness may trim the blank lines at either end.
		return stage.Is("head tail") && strings.Count(output, "\n")+3 >= kept
	})
}

func filtersLines(c shell.Command) bool {
	return slices.ContainsFunc(c.Pipe, func(stage shell.Command) bool { return stage.Is("grep egrep rg awk sed wc jq findstr") })
}

// hidesFailures reports whether a search of the output would have dropped a line that reports one.
func hidesFailures(c shell.Command) bool {
	return slices.ContainsFunc(c.Pipe, func(stage shell.Command) bool {
		// Cargo's "test result" lines tell of failures too.
		search := strings.ToLower(strings.Join(stage.Args, " "))
		return stage.Is("grep egrep rg") && !stage.Has("-v -vE") && !strings.Contains(search, "fail") && !strings.Contains(search, "test result")
	})
}
