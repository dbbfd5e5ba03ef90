package adapter

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/claudecode"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

var claudeCode = dialect{
	name: Default, read: readClaudeCode, reply: replyAsClaudeCode,
	takesContext: []string{SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, PostToolUseFailure},
}

// personalSources lists the sources of a prompt that a person may have typed.
var personalSources = []string{"", "user", "sdk"}

func readClaudeCode(p *Payload) {
	raw := p.raw
	// A compaction is written by a subagent of no type, which is no session and has no log.
	if p.Event == SubagentStop && string(raw.Get("agent_type")) == `""` {
		p.Transcript = ""
		return
	}
	readSharedEvents(p)
	c := call{id: raw.Get("tool_use_id").Display(), tool: p.Tool, input: p.Input, millis: raw.Get("duration_ms")}
	switch p.Event {
	case UserPromptSubmit:
		if raw.Get("prompt").Kind() == rawjson.String {
			p.said = claudecode.HookPrompt(raw.Get("prompt"), !slices.Contains(personalSources, raw.Get("source").Text()))
		}
		return
	case "PostToolBatch":
		readBatch(p)
		return
	case PreToolUse:
	case PostToolUse:
		c.result = &format.Result{}
		if raw.Get("tool_response").Given() {
			*c.result = claudecode.HookResult(raw.Get("tool_response"))
		}
	case PostToolUseFailure:
		c.result = failure(raw.Get("error"), raw.Get("is_interrupt").True())
	case "PermissionDenied":
		c.result = &format.Result{Content: asText(raw.Get("reason")), Stop: outcome.StopDenied}
	default:
		return
	}
	p.calls = []call{c}
}

// readSharedEvents reads what Claude Code and Codex tell in the same words.
func readSharedEvents(p *Payload) {
	raw := p.raw
	if subagent := raw.Get("agent_id").Display(); subagent != "" {
		p.parent, p.Session = p.Session, p.Session+"/"+subagent
	}
	switch p.Event {
	case SessionStart:
		p.AfterCompaction = raw.Get("source").Text() == "compact"
	case SubagentStop:
		p.Transcript = raw.Get("agent_transcript_path").Text()
		fallthrough
	case Stop:
		p.say(format.Said{Kind: kind.Message, Text: raw.Get("last_assistant_message")})
	case PostCompact:
		p.compaction = rawjson.Builder{}.Text("trigger", raw.Get("trigger").Text()).Raw("summary", raw.Get("compact_summary"))
	}
	// Only the turn's id tells a second hook's copy from the same words in the next turn.
	if raw.First("prompt_id", "turn_id").Display() != "" {
		p.occasion = format.Digest(string(raw))
	}
}

// readBatch reads what the model was told of each call of a response. That is the only word of
// a call that was refused before it ran, such as an edit whose text isn't found.
func readBatch(p *Payload) {
	for _, told := range p.raw.Get("tool_calls").Elements() {
		id, response := told.Get("tool_use_id").Display(), told.Get("tool_response")
		if id == "" || !response.Given() {
			continue
		}
		text, _ := format.SplitContent(response)
		result := &format.Result{Content: text}
		if strings.HasPrefix(text.Text(), "<tool_use_error>") || strings.HasPrefix(text.Text(), "Exit code ") {
			result.Flag = outcome.FlagError
		}
		p.calls = append(p.calls, call{id: id, tool: told.Get("tool_name").Text(), input: told.Get("tool_input"), result: result, isFallback: true})
	}
	p.isNoise = p.calls == nil
}

func failure(message rawjson.Value, isInterrupt bool) *format.Result {
	result := &format.Result{Content: asText(message), Flag: outcome.FlagError}
	if isInterrupt {
		result.Stop = outcome.StopInterrupted
	}
	return result
}

// asText returns any value as a string, or nil for an empty one.
func asText(v rawjson.Value) rawjson.Value {
	if v.Display() == "" {
		return nil
	}
	return rawjson.Quote(v.Display())
}

func replyAsClaudeCode(p *Payload, r Reply) rawjson.Builder {
	reply := block(rawjson.Builder{}.Text("systemMessage", r.Notice), r.SendBack)
	if r.Context == "" && r.Ask == "" {
		return reply
	}
	output := rawjson.Builder{}.Text("hookEventName", p.givenEvent).Text("additionalContext", r.Context)
	if r.Ask != "" {
		output = output.Text("permissionDecision", "ask").Text("permissionDecisionReason", r.Ask)
	}
	return reply.Raw("hookSpecificOutput", output.Done())
}

// block keeps a turn from ending, if there is a reason to.
func block(reply rawjson.Builder, reason string) rawjson.Builder {
	if reason == "" {
		return reply
	}
	return reply.Text("decision", "block").Text("reason", reason)
}

// replyWithoutAsking is for the agents that take Claude Code's replies, but for its question.
func replyWithoutAsking(p *Payload, r Reply) rawjson.Builder {
	r.Ask = ""
	return replyAsClaudeCode(p, r)
}
