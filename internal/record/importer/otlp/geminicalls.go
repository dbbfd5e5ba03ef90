package otlp

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// geminiAsked is a call in a response. Arguments is a digest.
type geminiAsked struct{ ID, Tool, Arguments string }

// geminiEnded is a call that has ended, with all that is known of its result but the output.
type geminiEnded struct {
	Call       openCall
	End        ending
	ExitCode   *int64 `json:",omitempty"`
	Background bool   `json:",omitempty"`
}

func (s *geminiSession) noteAsked(parts []rawjson.Value) {
	for _, part := range parts {
		if call := part.Get("functionCall"); call != nil {
			s.Asked = pushed(s.Asked, geminiAsked{call.Get("id").Text(), call.Get("name").Text(), format.ContentDigest("", call.Get("args"))})
		}
	}
}

// takeAsked finds a call by its arguments. If a hook has changed those, or they were not
// logged, it takes the only call of that tool.
func (s *geminiSession) takeAsked(tool string, arguments rawjson.Value) (asked geminiAsked, found bool) {
	digest := format.ContentDigest("", arguments)
	ofTool := func(a geminiAsked) bool { return a.Tool == tool }
	i := slices.IndexFunc(s.Asked, func(a geminiAsked) bool { return ofTool(a) && a.Arguments == digest })
	if i < 0 {
		i = slices.IndexFunc(s.Asked, ofTool)
		if i < 0 || slices.ContainsFunc(s.Asked[i+1:], ofTool) {
			return asked, false
		}
	}
	asked = s.Asked[i]
	s.Asked = slices.Delete(s.Asked, i, i+1)
	return asked, true
}

func (r *reader) geminiToolCall(rec *record) {
	s := &r.session(r.Session).Gemini
	tool, arguments := rec.attributes.text("function_name"), format.Unquote(rec.attributes.content("function_args"))
	asked, hasContent := s.takeAsked(tool, arguments)
	id := cmp.Or(rec.attributes.text("call_id"), asked.ID)
	ended := geminiEnded{
		Call: r.call(rec, sharedPlace(rec, r.Session, id), cmp.Or(id, rec.id), tool, arguments), End: endingOf(rec),
		ExitCode: format.ExitCode(format.Unquote(rec.attributes.get("metadata")).Get("exitCode")), Background: arguments.Get("is_background").True(),
	}
	// A call that the user cancels has failed with no error.
	if ended.End.Failed && ended.End.Problem == "" && ended.End.Stop == "" && ended.ExitCode == nil {
		ended.End.Failed, ended.End.Stop = false, outcome.StopInterrupted
	}
	if hasContent && !ended.End.isBad() && len(s.Ended) < maxOpen {
		s.Ended = append(s.Ended, ended)
		return
	}
	r.end(ended.Call, ended.End.At, ended.result(nil))
}

// endGeminiCalls adds the results that wait, with the outputs at the end of a request's history.
func (r *reader) endGeminiCalls(history []rawjson.Value) {
	s := &r.session(r.Session).Gemini
	var responses []rawjson.Value
	for _, message := range slices.Backward(history) {
		if message.Get("role").Text() == "model" {
			break
		}
		for _, part := range listOf(message.Get("parts")) {
			responses = append(responses, part.Get("functionResponse"))
		}
	}
	for _, ended := range s.Ended {
		r.end(ended.Call, ended.End.At, ended.result(responseTo(ended.Call, responses)))
	}
	s.Ended = nil
}

// responseTo returns the response that has a call's id, or for a call with none, the only one of its tool.
func responseTo(call openCall, responses []rawjson.Value) rawjson.Value {
	var ofTool []rawjson.Value
	for _, response := range responses {
		// The history has the id without the tool's name in front.
		if id := response.Get("id").Text(); id == call.ID || call.Tool+"__"+id == call.ID {
			return response.Get("response")
		}
		if response.Get("name").Text() == call.Tool {
			ofTool = append(ofTool, response)
		}
	}
	if hasID := call.ID != call.Place; hasID || len(ofTool) != 1 {
		return nil
	}
	return ofTool[0].Get("response")
}

