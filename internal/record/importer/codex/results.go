package codex

import (
	"cmp"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// output is a call's output, less the header that Codex puts before a command's.
type output struct {
	format.Result
	hasHeader bool
	// process is the id of a command that is still running.
	process string
}

// These match Codex's own words at the very start of an output.
var (
	failure   = pattern.Lazy(`^(?:(?:exec_command|write_stdin|apply_patch verification|unified exec) failed|failed to parse function arguments|unsupported (?:custom tool )?call|failed in sandbox|execution error|tool call error|Script failed)\b`)
	refusal   = pattern.Lazy(`^(?:(?:exec_command failed[^\n]*)?\bRejected\(|(?:exec command |patch )?rejected(?: by user|: )|user (?:rejected|cancelled) MCP|approval policy is )`)
	interrupt = pattern.Lazy(`^(?:Wall time: [^\n]*\n)?aborted(?: by user[^\n]*)?$`)
)

// maxHeader is how far into an output those are looked for.
const maxHeader = 2048

func parseOutput(payload rawjson.Value) (o output) {
	o.Content = payload.First("output", "tools")
	if payload.Get("tools") != nil {
		o.Content, o.Flag = rawjson.Quote(string(o.Content)), outcome.FlagOK
		return o
	}
	if success := o.Content.Get("success"); o.Content.Get("content") != nil {
		o.Content = o.Content.Get("content")
		if string(success) == "false" {
			o.Flag = outcome.FlagError
		}
	}
	raw, attached := format.SplitContent(o.Content)
	text := raw.Text()
	if rest, ok := o.cutHeader(text); ok && attached == nil {
		o.Content = rawjson.Quote(rest)
		return o
	}
	switch opening := text[:min(len(text), maxHeader)]; {
	case refusal().MatchString(opening):
		o.Stop = outcome.StopDenied
	case interrupt().MatchString(opening):
		o.Stop = outcome.StopInterrupted
	case failure().MatchString(opening):
		o.Flag = outcome.FlagError
	case o.Flag == outcome.NoFlag && (text == "" && raw != nil || attached != nil):
		o.Flag = outcome.FlagReturned
	}
	return o
}

// cutHeader reads the lines before the first "Output:", since the output may quote others.
func (o *output) cutHeader(text string) (rest string, ok bool) {
	var found output
	for rest = text; len(text)-len(rest) < maxHeader && rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		line = strings.TrimSuffix(line, "\r")
		if line == "Output:" {
			break
		}
		label, value := line[:max(strings.LastIndexByte(line, ' '), 0)], line[strings.LastIndexByte(line, ' ')+1:]
		switch name, _, _ := strings.Cut(line, ": "); {
		case label == "Process exited with code" || label == "Exit code:":
			found.ExitCode = format.ExitCode(rawjson.Value(value))
		case label == "Process running with session ID":
			found.process = strings.Clone(value) // It may outlive the output.
		case name != "Chunk ID" && name != "Wall time" && name != "Original token count" && name != "Total output lines" && name != "Command":
			return "", false
		}
	}
	o.hasHeader = found.ExitCode != nil || found.process != ""
	if o.hasHeader {
		o.ExitCode, o.process = found.ExitCode, found.process
	}
	return rest, o.hasHeader
}

// ending is an event's account of a call, which may be the only one.
type ending struct {
	format.Result
	tool  string
	input rawjson.Value
}

func parseEnding(name string, p rawjson.Value) (e ending, ok bool) {
	switch name {
	case "exec_command_end", "CommandExecution":
		e.tool, e.input = "exec_command", rawjson.Builder{}.Raw("command", p.Get("command")).Raw("cwd", p.Get("cwd")).Done()
		e.Content, e.ExitCode = p.Get("aggregated_output"), format.ExitCode(p.Get("exit_code"))
		if len(e.Content) <= len(`""`) || !e.Content.Given() {
			e.Content = rawjson.Quote(cmp.Or(streams(p), p.Get("formatted_output").Text()))
		}
	case "patch_apply_end", "FileChange":
		e.tool, e.input, e.Content = "apply_patch", rawjson.Builder{}.Raw("changes", p.Get("changes")).Done(), rawjson.Quote(streams(p))
		if string(p.Get("success")) == "false" {
			e.Flag = outcome.FlagError
		}
	case "mcp_tool_call_end", "McpToolCall":
		invocation, result := p, p.Get("result")
		if name == "mcp_tool_call_end" {
			invocation = p.Get("invocation")
		}
		e.tool, e.input = "mcp__"+invocation.Get("server").Text()+"__"+invocation.Get("tool").Text(), invocation.Get("arguments")
		if result.Get("Ok") != nil {
			result = result.Get("Ok")
		}
		e.Content = result.First("content", "Err")
		if problem := p.Get("error").Get("message"); problem != nil {
			e.Content = problem
		}
		if result.First("isError", "is_error").True() || result.Get("Err") != nil {
			e.Flag = outcome.FlagError
		}
	default:
		return e, false
	}
	switch status := strings.ToLower(p.Get("status").Text()); {
	case status == "declined" || e.Flag == outcome.FlagError && refusal().MatchString(e.Content.Text()):
		e.Stop, e.ExitCode = outcome.StopDenied, nil
	case e.ExitCode != nil:
	case status == "failed":
		e.Flag = outcome.FlagError
	case strings.HasPrefix(status, "in"):
		return e, false // It is still in progress.
	case e.Flag == outcome.NoFlag:
		e.Flag = outcome.FlagOK
	}
	return e, true
}

func streams(p rawjson.Value) string {
	return strings.Trim(p.Get("stdout").Text()+"\n"+p.Get("stderr").Text(), "\n")
}

// appliedChanges returns what a patch's text doesn't tell: the numbers of the lines that it
// changed, and the text of a file that it deleted.
func (e ending) appliedChanges() rawjson.Value {
	var changes rawjson.Builder
	for path, change := range e.input.Get("changes").Members() {
		if change.Get("type").Text() != "add" && change.Get("add") == nil {
			changes = changes.Raw(string(path), change)
		}
	}
	if e.tool != "apply_patch" || changes == nil {
		return nil
	}
	return rawjson.Builder{}.Raw("changes", changes.Done()).Done()
}
