package claudecode

import (
	"bytes"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// maxEarly bounds the results that wait for their calls.
const maxEarly = 64

// openCall is a call that has no result yet.
type openCall struct {
	format.Call
	session string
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
	r.calls[b.id] = openCall{format.Call{ID: b.id, Tool: b.name, Time: e.Time, Acts: outcome.Describe(b.name, b.input)}, e.Session}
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
	delete(r.calls, b.id)
	call.ID = b.id
	if called {
		e.Session = call.session
	}
	if called && e.Time.Before(call.Time) {
		e.Time = call.Time
	}
	result := format.Result{Content: b.content, Flag: outcome.FlagReturned, Details: keptDetails(details)}
	result.Stop = outcome.StopIn(result.Details)
	switch {
	case b.isError.True():
		result.Flag = outcome.FlagError
	// The shell's tool always knows whether it failed, though old versions don't write false.
	case b.isError.Kind() == rawjson.Bool, call.Tool == "Bash":
		result.Flag = outcome.FlagOK
	}
	e.Kind, e.Body = kind.ToolResult, result.Body(call.Call)
	return r.sink.Add(e)
}

// keptDetails takes from a tool's response what the result's text doesn't repeat: its
// numbers, its flags that are set, and a few names.
func keptDetails(response rawjson.Value) rawjson.Value {
	var kept rawjson.Builder
	for key, v := range response.Members() {
		switch string(key) {
		case "backgroundTaskId", "status", "agentId", "returnCodeInterpretation":
		default:
			if !v.True() && v.Kind() != rawjson.Number {
				continue
			}
		}
		kept = kept.Raw(string(key), v)
	}
	if kept == nil {
		return nil
	}
	return kept.Done()
}
