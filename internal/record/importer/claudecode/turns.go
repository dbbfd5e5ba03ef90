package claudecode

import (
	"strconv"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// part returns the event for the block at position i of a line.
func part(line format.Event, i int) format.Event {
	if i > 0 {
		return beside(line, strconv.Itoa(i))
	}
	return line
}

// say adds a text, of one of the ledger's kinds, format.Brief or format.Summary.
func (r *reader) say(eventKind string, text, attached rawjson.Value, e format.Event) {
	body := format.Sized(text).Raw("text", text).Raw("attachments", attached)
	switch eventKind {
	case format.Brief:
		eventKind, body = kind.Observation, body.Text("role", "system")
	case format.Summary:
		r.compactIfUnmarked(e)
		eventKind, body = kind.System, body.Text("type", format.Summary)
	}
	r.add(eventKind, body, e)
}

func (r *reader) assistant(rec *record, m *message, line format.Event) {
	r.session(line.Session).Compacted = false
	r.Run.Answered = r.Run.Answered || rec.headless
	for i, b := range m.blocks {
		e := part(line, i)
		switch {
		case b.is("text") && (rec.injected || m.model == syntheticModel):
			r.say(kind.System, b.text, nil, e)
		case b.is("text"):
			r.releaseReported(e.Session)
			r.say(kind.Message, b.text, nil, e)
		case b.is("thinking"):
			r.say(kind.Thinking, b.text, nil, e)
		case b.kind == "tool_use" && b.id != "":
			r.call(m, &b, e)
		default:
			r.other(b.kind, b.raw, e)
		}
	}
}

// user splits a user line into results, what others than a person put in, and one prompt.
func (r *reader) user(rec *record, blocks []block, line format.Event) {
	var (
		typed, attached []rawjson.Value
		prompt          format.Event
	)
	for i, b := range blocks {
		e := part(line, i)
		switch {
		case b.kind == "tool_result" && b.id != "":
			r.result(rec, &b, e)
		case b.is("text"):
			r.session(line.Session).Response.Ended = true
			said := sender(rec, b.text)
			injected, own := splitInjected(b.text, said != kind.Observation)
			if own != nil && typed == nil {
				prompt, e = e, beside(e, "context")
			}
			if own != nil {
				typed = append(typed, own)
			}
			if injected != nil {
				r.inject(said, injected, e)
			}
		case b.kind == "image" || b.kind == "document":
			attached = append(attached, b.raw)
			if typed == nil {
				prompt = e
			}
		default:
			r.other(b.kind, b.raw, e)
		}
	}
	if typed == nil && attached == nil {
		return
	}
	said := sender(rec, nil)
	switch {
	case said == format.Summary:
		said = kind.System
	case said == kind.Observation && (rec.sidechain || rec.parentCall != ""):
		said = format.Brief
	case said == kind.Observation && rec.kind == "user":
		r.findRewind(rec, line)
	}
	r.say(said, rawjson.JoinStrings(typed), rawjson.NewArray(attached), prompt)
}

// inject adds a text of a user line that no person typed.
func (r *reader) inject(said string, text rawjson.Value, e format.Event) {
	if said == kind.Observation {
		said = kind.System
	}
	if said == kind.System {
		r.readNotices(text, e)
	}
	r.say(said, text, nil, e)
}

// attachment reads what Claude Code put in the context between turns.
func (r *reader) attachment(rec *record, line format.Event) bool {
	a := rec.attachment
	switch a.Get("type").Text() {
	case "queued_command":
		// What arrives while the agent works has no user line.
		queued := *rec
		mode := a.Get("commandMode").Text()
		queued.origin, queued.injected = a.Get("origin"), a.Get("isMeta").True() || mode != "" && mode != "prompt"
		blocks := parseBlocks(a.Get("prompt"))
		r.user(&queued, blocks, line)
		return len(blocks) > 0
	case "hook_additional_context":
		text, others := format.SplitContent(a.Get("content"))
		if text.Kind() != rawjson.String || others != nil {
			return false
		}
		r.add(kind.System, format.Sized(text).Raw("text", text).Text("type", "hook_additional_context"), line)
		return true
	}
	return false
}

func (r *reader) system(rec *record, line format.Event) bool {
	callID := func() string { return rec.raw.Get("tool_use_id").Text() }
	switch rec.subtype {
	case "compact_boundary":
		r.compact(rec.compactMetadata, line)
		return true
	case "task_started":
		// A subagent's task has the id that its transcript gives the agent.
		if callID() != "" && rec.raw.Get("task_type").Text() != "local_bash" {
			r.Subagents[callID()] = rec.raw.Get("task_id").Text()
		}
	case "task_notification":
		r.notice(taskNews{
			id: rec.raw.Get("task_id").Text(), callID: callID(), status: rec.raw.Get("status").Text(), summary: rec.raw.Get("summary").Text(),
		}, line)
	case "permission_denied":
		r.deny(callID())
	}
	if rec.content.Kind() != rawjson.String {
		return false
	}
	r.add(kind.System, format.Sized(rec.content).Raw("text", rec.content).Text("type", rec.subtype), line)
	return true
}
