// Package outcome decides how a tool call ended, whether it was a check, and
// what its error was. It is the one judge, and runs when the record is read.
// A false accusation costs more than a miss, so doubt never yields Failed.
package outcome

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/pattern"
)

// Outcome is how a call ended. Only Failed counts against an agent.
type Outcome string

// The outcomes.
const (
	OK          Outcome = "ok"
	Failed      Outcome = "failed"
	Rejected    Outcome = "rejected" // the user or a permission rule said no
	Interrupted Outcome = "interrupted"
	Running     Outcome = "running"
	Unknown     Outcome = "unknown"
)

// Names lists the outcomes.
func Names() []string {
	return []string{string(OK), string(Failed), string(Rejected), string(Interrupted), string(Running), string(Unknown)}
}

const (
	// exitXargs is what xargs makes of its command's exit code 1.
	exitXargs = 123
	// exitInterrupted is a shell's exit code after Ctrl-C.
	exitInterrupted = 130
)

// Classify returns the outcome, and the exit code if the evidence has one. It trusts, in
// order: a check's own report of failures, the flag, the exit code, structured fields,
// and the text.
func Classify(e Evidence) (Outcome, *int64) {
	j := newJudging(e)
	return j.outcome(), j.ExitCode
}

// judging is evidence with the checks in it, which are looked for at most once.
type judging struct {
	Evidence
	exchange
}

func newJudging(e Evidence) *judging {
	e.readOutput()
	return &judging{e, exchange{call: e.Call, output: e.Output}}
}

// readOutput fills in what the harness wrote into the output, rather than beside it.
func (e *Evidence) readOutput() {
	returned := e.Flag == FlagReturned
	if returned {
		e.Flag = NoFlag
	}
	if e.Flag == NoFlag && !e.Call.readsFile() {
		if e.ExitCode == nil {
			e.readStructured()
		}
		e.readStatedExit()
	}
	if e.Flag == FlagError || e.ExitCode != nil {
		if code, rest := cutExitCode(e.Output); code != nil && (e.ExitCode == nil || e.exitIs(*code)) {
			e.ExitCode, e.Output = code, rest
		}
	}
	if returned && e.Flag == NoFlag && e.ExitCode == nil {
		e.Flag = FlagOK
	}
}

func (e *judging) outcome() Outcome {
	if e.Stop == StopDenied {
		return Rejected
	}
	failing := e.Flag == FlagError || e.Flag == NoFlag && e.ExitCode != nil && *e.ExitCode != 0
	unflagged := e.Flag == NoFlag && e.ExitCode == nil
	if failing || unflagged && !e.Call.readsFile() {
		if stopped, ok := e.stoppedByHarness(); ok {
			return stopped
		}
	}
	switch {
	case e.Stop == StopInterrupted && timedOut(e.Output):
		return Failed
	case e.Stop == StopInterrupted, failing && e.exitIs(exitInterrupted):
		return Interrupted
	case failing:
		return e.afterFailure()
	case e.Stop == StopBackground, e.Call.Shell && saysBackground(e.Output):
		return Running
	case unflagged:
		return e.fromText()
	}
	return e.afterSuccess()
}

// saysBackground knows how Hermes and Claude Code report that a command has only been started.
func saysBackground(output string) bool {
	return output == "Background process started" || strings.HasPrefix(output, "Command running in background with ID")
}

func (e *Evidence) exitIs(code int64) bool { return e.ExitCode != nil && *e.ExitCode == code }

// cutExitCode takes off the "Exit code N" line with which Claude Code starts a failure.
func cutExitCode(output string) (*int64, string) {
	first, rest, _ := strings.Cut(strings.TrimPrefix(output, "Error: "), "\n")
	if digits, ok := strings.CutPrefix(strings.TrimSpace(first), "Exit code "); ok {
		if code, err := strconv.ParseInt(digits, 10, 64); err == nil {
			return &code, rest
		}
	}
	return nil, output
}

// These match a harness's own words at the very start of a result, so that a
// program which merely prints "permission denied" has still failed.
var (
	rejection = pattern.Lazy(`^(?i:` + strings.Join([]string{
		`the user (?:doesn't|does not) want to`,
		`(?:the )?user (?:has )?(?:rejected|denied|declined|chose not)`,
		`(?:the )?tool (?:use|call) was (?:rejected|denied)`,
		`(?:exec command|patch) rejected by user`,
		`claude requested permissions? to`,
		`permission (?:to use|to read|to edit|for this) (?s:.*)(?:been|was) (?:auto-)?denied`,
		`permission denied by (?:the )?(?:user|hook|policy)`,
		`this (?:bash )?command (?:requires|contains|uses|changes) (?s:.*)approval`,
		`(?:contains|command contains) [^\n]*(?:substitution|expansion|approval)`,
		`pretooluse:\S+ [^\n]*(?:hook|denied|blocked)`,
		`hook pretooluse:\S+ denied`,
		`file is in a directory that is denied by your permission settings`,
		`blocked(?: \(hardline\)|: (?:user denied|command flagged as dangerous|approval required|failed to send approval))`,
	}, "|") + `)`)
	interruption = pattern.Lazy(`^(?i:` + strings.Join([]string{
		`\[request interrupted by user`,
		`(?:interrupted|aborted|cancell?ed) by (?:the )?user`,
		`(?:tool execution|command) was (?:interrupted|cancell?ed|aborted)`,
		`sibling tool call errored`,
		`cancelled: parallel tool call`,
		`\[?operation cancell?ed`,
	}, "|") + `)`)
	errorOpening = pattern.Lazy(`^(?:(?i:error|fatal)\b[^\n:]{0,60}: |Traceback \(most recent call last\):|<tool_use_error>|\w+(?:Error|Exception): |ERROR:\n|Your proposed edit has introduced new syntax error)`)
)

