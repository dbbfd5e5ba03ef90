package otlp

import (
	"cmp"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// modelSpan reads any span that isn't a tool's: a request to a model, or something around one.
func (r *reader) modelSpan(rec *record) {
	for _, content := range rec.unanswered() {
		r.prompt(rec, textOf(content))
	}
	r.Time = rec.ended()
	own := r.trace(rec.trace).node(rec.span)
	if !own.ReplyBelow {
		r.Say(kind.Message, rec.id+":reply", rawjson.Quote(rec.reply))
	}
	r.spanUsage(rec)
}

// harnessNotes match what Copilot puts before and after a user's words.
var harnessNotes = pattern.Lazy(`^<current_datetime>[^<]*</current_datetime>\s*|\s*<(?:system_)?reminder>(?s:.*)</(?:system_)?reminder>\s*$`)

// prompt adds a user's message, once in a trace. It is in each span around the request, and in each retry.
func (r *reader) prompt(rec *record, text string) {
	id := promptID(rec, text)
	if strings.HasPrefix(text, "<current_datetime>") {
		text = harnessNotes().ReplaceAllString(text, "")
	}
	r.Say(r.askerOf(rec), id, rawjson.Quote(text))
}

func promptID(rec *record, text string) string {
	if rec.isLog && rec.trace == "" {
		return rec.id + ":prompt:" + format.Digest(text)
	}
	return rec.trace + ":prompt:" + format.Digest(text)
}

// askerOf returns the kind of a record's user messages. Inside a tool's call, no person wrote them.
func (r *reader) askerOf(rec *record) string {
	if r.trace(rec.trace).nearest(rec.span, func(n *node) bool { return n.IsTool }) != nil {
		return format.Brief
	}
	return kind.Observation
}

// details reads the log record that has a whole request and its response.
func (r *reader) details(rec *record) {
	if isGemini(rec) {
		return // Its own records say the same, with the cache and the reasoning.
	}
	for _, content := range rec.unanswered() {
		r.prompt(rec, textOf(content))
	}
	if reply := rec.readReply(); reply != "" {
		r.Say(kind.Message, r.idInSpan(rec, ":reply"), rawjson.Quote(reply))
	}
	if u, ok := r.usageOf(rec, tokenConventions); ok {
		u.ResponseID = r.nextResponse(rec, u)
		r.Usage(r.idInSpan(rec, ":usage"), u)
	}
}

// idInSpan returns the id of a log record's event. It is the one that its span would give the
// same event, unless another log record of that span has taken it.
func (r *reader) idInSpan(rec *record, suffix string) string {
	if rec.span == "" {
		return rec.id + suffix
	}
	t, id := r.trace(rec.trace), rec.trace+":"+rec.span+suffix
	if first := t.Logged[id]; first != "" && first != rec.id {
		return rec.id + suffix
	}
	set(&r.memory, &t.Logged, id, rec.id)
	return id
}

// noteMessage tells a request's history from its prompt, where each message is a log record.
func (r *reader) noteMessage(rec *record) {
	request := [2]string{rec.trace, rec.span}
	switch role := messageEvents[rec.name]; {
	case role == "user":
		r.asked[request] = append(r.asked[request], rec)
	case role == "assistant", role == "tool":
		for _, earlier := range r.asked[request] {
			earlier.isHistory = true
		}
		delete(r.asked, request)
	case rec.name == choiceEvent:
		delete(r.asked, request)
	}
}

func (r *reader) userMessage(rec *record) {
	if !rec.isHistory {
		r.prompt(rec, rec.messageText())
	}
}

func (r *reader) choice(rec *record) {
	if text := rec.messageText(); text != "" {
		r.Say(kind.Message, r.idInSpan(rec, ":reply"), rawjson.Quote(text))
	}
}

// messageText returns the text of a log record that is one message.
func (rec *record) messageText() string {
	body := format.Unquote(rec.body)
	if inner := body.Get("message"); inner != nil {
		body = inner
	}
	return cmp.Or(textOf(body), textOf(rec.attributes.get("message", "content")))
}

// toolSpan reads a call and its result.
func (r *reader) toolSpan(rec *record) {
	input := rec.attributes.get(argumentNames...)
	if command := rec.attributes.get("github.copilot.tool.parameters.command"); input == nil && command != nil {
		input = rawjson.Builder{}.Raw("command", command).Done()
	}
	call := r.call(rec, rec.id, cmp.Or(rec.attributes.text(callIDNames...), rec.span), rec.tool(), input)
	if !rec.end.IsZero() || rec.failed() {
		r.end(call, rec.ended(), r.spanResult(rec, call))
	}
}

// spanResult returns what a tool's span says of its call's end, by the conventions.
func (r *reader) spanResult(rec *record, call openCall) format.Result {
	result := format.Result{Content: rec.attributes.content(resultNames...), ExitCode: format.ExitCode(rec.attributes.get(exitCodeNames...))}
	end := endingOf(rec)
	// A tool that has an answer, or says that all is well, has got over its child's trouble.
	saysOK := rec.status.Get("code").Display() == "1" || strings.HasSuffix(rec.status.Get("code").Text(), "OK")
	child := r.trace(rec.trace).node(rec.span).Child
	if !end.isBad() && (child.IsStage || result.Content == nil && result.ExitCode == nil && !saysOK) {
		end = child
	}
	// A span ends well whatever its command's exit code. Copilot's has one if the command has ended.
	isSilent := result.Content == nil || rec.from.service == "github-copilot"
	if !isShell(call) || !isSilent {
		result.Flag = outcome.FlagReturned
	}
	end.applyTo(&result)
	return withoutBlindSuccess(call, result, result.Content == nil)
}
