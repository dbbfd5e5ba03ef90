package codex

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// maxLeading is how many lines without a time may wait for the first that has one.
const maxLeading = 16

// reader turns one rollout's records into events.
type reader struct {
	state
	source  format.Source
	leading []*record
}

func newReader(source format.Source, sink format.Sink) *reader {
	return &reader{state: state{format.Writer{Sink: sink, Session: source.Stem}, newSession()}, source: source}
}

func (r *reader) visit(rec *record) error {
	if !r.Time.IsZero() {
		r.convert(rec)
		return r.Err
	}
	r.leading = append(r.leading, parseRecord(bytes.Clone(rec.raw), rec.line))
	r.Time = format.FirstTime(rec.timestamp, rec.payload.Get("timestamp"))
	if !r.Time.IsZero() || len(r.leading) > maxLeading {
		r.start()
	}
	return r.Err
}

func (r *reader) start() {
	if r.Time.IsZero() {
		r.Time = r.source.ModTime
	}
	for _, rec := range r.leading {
		r.convert(rec)
	}
	r.leading = nil
}

func (r *reader) finish() error {
	r.start()
	r.settle()
	// Where replies are shown first, one that wasn't is a compaction's, whose record is next.
	if !r.ShowsFirst || !r.InTurn {
		r.releaseReply()
	}
	return r.Err
}

// at runs add with the writer at an earlier record.
func (r *reader) at(earlier place, add func()) {
	now := r.here()
	r.Time, r.Line = earlier.Time, earlier.Line
	add()
	r.Time, r.Line = now.Time, now.Line
}

func (r *reader) here() place { return place{r.Time, r.Line} }

func (r *reader) convert(rec *record) {
	name := cmp.Or(rec.subtype, rec.kind)
	r.endWaits(name)
	r.Line = rec.line
	r.Stamp(rec.timestamp)
	switch name {
	case "session_meta":
		r.meta(rec)
		return
	case "turn_context", "task_started":
		r.enterTurn(rec.payload)
	}
	rec.id = r.name(rec)
	switch {
	case r.isReplayed(rec):
		r.replayed(rec)
	case r.understand(rec):
	case slices.Contains(settings, name):
		r.Other(name, rec.id, r.withoutRepeats(rec))
	default:
		r.Other(name, rec.id, rec.raw)
	}
}

// endWaits adds what was waiting for a record that can't come after one of that name.
func (r *reader) endWaits(name string) {
	switch name {
	case "token_count", "token_usage_record", "compacted":
		return
	}
	r.releaseReply()
	switch name {
	case "message":
		r.settle()
	case "task_started", "task_complete", "turn_aborted", "session_meta":
		r.settle()
		r.abandonScripts()
		r.InTurn = name == "task_started"
	}
}

func (r *reader) enterTurn(p rawjson.Value) {
	if id := p.Get("turn_id").Text(); id != "" && id != r.Turn {
		r.nextTurn(id)
	}
	r.Model = cmp.Or(p.Get("model").Text(), r.Model)
	r.TurnStarted = cmp.Or(format.FirstTime(p.Get("started_at")), r.TurnStarted)
	if window, ok := p.Get("model_context_window").Int(); ok {
		r.Window = window
	}
}

func (r *reader) replayed(rec *record) {
	if rec.subtype == "token_count" {
		r.Total = readTokens(&r.Writer, rec.payload.Get("info").Get("total_token_usage"))
	}
	r.Other("replayed", "replayed:"+rec.id, rec.raw)
}

// understand converts a record, and reports whether it could.
func (r *reader) understand(rec *record) bool {
	switch rec.kind {
	case "response_item":
		return r.responseItem(rec)
	case "event_msg":
		return r.event(rec)
	case "token_usage_record":
		return r.usageRecord(rec)
	case "inter_agent_communication":
		return r.fromAgent(rec.id, rec.payload)
	case "compacted":
		r.compaction(rec)
		return true
	}
	return false
}

// responseItem converts what the model was sent or said, and reports whether it could.
func (r *reader) responseItem(rec *record) bool {
	switch p := rec.payload; rec.subtype {
	case "message":
		return r.message(rec)
	case "agent_message":
		return r.fromAgent(rec.id, p)
	case "reasoning":
		r.thoughts(rec.id, fromModel, p.Get("summary"), p.Get("content"))
		return true
	case "function_call", "custom_tool_call", "local_shell_call", "tool_search_call":
		return r.call(rec)
	case "function_call_output", "custom_tool_call_output", "local_shell_call_output", "tool_search_output":
		return r.output(rec)
	}
	return false
}

// event converts what the user's screen was sent, and reports whether it could.
func (r *reader) event(rec *record) bool {
	switch p := rec.payload; rec.subtype {
	case "user_message":
		if !slices.Contains([]string{"", "plain"}, p.Get("kind").Text()) {
			return false
		}
		r.say(kind.Observation, rec.id, fromEvent, p.Get("message"))
	case "agent_message":
		r.say(kind.Message, rec.id, fromEvent, p.Get("message"))
	case "agent_reasoning", "agent_reasoning_raw_content":
		r.say(kind.Thinking, rec.id, fromEvent, p.Get("text"))
	case "token_count":
		r.tokenCount(rec)
	case "thread_name_updated":
		r.Describe(rec.id, format.Session{Title: p.Get("thread_name").Text()})
	case "thread_rolled_back":
		return r.rollBack(rec)
	case "item_completed":
		return r.item(rec, p.Get("item"))
	default:
		return r.ending(rec, rec.subtype, p.Get("call_id").Display(), p)
	}
	return true
}

func (r *reader) item(rec *record, item rawjson.Value) bool {
	switch name := item.Get("type").Text(); name {
	case "UserMessage":
		r.say(kind.Observation, rec.id, fromItem, item.Get("content"))
	case "AgentMessage":
		r.say(kind.Message, rec.id, fromItem, item.Get("content"))
	case "Reasoning":
		r.thoughts(rec.id, fromItem, item.Get("summary_text"), item.Get("raw_content"))
	default:
		return r.ending(rec, name, item.First("id", "call_id").Display(), item)
	}
	return true
}
