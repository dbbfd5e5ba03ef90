// Package codex reads the rollouts of OpenAI's Codex, and the output of codex exec --json.
package codex

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Format is the format of Codex's logs.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "codex" }

// Version implements format.Format.
func (Format) Version() int64 { return 3 }

// Detect implements format.Format.
func (Format) Detect(head []byte) bool { return format.Sniff(head, isRecord) }

func isRecord(v rawjson.Value) bool {
	return isRollout(v) || v.Get("type").Text() == threadStarted && v.Get("thread_id").Given()
}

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
	rollout, exec := newReader(source, sink), newExecReader(source, sink)
	if err := source.Carry(&rollout.state); err != nil {
		return err
	}
	err := format.Records{
		Sink: sink, Opening: []string{`{"timestamp"`, `{"type"`},
		Whole: func(v rawjson.Value) bool { return isRollout(v) || isExecEvent(v.Get("type").Text()) },
		Visit: func(raw rawjson.Value, line int) error {
			rec := parseRecord(raw, line)
			if rec.kind == "response_item" && (isExecEvent(rec.subtype) || exec.run != nil && rec.timestamp == nil) {
				return exec.visit(rec)
			}
			return rollout.visit(rec)
		},
	}.Read(source)
	if err != nil {
		return err
	}
	if err := leaveBookmark(source, rollout, exec.run == nil); err != nil {
		return err
	}
	return cmp.Or(exec.finish(), rollout.finish())
}

// leaveBookmark saves the state as it is before finish gives up on what is awaited, since
// that may yet come if the file grows.
func leaveBookmark(source format.Source, r *reader, isRollout bool) error {
	if source.Bookmark == nil {
		return nil
	}
	source.Bookmark.State = nil
	if !isRollout || r.Time.IsZero() {
		return nil
	}
	saved, err := json.Marshal(&r.state)
	source.Bookmark.State = json.RawMessage(saved)
	return err
}

// record is one line of a rollout.
type record struct {
	raw, timestamp, ordinal, payload rawjson.Value
	line                             int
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
		case "ordinal":
			r.ordinal = v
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
