package otlp

import (
	"cmp"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// claudeInputs gives the key of a tool's input that each attribute of its span stands for.
var claudeInputs = [][2]string{{"full_command", "command"}, {"file_path", "file_path"}, {"skill_name", "skill"}, {"subagent_type", "subagent_type"}}

// claudeInput returns as much of a call's input as the record has, or nil.
func claudeInput(rec *record) rawjson.Value {
	input := format.Unquote(rec.attributes.get("tool_input", "gen_ai.tool.call.arguments"))
	parameters := format.Unquote(rec.attributes.get("tool_parameters"))
	if input.Kind() == rawjson.Object {
		// Long values are cut in tool_input, but full_command is whole.
		return mapMembers(input, func(key string, v rawjson.Value) rawjson.Value {
			if whole := parameters.Get("full_command"); key == "command" && whole != nil {
				return whole
			}
			return v
		})
	}
	var rebuilt rawjson.Builder
	for _, names := range claudeInputs {
		value := rec.attributes.get(names[0])
		if value == nil {
			value = parameters.Get(names[0])
		}
		rebuilt = rebuilt.Raw(names[1], value)
	}
	if rebuilt == nil {
		return nil
	}
	return rebuilt.Done()
}

func (r *reader) claudeCall(rec *record) openCall {
	id := rec.attributes.text(callIDNames...)
	place := sharedPlace(rec, r.enterSubagent(rec), id)
	if !rec.isLog {
		id = cmp.Or(id, rec.span)
	}
	return r.call(rec, place, cmp.Or(id, rec.id), rec.tool(), claudeInput(rec))
}

// claudeResult makes a result. Claude Code fails a command whose exit code is a failure, so its
// success is worth more than that of other sources.
func claudeResult(call openCall, end ending, output rawjson.Value) format.Result {
	result := format.Result{Content: output, Flag: outcome.FlagOK}
	if end.Stop != "" {
		result.Flag = outcome.NoFlag
	}
	end.applyTo(&result)
	return withoutBlindSuccess(call, result, output == nil)
}

func (r *reader) claudeToolResult(rec *record) {
	call := r.claudeCall(rec)
	result := claudeResult(call, endingOf(rec), nil)
	if claudeInput(rec).Get("run_in_background").True() && !rec.failed() {
		result.Stop = outcome.StopBackground
	}
	r.end(call, rec.start, result)
	if branch := rec.attributes.text("vcs.ref.head.name"); branch != "" {
		r.Describe(format.Digest(r.Session, branch)+":branch", format.Session{Branch: branch})
	}
}

// claudeDecision reads a refusal, after which there may be no record of a result. One with no
// id is from a release that always writes that record.
func (r *reader) claudeDecision(rec *record) {
	if end := endingOf(rec); end.Stop == outcome.StopDenied && rec.attributes.text(callIDNames...) != "" {
		r.end(r.claudeCall(rec), rec.start, format.Result{Stop: end.Stop})
	}
}

// claudeToolSpan reads a call. The span ends well even if the call fails: only a child tells.
func (r *reader) claudeToolSpan(rec *record) {
	call, output := r.claudeCall(rec), claudeOutput(rec, rec.tool())
	own, end := r.trace(rec.trace).node(rec.span), endingOf(rec)
	if !end.isBad() && own.Child.IsStage {
		end = own.Child
	}
	if !end.isBad() && !end.IsStage && output == nil && rec.attributes.get("success") == nil {
		r.setOpen(own, &call)
		return
	}
	r.end(call, rec.ended(), claudeResult(call, end, output))
}

// claudeOutput returns what a tool returned, if its span has that.
func claudeOutput(rec *record, tool string) rawjson.Value {
	for _, event := range rec.events {
		switch {
		case event.name != "tool.output":
		// For a tool that writes, the content is what it was given.
		case tool == "Read":
			return event.attributes.content("output", "content")
		default:
			return event.attributes.content("output", "diff")
		}
	}
	return rec.attributes.content(resultNames...)
}

// claudeToolStage ends a call whose own span was read before, or may never be.
func (r *reader) claudeToolStage(rec *record) {
	parent := r.trace(rec.trace).node(rec.parent)
	id := rec.attributes.text(callIDNames...)
	switch {
	case parent.Open != nil && parent.Child.IsStage:
		call := *parent.Open
		r.setOpen(parent, nil)
		r.end(call, parent.Child.At, claudeResult(call, parent.Child, nil))
	// A failure has no output to wait for.
	case !parent.IsTool && parent.Child.isBad() && id != "":
		place := sharedPlace(rec, r.enterSubagent(rec), id)
		call := openCall{format.Call{ID: id, Tool: rec.attributes.text(toolNames...)}, place, r.Session, rec.line}
		r.end(call, parent.Child.At, claudeResult(call, parent.Child, nil))
	}
}
