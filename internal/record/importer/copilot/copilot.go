// Package copilot reads the events that GitHub Copilot's CLI and its VS Code extension log,
// and that the CLI prints with --output-format json.
package copilot

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Format is the format of Copilot's events.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "copilot" }

// Version implements format.Format.
func (Format) Version() int64 { return 1 }

// sniffBytes is how much of a file may show that it is Copilot's.
const sniffBytes = 16 << 10

// telling lists the types with which a log or headless output may start.
var telling = []string{
	"session.start", "session.resume", "session.skills_loaded", "session.mcp_servers_loaded", "session.mcp_server_status_changed",
	"session.tools_updated", "user.message", "assistant.message", "tool.execution_start",
}

// Detect implements format.Format.
func (Format) Detect(head []byte) bool {
	return format.Sniff(head[:min(len(head), sniffBytes)], func(v rawjson.Value) bool {
		name, data := v.Get("type").Text(), v.Get("data")
		if name == "session.start" {
			return data.Get("sessionId").Given()
		}
		return slices.Contains(telling, name) && data.Kind() == rawjson.Object
	})
}

// Read implements format.Format.
func (Format) Read(source format.Source, sink format.Sink) error {
	r := &reader{fileTime: source.ModTime}
	if err := source.Carry(r); err != nil {
		return err
	}
	r.Sink = sink
	isEvent := func(v rawjson.Value) bool { return v.Get("type").Given() && v.Get("timestamp").Given() }
	err := format.Records{Sink: sink, Visit: r.visit, Opening: []string{`{"type"`}, Whole: isEvent}.Read(source)
	if err != nil || r.unnamed == nil {
		return err
	}
	// The session's name may be yet to come.
	if source.Bookmark != nil {
		source.Bookmark.State = nil
	}
	r.release("")
	return r.Err
}

// maxUnnamedBytes is how much of headless output waits for its last line, which names the session.
const maxUnnamedBytes = 32 << 20

// reader turns records into events. Its exported fields are what a bookmark keeps.
type reader struct {
	format.Writer
	session
	// Unidentified counts the records that have no id.
	Unidentified format.ContentIDs

	fileTime time.Time
	// unnamed has the records whose session isn't known yet.
	unnamed     []record
	unnamedSize int
}

// session is what is remembered of one session.
type session struct {
	// Root is the session's name. The Writer's is that of the subagent that a record is from.
	Root      string
	Subagents []string
	InVSCode  bool
	Calls     calls
	Tokens    tokens
	// Prompts has the latest prompts, to which the user may rewind.
	Prompts []prompt
	// Thought is a digest of the last reasoning, and HookReason of why a hook last refused a stop.
	Thought, HookReason string
}

// record is one line.
type record struct {
	raw, timestamp rawjson.Value
	line           int
	// given is the record's own id, and id that of its events.
	name, given, id, agent string
	data                   rawjson.Fields
	ephemeral              bool
}

func parseRecord(raw rawjson.Value, line int) record {
	rec := record{raw: raw, line: line}
	for key, v := range raw.Members() {
		switch string(key) {
		case "type":
			rec.name = v.Text()
		case "id":
			rec.given = v.Display()
		case "timestamp":
			rec.timestamp = v
		case "agentId":
			rec.agent = v.Text()
		case "data":
			rec.data = v.Fields()
		case "ephemeral":
			rec.ephemeral = v.True()
		}
	}
	return rec
}

// repeats lists the records that say nothing, or only what others have said.
var repeats = []string{
	"assistant.turn_start", "assistant.turn_end", "hook.start",
	"model.turn_started", "model.turn_ended", "model.model_call_started", "model.model_call_success", "model.message", "model.response", "model.messages_snapshot",
}

func (r *reader) visit(raw rawjson.Value, line int) error {
	rec := parseRecord(raw, line)
	switch {
	// What is ephemeral shows progress, and isn't in the log.
	case rec.ephemeral && readers[rec.name] == nil, slices.Contains(repeats, rec.name):
	case rec.name == "session.start" && rec.data.Get("sessionId").Given():
		name := rec.data.Get("sessionId").Display()
		r.release(name)
		r.session = session{Root: name, InVSCode: rec.data.Get("vscodeVersion").Given()}
		r.convert(&rec)
	case rec.name == "result":
		r.unnamed = append(r.unnamed, rec)
		r.release(raw.Get("sessionId").Text())
		// The output of another run may follow.
		r.session = session{}
	case r.Root != "":
		r.convert(&rec)
	default:
		r.unnamed = append(r.unnamed, parseRecord(bytes.Clone(raw), line))
		r.unnamedSize += len(raw)
		if r.unnamedSize > maxUnnamedBytes {
			r.release("")
		}
	}
	return r.Err
}

// release converts the records that waited. If their session has no name, the first gives it one.
func (r *reader) release(name string) {
	const nameDigits = 12
	for i := range r.unnamed {
		if r.Root == "" {
			r.Root = cmp.Or(name, format.ContentDigest("", r.unnamed[0].raw)[:nameDigits])
		}
		r.convert(&r.unnamed[i])
	}
	r.unnamed, r.unnamedSize = nil, 0
}

func (r *reader) convert(rec *record) {
	r.Line = rec.line
	r.Stamp(rec.timestamp)
	if r.Time.IsZero() {
		r.StartAtFileTime(r.fileTime)
	}
	r.enter(cmp.Or(rec.agent, rec.data.Get("parentToolCallId").Text()))
	r.identify(rec)
	read := readers[rec.name]
	if read == nil {
		read = (*reader).other
	}
	read(r, rec)
}

// enter moves to the session of a subagent, or of the main agent for "".
func (r *reader) enter(agent string) {
	const mostSubagents = 256
	r.Session, r.Forkable = r.Root, false
	if agent == "" {
		return
	}
	r.Session += "/" + agent
	if !slices.Contains(r.Subagents, agent) {
		r.Subagents = format.AppendLatest(r.Subagents, agent, mostSubagents)
		r.Describe("session:"+format.Digest(r.Session), format.Session{Parent: r.Root})
	}
}

// identify sets a record's id. A UUID is the same in the log, in headless output and in a fork.
func (r *reader) identify(rec *record) {
	const uuidLength = 36
	switch {
	case len(rec.given) == uuidLength:
		rec.id, r.Forkable = rec.given, true
	case rec.given != "" || rec.timestamp.Given():
		rec.id = format.ContentDigest(r.Root, rec.raw)
	default:
		rec.id = format.Digest(r.Root, r.Unidentified.Next(rec.raw))
	}
	// The judge of claims knows by this that the log leaves out what calls printed.
	if r.InVSCode {
		rec.id = "vscode:" + rec.id
	}
}
