// Package chat reads conversations in OpenAI's chat layout: a list of messages, bare
// or inside a document, as Hermes, SWE-agent, mini-swe-agent and tau-bench also write them.
package chat

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Format is the format of OpenAI chat messages.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "openai-chat" }

// Version implements format.Format.
func (Format) Version() int64 { return 4 }

// lists are the names under which a document has its messages.
var lists = []string{"messages", "history", "traj"}

// Detect implements format.Format.
func (Format) Detect(head []byte) bool {
	return format.SniffDocuments(head, isChat) && !isForeign(head)
}

func isChat(v rawjson.Value) bool {
	if isMessage(v) {
		return true
	}
	for i, message := range cmp.Or(messagesOf(v), &v).Elements() {
		if found := isMessage(message); found || i == 4 {
			return found
		}
	}
	return false
}

// messagesOf returns the longest of a document's lists, or nil.
func messagesOf(document rawjson.Value) (longest *rawjson.Value) {
	for name, member := range document.Members() {
		if member.Kind() == rawjson.Array && slices.Contains(lists, string(name)) && (longest == nil || len(member) > len(*longest)) {
			longest = &member
		}
	}
	return longest
}

func isMessage(v rawjson.Value) bool {
	_, known := roles[v.Get("role").Text()]
	return known && (v.Get("content") != nil || v.Get("tool_calls") != nil)
}

// Read implements format.Format.
func (Format) Read(source format.Source, sink format.Sink) error {
	f := &file{source: source, sink: sink, loose: map[string]*conversation{}}
	err := format.Documents{Sink: sink, Opening: []string{`{"role"`, `{"messages"`, `{"id"`}, Whole: isChat, Visit: f.visit}.Read(source)
	if err != nil {
		return err
	}
	return f.flush()
}

// file finds the conversations in a file.
type file struct {
	source format.Source
	sink   format.Sink
	// loose has the conversations of messages that are in no document, by their session_id.
	loose   map[string]*conversation
	current *conversation
}

func (f *file) visit(node format.Node) error {
	switch {
	case node.Value.Kind() == rawjson.Array:
		return f.array(node)
	case messagesOf(node.Value) != nil:
		return f.document(node)
	}
	return f.message(node)
}

// array reads a list of messages, or of conversations.
func (f *file) array(node format.Node) error {
	f.loose = map[string]*conversation{}
	for element := range node.Elements() {
		if err := f.visit(element); err != nil {
			return err
		}
	}
	f.loose = map[string]*conversation{}
	return f.flush()
}

func (f *file) message(node format.Node) error {
	raw := node.Record(f.sink)
	if raw == nil {
		if f.current != nil {
			f.current.position++
		}
		return nil
	}
	name := raw.Get("session_id").Display()
	c := f.loose[name]
	if name == "" && len(f.loose) > 0 {
		c = f.current
	} else if c == nil {
		c = newConversation(f.sink, name, f.source.ModTime)
		f.loose[name] = c
	}
	if c != f.current {
		if err := f.flush(); err != nil {
			return err
		}
	}
	f.current = c
	return c.add(raw, node.Line)
}

func (f *file) flush() error {
	if f.current == nil {
		return nil
	}
	return f.current.flush()
}

func (f *file) document(node format.Node) error {
	// SWE-agent's trajectory repeats its history.
	found, head := node.Split(append(slices.Clone(lists), "trajectory")...)
	messages := slices.MaxFunc(found[:len(lists)], func(a, b format.Node) int { return len(a.Value) - len(b.Value) })
	for i, list := range found[:len(lists)] {
		if len(list.Value) > len("[]") && &list.Value[0] != &messages.Value[0] {
			head = rawjson.Builder(bytes.TrimSuffix(head[:len(head)-1], []byte("{"))).Raw(lists[i], list.Clean()).Done()
		}
	}
	c := newConversation(f.sink, "", f.source.ModTime)
	c.begin(head, node.Line)
	for message := range messages.Elements() {
		if raw := message.Record(f.sink); raw == nil {
			c.position++
		} else if err := c.add(raw, message.Line); err != nil {
			return err
		}
	}
	if node.IsCut() {
		return c.flush()
	}
	return c.end(head, node.Line)
}
