package otlp

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// maxWaitingBytes bounds the records that wait for their relatives.
const maxWaitingBytes = 24 << 20

// reader turns records into events once it has seen enough of their trees.
type reader struct {
	format.Writer
	memory
	source  format.Source
	fullest *fullest

	waiting     []*record
	waitingSize int
	// asked has the waiting log records of a user's messages that the model has not answered,
	// by their trace and span.
	asked map[[2]string][]*record
	// stored has the digests of the repeated values that were lately stored, by a quicker hash.
	stored    map[uint64]string
	seed      maphash.Seed
	lastSplit split
}

func newReader(source format.Source, sink format.Sink) *reader {
	f := &fullest{Sink: sink, places: map[string]int{}}
	return &reader{
		Writer: format.Writer{Sink: f}, source: source, fullest: f,
		asked: map[[2]string][]*record{}, stored: map[uint64]string{}, seed: maphash.MakeSeed(),
	}
}

// rule adds the events that a record tells of, in the writer's session.
type rule func(*reader, *record)

// rulesByName has the rules for log records and spans of known names.
var rulesByName = map[string]rule{
	detailsEvent:          (*reader).details,
	choiceEvent:           (*reader).choice,
	"gen_ai.user.message": (*reader).userMessage,

	"claude_code.interaction":          (*reader).claudePrompt,
	"claude_code.user_prompt":          (*reader).claudePrompt,
	"claude_code.llm_request":          (*reader).claudeRequest,
	"claude_code.api_request":          (*reader).claudeRequest,
	"claude_code.assistant_response":   (*reader).claudeResponse,
	"claude_code.compaction":           (*reader).claudeCompaction,
	"claude_code.tool":                 (*reader).claudeToolSpan,
	"claude_code.tool.execution":       (*reader).claudeToolStage,
	"claude_code.tool.blocked_on_user": (*reader).claudeToolStage,
	"claude_code.tool_decision":        (*reader).claudeDecision,
	"claude_code.tool_result":          (*reader).claudeToolResult,

	"codex.user_prompt":     (*reader).codexPrompt,
	"codex.sse_event":       (*reader).codexResponse,
	"codex.websocket_event": (*reader).codexResponse,
	"codex.tool_decision":   (*reader).codexDecision,
	"codex.tool_result":     (*reader).codexToolResult,

	"gemini_cli.user_prompt":      (*reader).geminiPrompt,
	"gemini_cli.api_request":      (*reader).geminiRequest,
	"gemini_cli.api_response":     (*reader).geminiResponse,
	"gemini_cli.tool_call":        (*reader).geminiToolCall,
	"gemini_cli.chat_compression": (*reader).geminiCompaction,
}

// rulesByOperation has those for spans whose operation is not one of the conventions'.
var rulesByOperation = map[string]rule{
	"llm_call":  (*reader).geminiModelSpan,
	"tool_call": (*reader).geminiToolSpan,
}

// ruleFor returns nil for a log record that is only kept.
func ruleFor(rec *record) rule {
	switch {
	case rulesByName[rec.name] != nil || rec.isLog:
		return rulesByName[rec.name]
	case rulesByOperation[rec.operation()] != nil:
		return rulesByOperation[rec.operation()]
	case rec.isTool():
		return (*reader).toolSpan
	}
	return (*reader).modelSpan
}

// keep adds metrics, or a record that isn't telemetry.
func (r *reader) keep(name, id string, raw rawjson.Value, line int) {
	w := format.Writer{Sink: r.fullest.Sink, Time: r.source.ModTime, Line: line, Err: r.Err}
	w.Other(name, id, raw)
	r.Err = w.Err
}

// hold has a span or a log record wait.
func (r *reader) hold(f found) {
	// overhead is about what a parsed record takes beyond its text.
	const overhead = 2048
	rec := r.parse(f)
	if rec == nil {
		return
	}
	if rec.isLog {
		r.noteMessage(rec)
	} else {
		r.noteSpan(rec)
	}
	if name := rec.attributes.text(sessionNames...); name != "" {
		r.noteSession(rec, name)
	}
	r.waiting = append(r.waiting, rec)
	r.waitingSize += len(rec.raw) + overhead
	if r.waitingSize > maxWaitingBytes {
		r.convertWaiting()
		r.flush()
		r.forget(maxRemembered)
	}
}

