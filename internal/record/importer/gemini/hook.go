package gemini

// What a hook is told is read here by the rules for a log, so that the two agree.

import (
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// HookPrompt returns a hook's prompt, less the context and the files that were put round it.
func HookPrompt(prompt string) format.Said {
	prompt, _, _ = strings.Cut(prompt, filesOpening)
	_, prompt, _ = cutHookContext(prompt)
	said := format.Said{Kind: kind.Observation, Text: rawjson.Quote(prompt)}
	if roleOf(rawjson.Builder{}.Text("type", "user").Raw("content", said.Text).Done().Fields()) == notice || slashCommand().MatchString(prompt) {
		said.Kind = kind.System
	}
	return said
}

// HookResult reads a hook's tool_response.
func HookResult(call outcome.Call, response rawjson.Value) format.Result {
	status, content, problem := "", response.First("llmContent", "returnDisplay"), response.Get("error")
	if problem.Given() {
		status = "error"
		if !content.Given() {
			content = problem.Get("message")
		}
	} else if !content.Given() {
		return format.Result{}
	}
	if text, attached := format.SplitContent(content); attached == nil {
		content = text
	}
	result, _ := resultOf(format.Call{Acts: call}, status, nil, content)
	return result
}
