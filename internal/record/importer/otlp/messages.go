package otlp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// message is one message to or from a model. content is the message, or only its content.
type message struct {
	role    string
	content rawjson.Value
}

// unanswered returns what the user has said since the model last spoke. The rest of a
// request is history, which earlier records have.
func (rec *record) unanswered() (contents []rawjson.Value) {
	messages := rec.messages(inputNames)
	for _, event := range rec.events {
		if role := messageEvents[event.name]; role != "" {
			messages = append(messages, message{role, event.attributes.get("content")})
		}
	}
	for _, m := range slices.Backward(messages) {
		if m.role == "system" || m.role == "developer" {
			continue
		} else if m.role != "user" && m.role != "human" {
			break
		}
		contents = append(contents, m.content)
	}
	slices.Reverse(contents)
	return contents
}

// readReply returns what the model said, or "".
func (rec *record) readReply() string {
	if rec.isTool() {
		return ""
	}
	var texts []string
	for _, m := range rec.messages(outputNames) {
		if m.role != "tool" && m.role != "user" {
			texts = append(texts, textOf(m.content))
		}
	}
	for _, event := range rec.events {
		if texts == nil && event.name == choiceEvent {
			texts = append(texts, textOf(event.attributes.get("message", "content")))
		}
	}
	return cmp.Or(strings.TrimSpace(strings.Join(texts, "\n")), rec.attributes.content(replyNames...).Text())
}

// messages reads a list that is one attribute, or one for each field of each message.
func (rec *record) messages(names messageNames) (messages []message) {
	for _, m := range listOf(rec.attributes.get(names.whole...)) {
		if role := m.Get("role"); role != nil || m.First("parts", "content") != nil {
			messages = append(messages, message{role.Text(), m})
		}
	}
	for _, prefix := range names.prefixes {
		for i := 0; len(messages) == i; i++ {
			at := prefix + strconv.Itoa(i) + "."
			role := rec.attributes.get(at+"role", at+"message.role")
			content := rec.attributes.get(at+"content", at+"message.content", at+"message.contents.0.message_content.text")
			if role != nil || content != nil {
				messages = append(messages, message{role.Text(), content})
			}
		}
	}
	return messages
}

// listOf returns the elements of an array, or a lone object. Either may be JSON in a string.
func listOf(v rawjson.Value) (list []rawjson.Value) {
	v = format.Unquote(v)
	if v.Kind() == rawjson.Object {
		return []rawjson.Value{v}
	}
	for _, element := range v.Elements() {
		list = append(list, element)
	}
	return list
}

// textOf returns the text of a message, or of its content or parts.
func textOf(v rawjson.Value) string {
	content := format.Unquote(v)
	if inner := content.First("parts", "content"); inner != nil && (v.Kind() == rawjson.Object || content.Get("role") != nil) {
		content = inner
	} else if v.Kind() == rawjson.Object {
		return ""
	}
	var texts []string
	isParts := false
	for _, part := range content.Elements() {
		partType := part.Get("type").Text()
		isParts = isParts || part.First("type", "text", "toolUse", "toolResult") != nil
		text := part.First("text", "content").Text()
		if text != "" && (partType == "" || strings.HasSuffix(partType, "text")) && !part.Get("thought").True() {
			texts = append(texts, text)
		}
	}
	if isParts {
		return strings.Join(texts, "\n")
	}
	return cmp.Or(content.Text(), v.Text())
}