// harnessWindow is how much of a result can be a harness's refusal, which may
// quote the whole command before it says "denied".
const harnessWindow = 16 << 10

func (e *Evidence) stoppedByHarness() (Outcome, bool) {
	text := strings.TrimSpace(e.Output[:min(len(e.Output), harnessWindow)])
	text = strings.TrimPrefix(strings.TrimPrefix(text, "<tool_use_error>"), "Error: ")
	switch {
	case interruption().MatchString(text):
		return Interrupted, true
	// Hermes gives -1 for a command that it didn't start.
	case (e.ExitCode == nil || e.exitIs(-1)) && (rejection().MatchString(text) || saysBlocked(text)):
		return Rejected, true
	}
	return "", false
}

// saysBlocked knows the refusals that may come anywhere in the first line.
func saysBlocked(text string) bool {
	if strings.HasPrefix(text, `{"`) || strings.HasPrefix(text, `[{`) {
		return false // Data may quote those words.
	}
	first, _, _ := strings.Cut(text, "\n")
	first = strings.ToLower(first)
	return slices.ContainsFunc([]string{" was blocked. for security", "operation blocked by hook", "operation stopped by hook"},
		func(words string) bool { return strings.Contains(first, words) })
}

func timedOut(output string) bool {
	return strings.Contains(output, "Command timed out") || strings.Contains(output, "exceeding timeout") || strings.Contains(output, "exceeded the timeout")
}

// afterFailure excuses a command whose exit code 1 is an answer: no match, a
// difference, a false test.
func (e *judging) afterFailure() Outcome {
	commands := e.Call.Commands()
	// In "grep -q x f && echo yes" the exit code can't be echo's.
	for n := len(commands); n > 1 && shell.OneOf(commands[n-1].Program(), "echo printf") && commands[n-2].Exit == shell.ExitSeen; n-- {
		commands = commands[:n-1]
	}
	output := strings.TrimSpace(e.Output)
	silent := output == "" || output == "Error" || output == "No matches found"
	if len(commands) == 0 || !e.exitIs(1) && (!silent || e.ExitCode != nil && !e.exitIs(exitXargs)) {
		return Failed
	}
	if !answersByExitCode(commands[len(commands)-1]) {
		// In "test -f x && cat x", silence suggests that the guard said no.
		if silent && slices.ContainsFunc(commands, func(c shell.Command) bool { return c.Exit == shell.ExitSeen && answersByExitCode(c) }) {
			return Unknown
		}
		return Failed
	}
	if len(e.find()) > 0 {
		// The 1 may be the check's or the search's. Only its report can tell.
		return e.reported(Unknown, anyCheck)
	}
	if len(commands) > 1 && !silent && shellComplaint().MatchString(output) {
		return Failed
	}
	return OK
}

// shellComplaint shows that an earlier command of the line failed, as in "cd x && grep".
var shellComplaint = pattern.Lazy(`(?im)^(?:(?:error|fatal|traceback)\b|\S*(?:sh|\(eval\)|cd|cat|ls):.*(?:no such file|not found|denied|cannot))`)

// afterSuccess looks for a failure that the flag or the exit code doesn't show.
func (e *judging) afterSuccess() Outcome {
	commands := e.Call.Commands()
	if e.Call.Shell && isUnknownCmdlet(e.Output) && !slices.ContainsFunc(commands, printsText) {
		return Failed
	}
	if !e.Call.Shell {
		return OK
	}
	hidden := func(c Check) bool { return c.Command.Exit != shell.ExitSeen }
	otherwise := OK
	if slices.ContainsFunc(e.find(), func(c Check) bool { return c.Command.Exit == shell.ExitLater }) {
		otherwise = Running
	} else if e.taskFailed && slices.ContainsFunc(e.find(), hidden) {
		return Failed
	}
	// A task or a commit that succeeds may have let one of its checks fail.
	return e.reported(otherwise, func(c Check) bool { return c.nature == direct || hidden(c) })
}

// isUnknownCmdlet knows PowerShell's complaint, after which it still exits with 0.
func isUnknownCmdlet(output string) bool {
	first, _, _ := strings.Cut(output, "\n")
	return strings.Contains(first, "' is not recognized as") && strings.Contains(first, "name of a cmdlet")
}

func (e *judging) fromText() Outcome {
	commands := e.Call.Commands()
	output := strings.TrimSpace(e.Output)
	opensWithError := errorOpening().MatchString(output[:min(len(output), 200)])
	if len(e.find()) > 0 {
		otherwise := Unknown
		if opensWithError || e.taskFailed {
			otherwise = Failed
		}
		return e.reported(otherwise, anyCheck)
	}
	switch {
	case output == "":
		return Unknown
	case !opensWithError:
		return OK
	case e.Call.readsFile() || slices.ContainsFunc(commands, printsText):
		return Unknown // The words may be the file's.
	}
	return Failed
}
