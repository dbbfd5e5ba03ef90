package claudecode

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

const (
	// maxOpenCalls bounds the calls that wait for their results.
	maxOpenCalls = 1024
	// earlyLines is how many lines a result waits for its call, and maxEarly how many results may.
	earlyLines = 256
	maxEarly   = 64
)

// openCall is a call that has no result yet.
type openCall struct {
	format.Call
	Session string
	Line    int
	// Input is kept only for the calls whose results need it.
	Input  []byte
	Denied bool
}

// earlyResult is a result whose line came before its call's.
type earlyResult struct {
	record record
	block  block
	event  format.Event
}

func (r *reader) call(m *message, b *block, e format.Event) {
	// One response's call can be written twice, under two uuids. The call's id
	// alone won't do, since some providers number their calls afresh each time.
	if m.id != "" {
		e.ID = "call:" + m.id + ":" + b.id
	}
	response := &r.session(e.Session).Response
	if m.id != "" && response.ID != m.id && len(b.id) < uniqueLength && !strings.HasPrefix(b.id, "toolu_") {
		e.ID = r.formerOr(e.Session, response, e.ID, "call:"+response.ID+":"+b.id)
	}
	r.add(kind.ToolCall, format.Sized(b.input).Text("call_id", b.id).Text("tool", b.name).Raw("input", b.input), e)

	call := &openCall{Call: format.Call{ID: b.id, Tool: b.name, Time: e.Time, Acts: outcome.Describe(b.name, b.input)}, Session: e.Session, Line: e.Line}
	if call.Acts.File == outcome.EditsFile || len(r.Tasks) > 0 {
		call.Input = bytes.Clone(b.input)
	}
	r.Calls[b.id] = call
	if len(r.Calls) > maxOpenCalls {
		oldest := slices.MinFunc(slices.Collect(maps.Values(r.Calls)), func(a, b *openCall) int {
			return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.ID, b.ID))
		})
		delete(r.Calls, oldest.ID)
	}

	i := slices.IndexFunc(r.early, func(early earlyResult) bool { return early.block.id == b.id })
	if i < 0 {
		return
	}
	early := r.early[i]
	r.early = slices.Delete(r.early, i, i+1)
	// A run that ended between the two lines has stored the result under its own id.
	// Unless its time is after the call's, that event can never answer the call.
	if !early.event.Time.After(e.Time) {
		early.event.ID += ":paired"
	}
	r.answer(&early.record, &early.block, early.event)
}

func (r *reader) result(rec *record, b *block, e format.Event) {
	r.session(e.Session).Response.Answered = true
	if r.Calls[b.id] != nil {
		r.answer(rec, b, e)
		return
	}
	r.early = append(r.early, earlyResult{rec.clone(), parseBlock(bytes.Clone(b.raw)), e})
	size := 0
	for _, early := range r.early {
		size += len(early.record.raw)
	}
	if len(r.early) > maxEarly || size > maxHeldBytes {
		r.flushEarly()
	}
}

func (r *reader) expireEarly(line int) {
	if len(r.early) > 0 && line-r.early[0].event.Line > earlyLines {
		r.flushEarly()
	}
}

// flushEarly adds the results whose calls never came.
func (r *reader) flushEarly() {
	for _, early := range r.early {
		r.answer(&early.record, &early.block, early.event)
	}
	r.early = nil
}

func (r *reader) answer(rec *record, b *block, e format.Event) {
	call := r.Calls[b.id]
	delete(r.Calls, b.id)
	if call == nil {
		call = &openCall{Call: format.Call{ID: b.id}, Session: e.Session}
	}
	e.Session = call.Session
	if e.Time.Before(call.Time) {
		e.Time = call.Time
	}
	call.Denied = call.Denied || slices.Contains(r.denied, b.id)
	response := parseResponse(rec.toolUseResult)
	result := format.Result{Content: b.content, Flag: outcome.FlagReturned, Details: response.details}
	result.Stop = cmp.Or(refusal(rec, b, call), outcome.StopIn(result.Details))
	switch {
	case b.isError.True():
		result.Flag = outcome.FlagError
	// The shell's tool always knows whether it failed, though old versions don't write false.
	case b.isError.Kind() == rawjson.Bool, call.Tool == "Bash":
		result.Flag = outcome.FlagOK
	}
	r.readSaved(&result, &response, e.Session)
	if result.Flag != outcome.FlagError && call.Acts.File != outcome.NoFile {
		result.File = r.session(e.Session).Texts.fileOf(call, &response)
	}
	if r.launch(call, result, e) {
		return
	}
	r.add(kind.ToolResult, result.Body(call.Call), e)
	r.look(call, result, e)
}

// refusal returns what a line says kept a call from running, whatever words the model was given.
func refusal(rec *record, b *block, call *openCall) outcome.Stop {
	var why, permission rawjson.Value
	// These are of the line, which may have other results too.
	if b.isError.True() {
		why, permission = rec.denialKind, rec.permission
	}
	for _, meta := range rec.resultMeta.Elements() {
		if meta.Get("id").Display() == b.id {
			why, permission = meta.Get("non_execution_kind"), meta.Get("permission_decision")
		}
	}
	switch {
	case why.Text() == "interrupted", why.Text() == "cancelled":
		return outcome.StopInterrupted
	case why.Text() != "", permission.Get("decision").Text() == "reject", call.Denied:
		return outcome.StopDenied
	}
	return ""
}

func (r *reader) deny(callID string) {
	if r.Calls[callID] != nil {
		r.Calls[callID].Denied = true
	}
}
