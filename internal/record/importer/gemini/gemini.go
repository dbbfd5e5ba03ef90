// Package gemini reads Gemini CLI's sessions, as one document or as JSON Lines.
package gemini

import (
	"bytes"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Format is the format of Gemini CLI's sessions.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "gemini" }

// Version implements format.Format.
func (Format) Version() int64 { return 2 }

// Detect implements format.Format.
func (Format) Detect(head []byte) bool {
	return format.SniffDocuments(head, func(raw rawjson.Value) bool {
		v := raw.Fields()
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
	r := &reader{Writer: format.Writer{Sink: sink}, source: source, latest: map[string]*record{}}
	err := format.Documents{
		Sink: sink, Visit: r.visit, Opening: []string{`{"id"`, `{"$`},
		Whole: func(v rawjson.Value) bool { return isMessage(v) || v.First("$set", "$rewindTo", "$patch") != nil },
	}.Read(source)
	if err != nil {
		return err
	}
	r.release(0)
	return r.Err
}

// maxWaitingBytes bounds the records that wait in case a later one replaces them.
const maxWaitingBytes = 16 << 20

// reader keeps the last record of each id, in the place of the first.
type reader struct {
	format.Writer
	source format.Source
	ids    format.ContentIDs
	// scope is in every id. It is the session, unless that is only the file's name.
	scope string

	waiting     []*record
	waitingSize int
	latest      map[string]*record
}

type record struct {
	raw  rawjson.Value
	id   string
	line int
}

func (r *reader) visit(node format.Node) error {
	switch {
	case node.Value.Kind() == rawjson.Array:
		for element := range node.Elements() {
			if element.Value.Kind() == rawjson.Array {
				element.Record(r.Sink)
			} else if err := r.visit(element); err != nil {
				return err
			}
		}
	case isHeader(node.Value) || node.Value.Get("messages").Kind() == rawjson.Array:
		lists, head := node.Split("messages")
		r.begin(head, node.Line)
		for message := range lists[0].Elements() {
			r.hold(message.Record(r.Sink), message.Line)
		}
	default:
		raw := node.Record(r.Sink)
		if messages := raw.Get("$set").Get("messages"); messages.Kind() == rawjson.Array {
			for _, message := range messages.Elements() {
				r.hold(message, node.Line)
			}
		} else {
			r.hold(raw, node.Line)
		}
	}
	return r.Err
}

func (r *reader) begin(head rawjson.Value, line int) {
	session := head.Get("sessionId").Display()
	if session == "" || session == r.scope {
		return
	} else if r.scope != "" {
		r.release(0)
	}
	r.Session, r.scope, r.Line, r.Time = session, session, line, time.Time{}
	r.Stamp(head.Get("startTime"))
	body := rawjson.Builder{}.Text("project_hash", head.Get("projectHash").Text())
	if !r.Time.IsZero() {
		r.Add(kind.Session, "session:"+format.Digest(session), body, nil)
	}
}

func (r *reader) hold(raw rawjson.Value, line int) {
	if raw == nil {
		return
	}
	rec := &record{bytes.Clone(raw), raw.Get("id").Display(), line}
	r.waitingSize += len(raw) + 128
	if earlier := r.latest[rec.id]; earlier != nil {
		r.waitingSize -= len(earlier.raw) + 128
		*earlier = *rec
	} else if r.waiting = append(r.waiting, rec); rec.id != "" {
		r.latest[rec.id] = rec
	}
	r.release(maxWaitingBytes)
}

// release converts the oldest records, until no more than keep bytes are waiting.
func (r *reader) release(keep int) {
	for len(r.waiting) > 0 && r.waitingSize > keep {
		if r.Session == "" {
			r.Session = r.source.Stem
		}
		if r.Time.IsZero() {
			r.Time = r.source.ModTime
			if i := slices.IndexFunc(r.waiting, func(rec *record) bool { return !timeOf(rec).IsZero() }); i >= 0 {
				r.Time = timeOf(r.waiting[i])
			}
		}
		rec := r.waiting[0]
		r.waiting[0], r.waiting, r.waitingSize = nil, r.waiting[1:], r.waitingSize-len(rec.raw)-128
		delete(r.latest, rec.id)
		r.convert(rec)
	}
}

func timeOf(rec *record) time.Time { return format.FirstTime(rec.raw.Get("timestamp")) }
