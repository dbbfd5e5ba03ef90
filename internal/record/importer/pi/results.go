package pi

import (
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// lastLineStops has the words that open the last line of an error, if the call was stopped.
var lastLineStops = outcome.Openings{
	"Command aborted":                    outcome.StopInterrupted,
	"Operation aborted":                  outcome.StopInterrupted,
	"Skipped due to queued user message": outcome.StopInterrupted,
	"[openclaw] missing tool result":     outcome.StopInterrupted,
	"Tool execution was blocked":         outcome.StopDenied,
	"Blocked by user":                    outcome.StopDenied,
}

// statusStops has the stop that each details.status of OpenClaw's tools means.
var statusStops = map[string]outcome.Stop{
	"running": outcome.StopBackground, "approval-pending": outcome.StopBackground, "blocked": outcome.StopDenied, "forbidden": outcome.StopDenied,
}

var (
	exitLine = pattern.Lazy(`^\(?Command exited with code (-?\d+)\)?$`)
	// A read that stops early ends with one of these.
	showingLine   = pattern.Lazy(`^\[Showing lines \d+-(\d+) of (\d+)`)
	remainingLine = pattern.Lazy(`^[\[(](\d+) more lines .*offset=(\d+)`)
)

func (r *reader) result(id string, m rawjson.Fields) {
	given, tool := m.Get("toolCallId").Display(), m.Get("toolName").Text()
	call, found := r.Pending.Take(given, tool)
	if !found {
		call = format.Call{ID: r.Pending.Name(given, id), Tool: tool}
	}
	result := evidence(m, call.Acts)
	if call.Acts.File == outcome.ReadsFile && result.Flag == outcome.FlagOK {
		result.File = linesShown(result.Content, max(r.Ranges[call.ID], 1))
	}
	delete(r.Ranges, call.ID)
	r.Result(id, call, result)
	r.usage(id, m.Get("usage"), "")
}

func evidence(m rawjson.Fields, call outcome.Call) format.Result {
	details := m.Get("details")
	status := details.Get("status").Text()
	result := format.Result{Content: m.Get("content"), Details: withoutCopies(details)}
	switch {
	case m.Get("isError").True(), status == "error", status == "failed" && call.Shell:
		result.Flag = outcome.FlagError
	case m.Get("isError").Given():
		result.Flag = outcome.FlagOK
	}
	// Other tools, such as OpenClaw's process, report on a command that they didn't run.
	if call.Shell {
		result.ExitCode = format.ExitCode(details.Get("exitCode"))
	}
	if call.Shell || statusStops[status] == outcome.StopDenied {
		result.Stop = statusStops[status]
	}
	// OpenClaw leaves isError false when a command fails.
	if result.Flag == outcome.FlagOK && result.ExitCode != nil {
		result.Flag = outcome.FlagReturned
	}
	if result.Flag == outcome.FlagError || result.ExitCode != nil {
		readLastLine(&result)
	}
	return result
}

// withoutCopies returns the details that don't repeat the output, or nil.
func withoutCopies(details rawjson.Value) rawjson.Value {
	var kept rawjson.Builder
	for key, value := range details.Members() {
		if string(key) != "aggregated" && string(key) != "truncation" {
			kept = kept.Raw(string(key), value)
		}
	}
	if kept == nil {
		return nil
	}
	return kept.Done()
}

// readLastLine takes what Pi has added to the end of a failure's output.
func readLastLine(result *format.Result) {
	text, attached := format.SplitContent(result.Content)
	output := text.Text()
	start := strings.LastIndexByte(output, '\n') + 1
	if stop, isStopped := lastLineStops.Stop(output[start:]); isStopped {
		result.Stop = stop
	}
	match := exitLine().FindStringSubmatch(output[start:])
	if match == nil || attached != nil {
		return
	}
	result.ExitCode = format.ExitCode(rawjson.Value(match[1]))
	printed := strings.TrimRight(output[:start], "\n")
	if printed == "(no output)" {
		printed = ""
	}
	result.Content = rawjson.Quote(printed)
}

// linesShown returns the range of a read that began at first. Its end is known if Pi says it.
func linesShown(content rawjson.Value, first int64) format.File {
	const longestNotice = 200
	text, attached := format.SplitContent(content)
	if attached != nil {
		return format.File{}
	}
	// The notice needs no escapes, so a long file needn't be decoded.
	lines := strings.Split(string(text[max(len(text)-longestNotice, 0):]), `\n`)
	notice := lines[len(lines)-1]
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 64)
		return n
	}
	file := format.File{FirstLine: first}
	showing, remaining := showingLine().FindStringSubmatch(notice), remainingLine().FindStringSubmatch(notice)
	switch {
	case showing != nil:
		file.LastLine, file.TotalLines = number(showing[1]), number(showing[2])
	case remaining != nil:
		file.LastLine = number(remaining[2]) - 1
		file.TotalLines = file.LastLine + number(remaining[1])
	}
	return file
}
