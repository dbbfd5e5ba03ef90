package otlp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

type codexSession struct {
	// Refused has the ids of the calls that were refused, until their results come.
	Refused []string `json:",omitempty"`
	// InScript says that a script has made calls, and its own result is yet to come.
	InScript bool `json:",omitempty"`
}

// codexRefusals are the decisions after which a call isn't run.
var codexRefusals = []string{"denied", "abort", "timed_out"}

func isCodex(rec *record) bool { return strings.HasPrefix(rec.name, "codex.") }

func (r *reader) codexPrompt(rec *record) {
	r.describe(rec)
	r.Say(kind.Observation, rec.id+":prompt", rec.attributes.content("prompt"))
}

// codexResponse reads an event of a response's stream, of which one has the tokens.
func (r *reader) codexResponse(rec *record) {
	if u, found := r.usageOf(rec, tokenConventions); found {
		u.ResponseID = rec.id
		r.Usage(rec.id+":usage", u)
	}
}

func (r *reader) codexDecision(rec *record) {
	if slices.Contains(codexRefusals, rec.attributes.text("decision")) {
		s := &r.session(r.Session).Codex
		s.Refused = pushed(s.Refused, rec.attributes.text("call_id"))
	}
}

func (r *reader) codexToolResult(rec *record) {
	s := &r.session(r.Session).Codex
	id, tool := rec.attributes.text("call_id"), rec.attributes.text("tool_name")
	input, output := rec.attributes.content("arguments"), rec.attributes.content("output")
	// In code mode the model writes a script, and each call that it makes has its own record.
	if tool == "exec" && format.Unquote(input).Kind() != rawjson.Object {
		madeCalls := s.InScript || strings.Contains(input.Text(), "tools.") && !strings.HasPrefix(output.Text(), "Script failed")
		s.InScript = false
		if madeCalls {
			return
		}
		input = rawjson.Builder{}.Raw("code", input).Done()
	}
	s.InScript = s.InScript || strings.HasPrefix(id, "exec-")

	// Some providers number each response's calls afresh, so the id can't be the place.
	call := r.call(rec, rec.id, cmp.Or(id, rec.id), tool, input)
	result := codexResult(rec, call, output)
	if i := slices.Index(s.Refused, id); i >= 0 {
		result.Stop = outcome.StopDenied
		s.Refused = slices.Delete(s.Refused, i, i+1)
	}
	r.end(call, rec.start, result)
}

// These match Codex's own words at the start of an output.
var (
	codexHeader = pattern.Lazy(`^(?:(?:Chunk ID|Wall time|Original token count|Total output lines): [^\n]*\n|` +
		`(?:Process exited with code|Exit code:) (-?\d+)\n|(Process running) with session ID \d+\n)+Output:\n?`)
	codexAborted = pattern.Lazy(`^(?:Wall time: [^\n]*\n)?aborted(?: by user[^\n]*)?$`)
	codexCut     = pattern.Lazy(`\[\.\.\. telemetry preview truncated \.\.\.\]\s*$`)
)

// codexResult reads a call's end. Codex calls a command a success whatever its exit code,
// which is only in the output's header.
func codexResult(rec *record, call openCall, output rawjson.Value) format.Result {
	const window = 512
	result, text := format.Result{Content: output}, output.Text()
	head, tail := text[:min(len(text), window)], text[max(len(text)-window, 0):]
	switch header := codexHeader().FindStringSubmatch(head); {
	case header != nil:
		result.Content, result.ExitCode = rawjson.Quote(text[len(header[0]):]), format.ExitCode(rawjson.Quote(header[1]))
		if header[2] != "" {
			result.Stop = outcome.StopBackground
		}
	case codexAborted().MatchString(head):
		result.Stop = outcome.StopInterrupted
	case rec.failed(), strings.HasPrefix(text, "Script failed"):
		result.Flag = outcome.FlagError
	case !isShell(call) && call.Tool != "write_stdin":
		result.Flag = outcome.FlagReturned
	}
	return withoutBlindSuccess(call, result, rec.attributes.text("output_truncated") == "true" || codexCut().MatchString(tail))
}
