package chat

// mini-swe-agent has one tool, a shell. Unless it uses function calls, the model writes each
// command as a block in its message, and the next user message is the result. Any chat may
// have code blocks, so they are commands only once the conversation has shown whose it is.
//
// Earlier readers stored these as plain messages and prompts. Each event that takes the place
// of one keeps its id, so that the conversation finds its session and is corrected there.

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// commandBlocks are the ways in which its configurations have a command written, newest first.
var commandBlocks = [...]struct{ opening, closing string }{
	{"<mswea_bash_command>", "</mswea_bash_command>"},
	{"```mswea_bash_command", "\n```"},
	{"<bash_code>", "</bash_code>"},
	{"```bash", "\n```"},
}

// textShell is what is known of a conversation's commands in text.
type textShell struct {
	// known says that the conversation is mini-swe-agent's.
	known bool
	// waiting says that the last message had a command, which has no result yet.
	waiting bool
	// unproven is the last message's command while the conversation is not known, and
	// place is that message's.
	unproven, place string
}

func isMiniDocument(head rawjson.Value) bool {
	return strings.HasPrefix(head.Get("trajectory_format").Text(), "mini-swe-agent") || head.Get("info").Get("mini_version").Given()
}

// textOf returns a content's text, if that is all that it has.
func textOf(content rawjson.Value) rawjson.Value {
	text, attached := format.SplitContent(content)
	if attached != nil || text.Kind() != rawjson.String {
		return nil
	}
	return text
}

// cutCommand splits a message into its prose and its command. A message with several
// commands has none, since the harness refuses to run it.
func cutCommand(text string) (prose, command string) {
	for _, block := range commandBlocks {
		before, rest, _ := strings.Cut(text, block.opening)
		command, after, closed := strings.Cut(rest, block.closing)
		if !closed {
			continue
		}
		_, more, _ := strings.Cut(after, block.opening)
		if strings.Contains(more, block.closing) {
			break
		}
		return strings.TrimSpace(strings.TrimRight(before, " \n") + after), strings.TrimSpace(command)
	}
	return text, ""
}

// sayWithCommand adds an assistant's message that calls no function, and its command if it has one.
func (c *conversation) sayWithCommand(place string, content rawjson.Value) {
	text := textOf(content)
	if !bytes.Contains(text, []byte("bash")) {
		c.Say(kind.Message, place, content)
		return
	}
	prose, command := cutCommand(text.Text())
	if c.shell.known && command != "" && prose != "" {
		c.InPlaceOf(kind.Message, text)
		content = rawjson.Quote(prose)
	}
	c.Say(kind.Message, place, content)
	if c.shell.known {
		c.runCommand(place, command)
	} else {
		c.shell.unproven, c.shell.place = command, place
	}
}

func (c *conversation) runCommand(place, command string) {
	if command == "" {
		return
	}
	at := place + ".call0"
	c.pending.Hold("", c.Call(at, c.pending.Name("", at), "bash", rawjson.Builder{}.Text("command", command).Done()))
	c.shell.waiting = true
}

// proveCommand adds the last message's command, if the message after it is a shell's result.
// The writer must still be at the last message's line and time.
func (c *conversation) proveCommand(next *message) {
	command := c.shell.unproven
	c.shell.unproven = ""
	if command == "" || roles[next.role] != kind.Observation {
		return
	}
	_, isResult := shellResult(textOf(next.content))
	if isResult {
		c.shell.known = true
		c.runCommand(c.shell.place, command)
	}
}

// harnessSays adds a user message of mini-swe-agent's that no person wrote, and reports
// whether it is one.
func (c *conversation) harnessSays(place string, content rawjson.Value) bool {
	raw := textOf(content)
	text, waiting := raw.Text(), c.shell.waiting
	c.shell.waiting = false
	switch {
	case raw == nil, strings.HasPrefix(text, "Interrupted by user"), strings.HasPrefix(text, "The user added a new task"):
		return false
	case strings.HasPrefix(text, "Please always provide EXACTLY ONE action"), strings.HasPrefix(text, "Format error:"):
		c.InPlaceOf(kind.Observation, raw)
		c.Say(kind.System, place, raw)
		return true
	case !waiting:
		return false
	}
	// What a run submits, and what a changed template prints, has no tags.
	result, tagged := shellResult(raw)
	if !tagged {
		result.Content = raw
	}
	call, _ := c.pending.Take("", "bash")
	c.InPlaceOf(kind.Observation, raw)
	c.Result(place, call, result)
	return true
}

// shellResult reads the text in which mini-swe-agent reports a command's end.
func shellResult(raw rawjson.Value) (r format.Result, ok bool) {
	// Most results are another harness's, and aren't worth decoding.
	if len(raw) < 2 || !strings.ContainsRune(`<\TC`, rune(raw[1])) {
		return r, false
	}
	text := raw.Text()
	switch {
	case strings.HasPrefix(text, "The last command <command>"):
		_, printed, _ := strings.Cut(text, "</command> timed out")
		return format.Result{Content: rawjson.Quote(outputIn(printed)), Flag: outcome.FlagError}, true
	case strings.HasPrefix(text, "Command not executed. The user rejected"), strings.HasPrefix(text, "Commands not executed. The user rejected"):
		return format.Result{Content: raw, Stop: outcome.StopDenied}, true
	}
	exception, text := cutTag(text, "exception")
	digits, text := cutTag(text, "returncode")
	code, err := strconv.ParseInt(strings.TrimSpace(digits), 10, 64)
	if err != nil {
		return r, false
	}
	r = format.Result{Content: rawjson.Quote(outputIn(text)), ExitCode: &code}
	if exception != "" {
		r.Details = rawjson.Builder{}.Text("exception", exception).Done()
	}
	return r, true
}

// cutTag returns the content of the tag that text starts with, if it does, and what follows.
func cutTag(text, name string) (content, rest string) {
	inside, opened := strings.CutPrefix(strings.TrimLeft(text, " \n"), "<"+name+">")
	content, rest, closed := strings.Cut(inside, "</"+name+">")
	if !opened || !closed {
		return "", text
	}
	return content, rest
}

// outputIn returns what a command printed. Of a long output, the harness keeps both ends.
func outputIn(text string) string {
	whole, head := strings.Index(text, "<output>"), strings.Index(text, "<output_head>")
	if whole >= 0 && (head < 0 || whole < head) {
		return between(text, "<output>", "</output>")
	}
	first, rest, cut := strings.Cut(text, "</output_head>")
	if !cut {
		return strings.TrimSpace(text)
	}
	elided, rest := cutTag(rest, "elided_chars")
	_, first, _ = strings.Cut(first, "<output_head>")
	return strings.TrimPrefix(first, "\n") + "[" + strings.TrimSpace(elided) + "]\n" + between(rest, "<output_tail>", "</output_tail>")
}

// between goes to the last closing tag, since a command may print such tags itself.
func between(text, opening, closing string) string {
	_, text, _ = strings.Cut(text, opening)
	end := strings.LastIndex(text, closing)
	if end >= 0 {
		text = text[:end]
	}
	return strings.TrimPrefix(text, "\n")
}
