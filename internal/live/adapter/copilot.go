package adapter

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/copilot"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Copilot's payloads are in camelCase, with no event's name, for a hook that is installed under a
// name in camelCase. For one in PascalCase, as in Claude Code's settings, they look like Claude Code's.
var copilotCLI = dialect{
	name: "copilot", sent: isFromCopilot, read: readCopilot, reply: replyAsCopilot,
	takesContext: []string{SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, PostToolUseFailure},
}

// isFromCopilot goes by the time, which Claude Code never gives, and Copilot always does.
func isFromCopilot(raw rawjson.Value) bool {
	if raw.First("sessionId", "tool_result") != nil {
		return true
	}
	log := raw.Get("transcript_path").Text()
	return raw.Get("timestamp") != nil && raw.First("permission_mode", "tool_response", "conversation_id") == nil &&
		(log == "" || strings.HasSuffix(log, "events.jsonl"))
}

var copilotEvents = map[string]string{"userPromptSubmitted": UserPromptSubmit, "agentStop": Stop}

// copilotTelltales name the event of a payload that has no name, by the first member that it has.
var copilotTelltales = []struct{ member, event string }{
	{"toolResult", PostToolUse}, {"agentName", ""}, {"errorContext", ""}, {"transformedPrompt", ""}, {"error", PostToolUseFailure},
	{"toolName", PreToolUse}, {"stopReason", Stop}, {"prompt", UserPromptSubmit}, {"trigger", PreCompact}, {"source", SessionStart}, {"reason", SessionEnd},
}

// copilotTools has Copilot's own names for the tools that it gives Claude Code's in PascalCase payloads.
var copilotTools = map[string]string{
	"Bash": "bash", "Read": "view", "Write": "create", "Edit": "edit", "Grep": "grep", "Glob": "glob",
	"WebFetch": "web_fetch", "WebSearch": "web_search", "AskUserQuestion": "ask_user", "TodoWrite": "update_todo", "Agent": "task", "Task": "task",
}

func copilotEvent(given string, raw rawjson.Value) string {
	if given != "" {
		return cmp.Or(copilotEvents[given], pascalCase(given))
	}
	for _, telltale := range copilotTelltales {
		if raw.Get(telltale.member) != nil {
			return telltale.event
		}
	}
	return ""
}

func pascalCase(name string) string {
	if name == "" || name[0] < 'a' || name[0] > 'z' {
		return name
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

func readCopilot(p *Payload) {
	raw := p.raw
	p.Event = copilotEvent(p.Event, raw)
	p.givenEvent = cmp.Or(p.givenEvent, p.Event)
	p.Session = cmp.Or(p.Session, raw.Get("sessionId").Display())
	p.Transcript = cmp.Or(p.Transcript, raw.Get("transcriptPath").Text())
	p.Tool = cmp.Or(copilotTools[p.Tool], p.Tool, raw.Get("toolName").Text())
	p.Input = format.Unquote(raw.First("toolArgs", "tool_input"))
	if at := format.FirstTime(raw.Get("timestamp")); !at.IsZero() {
		p.occasion = strconv.FormatInt(at.UnixMilli(), 10)
	}
	c := call{tool: p.Tool, input: p.Input, isUnlogged: true}
	switch p.Event {
	case UserPromptSubmit:
		p.say(format.Said{Kind: kind.Observation, Text: raw.Get("prompt")})
		return
	case PreToolUse:
	case PostToolUse:
		told := raw.First("toolResult", "tool_result")
		c.result = new(copilot.HookResult(c.acts(), told.First("resultType", "result_type").Text(), told.First("textResultForLlm", "text_result_for_llm")))
	case PostToolUseFailure:
		c.result = new(copilot.HookResult(c.acts(), "failure", asText(raw.Get("error"))))
	default:
		return
	}
	p.calls = []call{c}
}

// replyAsCopilot has no notice, since Copilot has no way to show one.
func replyAsCopilot(_ *Payload, r Reply) rawjson.Builder {
	reply := block(rawjson.Builder{}.Text("additionalContext", r.Context), r.SendBack)
	if r.Ask != "" {
		reply = reply.Text("permissionDecision", "ask").Text("permissionDecisionReason", r.Ask)
	}
	return reply
}
