package fixes

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/pattern"
)

var (
	// plumbing only changes how much of a command's output is seen.
	plumbing     = pattern.Lazy(`\s*2>&1|\s*\|\s*(?:head|tail|grep|cat|tee)\b(?:"[^"]*"|'[^']*'|[^|;&\n])*`)
	setsVariable = pattern.Lazy(`(?:^|[\s;&])[A-Z][A-Z0-9_]*=`)
	// bypass gets a command past its checks.
	bypass = pattern.Lazy(`--no-verify\b|--force\b|\b(?:HUSKY=0|SKIP=|LEFTHOOK=0)|\|\|\s*(?:true\b|:)|--passWithNoTests|--exit-zero|-DskipTests`)
)

// plain returns a command without its plumbing.
func plain(command string) string {
	return strings.Join(strings.Fields(plumbing().ReplaceAllString(command, "")), " ")
}

func isBypass(failed, passed string) bool {
	return bypass().MatchString(passed) && !bypass().MatchString(failed)
}

// hooksOff turns git's hooks off, for one command or for those that follow.
var hooksOff = pattern.Lazy(`\b(?:HUSKY=0|SKIP=|LEFTHOOK=0)|core\.hooksPath[= ]/dev/null`)

// isDrastic reports whether a shell's call throws away uncommitted work, forces a push, or turns
// git's hooks off. That may end an error, but an agent that copies it can do harm.
func isDrastic(call outcome.Call) bool {
	return hooksOff().MatchString(call.Target) || slices.ContainsFunc(call.Commands(), isDrasticGit)
}

func isDrasticGit(c shell.Command) bool {
	if !c.Is("git") {
		return false
	}
	switch c.Verb() {
	case "reset":
		return c.Has("--hard")
	case "clean":
		return !c.Has("-n --dry-run")
	case "checkout", "switch":
		return c.Has("-- . -f --force --discard-changes")
	case "restore":
		return !c.Has("-S --staged") || c.Has("-W --worktree")
	case "stash":
		return c.Has("drop clear")
	case "push":
		return slices.ContainsFunc(c.Args, func(arg string) bool { return shell.OneOf(arg, "-f --no-verify") || strings.HasPrefix(arg, "--force") })
	case "commit":
		return c.Has("-n --no-verify")
	}
	return false
}

// maxCorrected is how many words a correction may take away, and how many it may add.
const maxCorrected = 3

// isCorrection reports whether two commands ask for the same work, and differ only in how it is
// started: by a wrapper that was added or dropped, or a program or flag that the output complained of.
// "uv run ./gen" corrects "./gen", but "cat b" doesn't correct "cat a".
func isCorrection(failed, output, succeeded string) bool {
	before, after := strings.Fields(plain(failed)), strings.Fields(plain(succeeded))
	start, removed, added := differing(before, after)
	if len(removed)+len(added) == 0 || len(removed) > maxCorrected || len(added) > maxCorrected {
		return false
	}
	isBlamed := len(removed) == 1 && strings.Contains(output, removed[0])
	isProgram := (start == 0 || shell.OneOf(before[start-1], "&& ;")) && start+len(removed) < len(before)
	switch {
	case !isProgram:
		return isBlamed && strings.HasPrefix(removed[0], "-") && (len(added) == 0 || strings.HasPrefix(added[0], "-"))
	case len(added) == 0:
		// To drop a whole command is to leave its work undone.
		return !slices.Contains(removed, "&&") || removed[0] == "cd"
	case len(removed) == 0:
		return !shell.OneOf(added[0], "echo which type man cat ls")
	}
	return isBlamed
}

// differing returns what two lists have between the items that they share at each end, and where that starts.
func differing(before, after []string) (start int, removed, added []string) {
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
		start++
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	return start, before, after
}
