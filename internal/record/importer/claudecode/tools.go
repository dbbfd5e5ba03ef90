package claudecode

import (
	"bytes"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// maxEarly bounds the results that wait for their calls.
const maxEarly = 64

// openCall is what a result needs to know of its call.
type openCall struct {
	tool, session string
	time          time.Time
	call          outcome.Call
}

// earlyResult is a result whose line came before its call's.
type earlyResult struct {
	block   block
	details rawjson.Value
	event   format.Event
}

func (e earlyResult) size() int { return len(e.block.raw) + len(e.details) }

func (r *reader) call(m *message, b *block, e format.Event) error {
	// One response's call can be written twice, under two uuids. The call's id
	// alone won't do, since some providers number their calls afresh each time.
	if m.id != "" {
		e.ID = "call:" + m.id + ":" + b.id
	}
	e.Kind, e.Body = kind.ToolCall, format.Sized(b.input).Text("call_id", b.id).Text("tool", b.name).Raw("input", b.input)
	r.calls[b.id] = openCall{b.name, e.Session, e.Time, outcome.Describe(b.name, b.input)}
	if err := r.sink.Add(e); err != nil {
		return err
	}
	if i := slices.IndexFunc(r.early, func(early earlyResult) bool { return early.block.id == b.id }); i >= 0 {
		early := r.early[i]
		r.early, r.earlySize = slices.Delete(r.early, i, i+1), r.earlySize-early.size()
		// A run that ended between the two lines has stored the result under its own id.
		// Unless its time is after the call's, that event can never answer the call.
		if !early.event.Time.After(e.Time) {
			early.event.ID += ":paired"
		}
		return r.answer(&early.block, early.details, early.event)
	}
	return nil
}

func (r *reader) result(rec *record, b *block, e format.Event) error {
	if _, called := r.calls[b.id]; called {
		return r.answer(b, rec.toolUseResult, e)
	}
	early := earlyResult{parseBlock(bytes.Clone(b.raw)), bytes.Clone(rec.toolUseResult), e}
	if r.early, r.earlySize = append(r.early, early), r.earlySize+early.size(); len(r.early) > maxEarly || r.earlySize > maxWaitingBytes {
		return r.flushEarly()
	}
	return nil
}

// flushEarly adds the results whose calls never came.
func (r *reader) flushEarly() error {
	for _, early := range r.early {
		if err := r.answer(&early.block, early.details, early.event); err != nil {
			return err
		}
	}
	r.early, r.earlySize = nil, 0
	return nil
}

func (r *reader) answer(b *block, details rawjson.Value, e format.Event) error {
	call, called := r.calls[b.id]
	if delete(r.calls, b.id); called {
		if e.Session = call.session; e.Time.Before(call.time) {
			e.Time = call.time
		}
	}
	output, attached := splitContent(b.content)
	kept, evidence := readDetails(details)
	evidence.Call, evidence.Flag = call.call, outcome.FlagOK
	if b.isError.True() {
		evidence.Flag = outcome.FlagError
	}
	if b.isError.True() || call.call.Shell {
		evidence.Output = output.Text()
		evidence.Background = evidence.Background || bytes.HasPrefix(output, []byte(`"Command running in background with ID`))
	}
	result, exitCode := outcome.Classify(evidence)
	e.Kind, e.Body = kind.ToolResult, format.Sized(output).Text("call_id", b.id).Text("tool", call.tool).Text("outcome", string(result))
	if exitCode != nil {
		e.Body = e.Body.Int("exit_code", *exitCode)
	}
	if b.isError.True() {
		e.Body = e.Body.Raw("is_error", b.isError)
	}
	e.Body = e.Body.Raw("output", output).Raw("attachments", attached).Raw("details", kept)
	return r.sink.Add(e)
}

// splitContent returns a result's text as one string, and its other blocks.
func splitContent(content rawjson.Value) (text, attached rawjson.Value) {
	if content.Kind() != rawjson.Array {
		return content, nil
	}
	var texts, others []rawjson.Value
	for _, b := range parseBlocks(content) {
		if b.is("text") {
			texts = append(texts, b.text)
		} else {
			others = append(others, b.raw)
		}
	}
	return rawjson.JoinStrings(texts), rawjson.NewArray(others)
}

// readDetails takes from toolUseResult what the result's text doesn't repeat: its
// numbers, its flags that are set, and a few names.
func readDetails(details rawjson.Value) (kept rawjson.Value, evidence outcome.Evidence) {
	var object rawjson.Builder
	for key, v := range details.Members() {
		keep := v.True() || v.Kind() == rawjson.Number
		switch string(key) {
		case "interrupted":
			evidence.Interrupted = v.True()
		case "backgroundTaskId":
			evidence.Background, keep = evidence.Background || v.Given(), true
		case "status":
			evidence.Background, keep = evidence.Background || v.Text() == "async_launched", true
		case "agentId", "returnCodeInterpretation":
			keep = true
		}
		if keep {
			object = object.Raw(string(key), v)
		}
	}
	if object != nil {
		kept = object.Done()
	}
	return kept, evidence
}
