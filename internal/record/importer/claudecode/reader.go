package claudecode

import (
	"bytes"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// maxWaitingBytes bounds the lines that wait for a later one: the first lines for
// a time and a session, and results for their calls.
const maxWaitingBytes = 32 << 20

// reader gives each record of one file its session, time and id.
type reader struct {
	source format.Source
	sink   format.Sink
	ids    format.ContentIDs

	// The last session and time seen, which a line that has none takes.
	session string
	time    time.Time
	// leading holds the first lines until there is a session and a time for them.
	leading     []record
	leadingSize int
	started     bool

	announced map[string]bool
	// chains names the subagent of each line, in old files that keep those inline.
	chains map[string]string

	calls     map[string]openCall
	early     []earlyResult
	earlySize int
	response  response
}

func newReader(source format.Source, sink format.Sink) *reader {
	return &reader{source: source, sink: sink, announced: map[string]bool{}, chains: map[string]string{}, calls: map[string]openCall{}}
}

func (r *reader) visit(raw rawjson.Value, line int) error {
	if r.started {
		return r.convert(parseRecord(raw, line))
	}
	rec := parseRecord(bytes.Clone(raw), line)
	r.leading, r.leadingSize = append(r.leading, rec), r.leadingSize+len(raw)+512
	if r.session == "" && rec.sessionID != "" {
		r.session = r.sessionOf(&rec)
	}
	if r.time.IsZero() {
		r.time, _ = format.Time(rec.timestamp) // convert reports the error.
	}
	if r.session != "" && !r.time.IsZero() || r.leadingSize > maxWaitingBytes {
		return r.start()
	}
	return nil
}

func (r *reader) start() error {
	if r.started = true; r.session == "" {
		r.session = r.source.Stem
	}
	if r.time.IsZero() {
		r.time = r.source.ModTime
	}
	for _, rec := range r.leading {
		if err := r.convert(rec); err != nil {
			return err
		}
	}
	r.leading = nil
	return nil
}

func (r *reader) finish() error {
	if !r.started {
		if err := r.start(); err != nil {
			return err
		}
	}
	return r.flushEarly()
}

// sessionOf returns a record's session, which for a subagent is PARENT/AGENT_ID.
func (r *reader) sessionOf(rec *record) string {
	switch {
	case rec.sessionID == "":
		return r.session
	case rec.agentID != "" && (rec.sidechain || !rec.linked):
		return rec.sessionID + "/" + rec.agentID
	case !rec.sidechain || rec.uuid == "":
		return rec.sessionID
	}
	chain := r.chains[rec.parentUUID]
	if chain == "" {
		chain = rec.uuid
	}
	r.chains[rec.uuid] = chain
	return rec.sessionID + "/" + chain
}

func (r *reader) convert(rec record) error {
	r.session = r.sessionOf(&rec)
	if t, err := format.Time(rec.timestamp); err != nil {
		r.sink.Damaged(rec.line, "it was imported at its neighbour's time, because "+err.Error())
	} else if !t.IsZero() {
		r.time = t
	}
	base := format.Event{Session: r.session, Time: r.time, Line: rec.line, ID: rec.uuid, Forkable: rec.uuid != ""}
	if err := r.announce(&rec, base); err != nil {
		return err
	}
	message := parseMessage(rec.message)
	if isTurn := rec.kind == "user" || rec.kind == "assistant"; base.ID == "" || isTurn && len(message.blocks) == 0 {
		// A turn with no content leaves its uuid free for a whole one.
		base.ID, base.Forkable = r.ids.Next(rec.raw), false
	}
	switch {
	case rec.kind == "assistant":
		// Usage comes first, so that a fork which ends with this line inherits it.
		if err := r.usage(&message, base); err != nil {
			return err
		} else if len(message.blocks) > 0 {
			return r.assistant(&rec, &message, base)
		}
	case rec.kind == "user" && len(message.blocks) > 0:
		return r.user(&rec, &message, base)
	case rec.kind == "system" && rec.subtype == "compact_boundary":
		base.Kind, base.Body = kind.Compaction, base.Body.Text("trigger", rec.compactMetadata.Get("trigger").Text())
		if tokens, ok := rec.compactMetadata.Get("preTokens").Int(); ok && tokens >= 0 {
			base.Body = base.Body.Int("pre_tokens", tokens)
		}
		return r.sink.Add(base)
	case rec.kind == "system" && rec.content.Kind() == rawjson.String:
		base.Kind, base.Body = kind.System, base.Body.Raw("text", rec.content).Text("type", rec.subtype)
		return r.sink.Add(base)
	}
	return r.other(rec.kind, rec.raw, base)
}

// announce adds a session's first event, at its first line that has a folder.
func (r *reader) announce(rec *record, e format.Event) error {
	isSubagent := rec.sessionID != "" && e.Session != rec.sessionID
	if r.announced[e.Session] || rec.cwd.Kind() != rawjson.String && !isSubagent {
		return nil
	}
	r.announced[e.Session] = true
	e.Kind, e.ID, e.Forkable = kind.Session, "session:"+e.Session, false
	if isSubagent {
		e.Body = e.Body.Text("parent", rec.sessionID)
	}
	e.Body = e.Body.Text("cwd", rec.cwd.Text()).Text("git_branch", rec.gitBranch.Text()).Text("version", rec.version.Text())
	return r.sink.Add(e)
}

func (r *reader) other(name string, raw rawjson.Value, e format.Event) error {
	if name == "" {
		name = "untyped"
	}
	e.Kind, e.OtherType, e.Body = kind.Other, name, format.Sized(raw).Text("type", name).Raw("record", raw)
	return r.sink.Add(e)
}
