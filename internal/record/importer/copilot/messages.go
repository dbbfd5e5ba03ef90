package copilot

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// readers has the reader of each type that is understood.
var readers = map[string]func(*reader, *record){
	"session.start":               (*reader).describe,
	"session.resume":              (*reader).describe,
	"session.context_changed":     (*reader).describe,
	"session.title_changed":       (*reader).describe,
	"session.compaction_complete": (*reader).compaction,
	"session.snapshot_rewind":     (*reader).rewind,
	"session.task_complete":       (*reader).taskComplete,
	"session.usage_record":        (*reader).usageRecord,
	"session.shutdown":            (*reader).shutdown,
	"user.message":                (*reader).user,
	"assistant.message":           (*reader).assistant,
	"assistant.reasoning":         (*reader).reasoning,
	"system.message":              (*reader).systemPrompt,
	"system.notification":         (*reader).notification,
	"skill.invoked":               (*reader).injected,
	"hook.end":                    (*reader).hookEnd,
	"tool.execution_start":        (*reader).start,
	"tool.execution_complete":     (*reader).complete,
}

func (r *reader) other(rec *record) { r.Other(rec.name, rec.id, rec.raw) }

// lacks reports whether a record is without a member that it needs, and then keeps it as other.
func (r *reader) lacks(rec *record, member string) bool {
	if rec.data.Get(member).Given() {
		return false
	}
	r.Sink.Damaged(rec.line, "this "+rec.name+" has no data."+member+", and was kept as other")
	r.other(rec)
	return true
}

func (r *reader) describe(rec *record) {
	context := rec.data.Get("context").Fields()
	if rec.name == "session.context_changed" {
		context = rec.data
	}
	// A fork starts with a copy of this record, and needs its own.
	r.Forkable = false
	r.Describe("session:"+format.Digest(r.Session, rec.id), format.Session{
		Cwd: context.Get("cwd").Text(), Branch: context.Get("branch").Text(), Commit: context.Get("headCommit").Text(),
		Version: rec.data.Get("copilotVersion").Text(), Title: rec.data.Get("title").Text(),
	})
}

type prompt struct {
	ID   string
	Time time.Time
}

func (r *reader) user(rec *record) {
	const mostPrompts = 64
	if r.lacks(rec, "content") {
		return
	}
	parts := []rawjson.Value{rec.data.Get("content")}
	for _, attachment := range rec.data.Get("attachments").Elements() {
		// The text of a selection would pass for the user's words.
		if attachment.Get("text").Given() {
			attachment = rawjson.Builder{}.Raw("type", attachment.Get("type")).Raw("attachment", attachment).Done()
		}
		parts = append(parts, attachment)
	}
	r.Say(r.speaker(rec), rec.id, rawjson.NewArray(parts))
	r.Prompts, r.HookReason = format.AppendLatest(r.Prompts, prompt{rec.given, r.Time}, mostPrompts), ""
}

// speaker returns the kind of a user.message, which a person need not have written.
func (r *reader) speaker(rec *record) string {
	source := cmp.Or(rec.data.Get("source").Text(), "user")
	switch {
	case strings.HasPrefix(source, "agent-"):
		return format.Brief
	case source != "user", rec.data.Get("isAutopilotContinuation").True(), r.HookReason == format.Digest(rec.data.Get("content").Text()):
		return kind.System
	case r.Session != r.Root:
		return format.Brief
	}
	return kind.Observation
}

func (r *reader) assistant(rec *record) {
	requests := rec.data.Get("toolRequests")
	if len(requests) <= len("[]") {
		r.endUnreadShells()
	}
	r.Calls.Pending.NextTurn()
	r.messageUsage(rec)
	r.think(rec.id+".thinking", rec.data.Get("reasoningText"))
	r.Say(kind.Message, rec.id, rec.data.Get("content"))
	if r.InVSCode {
		r.requests(rec.id, requests)
	}
}

func (r *reader) reasoning(rec *record) {
	// Headless output repeats the reasoning that a message has, under an id that the log lacks.
	if !rec.ephemeral {
		r.think(rec.id, rec.data.Get("content"))
	}
}

// think adds reasoning once, though both a message and a record of its own may have it.
func (r *reader) think(id string, text rawjson.Value) {
	if !text.Given() {
		return
	}
	digest := format.Digest(text.Text())
	if digest != r.Thought {
		r.Thought = digest
		r.Say(kind.Thinking, id, text)
	}
}

// taskComplete reads the words with which an agent on autopilot ends its work.
func (r *reader) taskComplete(rec *record) { r.Say(kind.Message, rec.id, rec.data.Get("summary")) }

// systemPrompt gives each text one id in a session, since it is logged again with every prompt.
func (r *reader) systemPrompt(rec *record) {
	content := rec.data.Get("content")
	r.Forkable = false
	r.Say(kind.System, "system:"+format.ContentDigest(r.Session, content), content)
}

func (r *reader) injected(rec *record) { r.Say(kind.System, rec.id, rec.data.Get("content")) }

func (r *reader) notification(rec *record) {
	r.noteShellEnd(rec)
	r.injected(rec)
}

func (r *reader) hookEnd(rec *record) {
	output := rec.data.Get("output")
	r.other(rec)
	r.Say(kind.System, rec.id+".context", output.Get("additionalContext"))
	if output.Get("decision").Text() == "block" {
		r.HookReason = format.Digest(output.Get("reason").Text())
	}
}

func (r *reader) compaction(rec *record) {
	r.compactionUsage(rec)
	if !rec.data.Get("success").True() {
		r.other(rec)
		return
	}
	c := format.Compaction{Trigger: rec.data.Get("trigger").Text(), PreTokens: r.Count(rec.data.Get("preCompactionTokens"))}
	r.Add(kind.Compaction, rec.id, c.Body(), nil)
	r.Say(format.Summary, rec.id+".summary", rec.data.Get("summaryContent"))
}

func (r *reader) rewind(rec *record) {
	first := rec.data.Get("upToEventId").Text()
	i := slices.IndexFunc(r.Prompts, func(p prompt) bool { return p.ID == first })
	if i < 0 {
		r.other(rec)
		return
	}
	r.Add(kind.Other, rec.id, format.Rewind(r.Prompts[i].Time, rec.raw), nil)
}
