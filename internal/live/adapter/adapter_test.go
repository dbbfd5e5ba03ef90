package adapter_test

// All payloads and logs in this package's tests are synthetic, but for those in captures_test.go.

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/live/adapter"
	"github.com/ansdb/ansdb/internal/storetest"
)

var everything = adapter.Reply{Context: "C", Ask: "A", SendBack: "B", Notice: "N"}

func TestAReplyHasOnlyWhatItsAgentTakes(t *testing.T) {
	const (
		notice  = `{"systemMessage":"N"}`
		blocked = `{"systemMessage":"N","decision":"block","reason":"B"}`
	)
	context := func(event, more string) string {
		return `{"systemMessage":"N","hookSpecificOutput":{"hookEventName":"` + event + `","additionalContext":"C"` + more + `}}`
	}
	const ask = `,"permissionDecision":"ask","permissionDecisionReason":"A"`
	for _, c := range []struct{ from, event, want string }{
		{"claude-code", "SessionStart", context("SessionStart", "")},
		{"claude-code", "PreToolUse", context("PreToolUse", ask)},
		{"claude-code", "PostToolUseFailure", context("PostToolUseFailure", "")},
		{"claude-code", "Stop", blocked},
		{"claude-code", "StopFailure", notice},
		{"claude-code", "PreCompact", notice},
		{"codex", "PreToolUse", context("PreToolUse", "")},
		{"codex", "PostToolUse", context("PostToolUse", "")},
		{"codex", "Stop", blocked},
		{"gemini", "BeforeAgent", context("BeforeAgent", "")},
		{"gemini", "BeforeTool", notice},
		{"gemini", "AfterTool", context("AfterTool", "")},
		{"gemini", "AfterAgent", blocked},
		{"copilot", "sessionStart", `{"additionalContext":"C"}`},
		{"copilot", "preToolUse", `{"additionalContext":"C"` + ask + `}`},
		{"copilot", "PostToolUse", `{"additionalContext":"C"}`},
		{"copilot", "agentStop", `{"decision":"block","reason":"B"}`},
		{"copilot", "Stop", `{"decision":"block","reason":"B"}`},
		{"copilot", "sessionEnd", ""},
		{"cursor", "postToolUse", `{"additional_context":"C"}`},
		{"cursor", "preToolUse", ""},
		{"cursor", "beforeSubmitPrompt", ""},
		{"cursor", "stop", `{"followup_message":"B"}`},
	} {
		p, err := adapter.Parse(c.from, c.event, []byte("{}"))
		storetest.Check(t, err)
		if got := strings.TrimSpace(string(p.Encode(everything))); got != c.want {
			t.Errorf("%s at %s got %s, want %s", c.from, c.event, got, c.want)
		}
		if got := p.Encode(adapter.Reply{}); got != nil {
			t.Errorf("with nothing to say, %s at %s got %s", c.from, c.event, got)
		}
	}
}

var senders = []struct{ flag, payload, from, event string }{
	{"", `{"hook_event_name":"Stop","session_id":"s"}`, "claude-code", "Stop"},
	{"", `{"hook_event_name":"Stop","session_id":"s","timestamp":"2026-01-01T00:00:00Z","transcript_path":"/s/events.jsonl"}`, "copilot", "Stop"},
	{"", `{"hook_event_name":"PostToolUse","session_id":"s","tool_name":"Bash","tool_result":{}}`, "copilot", "PostToolUse"},
	{"", `{"hook_event_name":"stop","conversation_id":"s","cursor_version":"3","status":"completed"}`, "cursor", "Stop"},
	{"claude-code", `{"hook_event_name":"Stop","session_id":"s","cursor_version":"3","status":"aborted"}`, "cursor", "Interrupt"},
	{"codex", `{"hook_event_name":"PostToolUse","session_id":"s","tool_name":"mcp__a__b","tool_response":{"content":[]}}`, "codex", "PostToolUse"},
	{"gemini", `{"hook_event_name":"AfterTool","session_id":"s","timestamp":"2026-01-01T00:00:00Z","tool_response":{"error":{}}}`, "gemini", "PostToolUseFailure"},
	{"copilot", `{"sessionId":"s","toolName":"bash","toolArgs":"{\"command\":\"ls\"}"}`, "copilot", "PreToolUse"},
	{"copilot", `{"sessionId":"s","toolName":"bash","error":"no"}`, "copilot", "PostToolUseFailure"},
	{"copilot", `{"sessionId":"s","stopReason":"end_turn"}`, "copilot", "Stop"},
	{"copilot", `{"sessionId":"s","stopReason":"end_turn","agentName":"explore"}`, "copilot", ""},
}

func TestTheSenderAndEventAreRecognised(t *testing.T) {
	for _, c := range senders {
		p, err := adapter.Parse(c.flag, "", []byte(c.payload))
		storetest.Check(t, err)
		if p.From != c.from || p.Event != c.event || p.Session != "s" {
			t.Errorf("%s is %s of %s in %q, want %s of %s", c.payload, p.Event, p.From, p.Session, c.event, c.from)
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	for _, c := range []struct{ from, payload, want string }{
		{"vim", "{}", "must be one of claude-code, codex"}, {"", " ", "is empty"}, {"codex", "[]", "not a JSON object"}, {"cursor", "{", "the payload: "},
	} {
		if _, err := adapter.Parse(c.from, "", []byte(c.payload)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q from %q gave %v, want %q", c.payload, c.from, err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range senders {
		f.Add("", []byte(c.payload))
	}
	for _, c := range results {
		f.Add(c.event, []byte("{"+c.members+"}"))
	}
	for _, s := range stories {
		for _, h := range s.turn(1, "Go.", "Done.").hooks {
			f.Add(h.event, []byte("{"+h.members+"}"))
		}
	}
	f.Add("PostToolBatch", []byte(`{"tool_calls":[1,{"tool_use_id":2,"tool_response":[{}]}]}`))
	f.Fuzz(func(t *testing.T, event string, payload []byte) {
		for _, from := range adapter.Names() {
			p, err := adapter.Parse(from, event, payload)
			if err != nil {
				continue
			}
			p.Outcome()
			if reply := p.Encode(everything); reply != nil && !json.Valid(reply) {
				t.Errorf("%s got the reply %s", from, reply)
			}
			for _, entry := range p.Entries(from, time.Unix(1e9, 0)) {
				// The ledger may refuse a session's name, but never a body.
				entry.Session = ""
				if err := entry.Validate(); err != nil {
					t.Errorf("%s made %s: %v", from, entry.Body, err)
				}
			}
		}
	})
}
