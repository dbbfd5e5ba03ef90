package trail

import (
	"bytes"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// These are the Name of a System step that is a compaction's summary, and of an Other step
// that is a rewind from a known time, or the hook's word that a turn has ended with no answer,
// or that the whole session has.
const (
	Summary    = "summary"
	Rewind     = "rewind"
	TurnEnd    = "turn end"
	SessionEnd = "session end"
)

// summaryOpening tells Claude Code's summaries in stores of the first release, which marked none.
const summaryOpening = "This session is being continued from a previous conversation"

// contentKeys has, for each code, the key of a body that goes into the agent's context.
// Only the hook gives a compaction a summary of its own.
var contentKeys = [...]string{
	Observation: "text", Message: "text", System: "text", Thinking: "text",
	Call: "input", Result: "output", Compaction: "summary",
}

func (s *Step) hasSize() bool { return int(s.Code) < len(contentKeys) && contentKeys[s.Code] != "" }

// sizeOf is the length of a value's text, without decoding it. It takes each escape for one byte
// in two, which is right for all but \u.
func sizeOf(v rawjson.Value) int {
	switch {
	case !v.Given():
		return 0
	case v.Kind() != rawjson.String:
		return len(v)
	}
	return len(v) - len(`""`) - bytes.Count(v, []byte(`\`)) + bytes.Count(v, []byte(`\\`))
}

// describeContext sets the Size and the Name of a step whose shape keeps no key.
func (s *Step) describeContext(body rawjson.Value) {
	if s.hasSize() {
		s.Size = sizeOf(body.Get(contentKeys[s.Code]))
	}
	switch s.Code {
	case System:
		if body.Get("type").Text() == Summary || bytes.HasPrefix(body.Get("text"), []byte(`"`+summaryOpening)) {
			s.Name = Summary
		}
	case Other:
		// These can be large, and hardly any is a rewind.
		if bytes.Contains(body, []byte(`"dropped_from"`)) && body.Get("type").Text() == Rewind {
			s.Name = Rewind
		}
		if s.Live && body.Get("ends_turn").True() {
			s.Name = TurnEnd
		}
		if s.Live && body.Get("ends_session").True() {
			s.Name = SessionEnd
		}
	default:
	}
}
