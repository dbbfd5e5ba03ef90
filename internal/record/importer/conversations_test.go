package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

func array(items ...string) string { return "[" + strings.Join(items, ",") + "]" }

func said(role, text string) string { return fmt.Sprintf(`{"role":%q,"content":%q}`, role, text) }

func chatCall(commands ...string) string {
	var calls []string
	for _, command := range commands {
		calls = append(calls, fmt.Sprintf(`{"id":"c","function":{"name":"bash","arguments":{"command":%q}}}`, command))
	}
	return `{"role":"assistant","tool_calls":` + array(calls...) + `}`
}

func chatResult(text string) string {
	return fmt.Sprintf(`{"role":"tool","tool_call_id":"c","content":%q}`, text)
}

func TestConversationsThatStartAlikeAreEachStoredWhole(t *testing.T) {
	t.Parallel()
	opening := []string{said("system", "Be brief."), said("user", "Go."), chatCall("ls"), chatResult("a")}
	ending := func(texts ...string) string {
		messages := opening[:len(opening):len(opening)]
		for _, text := range texts {
			messages = append(messages, said("assistant", text))
		}
		return array(messages...)
	}
	all := []string{ending("x"), ending("y"), ending("y", "p"), ending("y", "q"), ending(), ending("x", "r"), ending("y", "q", "s")}
	const sessions = "SELECT count(*) FROM events WHERE kind = 'message' GROUP BY session ORDER BY 1"
	apart, together := storetest.Open(t), storetest.Open(t)
	for _, text := range all {
		runText(t, apart, text)
	}
	runText(t, together, strings.Join(all, "\n"))
	storetest.Want(t, apart, sessions, "2", "2", "3")
	storetest.Want(t, together, sessions, "2", "2", "3")
	storetest.Want(t, apart, "SELECT count(*) FROM tool_calls", "3")
	if report := runText(t, apart, array(all...)); report.Appended > 0 {
		t.Errorf("got %+v", report)
	}
}

func TestACopyOfAConversationFindsItsSession(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"a thought and a message": array(said("user", "Go."), `{"role":"assistant","reasoning_content":"Hm.","content":"Done."}`),
		"the same in ATIF":        trajectory(`"agent":{"version":"1","name":"é"},`, `{"source":"agent","reasoning_content":"Hm.","message":"Done."}`),
		"arguments":               array(said("user", "Go."), `{"role":"assistant","tool_calls":[{"function":{"name":"f","arguments":{"b":"é","a":1}}}]}`),
		"a row's number twice": `[{"id":1,"session_id":"a","role":"user","content":"A"},{"id":2,"session_id":"a","role":"assistant","content":"B"},
			{"id":1,"session_id":"a","role":"user","content":"C"}]`,
	} {
		db := storetest.Open(t)
		runText(t, db, text)
		if added := runText(t, db, text).Appended + runText(t, db, respell(t, text)).Appended; added > 0 {
			t.Errorf("%s: copies added %d events", name, added)
		}
	}
}

func TestChatCallsPairByOccurrence(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ text, want string }{
		"one id, side by side": {array(chatCall("a", "b"), chatResult("Error: no"), chatResult("yes")), "a|failed\nb|ok"},
		"one left unanswered":  {array(chatCall("a"), chatCall("b"), chatResult("Error: no")), "a|running\nb|failed"},
		"no ids": {`[{"role":"assistant","content":null,"function_call":{"name":"bash","arguments":"{\"command\":\"a\"}"}},
			{"role":"function","name":"bash","content":"<returncode>2</returncode>\n<output>no</output>"}]`, "a|failed"},
		"blocks": {`{"messages":[{"role":"assistant","content":[{"type":"tool_use","id":"t","name":"bash","input":{"command":"a"}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"no"}]}]}`, "a|failed"},
		"actions, after a demonstration": {`{"history":[{"role":"assistant","content":"","action":"rm x","is_demo":true},
			{"role":"assistant","content":"","action":"pytest"},{"role":"user","content":"1 failed in 0.1s"}]}`, "pytest|failed"},
		"an edit of the open file": {array(chatCall("open"), chatResult("1:\n(Open file: /a.py)\n(Current directory: /)\nbash-$"),
			`{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"edit","arguments":{"start_line":1}}}]}`, chatResult("File updated.")), "open|ok\n/a.py|ok"},
		"refused in Hermes": {array(chatCall("rm -r a"), chatResult(`{"output":"","exit_code":-1,"error":"BLOCKED: User denied. Do NOT retry."}`),
			chatCall("./b"), chatResult(`{"output":"BLOCKED: User denied","exit_code":1}`)), "rm -r a|rejected\n./b|failed"},
		"started in Hermes":    {array(chatCall("pytest"), chatResult(`{"output":"Background process started","pid":7,"exit_code":0,"error":null}`)), "pytest|running"},
		"a status":             {array(chatCall("a"), `{"role":"tool","tool_call_id":"c","status":"error","content":"no"}`), "a|failed"},
		"results of tau-bench": {`[{"reward":0,"traj":` + array(chatCall("a"), chatResult("Error: no")) + `},{"reward":1,"traj":` + array(chatCall("a"), chatResult("yes")) + `}]`, "a|failed\na|ok"},
	} {
		t.Run(name, func(t *testing.T) {
			db := storetest.Open(t)
			runText(t, db, c.text)
			storetest.Want(t, db, "SELECT target, outcome FROM tool_calls ORDER BY seq", c.want)
		})
	}
}

