package codex

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// channel is one of the ways in which a rollout may record the same words.
type channel uint8

const (
	fromModel channel = iota
	fromEvent
	fromItem
	channels
)

// maxPrompts is how many prompts back a rollback can be dated.
const maxPrompts = 256

// conversation is what is remembered of the words so far.
type conversation struct {
	IsSubagent bool
	// ShowsFirst says that each reply is an item before it is the model's message.
	ShowsFirst bool
	// Mirrors counts how often each channel has had each text.
	Mirrors recent[[channels]uint32]
	// Prompts has the times of the latest prompts that have not been rolled back.
	Prompts []time.Time
	// Reply is a message of the model's that the user has not been shown. The next record
	// tells whether it is the summary for a compaction.
	Reply *reply
}

type reply struct {
	place
	ID      string
	Content rawjson.Value
}

// isNew reports whether no other channel has had this occurrence of the text.
func (c *conversation) isNew(eventKind string, from channel, content rawjson.Value) bool {
	text, _ := format.SplitContent(content)
	key := format.Digest(eventKind, strings.Join(strings.Fields(text.Display()), ""))
	counts, _ := c.Mirrors.get(key)
	most := slices.Max(counts[:])
	counts[from]++
	c.Mirrors.put(key, counts)
	return counts[from] > most
}

func (r *reader) say(eventKind, id string, from channel, content rawjson.Value) {
	if !r.isNew(eventKind, from, content) {
		return
	}
	if eventKind == kind.Observation {
		r.Prompts = format.AppendLatest(r.Prompts, r.Time, maxPrompts)
		if r.IsSubagent {
			eventKind = format.Brief
		}
	}
	r.Say(eventKind, id, content)
}

// instruct adds what the harness said, unless it is a long text that it has said before.
func (r *reader) instruct(id string, content rawjson.Value) {
	text, attached := format.SplitContent(content)
	if attached != nil || !r.isRepeat(text) {
		r.Say(kind.System, id, content)
	}
}

// thoughts adds a summary of reasoning, and any that isn't encrypted.
func (r *reader) thoughts(id string, from channel, lists ...rawjson.Value) {
	n := 0
	for _, list := range lists {
		for _, part := range list.Elements() {
			n++
			r.say(kind.Thinking, id+":"+strconv.Itoa(n), from, rawjson.NewArray([]rawjson.Value{part}))
		}
	}
}

func (r *reader) message(rec *record) bool {
	content := rec.payload.Get("content")
	switch rec.payload.Get("role").Text() {
	case "assistant":
		// Some releases deliver another agent's message as JSON in the assistant's role.
		text, _ := format.SplitContent(content)
		envelope := format.Unquote(text)
		if envelope.Get("author").Given() && envelope.Get("recipient").Given() && envelope.Get("trigger_turn").Given() {
			return r.fromAgent(rec.id, envelope)
		}
		if r.isNew(kind.Message, fromModel, content) {
			r.Reply = &reply{r.here(), rec.id, bytes.Clone(content)}
		}
	case "developer", "system":
		r.instruct(rec.id, content)
	case "user":
		injected, typed := splitPrompt(rec.payload)
		r.instruct(rec.id+":context", injected)
		if typed != nil {
			r.say(kind.Observation, rec.id, fromModel, typed)
		}
	default:
		return false
	}
	return true
}

func (r *reader) releaseReply() {
	if r.Reply != nil {
		r.at(r.Reply.place, func() { r.Say(kind.Message, r.Reply.ID, r.Reply.Content) })
		r.Reply = nil
	}
}

// fromAgent adds what another agent said to this one, and reports whether any of it can be read.
func (r *reader) fromAgent(id string, message rawjson.Value) bool {
	text, _ := format.SplitContent(message.Get("content"))
	if strings.TrimSpace(text.Text()) == "" {
		return false
	}
	r.Say(format.Brief, id, text)
	return true
}

// splitPrompt parts a message in the user's role into Codex's own words and the person's.
func splitPrompt(message rawjson.Value) (injected, typed rawjson.Value) {
	content := message.Get("content")
	if content.Kind() == rawjson.String {
		content = rawjson.NewArray([]rawjson.Value{content})
	}
	fromHarness := map[int]bool{}
	for i, about := range message.Get("internal_chat_message_metadata_passthrough").Get("content_item_metadata").Elements() {
		fromHarness[i] = about.Get("provenance").Get("type").Text() == "harness"
	}
	var injectedParts, typedParts []rawjson.Value
	for i, part := range content.Elements() {
		switch text := strings.TrimSpace(part.Get("text").Text() + part.Text()); {
		case text == "</image>" || strings.HasPrefix(text, "<image") && strings.Count(text, "<") == 1 && strings.HasSuffix(text, ">"):
			// These only frame the part between them.
		case fromHarness[i] || isInjected(text):
			injectedParts = append(injectedParts, part)
		default:
			typedParts = append(typedParts, part)
		}
	}
	return rawjson.NewArray(injectedParts), rawjson.NewArray(typedParts)
}

// isInjected knows what Codex itself says in the user's role. If a person types the
// like, an event records that as the prompt.
func isInjected(text string) bool {
	if rest, ok := strings.CutPrefix(text, "<"); ok {
		tag := rest[:max(strings.IndexAny(rest, " >"), 0)]
		return strings.HasSuffix(text, "</"+tag+">")
	}
	return slices.ContainsFunc([]string{
		"# AGENTS.md instructions", "Warning: apply_patch was requested via", "Warning: The maximum number of unified exec", "Another language model started to solve",
	}, func(opening string) bool { return strings.HasPrefix(text, opening) })
}
