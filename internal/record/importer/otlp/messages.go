package otlp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// message is the text of one message to or from a model.
type message struct{ role, text string }

// prompts returns what the user has said since the model last spoke. The rest of a
// request is history, which earlier spans have.
func (s *span) prompts() (texts []string) {
	messages := s.messages("gen_ai.input.messages", "gen_ai.prompt.", "llm.input_messages.")
	for _, event := range s.events.Elements() {
		if role, ok := strings.CutSuffix(strings.TrimPrefix(event.Get("name").Text(), "gen_ai."), ".message"); ok {
			messages = append(messages, message{role, textOf(parseAttributes(event.Get("attributes")).get("content"))})
		}
	}
	for _, m := range slices.Backward(messages) {
		if m.role == "system" || m.role == "developer" {
			continue
		} else if m.role != "user" && m.role != "human" {
			break
		}
		texts = append(texts, m.text)
	}
	slices.Reverse(texts)
	return texts
}

// reply returns what the model said, or "".
func (s *span) reply() string {
	var texts []string
	for _, m := range s.messages("gen_ai.output.messages", "gen_ai.completion.", "llm.output_messages.") {
		if m.role != "tool" && m.role != "user" {
			texts = append(texts, m.text)
		}
	}
	for _, event := range s.events.Elements() {
		if texts == nil && event.Get("name").Text() == "gen_ai.choice" {
			texts = append(texts, textOf(parseAttributes(event.Get("attributes")).get("message", "content")))
		}
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// messages reads a list that is one attribute, or one for each field of each message.
func (s *span) messages(whole string, prefixes ...string) (messages []message) {
	for _, m := range format.Unquote(s.attributes.get(whole)).Elements() {
		messages = append(messages, message{m.Get("role").Text(), textOf(m)})
	}
	for _, prefix := range prefixes {
		for i := 0; len(messages) == i; i++ {
			at := prefix + strconv.Itoa(i) + "."
			role := s.attributes.get(at+"role", at+"message.role")
			content := s.attributes.get(at+"content", at+"message.content", at+"message.contents.0.message_content.text")
			if role != nil || content != nil {
				messages = append(messages, message{role.Text(), textOf(content)})
			}
		}
	}
	return messages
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
		if text := part.First("text", "content").Text(); text != "" && (partType == "" || strings.HasSuffix(partType, "text")) {
			texts = append(texts, text)
		}
	}
	if isParts {
		return strings.Join(texts, "\n")
	}
	return cmp.Or(content.Text(), v.Text())
}
