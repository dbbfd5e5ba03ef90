package gemini

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

func (r *reader) convert(rec *record) {
	r.Line = rec.line
	message := rec.raw.Fields()
	r.Stamp(message.Get("timestamp"))
	id := rec.id
	if id == "" {
		id = r.ids.Next(rec.raw)
	}
	id = format.Digest(r.scope, id)
	content := message.Get("content")
	switch name := message.Get("type").Text(); name {
	case "gemini":
		r.response(message, id)
	case "user":
		r.prompt(content, id)
	case "info", "warning", "error":
		r.say(kind.System, id, content)
	default:
		for key := range rec.raw.Members() {
			if name == "" && strings.HasPrefix(string(key), "$") {
				name = string(key)
			}
		}
		r.Other(name, id, rec.raw)
	}
}

// say puts the text in the id, so that a version which an earlier run saw can't
// keep out the last one.
func (r *reader) say(eventKind, id string, content rawjson.Value) {
	text, _ := format.SplitContent(content)
	r.Say(eventKind, id+":"+format.ContentDigest("", text)[:8], content)
}

func (r *reader) prompt(content rawjson.Value, id string) {
	text, attached := format.SplitContent(content)
	for _, part := range attached.Elements() {
		// The results are in the calls' own records too.
		if part.Get("functionResponse") != nil && text.Text() == "" {
			r.Other("functionResponse", id, content)
			return
		}
	}
	if typed := text.Text(); strings.HasPrefix(typed, "<session_context>") || strings.HasPrefix(typed, "<hook_context>") || slashCommand().MatchString(typed) {
		r.say(kind.System, id, content)
	} else {
		r.say(kind.Observation, id, content)
	}
}

var slashCommand = pattern.Lazy(`^/[a-z][a-z-]*(?: [\w-]+){0,2}\s*$`)

func (r *reader) response(message rawjson.Fields, id string) {
	for i, thought := range message.Get("thoughts").Elements() {
		text := strings.TrimSpace(thought.Get("subject").Text() + "\n" + thought.Get("description").Text())
		r.Say(kind.Thinking, id+":thought"+strconv.Itoa(i), rawjson.Quote(cmp.Or(text, thought.Text())))
	}
	r.say(kind.Message, id, message.Get("content"))
	if tokens := message.Get("tokens"); tokens.Kind() == rawjson.Object {
		u := format.Usage{
			ResponseID: id, Model: message.Get("model").Text(), Input: r.Count(tokens.Get("input")), CacheRead: r.Count(tokens.Get("cached")),
			Output: max(r.Count(tokens.Get("output"))+r.Count(tokens.Get("thoughts")), 0),
		}
		// Every model that Gemini CLI offers has this window.
		if strings.HasPrefix(u.Model, "gemini-") {
			u.ContextWindow = 1 << 20
		}
		r.Usage(id+":usage:"+strconv.FormatInt(u.Output, 10), u)
	}
	said := r.Time
	for i, element := range message.Get("toolCalls").Elements() {
		raw := element.Fields()
		// A call's only time is that of its end, and a message may be stamped just after it.
		if r.Stamp(raw.Get("timestamp")); r.Time.Before(said) {
			r.Time = said
		}
		callID := cmp.Or(raw.Get("id").Display(), id+"#"+strconv.Itoa(i))
		at := id + ":" + format.Digest(callID)[:12]
		call := r.Call(at+":call", callID, raw.Get("name").Text(), raw.Get("args"))
		if result, ended := resultOf(raw, call); ended {
			r.Result(at+":result", call, result)
		}
	}
}

func resultOf(raw rawjson.Fields, call format.Call) (r format.Result, ended bool) {
	r.Content, r.Flag = outputOf(raw)
	switch status := raw.Get("status").Text(); {
	case status == "error":
		r.Flag = outcome.FlagError
	case status == "cancelled" || status == "canceled":
		if r.Stop = outcome.StopInterrupted; refusal().MatchString(r.Content.Text()) {
			r.Stop = outcome.StopDenied
		}
	case status != "success" && (status != "" || r.Content == nil):
		return r, false
	}
	if text := r.Content.Text(); r.Flag == outcome.FlagError && refusal().MatchString(text) {
		r.Stop = outcome.StopDenied
	} else if call.Acts.Shell && r.Stop == "" {
		readShell(text, &r)
	}
	if r.Flag == outcome.NoFlag && r.ExitCode == nil && r.Stop == "" {
		r.Flag = outcome.FlagOK
	}
	return r, true
}

var refusal = pattern.Lazy(`(?i)^(?:\[Operation Cancelled\] Reason: )?(?:user (?:did not allow|denied)|tool execution (?:for "\S+" )?(?:denied|blocked))`)

// outputOf returns what the model was told, or failing that what the user was shown.
func outputOf(call rawjson.Fields) (rawjson.Value, outcome.Flag) {
	result := call.Get("result")
	if result.Kind() == rawjson.Object {
		result = rawjson.NewArray([]rawjson.Value{result})
	}
	var parts []rawjson.Value
	flag := outcome.NoFlag
	for _, part := range result.Elements() {
		response := part.Get("functionResponse").Get("response")
		if response.Get("error").Given() && !response.Get("output").Given() {
			flag = outcome.FlagError
		}
		if said := response.First("output", "error"); said != nil {
			part = said
		}
		parts = append(parts, part)
	}
	switch {
	case len(parts) == 1 && parts[0].Kind() == rawjson.String:
		return parts[0], flag
	case parts != nil:
		return rawjson.NewArray(parts), flag
	case result.Kind() == rawjson.String:
		return result, flag
	}
	return call.Get("resultDisplay"), flag
}

// shellTrailer matches the lines that the shell tool puts after a command's output.
var shellTrailer = pattern.Lazy(`(?:\nError: \(none\))?(?:\nExit Code: (\S+))?(?:\nSignal: (\S+))?(?:\nBackground PIDs: .*)?(?:\nProcess Group PGID: .*)?\s*$`)

// readShell takes the exit code out of the shell tool's report. The tool succeeds
// whatever the code is, and newer releases leave out a code of 0.
func readShell(text string, r *format.Result) {
	const longestTrailer = 512
	text = strings.TrimSuffix(strings.TrimPrefix(text, "<untrusted_context>\n"), "\n</untrusted_context>")
	tail := text[max(len(text)-longestTrailer, 0):]
	trailer := shellTrailer().FindStringSubmatch(tail)
	if strings.HasPrefix(text, "Command was cancelled") {
		r.Stop = outcome.StopInterrupted
	} else if strings.HasPrefix(text, "Command is running in background") || strings.HasPrefix(text, "Command moved to background") {
		r.Stop = outcome.StopBackground
	}
	if strings.TrimSpace(trailer[0]) == "" {
		return
	}
	if r.ExitCode = format.ExitCode(rawjson.Value(trailer[1])); r.ExitCode == nil && trailer[2] != "" && trailer[2] != "(none)" {
		r.Stop = outcome.StopInterrupted
	}
	output := "\n" + strings.TrimSuffix(text, trailer[0])
	for _, label := range []string{"\nOutput: ", "\nStdout: "} {
		if before, after, found := strings.Cut(output, label); found && (before == "" || strings.HasPrefix(before, "\nCommand: ")) {
			after = strings.TrimSuffix(after, "\nStderr: (empty)")
			r.Content = rawjson.Quote(strings.TrimPrefix(after, "(empty)"))
			return
		}
	}
}
