// Package opencode reads OpenCode's sessions: from its database, from "opencode export", and
// from the output of "opencode run --format json". All three give a part the same id, so a
// run counts once, however many of them are imported.
package opencode

import (
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Format is OpenCode's.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "opencode" }

// Version implements format.Format.
func (Format) Version() int64 { return 1 }

// Detect implements format.Format.
func (Format) Detect(head []byte) bool { return format.SniffDocuments(head, isOurs) }

func isOurs(v rawjson.Value) bool { return isExport(v) || isRunEvent(v) }

func isExport(v rawjson.Value) bool {
	info := v.Get("info")
	if info.Get("id").Kind() != rawjson.String {
		return false
	}
	for _, message := range v.Get("messages").Elements() {
		return message.Get("info").Kind() == rawjson.Object
	}
	return strings.HasPrefix(info.Get("id").Text(), "ses_")
}

func isRunEvent(v rawjson.Value) bool {
	return v.Get("sessionID").Kind() == rawjson.String && v.Get("timestamp").Given() && v.First("part", "error").Kind() == rawjson.Object
}

// Read implements format.Format.
func (Format) Read(source format.Source, sink format.Sink) error {
	r := newReader(source, sink)
	return format.Documents{Sink: sink, Opening: []string{`{"type"`, `{"info"`}, Whole: isOurs, Visit: r.visit}.Read(source)
}

func (r *reader) visit(node format.Node) error {
	for element := range node.Elements() {
		if err := r.visit(element); err != nil {
			return err
		}
	}
	switch {
	case node.Value.Kind() != rawjson.Object:
	case node.Value.Get("info") != nil:
		r.export(node)
	default:
		r.Line = node.Line
		r.runEvent(node.Record(r.Sink))
	}
	return r.Err
}

func (r *reader) export(node format.Node) {
	lists, head := node.Split("messages")
	info := head.Get("info")
	if info == nil {
		return
	}
	r.Line = node.Line
	r.begin(session{
		id: info.Get("id").Text(), created: info.Get("time").Get("created"), updated: info.Get("time").Get("updated"), revert: info.Get("revert"),
		Session: format.Session{Parent: info.Get("parentID").Text(), Cwd: info.Get("directory").Text(), Title: info.Get("title").Text(), Version: info.Get("version").Text()},
	})
	for element := range lists[0].Elements() {
		lists, head := element.Split("parts")
		m := message{line: element.Line, info: head.Get("info")}
		m.id = m.info.Get("id").Text()
		for node := range lists[0].Elements() {
			// A damaged part keeps its place, which names those after it if they have no ids.
			data := node.Record(r.Sink)
			m.parts = append(m.parts, part{data.Get("id").Text(), node.Line, data})
		}
		if m.info.Kind() == rawjson.Object {
			r.message(m)
		}
		if (m.info.Kind() != rawjson.Object || lists[0].Value == nil) && !element.IsCut() {
			r.Sink.Damaged(element.Line, `the message lacks its info or its parts, and was kept as "other"`)
			r.Other("message", r.ids.Next(head), element.Clean())
		}
	}
	r.end()
}

// runEvent reads a line of a headless run, which has one finished part of a response.
func (r *reader) runEvent(event rawjson.Value) {
	if event == nil {
		return
	}
	r.Stamp(event.Get("timestamp"))
	if id := event.Get("sessionID").Text(); id != "" {
		r.Session = id
	}
	data := event.Get("part")
	switch {
	case data.Get("id").Text() != "":
		r.part(&message{id: data.Get("messageID").Text()}, part{data.Get("id").Text(), r.Line, data})
	case event.Get("error").Given():
		r.Say(kind.System, r.ids.Next(event), errorText(event.Get("error")))
	default:
		r.Other(event.Get("type").Text(), r.ids.Next(event), event)
	}
}
