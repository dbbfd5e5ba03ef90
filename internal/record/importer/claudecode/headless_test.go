package claudecode_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

// printed writes a line of headless output. parent is the call that started its subagent, as JSON.
func printed(line, parent string) string {
	return strings.Replace(line, `"sessionId"`, `"parent_tool_use_id":`+parent+`,"session_id"`, 1)
}

// begun is a response that has reported one token of output so far.
func begun(n int, parent string) string {
	return printed(record("assistant", n, fmt.Sprintf(`"message":{"id":"m%d","model":"x","content":"a","usage":{"input_tokens":10,"output_tokens":1}}`, n)), parent)
}

func ended(n int, members string) string {
	return fmt.Sprintf(`{"type":"result","session_id":"s","uuid":"u%d",%s}`, n, members)
}

func totals(own, soFar int) string {
	return fmt.Sprintf(`"usage":{"input_tokens":10,"output_tokens":%d},"modelUsage":{"x[1m]":{"inputTokens":10,"outputTokens":%d}}`, own, soFar)
}

func TestHeadlessTotals(t *testing.T) {
	wantRows(t, "SELECT model, sum(output_tokens) FROM usage GROUP BY model", []example{
		{"no result yet", list(begun(1, "null")), list("x|1")},
		{"one turn", list(begun(1, "null"), ended(2, totals(50, 50))), list("x|50")},
		{"two turns", list(begun(1, "null"), ended(2, totals(50, 50)), begun(3, "null"), ended(4, totals(20, 70))), list("x|70")},
		{"two processes", list(begun(1, "null"), ended(2, totals(50, 50)), begun(3, "null"), ended(4, totals(60, 60))), list("x|110")},
		{"a subagent", list(begun(1, "null"), begun(2, `"c"`), ended(3, totals(50, 80))), list("x|80")},
		{"a resumed session", list(begun(1, "null"), ended(2, totals(50, 900))), list("x|50")},
		{"a stated difference", list(begun(1, "null"), ended(2, totals(50, 900)+`,"model_usage_since_last_result":{"x":{"outputTokens":55}}`)), list("x|55")},
	})
}

func TestHeadlessSessions(t *testing.T) {
	started := printed(record("system", 2, `"subtype":"task_started","task_id":"a1","tool_use_id":"c"`), "null")
	const hook = `{"type":"system","subtype":"hook_started","session_id":"passing","uuid":"h"}`
	wantRows(t, "SELECT session, parent FROM sessions ORDER BY session", []example{
		{"a subagent", list(begun(1, "null"), begun(3, `"c"`)), list("s|NULL", "s/c|s")},
		{"a named subagent", list(begun(1, "null"), started, begun(3, `"c"`)), list("s|NULL", "s/a1|s")},
		{"a resumed run's first hook", list(hook, begun(1, "null")), list("s|NULL")},
	})
}

func TestHeadlessDenials(t *testing.T) {
	call, refused := printed(bash(1, "ls"), "null"), printed(result(3, `"is_error":true,"content":"Not here."`), "null")
	wantRows(t, "SELECT outcome FROM tool_calls", []example{
		{"listed at the end", list(call, refused, ended(4, `"permission_denials":[{"tool_use_id":"c"}]`)), list("rejected")},
		{"told before", list(call, printed(record("system", 2, `"subtype":"permission_denied","tool_use_id":"c"`), "null"), refused), list("rejected")},
		{"not listed", list(call, refused, ended(4, `"permission_denials":[]`)), list("failed")},
		{"cut short", list(call, refused), list("failed")},
	})
}

func TestOutputAsOneDocument(t *testing.T) {
	alone := ended(2, `"num_turns":3,"result":"All tests pass.",`+totals(50, 50))
	for name, text := range map[string]string{"one line": alone, "indented": strings.ReplaceAll(alone, "{", "{\n "), "in a list": "[" + alone + "]"} {
		t.Run(name, func(t *testing.T) {
			db := storetest.Open(t)
			importtest.Text(t, db, text)
			storetest.Want(t, db, "SELECT session, text, verdict FROM claims", "s|All tests pass.|unknown")
			storetest.Want(t, db, "SELECT input_tokens, output_tokens FROM usage", "10|50")
			storetest.Want(t, db, "SELECT calls FROM sessions", "0")
		})
	}
}

func TestACapturedRunCountsOnceInAnyOrder(t *testing.T) {
	for files, tokens := range map[string]string{
		"log":                                   "1055|0.0617",
		"stdout-one.jsonl stdout-two.jsonl":     "949|0.0555",
		"log stdout-one.jsonl stdout-two.jsonl": "1055|0.0617",
		"stdout-one.jsonl stdout-two.jsonl log": "1055|0.0617",
	} {
		t.Run(files, func(t *testing.T) {
			db := storetest.Open(t)
			for _, name := range strings.Fields(files) {
				importtest.Paths(t, db, importtest.Capture(t, "claude-code/"+name))
			}
			storetest.Want(t, db, "SELECT calls, failures FROM sessions", "7|2")
			storetest.Want(t, db, "SELECT verdict FROM claims", "contradicted", "supported")
			storetest.Want(t, db, "SELECT sum(output_tokens), (SELECT round(sum(body.cost_usd), 4) FROM events) FROM usage", tokens)
		})
	}
}
