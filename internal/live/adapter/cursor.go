package adapter

import (
	"cmp"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

var cursorAgent = dialect{
	name: "cursor", read: readCursor, reply: replyAsCursor,
	sent:         func(raw rawjson.Value) bool { return raw.First("cursor_version", "conversation_id") != nil },
	takesContext: []string{SessionStart, PostToolUse, PostToolUseFailure},
}

var cursorEvents = map[string]string{"beforeSubmitPrompt": UserPromptSubmit}

// cursorStops has the event that a stop is, by its status, unless the turn was completed.
var cursorStops = map[string]string{"aborted": Interrupt, "error": StopFailure}

func readCursor(p *Payload) {
	raw := p.raw
	p.Event = cmp.Or(cursorEvents[p.Event], pascalCase(p.Event))
	p.Session = cmp.Or(raw.Get("conversation_id").Display(), p.Session)
	p.Input = format.Unquote(p.Input)
	for _, root := range raw.Get("workspace_roots").Elements() {
		p.Cwd = cmp.Or(p.Cwd, root.Text())
	}
	// Cursor's log has no results, and hardly any times. What only it has would land in the
	// wrong place among the hook's events, so it is not offered for import.
	p.Transcript, p.outranksLog = "", true
	loops, _ := format.Integer(raw.Get("loop_count"))
	p.SentBack = p.SentBack || loops > 0
	generation := raw.Get("generation_id").Display()
	if generation != "" && (p.Event == UserPromptSubmit || p.Event == Stop || p.Event == "AfterAgentResponse" || p.Event == PreCompact) {
		p.occasion = format.Digest(generation, raw.Get("loop_count").Display(), raw.Get("context_tokens").Display())
	}
	c := call{id: raw.Get("tool_use_id").Display(), tool: p.Tool, input: p.Input, isUnlogged: true, millis: raw.Get("duration")}
	switch p.Event {
	case UserPromptSubmit:
		p.say(format.Said{Kind: kind.Observation, Text: raw.Get("prompt")})
	case "AfterAgentResponse":
		p.say(format.Said{Kind: kind.Message, Text: raw.Get("text")})
	case Stop:
		p.Event = cmp.Or(cursorStops[raw.Get("status").Text()], Stop)
	case PreCompact:
		// Nothing follows it, and a hook can't stop it.
		tokens, _ := format.Integer(raw.Get("context_tokens"))
		p.compaction = format.Compaction{Trigger: raw.Get("trigger").Text(), PreTokens: max(tokens, 0)}.Body()
	case PreToolUse:
		p.calls = []call{c}
	case PostToolUse:
		c.result = cursorResult(c.acts(), raw.First("tool_output", "tool_response"))
		p.calls = []call{c}
	case PostToolUseFailure:
		c.result = failure(raw.First("error_message", "error"), raw.Get("is_interrupt").True())
		if raw.Get("failure_type").Text() == "permission_denied" {
			c.result.Stop = outcome.StopDenied
		}
		p.calls = []call{c}
	}
}

func cursorResult(acts outcome.Call, output rawjson.Value) *format.Result {
	if !output.Given() {
		return &format.Result{}
	}
	if !acts.Shell {
		return &format.Result{Content: output, Flag: outcome.FlagReturned}
	}
	// A command that fails has still returned, so only its exit code tells.
	told := format.Unquote(output)
	result := &format.Result{Content: output, ExitCode: format.ExitCode(told.First("exitCode", "exit_code"))}
	var streams []rawjson.Value
	for _, name := range []string{"output", "stdout", "stderr"} {
		if told.Get(name).Text() != "" {
			streams = append(streams, told.Get(name))
		}
	}
	if streams != nil || result.ExitCode != nil {
		result.Content = rawjson.JoinStrings(streams)
	}
	return result
}

// replyAsCursor says nothing before a call, since Cursor blocks it on a reply that it can't read.
func replyAsCursor(_ *Payload, r Reply) rawjson.Builder {
	return rawjson.Builder{}.Text("additional_context", r.Context).Text("followup_message", r.SendBack)
}
