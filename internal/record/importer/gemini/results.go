package gemini

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

func isCancelled(status string) bool { return status == "cancelled" || status == "canceled" }

func isFinal(status string) bool {
	return status == "success" || status == "error" || isCancelled(status)
}

var refusal = pattern.Lazy(`(?i)^(?:\[Operation Cancelled\] Reason: )?(?:user (?:did not allow|denied)|tool execution (?:for "\S+" )?(?:denied|blocked|requires user confirmation))`)

// resultOf reads what the model was told of a call, or failing that what the user was shown.
// context is what a hook added to that.
func resultOf(call format.Call, status string, own []rawjson.Value, display rawjson.Value) (r format.Result, context string) {
	r.Content, r.Flag = outputOf(own)
	if own == nil {
		r.Content = display
	}
	text, context := cutTrailingContext(r.Content.Text())
	if context != "" {
		r.Content = rawjson.Quote(text)
	}
	switch {
	case status == "error":
		r.Flag = outcome.FlagError
	case isCancelled(status):
		r.Stop = outcome.StopInterrupted
	}
	switch {
	case (r.Flag == outcome.FlagError || r.Stop != "") && refusal().MatchString(text):
		r.Stop = outcome.StopDenied
	case strings.HasPrefix(text, "<tool_output_masked>"):
		// The exit code went with the output.
		return r, context
	case call.Acts.Shell && r.Stop == "":
		readShell(text, &r)
	}
	if r.Flag == outcome.NoFlag && r.ExitCode == nil && r.Stop == "" {
		r.Flag = outcome.FlagOK
	}
	return r, context
}

func outputOf(own []rawjson.Value) (rawjson.Value, outcome.Flag) {
	var said []rawjson.Value
	flag := outcome.NoFlag
	for _, part := range own {
		response := part.Get("functionResponse").Get("response").Fields()
		switch output, problem := response.Get("output"), response.Get("error"); {
		case output.Given():
			part = output
		case problem.Given():
			part, flag = problem, outcome.FlagError
		}
		said = append(said, part)
	}
	if len(said) == 1 && said[0].Kind() == rawjson.String {
		return said[0], flag
	}
	return rawjson.NewArray(said), flag
}

// shellNotices has how the shell tool's report starts when the command didn't run to its end.
// The tool still succeeds.
var shellNotices = []struct {
	opening string
	flag    outcome.Flag
	stop    outcome.Stop
}{
	{opening: "Command was automatically cancelled because it exceeded the timeout", flag: outcome.FlagError},
	{opening: "Command was cancelled", stop: outcome.StopInterrupted},
	{opening: "Command cancelled by user", stop: outcome.StopInterrupted},
	{opening: "Command is running in background", stop: outcome.StopBackground},
	{opening: "Command moved to background", stop: outcome.StopBackground},
	{opening: "Background process started with PID", stop: outcome.StopBackground},
	{opening: "Command injection detected", stop: outcome.StopDenied},
	{opening: "Blocked: command substitution detected", stop: outcome.StopDenied},
}

// readNotice reports whether text is one of the shellNotices.
func readNotice(text string, r *format.Result) bool {
	for _, n := range shellNotices {
		if strings.HasPrefix(text, n.opening) {
			r.Flag, r.Stop = n.flag, n.stop
			return true
		}
	}
	return false
}

// readSignal takes Ctrl-C for an interruption, and any other signal for a failure.
func readSignal(signal string, r *format.Result) {
	switch signal {
	case "", "0", "(none)":
	case "2", "SIGINT":
		r.Stop = outcome.StopInterrupted
	default:
		r.Flag, r.Details = outcome.FlagError, rawjson.Builder{}.Text("signal", signal).Done()
	}
}

// shellTrailer matches the lines that the shell tool puts after a command's output.
var shellTrailer = pattern.Lazy(`^(?:\nError: \(none\))?(?:\nExit Code: (\S+))?(?:\nSignal: (\S+))?(?:\nBackground PIDs: .*)?(?:\nProcess Group PGID: .*)?\s*$`)

// findTrailer returns the match of shellTrailer at the end of text, or nil.
func findTrailer(text string) []string {
	const longestTrailer = 512
	for tail := text[max(len(text)-longestTrailer, 0):]; ; tail = tail[1:] {
		start := strings.IndexByte(tail, '\n')
		if start < 0 {
			return nil
		}
		tail = tail[start:]
		if match := shellTrailer().FindStringSubmatch(tail); match != nil && strings.TrimSpace(tail) != "" {
			return match
		}
	}
}

// readShell takes the exit code out of the shell tool's report. The tool succeeds
// whatever the code is, and newer releases leave out a code of 0.
func readShell(text string, r *format.Result) {
	text = strings.TrimSuffix(strings.TrimPrefix(text, "<untrusted_context>\n"), "\n</untrusted_context>")
	if readNotice(text, r) {
		r.Content = rawjson.Quote(text)
		return
	}
	trailer := findTrailer(text)
	if trailer == nil {
		return
	}
	r.ExitCode = format.ExitCode(rawjson.Value(trailer[1]))
	readSignal(trailer[2], r)
	output := "\n" + strings.TrimSuffix(text, trailer[0])
	for _, label := range []string{"\nOutput: ", "\nStdout: "} {
		if before, after, found := strings.Cut(output, label); found && (before == "" || strings.HasPrefix(before, "\nCommand: ")) {
			after = strings.TrimSuffix(after, "\nStderr: (empty)")
			r.Content = rawjson.Quote(strings.TrimPrefix(after, "(empty)"))
			return
		}
	}
}

var linesShown = pattern.Lazy(`^\s*IMPORTANT: The file content has been truncated\.\nStatus: Showing lines (\d+)-(\d+) of (\d+) total lines`)

// keepFile adds what a result says of its file: the lines that were read, or the text before an edit.
func (c *calls) keepFile(call openCall, display rawjson.Value, r *format.Result) {
	if r.Flag != outcome.FlagOK || call.Acts.File == outcome.NoFile {
		return
	}
	path := short(call.Acts.Target)
	if call.Acts.File == outcome.ReadsFile {
		text := r.Content.Text()
		match := linesShown().FindStringSubmatch(text)
		if match == nil {
			c.Copies.Learn(path, text)
			return
		}
		for i, line := range []*int64{&r.File.FirstLine, &r.File.LastLine, &r.File.TotalLines} {
			*line, _ = strconv.ParseInt(match[i+1], 10, 64)
		}
		return
	}
	before, after := display.Get("originalContent"), display.Get("newContent").Text()
	if display.Get("isNewFile").True() || before.Kind() == rawjson.Null {
		r.File.Created = true
	} else {
		r.File = c.Copies.Before(path, before)
	}
	// Gemini CLI may correct an edit, and the user may change it. Then only the diff tells what was done.
	asked := []string{call.Args.Get("content").Text(), call.Args.Get("new_string").Text()}
	if old := call.Args.Get("old_string").Text(); old != "" {
		asked = []string{strings.ReplaceAll(before.Text(), old, asked[1])}
	}
	delete(c.Copies, path)
	switch diff := display.Get("fileDiff"); {
	case after != "" && slices.Contains(asked, after):
		c.Copies.Learn(path, after)
	case diff.Given():
		r.Details = rawjson.Builder{}.Raw("fileDiff", diff).Done()
	}
}
