// Package outcome decides how a tool call ended, whether it was a check, and
// what its error was. It is the one classifier for importers and projections.
// A false accusation costs more than a miss, so doubt never yields Failed.
package outcome

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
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

// Flag is a source's own verdict on a result.
type Flag uint8

// The flags.
const (
	NoFlag Flag = iota
	FlagOK
	FlagError
)

// Evidence is all that a source says about one result.
type Evidence struct {
	Call     Call
	Flag     Flag
	ExitCode *int64
	// Interrupted and Background come from a source's structured fields.
	Interrupted, Background bool
	Output                  string
}

const (
	// exitXargs is what xargs makes of its command's exit code 1.
	exitXargs = 123
	// exitInterrupted is a shell's exit code after Ctrl-C.
	exitInterrupted = 130
)

// Classify returns the outcome, and the exit code if the evidence has one. It
// trusts, in order: the flag, the exit code, structured fields, and the text.
func Classify(e Evidence) (Outcome, *int64) {
	if e.Flag == FlagError && e.ExitCode == nil {
		e.ExitCode, e.Output = cutExitCode(e.Output)
	}
	if e.Flag == NoFlag && e.ExitCode == nil && !e.Call.readsFile() {
		e.readStructured()
		e.readStatedExit()
	}
	return e.outcome(), e.ExitCode
}

// ClassifyReturned is Classify for a tool that its harness says returned normally,
// which is weaker than a flag. The response's own fields can overrule that, and so
// can a runner's summary, or a shell that knows no such command. Other text can't.
func ClassifyReturned(e Evidence, response rawjson.Value) (Outcome, *int64) {
	stated := Evidence{Output: string(response)}
	if response.Kind() == rawjson.Object {
		stated.readStructured()
	} else if stated.Call = e.Call; response.Kind() == rawjson.String {
		stated.Output = response.Text()
		stated.readStatedExit()
	}
	e.Flag, e.ExitCode = stated.Flag, stated.ExitCode
	if e.Flag == FlagError || e.ExitCode != nil {
		return Classify(e)
	}
	e.Flag = FlagOK
	result, commands := e.outcome(), e.Call.commands()
	first, _, _ := strings.Cut(e.Output, "\n")
	unknown := strings.Contains(first, "' is not recognized as") && strings.Contains(first, "name of a cmdlet") && !slices.ContainsFunc(commands, command.printsText)
	// A task runner may let one of its steps fail.
	direct := slices.DeleteFunc(checksIn(commands, e.Output), func(c Check) bool { return c.dialect == "" })
	if result == OK && e.Call.Shell && (unknown || summarize(direct, e.Output).failed) {
		return Failed, nil
	}
	return result, nil
}

func (e *Evidence) outcome() Outcome {
	failing := e.Flag == FlagError || e.Flag == NoFlag && e.ExitCode != nil && *e.ExitCode != 0
	unflagged := e.Flag == NoFlag && e.ExitCode == nil
	if failing || unflagged && !e.Call.readsFile() {
		if stopped, ok := e.stoppedByHarness(); ok {
			return stopped
		}
	}
	switch {
	case e.Interrupted && !timedOut(e.Output), failing && e.exitIs(exitInterrupted):
		return Interrupted
	case failing:
		return e.afterFailure()
	// Hermes gives 0 for the start alone.
	case e.Background, e.Call.Shell && e.Output == "Background process started":
		return Running
	case unflagged:
		return e.fromText()
	}
	return e.afterSuccess()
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

func timedOut(output string) bool { return strings.Contains(output, "Command timed out") }

// afterFailure excuses a command whose exit code 1 is an answer: no match, a
// difference, a false test.
func (e *Evidence) afterFailure() Outcome {
	commands := e.Call.commands()
	// In "grep -q x f && echo yes" the exit code can't be echo's.
	for n := len(commands); n > 1 && oneOf(commands[n-1].program(), "echo printf") && commands[n-2].exit == exitSeen; n-- {
		commands = commands[:n-1]
	}
	output := strings.TrimSpace(e.Output)
	silent := output == "" || output == "Error" || output == "No matches found"
	if len(commands) == 0 || !e.exitIs(1) && (!silent || e.ExitCode != nil && !e.exitIs(exitXargs)) {
		return Failed
	}
	if !commands[len(commands)-1].answersByExitCode() {
		// In "test -f x && cat x", silence suggests that the guard said no.
		if silent && slices.ContainsFunc(commands, func(c command) bool { return c.exit == exitSeen && c.answersByExitCode() }) {
			return Unknown
		}
		return Failed
	}
	if checks := checksIn(commands, output); len(checks) > 0 {
		// The 1 may be the check's or the search's. Only its summary can tell.
		return summarize(checks, output).outcome(Unknown)
	}
	if len(commands) > 1 && !silent && shellComplaint().MatchString(output) {
		return Failed
	}
	return OK
}

// shellComplaint shows that an earlier command of the line failed, as in "cd x && grep".
var shellComplaint = pattern.Lazy(`(?im)^(?:(?:error|fatal|traceback)\b|\S*(?:sh|\(eval\)|cd|cat|ls):.*(?:no such file|not found|denied|cannot))`)

// afterSuccess looks for a check whose failure the shell hid.
func (e *Evidence) afterSuccess() Outcome {
	checks := checksIn(e.Call.commands(), e.Output)
	checks = slices.DeleteFunc(checks, func(c Check) bool { return c.exit == exitSeen })
	otherwise := OK
	if slices.ContainsFunc(checks, func(c Check) bool { return c.exit == exitLater }) {
		otherwise = Running
	}
	return summarize(checks, e.Output).outcome(otherwise)
}

func (e *Evidence) fromText() Outcome {
	commands := e.Call.commands()
	output := strings.TrimSpace(e.Output)
	opensWithError := errorOpening().MatchString(output[:min(len(output), 200)])
	if checks := checksIn(commands, output); len(checks) > 0 {
		otherwise := Unknown
		if opensWithError {
			otherwise = Failed
		}
		return summarize(checks, output).outcome(otherwise)
	}
	switch {
	case output == "":
		return Unknown
	case !opensWithError:
		return OK
	case e.Call.readsFile() || slices.ContainsFunc(commands, command.printsText):
		return Unknown // The words may be the file's.
	}
	return Failed
}
