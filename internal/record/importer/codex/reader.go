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

// reader turns one file's records into events.
type reader struct {
	format.Writer
	source  format.Source
	leading []*record
	*session
}

// session is what is known of the session being read. Files joined by cat have several.
type session struct {
	lineage
	ids         format.ContentIDs
	turn, model string
	isSubagent  bool
	// total is the last running total of tokens.
	total   tokens
	mirrors mirrors
	tools
}

func newReader(source format.Source, sink format.Sink) *reader {
	return &reader{Writer: format.Writer{Sink: sink, Session: source.Stem}, source: source, session: newSession()}
}

func newSession() *session { return &session{mirrors: mirrors{}, tools: newTools()} }

func (r *reader) visit(raw rawjson.Value, line int) error {
	if !r.Time.IsZero() {
		r.convert(parseRecord(raw, line))
		return r.Err
	}
	rec := parseRecord(bytes.Clone(raw), line)
	r.leading = append(r.leading, rec)
	if r.Time = format.FirstTime(rec.timestamp, rec.payload.Get("timestamp")); !r.Time.IsZero() || len(r.leading) > maxLeading {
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
	return r.Err
}

func (r *reader) convert(rec *record) {
	if rec.subtype == "message" || rec.subtype == "task_complete" || rec.subtype == "turn_aborted" || rec.kind == "session_meta" {
		r.settle()
	}
	r.Line = rec.line
	if r.Stamp(rec.timestamp); rec.kind == "session_meta" {
		r.meta(rec)
		return
	}
	if rec.kind == "turn_context" || rec.subtype == "task_started" {
		r.turn = cmp.Or(rec.payload.Get("turn_id").Text(), r.turn)
		r.model = cmp.Or(rec.payload.Get("model").Text(), r.model)
	}
	// A fork stamps what it replays afresh, so the time can be no part of an id, unless
	// there is no session to tell one file's records from another's.
	if r.family == "" {
		rec.id = r.ids.Next(rec.raw)
	} else {
		rec.id = format.Digest(r.family, r.turn, r.ids.Next(rec.payload))
	}
	switch {
	case r.isReplayed(r.turn, r.Time):
		if rec.subtype == "token_count" {
			r.total = r.readTokens(rec.payload.Get("info").Get("total_token_usage"))
		}
		r.Other("replayed", "replayed:"+rec.id, rec.raw)
	case rec.kind == "compacted":
		r.Add(kind.Compaction, rec.id, nil, nil)
		r.Say(kind.System, rec.id+":summary", rec.payload.Get("message"))
	case rec.kind == "response_item" && r.responseItem(rec), rec.kind == "event_msg" && r.event(rec):
	default:
		r.Other(cmp.Or(rec.subtype, rec.kind), rec.id, rec.raw)
	}
}

// responseItem converts what the model was sent or said, and reports whether it could.
func (r *reader) responseItem(rec *record) bool {
	switch p := rec.payload; rec.subtype {
	case "message":
		return r.message(rec)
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
		r.usage(rec)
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

// tokens is input, cached input, input that was written to the cache, and output.
type tokens [4]int64

func (r *reader) readTokens(usage rawjson.Value) tokens {
	return tokens{
		r.Count(usage.Get("input_tokens")), r.Count(usage.Get("cached_input_tokens")),
		r.Count(usage.Get("cache_write_input_tokens")), r.Count(usage.Get("output_tokens")),
	}
}

// usage adds a response's tokens. Codex repeats them whenever its rate limits change.
func (r *reader) usage(rec *record) {
	info := rec.payload.Get("info")
	sum, own := info.Get("total_token_usage"), info.Get("last_token_usage")
	total, last := r.readTokens(sum), r.readTokens(own)
	if total == r.total && sum.Given() {
		return
	}
	for i := range last {
		if !own.Given() {
			last[i] = max(total[i]-r.total[i], 0)
		}
	}
	if r.total = total; last == (tokens{}) {
		return
	}
	id := rec.id
	if sum.Given() && r.family != "" {
		id = format.Digest(r.family, r.turn, r.ids.Next(append(bytes.Clone(sum), own...)))
	}
	r.Usage(id, format.Usage{
		Model: r.model, Input: last[0], CacheRead: last[1], CacheWrite: last[2], Output: last[3], ContextWindow: r.Count(info.Get("model_context_window")),
	})
}
