package cline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// maxOpen is how many unanswered uses of tools are remembered.
const maxOpen = 1024

// toolUse is a block that asks for a tool. It has a call for each of its commands or files,
// since each ends in its own way.
type toolUse struct {
	id, given string
	calls     []format.Call
}

// listKeys has the name of the list that each such tool takes.
var listKeys = map[string]string{"run_commands": "commands", "read_files": "files"}

func (r *reader) toolUse(id string, block rawjson.Fields) {
	use := toolUse{id: id, given: block.Get("id").Display()}
	tool, input := block.Get("name").Text(), format.Unquote(block.Get("input"))
	callID := use.given
	if callID == "" || r.findOpen(callID) >= 0 {
		callID += "#" + id
	}
	items := outcome.Batch(tool, input)
	if len(items) < 2 || listKeys[tool] == "" {
		use.calls = []format.Call{r.Call(id, callID, tool, input)}
		items = nil
	}
	for i, item := range items {
		suffix := "." + strconv.Itoa(i+1)
		one := rawjson.Builder{}.Raw(listKeys[tool], rawjson.NewArray([]rawjson.Value{item})).Done()
		use.calls = append(use.calls, r.Call(id+suffix, callID+suffix, tool, one))
	}
	r.open = append(r.open[max(len(r.open)-maxOpen+1, 0):], use)
}

// findOpen returns the position of the latest unanswered use with that id, or -1.
func (r *reader) findOpen(given string) int {
	for i, use := range slices.Backward(r.open) {
		if use.given == given {
			return i
		}
	}
	return -1
}

func (r *reader) toolResult(raw rawjson.Value) {
	block := raw.Fields()
	given := block.Get("tool_use_id").Display()
	var use toolUse
	i := r.findOpen(given)
	if i >= 0 {
		use = r.open[i]
		r.open = slices.Delete(r.open, i, i+1)
	} else {
		use.id = r.replyID(raw)
		use.calls = []format.Call{{ID: cmp.Or(given, use.id), Tool: block.Get("name").Text()}}
	}
	operations := operationsIn(block.Get("content"))
	for n, call := range use.calls {
		var result format.Result
		switch {
		case operations == nil:
			result = plainResult(block)
		case len(operations) == len(use.calls):
			result = operationsResult(operations[n:n+1], call)
		case len(use.calls) == 1:
			result = operationsResult(operations, call)
		default:
			// Which of them is this call's can't be told, so none counts for or against it.
			result = format.Result{Details: rawjson.Builder{}.Raw("operations", rawjson.NewArray(operations)).Done()}
		}
		r.Result(use.id+".result"+strconv.Itoa(n), call, result)
	}
}

// operationsIn returns the reports that a built-in tool gives, one for each thing that it was
// asked, or nil. They may be JSON in a string.
func operationsIn(content rawjson.Value) (operations []rawjson.Value) {
	content = format.Unquote(content)
	if content.Kind() == rawjson.Object {
		content = rawjson.NewArray([]rawjson.Value{content})
	}
	for _, operation := range content.Elements() {
		if !operation.Get("query").Given() || operation.Get("success").Kind() != rawjson.Bool {
			return nil
		}
		operations = append(operations, operation)
	}
	return operations
}

// stops has the words with which Cline says that a call was stopped.
var stops = []struct {
	words func() *pattern.Pattern
	stop  outcome.Stop
}{
	{pattern.Lazy(`NOT a tool or system failure|^Tool "[^"]*" (?:was not approved|is disabled by policy|requires approval)|^(?i:(?:the )?user (?:denied|rejected))`), outcome.StopDenied},
	{pattern.Lazy(`^(?:Command failed: )?(?:Command|Tool execution) was (?:aborted|interrupted)`), outcome.StopInterrupted},
}

func stopIn(problem string) outcome.Stop {
	const longest = 1024
	for _, rule := range stops {
		if len(problem) <= longest && rule.words().MatchString(problem) {
			return rule.stop
		}
	}
	return ""
}

// plainResult reads the result of a tool that gave no reports, or never ran.
func plainResult(block rawjson.Fields) format.Result {
	result := format.Result{Content: block.Get("content"), Flag: outcome.FlagReturned}
	if block.Get("is_error").True() {
		text, _ := format.SplitContent(result.Content)
		result.Flag, result.Stop = outcome.FlagError, stopIn(cmp.Or(format.Unquote(text).Get("error").Text(), text.Text()))
	}
	return result
}

var (
	exitLine = pattern.Lazy(`^(?:Command failed: )?\[?Command exited with code (-?\d+)\]?(?:\n|$)`)
	// readRange ends the query of a read of some lines.
	readRange = pattern.Lazy(`:(\d+)-(\d+|EOF)$`)
)

func operationsResult(operations []rawjson.Value, call format.Call) format.Result {
	result := format.Result{Flag: outcome.FlagOK}
	var parts []rawjson.Value
	for _, raw := range operations {
		operation := raw.Fields()
		output, problem := operation.Get("result"), operation.Get("error").Display()
		failed := !operation.Get("success").True()
		// A search that finds nothing is no success, and no error either.
		if failed && (problem != "" || call.Tool != "search_codebase") {
			result.Flag, result.Stop = outcome.FlagError, stopIn(problem)
			output = failureOutput(&result, output.Display(), problem)
		}
		if output.Kind() != rawjson.Array {
			parts = append(parts, rawjson.Quote(output.Display()))
		}
		for _, part := range output.Elements() {
			parts = append(parts, part)
		}
		lines := readRange().FindStringSubmatch(operation.Get("query").Text())
		if lines != nil && call.Acts.File == outcome.ReadsFile && !failed {
			result.File.FirstLine, _ = strconv.ParseInt(lines[1], 10, 64)
			result.File.LastLine, _ = strconv.ParseInt(lines[2], 10, 64)
		}
		result.File.Created = call.Acts.File == outcome.EditsFile && strings.HasPrefix(output.Text(), "File created successfully")
	}
	result.Content = rawjson.NewArray(parts)
	return result
}

// failureOutput joins what was printed to the error, and takes the exit code out of either.
func failureOutput(result *format.Result, printed, problem string) rawjson.Value {
	var texts []string
	for _, text := range []string{printed, problem} {
		match := exitLine().FindStringSubmatch(text)
		if match != nil {
			result.ExitCode, text = format.ExitCode(rawjson.Value(match[1])), text[len(match[0]):]
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	return rawjson.Quote(strings.Join(texts, "\n"))
}
