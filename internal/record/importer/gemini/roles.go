package gemini

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// role is what a record is. Its type doesn't say, since Gemini CLI speaks as both sides.
type role uint8

const (
	// change is no message, but a change to the session such as $set.
	change role = iota
	// setting is the context with which a session starts.
	setting
	// prompt is in the user's role, and may hold a hook's words or the results of calls.
	prompt
	summary
	// response is what the model answered.
	response
	// restored is in the model's role, and was put there from a history.
	restored
	// acknowledgement is the reply that Gemini CLI writes to a summary.
	acknowledgement
	notice
)

// openings has what Gemini CLI itself says, by the type of message and how its text starts.
var openings = []struct {
	messageType, text string
	role              role
}{
	{"user", "<session_context>", setting},
	{"user", "This is the Gemini CLI. We are setting up the context", setting},
	{"user", "<state_snapshot>", summary},
	{"user", "Here is the user's editor context as a JSON object.", notice},
	{"user", "Here is a summary of changes in the user's editor context", notice},
	{"user", "System: Potential loop detected.", notice},
	{"user", "System: Please continue.", notice},
	{"user", "[System: ", notice},
	{"gemini", "Got it. Thanks for the additional context!", acknowledgement},
	{"gemini", "Got it. Thanks for the context!", notice},
	{"gemini", "[The previous response was interrupted before it completed.]", notice},
}

func roleOf(message rawjson.Fields) role {
	name, content := message.Get("type").Text(), message.Get("content")
	switch name {
	case "user":
	case "gemini":
		if message.Get("model").Given() || message.Get("tokens").Given() || message.Get("toolCalls").Given() {
			return response
		}
	case "":
		return change
	default:
		return notice
	}
	text := strings.TrimSpace(strings.Join(splitParts(content).texts(), ""))
	for _, opening := range openings {
		if opening.messageType == name && strings.HasPrefix(text, opening.text) {
			return opening.role
		}
	}
	switch {
	case name == "gemini" && content.Kind() == rawjson.Array:
		return restored
	case name == "gemini":
		return response
	case strings.HasPrefix(text, "<scratchpad>") && strings.Contains(text, "<state_snapshot>"):
		return summary
	}
	return prompt
}

// parts is a message's content, by sort.
type parts struct {
	// said has the texts and attachments.
	said, thoughts, calls, results []rawjson.Value
}

func splitParts(content rawjson.Value) (p parts) {
	if content.Kind() != rawjson.Array && content.Given() {
		content = rawjson.NewArray([]rawjson.Value{content})
	}
	for _, part := range content.Elements() {
		fields := part.Fields()
		switch {
		case fields.Get("functionCall") != nil:
			p.calls = append(p.calls, fields.Get("functionCall"))
		case fields.Get("functionResponse") != nil:
			p.results = append(p.results, part)
		case fields.Get("thought").True():
			p.thoughts = append(p.thoughts, part)
		default:
			p.said = append(p.said, part)
		}
	}
	return p
}

func textOf(part rawjson.Value) string { return part.Text() + part.Get("text").Text() }

func (p parts) texts() (texts []string) {
	for _, part := range p.said {
		if text := textOf(part); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

const (
	hookOpening, hookClosing = "<hook_context>", "</hook_context>"
	// filesOpening comes before the files that a prompt names with @.
	filesOpening = "--- Content from referenced files ---"
)

var slashCommand = pattern.Lazy(`^/[a-z][a-z-]*(?: [\w-]+){0,2}\s*$`)

// splitPrompt parts what was typed from what hooks and Gemini CLI put round it.
func splitPrompt(said []rawjson.Value) (injected, typed []rawjson.Value) {
	inFiles := false
	for _, part := range said {
		text := textOf(part)
		inFiles = inFiles || strings.TrimSpace(text) == filesOpening
		before, rest, after := cutHookContext(text)
		switch {
		case inFiles && text != "", slashCommand().MatchString(text) && len(said) == 1:
			injected = append(injected, part)
		case rest == text:
			typed = append(typed, part)
		default:
			injected = append(injected, rawjson.Quote(before+after))
			if rest != "" {
				typed = append(typed, rawjson.Quote(rest))
			}
		}
	}
	return injected, typed
}

// cutHookContext takes what hooks added off both ends of a text.
func cutHookContext(text string) (before, rest, after string) {
	rest = text
	for strings.HasPrefix(rest, hookOpening) {
		context, following, closed := strings.Cut(rest, hookClosing)
		if !closed {
			break
		}
		before, rest = before+context+hookClosing, strings.TrimLeft(following, "\n")
	}
	rest, after = cutTrailingContext(rest)
	return before, rest, after
}

func cutTrailingContext(text string) (rest, context string) {
	rest = text
	for strings.HasSuffix(rest, hookClosing) {
		start := strings.LastIndex(rest, "\n\n"+hookOpening)
		if start < 0 {
			break
		}
		rest = rest[:start]
	}
	return rest, strings.TrimLeft(text[len(rest):], "\n")
}

func hasHookContext(injected []rawjson.Value) bool {
	return slices.ContainsFunc(injected, func(part rawjson.Value) bool { return strings.HasPrefix(textOf(part), hookOpening) })
}

// textID puts a message's text in its id, so that a version which an earlier import saw
// can't keep out the last one.
func textID(id string, content rawjson.Value) string {
	text, _ := format.SplitContent(content)
	return id + ":" + format.ContentDigest("", text)[:8]
}