func TestNothingInAChatVanishes(t *testing.T) {
	db := storetest.Open(t)
	runText(t, db, `{"history":[1],"messages":[{"role":"user","content":"Go."},{"role":"assistant","content":null,"refusal":"No."}]}`)
	storetest.Want(t, db, "SELECT kind, coalesce(body.text, body.record) FROM events", "observation|Go.", "message|No.", `other|{"history":[1]}`)
}

func TestAConversationWithNoTimesHasAMomentForEachMessage(t *testing.T) {
	db := storetest.Open(t)
	runDated(t, db, array(said("user", "Go."), chatCall("./a"), chatResult("Error: no"), chatCall("./a"), chatResult("yes")))
	storetest.Want(t, db, "SELECT time, severity FROM pain FOR VALID_TIME ALL",
		"2001-09-09T01:46:40.000001Z|clear", "2001-09-09T01:46:40.000003Z|watch", "2001-09-09T01:46:40.000005Z|clear")
}

func TestNaNCostsOnlyItself(t *testing.T) {
	chat := `{"reward":NaN,"messages":[{"role":"user","content":"Say \"NaN\".","logprob":-Infinity}]}`
	for _, text := range []string{chat, chat + "\n" + chat} {
		db := storetest.Open(t)
		if report := runText(t, db, text); report.DamagedLines == 0 {
			t.Errorf("got %+v", report)
		}
		storetest.Want(t, db, "SELECT coalesce(body.text, body.record) FROM events", `Say "NaN".`, `{"reward":null}`)
	}
}

func TestManyConversationsAreToldFromStoredOnes(t *testing.T) {
	dataSet := func(answer string) (text string) {
		for i := range 100 {
			text += array(said("user", fmt.Sprint("Task ", i)), said("assistant", answer)) + "\n"
		}
		return text
	}
	db := storetest.Open(t)
	runText(t, db, dataSet("Yes."))
	runText(t, db, dataSet("No.")+dataSet("Yes."))
	storetest.Want(t, db, "SELECT count(*), count(DISTINCT session) FROM events", "400|200")
}

func TestHermesRows(t *testing.T) {
	db := storetest.Open(t)
	runText(t, db, `[{"id":1,"session_id":"a","role":"system","content":"Be brief."},
		{"id":2,"session_id":"a","role":"user","content":"\u0000json:[{\"type\":\"text\",\"text\":\"Look.\"}]","timestamp":1000000000.5},
		{"id":3,"session_id":"b","role":"user","content":"Other.","timestamp":1000000001},
		{"id":4,"session_id":"a","role":"user","content":"Undone.","timestamp":1000000002,"active":0}]`)
	storetest.Want(t, db, "SELECT session, kind, valid_from, body.text FROM events",
		"a|system|2001-09-09T01:46:40.5Z|Be brief.", "a|observation|2001-09-09T01:46:40.5Z|Look.", "b|observation|2001-09-09T01:46:41Z|Other.", "a|other|2001-09-09T01:46:42Z|NULL")
}

func trajectory(members string, steps ...string) string {
	return `{"schema_version":"ATIF-v1.7","session_id":"s",` + members + `"steps":` + array(steps...) + `}`
}

