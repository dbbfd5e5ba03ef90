package format

import (
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Result is what a source says of a call's end. It has no outcome: that is the judge's.
type Result struct {
	// Content is a string, a list of parts, or any other JSON.
	Content  rawjson.Value
	Flag     outcome.Flag
	Stop     outcome.Stop
	ExitCode *int64
	// Details has the source's structured fields that Content doesn't repeat.
	Details rawjson.Value
	// File is what the source says of the file that the call read or changed.
	File File
}

// Body returns the body of a tool.result, left open. Every importer and hook makes its results here.
func (r Result) Body(call Call) rawjson.Builder {
	output, attached := SplitContent(r.Content)
	e := outcome.Evidence{Call: call.Acts, Flag: r.Flag, Stop: r.Stop, ExitCode: r.ExitCode}
	if e.NeedsOutput(output) {
		e.Output = output.Display()
	}
	// With a flag that says success, an object with an exit code is what the command printed.
	if r.ExitCode == nil && r.Flag != outcome.FlagOK && r.Details == nil {
		if envelope, ok := outcome.Unwrap(call.Acts, e.Output); ok {
			e.Output, e.ExitCode = envelope.Output, &envelope.ExitCode
			output, r.Details = rawjson.Quote(envelope.Output), envelope.Rest
		}
	}
	body := e.Append(Sized(output).Text("call_id", call.ID).Text("tool", call.Tool))
	return body.Raw("output", output).Raw("attachments", attached).Raw("details", r.Details).Raw("file", r.File.value())
}

// Result adds a call's result, which is never placed before the call.
func (w *Writer) Result(id string, call Call, r Result) {
	content, _ := SplitContent(r.Content)
	w.add(Event{Kind: kind.ToolResult, ID: id, Time: call.Time, Body: r.Body(call), Content: content})
}
