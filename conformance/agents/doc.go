// Package agents runs the real Claude Code, Codex and Gemini CLI against a scripted model,
// in a sandbox, and checks what ansdb makes of their work. See docs/agents-in-ci.md.
package agents
