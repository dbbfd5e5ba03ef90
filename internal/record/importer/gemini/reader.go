package gemini

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// A record waits in case a later one of its id replaces it. Gemini CLI rewrites only its latest
// response, so that and what follows it wait up to maxWaitingBytes, and the rest up to lookBackBytes.
const (
	maxWaitingBytes = 16 << 20
	lookBackBytes   = 32 << 10
)

// reader reads a session's log. It keeps the last record of each id, in the place of the first.
type reader struct {
	state
	source format.Source
}

// state is all that the reader remembers from line to line. It is saved as JSON, so that
// a grown file is read from where it ended.
type state struct {
	format.Writer
	session
}

// session is what is known of the session being read. Files joined by cat have several.
type session struct {
	// Scope is in every id. It is the session, unless that is only the file's name.
	Scope string
	IDs   format.ContentIDs
	// Header waits for the first message, since a file that has none is no session.
	Header  *header
	Started bool

	Waiting     []*record
	WaitingSize int
	// Unsettled is how many of those came after the latest response or rewriting.
	Unsettled int

	history
	prompts
	calls
}

type header struct {
	format.Session
	ProjectHash string
	Time        time.Time
	Line        int
}

type record struct {
	Raw  rawjson.Value
	ID   string
	Line int
	// Entry is the place of a message in the history, from 1.
	Entry int
	Role  role
	// IsCopy says that it repeats an earlier message under a new id.
	IsCopy bool
	// From is the time from which a summary kept the conversation, or a rewind dropped it.
	From time.Time
}

func (rec *record) size() int { return len(rec.Raw) + 128 }

func newReader(source format.Source, sink format.Sink) *reader {
	return &reader{state{format.Writer{Sink: sink}, newSession()}, source}
}

func newSession() session {
	return session{history: history{Entries: map[string]*entry{}}, calls: calls{Copies: format.Copies{}}}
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
		r.line(node.Record(r.Sink), node.Line)
	}
	return r.Err
}

func (r *reader) begin(head rawjson.Value, line int) {
	id := head.Get("sessionId").Display()
	if id == "" || id == r.Scope {
		return
	}
	if r.Scope != "" {
		r.finish()
		r.session = newSession()
	}
	r.Session, r.Scope, r.Line, r.Time = id, id, line, time.Time{}
	r.Stamp(head.Get("startTime"))
	r.Header = &header{format.Session{Title: head.Get("summary").Text()}, head.Get("projectHash").Text(), r.Time, line}
	r.IsSubagent = head.Get("kind").Text() == "subagent"
	// A subagent's file is chats/PARENT/ID.jsonl, and only that folder names its parent.
	const uuidLength = 36
	folder := path.Dir(r.source.Name)
	if parent := path.Base(folder); r.IsSubagent && (len(parent) == uuidLength || path.Base(path.Dir(folder)) == "chats") {
		r.Header.Parent, r.Session = parent, parent+"/"+id
	}
	stored, err := r.Sink.IDs(r.Session)
	r.Streamed, r.Err = callKeys(stored, true), cmp.Or(r.Err, err)
}

// line reads a line that is a message, or a change to the session.
func (r *reader) line(raw rawjson.Value, line int) {
	fields := raw.Fields()
	set, removed := fields.Get("$set"), fields.Get("$patch").Get("removeIds")
	switch {
	case set.Get("messages").Kind() == rawjson.Array:
		r.replaceHistory(set.Get("messages"), line)
	case isOnlyLastUpdated(set):
	case removed.Kind() == rawjson.Array:
		r.removeFromHistory(removed)
		r.hold(raw, line)
	case fields.Get("$rewindTo").Given():
		r.settle(len(r.Waiting))
		r.enqueue(&record{Raw: bytes.Clone(raw), Line: line, From: r.rewind(fields.Get("$rewindTo").Display())})
	default:
		r.hold(raw, line)
	}
}

func isOnlyLastUpdated(set rawjson.Value) bool {
	for key := range set.Members() {
		if string(key) != "lastUpdated" {
			return false
		}
	}
	return set.Kind() == rawjson.Object
}

func (r *reader) hold(raw rawjson.Value, line int) {
	if raw == nil {
		return
	}
	message := raw.Fields()
	rec := &record{Raw: bytes.Clone(raw), ID: message.Get("id").Display(), Line: line, Role: roleOf(message)}
	known := r.note(rec, message)
	if known && r.replace(rec) {
		return
	}
	if rec.Role == response {
		r.settleBeforeResponse()
	}
	r.enqueue(rec)
}

// replace puts a record in the place of the waiting one of its id, and reports whether there is one.
func (r *reader) replace(rec *record) bool {
	for _, earlier := range slices.Backward(r.Waiting) {
		if earlier.ID == rec.ID {
			r.WaitingSize += rec.size() - earlier.size()
			earlier.Raw, earlier.Line = rec.Raw, rec.Line
			return true
		}
	}
	return false
}

func (r *reader) enqueue(rec *record) {
	r.Waiting, r.WaitingSize = append(r.Waiting, rec), r.WaitingSize+rec.size()
	r.Started = r.Started || rec.Role != change && rec.Role != setting
	if rec.Role != response {
		r.Unsettled++
	}
	for r.WaitingSize > maxWaitingBytes || r.WaitingSize > lookBackBytes && len(r.Waiting) > r.Unsettled+1 && r.Started {
		r.release()
	}
}

// finish converts all that is waiting, unless the session has had no message.
func (r *reader) finish() {
	r.settleAtEnd()
	for r.Started && len(r.Waiting) > 0 {
		r.release()
	}
}

// release converts the oldest record.
func (r *reader) release() {
	if r.Session == "" {
		r.Session = r.source.Stem
	}
	if r.Time.IsZero() {
		r.Time = r.source.ModTime
		if i := slices.IndexFunc(r.Waiting, func(rec *record) bool { return !timeOf(rec).IsZero() }); i >= 0 {
			r.Time = timeOf(r.Waiting[i])
		}
	}
	if r.Header != nil {
		r.describe(r.Header)
		r.Header = nil
	}
	rec := r.Waiting[0]
	r.Waiting[0], r.Waiting, r.WaitingSize = nil, r.Waiting[1:], r.WaitingSize-rec.size()
	r.Unsettled = min(r.Unsettled, len(r.Waiting))
	if !rec.IsCopy {
		r.convert(rec)
	}
}

func (r *reader) describe(h *header) {
	r.Line = h.Line
	if !h.Time.IsZero() || h.Parent != "" {
		r.Add(kind.Session, "session:"+format.Digest(r.Scope), format.Session{Parent: h.Parent}.Body().Text("project_hash", h.ProjectHash), nil)
	}
	// A document gains its title later, so that is an event of its own.
	if h.Title != "" {
		r.Describe("title:"+format.Digest(r.Scope, h.Title), format.Session{Title: h.Title})
	}
}

func timeOf(rec *record) time.Time { return format.FirstTime(rec.Raw.Get("timestamp")) }
