package outcome

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/text/pattern"
)

// Judged is how one check of a call ended, which may not be how the call did.
type Judged struct {
	Check
	Outcome Outcome
	// Summary is the runner's own summary line, or "".
	Summary string
	// NotRun says that an earlier command of the line kept it from starting.
	NotRun bool
	// Shows has the other sorts that its passing shows to pass, and MayHide says
	// that it is a script or a task that could have run any.
	Shows   []Sort
	MayHide bool
}

var (
	cdFailed   = pattern.Lazy(`(?i)\bcd:.*(?:no such file|not a directory|can't cd)`)
	ranNothing = pattern.Lazy(`^no tests ran|^\d+ (?:deselected|skipped|warnings?)(?:, \d+ warnings?)? in `)
)

// Judge returns each check of a call that ended so, the most telling first. In "pytest
// && git commit" the tests may pass and the call fail, and in "pytest > log; ls" the
// call says nothing of them.
func Judge(call Call, ended Outcome, output string) (checks []Judged) {
	commands := call.commands()
	var (
		blamed bool
		// suspects are those that only the call's failure speaks against.
		suspects []int
	)
	for i, c := range checksIn(commands, output) {
		v := summarize([]Check{c}, output)
		passed := v.line != "" && !v.failed && !ranNothing().MatchString(v.line)
		j := Judged{Check: c, Outcome: ended, Summary: v.line, Shows: c.implies(v), MayHide: c.isOpaque()}
		switch last := commands[len(commands)-1]; {
		case ended == OK && v.failed && (c.exit != exitSeen || c.dialect != ""):
			j.Outcome = Failed
		case ended == Failed && c.exit != exitSeen && last.answersByExitCode() && strings.TrimSpace(output) == "":
			j.Outcome = Unknown // The exit code may be that of a search which found nothing.
		case ended == OK && c.exit != exitSeen && !passed && (c.muted || v.line != ""):
			j.Outcome = Unknown
		case ended != Failed:
		case v.failed:
			blamed = true
		case passed && last.check(output).Runner != c.Runner && c.dialect != "":
			j.Outcome = OK
		case passed && c.dialect != "":
			j.Outcome = Unknown // It failed for a reason of its own, such as too little coverage.
		case v.line == "" && len(commands) > 1 && cdFailed().MatchString(output[:min(len(output), 400)]):
			j.Outcome, j.NotRun = Unknown, true
		default:
			suspects = append(suspects, i)
		}
		checks = append(checks, j)
	}
	if blamed || slices.ContainsFunc(suspects, func(i int) bool { return checks[i].Runner != checks[suspects[0]].Runner }) {
		for _, i := range suspects {
			checks[i].Outcome = Unknown
		}
	}
	slices.SortStableFunc(checks, func(a, b Judged) int { return int(b.Sort) - int(a.Sort) })
	if worst := []Outcome{Failed, Unknown, OK}; ended == Failed {
		slices.SortStableFunc(checks, func(a, b Judged) int { return slices.Index(worst, a.Outcome) - slices.Index(worst, b.Outcome) })
	}
	return checks
}

// implies returns the sorts that must be sound for the check to pass, and those
// whose own summaries it printed.
func (c Check) implies(v verdict) (sorts []Sort) {
	program, _, _ := strings.Cut(c.Runner, " ")
	if oneOf(program, "go gotestsum cargo mvn mvnw gradle gradlew dotnet swift sbt zig bazel stack cabal javac rustc tsc tsgo vue-tsc") {
		sorts = append(sorts, Build, Types)
	}
	if c.dialect == "" {
		sorts = append(sorts, v.sorts...)
	}
	return sorts
}

// isOpaque reports whether the check is a CI job, or a task or a script with a name
// such as "check" or "verify", which doesn't say what it runs.
func (c Check) isOpaque() bool {
	program, _, _ := strings.Cut(c.Runner, " ")
	if oneOf(program, "act tox nox pre-commit prek") {
		return true
	}
	isScript := strings.Contains(program, ".") && c.dialect == ""
	named := slices.ContainsFunc(splitWords(c.Runner), func(word string) bool { return oneOf(word, "test tests t e2e") })
	return c.Sort == Tests && !named && (isScript || oneOf(program, taskRunners))
}

var failureCount = pattern.Lazy(`(?i)\b(\d+) (?:failed|failing|failures?|errors?|problems?|issues?|diagnostics?)\b`)

// Failures returns how many failures a runner's summary counts, or 0.
func Failures(summary string) (total int) {
	for _, match := range failureCount().FindAllStringSubmatch(summary, 4) {
		n, _ := strconv.Atoi(match[1])
		total += n
	}
	return total
}
