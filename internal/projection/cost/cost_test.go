package cost_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/projection/cost"
	"github.com/ansdb/ansdb/internal/storetest"
)

// A response of sonnet costs $0.15.
const (
	sonnet = `"model":"claude-sonnet-4","output_tokens":10000`
	other  = `"model":"unheard-of","output_tokens":10000`
)

func at(minute int) time.Time { return time.Date(2026, 1, 1, 23, minute, 0, 0, time.UTC) }

func event(minute int, session, kind, body string) string {
	return fmt.Sprintf(`{"kind":%q,"agent":"a","session":%q,"valid_from":%q,"body":{%s}}`+"\n", kind, session, at(minute).Format(time.RFC3339), body)
}

func report(t *testing.T, events string, request cost.Request) *cost.Report {
	t.Helper()
	view, err := storetest.With(t, events).View(t.Context())
	storetest.Check(t, err)
	r, err := cost.Add(view, request)
	storetest.Check(t, err)
	return r
}

func TestGroups(t *testing.T) {
	events := event(0, "s", "session", `"cwd":"/src/shop"`) + event(1, "s", "usage", sonnet) + event(2, "s/sub", "usage", sonnet) +
		event(60, "s", "usage", other) + event(61, "t", "usage", sonnet) +
		event(3, "u/sub", "usage", other) + event(4, "u", "usage", `"total":true,"cost_usd":1`)
	for _, c := range []struct {
		request cost.Request
		// want has each row's group, cost and count of unpriced responses.
		want string
	}{
		{cost.Request{By: []cost.Dimension{cost.Day}}, "2026-01-01 1.3 0, 2026-01-02 0.15 1"},
		{cost.Request{By: []cost.Dimension{cost.Day}, Zone: time.FixedZone("", 3600)}, "2026-01-02 1.45 1"},
		{cost.Request{By: []cost.Dimension{cost.Project}}, " 1.15 0, shop 0.3 1"},
		{cost.Request{By: []cost.Dimension{cost.Agent, cost.Session}}, "au 1 0, as 0.3 1, at 0.15 0"},
		{cost.Request{By: []cost.Dimension{cost.Model}, Since: at(2), Until: at(4)}, "claude-sonnet-4 0.15 0, unheard-of null 1"},
	} {
		var rows []string
		for _, row := range report(t, events, c.request).Rows {
			usd := "null"
			if row.Cost != nil {
				usd = fmt.Sprint(*row.Cost)
			}
			rows = append(rows, fmt.Sprint(row.Day+row.Project+row.Model+row.Agent+row.Session+" "+usd+" ", row.Unpriced))
		}
		if got := strings.Join(rows, ", "); got != c.want {
			t.Errorf("%+v gave %q, want %q", c.request, got, c.want)
		}
	}
}

func TestWhatWasSpentInPain(t *testing.T) {
	const failed, passed = `"exit_code":1,"output":"1 failed in 0.1s"`, `"exit_code":0,"output":"1 passed in 0.1s"`
	events := ""
	// The third failure aches, so the responses before the fourth run and the fifth count.
	for i, result := range []string{failed, failed, failed, failed, passed, passed} {
		id := fmt.Sprintf(`"call_id":"c%d",`, i)
		events += event(3*i, "s", "usage", sonnet) + event(3*i+1, "s", "tool.call", id+`"tool":"Bash","input":{"command":"pytest"}`) +
			event(3*i+2, "s", "tool.result", id+result)
	}
	for since, want := range map[int]float64{0: 0.3, 10: 0.15, 13: 0} {
		if got := report(t, events, cost.Request{Since: at(since)}).Total.InPain; got != want {
			t.Errorf("since minute %d: %v, want %v", since, got, want)
		}
	}
}

func TestTooFewOutputTokens(t *testing.T) {
	const few = `"model":"claude-sonnet-4","output_tokens":2`
	events := ""
	for session, body := range map[string]string{
		"few": few, "enough": sonnet + `,"response_id":"r"`, "a copy": sonnet + `,"response_id":"r"`, "stated": few + `,"cost_usd":1`,
	} {
		events += event(1, session, "message", `"text":"`+strings.Repeat("word ", 8000)+`"`) + event(1, session, "usage", body) + event(2, session, "usage", few)
	}
	events += event(1, "brief", "message", `"text":"A short answer is not judged."`) + event(1, "brief", "usage", few)
	got := report(t, events, cost.Request{}).Undercounted
	want := cost.Undercount{Agent: "a", Session: "few", OutputTokens: 4, TextBytes: 40000, Missing: 0.14994}
	if len(got) != 1 || got[0] != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