func TestTrajectoriesThatShareASessionID(t *testing.T) {
	db := storetest.Open(t)
	ask := `{"source":"user","message":"Go."}`
	passed := `{"source":"agent","tool_calls":[{"function_name":"bash","arguments":{"command":"cd a"}},{"function_name":"bash","arguments":{"command":"pytest"}}],
		"observation":{"results":[{"content":"1 passed in 0.1s"}]},"metrics":{"prompt_tokens":5,"cost_usd":0.25}}`
	claim := `{"source":"agent","message":"All tests pass."}`
	runText(t, db, trajectory(`"final_metrics":{"total_prompt_tokens":99},"subagent_trajectories":[{"trajectory_id":"t","steps":[`+ask+`]}],`, ask, passed))
	runText(t, db, trajectory("", `{"source":"user","message":"So far…","is_copied_context":true}`, claim))
	runText(t, db, trajectory("", ask, claim))
	runText(t, db, trajectory("", ask, `{"source":"agent","message":"<run>pytest</run>","observation":{"results":[{"content":"1 passed"}]}}`, claim))
	storetest.Want(t, db, "SELECT target, outcome FROM tool_calls", "cd a|unknown", "pytest|ok")
	storetest.Want(t, db, "SELECT substr(session, 1, 2), verdict FROM claims ORDER BY seq", "s|supported", "s~|unknown", "s~|unknown")
	storetest.Want(t, db, "SELECT session FROM sessions WHERE parent = 's'", "s/t")
	storetest.Want(t, db, "SELECT sum(input_tokens), sum(cost_usd) FROM usage", "5|0.25")
}

func spans(items ...string) string {
	return `{"batches":[{"instrumentationLibrarySpans":[{"spans":` + array(items...) + "}]}]}\n"
}

// span takes each attribute as a key and then its AnyValue.
func span(id, parent, members string, attributes ...string) string {
	var pairs []string
	for i := 0; i < len(attributes); i += 2 {
		pairs = append(pairs, fmt.Sprintf(`{"key":%q,"value":%s}`, attributes[i], attributes[i+1]))
	}
	return fmt.Sprintf(`{"traceId":"AAAAAAAAAAAAAAAAAAAAAQ==","spanId":%q,"parentSpanId":%q,%s"startTimeUnixNano":1777555053769345999,"endTimeUnixNano":"1777555054000000000","attributes":%s}`,
		id, parent, members, array(pairs...))
}

func TestOnlyTheDeepestSpansUsageCounts(t *testing.T) {
	t.Parallel()
	tokens := func(id, parent string, n int) string {
		return span(id, parent, "", "llm.token_count.prompt", fmt.Sprintf(`{"intValue":%d}`, n))
	}
	root, between, a, b := tokens("r", "", 14), span("m", "r", ""), tokens("a", "m", 7), tokens("b", "m", 7)
	for _, files := range [][]string{
		{spans(root, between, a, b)}, {spans(a, b) + spans(root) + spans(between)}, {spans(tokens("m", "r", 7), tokens("c", "r", 7)), spans(a)},
	} {
		db := storetest.Open(t)
		for _, text := range files {
			runText(t, db, text)
		}
		storetest.Want(t, db, "SELECT session, sum(input_tokens) FROM usage GROUP BY session", "00000000000000000000000000000001|14")
	}
}

func TestAResourceNamesTheSessionAndOtherLinesAreKept(t *testing.T) {
	db := storetest.Open(t)
	runText(t, db, `{"resourceSpans":[{"scopeSpans":[{"spans":[`+span("a", "", "")+`]}],"resource":{"attributes":[{"key":"session.id","value":{"stringValue":"talk"}}]}}]}`+
		"\n"+`{"type":"note"}`)
	storetest.Want(t, db, "SELECT body.type, coalesce(session, '') FROM events ORDER BY 1", "note|", "span|talk")
}

func TestToolSpans(t *testing.T) {
	db := storetest.Open(t)
	tool := func(id, members string, attributes ...string) string {
		return span(id, "r", `"name":"execute_tool `+id+`",`+members, attributes...)
	}
	runText(t, db, spans(
		span("r", "", "", "session.id", `{"stringValue":"talk"}`),
		tool("a", ""), tool("b", `"status":{"code":"STATUS_CODE_ERROR","message":"no seats"},`), tool("c", "", "error.type", `{"stringValue":"Timeout"}`),
		tool("d", "", "gen_ai.tool.call.result", `{"kvlistValue":{"values":[{"key":"exit_code","value":{"intValue":"2"}}]}}`),
		span("e", "r", "", "openinference.span.kind", `{"stringValue":"TOOL"}`, "tool.name", `{"stringValue":"fetch"}`, "input.value", `{"stringValue":"{\"url\":\"u\"}"}`),
	))
	storetest.Want(t, db, "SELECT tool, target, outcome, signature FROM tool_calls ORDER BY seq",
		"a|NULL|ok|NULL", "b|NULL|failed|no seats", "c|NULL|failed|timeout", "d|NULL|failed|NULL", "fetch|u|ok|NULL")
	storetest.Want(t, db, "SELECT DISTINCT session, valid_from FROM events WHERE kind = 'tool.call'", "talk|2026-04-30T13:17:33.769345Z")
}
