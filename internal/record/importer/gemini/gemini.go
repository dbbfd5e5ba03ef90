// Package gemini reads Gemini CLI's sessions, as one document or as JSON Lines, and its
// headless output.
package gemini

import (
	"cmp"
	"encoding/json"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Format is the format of Gemini CLI's logs.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "gemini" }

// Version implements format.Format.
func (Format) Version() int64 { return 3 }

// Detect implements format.Format.
func (Format) Detect(head []byte) bool {
	return format.SniffDocuments(head, func(raw rawjson.Value) bool {
		v := raw.Fields()
		if isInit(v) || isAnswer(v) {
			return true
		}
		if v.Get("sessionId").Given() && v.Get("projectHash").Given() || v.Get("id").Given() && v.Get("type").Text() == "gemini" {
			return true
		}
		for i, message := range v.Get("messages").Elements() {
			if found := message.Get("type").Text() == "gemini"; found || i == 4 {
				return found
			}
		}
		return false
	})
}

func isHeader(v rawjson.Value) bool {
	return v.Get("sessionId").Given() && v.Get("type") == nil
}

func isMessage(v rawjson.Value) bool { return v.Get("id").Given() && v.Get("type").Given() }

// Read implements format.Format.
func (Format) Read(source format.Source, sink format.Sink) error {
	log, output := newReader(source, sink), newHeadless(source, sink)
	if err := source.Carry(&log.state); err != nil {
		return err
	}
	err := format.Documents{
		Sink: sink, Opening: []string{`{"id"`, `{"$`, `{"type"`},
		Whole: func(v rawjson.Value) bool {
			return isMessage(v) || v.First("$set", "$rewindTo", "$patch") != nil || output.started && v.Get("timestamp").Given()
		},
		Visit: func(node format.Node) error {
			if log.Scope == "" && output.takes(node.Value) {
				return output.visit(node)
			}
			return log.visit(node)
		},
	}.Read(source)
	if err != nil {
		return err
	}
	if output.started && source.Bookmark != nil {
		source.Bookmark.State = nil
	}
	// The state is saved before the waiting records are let go, since later ones may replace them.
	if source.Bookmark != nil && source.Bookmark.State != nil {
		saved, err := json.Marshal(&log.state)
		if err != nil {
			return err
		}
		source.Bookmark.State = json.RawMessage(saved)
	}
	output.endReply()
	log.finish()
	return cmp.Or(output.Err, log.Err)
}
