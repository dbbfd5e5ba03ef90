// Package adapter turns each agent's hook payloads into ansdb's own terms, and a reply into
// the agent's. Nothing outside it knows how an agent's hooks speak.
package adapter

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/claudecode"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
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

	claude *claudecode.Payload
}

// Parse reads a hook's standard input. from and event are the hook's flags, and may be "".
func Parse(from, event string, text []byte) (*Payload, error) {
	if cmp.Or(from, Default) != Default {
		return nil, fmt.Errorf("there is no adapter for %q", from)
	}
	p, err := claudecode.ParsePayload(text)
	if err != nil {
		return nil, err
	}
	p.Event = cmp.Or(p.Event, event)
	raw := rawjson.Value(text)
	return &Payload{
		From: Default, Event: p.Event, Session: p.Session, Cwd: p.Cwd(), Transcript: raw.Get("transcript_path").Text(), Tool: p.Tool, Input: p.Input,
		AfterCompaction: p.AfterCompaction(), SentBack: raw.Get("stop_hook_active").True(), claude: p,
	}, nil
}

// Entries returns the events that the payload stands for, of which the last is the one that it is
// about. They all have ids, which are the same whenever the payload and the time are.
func (p *Payload) Entries(agent string, now time.Time) []ledger.Entry {
	return p.claude.Entries(agent, now)
}

// Outcome judges the payload of a call that has ended.
func (p *Payload) Outcome() outcome.Outcome { return p.claude.Outcome() }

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
	return slices.Contains([]string{SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, PostToolUseFailure}, p.Event)
}

// Encode returns what the hook is to print, which is nil if there is nothing to say.
func (p *Payload) Encode(r Reply) []byte {
	reply := rawjson.Builder{}.Text("systemMessage", r.Notice)
	if r.SendBack != "" {
		reply = reply.Text("decision", "block").Text("reason", r.SendBack)
	}
	if r.Context != "" && p.TakesContext() {
		output := rawjson.Builder{}.Text("hookEventName", p.Event).Text("additionalContext", r.Context)
		if r.Ask != "" {
			output = output.Text("permissionDecision", "ask").Text("permissionDecisionReason", r.Ask)
		}
		reply = reply.Raw("hookSpecificOutput", output.Done())
	}
	if len(reply) == 0 {
		return nil
	}
	return append(reply.Done(), '\n')
}

// EncodeNotice is Encode for a hook that could not read its payload.
func EncodeNotice(from, notice string) []byte {
	return (&Payload{From: from}).Encode(Reply{Notice: notice})
}
