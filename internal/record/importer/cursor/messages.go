package cursor

import (
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

func (r *reader) message(id, role string, content rawjson.Value) {
	if role == "assistant" {
		r.Pending.NextTurn()
	}
	if content.Kind() != rawjson.Array {
		r.text(id+".0", role, content.Display())
	}
	for i, raw := range content.Elements() {
		block, at := raw.Fields(), id+"."+strconv.Itoa(i)
		switch name := block.Get("type").Text(); name {
		case "text":
			r.text(at, role, block.Get("text").Text())
		case "thinking":
			r.Say(kind.Thinking, at, block.Get("thinking"))
		case "tool_use":
			r.call(at, block)
		case "tool_result":
			r.result(at, block)
		default:
			r.Other(name, at, raw)
		}
	}
}

func (r *reader) text(id, role, text string) {
	switch role {
	case "user":
		r.userText(id, text)
	case "assistant":
		// This stands where the model's reasoning was.
		r.Say(kind.Message, id, rawjson.Quote(strings.TrimSpace(strings.TrimSuffix(text, "[REDACTED]"))))
	default:
		r.Say(kind.System, id, rawjson.Quote(text))
	}
}

var (
	timestampTag = pattern.Lazy(`<timestamp>\w+, (\w+ \d+, \d+, \d+:\d+)[\s\x{202f}]([AP]M) \(UTC(?:([+-])(\d+)(?::(\d+))?)?\)</timestamp>`)
	harnessTag   = pattern.Lazy(`^<[a-z]+_[a-z_]+[ >]|^<rules>`)
)

// userText tells the person's words from the context that Cursor puts around them.
func (r *reader) userText(id, text string) {
	const summaryOpening, opening, closing = "[Previous conversation summary]:", "<user_query>", "</user_query>"
	summary, isSummary := strings.CutPrefix(text, summaryOpening)
	if isSummary {
		r.Add(kind.Compaction, id, format.Compaction{}.Body(), nil)
		r.Say(format.Summary, id+"summary", rawjson.Quote(strings.TrimSpace(summary)))
		return
	}
	context, query, tagged := strings.Cut(text, opening)
	end := strings.LastIndex(query, closing)
	if end >= 0 {
		context, query = context+query[end+len(closing):], query[:end]
	}
	context = strings.TrimSpace(timestampTag().ReplaceAllString(context, ""))
	if !tagged && !harnessTag().MatchString(context) {
		context, query = "", context
	}
	speaker := kind.Observation
	if r.parent != "" {
		speaker = format.Brief
	}
	r.Say(kind.System, id+"context", rawjson.Quote(context))
	r.Say(speaker, id, rawjson.Quote(strings.TrimSpace(query)))
}

// promptTime reads the time before a prompt, as in "Monday, Aug 24, 2026, 3:01 PM (UTC-5)",
// or returns zero.
func promptTime(text string) time.Time {
	context, _, _ := strings.Cut(text, "<user_query>")
	match := timestampTag().FindStringSubmatch(context)
	if match == nil {
		return time.Time{}
	}
	hours, _ := strconv.Atoi(match[4])
	minutes, _ := strconv.Atoi(match[5])
	offset := time.Duration(hours)*time.Hour + time.Duration(minutes)*time.Minute
	if match[3] == "-" {
		offset = -offset
	}
	for _, layout := range []string{"Jan 2, 2006, 3:04PM", "January 2, 2006, 3:04PM"} {
		local, err := time.Parse(layout, match[1]+match[2])
		if err == nil {
			return local.Add(-offset)
		}
	}
	return time.Time{}
}

func (r *reader) call(id string, block rawjson.Fields) {
	given := block.Get("id").Display()
	call := r.Call(id, r.Pending.Name(given, id), block.Get("name").Text(), block.Get("input"))
	// Most calls are never answered, so only the latest few wait, unless they have ids.
	const mostWithoutID = 32
	if given == "" && len(r.Pending.Open) >= mostWithoutID {
		r.Pending.Open = r.Pending.Open[1:]
	}
	r.Pending.Hold(given, call)
}

func (r *reader) result(id string, block rawjson.Fields) {
	given := block.Get("tool_use_id").Display()
	call, found := r.Pending.Take(given, "")
	if !found {
		call = format.Call{ID: r.Pending.Name(given, id)}
	}
	result := format.Result{Content: block.Get("content")}
	switch {
	case block.Get("is_error").True():
		result.Flag = outcome.FlagError
	case block.Get("is_error").Given():
		result.Flag = outcome.FlagReturned
	}
	r.Result(id, call, result)
}
