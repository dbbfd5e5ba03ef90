// Package cursor reads the transcripts of Cursor's agent. They have no ids or tokens, hardly
// any times, and as a rule no results.
package cursor

import (
	"cmp"
	"path/filepath"
	"strconv"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Format is the format of Cursor's agent transcripts.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "cursor" }

// Version implements format.Format.
func (Format) Version() int64 { return 1 }

// sniffBytes is how much of a file may show that it is Cursor's.
const sniffBytes = 16 << 10

// Detect implements format.Format.
func (Format) Detect(head []byte) bool {
	return format.Sniff(head[:min(len(head), sniffBytes)], isMessage)
}

// isMessage is strict, since other agents' lines have these two members among many.
func isMessage(v rawjson.Value) bool {
	for key := range v.Members() {
		if string(key) != "role" && string(key) != "message" {
			return false
		}
	}
	role := v.Get("role").Text()
	return (role == "user" || role == "assistant") && v.Get("message").Get("content").Given()
}

// Read implements format.Format.
func (Format) Read(source format.Source, sink format.Sink) error {
	r := &reader{fileTime: source.ModTime}
	name, parent := locate(source)
	if name == "" {
		r.thread = &format.Thread{Sink: sink}
		sink = r.thread
	} else if err := source.Carry(r); err != nil {
		return err
	}
	r.Sink, r.Session, r.parent = sink, name, parent
	isRecord := func(v rawjson.Value) bool { return isMessage(v) || v.Get("type").Text() == "turn_ended" }
	err := format.Records{Sink: sink, Visit: r.visit, Opening: []string{`{"role"`, `{"type"`}, Whole: isRecord}.Read(source)
	if err == nil && r.thread != nil {
		_, err = r.thread.Flush()
	}
	return err
}

var uuid = pattern.Lazy(`^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// locate returns the session that a file's path gives, and its parent. Cursor writes
// ID/ID.jsonl and ID/subagents/CHILD.jsonl. A file that has been renamed gives none.
func locate(source format.Source) (session, parent string) {
	folder := source.Dir
	switch name := filepath.Base(folder); {
	case name == "subagents":
		parent = filepath.Base(filepath.Dir(folder))
		return parent + "/" + source.Stem, parent
	case name == source.Stem, name == "agent-transcripts", uuid().MatchString(source.Stem):
		return source.Stem, ""
	}
	return "", ""
}

// reader turns records into events. Its exported fields are what a bookmark keeps.
type reader struct {
	format.Writer
	Pending format.Pending
	// Turn stands for the last user message, and InTurn counts the records since.
	Turn          string
	Turns, InTurn format.ContentIDs
	// Messages counts the messages so far, and Prompted is the last time that a prompt gave.
	Messages int
	Prompted time.Time
	// Spoken says that there has been a prompt.
	Spoken bool

	// thread finds the session of a file whose path doesn't give it.
	thread   *format.Thread
	parent   string
	fileTime time.Time
}

func (r *reader) visit(raw rawjson.Value, line int) error {
	role, content := raw.Get("role").Text(), raw.Get("message").Get("content")
	// Cursor drops its last turn_ended when it goes on, so only messages move the clock and the ids.
	if role != "" {
		r.Messages++
	}
	r.Line = line
	r.stamp(role, content)
	if r.Messages == 1 && role != "" && r.thread == nil {
		r.Describe("session:"+format.Digest(r.Session), format.Session{Parent: r.parent})
	}
	id := r.identify(raw, role)
	switch {
	case role != "" && !content.Given():
		r.Sink.Damaged(line, "it has no message.content, and was kept as other")
		r.Other(role, id, raw)
	case role == "user", role == "assistant", role == "system":
		r.message(id, role, content)
	default:
		r.Other(cmp.Or(role, raw.Get("type").Text()), id, raw)
	}
	return r.Err
}

func (r *reader) identify(raw rawjson.Value, role string) string {
	switch {
	case r.thread != nil && role == "":
		return strconv.Itoa(r.Messages) + ":" + format.ContentDigest("", raw)
	case r.thread != nil:
		return strconv.Itoa(r.Messages)
	case role == "user":
		r.Turn, r.InTurn = format.Digest(r.Session, r.Turns.Next(raw)), format.ContentIDs{}
		return r.Turn
	}
	return format.Digest(r.Session, r.Turn, r.InTurn.Next(raw))
}

// stamp places a message a microsecond after the one before it, from the last prompt's time,
// or else the file's. If the first prompt has no time, the later ones' would put it last.
func (r *reader) stamp(role string, content rawjson.Value) {
	if role == "user" && (!r.Spoken || !r.Prompted.IsZero()) {
		text, _ := format.SplitContent(content)
		said := promptTime(text.Text())
		if said.After(r.Prompted) {
			r.Prompted = said
		}
		r.Spoken = true
	}
	r.Time = cmp.Or(r.Prompted, r.fileTime).Add(time.Duration(r.Messages) * time.Microsecond)
}
