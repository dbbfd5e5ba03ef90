// Package claudecode reads Claude Code's transcripts, its headless output, and its hooks' payloads.
package claudecode

import (
	"bytes"
	"slices"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Format is the format of Claude Code's transcripts, and of what "claude -p" prints.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "claude-code" }

// Version implements format.Format.
func (Format) Version() int64 { return 4 }

// Detect implements format.Format.
func (Format) Detect(head []byte) bool {
	if !isDocument(head) {
		return format.Sniff(head, isTranscript)
	}
	return format.SniffDocuments(head, func(v rawjson.Value) bool { return v.Get("session_id") != nil && isTranscript(v) })
}

// isDocument reports whether a text starts as a list or an indented object does. Both are
// ways in which the output of "--output-format json" is saved.
func isDocument(head []byte) bool {
	return slices.ContainsFunc([]string{"[{", "[\n", "[\r", "{\n", "{\r"}, func(opening string) bool {
		return bytes.HasPrefix(head, []byte(opening))
	})
}

// sessionRecords are the types that have a session but no place in the conversation.
var sessionRecords = []string{
	"queue-operation", "permission-mode", "last-prompt", "custom-title", "ai-title", "agent-name", "tag", "progress", "attachment", "system",
	"api-request-route", "cost-state", "pr-link",
}

func isTranscript(v rawjson.Value) bool {
	r := parseRecord(v, 0)
	switch r.kind {
	case "user", "assistant":
		return r.message.Kind() == rawjson.Object || r.uuid != ""
	case "summary":
		return v.Get("summary") != nil
	case "file-history-snapshot":
		return true
	case "result":
		return r.isRunResult()
	}
	return r.linked && (r.sessionID != "" || r.message != nil) || r.sessionID != "" && (r.uuid != "" || slices.Contains(sessionRecords, r.kind))
}

// Read implements format.Format.
func (Format) Read(source format.Source, sink format.Sink) error {
	r := newReader(source, sink)
	head, _ := source.Text.Peek(2) // A shorter text is read as lines.
	read := r.readLines
	if !source.Resumed() && isDocument(head) {
		read = r.readDocuments
	}
	if err := read(); err != nil {
		return err
	}
	return r.finish()
}

func (r *reader) readLines() error {
	if err := r.source.Carry(&r.state); err != nil {
		return err
	}
	return format.Records{
		Sink: r.sink, Visit: r.visit,
		Opening: []string{`{"parentUuid"`, `{"type"`, `{"uuid"`},
		Whole:   isTranscript,
	}.Read(r.source)
}

func (r *reader) readDocuments() error {
	return format.Documents{Sink: r.sink, Visit: func(document format.Node) error {
		nodes := []format.Node{document}
		if document.Value.Kind() == rawjson.Array {
			nodes = slices.Collect(document.Elements())
		}
		for _, node := range nodes {
			raw := node.Record(r.sink)
			if raw == nil {
				continue
			}
			if err := r.visit(raw, node.Line); err != nil {
				return err
			}
		}
		return nil
	}}.Read(r.source)
}
