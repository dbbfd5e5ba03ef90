package opencode

import (
	"cmp"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// stops has the openings of the errors that OpenCode gives a call which it didn't let finish.
var stops = outcome.Openings{
	"Tool execution aborted":           outcome.StopInterrupted,
	"[Tool execution was interrupted":  outcome.StopInterrupted,
	"The user rejected permission":     outcome.StopDenied,
	"The user has specified a rule":    outcome.StopDenied,
	"The user dismissed this question": outcome.StopDenied,
}

// tool reads a part that holds both a call and its result.
func (r *reader) tool(p part) {
	state := p.data.Get("state")
	status := state.Get("status").Text()
	r.unfinished = r.unfinished || status == "pending" || status == "running"
	// Its input is still being written.
	if status == "pending" {
		return
	}
	r.advance(state.Get("time").Get("start"))
	call := r.Call(p.id, cmp.Or(p.data.Get("callID").Text(), p.id), p.data.Get("tool").Text(), state.Get("input"))
	if status == "running" {
		return
	}
	result := resultOf(call, state)
	if result.Flag != outcome.FlagError {
		result.File = r.fileOf(call, state)
	}
	r.advance(state.Get("time").Get("end"))
	r.Result(p.id+":result", call, result)
}

func resultOf(call format.Call, state rawjson.Value) format.Result {
	metadata := state.Get("metadata")
	result := format.Result{Content: state.First("output", "error"), ExitCode: format.ExitCode(metadata.Get("exit")), Details: detailsOf(metadata)}
	text := result.Content.Text()
	switch status := state.Get("status").Text(); {
	// A call of a tool that doesn't exist, or with bad arguments, becomes one of "invalid".
	case status == "error", call.Tool == "invalid":
		result.Flag = outcome.FlagError
		result.Stop, _ = stops.Stop(strings.TrimPrefix(text, "Error: "))
	case status != "completed":
	// A command that was killed is "completed" too, with no exit code and a note at the end.
	case call.Acts.Shell && result.ExitCode == nil:
		note := text[max(strings.LastIndex(text, "_metadata>\n"), 0):]
		if strings.Contains(note, "terminated command after exceeding timeout") {
			result.Flag = outcome.FlagError
		} else if strings.Contains(note, "User aborted the command") {
			result.Stop = outcome.StopInterrupted
		}
	case !call.Acts.Shell:
		result.Flag = outcome.FlagReturned
	}
	return result
}

// detailsOf keeps what the output doesn't repeat: an edit's diff, and a subagent's session.
func detailsOf(metadata rawjson.Value) rawjson.Value {
	details := rawjson.Builder{}.Text("diff", metadata.Get("diff").Text()).Text("session", metadata.Get("sessionId").Text())
	if metadata.Get("truncated").True() {
		details = details.Raw("truncated", metadata.Get("truncated"))
	}
	if len(details) == 0 {
		return nil
	}
	return details.Done()
}

func (r *reader) fileOf(call format.Call, state rawjson.Value) (file format.File) {
	metadata, path := state.Get("metadata"), call.Acts.Target
	switch call.Tool {
	case "read":
		shown := metadata.Get("display")
		file.FirstLine, _ = shown.Get("lineStart").Int()
		file.LastLine, _ = shown.Get("lineEnd").Int()
		file.TotalLines, _ = shown.Get("totalLines").Int()
	case "write":
		file.Created = string(metadata.Get("exists")) == "false"
		r.copies.Learn(path, state.Get("input").Get("content").Text())
	case "edit":
		// Older versions keep the whole file from before and after.
		change := metadata.Get("filediff")
		file = r.copies.Before(path, change.Get("before"))
		r.copies.Learn(path, change.Get("after").Text())
	}
	return file
}
