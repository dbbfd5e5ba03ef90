package chat

import (
	"bytes"
	"cmp"
	"strconv"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// roles has the kind of each role's content.
var roles = map[string]string{
	"system": kind.System, "developer": kind.System, "user": kind.Observation, "human": kind.Observation,
	"assistant": kind.Message, "tool": kind.ToolResult, "function": kind.ToolResult,
}

// maxLeading is how many messages without a time may wait for the first that has one.
const maxLeading = 16

// conversation turns messages into events.
type conversation struct {
	format.Writer
	thread   *format.Thread
	pending  format.Pending
	position int
	model    string
	fallback time.Time
	// leading has what is to be written once there is a time for it.
	leading []func()
	// acted says that the next user message is the result of an action, as SWE-agent
	// has it for a model that calls no functions.
	acted bool
	// openFile is the file that SWE-agent's editor has open, which its edits don't name.
	openFile string
	shell    textShell
	// warned says that a call in an unknown layout has been reported.
	warned bool
}

func newConversation(sink format.Sink, name string, fileTime time.Time) *conversation {
	thread := &format.Thread{Sink: sink, Name: name}
	return &conversation{Writer: format.Writer{Sink: thread}, thread: thread, fallback: fileTime}
}

// begin reads what a document says of its conversation.
func (c *conversation) begin(head rawjson.Value, line int) {
	about := head
	if inner := head.Get("session"); inner.Kind() == rawjson.Object {
		about = inner
	}
	c.thread.Name = cmp.Or(about.First("session_id", "sessionId", "conversation_id", "id").Display(), head.Get("session").Text())
	c.shell.known = isMiniDocument(head)
	c.model = about.Get("model").Text()
	c.Time = format.FirstTime(about.Get("started_at"), about.Get("session_start"), about.Get("created_at"), about.Get("timestamp"))
	c.write(func() {
		c.Line = line
		if cwd := cmp.Or(about.Get("cwd").Text(), format.Unquote(about.Get("model_config")).Get("cwd").Text()); cwd != "" {
			c.Add(kind.Session, "session", rawjson.Builder{}.Text("cwd", cwd), nil)
		}
		c.Say(kind.System, "system:"+format.ContentDigest("", about.First("system_prompt", "system")), about.First("system_prompt", "system"))
	})
}

// end keeps the rest of a document, such as a reward, as it is now.
func (c *conversation) end(head rawjson.Value, line int) error {
	if err := c.flush(); err != nil || len(head) <= len("{}") {
		return err
	}
	c.Line = line
	c.Other("metadata", "metadata:"+format.ContentDigest("", head), head)
	return c.flush()
}

func (c *conversation) write(events func()) {
	c.leading = append(c.leading, events)
	if !c.Time.IsZero() || len(c.leading) > maxLeading {
		c.release()
	}
}

func (c *conversation) release() {
	if c.Time.IsZero() {
		c.StartAtFileTime(c.fallback)
	}
	for _, events := range c.leading {
		events()
	}
	c.leading = nil
}

func (c *conversation) flush() error {
	if c.release(); c.Err != nil {
		return c.Err
	}
	_, err := c.thread.Flush()
	return err
}

func (c *conversation) add(raw rawjson.Value, line int) error {
	c.position++
	place := strconv.Itoa(c.position)
	if c.Time.IsZero() {
		raw = bytes.Clone(raw)
	}
	m := parseMessage(raw)
	// Hermes numbers its rows, and an export may leave some out.
	if m.id.Kind() == rawjson.Number && m.session != "" {
		place = "row" + string(m.id)
	}
	if c.thread.Name == "" && c.position == 1 {
		c.thread.Name = m.session
	}
	if c.Time.IsZero() {
		c.Time = format.FirstTime(m.timestamp)
	}
	c.write(func() {
		c.proveCommand(&m)
		c.Line = line
		c.Stamp(m.timestamp)
		c.convert(&m, place)
	})
	return c.Err
}

func (c *conversation) convert(m *message, place string) {
	eventKind := roles[m.role]
	c.warnOfUnread(m)
	switch {
	case m.aside != "":
		c.Other(m.aside, place+":"+m.aside, m.raw)
	case eventKind == kind.Message, m.kind == "function_call":
		c.assistant(m, place)
	case eventKind == kind.ToolResult, m.kind == "function_call_output", eventKind == kind.Observation && c.acted:
		c.result(place, m.callID, m.tool, m.content, m.isError)
	case eventKind == kind.Observation && c.shell.known && c.harnessSays(place, m.content):
	case eventKind == "":
		c.Other(cmp.Or(m.role, m.kind), place, m.raw)
	default:
		results, content := takeBlocks(m.content, "tool_result")
		for i, block := range results {
			c.result(place+".result"+strconv.Itoa(i), block.Get("tool_use_id").Display(), "", block.Get("content"), block.Get("is_error").True())
		}
		c.Say(eventKind, place, content)
	}
}

func (c *conversation) assistant(m *message, place string) {
	if m.kind != "function_call" {
		c.pending.NextTurn()
	}
	thoughts, content := takeBlocks(m.content, "thinking")
	calls, content := takeBlocks(content, "tool_use")
	c.Say(kind.Thinking, place+".thinking", m.reasoning)
	for i, block := range thoughts {
		c.Say(kind.Thinking, place+".thinking"+strconv.Itoa(i), block.Get("thinking"))
	}
	calls = append(calls, m.calls()...)
	c.shell.waiting = false
	if calls == nil && m.action.Text() == "" {
		c.sayWithCommand(place, content)
	} else {
		c.Say(kind.Message, place, content)
	}
	c.Say(kind.Message, place+".refusal", m.refusal)
	if m.usage.Kind() == rawjson.Object {
		c.Usage(place+".usage", c.usage(m))
	}
	c.acted = calls == nil && m.action.Text() != ""
	if c.acted {
		calls = append(calls, rawjson.Builder{}.Text("name", "bash").Raw("arguments", m.action).Done())
	}
	for i, raw := range calls {
		function := raw
		if inner := raw.First("function", "custom"); inner.Kind() == rawjson.Object {
			function = inner
		}
		at, given := place+".call"+strconv.Itoa(i), raw.First("call_id", "id").Display()
		if raw.Get("id").Given() && m.kind != "function_call" {
			given = raw.Get("id").Display()
		}
		tool, input := function.Get("name").Text(), format.Unquote(function.First("arguments", "input", "args"))
		if c.openFile != "" && (tool == "edit" || tool == "insert") && input.Kind() == rawjson.Object && len(input) > len("{}") {
			input = rawjson.Builder(bytes.Clone(input[:len(input)-1])).Text("open_file", c.openFile).Done()
		}
		c.pending.Hold(given, c.Call(at, c.pending.Name(given, at), tool, input))
	}
}

func (c *conversation) usage(m *message) format.Usage {
	u := format.Usage{
		Model:     cmp.Or(m.model, c.model),
		Input:     c.Count(m.usage.First("prompt_tokens", "input_tokens")),
		Output:    c.Count(m.usage.First("completion_tokens", "output_tokens")),
		CacheRead: c.Count(m.usage.First("prompt_tokens_details", "input_tokens_details").Get("cached_tokens")),
	}
	// Anthropic's input_tokens leaves these out.
	if !m.usage.Get("prompt_tokens").Given() && u.CacheRead == 0 {
		u.CacheRead, u.CacheWrite = c.Count(m.usage.Get("cache_read_input_tokens")), c.Count(m.usage.Get("cache_creation_input_tokens"))
		u.Input += u.CacheRead + u.CacheWrite
	}
	return u
}

func (c *conversation) result(place, given, tool string, content rawjson.Value, isError bool) {
	c.acted = false
	if _, after, found := bytes.Cut(content[max(len(content)-1024, 0):], []byte(`(Open file: /`)); found {
		path, _, _ := bytes.Cut(after, []byte(`)\n(Current directory: `))
		c.openFile = rawjson.Value(`"/` + string(path) + `"`).Text()
	}
	call, found := c.pending.Take(given, tool)
	if !found {
		call = format.Call{ID: c.pending.Name(given, place), Tool: tool}
	}
	r, tagged := shellResult(textOf(content))
	if tagged {
		c.InPlaceOf(kind.ToolResult, textOf(content))
	} else {
		r.Content = content
	}
	if isError {
		r.Flag = outcome.FlagError
	}
	c.Result(place, call, r)
}
