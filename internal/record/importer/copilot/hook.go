package copilot

import (
	"slices"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// HookResult reads what a hook is told of a call's end by the rules for a log, so that the
// two agree. resultType is "success", "failure", one of the errorStops, or "".
func HookResult(call outcome.Call, resultType string, content rawjson.Value) format.Result {
	result := format.Result{Content: content, Stop: errorStops[resultType]}
	switch resultType {
	case "":
	case "success":
		result.Flag = outcome.FlagOK
	default:
		result.Flag = outcome.FlagError
	}
	if !call.Shell || slices.Contains(shellPolls, call.Tool) {
		return result
	}
	s := readStatus(&record{}, content)
	result.Content, result.ExitCode = rawjson.Quote(s.printed), s.exitCode
	if s.running {
		result.Stop = outcome.StopBackground
	}
	// Copilot calls a command a success whatever its exit code.
	if result.Flag == outcome.FlagOK {
		result.Flag = outcome.NoFlag
	}
	return result
}
