package codex

import (
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"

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

// mirrors counts how often each channel has had each text.
type mirrors map[[12]byte][channels]uint32

// isNew reports whether no other channel has had this occurrence of the text.
func (m mirrors) isNew(eventKind, text string, from channel) bool {
	sum := sha256.Sum256([]byte(eventKind + strings.Join(strings.Fields(text), "")))
	key := [12]byte(sum[:12])
	counts := m[key]
	most := slices.Max(counts[:])
	counts[from]++
	m[key] = counts
	return counts[from] > most
}

func (r *reader) say(eventKind, id string, from channel, content rawjson.Value) {
	text, _ := format.SplitContent(content)
	if !r.mirrors.isNew(eventKind, text.Display(), from) {
		return
	}
	if eventKind == kind.Observation && r.isSubagent {
		eventKind = format.Brief
	}
	r.Say(eventKind, id, content)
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
		r.say(kind.Message, rec.id, fromModel, content)
	case "developer", "system":
		r.Say(kind.System, rec.id, content)
	case "user":
		if content.Kind() == rawjson.String {
			content = rawjson.NewArray([]rawjson.Value{content})
		}
		var injected, typed []rawjson.Value
		for _, part := range content.Elements() {
			switch text := strings.TrimSpace(part.Get("text").Text() + part.Text()); {
			case text == "</image>" || strings.HasPrefix(text, "<image") && strings.Count(text, "<") == 1 && strings.HasSuffix(text, ">"):
				// These only frame the part between them.
			case isInjected(text):
				injected = append(injected, part)
			default:
				typed = append(typed, part)
			}
		}
		if r.Say(kind.System, rec.id+":context", rawjson.NewArray(injected)); typed != nil {
			r.say(kind.Observation, rec.id, fromModel, rawjson.NewArray(typed))
		}
	default:
		return false
	}
	return true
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
