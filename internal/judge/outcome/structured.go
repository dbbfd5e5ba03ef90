package outcome

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Envelope is a result that is a JSON object with an exit code.
type Envelope struct {
	ExitCode int64
	// Output is all that was printed, and Rest the object's other members, or nil.
	Output string
	Rest   rawjson.Value
}

var (
	exitCodeKeys = []string{"exit_code", "exitCode", "returncode", "return_code"}
	printedKeys  = []string{"output", "stdout", "stderr", "error"}
)

// Unwrap reads a call's output as an Envelope, and reports whether it is one.
func Unwrap(call Call, output string) (Envelope, bool) {
	if call.readsFile() || !strings.Contains(output, `code"`) && !strings.Contains(output, `Code"`) {
		return Envelope{}, false
	}
	return envelopeOf(objectIn(output))
}

func objectIn(output string) rawjson.Value {
	text := strings.TrimSpace(output)
	if !strings.HasPrefix(text, "{") {
		return nil
	}
	object, _ := rawjson.Clean([]byte(text), rawjson.MaxDepth-2)
	return object
}

func envelopeOf(object rawjson.Value) (e Envelope, ok bool) {
	if e.ExitCode, ok = object.First(exitCodeKeys...).Int(); !ok {
		if e.ExitCode, ok = object.Get("metadata").First(exitCodeKeys...).Int(); !ok {
			return e, false
		}
	}
	var (
		printed []string
		rest    rawjson.Builder
	)
	for _, key := range printedKeys {
		if text := object.Get(key).Display(); text != "" && !slices.Contains(printed, text) {
			printed = append(printed, text)
		}
	}
	for key, v := range object.Members() {
		if !slices.Contains(printedKeys, string(key)) && !slices.Contains(exitCodeKeys, string(key)) {
			rest = rest.Raw(string(key), v)
		}
	}
	e.Output = strings.Join(printed, "\n")
	if rest != nil {
		e.Rest = rest.Done()
	}
	return e, true
}

// readStructured takes a flag or an exit code from a result that is a JSON object.
func (e *Evidence) readStructured() {
	object := objectIn(e.Output)
	if envelope, ok := envelopeOf(object); ok {
		e.ExitCode, e.Output = &envelope.ExitCode, envelope.Output
		return
	} else if object == nil || slices.ContainsFunc(e.Call.Commands(), printsText) {
		return // The object is what was read, not a report on the reading.
	}
	success, failure, problem := object.First("success", "ok"), object.First("is_error", "isError"), object.Get("error")
	switch {
	case success.Kind() == rawjson.Bool:
		e.Flag = flagOf(!success.True())
	case failure.Kind() == rawjson.Bool:
		e.Flag = flagOf(failure.True())
	case problem.Text() != "" || problem.True() || problem.Kind() == rawjson.Object && len(problem) > 2 || object.Get("status").Text() == "error":
		e.Flag = FlagError
	}
	if e.Flag == FlagError && problem.Text() != "" {
		e.Output = problem.Text()
	}
}

// Stated returns the flag or the exit code among the fields of a tool's response.
func Stated(response rawjson.Value) (Flag, *int64) {
	e := Evidence{Output: string(response)}
	e.readStructured()
	return e.Flag, e.ExitCode
}

func flagOf(isError bool) Flag {
	if isError {
		return FlagError
	}
	return FlagOK
}

// These are how OpenHands ends a command's result, and how mini-swe-agent starts one.
var (
	exitTrailer = pattern.Lazy(`(?:\n?\[(?:The command completed|Current working directory|Python interpreter)[^\n]*)*\n?\[Command finished with exit code (\d+)\]\s*$`)
	exitHeader  = pattern.Lazy(`^<returncode>(-?\d+)</returncode>\s*(?:<output>)?`)
)

// readStatedExit takes an exit code that a harness has put around a command's output.
func (e *Evidence) readStatedExit() {
	const longest = 1024
	if !e.Call.Shell || e.Flag != NoFlag {
		return
	}
	var match []string
	if strings.HasPrefix(e.Output, "<returncode>") {
		match = exitHeader().FindStringSubmatch(e.Output[:min(len(e.Output), longest)])
	} else if tail := e.Output[max(len(e.Output)-longest, 0):]; strings.Contains(tail, "[Command finished") {
		match = exitTrailer().FindStringSubmatch(tail)
	}
	if match == nil {
		return
	} else if code, err := strconv.ParseInt(match[1], 10, 64); err == nil && (e.ExitCode == nil || e.exitIs(code)) {
		e.ExitCode = &code
		e.Output = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(e.Output, match[0]), match[0]), "</output>")
	}
}
