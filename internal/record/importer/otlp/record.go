package otlp

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// resource is what matters of the program that sent some records.
type resource struct{ session, service, version, process string }

func parseResource(raw rawjson.Value) *resource {
	return resourceOf(parseAttributes(raw.Get("attributes")))
}

func resourceOf(a attributes) *resource {
	return &resource{a.text(sessionNames...), a.text("service.name"), a.text("service.version"), a.text("process.pid")}
}

// record is a span or a log record, with its ids in lower-case hex.
type record struct {
	raw   rawjson.Value
	line  int
	from  *resource
	isLog bool
	// id is that of the record's own event, and starts those of the events made from it.
	id string
	// A log record's span is the one that it was written in, and its name is its event's.
	trace, span, parent, name string
	// A log record has only a start.
	start, end   time.Time
	status, body rawjson.Value
	attributes   attributes
	events       []spanEvent

	// reply is what the model said, or "".
	reply string
	// isHistory says that a log record of a message is followed by the model's answer to it.
	isHistory bool
}

type spanEvent struct {
	name       string
	attributes attributes
}

var errTime = errors.New("it was imported at its neighbour's time, because its own is no number of nanoseconds")

// parse fills in the record from its raw text. After an error it lacks only a time.
func (rec *record) parse() error {
	var start, end, observed rawjson.Value
	for key, v := range rec.raw.Members() {
		switch string(key) {
		case "traceId", "trace_id":
			rec.trace = hexID(v.Display(), 16)
		case "spanId", "span_id":
			rec.span = hexID(v.Display(), 8)
		case "parentSpanId", "parent_span_id":
			rec.parent = hexID(v.Display(), 8)
		case "name", "eventName", "event_name":
			rec.name = v.Text()
		case "startTimeUnixNano", "start_time_unix_nano", "timeUnixNano", "time_unix_nano":
			start = v
		case "endTimeUnixNano", "end_time_unix_nano":
			end = v
		case "observedTimeUnixNano", "observed_time_unix_nano":
			observed = v
		case "status":
			rec.status = v
		case "body":
			rec.body = plain(v)
		case "attributes":
			rec.attributes = parseAttributes(v)
		case "events":
			for _, event := range v.Elements() {
				rec.events = append(rec.events, spanEvent{event.Get("name").Text(), parseAttributes(event.Get("attributes"))})
			}
		}
	}
	rec.adoptContentEvents()
	var startErr, endErr error
	rec.start, startErr = nanoseconds(start)
	rec.end, endErr = nanoseconds(end)
	if rec.isLog {
		rec.completeLog(observed)
	}
	return cmp.Or(startErr, endErr)
}

// adoptContentEvents gives the span the attributes that some exporters put on its events.
func (rec *record) adoptContentEvents() {
	if rec.attributes == nil {
		rec.attributes = attributes{}
	}
	for _, event := range rec.events {
		if !slices.Contains(contentEvents, event.name) {
			continue
		}
		for name, value := range event.attributes {
			if rec.attributes[name] == nil {
				rec.attributes[name] = value
			}
		}
	}
}

// completeLog finds a log record's name and time, wherever its source has put them.
func (rec *record) completeLog(observed rawjson.Value) {
	rec.name = claudeEventName(rec, cmp.Or(rec.attributes.text("event.name"), rec.name))
	// Some exporters write zeros for a record that is in no span.
	if strings.Trim(rec.trace, "0") == "" {
		rec.trace, rec.span = "", ""
	}
	if rec.start.IsZero() {
		rec.start, _ = nanoseconds(observed)
	}
	if rec.start.IsZero() {
		rec.start = format.FirstTime(rec.attributes.get("event.timestamp"))
	}
}

func nanoseconds(v rawjson.Value) (time.Time, error) {
	n, ok := format.Integer(v)
	if f, isFloat := v.Float(); !ok && isFloat && f > 0 && f < 1<<63 {
		n, ok = int64(f), true // A tool that reads numbers as floats has rewritten it.
	}
	switch {
	case !ok && v.Given() || n < 0:
		return time.Time{}, errTime
	case n == 0:
		return time.Time{}, nil
	}
	return time.Unix(0, n).UTC(), nil
}

// hexID reads an id of that many bytes, which protobuf's own JSON has in base64.
func hexID(id string, size int) string {
	if strings.HasSuffix(id, "=") {
		if decoded, err := base64.StdEncoding.DecodeString(id); err == nil && len(decoded) == size {
			return hex.EncodeToString(decoded)
		}
	}
	return strings.ToLower(id)
}

// digest stands for a log record's content, however a file spells it. It goes by the values
// alone, which is several times quicker than going by the objects that each is wrapped in.
func (rec *record) digest() string {
	values := fmt.Appendf(make([]byte, 0, len(rec.raw)/2), "%d %q %q %q ", rec.start.UnixNano(), rec.name, rec.trace, rec.span)
	if rec.body.Given() { // Codex's JSON has null where protobuf has nothing.
		values = append(values, rec.body...)
	}
	names := slices.AppendSeq(make([]string, 0, len(rec.attributes)), maps.Keys(rec.attributes))
	slices.Sort(names)
	for _, name := range names {
		values = append(append(values, ' '), plain(rec.attributes[name])...)
	}
	sum := rawjson.Fingerprint(values)
	return hex.EncodeToString(sum[:12])
}

// ended returns when the record's work was over.
func (rec *record) ended() time.Time {
	if rec.end.After(rec.start) {
		return rec.end
	}
	return rec.start
}

// began returns when the record's work began. A log record is written at its end.
func (rec *record) began() time.Time {
	const longest = 30 * 24 * time.Hour
	ms, _ := format.Integer(rec.attributes.get("duration_ms"))
	if !rec.isLog || ms <= 0 || ms > longest.Milliseconds() {
		return rec.start
	}
	return rec.start.Add(-time.Duration(ms) * time.Millisecond)
}

func (rec *record) operation() string { return rec.attributes.text("gen_ai.operation.name") }

func (rec *record) isTool() bool {
	operation := rec.operation()
	isTool := operation == "execute_tool" || operation == "tool_call" || operation == "" && strings.HasPrefix(rec.name, "execute_tool") ||
		rec.name == "claude_code.tool" || rec.name == "ai.toolCall" || strings.EqualFold(rec.attributes.text(spanKindNames...), "tool")
	// Google's ADK adds a span that sums up calls which ran side by side.
	return isTool && !rec.isLog && !strings.HasPrefix(rec.tool(), "(merged")
}

func (rec *record) tool() string {
	return cmp.Or(rec.attributes.get(toolNames...).Text(), strings.TrimPrefix(rec.name, "execute_tool "))
}

func (rec *record) failed() bool {
	code := rec.status.Get("code").Display()
	return code == "2" || strings.HasSuffix(strings.ToUpper(code), "ERROR") ||
		rec.attributes.text("error.type") != "" || rec.attributes.text("success") == "false"
}

// problem returns what a failed record says of its error.
func (rec *record) problem() string {
	if text := rec.attributes.get("error").Text(); text != "" {
		return text
	}
	message := rec.status.Get("message").Text()
	for _, event := range rec.events {
		if message == "" && event.name == "exception" {
			message = event.attributes.text("exception.message", "exception.type")
		}
	}
	return strings.Trim(rec.attributes.text("error.type", "error_type")+": "+message, ": ")
}
