package spool

import (
	"sort"
	"strings"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// These keys are true in the body of an event that only the store can finish.
const (
	// Fallback marks a result that counts only if its call has none.
	Fallback = "fallback"
	// WholeTurn marks a message that joins all that was said in a turn. Its id is named after its text.
	WholeTurn = "whole_turn"
	// SentBack marks such a message that may begin with one that is stored, since the turn went on.
	SentBack = "sent_back"
)

// maxAnswerLines bounds the search for where an earlier answer ends.
const maxAnswerLines = 1000

// numberAnswer gives a whole turn's message the id of this use of its text, and takes off
// what the agent had said before it was sent back.
func (u *uses) numberAnswer(e *ledger.Entry) {
	first, body := e.ID, rawjson.Value(e.Body)
	next := u.count(first)
	// A payload that is handled again has its own time.
	use := sort.Search(next, func(use int) bool {
		stored := u.find(useID(first, use))
		return stored == nil || stored.time.UnixMicro() >= e.ValidFrom.UnixMicro()
	})
	if stored := u.find(useID(first, use)); stored == nil || stored.time.UnixMicro() != e.ValidFrom.UnixMicro() {
		use = next
	}
	e.ID = useID(first, use)
	if body.Get(SentBack).True() {
		e.Body = withText(body, u.unsaid(e, body.Get("text").Text()))
	}
	u.note(e)
}

// unsaid returns a text without the longest run of its first lines that is a stored answer.
func (u *uses) unsaid(e *ledger.Entry, text string) string {
	earlier := text
	for range maxAnswerLines {
		end := strings.LastIndexByte(earlier, '\n')
		if end < 0 {
			break
		}
		earlier = earlier[:end]
		if u.find(ID(e.Agent, e.Session, kind.Message, earlier)) != nil {
			return text[end+1:]
		}
	}
	return text
}

func withText(body rawjson.Value, text string) []byte {
	var changed rawjson.Builder
	for key, value := range body.Members() {
		if string(key) == "text" {
			value = rawjson.Quote(text)
		}
		changed = changed.Raw(string(key), value)
	}
	return changed.Done()
}
