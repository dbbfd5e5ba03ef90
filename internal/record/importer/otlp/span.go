package otlp

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// span is one span, with its ids in lower-case hex.
type span struct {
	raw                     rawjson.Value
	line                    int
	trace, id, parent, name string
	start, end              time.Time
	status, events          rawjson.Value
	attributes              attributes
	// fallback is the session that its resource names, or "".
	fallback string
}

var errTime = errors.New("it was imported at its neighbour's time, because its own is no number of nanoseconds")

func parseSpan(raw rawjson.Value, line int) (s *span, err error) {
	s = &span{raw: raw, line: line}
	nanoseconds := func(v rawjson.Value) time.Time {
		n, ok := format.Integer(v)
		if f, isFloat := v.Float(); !ok && isFloat && f > 0 && f < 1<<63 {
			n, ok = int64(f), true // A tool that reads numbers as floats has rewritten it.
		}
		if !ok && v.Given() || n < 0 {
			err = errTime
		}
		if n <= 0 {
			return time.Time{}
		}
		return time.Unix(0, n).UTC()
	}
	for key, v := range raw.Members() {
		switch string(key) {
		case "traceId", "trace_id":
			s.trace = hexID(v.Display(), 16)
		case "spanId", "span_id":
			s.id = hexID(v.Display(), 8)
		case "parentSpanId", "parent_span_id":
			s.parent = hexID(v.Display(), 8)
		case "name":
			s.name = v.Text()
		case "startTimeUnixNano", "start_time_unix_nano":
			s.start = nanoseconds(v)
		case "endTimeUnixNano", "end_time_unix_nano":
			s.end = nanoseconds(v)
		case "status":
			s.status = v
		case "events":
			s.events = v
		case "attributes":
			s.attributes = parseAttributes(v)
		}
	}
	return s, err
}

// hexID reads an id of that many bytes, which protobuf's own JSON has in base64.
func hexID(id string, size int) string {
	if decoded, err := base64.StdEncoding.DecodeString(id); err == nil && len(decoded) == size && strings.HasSuffix(id, "=") {
		return hex.EncodeToString(decoded)
	}
	return strings.ToLower(id)
}

// attributes has each value as OTLP writes it.
type attributes map[string]rawjson.Value

func parseAttributes(list rawjson.Value) attributes {
	a := attributes{}
	for _, pair := range list.Elements() {
		var (
			name  string
			value rawjson.Value
		)
		for key, v := range pair.Members() {
			if string(key) == "key" {
				name = v.Text()
			} else if string(key) == "value" {
				value = v
			}
		}
		a[name] = value
	}
	for name, value := range list.Members() {
		a[string(name)] = value
	}
	return a
}

// get returns the first of those attributes that is there, as plain JSON.
func (a attributes) get(names ...string) rawjson.Value {
	for _, name := range names {
		if v := plain(a[name]); v.Given() {
			return v
		}
	}
	return nil
}

// plain takes the wrappers off an AnyValue.
func plain(value rawjson.Value) rawjson.Value {
	for key, v := range value.Members() {
		switch strings.TrimRight(strings.TrimSuffix(strings.ToLower(string(key)), "value"), "_") {
		case "string", "bool", "double", "bytes":
			return v
		case "int":
			if _, ok := format.Integer(v); ok {
				return rawjson.Value(v.Display())
			}
			return v
		case "array":
			var items []rawjson.Value
			for _, item := range v.Get("values").Elements() {
				if item = plain(item); item != nil {
					items = append(items, item)
				}
			}
			return rawjson.NewArray(items)
		case "kvlist":
			var object rawjson.Builder
			for _, pair := range v.Get("values").Elements() {
				object = object.Raw(pair.Get("key").Text(), plain(pair.Get("value")))
			}
			return object.Done()
		}
	}
	if string(value) == "{}" {
		return nil
	}
	return value
}

func (a attributes) conversation() string {
	return a.get("gen_ai.conversation.id", "session.id").Display()
}

func (s *span) isTool() bool {
	operation := s.attributes.get("gen_ai.operation.name").Text()
	isTool := operation == "execute_tool" || operation == "" && strings.HasPrefix(s.name, "execute_tool") ||
		strings.EqualFold(s.attributes.get("openinference.span.kind", "traceloop.span.kind").Text(), "tool")
	// Google's ADK adds a span that sums up calls which ran side by side.
	return isTool && !strings.HasPrefix(s.tool(), "(merged")
}

func (s *span) tool() string {
	if name := s.attributes.get("gen_ai.tool.name", "tool.name", "traceloop.entity.name").Text(); name != "" {
		return name
	}
	return strings.TrimPrefix(s.name, "execute_tool ")
}

func (s *span) failed() bool {
	code := s.status.Get("code").Display()
	return code == "2" || strings.HasSuffix(strings.ToUpper(code), "ERROR") || s.attributes.get("error.type").Display() != ""
}

// problem returns what a failed span says of its error.
func (s *span) problem() string {
	lines := []string{s.attributes.get("error.type").Display(), s.status.Get("message").Text()}
	for _, event := range s.events.Elements() {
		if lines[1] == "" && event.Get("name").Text() == "exception" {
			lines[1] = parseAttributes(event.Get("attributes")).get("exception.message", "exception.type").Text()
		}
	}
	return strings.Trim(strings.Join(lines, ": "), ": ")
}

func (s *span) tokens() (input, output rawjson.Value) {
	return s.attributes.get("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
		s.attributes.get("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion")
}

func (s *span) hasUsage() bool {
	input, output := s.tokens()
	return input != nil || output != nil
}