// parse returns a record with its id, or nil if it is damaged. A log record is named by its
// content. With its time, that is the same only in an export that was sent again.
func (r *reader) parse(f found) *record {
	raw := f.Record(r.Sink)
	if raw == nil {
		return nil
	}
	rec := &record{raw: bytes.Clone(raw), line: f.Line, from: cmp.Or(f.from, &resource{}), isLog: f.isLog}
	if err := rec.parse(); err != nil {
		r.Sink.Damaged(rec.line, err.Error())
	}
	switch {
	case rec.isLog && rec.start.IsZero():
		rec.id = "log:" + r.Unnamed.Next(rec.raw)
	case rec.isLog:
		rec.id = "log:" + rec.digest()
	default:
		if rec.span == "" {
			rec.span = r.Unnamed.Next(rec.raw)
		}
		rec.id, rec.reply = rec.trace+":"+rec.span, rec.readReply()
	}
	return rec
}

// noteSpan tells a span's relatives what they need of it.
func (r *reader) noteSpan(rec *record) {
	t := r.trace(rec.trace)
	own := t.node(rec.span)
	own.Parent, own.Session, own.IsTool = rec.parent, rec.attributes.text(sessionNames...), rec.isTool()
	t.tellAncestors(rec.parent, own.UsageBelow || rec.hasUsage(), own.ReplyBelow || rec.reply != "")
	if rec.parent != "" {
		t.node(rec.parent).noteChild(rec)
	}
}

func (r *reader) noteSession(rec *record, name string) {
	if rec.trace != "" || !rec.isLog {
		t := r.trace(rec.trace)
		t.Session = cmp.Or(t.Session, name)
	}
	if ruleFor(rec) != nil {
		r.session(name).Active = true
	}
}

// namedSession returns the session that a record itself names, or "".
func namedSession(rec *record) string {
	name := rec.attributes.text(sessionNames...)
	if name == "" && isCodex(rec) {
		return rec.attributes.text("thread_id")
	}
	return name
}

func (r *reader) sessionOf(rec *record) string {
	name := namedSession(rec)
	switch {
	// A Claude Code that resumes a session starts up under an id that it never uses again.
	case name != "" && isClaude(rec) && rec.isLog && !r.session(name).Active:
		return ""
	case name != "":
		return name
	case rec.isLog && rec.trace == "" && ruleFor(rec) == nil:
		return rec.from.session
	case rec.isLog && rec.trace == "":
		return cmp.Or(rec.from.session, r.source.Stem)
	}
	t := r.trace(rec.trace)
	if n := t.nearest(rec.span, func(n *node) bool { return n.Session != "" }); n != nil {
		return n.Session
	}
	return cmp.Or(t.Session, rec.from.session, rec.trace, r.source.Stem)
}

func (r *reader) convertWaiting() {
	r.fillInTimes()
	slices.SortStableFunc(r.waiting, func(a, b *record) int { return a.start.Compare(b.start) })
	for _, rec := range r.waiting {
		r.convert(rec)
	}
	r.waiting, r.waitingSize = nil, 0
	clear(r.asked)
}

// convert adds a record's own event, and those that it tells of.
func (r *reader) convert(rec *record) {
	r.Session, r.Line, r.Time = r.sessionOf(rec), rec.line, rec.start
	name := "span"
	if rec.isLog {
		name = cmp.Or(rec.name, "log")
	}
	r.Other(name, rec.id, r.withoutRepeats(rec))
	if rule := ruleFor(rec); rule != nil {
		rule(r, rec)
	}
}

// fillInTimes gives each waiting record that has no time its neighbour's.
func (r *reader) fillInTimes() {
	if i := slices.IndexFunc(r.waiting, func(rec *record) bool { return !rec.start.IsZero() }); i >= 0 {
		r.Time = r.waiting[i].start
	} else if r.Time.IsZero() {
		r.Time = r.source.ModTime
	}
	for _, rec := range r.waiting {
		if rec.start.IsZero() {
			rec.start = r.Time
		}
		r.Time = rec.start
	}
}

func (r *reader) flush() {
	if r.Err == nil {
		r.Err = r.fullest.flush()
	}
}
