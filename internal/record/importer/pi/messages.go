package pi

import (
	"cmp"
	"strconv"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// speakers has the kind of a user message that OpenClaw says no person wrote.
var speakers = map[string]string{"inter_session": format.Brief, "internal_system": kind.System}

func (r *reader) message(raw, record rawjson.Value) {
	m := raw.Fields()
	role, content := m.Get("role").Text(), m.Get("content")
	id := func(content rawjson.Value) string {
		return r.sharedID(role+m.Get("toolCallId").Text(), m.Get("timestamp"), content)
	}
	switch {
	case role == "":
		r.Sink.Damaged(r.Line, "its message has no role, and was kept as other")
		r.Other("message", r.ownID(record), record)
	case role == "user":
		r.Say(cmp.Or(speakers[m.Get("provenance").Get("kind").Text()], kind.Observation), id(content), content)
	// OpenClaw repeats each reply that it delivers to a channel.
	case role == "assistant" && m.Get("model").Text() != "delivery-mirror":
		r.assistant(id(content), m)
	case role == "toolResult":
		r.result(id(content), m)
	case role == "custom", role == "hookMessage":
		r.Say(kind.System, r.injectedID(content), content)
	case role == "system" && content.Given():
		r.Say(kind.System, id(content), content)
	case role == "bashExecution" && !m.Get("excludeFromContext").True():
		r.Say(kind.System, id(raw), rawjson.Quote(usersCommand(m)))
	default:
		r.Other(role, r.ownID(record), record)
	}
}

// usersCommand returns the text of a command that the user ran, and the agent was shown.
func usersCommand(m rawjson.Fields) string {
	text := "$ " + m.Get("command").Text() + "\n" + m.Get("output").Text()
	code, _ := m.Get("exitCode").Int()
	if code != 0 {
		text += "\nCommand exited with code " + strconv.FormatInt(code, 10)
	}
	return text
}

func (r *reader) assistant(id string, m rawjson.Fields) {
	r.Pending.NextTurn()
	r.usage(id, m.Get("usage"), m.Get("model").Text())
	stopped := m.Get("stopReason").Text()
	cutShort := stopped == "aborted" || stopped == "error"
	if m.Get("content").Kind() == rawjson.String {
		r.Say(kind.Message, id, m.Get("content"))
	}
	for i, raw := range m.Get("content").Elements() {
		block, at := raw.Fields(), id+"."+strconv.Itoa(i)
		switch name := block.Get("type").Text(); name {
		case "text":
			r.Say(kind.Message, at, block.Get("text"))
		case "thinking":
			r.Say(kind.Thinking, at, block.Get("thinking"))
		case "toolCall":
			r.call(at, block, cutShort)
		default:
			r.Other(name, at, raw)
		}
	}
	if cutShort {
		r.Other(stopped, id+".stop", rawjson.Builder{}.Text("stopReason", stopped).Raw("errorMessage", m.Get("errorMessage")).Done())
	}
}

func (r *reader) call(id string, block rawjson.Fields, cutShort bool) {
	given, input := block.Get("id").Display(), block.Get("arguments")
	call := r.Call(id, r.Pending.Name(given, id), block.Get("name").Text(), input)
	// Pi runs no call of a response that was cut short.
	if cutShort {
		r.Result(id+".result", call, format.Result{Stop: outcome.StopInterrupted})
		return
	}
	r.Pending.Hold(given, call)
	offset, _ := format.Integer(input.Get("offset"))
	if offset > 1 && call.Acts.File == outcome.ReadsFile {
		r.Ranges[call.ID] = offset
	}
}

// usage adds a response's tokens. It gives no response_id, since gateways repeat theirs, and
// the event's id already makes a response count once.
func (r *reader) usage(id string, raw rawjson.Value, model string) {
	tokens := raw.Fields()
	u := format.Usage{
		Model: model, Output: r.Count(tokens.Get("output")), Cost: tokens.Get("cost").Get("total"),
		CacheRead: r.Count(tokens.Get("cacheRead")), CacheWrite: r.Count(tokens.Get("cacheWrite")), CacheWriteHour: r.Count(tokens.Get("cacheWrite1h")),
	}
	u.Input = r.Count(tokens.Get("input")) + u.CacheRead + u.CacheWrite
	if u.Input+u.Output > 0 {
		r.Usage(id+".usage", u)
	}
}
