package opencode

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// session is what the database and an export both say of one.
type session struct {
	format.Session
	id                       string
	created, updated, revert rawjson.Value
}

// message is a prompt or a response. Its info is nil in a headless run.
type message struct {
	id    string
	line  int
	info  rawjson.Value
	parts []part
}

// part is a piece of a message. Its data is nil if it is damaged.
type part struct {
	id   string
	line int
	data rawjson.Value
}

// reader turns messages into events.
type reader struct {
	format.Writer
	ids     format.ContentIDs
	session session
	// times has the time of each of the session's messages, by its id.
	times  map[string]time.Time
	copies format.Copies
	// unfinished says that one of the session's responses is still being written.
	unfinished bool
}

func newReader(source format.Source, sink format.Sink) *reader {
	return &reader{Writer: format.Writer{Sink: sink, Session: source.Stem, Time: source.ModTime}, copies: format.Copies{}}
}

func (r *reader) begin(s session) {
	r.session, r.times, r.copies, r.unfinished = s, map[string]time.Time{}, format.Copies{}, false
	r.Session = cmp.Or(s.id, r.Session)
	r.Stamp(s.created)
}

// announce describes the session at its first message, so one that was only opened is left out.
func (r *reader) announce() {
	about := r.session.Session
	about.Title = ""
	r.Describe("session:"+r.Session, about)
	// A session is called "New session - TIME" until a model has named it.
	title := r.session.Title
	if title != "" && !strings.HasPrefix(title, "New session - ") && !strings.HasPrefix(title, "Child session - ") {
		r.Describe("title:"+format.Digest(r.Session, title), format.Session{Title: title})
	}
}

// end notes an undo. OpenCode deletes the messages that were undone at the next prompt.
func (r *reader) end() {
	id := r.session.revert.Get("messageID").Text()
	from, found := r.times[id]
	if found {
		r.Stamp(r.session.updated)
		r.Add(kind.Other, "revert:"+id, format.Rewind(from, r.session.revert), r.session.revert)
	}
}

func (m *message) isPrompt() bool { return m.info.Get("role").Text() == "user" }

// isFinished reports whether a message's parts will change no more.
func (m *message) isFinished() bool {
	return m.info == nil || m.isPrompt() || m.info.Get("time").Get("completed").Given() || m.info.Get("error").Given()
}

func (r *reader) message(m message) {
	if len(r.times) == 0 {
		r.announce()
	}
	r.Line = m.line
	r.Stamp(m.info.Get("time").Get("created"))
	m.id = cmp.Or(m.id, r.Session+":"+strconv.Itoa(len(r.times)))
	r.times[m.id], r.unfinished = r.Time, r.unfinished || !m.isFinished()
	counted := false
	for i, p := range m.parts {
		p.id = cmp.Or(p.id, m.id+"."+strconv.Itoa(i))
		r.part(&m, p)
		counted = counted || p.data.Get("tokens").Given()
	}
	r.Line = m.line
	if !counted && m.isFinished() {
		r.usage(m.id+":usage", &m, m.info)
	}
	if failure := m.info.Get("error"); failure.Given() {
		r.Say(kind.System, m.id+":error", errorText(failure))
	}
}

func errorText(failure rawjson.Value) rawjson.Value {
	return rawjson.Quote(cmp.Or(failure.Get("data").Get("message").Text(), failure.Display()))
}

// advance moves the clock on to a time within a message, if the source has one.
func (r *reader) advance(timestamp rawjson.Value) {
	if t := format.FirstTime(timestamp); t.After(r.Time) {
		r.Time = t
	}
}

func (r *reader) part(m *message, p part) {
	if p.data == nil {
		return
	}
	r.Line = p.line
	switch name := p.data.Get("type").Text(); name {
	case "":
		r.Sink.Damaged(p.line, `the part has no type, and was only kept as "other"`)
		r.Other(name, p.id, p.data)
	case "text", "reasoning":
		r.text(m, p)
	case "tool":
		r.tool(p)
	case "step-finish":
		r.usage(p.id, m, p.data)
	case "compaction":
		trigger := "manual"
		if p.data.Get("auto").True() {
			trigger = "auto"
		}
		r.Add(kind.Compaction, p.id, format.Compaction{Trigger: trigger, KeptFrom: r.times[p.data.Get("tail_start_id").Text()]}.Body(), nil)
	case "step-start":
	default:
		r.Other(name, p.id, p.data)
	}
}

func (r *reader) text(m *message, p part) {
	times := p.data.Get("time")
	// A text grows while the model writes it, and the first event of an id is the one that stays.
	if times.Get("start").Given() && !times.Get("end").Given() && !m.isFinished() {
		return
	}
	r.advance(times.Get("start"))
	if role := m.info.Get("role").Text(); m.info != nil && role != "user" && role != "assistant" {
		r.Sink.Damaged(p.line, fmt.Sprintf(`a text of the role %.40q was only kept as "other"`, role))
		r.Other("text", p.id, p.data)
		return
	}
	eventKind := kind.Message
	switch {
	case p.data.Get("type").Text() == "reasoning":
		eventKind = kind.Thinking
	case p.data.Get("synthetic").True(), p.data.Get("ignored").True():
		eventKind = kind.System
	case m.isPrompt() && r.session.Parent != "" && strings.HasSuffix(r.session.Title, "subagent)"):
		eventKind = format.Brief
	case m.isPrompt():
		eventKind = kind.Observation
	case m.info.Get("summary").True():
		eventKind = format.Summary
	}
	r.Say(eventKind, p.id, p.data.Get("text"))
}

// usage adds the tokens of a step, or of a message that has no steps.
func (r *reader) usage(id string, m *message, holder rawjson.Value) {
	tokens := holder.Get("tokens")
	u := format.Usage{
		ResponseID: id, Model: m.info.Get("modelID").Text(), Cost: holder.Get("cost"),
		CacheRead: r.Count(tokens.Get("cache").Get("read")), CacheWrite: r.Count(tokens.Get("cache").Get("write")),
		Output: r.Count(tokens.Get("output")) + r.Count(tokens.Get("reasoning")),
	}
	u.Input = r.Count(tokens.Get("input")) + u.CacheRead + u.CacheWrite
	if u.Input+u.Output > 0 {
		r.Usage(id, u)
	}
}
