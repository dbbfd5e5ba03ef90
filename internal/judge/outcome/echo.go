package outcome

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/pattern"
)

// Task runners and hooks print each command before they run it, as in "$ tsc --noEmit".
// That shows a check which passes in silence, and the arguments that a task gives its runner.

const (
	// echoWindow is read at each end of a long output.
	echoWindow = 32 << 10
	maxEchoes  = 16
	maxEcho    = 400
)

// echoPrefix is what may stand before the prompt: a task's name, or a package's.
var echoPrefix = pattern.Lazy(`^(?:\[[\w:./ -]+\] |\S+(?: [\w:-]+)?: ?|\S+ [\w:-]+)?$`)

// echoedIn returns the checks among the commands that an output shows.
func echoedIn(output string) (checks []Check) {
	if len(output) > 2*echoWindow {
		output = output[:echoWindow] + "\n" + output[len(output)-echoWindow:]
	}
	for line := range strings.Lines(output) {
		i := strings.Index(line, "$ ")
		if strings.HasPrefix(line, "> ") || strings.HasPrefix(line, "+ ") {
			i = 0
		}
		if i < 0 || len(line) > maxEcho || i > 0 && !echoPrefix().MatchString(line[:i]) {
			continue
		}
		for _, command := range shell.Commands(strings.TrimSpace(line[i+2:])) {
			c := named(command)
			isNew := !slices.ContainsFunc(checks, func(other Check) bool { return slices.Equal(other.Command.Args, c.Command.Args) })
			if c.Sort != 0 && c.nature == direct && isNew && len(checks) < maxEchoes {
				checks = append(checks, c)
			}
		}
	}
	return checks
}

// withEchoed adds to a command's checks those that its tasks have echoed. origin is the
// command that may have run them.
func withEchoed(checks []Check, origin shell.Command, output string) []Check {
	hasTask := slices.ContainsFunc(checks, func(c Check) bool { return c.nature != direct })
	if origin.Args == nil || !hasTask && slices.ContainsFunc(checks, func(c Check) bool { return slices.Equal(c.Command.Args, origin.Args) }) {
		return checks
	}
	refined := make([]bool, len(checks))
	for _, echoed := range echoedIn(output) {
		// The echo has the runner's arguments, but its exit code and output are the task's.
		args, outer := echoed.Command.Args, origin
		i := slices.IndexFunc(checks[:len(refined)], func(c Check) bool { return c.nature != direct && c.Sort == echoed.Sort })
		if i >= 0 {
			outer = checks[i].Command
		}
		exit := max(outer.Exit, echoed.Command.Exit)
		echoed.Command, echoed.Name, echoed.nature = outer, "", task
		echoed.Asked, echoed.Command.Exit = args, exit
		if i >= 0 && !refined[i] {
			echoed.Name, refined[i] = checks[i].Name, true
			checks[i] = echoed
		} else {
			checks = append(checks, echoed)
		}
	}
	return checks
}
