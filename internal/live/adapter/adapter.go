// Package adapter turns each agent's hook payloads into ansdb's own terms, and a reply into
// the agent's. Nothing outside it knows how an agent's hooks speak.
package adapter

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Default is the agent whose hook names none.
const Default = "claude-code"

// The events in ansdb's terms, which are Claude Code's names. Reflex rules use them for every agent.
const (
	SessionStart       = "SessionStart"
	SessionEnd         = "SessionEnd"
	UserPromptSubmit   = "UserPromptSubmit"
	PreToolUse         = "PreToolUse"
	PostToolUse        = "PostToolUse"
	PostToolUseFailure = "PostToolUseFailure"
	Stop               = "Stop"
	StopFailure        = "StopFailure"
	Interrupt          = "Interrupt"
	SubagentStop       = "SubagentStop"
	PreCompact         = "PreCompact"
	PostCompact        = "PostCompact"
)

// Payload is what an agent told its hook.
type Payload struct {
	// From is the agent that sent it, which is also the name of the format of its logs.
	From  string
	Event string
	// Session is PARENT/AGENT_ID for a subagent, as in an import.
	Session string
	Cwd     string
	// Transcript is the path that the payload gives for the session's log, or "".
	Transcript string
	Tool       string
	Input      rawjson.Value
	// AfterCompaction says that a SessionStart follows a compaction.
	AfterCompaction bool
	// SentBack says that a hook has already kept this turn from ending.
	SentBack bool

	raw rawjson.Value
	news
}

// dialect is how one agent's hooks speak.
type dialect struct {
	name string
	// sent reports whether a payload that came by a hook in Claude Code's settings is this agent's.
	sent func(raw rawjson.Value) bool
	// read fills in a payload, whose Event is still the agent's own name for it.
	read func(p *Payload)
	// takesContext lists the events at which a reply's Context reaches the model.
	takesContext []string
	// reply gets only the parts of a Reply that suit the event.
	reply func(p *Payload, r Reply) rawjson.Builder
}

var dialects = []*dialect{&claudeCode, &codexCLI, &geminiCLI, &copilotCLI, &cursorAgent}

// Names lists the agents that have an adapter.
func Names() (names []string) {
	for _, d := range dialects {
		names = append(names, d.name)
	}
	return names
}

// dialectOf returns nil for an agent that has no adapter.
func dialectOf(from string) *dialect {
	i := slices.Index(Names(), cmp.Or(from, Default))
	if i < 0 {
		return nil
	}
	return dialects[i]
}

// Parse reads a hook's standard input. from and event are the hook's flags, and may be "".
func Parse(from, event string, text []byte) (*Payload, error) {
	d := dialectOf(from)
	if d == nil {
		return nil, fmt.Errorf("--from is %q, and must be one of %s", from, strings.Join(Names(), ", "))
	}
	// The margin is for the body that keeps the payload.
	raw, err := rawjson.Clean(bytes.ToValidUTF8(text, []byte("\uFFFD")), rawjson.MaxDepth-1)
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New("the payload is empty")
	case err != nil:
		return nil, fmt.Errorf("the payload: %w", err)
	case raw.Kind() != rawjson.Object:
		return nil, fmt.Errorf("the payload is %s, not a JSON object", raw.Kind())
	}
	sender := slices.IndexFunc(dialects, func(other *dialect) bool { return other.sent != nil && other.sent(raw) })
	if d.name == Default && sender >= 0 {
		d = dialects[sender]
	}
	// Every agent's payloads started as copies of Claude Code's.
	p := &Payload{
		From: d.name, Event: cmp.Or(raw.Get("hook_event_name").Text(), event), Session: raw.Get("session_id").Display(),
		Cwd: raw.Get("cwd").Text(), Transcript: raw.Get("transcript_path").Text(), Tool: raw.Get("tool_name").Text(),
		Input: raw.Get("tool_input"), SentBack: raw.Get("stop_hook_active").True(), raw: raw,
	}
	p.givenEvent = p.Event
	d.read(p)
	return p, nil
}

// Reply is what ansdb has to say. An agent gets the parts that it has a way to take.
type Reply struct {
	// Context is for the model.
	Context string
	// Ask is why the person should be asked before the call runs.
	Ask string
	// SendBack is why the turn must not end, for the model.
	SendBack string
	// Notice is for the person.
	Notice string
}

// TakesContext reports whether a reply's Context reaches the model, and does nothing else.
func (p *Payload) TakesContext() bool {
	d := dialectOf(p.From)
	return d != nil && slices.Contains(d.takesContext, p.Event)
}

// Encode returns what the hook is to print, which is nil if there is nothing to say.
func (p *Payload) Encode(r Reply) []byte {
	if !p.TakesContext() {
		r.Context = ""
	}
	if p.Event != PreToolUse {
		r.Ask = ""
	}
	if p.Event != Stop && p.Event != SubagentStop {
		r.SendBack = ""
	}
	reply := cmp.Or(dialectOf(p.From), &claudeCode).reply(p, r)
	if len(reply) == 0 {
		return nil
	}
	return append(reply.Done(), '\n')
}

// EncodeNotice is Encode for a hook that could not read its payload.
func EncodeNotice(from, notice string) []byte {
	return (&Payload{From: from}).Encode(Reply{Notice: notice})
}
