package usage_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

// at returns a usage event at a minute. A response of sonnet costs $0.15, and one of haiku $0.05.
func at(minute int, session, body string) string {
	return fmt.Sprintf(`{"kind":"usage","agent":"a","session":%q,"valid_from":"2026-01-01T10:%02d:00Z","body":{%s}}`+"\n", session, minute, body)
}

const (
	sonnet = `"model":"claude-sonnet-4-20250514","output_tokens":10000`
	haiku  = `"model":"claude-haiku-4-5","output_tokens":10000`
	other  = `"model":"unheard-of","output_tokens":10000`
)

func total(model string, usd float64) string {
	return fmt.Sprintf(`"total":true,"model":%q,"cost_usd":%v`, model, usd)
}

func TestCosts(t *testing.T) {
	for _, c := range []struct{ name, events, rows, sessions string }{
		{"listed", at(1, "s", sonnet) + at(2, "s", haiku), "0.15 0.05", "0.2"},
		{"partly priced", at(1, "s", other) + at(2, "s", sonnet), "NULL 0.15", "0.15"},
		{"not priced", at(1, "s", other) + at(2, "s", `"output_tokens":5`), "NULL NULL", "NULL"},
		{"stated", at(1, "s", sonnet+`,"cost_usd":0.7`) + at(2, "s", other+`,"cost_usd":0.1`) + at(3, "s", sonnet+`,"cost_usd":0`), "0.7 0.1 0", "0.8"},
		{"no figure", at(1, "s", sonnet+`,"cost_usd":-1`) + at(2, "s", sonnet+`,"cost_usd":"a"`) + at(3, "s", other+`,"cost_usd":1e300`), "0.15 0.15 NULL", "0.3"},
		{"kept for an hour", at(1, "s", `"model":"claude-sonnet-4","cache_write_tokens":30000,"cache_write_1h_tokens":10000`), "0.135", "0.135"},
		{"in two sessions", at(1, "s", sonnet+`,"response_id":"r"`) + at(1, "t", sonnet+`,"response_id":"r"`), "0.15", "0.15 NULL"},
		{
			"a total after its responses, and one more response",
			at(1, "s", sonnet) + at(2, "s", sonnet) + at(3, "s", total("claude-sonnet-4[1m]", 0.4)) + at(4, "s", sonnet), "0.15 0.15 0.1 0.15", "0.55",
		},
		{"a total below the list", at(1, "s", sonnet) + at(2, "s", total("alias", 0.1)), "0.15 -0.05", "0.1"},
		{"a total for an unknown model", at(1, "s", other) + at(2, "s", total("unheard-of", 0.3)), "NULL 0.3", "0.3"},
		{
			"a total for each model, with a subagent",
			at(1, "s", sonnet) + at(2, "s/sub", haiku) + at(2, "s2", haiku) + at(3, "s", total("claude-sonnet-4", 0.15)) + at(3, "s", total("claude-haiku-4-5", 0.06)),
			"0.15 0.05 0.05 0 0.01", "0.16 0.05 0.05",
		},
		{
			"a total for each run",
			at(1, "s", sonnet) + at(2, "s", total("", 0.2)) + at(3, "s", sonnet) + at(4, "s", total("", 0.25)), "0.15 0.05 0.15 0.1", "0.45",
		},
		{
			"a run before the source began to count",
			at(1, "s", sonnet) + at(3, "s", sonnet) + at(4, "s", total("", 0.2)+`,"since":"2026-01-01T10:02:00Z"`), "0.15 0.15 0.05", "0.35",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			db := storetest.With(t, c.events)
			storetest.Want(t, db, "SELECT cost_usd FROM usage ORDER BY seq", strings.Fields(c.rows)...)
			storetest.Want(t, db, "SELECT cost_usd FROM sessions ORDER BY session", strings.Fields(c.sessions)...)
		})
	}
}

func TestARowCostsTheSameHoweverItIsFound(t *testing.T) {
	db := storetest.With(t, at(1, "s", sonnet)+at(3, "s", total("", 0.2)))
	storetest.Want(t, db, "SELECT cost_usd FROM usage WHERE time > '2026-01-01 10:02'", "0.05")
	storetest.Want(t, db, "SELECT cost_usd FROM usage WHERE seq = 2", "0.05")
}

func TestASettingPricesEarlierResponses(t *testing.T) {
	db := storetest.With(t, at(1, "s", other)+at(2, "s", sonnet)+at(3, "s", other+`,"cost_usd":0.7`))
	storetest.Append(t, db, `{"kind":"config","body":{"key":"ans.prices","value":{"unheard-of":{"input":1,"output":2}}}}`)
	storetest.Want(t, db, "SELECT cost_usd FROM usage ORDER BY seq", "0.02", "0.15", "0.7")
	storetest.Want(t, db, "SELECT cost_usd FROM sessions", "0.87")
	storetest.Append(t, db, `{"kind":"config","body":{"key":"ans.prices","value":null}}`)
	storetest.Want(t, db, "SELECT cost_usd FROM sessions", "0.85")
}
