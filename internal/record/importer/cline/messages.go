package cline

// The file is written anew after each turn. Cline lengthens the id of a result's message each
// time that it resumes, and a fork copies messages with their ids and times. So a prompt is
// named by its time and content, a reply by its prompt and its own id, and a result by its call.

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

func (r *reader) message(raw rawjson.Value) {
	m := raw.Fields()
	r.Stamp(m.Get("ts"))
	switch role := m.Get("role").Text(); {
	case isSummary(m.Get("metadata")):
		r.compaction(m.Get("metadata"), time.Time{})
	case role == "assistant":
		r.assistant(m)
	case role == "user":
		r.user(m)
	default:
		r.Other(role, r.replyID(raw), raw)
	}
}

func (r *reader) replyID(identity rawjson.Value) string {
	return format.Digest(r.turn, r.inTurn.Next(identity))
}

func (r *reader) assistant(m rawjson.Fields) {
	content, identity := m.Get("content"), m.Get("id")
	if !identity.Given() {
		identity = content
	}
	id := r.replyID(identity)
	if m.Get("metrics").Given() {
		metrics := m.Get("metrics").Fields()
		r.Usage(id+".usage", format.Usage{
			Model: m.Get("modelInfo").Get("id").Text(), Cost: metrics.Get("cost"),
			Input: r.Count(metrics.Get("inputTokens")), Output: r.Count(metrics.Get("outputTokens")),
			CacheRead: r.Count(metrics.Get("cacheReadTokens")), CacheWrite: r.Count(metrics.Get("cacheWriteTokens")),
		})
	}
	if content.Kind() == rawjson.String {
		r.Say(kind.Message, id, content)
	}
	for i, raw := range content.Elements() {
		block, at := raw.Fields(), id+"."+strconv.Itoa(i)
		switch name := block.Get("type").Text(); name {
		case "text":
			r.Say(kind.Message, at, block.Get("text"))
		case "thinking":
			r.Say(kind.Thinking, at, block.Get("thinking"))
		case "tool_use":
			r.toolUse(at, block)
		default:
			r.Other(name, at, raw)
		}
	}
}

// userInput is the tag in which Cline gives the model a prompt.
var userInput = pattern.Lazy(`(?s)^\s*<user_input\b[^>]*>(.*)</user_input>\s*$`)

func (r *reader) user(m rawjson.Fields) {
	var said []rawjson.Value
	if m.Get("content").Kind() == rawjson.String {
		said = append(said, m.Get("content"))
	}
	for _, block := range m.Get("content").Elements() {
		switch block.Get("type").Text() {
		case "tool_result":
			r.toolResult(block)
		case "text":
			said = append(said, block.Get("text"))
		default:
			said = append(said, block)
		}
	}
	if said == nil {
		return
	}
	for i, part := range said {
		inner := userInput().FindStringSubmatch(part.Text())
		if inner != nil {
			said[i] = rawjson.Quote(inner[1])
		}
	}
	content, speaker := rawjson.NewArray(said), r.speaker(m.Get("metadata"), said[0].Text())
	if speaker == kind.System {
		r.Say(speaker, r.replyID(content), content)
		return
	}
	// A prompt with no time can't be told from the same words in another session.
	r.turn = format.Digest(cmp.Or(m.Get("ts").Display(), r.Session), r.prompts.Next(content))
	r.inTurn, r.Forkable = format.ContentIDs{}, m.Get("ts").Given()
	r.Say(speaker, r.turn, content)
}

// speaker returns the kind of a user message, which a person need not have written.
func (r *reader) speaker(metadata rawjson.Value, text string) string {
	span, hasSpan := metadata.Get("userRunSpan").Int()
	switch {
	case cmp.Or(metadata.Get("displayRole").Text(), "user") != "user", hasSpan && span == 0, strings.HasPrefix(text, "[SYSTEM]"):
		return kind.System
	case r.isSubagent:
		return format.Brief
	}
	return kind.Observation
}
