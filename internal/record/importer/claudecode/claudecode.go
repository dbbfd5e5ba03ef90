// Package claudecode reads Claude Code's transcripts.
package claudecode

import (
	"slices"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Format is the format of Claude Code's transcripts.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "claude-code" }

// Version implements format.Format.
func (Format) Version() int64 { return 2 }

// Detect implements format.Format.
func (Format) Detect(head []byte) bool { return format.Sniff(head, isTranscript) }

func isTranscript(v rawjson.Value) bool {
	r := parseRecord(v, 0)
	return r.isTranscript()
}

// Read implements format.Format.
func (Format) Read(source format.Source, sink format.Sink) error {
	r := newReader(source, sink)
	err := format.Records{
		Sink: sink, Visit: r.visit,
		Opening: []string{`{"parentUuid"`, `{"type"`, `{"uuid"`},
		Whole:   isTranscript,
	}.Read(source)
	if err != nil {
		return err
	}
	return r.finish()
}

// record is one line of a transcript.
type record struct {
	raw  rawjson.Value
	line int

	kind, subtype, uuid, parentUUID, sessionID, agentID string
	message, content, toolUseResult, compactMetadata    rawjson.Value
	cwd, gitBranch, version, timestamp                  rawjson.Value
	// injected says that the harness wrote the line, whatever its role.
	injected, sidechain, linked bool
}

func parseRecord(raw rawjson.Value, line int) record {
	r := record{raw: raw, line: line}
	for key, v := range raw.Members() {
		switch string(key) {
		case "type":
			r.kind = v.Text()
		case "subtype":
			r.subtype = v.Text()
		case "uuid":
			r.uuid = v.Text()
		case "parentUuid":
			r.parentUUID, r.linked = v.Text(), true
		case "sessionId", "session_id":
			r.sessionID = v.Text()
		case "agentId":
			r.agentID = v.Text()
		case "message":
			r.message = v
		case "content":
			r.content = v
		case "toolUseResult":
			r.toolUseResult = v
		case "compactMetadata":
			r.compactMetadata = v
		case "cwd":
			r.cwd = v
		case "gitBranch":
			r.gitBranch = v
		case "version":
			r.version = v
		case "timestamp":
			r.timestamp = v
		case "isSidechain":
			r.sidechain, r.linked = v.True(), true
		case "isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage":
			r.injected = r.injected || v.True()
		}
	}
	return r
}

// sessionRecords are the types that have a session but no place in the conversation.
var sessionRecords = []string{"queue-operation", "permission-mode", "last-prompt", "custom-title", "ai-title", "agent-name", "tag", "progress", "attachment", "system"}

func (r *record) isTranscript() bool {
	switch r.kind {
	case "user", "assistant":
		return r.message.Kind() == rawjson.Object || r.uuid != ""
	case "summary":
		return r.raw.Get("summary") != nil
	case "file-history-snapshot":
		return true
	}
	return r.linked && (r.sessionID != "" || r.message != nil) || r.sessionID != "" && (r.uuid != "" || slices.Contains(sessionRecords, r.kind))
}
