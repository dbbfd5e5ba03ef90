package gemini

import (
	"fmt"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// maxCounted is how many calls are made from the counts in one answer.
const maxCounted = 1000

// isAnswer knows the one object that -o json prints.
func isAnswer(v rawjson.Fields) bool {
	if v.Get("type") != nil {
		return false
	}
	problem := v.Get("error")
	return v.Get("stats").Get("models").Kind() == rawjson.Object && (v.Get("response") != nil || v.Get("session_id").Given()) ||
		v.Get("session_id").Given() && problem.Get("type").Given() && problem.Get("message").Given() && problem.Get("code").Kind() == rawjson.Number
}

// answer reads that object, which only counts each tool's calls. They are added with no input
// or output, since an agent that seemed to have run nothing would be accused of its claims.
func (h *headless) answer(event rawjson.Fields, id string) {
	left := int64(maxCounted)
	for tool, counts := range event.Get("stats").Get("tools").Get("byName").Members() {
		for n := range min(h.Count(counts.Get("count")), left) {
			place := fmt.Sprint(id, ":", short(string(tool)), ":", n)
			call := h.Call(place, short(place), string(tool), nil)
			h.Result(place+":result", call, format.Result{})
			left--
		}
	}
	h.Stamp(nil)
	h.Say(kind.Message, id, event.Get("response"))
	h.end(event, id)
	if stats := event.Get("stats"); stats != nil {
		h.Other("stats", id+":stats", stats)
	}
}
