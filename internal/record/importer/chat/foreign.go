package chat

// Many agents' logs have lines with a role and a content, among calls in a layout of their own.
// Read as a chat, such a log would show an agent that ran nothing and claimed much.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// foreignNames are the types and roles that other layouts give to calls and their results, in
// lower case and with no separators.
var foreignNames = []string{"toolcall", "tooluse", "toolresult", "toolinvocation", "toolexecutionstart", "functioncall", "functionresponse"}

var separators = strings.NewReplacer("_", "", "-", "", ".", "")

func isForeignName(name string) bool {
	name = strings.ToLower(name)
	return (strings.HasPrefix(name, "tool") || strings.HasPrefix(name, "function")) && slices.Contains(foreignNames, separators.Replace(name))
}

// unreadCall returns the name under which a record has a call or a result that isn't read as
// one, or "".
func (m *message) unreadCall() string {
	_, known := roles[m.role]
	switch {
	case m.aside != "":
		return ""
	case !known && isForeignName(m.role):
		return m.role
	case !known && m.kind != "function_call" && isForeignName(m.kind):
		return m.kind
	case m.unreadKey != "" && m.calls() == nil:
		return m.unreadKey
	case m.role == "tool" || m.role == "function":
		return ""
	}
	for _, part := range m.content.Elements() {
		name := partName(part)
		if name != "tool_use" && name != "tool_result" && isForeignName(name) {
			return name
		}
	}
	return ""
}

// partName returns a part's type, or else its first key, as Bedrock and Gemini name theirs.
func partName(part rawjson.Value) string {
	first := ""
	for key, value := range part.Members() {
		if string(key) == "type" {
			return value.Text()
		}
		if first == "" {
			first = string(key)
		}
	}
	return first
}

// isForeign reports whether a file that has messages is some other agent's log: the first call
// in it is in an unknown layout, or its messages are the pieces of a stream.
func isForeign(head []byte) bool {
	for _, raw := range firstRecords(head) {
		m := parseMessage(raw)
		uses, _ := takeBlocks(m.content, "tool_use")
		switch {
		case m.calls() != nil, uses != nil:
			return false
		case m.unreadCall() != "", raw.Get("delta").True(), m.kind == "message_start":
			return true
		}
	}
	return false
}

// firstRecords returns the first objects of JSON Lines, of an array, or of a document's messages.
func firstRecords(head []byte) (records []rawjson.Value) {
	const most, deepest = 32, 4
	var collect func(value rawjson.Value, depth int)
	collect = func(value rawjson.Value, depth int) {
		list := messagesOf(value)
		if list != nil {
			value = *list
		}
		if value.Kind() == rawjson.Object {
			records = append(records, value)
		}
		for _, element := range value.Elements() {
			if len(records) >= most || depth == deepest {
				return
			}
			collect(element, depth+1)
		}
	}
	for range most {
		var value rawjson.Value
		value, head, _ = rawjson.Cut(head)
		collect(value, 0)
	}
	return records
}

// warnOfUnread reports a conversation's first call in an unknown layout.
func (c *conversation) warnOfUnread(m *message) {
	if c.warned {
		return
	}
	name := m.unreadCall()
	if name != "" {
		c.warned = true
		c.Sink.Damaged(c.Line, fmt.Sprintf("a call or a result written as %.40q is in no layout of openai-chat, so this conversation's are missing from tool_calls", name))
	}
}
