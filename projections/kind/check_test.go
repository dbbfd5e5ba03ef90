package kind_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct{ kind, body, want string }{
		{"unknown.kind", `[1]`, ""},
		{kind.Observation, `{"text":"","extra":1}`, ""},
		{kind.Observation, ``, `needs "text"`},
		{kind.Observation, `{"txet":"hi"}`, `(it has "txet")`},
		{kind.Observation, `{"text":null}`, `needs "text"`},
		{kind.Observation, `{"text":1,"text":"the last counts"}`, ""},
		{kind.Observation, `{"text":"first","text":1}`, "must be a string"},
		{kind.Message, `"hi"`, "must be an object"},
		{kind.Message, `{"te`, "invalid JSON"},
		{kind.ToolCall, `{"call_id":""}`, "not empty"},
		{kind.ToolResult, `{"call_id":"c","outcome":"fine"}`, "one of ok, failed"},
		{kind.ToolResult, `{"call_id":"c","exit_code":1.5}`, "a whole number"},
		{kind.ToolResult, `{"call_id":"c","exit_code":null,"outcome":null}`, ""},
		{kind.Usage, `{"output_tokens":-1}`, "from 0"},
		{kind.Fact, `{"predicate":"p"}`, `needs "value"`},
		{kind.Fact, `{"predicate":"p","value":null}`, ""},
		{kind.Fact, `{"predicate":"p","value":1,"confidence":1.1}`, "from 0 to 1"},
		{kind.Fact, `{"predicate":"p","value":1,"tags":["a",1]}`, "a list of strings"},
		{kind.FactRetract, `{"predicate":"p"}`, ""},
		{kind.Signal, `{"name":"gpu","level":"hot"}`, "one of ok, warn, critical"},
	} {
		err := kind.Check(ledger.Entry{Kind: c.kind, Body: []byte(c.body)})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %q", c.kind, c.body, err, c.want)
		}
	}
}

func TestConfigIsNeverBackdated(t *testing.T) {
	then := time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)
	entry := ledger.Entry{Kind: kind.Config, Body: []byte(`{"key":"k"}`), ValidFrom: then}
	if err := kind.Check(entry); err == nil || !strings.Contains(err.Error(), "backdated") {
		t.Errorf("a past valid time: got %v", err)
	}
	entry.RecordTime = then
	if err := kind.Check(entry); err != nil {
		t.Errorf("backfilled at its own time: got %v", err)
	}
}
