package claudecode

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/spool"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// The hook events that are more than kept.
const (
	SessionStart       = "SessionStart"
	UserPromptSubmit   = "UserPromptSubmit"
	PreToolUse         = "PreToolUse"
	PostToolUse        = "PostToolUse"
	PostToolUseFailure = "PostToolUseFailure"
	PermissionDenied   = "PermissionDenied"
	Stop               = "Stop"
	SubagentStop       = "SubagentStop"
	PreCompact         = "PreCompact"
	PostCompact        = "PostCompact"
)

// Payload is what Claude Code gives a hook.
type Payload struct {
	Event string
	// Session is PARENT/AGENT_ID for a subagent, as in an import.
	Session string
	Tool    string
	Input   rawjson.Value

	raw rawjson.Value
}

// ParsePayload reads a hook's standard input.
func ParsePayload(text []byte) (*Payload, error) {
	raw, err := rawjson.Clean(bytes.ToValidUTF8(text, []byte("\uFFFD")), rawjson.MaxDepth-1)
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New("the payload is empty")
	case err != nil:
		return nil, fmt.Errorf("the payload: %w", err)
	case raw.Kind() != rawjson.Object:
		return nil, fmt.Errorf("the payload is %s, not a JSON object", raw.Kind())
	}
	p := &Payload{raw: raw, Event: raw.Get("hook_event_name").Text(), Session: raw.Get("session_id").Display(), Tool: raw.Get("tool_name").Text(), Input: raw.Get("tool_input")}
	if subagent := raw.Get("agent_id").Display(); subagent != "" {
		p.Session += "/" + subagent
	}
	return p, nil
}

// Cwd returns the session's working folder.
func (p *Payload) Cwd() string { return p.raw.Get("cwd").Text() }

// AfterCompaction reports whether a SessionStart follows a compaction.
func (p *Payload) AfterCompaction() bool { return p.raw.Get("source").Text() == "compact" }

// Entries returns the events that the payload stands for, which all have ids. The
// last is the one that it is about.
func (p *Payload) Entries(agent string, now time.Time) (entries []ledger.Entry) {
	// name makes the id the same whenever the hook sees the same thing.
	add := func(eventKind, name string, at time.Time, body rawjson.Builder) {
		id := kind.LivePrefix + rand.Text()
		if name != "" {
			id = spool.ID(agent, p.Session, eventKind, name)
		}
		entries = append(entries, ledger.Entry{
			Kind: eventKind, Agent: agent, Session: p.Session, ID: id, ValidFrom: at, Body: []byte(body.Text("source", "hook").Done()),
		})
	}
	began := now
	if millis, ok := p.raw.Get("duration_ms").Int(); ok && 0 < millis && millis < (24*time.Hour).Milliseconds() {
		began = now.Add(-time.Duration(millis) * time.Millisecond)
	}
	if parent := p.raw.Get("session_id").Display(); p.Session != "" {
		body := rawjson.Builder{}.Text("cwd", p.raw.Get("cwd").Text())
		if parent != p.Session {
			body = body.Text("parent", parent)
		}
		add(kind.Session, "first", began, body)
	}
	text := p.raw.Get("last_assistant_message")
	if p.Event == UserPromptSubmit {
		text = p.raw.Get("prompt")
	}
	switch {
	case p.Event == PreToolUse:
		add(kind.ToolCall, p.useID(), now, p.callBody())
	case p.Event == PostToolUse || p.Event == PostToolUseFailure || p.Event == PermissionDenied:
		body := p.resultBody()
		if p.useID() != "" {
			// The hook may not have been called before the tool was.
			add(kind.ToolCall, p.useID(), began, p.callBody())
		} else {
			body = body.Raw("input", given(p.Input, rawjson.Value("{}")))
		}
		add(kind.ToolResult, p.useID(), now, body)
	case p.Event == UserPromptSubmit && text.Kind() == rawjson.String:
		injected, typed := splitInjected(text, isSlashCommand(text.Text()))
		if injected != nil {
			add(kind.System, "", now, format.Sized(injected).Raw("text", injected))
		}
		if typed != nil {
			add(kind.Observation, "", now, format.Sized(typed).Raw("text", typed))
		}
	case (p.Event == Stop || p.Event == SubagentStop) && text.Text() != "":
		add(kind.Message, "", now, format.Sized(text).Raw("text", text))
	case p.Event == PostCompact:
		add(kind.Compaction, "", now, rawjson.Builder{}.Text("trigger", p.raw.Get("trigger").Text()).Raw("summary", p.raw.Get("compact_summary")))
	default:
		add(kind.Other, "", now, format.Sized(p.raw).Text("type", cmp.Or(p.Event, "untyped")).Raw("record", p.raw))
	}
	return entries
}

