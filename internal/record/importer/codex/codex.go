// Package codex reads the rollouts of OpenAI's Codex.
package codex

import (
	"slices"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Format is the format of Codex's rollouts.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "codex" }

// Version implements format.Format.
func (Format) Version() int64 { return 2 }

// Detect implements format.Format.
func (Format) Detect(head []byte) bool { return format.Sniff(head, isRollout) }

func isRollout(v rawjson.Value) bool {
	if v.Get("payload") != nil {
		return slices.Contains([]string{"session_meta", "response_item", "event_msg", "turn_context", "compacted"}, v.Get("type").Text())
	}
	return isBareMeta(v) || v.Get("record_type").Text() == "state"
}

// isBareMeta knows the first line of the earliest rollouts, whose records have no envelope.
func isBareMeta(v rawjson.Value) bool {
	return v.Get("instructions") != nil && v.Get("id").Given() && v.Get("timestamp").Given() && v.Get("type") == nil
}

// Read implements format.Format.
func (Format) Read(source format.Source, sink format.Sink) error {
	r := newReader(source, sink)
	err := format.Records{Sink: sink, Visit: r.visit, Opening: []string{`{"timestamp"`, `{"type"`}, Whole: isRollout}.Read(source)
	if err != nil {
		return err
	}
	return r.finish()
}

// record is one line of a rollout.
type record struct {
	raw, timestamp, payload rawjson.Value
	line                    int
	// kind is the envelope's type, and subtype the payload's.
	kind, subtype string
	// id names the record in its own file, and in each fork that replays it.
	id string
}

func parseRecord(raw rawjson.Value, line int) *record {
	r := &record{raw: raw, line: line}
	for key, v := range raw.Members() {
		switch string(key) {
		case "type":
			r.kind = v.Text()
		case "timestamp":
			r.timestamp = v
		case "payload":
			r.payload = v
		}
	}
	switch {
	case r.payload != nil:
	case isBareMeta(raw):
		r.kind, r.payload = "session_meta", raw
	case r.kind != "":
		r.kind, r.payload = "response_item", raw
	default:
		r.kind, r.payload = raw.Get("record_type").Text(), raw
	}
	// The type comes first as a rule, so this need not read a long output.
	for key, v := range r.payload.Members() {
		if string(key) == "type" {
			r.subtype = v.Text()
			break
		}
	}
	return r
}
