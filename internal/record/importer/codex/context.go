package codex

import (
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// compaction adds a compaction, with its summary and the messages that it kept.
func (r *reader) compaction(rec *record) {
	summary := rec.payload.Get("message")
	if r.Reply != nil {
		text, _ := format.SplitContent(r.Reply.Content)
		if strings.HasSuffix(strings.TrimSpace(summary.Text()), strings.TrimSpace(text.Text())) {
			r.at(r.Reply.place, func() { r.Other("compaction_reply", r.Reply.ID, nil) })
			r.Reply = nil
		}
	}
	r.releaseReply()
	var kept []rawjson.Value
	for _, message := range rec.payload.Get("replacement_history").Elements() {
		var content rawjson.Value
		switch message.Get("role").Text() {
		case "user":
			_, content = splitPrompt(message)
		case "assistant":
			content = message.Get("content")
		}
		text, _ := format.SplitContent(content)
		if text.Text() != "" && text.Text() != summary.Text() {
			kept = append(kept, text)
		}
	}
	r.Add(kind.Compaction, rec.id, format.Compaction{Kept: kept}.Body(), nil)
	r.Say(format.Summary, rec.id+":summary", summary)
}

// rollBack adds the taking back of the last few prompts, and of all that followed them.
func (r *reader) rollBack(rec *record) bool {
	turns, _ := rec.payload.Get("num_turns").Int()
	if turns <= 0 {
		return false
	}
	var from time.Time
	left := max(int64(len(r.Prompts))-turns, 0)
	if len(r.Prompts) > 0 {
		from = r.Prompts[left]
	}
	r.Prompts = r.Prompts[:left]
	r.Add(kind.Other, rec.id, format.Rewind(from, rec.raw), nil)
	return true
}