// endGeminiFailures adds the failures that still wait when a source ends, since no request
// may follow. Other results go on waiting: only their output can tell how they ended.
func (r *reader) endGeminiFailures() {
	for _, name := range slices.Sorted(maps.Keys(r.Sessions)) {
		if len(r.Sessions[name].Gemini.Ended) == 0 {
			continue
		}
		s := &r.session(name).Gemini
		s.Ended = slices.DeleteFunc(s.Ended, func(ended geminiEnded) bool {
			hasFailed := ended.ExitCode != nil && *ended.ExitCode != 0
			if hasFailed {
				r.end(ended.Call, ended.End.At, ended.result(nil))
			}
			return hasFailed
		})
	}
}

func (r *reader) geminiToolSpan(rec *record) {
	if rec.attributes.get(argumentNames...) != nil {
		r.toolSpan(rec) // It is another program's span of the same name.
		return
	}
	request, answer := asFarAsItGoes(rec.attributes.get("gen_ai.input.messages")), asFarAsItGoes(rec.attributes.get("gen_ai.output.messages"))
	id, arguments := cmp.Or(rec.attributes.text(callIDNames...), whole(request.Get("callId")).Text()), whole(request.Get("args"))
	reported := answer.Get("response")
	ended := geminiEnded{
		Call: r.call(rec, sharedPlace(rec, r.Session, id), cmp.Or(id, rec.span), rec.tool(), arguments), End: endingOf(rec),
		ExitCode: format.ExitCode(whole(reported.Get("data")).Get("exitCode")), Background: arguments.Get("is_background").True(),
	}
	switch whole(answer.Get("status")).Text() {
	case "error":
		ended.End.Failed = true
	case "cancelled":
		ended.End.Stop = outcome.StopInterrupted
	}
	var response rawjson.Value
	if parts := listOf(whole(reported.Get("responseParts"))); parts != nil {
		response = parts[0].Get("functionResponse").Get("response")
	}
	result := ended.result(response)
	if result.Flag == outcome.FlagReturned {
		result.File = r.geminiFile(ended.Call, result.Content, whole(reported.Get("resultDisplay")))
	}
	r.end(ended.Call, ended.End.At, result)
}

// asFarAsItGoes returns the JSON in a string, which may have been cut short. What is taken
// from it must go through whole.
func asFarAsItGoes(v rawjson.Value) rawjson.Value {
	if inner := format.Unquote(v); inner.Kind() != rawjson.String {
		return inner
	}
	return rawjson.Value(v.Text())
}

// whole returns nil for a value that was cut short.
func whole(v rawjson.Value) rawjson.Value {
	clean, err := rawjson.Clean(v, rawjson.MaxDepth-2)
	if err != nil {
		return nil
	}
	return clean
}

// geminiFile returns what an edit's span says of its file, and notes the texts that the session now has.
func (r *reader) geminiFile(call openCall, output, display rawjson.Value) (file format.File) {
	const mostCopies = 256
	s := &r.session(r.Session).Gemini
	if s.Copies == nil || len(s.Copies) > mostCopies {
		s.Copies = format.Copies{}
	}
	if r.journal != nil && call.Acts.File != outcome.NoFile {
		s.Copies = maps.Clone(s.Copies)
	}
	switch path := call.Acts.Target; call.Acts.File {
	case outcome.ReadsFile:
		s.Copies.Learn(path, output.Text())
	case outcome.EditsFile:
		file.Created = display.Get("isNewFile").True()
		if !file.Created {
			file = s.Copies.Before(path, display.Get("originalContent"))
		}
		s.Copies.Learn(path, display.Get("newContent").Text())
	case outcome.NoFile:
	}
	return file
}
