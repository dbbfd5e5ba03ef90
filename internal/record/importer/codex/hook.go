package codex

// What a hook is told is read here by the rules for a rollout, so that the two agree.

import (
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// HookPrompt reads a hook's prompt. A hook's reason for blocking a stop may come as one.
func HookPrompt(text rawjson.Value) format.Said {
	if strings.HasPrefix(text.Text(), "<hook_prompt") {
		return format.Said{Kind: kind.System, Text: text}
	}
	return format.Said{Kind: kind.Observation, Text: text}
}

// HookResult reads a hook's tool_response. Only a patch's has an exit code.
func HookResult(tool string, response rawjson.Value) format.Result {
	if strings.HasPrefix(tool, "mcp__") && response.Get("content") != nil {
		end, _ := parseEnding("McpToolCall", rawjson.Builder{}.Raw("result", response).Done())
		return end.Result
	}
	o := parseOutput(rawjson.Builder{}.Raw("output", response).Done())
	// A command's response is only what it printed, which may be nothing, or look like a header.
	if tool == "Bash" && o.Stop == "" {
		return format.Result{Content: response}
	}
	return o.Result
}
