package claudecode

// What a hook is told is read here by the rules for a transcript, so that the two agree.

import (
	"cmp"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// HookPrompt splits a hook's prompt by who wrote it. fromHarness says that no person sent it.
func HookPrompt(text rawjson.Value, fromHarness bool) (parts []format.Said) {
	said := sender(&record{injected: fromHarness}, text)
	injected, typed := splitInjected(text, said != kind.Observation || isSlashCommand(text.Text()))
	if said == kind.Observation {
		said = kind.System
	}
	if injected != nil {
		parts = append(parts, format.Said{Kind: said, Text: injected})
	}
	if typed != nil {
		parts = append(parts, format.Said{Kind: kind.Observation, Text: typed})
	}
	return parts
}

// isSlashCommand tells "/review 12" from a prompt that starts with a path.
func isSlashCommand(prompt string) bool {
	name, _, _ := strings.Cut(strings.ReplaceAll(prompt, "\n", " "), " ")
	return len(name) > 1 && name[0] == '/' && !strings.ContainsAny(name[1:], "/.")
}

// HookResult reads the tool_response of a call that returned.
func HookResult(response rawjson.Value) format.Result {
	r := format.Result{Details: keptDetails(response), Stop: outcome.StopIn(response), Flag: outcome.FlagReturned}
	if output := responseText(response); output != "" {
		r.Content = rawjson.Quote(output)
	}
	if response.Kind() == rawjson.Object {
		r.Flag, r.ExitCode = outcome.Stated(response)
		if r.Flag == outcome.NoFlag && r.ExitCode == nil {
			r.Flag = outcome.FlagOK
		}
	}
	return r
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
