package otlp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Claude Code tells of each call and response twice: in a span and in a log record. Their
// events take their ids from tool_use_id and request_id, so that the two count once.

const claudePrefix = "claude_code."

func isClaude(rec *record) bool { return strings.HasPrefix(rec.name, claudePrefix) }

// claudeEventName puts back the prefix that Claude Code leaves off a log record's event.name.
func claudeEventName(rec *record, name string) string {
	if strings.Contains(name, ".") {
		return name
	}
	if body := rec.body.Text(); strings.HasPrefix(body, claudePrefix) && !strings.ContainsAny(body, " \n") {
		return body
	}
	isKnown := rulesByName[claudePrefix+name] != nil && rec.attributes.get("session.id") != nil
	if isKnown || name != "" && strings.HasPrefix(rec.from.service, "claude-code") {
		return claudePrefix + name
	}
	return name
}

// claudeAskers tells the prompts that no person wrote to the model, by how they start.
var claudeAskers = []struct {
	opening func() *pattern.Pattern
	kind    string
}{
	{pattern.Lazy(`^(?:/[\w:-]+(?:\s|$)|<(?:task-notification|system-reminder|command-name|command-message|local-command-\w+|bash-\w+)>)`), kind.System},
	{pattern.Lazy(`^<(?:teammate-message|cross-session-message|agent-message)\b`), format.Brief},
}

func (r *reader) claudePrompt(rec *record) {
	r.describe(rec)
	text, said := rec.attributes.content("prompt", "user_prompt").Text(), kind.Observation
	for _, asker := range claudeAskers {
		if asker.opening().MatchString(text) {
			said = asker.kind
		}
	}
	r.Say(said, promptID(rec, text), rawjson.Quote(text))
}

// enterSubagent moves the writer to the session of the subagent that a record is of, if it
// names one. It returns the main session, which is the same in each record of a call.
func (r *reader) enterSubagent(rec *record) (main string) {
	main = r.Session
	if agent := rec.attributes.text("agent_id"); agent != "" {
		r.Session, r.Time = main+"/"+agent, rec.began()
		r.Describe(format.Digest(r.Session)+":session", format.Session{Parent: main})
	}
	r.Time = rec.start
	return main
}

func querySource(rec *record) string { return rec.attributes.text("query_source", "query_source_safe") }

func (r *reader) claudeRequest(rec *record) {
	main := r.enterSubagent(rec)
	r.Time = rec.ended()
	place := sharedPlace(rec, main, rec.attributes.text("request_id"))
	u, found := r.usageOf(rec, slices.Concat([]tokenNames{claudeTokens}, tokenConventions))
	if found {
		// A gateway may give all its responses one id.
		id := fmt.Sprintf("%s:%d+%d", place, u.Input, u.Output)
		u.ResponseID = id
		if rec.trace != "" {
			u.ResponseID = responseID(rec.trace, u.Input, u.Output, 1)
		}
		r.Usage(id+":usage", u)
	}
	switch {
	case querySource(rec) != "compact":
		r.claudeReply(rec, place, rec.reply)
	case rec.isLog && r.session(r.Session).SummaryID != place:
		r.holdSummary(place, "")
	// A trace shows a compaction only by its request.
	case !rec.isLog && !rec.failed():
		r.Add(kind.Compaction, place+":compaction", format.Compaction{}.Body(), nil)
	}
}

// summaryTags match the part of a compaction's response that Claude Code keeps.
var summaryTags = pattern.Lazy(`(?s)<summary>(.*)</summary>`)

func (r *reader) claudeResponse(rec *record) {
	place := sharedPlace(rec, r.enterSubagent(rec), rec.attributes.text("request_id"))
	text := rec.attributes.content("response").Text()
	if querySource(rec) != "compact" {
		r.claudeReply(rec, place, text)
		return
	}
	if match := summaryTags().FindStringSubmatch(text); match != nil {
		text = strings.TrimSpace(match[1])
	}
	r.holdSummary(place, text)
}

// claudeReply adds a response's text, unless it was only for the harness, as a title is.
func (r *reader) claudeReply(rec *record, place, text string) {
	id, source := place+":reply:"+format.Digest(text), querySource(rec)
	switch {
	case rec.attributes.text("agent_id") != "", source == "", source == "sdk", source == "main", strings.HasPrefix(source, "repl_main_thread"):
		r.Say(kind.Message, id, rawjson.Quote(text))
	case strings.HasPrefix(source, "agent"), source == "subagent":
		r.Say(format.Brief, id, rawjson.Quote(text))
	}
}

func (r *reader) claudeCompaction(rec *record) {
	if !rec.failed() {
		r.enterSubagent(rec)
		r.compact(rec, format.Compaction{Trigger: rec.attributes.text("trigger"), PreTokens: r.Count(rec.attributes.get("pre_tokens"))})
	}
}
