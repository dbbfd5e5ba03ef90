package spool

import (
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

// Occasion is the key, in a whole turn's message, of a text that only its copies share.
const Occasion = "occasion"

// maxAnswerLines bounds the search for where an earlier answer ends.
const maxAnswerLines = 1000

// numberAnswer gives a whole turn's message the id of this use of its text, and takes off
// what the agent had said before it was sent back.
func (u *uses) numberAnswer(e *ledger.Entry) {
	first, body, now := e.ID, rawjson.Value(e.Body), e.ValidFrom.UnixMicro()
	use, said := u.lastUse(first, now)
	// A payload that is handled again has its own time.
	isRepeat := said == now
	last := u.count(first) - 1
	if !isRepeat && last >= 0 && isCopy(u.find(useID(first, last)), body) {
		use, isRepeat = last, true
	}
	if body.Get(SentBack).True() && !isRepeat {
		rest, beginningSaid := u.unsaid(e, body.Get("text").Text())
		e.Body = withText(body, rest)
		// An agent that adds nothing gives its last answer again.
		isRepeat = said > beginningSaid
	}
	if !isRepeat {
		use = u.count(first)
	}
	e.ID = useID(first, use)
	u.note(e)
}

// isCopy reports whether a second hook has been sent the answer that is stored.
func isCopy(stored *sighting, body rawjson.Value) bool {
	occasion := body.Get(Occasion).Text()
	return stored != nil && occasion != "" && rawjson.Value(stored.body).Get(Occasion).Text() == occasion
}

// lastUse returns the last use of an id up to a time, and its time, which is 0 if there is
// none. Times are in microseconds.
func (u *uses) lastUse(first string, until int64) (use int, at int64) {
	for use := u.count(first) - 1; use >= 0; use-- {
		stored := u.find(useID(first, use))
		if stored != nil && stored.time.UnixMicro() <= until {
			return use, stored.time.UnixMicro()
		}
	}
	return 0, 0
}

// unsaid returns a text without the longest run of its first lines that is a stored answer,
// and when that was last said.
func (u *uses) unsaid(e *ledger.Entry, text string) (rest string, said int64) {
	earlier := text
	for range maxAnswerLines {
		end := strings.LastIndexByte(earlier, '\n')
		if end < 0 {
			break
		}
		earlier = earlier[:end]
		_, said = u.lastUse(ID(e.Agent, e.Session, kind.Message, earlier), e.ValidFrom.UnixMicro())
		if said != 0 {
			return text[end+1:], said
		}
	}
	return text, 0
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
