package otlp

import (
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// openCall is a call that has been added, with what its result needs.
type openCall struct {
	format.Call
	// Place starts the ids of the call's event and of its result's.
	Place, Session string
	Line           int
}

// isCounter knows the ids of gateways that number each response's calls afresh, such as call_0.
var isCounter = pattern.Lazy(`^(?:(?:call|toolu|tool)_|(?:functions\.)?\w+:)?\d{1,2}$`)

// sharedPlace returns the place of a call that both a span and a log record may tell of,
// which comes from the call's id if there is one.
func sharedPlace(rec *record, session, callID string) string {
	if callID == "" || isCounter().MatchString(callID) {
		return rec.id
	}
	return format.Digest(session) + ":" + callID
}

func (r *reader) call(rec *record, place, callID, tool string, input rawjson.Value) openCall {
	r.Time = rec.began()
	return openCall{r.Call(place+":call", callID, tool, input), place, r.Session, r.Line}
}

// end adds a call's result, which need not be of the record that is being read.
func (r *reader) end(call openCall, at time.Time, result format.Result) {
	w := format.Writer{Sink: r.Sink, Session: call.Session, Time: at, Line: call.Line, Err: r.Err}
	w.Result(call.Place+":result", call.Call, result)
	r.Err = w.Err
}

// isShell reports whether a call ran a command, even if the command was not recorded.
func isShell(call openCall) bool {
	return call.Acts.Shell || outcome.Describe(call.Tool, rawjson.Value(`""`)).Shell
}

// withoutBlindSuccess takes the success out of a result whose output is missing or cut short,
// if it proves nothing: "make | tail" succeeds whatever make does, and without the output
// that looks like a build that passed in silence. What the source said goes to the details.
func withoutBlindSuccess(call openCall, result format.Result, lacksOutput bool) format.Result {
	exitedWell := result.ExitCode != nil && *result.ExitCode == 0
	isSuccess := result.Flag != outcome.FlagError && (exitedWell || result.ExitCode == nil && result.Flag != outcome.NoFlag)
	if !lacksOutput || !isSuccess || !call.Acts.Shell {
		return result
	}
	isHidden := func(c outcome.Check) bool { return c.Command.Exit != shell.ExitSeen }
	if slices.ContainsFunc(outcome.Checks(call.Acts, outcome.OK, ""), isHidden) {
		result.Flag, result.ExitCode, result.Details = outcome.NoFlag, nil, rawjson.Value(`{"succeeded_without_output":true}`)
	}
	return result
}

// ending is how a record says that some work ended.
type ending struct {
	At      time.Time    `json:",omitzero"`
	Failed  bool         `json:",omitempty"`
	Stop    outcome.Stop `json:",omitempty"`
	Problem string       `json:",omitempty"`
	// IsStage says that the span is a stage of its parent's own work, not something that it used.
	IsStage bool `json:",omitempty"`
}

// stopsByError has the types of error that are no fault of the call, in lower case.
var stopsByError = map[string]outcome.Stop{
	"denied": outcome.StopDenied, "rejected": outcome.StopDenied, "permission_denied_by_user": outcome.StopDenied, "policy_violation": outcome.StopDenied,
	"aborterror": outcome.StopInterrupted, "cancelled": outcome.StopInterrupted, "canceled": outcome.StopInterrupted,
	"cancellederror": outcome.StopInterrupted, "interrupted": outcome.StopInterrupted, "keyboardinterrupt": outcome.StopInterrupted,
}

func endingOf(rec *record) ending {
	const longestProblem = 16 << 10
	e := ending{At: rec.ended(), Failed: rec.failed()}
	if e.Failed {
		problem := rec.problem()
		e.Problem = strings.ToValidUTF8(problem[:min(len(problem), longestProblem)], "")
		e.Stop = stopsByError[strings.ToLower(rec.attributes.text("error_class", "error_type", "error.type"))]
	}
	if rec.attributes.text("decision", "decision_type") == "reject" {
		e.Stop = outcome.StopDenied
	}
	return e
}

func (e ending) isBad() bool { return e.Failed || e.Stop != "" }

// applyTo puts a failure or a stop into a result.
func (e ending) applyTo(result *format.Result) {
	if e.Stop != "" {
		result.Stop = e.Stop
	}
	if !e.Failed {
		return
	}
	result.Flag = outcome.FlagError
	if result.Content.Display() == "" {
		result.Content = rawjson.Quote(e.Problem)
	}
}

// noteChild keeps the ending of a span's last stage, or else of its last child. An earlier
// failure may have been tried again.
func (n *node) noteChild(child *record) {
	e := endingOf(child)
	switch {
	case strings.HasSuffix(child.name, ".blocked_on_user") && e.Stop == "":
		return // Leave to run says nothing of how the run went.
	case strings.HasSuffix(child.name, ".blocked_on_user"), strings.HasSuffix(child.name, ".execution"):
		e.IsStage = true
	case child.isTool():
		e = ending{At: e.At} // Its failure counts as its own.
	}
	if e.IsStage && !n.Child.IsStage || e.IsStage == n.Child.IsStage && !e.At.Before(n.Child.At) {
		n.Child = e
	}
}
