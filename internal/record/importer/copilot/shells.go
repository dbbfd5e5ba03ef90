package copilot

// Copilot calls a command a success whatever its exit code, and also when it has only stopped
// waiting for it. Such a command stays unanswered until a poll or a notification tells its end.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// These bound what is remembered of running commands.
const (
	maxShells      = 32
	maxShellOutput = 8 << 10
)

// shellPolls lists the tools that show more of a running command's output.
var shellPolls = []string{"read_bash", "write_bash", "read_powershell", "write_powershell"}

// shell is a command that is still running.
type shell struct {
	ID, Session string
	Call        format.Call
	// ResultID is the id that its result will have, and Output the end of what it has printed.
	ResultID, Output string
	// ExitCode is set by a notification, after which the agent may still ask for the output.
	ExitCode *int64
}

var (
	exitLine    = pattern.Lazy(`^<(?:exited|.*\bcompleted|.*\bexited) with exit code (-?\d+)>$`)
	runningLine = pattern.Lazy(`^<command (?:started in |with .* is still running)`)
	shellName   = pattern.Lazy(`\b(?:shellId|sessionId|id): ([\w.-]*\w)`)
)

// status is what the last line of a shell's output says.
type status struct {
	printed, shell string
	exitCode       *int64
	running        bool
}

func readStatus(rec *record, content rawjson.Value) status {
	output := content.Text()
	start := strings.LastIndexByte(strings.TrimRight(output, "\n"), '\n') + 1
	last := strings.TrimSpace(output[start:])
	s := status{printed: output, running: runningLine().MatchString(last)}
	exit := exitLine().FindStringSubmatch(last)
	if exit != nil {
		s.exitCode = format.ExitCode(rawjson.Value(exit[1]))
	}
	if exit != nil || s.running {
		s.printed = output[:start]
		name := shellName().FindStringSubmatch(last)
		if name != nil {
			s.shell = name[1]
		}
	}
	s.exitCode = cmp.Or(format.ExitCode(rec.data.Get("shellExecution").Get("exitCode")), s.exitCode)
	return s
}

func (r *reader) commandResult(rec *record, call format.Call, result format.Result) {
	s := readStatus(rec, result.Content)
	if s.running && s.exitCode == nil {
		r.other(rec)
		running := shell{ID: s.shell, Session: r.Session, Call: call, ResultID: rec.id + ".end", Output: outputTail(s.printed)}
		r.Calls.Shells = format.AppendLatest(r.Calls.Shells, running, maxShells)
		return
	}
	result.ExitCode = s.exitCode
	if result.Content.Kind() == rawjson.String {
		result.Content = rawjson.Quote(s.printed)
	}
	if result.Flag == outcome.FlagOK {
		result.Flag = outcome.FlagReturned
	}
	// VS Code logs neither output nor exit code, so its flag says nothing of the command.
	if result.Flag == outcome.FlagReturned && !result.Content.Given() && s.exitCode == nil {
		result.Flag = outcome.NoFlag
	}
	r.Result(rec.id, call, result)
}

func (r *reader) pollResult(rec *record, poll format.Call, result format.Result) {
	s := readStatus(rec, result.Content)
	i := r.findShell(s.shell)
	if i >= 0 && (s.running || s.exitCode != nil) {
		running := &r.Calls.Shells[i]
		// A poll may repeat the output from its start.
		if !strings.Contains(s.printed, running.Output) {
			s.printed = running.Output + s.printed
		}
		running.Output = outputTail(s.printed)
		if s.exitCode != nil {
			running.Output, running.ExitCode = s.printed, s.exitCode
			r.endShell(*running)
			r.Calls.Shells = slices.Delete(r.Calls.Shells, i, i+1)
		}
	}
	r.Result(rec.id, poll, result)
}

// findShell returns the position of the latest command in a shell, or -1. Older releases
// don't name the shell that has exited, which is plain if there is only one.
func (r *reader) findShell(id string) int {
	for i, s := range slices.Backward(r.Calls.Shells) {
		if s.ID == id || id == "" && len(r.Calls.Shells) == 1 {
			return i
		}
	}
	return -1
}

func (r *reader) noteShellEnd(rec *record) {
	about := rec.data.Get("kind")
	i := r.findShell(about.Get("shellId").Display())
	if i >= 0 && about.Get("type").Text() == "shell_completed" {
		r.Calls.Shells[i].ExitCode = format.ExitCode(about.Get("exitCode"))
	}
}

// endUnreadShells answers the commands that have ended, and whose output the agent didn't ask for.
func (r *reader) endUnreadShells() {
	r.Calls.Shells = slices.DeleteFunc(r.Calls.Shells, func(s shell) bool {
		ended := s.ExitCode != nil && s.Session == r.Session
		if ended {
			r.endShell(s)
		}
		return ended
	})
}

func (r *reader) endShell(s shell) {
	polling := r.Session
	r.Session = s.Session
	r.Result(s.ResultID, s.Call, format.Result{Content: rawjson.Quote(s.Output), Flag: outcome.FlagReturned, ExitCode: s.ExitCode})
	r.Session = polling
}

func outputTail(output string) string {
	return strings.ToValidUTF8(output[max(len(output)-maxShellOutput, 0):], "")
}
