package chat

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// takeBlocks returns the parts of that type, and the content without them.
func takeBlocks(content rawjson.Value, blockType string) (blocks []rawjson.Value, rest rawjson.Value) {
	var others []rawjson.Value
	for _, part := range content.Elements() {
		if part.Get("type").Text() == blockType {
			blocks = append(blocks, part)
		} else {
			others = append(others, part)
		}
	}
	if blocks == nil {
		return nil, content
	}
	return blocks, rawjson.NewArray(others)
}

// message is one message of any role.
type message struct {
	raw                                      rawjson.Value
	role, kind, session, callID, tool, model string
	id, timestamp, content, reasoning, usage rawjson.Value
	toolCalls, functionCall, action, refusal rawjson.Value
	isError                                  bool
	// aside names the reason that it is no part of the conversation, or is "".
	aside string
	// unreadKey is a member that has calls in an unknown layout, or "".
	unreadKey string
}

func parseMessage(raw rawjson.Value) message {
	m := message{raw: raw}
	for key, v := range raw.Members() {
		switch string(key) {
		case "role":
			m.role = strings.ToLower(v.Text())
		case "type":
			m.kind = v.Text()
		case "id":
			m.id = v
		case "session_id":
			m.session = v.Display()
		case "timestamp", "created_at":
			m.timestamp = v
		case "content", "output":
			m.content = decodeContent(v)
		case "reasoning", "reasoning_content":
			if strings.TrimSpace(v.Text()) != "" {
				m.reasoning = v
			}
		case "tool_calls":
			m.toolCalls = format.Unquote(v)
		case "function_call":
			m.functionCall = v
		case "action":
			m.action = v
		case "tool_call_id", "call_id":
			m.callID = v.Display()
		case "tool_call_ids":
			for _, id := range v.Elements() {
				m.callID = cmp.Or(m.callID, id.Display())
			}
		case "name", "tool_name":
			m.tool = cmp.Or(v.Text(), m.tool)
		case "is_error":
			m.isError = m.isError || v.True()
		case "status":
			m.isError = m.isError || v.Text() == "error"
		case "refusal":
			m.refusal = v
		case "model":
			m.model = v.Text()
		case "usage":
			m.usage = v
		case "active":
			if text := v.Display(); text == "0" || text == "false" {
				m.aside = "inactive"
			}
		case "is_demo":
			if v.True() {
				m.aside = "demonstration"
			}
		case "toolCalls", "tool_call", "toolInvocations", "tool_uses", "toolUses":
			if len(v) > len("null") {
				m.unreadKey = string(key)
			}
		}
	}
	return m
}

// decodeContent undoes the way in which Hermes keeps a list of parts in a text column.
func decodeContent(content rawjson.Value) rawjson.Value {
	if rest, ok := bytes.CutPrefix(content, []byte(`"\u0000json:`)); ok {
		return format.Unquote(append([]byte{'"'}, rest...))
	}
	return content
}

func (m *message) calls() (calls []rawjson.Value) {
	for _, call := range m.toolCalls.Elements() {
		calls = append(calls, call)
	}
	switch {
	case m.kind == "function_call":
		return append(calls, m.raw)
	case calls == nil && m.functionCall.Kind() == rawjson.Object:
		return append(calls, m.functionCall)
	}
	return calls
}
