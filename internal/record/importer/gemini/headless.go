package gemini

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

const headlessPrefix = "headless:"

// isInit knows the first line of -o stream-json.
func isInit(v rawjson.Fields) bool {
	return v.Get("type").Text() == "init" && v.Get("session_id").Given() && v.Get("model") != nil
}

// headless reads what gemini -o stream-json and -o json print.
type headless struct {
	format.Writer
	source  format.Source
	started bool
	// run stands for the run in ids, and ids counts its records.
	run string
	ids format.ContentIDs
	// stored has the ids of the session's events, and logged the keys of the calls that its log gave.
	stored, logged map[string]bool
	model          string
	pending        format.Pending
	// reply has the pieces of a message so far. replyID is the id of the last.
	reply   []string
	replyID string
}

func newHeadless(source format.Source, sink format.Sink) *headless {
	h := &headless{Writer: format.Writer{Sink: sink, Session: source.Stem}, source: source}
	h.StartAtFileTime(source.ModTime)
	return h
}

func (h *headless) takes(v rawjson.Value) bool {
	if h.started {
		return !isHeader(v)
	}
	fields := v.Fields()
	return isInit(fields) || isAnswer(fields)
}

func (h *headless) visit(node format.Node) error {
	h.started = true
	raw := node.Record(h.Sink)
	if raw == nil {
		return nil
	}
	event := raw.Fields()
	name := event.Get("type").Text()
	isPiece := name == "message" && event.Get("role").Text() == "assistant"
	if !isPiece {
		h.endReply()
	}
	h.Line = node.Line
	h.Stamp(event.Get("timestamp"))
	if isInit(event) || isAnswer(event) {
		h.begin(event, raw)
	}
	id := headlessPrefix + format.Digest(h.run, h.ids.Next(raw))
	switch {
	case isAnswer(event):
		h.answer(event, id)
	case isInit(event):
	case isPiece:
		h.piece(event, id)
	case name == "message" && event.Get("role").Text() == "user":
		injected, typed := splitPrompt(splitParts(event.Get("content")).said)
		h.Say(kind.System, id+":context", rawjson.NewArray(injected))
		h.Say(kind.Observation, id, rawjson.NewArray(typed))
	case name == "tool_use":
		h.call(event, id)
	case name == "tool_result":
		h.result(event, id)
	case name == "error":
		h.Say(kind.System, id, event.Get("message"))
	case name == "result":
		h.end(event, id)
	default:
		h.Other(name, id, raw)
	}
	return h.Err
}

func (h *headless) begin(event rawjson.Fields, raw rawjson.Value) {
	h.run, h.ids, h.pending = format.ContentDigest("", raw), format.ContentIDs{}, format.Pending{}
	h.Session, h.model = cmp.Or(event.Get("session_id").Display(), h.source.Stem), event.Get("model").Text()
	ids, err := h.Sink.IDs(h.Session)
	h.Err = cmp.Or(h.Err, err)
	h.stored, h.logged = map[string]bool{}, callKeys(ids, false)
	for _, id := range ids {
		h.stored[id] = true
	}
	h.Describe(headlessPrefix+format.Digest(h.Session), format.Session{})
}

// piece gathers a message. If an earlier import ended inside it, the rest is another message.
func (h *headless) piece(event rawjson.Fields, id string) {
	h.reply, h.replyID = append(h.reply, event.Get("content").Text()), id
	if h.stored[id] || !event.Get("delta").True() {
		h.endReply()
	}
}

func (h *headless) endReply() {
	if h.reply != nil {
		h.Say(kind.Message, h.replyID, rawjson.Quote(strings.Join(h.reply, "")))
		h.reply = nil
	}
}

func (h *headless) call(event rawjson.Fields, id string) {
	given := event.Get("tool_id").Display()
	if !h.logged[callKey(given)] {
		callID := h.pending.Name(given, strconv.Itoa(h.Line))
		h.pending.Hold(given, h.Call(id+":"+callKey(given)+":call", callID, event.Get("tool_name").Text(), event.Get("parameters")))
	}
}

// result reads what the user was shown of a call, which is all that the stream has.
func (h *headless) result(event rawjson.Fields, id string) {
	given := event.Get("tool_id").Display()
	if h.logged[callKey(given)] {
		return
	}
	call, found := h.pending.Take(given, "")
	if !found {
		call.ID = given
	}
	r := format.Result{Content: event.Get("output"), Flag: outcome.FlagOK}
	problem := event.Get("error")
	switch status := event.Get("status").Text(); {
	case isCancelled(status):
		r.Flag, r.Stop = outcome.NoFlag, outcome.StopInterrupted
	case status != "success":
		r.Flag, r.Details = outcome.FlagError, problem
		if r.Content.Text() == "" {
			r.Content = problem.Get("message")
		}
		if problem.Get("type").Text() == "policy_violation" || refusal().MatchString(problem.Get("message").Text()) {
			r.Stop = outcome.StopDenied
		}
	case call.Acts.Shell:
		readShownShell(&r)
	}
	h.Result(id, call, r)
}

// readShownShell reads a command's end. It is told only if the command printed nothing,
// since the tool succeeds whatever the exit code.
func readShownShell(r *format.Result) {
	text := r.Content.Text()
	if text == "" || readNotice(text, r) {
		return
	}
	r.Flag = outcome.NoFlag
	if code, ok := strings.CutPrefix(text, "Command exited with code: "); ok {
		r.ExitCode = format.ExitCode(rawjson.Value(code))
	}
	if signal, ok := strings.CutPrefix(text, "Command terminated by signal: "); ok {
		readSignal(signal, r)
	}
}

// end adds a run's tokens, and the error that ended it.
func (h *headless) end(event rawjson.Fields, id string) {
	h.Say(kind.System, id+":error", event.Get("error").Get("message"))
	stats := event.Get("stats")
	if stats.Get("models").Kind() != rawjson.Object {
		h.usage(id, h.model, stats)
	}
	for model, counts := range stats.Get("models").Members() {
		if tokens := counts.Get("tokens"); tokens != nil {
			counts = tokens
		}
		h.usage(id, string(model), counts)
	}
}

func (h *headless) usage(id, model string, counts rawjson.Value) {
	u := format.Usage{
		Total: true, Model: model, Input: h.Count(counts.First("input_tokens", "prompt")), CacheRead: h.Count(counts.Get("cached")),
		Output: max(h.Count(counts.First("output_tokens", "candidates"))+h.Count(counts.Get("thoughts")), 0),
	}
	// The stream has the tokens of thoughts only as a part of its total.
	u.Output = max(u.Output, h.Count(counts.Get("total_tokens"))-u.Input)
	if u.Input > 0 || u.Output > 0 {
		h.Usage(id+":"+short(model), u)
	}
}
