package otlp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Gemini CLI's logs spread one step over several records. A request's record names its span,
// and the response's doesn't. A call's id is only in the response that asked for it, and its
// output only in the next request.

type geminiSession struct {
	// Requests wait for their responses.
	Requests []geminiRequest `json:",omitempty"`
	// Asked has the calls that the model has asked for, until their records come.
	Asked []geminiAsked `json:",omitempty"`
	// Ended has the calls whose results wait for their output.
	Ended  []geminiEnded `json:",omitempty"`
	Copies format.Copies `json:",omitempty"`
}

type geminiRequest struct{ Purpose, Trace, Span string }

func isGemini(rec *record) bool {
	return rec.from.service == "gemini-cli" || rec.attributes.get("installation.id") != nil
}

// purposeOf returns what the records of a request and of its response have in common.
func purposeOf(rec *record) string {
	return rec.attributes.text("prompt_id") + " " + rec.attributes.text("role")
}

func (r *reader) geminiPrompt(rec *record) {
	r.describe(rec)
	r.endGeminiCalls(nil)
	r.sayGeminiPrompt(rec, rec.attributes.content("prompt").Text())
}

// sayGeminiPrompt gives a prompt the same id in a log record and in a span. Each headless
// run of a session has the same prompt_id, so the process tells them apart.
func (r *reader) sayGeminiPrompt(rec *record, text string) {
	id := promptID(rec, text)
	if given := rec.attributes.text("prompt_id", "gen_ai.prompt.name"); given != "" {
		id = format.Digest(r.Session, given, rec.from.process, strings.TrimSpace(text)) + ":prompt"
	}
	r.Say(r.askerOf(rec), id, rawjson.Quote(text))
}

func (r *reader) geminiRequest(rec *record) {
	s := &r.session(r.Session).Gemini
	if rec.span != "" {
		s.Requests = pushed(s.Requests, geminiRequest{purposeOf(rec), rec.trace, rec.span})
	}
	if len(s.Ended) > 0 && !isUtility(rec) {
		r.endGeminiCalls(listOf(rec.attributes.get("request_text")))
	}
}

// isUtility reports whether a request was the harness's own, as for choosing a model.
func isUtility(rec *record) bool { return strings.HasPrefix(rec.attributes.text("role"), "utility") }

// takeRequest returns the request that a response answers. An older one may have been cancelled.
func (s *geminiSession) takeRequest(rec *record) geminiRequest {
	for i, request := range slices.Backward(s.Requests) {
		if request.Purpose == purposeOf(rec) {
			s.Requests = slices.Delete(s.Requests, i, i+1)
			return request
		}
	}
	return geminiRequest{}
}

func (r *reader) geminiResponse(rec *record) {
	s := &r.session(r.Session).Gemini
	request, place := s.takeRequest(rec), rec.id
	if request.Span != "" {
		place = request.Trace + ":" + request.Span
	}
	if !isUtility(rec) {
		r.endGeminiCalls(nil)
	}
	response := rec.attributes.content("response_text")
	parts := partsOfResponse(response)
	text := spokenIn(parts)
	if format.Unquote(response).Kind() == rawjson.String {
		text = response.Text() // Early releases log only the text.
	}
	switch role := rec.attributes.text("role"); {
	case role == "utility_compressor":
		r.holdSummary("", cmp.Or(text, r.session(r.Session).Summary))
	case strings.HasPrefix(role, "subagent"):
		r.Say(format.Brief, place+":reply", rawjson.Quote(text))
	case !isUtility(rec) && !isForHarness(text):
		r.Say(kind.Message, place+":reply", rawjson.Quote(text))
	}
	s.noteAsked(parts)
	if u, found := r.usageOf(rec, tokenConventions); found {
		// The span leaves out the reasoning. Of the two, the one with more output counts.
		u.ResponseID = rec.id
		if request.Span != "" {
			u.ResponseID = responseID(request.Trace, u.Input, r.Count(rec.attributes.get("output_token_count")), 1)
		}
		r.Usage(rec.id+":usage", u)
	}
}

// partsOfResponse returns the parts of a response, or of each chunk of one that was streamed.
func partsOfResponse(response rawjson.Value) (parts []rawjson.Value) {
	for _, chunk := range listOf(response) {
		if candidates := listOf(chunk.Get("candidates")); candidates != nil {
			parts = append(parts, listOf(candidates[0].Get("content").Get("parts"))...)
		}
	}
	return parts
}

// spokenIn returns the text of a response's parts, which may break off in mid-word.
func spokenIn(parts []rawjson.Value) string {
	var text strings.Builder
	for _, part := range parts {
		if !part.Get("thought").True() {
			text.WriteString(part.Get("text").Text())
		}
	}
	return strings.TrimSpace(text.String())
}

// harnessAnswers are keys of the JSON with which the model answers the harness's own questions.
var harnessAnswers = []string{"next_speaker", "model_choice", "complexity_score", "unproductive_state_confidence", "corrected_target_snippet", "noChangesRequired"}

// isForHarness tells the harness's own requests by their answers, in records that give no role.
func isForHarness(reply string) bool {
	return strings.HasSuffix(reply, "</state_snapshot>") || format.Unquote(rawjson.Quote(reply)).First(harnessAnswers...) != nil
}

func (r *reader) geminiCompaction(rec *record) {
	before, after := r.Count(rec.attributes.get("tokens_before")), r.Count(rec.attributes.get("tokens_after"))
	// A summary that is longer than the conversation is thrown away.
	if after <= before {
		r.compact(rec, format.Compaction{PreTokens: before})
	}
}

// harnessOpenings start the parts of a user's message that the harness wrote.
var harnessOpenings = []string{
	"<session_context>", "<hook_context>", "<state_snapshot>", "<loaded_context>", "This is the Gemini CLI.", "System: ",
	"Here is the user's editor context", "Here is a summary of changes in the user's editor context",
}

// typedIn returns what a person typed of a user's message.
func typedIn(message rawjson.Value) string {
	parts := listOf(message.Get("parts"))
	if parts == nil {
		return textOf(message)
	}
	var texts []string
	for _, part := range parts {
		text := part.First("text", "content").Text()
		opens := func(opening string) bool { return strings.HasPrefix(strings.TrimSpace(text), opening) }
		if opens("--- Content from referenced files ---") || part.Get("functionResponse") != nil {
			break // The rest is files that the prompt named, or that a tool read.
		}
		if text != "" && !slices.ContainsFunc(harnessOpenings, opens) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func (r *reader) geminiModelSpan(rec *record) {
	var parts []rawjson.Value
	for _, chunk := range rec.messages(outputNames) {
		parts = append(parts, listOf(chunk.content.Get("parts"))...)
	}
	reply := cmp.Or(spokenIn(parts), rec.reply)
	if !isForHarness(reply) {
		for _, message := range rec.unanswered() {
			r.sayGeminiPrompt(rec, typedIn(message))
		}
		r.Time = rec.ended()
		r.Say(kind.Message, rec.id+":reply", rawjson.Quote(reply))
	}
	r.Time = rec.ended()
	r.spanUsage(rec)
}
