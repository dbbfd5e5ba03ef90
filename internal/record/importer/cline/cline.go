// Package cline reads the ID.messages.json in which Cline keeps a session, and the
// ID.compaction.json beside it.
package cline

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Format is the format of Cline's sessions.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "cline" }

// Version implements format.Format.
func (Format) Version() int64 { return 1 }

const (
	// sniffBytes is how much of a file may show that it is Cline's.
	sniffBytes = 16 << 10
	// maxManifestBytes bounds the side file that describes a session.
	maxManifestBytes = 1 << 20
	// knownLayout is the version of the file that is understood.
	knownLayout = 1
)

var agents = []string{"lead", "subagent", "teammate"}

// Detect implements format.Format.
func (Format) Detect(head []byte) bool {
	return format.SniffDocuments(head[:min(len(head), sniffBytes)], isCline)
}

func isCline(raw rawjson.Value) bool {
	document := raw.Fields()
	messages := document.Get("messages")
	switch {
	case messages.Kind() != rawjson.Array:
		return false
	case document.Get("source_message_count").Given():
		return true
	case !slices.Contains(agents, document.Get("agent").Text()):
		return false
	case document.Get("version").Given() && document.Get("sessionId").Given():
		return true
	}
	// Where the keys have been sorted, those two come after the messages.
	for _, first := range messages.Elements() {
		return first.Get("content").Kind() == rawjson.Array && strings.HasPrefix(first.Get("id").Text(), "msg_")
	}
	return false
}

// Read implements format.Format.
func (Format) Read(source format.Source, sink format.Sink) error {
	var visit func(format.Node) error
	visit = func(node format.Node) error {
		for element := range node.Elements() {
			if err := visit(element); err != nil {
				return err
			}
		}
		if node.Value.Kind() == rawjson.Array {
			return nil
		}
		r := &reader{Writer: format.Writer{Sink: sink}, source: source}
		r.document(node)
		return r.Err
	}
	return format.Documents{Sink: sink, Visit: visit, Opening: []string{`{"version"`}, Whole: isCline}.Read(source)
}

// reader turns one document into events.
type reader struct {
	format.Writer
	source     format.Source
	isSubagent bool
	// turn stands for the last prompt, and is in the id of each message that follows it.
	turn    string
	inTurn  format.ContentIDs
	prompts format.ContentIDs
	// open has the calls of each tool_use that has no result, in order.
	open []toolUse
}

func (r *reader) document(node format.Node) {
	lists, head := node.Split("messages")
	messages := lists[0]
	layout, _ := head.Get("version").Int()
	switch {
	case messages.Value == nil && !node.IsCut():
		r.Sink.Damaged(node.Line, "it has no list of messages")
		return
	case layout > knownLayout:
		r.Sink.Damaged(node.Line, fmt.Sprintf("it is of version %d, and was read as version %d", layout, knownLayout))
	}
	r.Line = node.Line
	if head.Get("source_message_count").Given() {
		r.compactionFile(head, messages)
		return
	}
	begun := false
	for message := range messages.Elements() {
		raw := message.Record(r.Sink)
		if raw == nil {
			continue
		}
		if !begun {
			r.begin(head, firstTime(messages))
			begun = true
		}
		r.Line = message.Line
		r.message(raw)
	}
}

// firstTime returns the time of the first message that has one, or zero.
func firstTime(messages format.Node) time.Time {
	for message := range messages.Elements() {
		at := format.FirstTime(message.Value.Get("ts"))
		if !at.IsZero() {
			return at
		}
	}
	return time.Time{}
}

func (r *reader) begin(head rawjson.Value, began time.Time) {
	stem := strings.TrimSuffix(r.source.Stem, ".messages")
	r.Session, r.Time = cmp.Or(head.Get("sessionId").Display(), stem), cmp.Or(began, format.FirstTime(head.Get("updated_at")))
	if r.Time.IsZero() {
		r.StartAtFileTime(r.source.ModTime)
	}
	about := r.manifest()
	// A subagent's file has the lead's sessionId, and only its name says whose it is.
	r.isSubagent = cmp.Or(head.Get("agent").Text(), "lead") != "lead"
	if r.isSubagent {
		about = format.Session{Parent: r.Session, Cwd: about.Cwd}
		r.Session += "/" + stem
	}
	r.turn = r.Session
	r.Describe("session:"+format.ContentDigest(r.Session, about.Body().Done()), about)
	r.Say(kind.System, "system:"+format.ContentDigest(r.Session, head.Get("system_prompt")), head.Get("system_prompt"))
}

// manifest reads the ID.json beside the file, if there is one.
func (r *reader) manifest() format.Session {
	if r.source.Folder == nil || strings.ContainsAny(r.Session, `/\`) {
		return format.Session{}
	}
	name := path.Join(path.Dir(r.source.Name), r.Session+".json")
	// To open a pipe would block.
	info, err := fs.Stat(r.source.Folder, name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxManifestBytes {
		return format.Session{}
	}
	text, _ := fs.ReadFile(r.source.Folder, name)
	manifest, _ := rawjson.Clean(text, rawjson.MaxDepth)
	if manifest.Get("session_id").Text() != r.Session {
		return format.Session{}
	}
	metadata := manifest.Get("metadata")
	return format.Session{Cwd: manifest.Get("cwd").Text(), Title: metadata.Get("title").Text(), Branch: metadata.Get("git").Get("branch").Text()}
}

// compactionFile reads the context as the last compaction left it: a summary, and then
// messages that the session's own file has too.
func (r *reader) compactionFile(head rawjson.Value, messages format.Node) {
	var (
		about    rawjson.Value
		keptFrom time.Time
	)
	for message := range messages.Elements() {
		raw := message.Record(r.Sink)
		if isSummary(raw.Get("metadata")) {
			about, keptFrom = raw.Get("metadata"), time.Time{}
		} else if keptFrom.IsZero() {
			keptFrom = format.FirstTime(raw.Get("ts"))
		}
	}
	r.Session = strings.TrimSuffix(r.source.Stem, ".compaction")
	r.Time = cmp.Or(format.FirstTime(about.Get("generatedAt"), head.Get("updated_at")), r.source.ModTime)
	if about == nil {
		// It only dropped messages, and which ones isn't said.
		r.Add(kind.Compaction, "compaction:"+format.Digest(r.Session, head.Get("source_message_count").Display()), format.Compaction{}.Body(), nil)
		return
	}
	r.compaction(about, keptFrom)
}

func isSummary(metadata rawjson.Value) bool {
	return metadata.Get("kind").Text() == "compaction_summary"
}

func (r *reader) compaction(about rawjson.Value, keptFrom time.Time) {
	id := "compaction:" + format.Digest(r.Session, about.Get("generatedAt").Display(), about.Get("summary").Text())
	r.Forkable = false
	r.Add(kind.Compaction, id, format.Compaction{PreTokens: r.Count(about.Get("tokensBefore")), KeptFrom: keptFrom}.Body(), nil)
	r.Say(format.Summary, id+".summary", about.Get("summary"))
}
