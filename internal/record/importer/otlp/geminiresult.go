package otlp

import (
	"cmp"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// result makes the call's result from the response that the model was given, which may be nil.
func (e geminiEnded) result(response rawjson.Value) format.Result {
	result := format.Result{Content: response.First("output", "error"), ExitCode: e.ExitCode}
	if result.Content == nil {
		result.Content = response
	}
	switch {
	case response.Get("error").Given():
		result.Flag = outcome.FlagError
	// A command is a success whatever its exit code.
	case isShell(e.Call):
		readGeminiShell(&result)
	default:
		result.Flag = outcome.FlagReturned
	}
	if e.Background && result.Flag != outcome.FlagError && result.ExitCode == nil {
		result.Stop = outcome.StopBackground
	}
	e.End.applyTo(&result)
	return withoutBlindSuccess(e.Call, result, response == nil)
}

var (
	// geminiTrailer matches the lines that follow a command's output.
	geminiTrailer = pattern.Lazy(`(?:\nError: \(none\))?(?:\nExit Code: (-?\d+|\(none\)))?(?:\nSignal: (\S+))?(?:\nBackground PIDs: [^\n]*)?\nProcess Group PGID: \S+$`)
	// geminiStops start the output of a command that didn't run to its end.
	geminiStops = []struct {
		opening string
		flag    outcome.Flag
		stop    outcome.Stop
	}{
		{"Command was automatically cancelled", outcome.FlagError, ""},
		{"Command was cancelled by user", outcome.NoFlag, outcome.StopInterrupted},
		{"Command moved to background", outcome.NoFlag, outcome.StopBackground},
		{"Command is running in background", outcome.NoFlag, outcome.StopBackground},
	}
)

// readGeminiShell takes what Gemini CLI says of a command out of its output.
func readGeminiShell(result *format.Result) {
	const window = 512
	if result.Content.Kind() != rawjson.String {
		return
	}
	text := strings.TrimSuffix(strings.TrimPrefix(result.Content.Text(), "<untrusted_context>\n"), "\n</untrusted_context>")
	for _, s := range geminiStops {
		if strings.HasPrefix(text, s.opening) {
			result.Content, result.Flag, result.Stop = rawjson.Quote(text), s.flag, s.stop
			return
		}
	}
	// A trailer has an exit code unless that is 0, so without a trailer nothing is known.
	if trailer := geminiTrailer().FindStringSubmatch(text[max(len(text)-window, 0):]); trailer != nil {
		text = strings.TrimSuffix(text, trailer[0])
		result.Flag, result.ExitCode = outcome.FlagReturned, cmp.Or(result.ExitCode, format.ExitCode(rawjson.Quote(trailer[1])))
		if signal := trailer[2]; signal != "" && signal != "(none)" && signal != "0" {
			result.Flag, text = outcome.FlagError, text+"\nSignal: "+signal
		}
	}
	result.Content = rawjson.Quote(strings.TrimPrefix(text, "Output: "))
}
