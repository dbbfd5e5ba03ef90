package claudecode

import (
	"cmp"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// maxHeldBytes bounds the lines that wait for a later one.
const maxHeldBytes = 32 << 20

// state is all that a reader remembers from line to line. It is saved with a bookmark.
type state struct {
	// Session and Time are the last seen, which a line that has none takes.
	Session string
	Time    time.Time
	// Started says that the file has shown a session.
	Started bool
	IDs     format.ContentIDs

	Sessions map[string]*session
	// Subagents names the subagent of a line's uuid, in old files that keep those inline,
	// or of a call, in headless output.
	Subagents map[string]string
	// Summaries has the titles that wait for the line which they name.
	Summaries map[string]string
	History   history

	Calls map[string]*openCall
	Tasks []*task
	// Stored has the digests of the long parts of prompts and tool definitions.
	Stored map[uint64]bool

	Run  run
	Cost sessionCost
	// ModelAsked is the model of the latest request that Claude Code made for itself.
	ModelAsked string
}

// reader gives each record of one file its session, time and id.
type reader struct {
	state
	source format.Source
	sink   format.Sink
	// err is the sink's first error, after which nothing is added.
	err error

	// held has the lines that wait: the first ones for a session and a time, and those of
	// headless output for the list of denied calls.
	held     []record
	heldSize int
	early    []earlyResult
	// denied has the calls that the held lines turned out to deny.
	denied []string
	// known has what the store holds of each session that was looked up.
	known map[string]*knownSession
}

func newReader(source format.Source, sink format.Sink) *reader {
	return &reader{source: source, sink: sink, known: map[string]*knownSession{}, state: state{
		Sessions: map[string]*session{}, Subagents: map[string]string{}, Summaries: map[string]string{},
		Calls: map[string]*openCall{}, Stored: map[uint64]bool{},
	}}
}

func (r *reader) visit(raw rawjson.Value, line int) error {
	rec := parseRecord(raw, line)
	switch {
	case !r.Started:
		r.lead(&rec)
	case r.held != nil || mayBeDenied(&rec):
		r.awaitDenials(&rec)
	default:
		r.convert(&rec)
	}
	return r.err
}

// hold keeps a record for later, and reports whether there is room for more.
func (r *reader) hold(rec *record) bool {
	const overhead = 768
	r.held = append(r.held, rec.clone())
	r.heldSize += len(rec.raw) + overhead
	return r.heldSize <= maxHeldBytes
}

func (r *reader) release() {
	for i := range r.held {
		r.convert(&r.held[i])
	}
	r.held, r.heldSize = nil, 0
}

// lead holds a file's first lines. Claude Code leaves files that have only titles, snapshots
// or queue records, and those are no sessions.
func (r *reader) lead(rec *record) {
	hasRoom := r.hold(rec)
	if r.Session == "" && rec.sessionID != "" && rec.showsSession() {
		r.Session = r.sessionOf(rec)
	}
	if r.Time.IsZero() {
		r.Time, _ = format.Time(rec.timestamp) // convert reports the error.
	}
	if r.Session != "" && !r.Time.IsZero() || !hasRoom {
		r.start()
	}
}

func (r *reader) start() {
	r.Started = true
	for _, rec := range r.held {
		r.Session = cmp.Or(r.Session, rec.sessionID)
		if r.Time.IsZero() {
			r.Time = format.FirstTime(rec.raw.Get("written_at"))
		}
	}
	r.Session = cmp.Or(r.Session, r.source.Stem)
	if r.Time.IsZero() {
		r.Time = r.source.ModTime
	}
	// These lines may in turn have to wait for a list of denied calls.
	leading := r.held
	r.held, r.heldSize = nil, 0
	for _, rec := range leading {
		r.err = r.visit(rec.raw, rec.line)
	}
}

func (r *reader) finish() error {
	// What still waits may read differently once the file has grown.
	if r.source.Bookmark != nil && (!r.Started || len(r.held)+len(r.early) > 0) {
		r.source.Bookmark.State = nil
	}
	for i := 0; !r.Started && i < len(r.held); i++ {
		if r.held[i].showsSession() {
			r.start()
		}
	}
	if r.Started {
		r.release()
		r.flushEarly()
	}
	return r.err
}

func (r *reader) convert(rec *record) {
	r.expireEarly(rec.line)
	r.Session = r.sessionOf(rec)
	t, err := format.Time(rec.timestamp)
	if err != nil {
		r.sink.Damaged(rec.line, "it was imported at its neighbour's time, because "+err.Error())
	} else if !t.IsZero() {
		r.Time = t
	}
	line := format.Event{Session: r.Session, Time: r.Time, Line: rec.line, ID: rec.uuid, Forkable: rec.uuid != ""}
	m := parseMessage(rec.message)
	if line.ID == "" || rec.isTurn() && len(m.blocks) == 0 {
		// A turn with no content leaves its uuid free for a whole one.
		line.ID, line.Forkable = r.IDs.Next(rec.raw), false
	}
	if rec.agentID == modelCalls {
		r.modelCall(rec, line)
		return
	}
	r.describe(rec, line)
	if !r.understand(rec, &m, line) {
		r.other(rec.kind, r.withoutRepeats(rec), line)
	}
	r.History.add(rec, line)
}

// understand adds a record's events, and reports whether they say all that it does.
func (r *reader) understand(rec *record, m *message, line format.Event) bool {
	switch rec.kind {
	case "assistant":
		// Usage comes first, so that a fork which ends with this line inherits it.
		r.usage(rec, m, line)
		r.assistant(rec, m, line)
		return len(m.blocks) > 0
	case "user":
		r.user(rec, m.blocks, line)
		return len(m.blocks) > 0
	case "attachment":
		return r.attachment(rec, line)
	case "system":
		return r.system(rec, line)
	case "queue-operation":
		r.readNotices(rec.content, line)
	case "cost-state":
		r.statedCost(rec, line)
	case "result":
		r.endRun(rec, line)
	}
	return false
}

func (r *reader) add(eventKind string, body rawjson.Builder, e format.Event) {
	e.Kind, e.Body = eventKind, body
	if r.err == nil {
		r.err = r.sink.Add(e)
	}
}

func (r *reader) other(name string, raw rawjson.Value, e format.Event) {
	e.OtherType = cmp.Or(name, "untyped")
	r.add(kind.Other, format.Sized(raw).Text("type", e.OtherType).Raw("record", raw), e)
}

// beside returns the place of a further event that a line gives rise to.
func beside(line format.Event, name string) format.Event {
	line.ID += ":" + name
	return line
}