// isSlashCommand tells "/review 12" from a prompt that starts with a path.
func isSlashCommand(prompt string) bool {
	name, _, _ := strings.Cut(strings.ReplaceAll(prompt, "\n", " "), " ")
	return len(name) > 1 && name[0] == '/' && !strings.ContainsAny(name[1:], "/.")
}

// given returns v, unless it is absent or null.
func given(v, otherwise rawjson.Value) rawjson.Value {
	if v.Given() {
		return v
	}
	return otherwise
}

func (p *Payload) useID() string { return p.raw.Get("tool_use_id").Display() }

// callID pairs by content where an old release gives no id.
func (p *Payload) callID() string {
	return cmp.Or(p.useID(), fmt.Sprintf("%x", sha256.Sum256(slices.Concat([]byte(p.Tool), p.Input)))[:24])
}

func (p *Payload) callBody() rawjson.Builder {
	return format.Sized(p.Input).Text("call_id", p.callID()).Text("tool", p.Tool).Raw("input", p.Input)
}

// maxOutput leaves room in a body for the rest. Of a longer output both ends are kept.
const maxOutput = ledger.MaxBodyBytes / 8

func (p *Payload) resultBody() rawjson.Builder {
	response := p.raw.Get("tool_response")
	r := format.Result{Details: keptDetails(response), Stop: outcome.StopIn(response)}
	var output string
	switch {
	case p.Event == PermissionDenied:
		r.Stop, output = outcome.StopDenied, p.raw.Get("reason").Display()
	case p.Event == PostToolUseFailure:
		r.Flag, output = outcome.FlagError, p.raw.Get("error").Display()
		if p.raw.Get("is_interrupt").True() {
			r.Stop = outcome.StopInterrupted
		}
	case response.Kind() == rawjson.Object:
		output = responseText(response)
		r.Flag, r.ExitCode = outcome.Stated(response)
		if r.Flag == outcome.NoFlag && r.ExitCode == nil {
			r.Flag = outcome.FlagOK
		}
	default:
		r.Flag, output = outcome.FlagReturned, responseText(response)
	}
	if len(output) > maxOutput {
		output = fmt.Sprintf("%s\n[%d bytes are left out]\n%s", output[:maxOutput/2], len(output)-maxOutput, output[len(output)-maxOutput/2:])
	}
	if output != "" {
		r.Content = rawjson.Quote(output)
	}
	return r.Body(format.Call{ID: p.callID(), Tool: p.Tool, Acts: outcome.Describe(p.Tool, p.Input)}).Raw("duration_ms", p.raw.Get("duration_ms"))
}

// Outcome judges the payload of a call that has ended.
func (p *Payload) Outcome() outcome.Outcome {
	return outcome.ReadStored("", p.resultBody().Done()).Outcome(outcome.Describe(p.Tool, p.Input))
}

// responseText returns what the model is shown of a tool's response, as near as can be told.
func responseText(response rawjson.Value) string {
	stdout, stderr, isEdit := response.Get("stdout"), response.Get("stderr"), response.Get("structuredPatch") != nil
	content, _ := format.SplitContent(given(response.Get("file").Get("content"), response.Get("content")))
	switch {
	case response.Kind() != rawjson.Object:
		text, _ := format.SplitContent(response)
		return cmp.Or(text.Display(), response.Display())
	case stdout != nil || stderr != nil:
		return strings.Trim(stdout.Display()+"\n"+stderr.Display(), "\n")
	case content.Text() != "" && !isEdit:
		return content.Text()
	}
	// An edit's response repeats its input, and the whole file.
	var kept rawjson.Builder
	for key, value := range response.Members() {
		if !isEdit || len(value) < 256 {
			kept = kept.Raw(string(key), value)
		}
	}
	return string(kept.Done())
}
