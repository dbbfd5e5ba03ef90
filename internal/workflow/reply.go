package workflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/organism"
)

var (
	replyKeys = []string{"output", "shared_state", "facts"}
	factKeys  = []string{"op", "subject", "predicate", "value", "valid_from", "valid_to", "source", "confidence", "tags", "reason"}
)

func trimmed(printed []byte) string {
	return strings.TrimSpace(strings.TrimPrefix(string(printed), "\uFEFF"))
}

// parseReply reads what a program printed: an object with any of replyKeys, or else
// text. A reply that is wrong is kept as the failed attempt's output.
func parseReply(printed string) (organism.Output, error) {
	asText := organism.Output{Text: printed}
	reply, err := rawjson.Clean([]byte(printed), rawjson.MaxDepth)
	switch {
	case err != nil && opensReply(printed):
		return asText, fmt.Errorf("its reply is not one JSON object: %w", err)
	case err != nil && opensReply(printed[strings.LastIndexByte(printed, '\n')+1:]):
		return asText, errors.New("other text comes before its reply: print that to standard error")
	case err == nil && slices.ContainsFunc(replyKeys, func(key string) bool { return reply.Get(key) != nil }):
		out, err := parseObject(reply)
		if err != nil {
			return asText, fmt.Errorf("its reply: %w", err)
		}
		return out, nil
	}
	return asText, nil
}

// opensReply reports whether broken JSON was meant as a reply, whose facts would be
// lost silently if it were taken for text.
func opensReply(printed string) bool {
	rest, object := strings.CutPrefix(printed, "{")
	return object && slices.ContainsFunc(replyKeys, func(key string) bool { return strings.HasPrefix(strings.TrimSpace(rest), `"`+key+`"`) })
}

func parseObject(reply rawjson.Value) (out organism.Output, err error) {
	shared, list := reply.Get("shared_state"), reply.Get("facts")
	if err := onlyKeys(reply, replyKeys); err != nil {
		return out, err
	} else if shared.Given() && shared.Kind() != rawjson.Object {
		return out, errors.New("shared_state must be an object")
	} else if list.Given() && list.Kind() != rawjson.Array {
		return out, errors.New("facts must be a list")
	}
	out.Text, out.Shared = reply.Get("output").Display(), map[string]any{}
	for key, value := range shared.Members() {
		out.Shared[string(key)] = json.RawMessage(value)
	}
	for i, fact := range list.Elements() {
		write, err := parseWrite(fact)
		if err != nil {
			return out, fmt.Errorf("fact %d: %w", i+1, err)
		}
		out.Facts = append(out.Facts, write)
	}
	return out, nil
}

func onlyKeys(object rawjson.Value, known []string) error {
	for key := range object.Members() {
		if name := string(key); !slices.Contains(known, name) {
			return fmt.Errorf("unknown key %.60q%s", name, suggest.Hint(name, known))
		}
	}
	return nil
}

func parseWrite(fact rawjson.Value) (w organism.Write, err error) {
	if fact.Kind() != rawjson.Object {
		return w, errors.New("it must be an object")
	} else if err := onlyKeys(fact, factKeys); err != nil {
		return w, err
	}
	for _, f := range []struct {
		key, shape string
		to         any
	}{
		{"op", "a string", &w.Op}, {"subject", "a string", &w.Subject}, {"predicate", "a string", &w.Predicate}, {"source", "a string", &w.Source},
		{"reason", "a string", &w.Reason}, {"confidence", "a number", &w.Confidence}, {"tags", "a list of strings", &w.Tags},
	} {
		if v := fact.Get(f.key); v.Given() && json.Unmarshal(v, f.to) != nil {
			return w, fmt.Errorf("%s must be %s", f.key, f.shape)
		}
	}
	if w.Subject == "" {
		return w, errors.New("it has no subject")
	} else if value := fact.Get("value"); value != nil {
		w.Value = json.RawMessage(value)
	} else if w.Op == "" || w.Op == organism.Assert || w.Op == organism.Correct {
		return w, errors.New("it has no value")
	}
	if w.ValidFrom, err = timeOf(fact, "valid_from"); err == nil {
		w.ValidTo, err = timeOf(fact, "valid_to")
	}
	return w, err
}

func timeOf(fact rawjson.Value, key string) (t time.Time, err error) {
	switch v := fact.Get(key); {
	case !v.Given():
		return t, nil
	default:
		t, err = when.Parse(v.Display(), time.Now(), time.UTC)
	}
	if err != nil {
		return t, fmt.Errorf("%s: %w", key, err)
	}
	return when.Given(t), nil
}
