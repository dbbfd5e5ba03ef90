package gemini

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// prompts is what tells a person's words from others in the same role.
type prompts struct {
	IsSubagent bool
	// Answered says that the model has responded in this session.
	Answered bool
	// LastPrompt is the digest of what was last typed.
	LastPrompt string
	// ShowsHooked says that the latest prompt had both a hook's context and displayContent.
	ShowsHooked bool
}

func (r *reader) convert(rec *record) {
	r.Line = rec.Line
	message := rec.Raw.Fields()
	r.Stamp(message.Get("timestamp"))
	id := rec.ID
	if id == "" {
		id = r.IDs.Next(rec.Raw)
	}
	id = format.Digest(r.Scope, id)
	content := message.Get("content")
	switch name := message.Get("type").Text(); {
	case rec.Role == change:
		r.change(rec, id)
	case rec.Role == prompt:
		r.prompt(message, id)
	case rec.Role == response:
		r.Answered = true
		r.response(message, id)
	case rec.Role == restored:
		r.restored(message, id)
	case rec.Role == summary:
		r.Add(kind.Compaction, id+":compaction", format.Compaction{KeptFrom: rec.From}.Body(), nil)
		r.Say(format.Summary, textID(id, content), content)
	case name == "user", name == "gemini", name == "info", name == "warning", name == "error":
		r.Say(kind.System, textID(id, content), content)
	default:
		r.Other(name, id, rec.Raw)
	}
	if rec.Role == setting {
		r.workspace(content, id)
	}
}

var workspace = pattern.Lazy(`(?m)(?:Workspace Directories:\*\*\n +- |^I'm currently working in the directory: )(.+)$`)

// workspace adds the session's folder, which only its opening context names.
func (r *reader) workspace(content rawjson.Value, id string) {
	text, _ := format.SplitContent(content)
	if match := workspace().FindStringSubmatch(text.Text()); match != nil {
		r.Describe(id+":cwd", format.Session{Cwd: match[1]})
	}
}

func (r *reader) change(rec *record, id string) {
	name := ""
	for key := range rec.Raw.Members() {
		if name == "" && strings.HasPrefix(string(key), "$") {
			name = string(key)
		}
	}
	switch title := rec.Raw.Get("$set").Get("summary").Text(); {
	case name == "$rewindTo":
		r.Add(kind.Other, id, format.Rewind(rec.From, rec.Raw), nil)
	case title != "":
		r.Describe(id, format.Session{Title: title})
	default:
		r.Other(name, id, rec.Raw)
	}
}

func (r *reader) prompt(message rawjson.Fields, id string) {
	content := message.Get("content")
	p := splitParts(content)
	if p.results != nil {
		if !r.answer(p.results) {
			r.Other("functionResponse", id, content)
			return
		}
		// Anything but text beside results is an attachment of theirs.
		if p.texts() == nil {
			return
		}
	}
	injected, typed := splitPrompt(p.said)
	if typed == nil || r.isFromHook(message, injected, typed) {
		r.Say(kind.System, textID(id, content), rawjson.NewArray(p.said))
		return
	}
	r.Say(kind.System, id+":context", rawjson.NewArray(injected))
	speaker := kind.Observation
	if r.IsSubagent {
		speaker = format.Brief
	}
	r.Say(speaker, textID(id, content), rawjson.NewArray(typed))
}

// isFromHook reports whether words in the user's role are a hook's reason for blocking a stop.
// displayContent is what was typed, and is recorded whenever that isn't what was sent. With a
// hook's reason it is still the last prompt's, or is missing though a hook added a part.
func (p *prompts) isFromHook(message rawjson.Fields, injected, typed []rawjson.Value) bool {
	sent := strings.Join(parts{said: typed}.texts(), "")
	_, shown, _ := cutHookContext(strings.Join(splitParts(message.Get("displayContent")).texts(), ""))
	hooked := hasHookContext(injected)
	// A custom command and a prompt with @ are expanded, so they too differ from what was sent.
	isExpanded := strings.HasPrefix(shown, "/") || strings.Contains(shown, "@")
	if shown == "" && hooked && p.ShowsHooked || short(shown) == p.LastPrompt && !strings.Contains(sent, shown) && !isExpanded {
		return true
	}
	p.LastPrompt, p.ShowsHooked = short(cmp.Or(shown, sent)), hooked && shown != ""
	return false
}

func (r *reader) response(message rawjson.Fields, id string) {
	for i, thought := range message.Get("thoughts").Elements() {
		text := strings.TrimSpace(thought.Get("subject").Text() + "\n" + thought.Get("description").Text())
		r.Say(kind.Thinking, id+":thought"+strconv.Itoa(i), rawjson.Quote(cmp.Or(text, thought.Text())))
	}
	content := message.Get("content")
	r.Say(kind.Message, textID(id, content), rawjson.NewArray(splitParts(content).said))
	if tokens := message.Get("tokens"); tokens.Kind() == rawjson.Object {
		u := format.Usage{
			ResponseID: id, Model: message.Get("model").Text(), Input: r.Count(tokens.Get("input")), CacheRead: r.Count(tokens.Get("cached")),
			Output: max(r.Count(tokens.Get("output"))+r.Count(tokens.Get("thoughts")), 0),
		}
		// Every model that Gemini CLI offers has this window.
		if strings.HasPrefix(u.Model, "gemini-") {
			u.ContextWindow = 1 << 20
		}
		r.Usage(id+":usage:"+strconv.FormatInt(u.Output, 10), u)
	}
	r.toolCalls(message.Get("toolCalls"), id)
}

// restored reads a turn of the model's that was put there from a history. Before any response,
// that history is another session's and this is the only record of it. After one, the model
// has said nothing that its responses don't have.
func (r *reader) restored(message rawjson.Fields, id string) {
	content := message.Get("content")
	p := splitParts(content)
	if r.Answered {
		r.Say(kind.System, textID(id, content), rawjson.NewArray(p.said))
		return
	}
	r.Say(kind.Thinking, id+":thoughts", rawjson.NewArray(p.thoughts))
	r.Say(kind.Message, textID(id, content), rawjson.NewArray(p.said))
	r.toolCalls(rawjson.NewArray(p.calls), id)
}
