// Package pi reads the sessions of Pi and OpenClaw, and what Pi prints with --mode json.
//
// One message may be in a session, in its checkpoints and forks, and in headless output,
// which has no ids. It has the same millisecond and content in all of them, so those name it.
package pi

import (
	"cmp"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Format is the format of Pi's sessions.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "pi" }

// Version implements format.Format.
func (Format) Version() int64 { return 1 }

// sniffBytes is how much of a file may show that it is Pi's.
const sniffBytes = 16 << 10

// Detect implements format.Format.
func (Format) Detect(head []byte) bool { return format.Sniff(head[:min(len(head), sniffBytes)], isPi) }

func isPi(record rawjson.Value) bool {
	switch record.Get("type").Text() {
	case "session":
		return record.Get("id").Kind() == rawjson.String && record.Get("timestamp").Given() && record.Get("cwd").Given()
	case "message", "message_end":
		message := record.Get("message")
		return message.Get("role").Text() == "toolResult" || message.Get("api").Given() && message.Get("stopReason").Given()
	}
	return false
}

// Read implements format.Format.
func (Format) Read(source format.Source, sink format.Sink) error {
	r := &reader{Writer: format.Writer{Session: source.Stem}, fileTime: source.ModTime, Ranges: map[string]int64{}}
	if err := source.Carry(r); err != nil {
		return err
	}
	r.Sink = sink
	return format.Records{Sink: sink, Visit: r.visit, Opening: []string{`{"type"`}, Whole: isRecord}.Read(source)
}

// isRecord tells a record from a block of a message's content, which has a type too.
func isRecord(v rawjson.Value) bool {
	return v.Get("type").Given() && v.First("timestamp", "message").Given()
}

// reader turns records into events. Its exported fields are what a bookmark keeps.
type reader struct {
	format.Writer
	Pending format.Pending
	// Ranges has the first line that each unanswered read asked for.
	Ranges map[string]int64
	Tree   tree
	// Previous is the id of the last message.
	Previous string
	// Stamped is the last record's timestamp, and SameMoment counts the records that had it.
	Stamped    string
	SameMoment format.ContentIDs
	// Unstamped counts the records that have no timestamp.
	Unstamped format.ContentIDs

	fileTime time.Time
}

// progress lists the records of headless output that only announce or repeat a message_end.
var progress = []string{
	"message_start", "message_update", "tool_execution_start", "tool_execution_update", "tool_execution_end",
	"turn_start", "turn_end", "agent_start", "agent_end",
}

func (r *reader) visit(raw rawjson.Value, line int) error {
	record := raw.Fields()
	name := record.Get("type").Text()
	if slices.Contains(progress, name) {
		return nil
	}
	r.Line, r.Forkable = line, false
	r.stamp(record)
	if name == "session" {
		r.begin(record)
		return r.Err
	}
	r.followTree(record, name == "message")
	switch name {
	case "message", "message_end":
		r.message(record.Get("message"), raw)
	case "custom_message":
		r.Say(kind.System, r.injectedID(record.Get("content")), record.Get("content"))
	case "branch_summary":
		id := r.sharedID(name, record.Get("timestamp"), record.Get("summary"))
		r.usage(id, record.Get("usage"), "")
		r.Say(kind.System, id, record.Get("summary"))
	case "compaction":
		r.compaction(raw, "", raw)
	case "compaction_end", "auto_compaction_end":
		r.compaction(record.Get("result"), record.Get("reason").Text(), raw)
	case "session_info":
		r.Describe(r.ownID(raw), format.Session{Title: record.Get("name").Text()})
	default:
		r.Other(name, r.ownID(raw), raw)
	}
	return r.Err
}

// stamp moves to a record's time. In headless output only messages have one, which is when
// they were begun, so a prompt that waited in the queue is placed where it was delivered.
func (r *reader) stamp(record rawjson.Fields) {
	before := r.Time
	if record.Get("timestamp").Given() {
		r.Stamp(record.Get("timestamp"))
	} else {
		wasUntimed := r.Untimed
		r.Stamp(record.Get("message").Get("timestamp"))
		if r.Time.Before(before) && !wasUntimed {
			r.Time = before
		}
	}
	if r.Time.IsZero() {
		r.StartAtFileTime(r.fileTime)
	}
}

func (r *reader) begin(header rawjson.Fields) {
	r.Session, r.Tree, r.Previous = cmp.Or(header.Get("id").Text(), r.Session), nil, ""
	r.Describe("session:"+format.Digest(r.Session), format.Session{Cwd: header.Get("cwd").Text()})
}

// sharedID names a part of the conversation as every file that holds it does.
func (r *reader) sharedID(label string, timestamp, content rawjson.Value) string {
	r.Forkable = timestamp.Given()
	r.Previous = r.recordID(label, timestamp, content)
	return r.Previous
}

// injectedID names an extension's message by the message before it, since the session and
// headless output give it different times.
func (r *reader) injectedID(content rawjson.Value) string {
	r.Forkable = r.Previous != ""
	r.Previous = format.ContentDigest(cmp.Or(r.Previous, r.Session), content)
	return r.Previous
}

// ownID names a record that belongs to this session alone. Pi adds id and parentId when it
// upgrades an old file, so they play no part.
func (r *reader) ownID(record rawjson.Value) string {
	var content rawjson.Builder
	for key, value := range record.Members() {
		if string(key) != "id" && string(key) != "parentId" {
			content = content.Raw(string(key), value)
		}
	}
	r.Forkable = false
	return r.recordID(r.Session, record.Get("timestamp"), content.Done())
}

func (r *reader) recordID(label string, timestamp, content rawjson.Value) string {
	if !timestamp.Given() {
		return format.Digest(r.Session, label, r.Unstamped.Next(content))
	}
	moment := timestamp.Display()
	if moment != r.Stamped {
		r.Stamped = moment
		clear(r.SameMoment.Seen)
	}
	return format.Digest(label, moment, r.SameMoment.Next(content))
}

// compaction reads a session's entry, or the result that headless output has of it.
func (r *reader) compaction(result rawjson.Value, trigger string, record rawjson.Value) {
	summary, firstKept := result.Get("summary"), result.Get("firstKeptEntryId").Text()
	if !summary.Given() {
		r.Other(record.Get("type").Text(), r.ownID(record), record)
		return
	}
	c := format.Compaction{Trigger: trigger, PreTokens: r.Count(result.Get("tokensBefore")), KeptFrom: r.Tree.timeOf(firstKept)}
	for _, kept := range result.Get("retainedTail").Elements() {
		c.KeptFrom = cmp.Or(c.KeptFrom, format.FirstTime(kept.Get("timestamp")))
	}
	id := format.Digest("compaction", summary.Text(), firstKept, result.Get("tokensBefore").Display())
	r.Forkable = true
	r.usage(id, result.Get("usage"), "")
	r.Add(kind.Compaction, id, c.Body(), nil)
	r.Say(format.Summary, id+".summary", summary)
}
