package adapter

import "github.com/ansdb/ansdb/internal/record/importer/codex"

// Codex takes a question, or a field that it doesn't know, for an error of the hook's.
var codexCLI = dialect{
	name: "codex", read: readCodex, reply: replyWithoutAsking,
	takesContext: []string{SessionStart, UserPromptSubmit, PreToolUse, PostToolUse},
}

func readCodex(p *Payload) {
	readSharedEvents(p)
	c := call{id: p.raw.Get("tool_use_id").Display(), tool: p.Tool, input: p.Input}
	switch p.Event {
	case UserPromptSubmit:
		p.say(codex.HookPrompt(p.raw.Get("prompt")))
	case PostToolUse:
		c.result = new(codex.HookResult(p.Tool, p.raw.Get("tool_response")))
		fallthrough
	case PreToolUse:
		p.calls = []call{c}
	}
}
