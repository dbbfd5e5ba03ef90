package otlp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

const details = "gen_ai.client.inference.operation.details"

func TestTokens(t *testing.T) {
	chat := func(a attrs) []string { return list(span(1, "a", "", "chat", a)) }
	figures := func() attrs { return attrs{"gen_ai.usage.input_tokens": 100, "gen_ai.usage.output_tokens": 5} }
	check(t, []example{
		{"cache writes", chat(attrs{"gen_ai.usage.input_tokens": 100, "gen_ai.usage.cache_write.input_tokens": 90}), tokens, list("10|0|90|0")},
		{"their older name", chat(attrs{"gen_ai.usage.input_tokens": 100, "gen_ai.usage.cache_creation.input_tokens": 90}), tokens, list("10|0|90|0")},
		{"bare names leave out the cache", chat(attrs{"input_tokens": 100, "cache_read_tokens": 20, "cache_creation_tokens": 30, "output_tokens": 5}), tokens, list("100|20|30|5")},
		{"the AI SDK", chat(attrs{"ai.usage.promptTokens": 9, "ai.usage.completionTokens": 2}), tokens, list("9|0|0|2")},
		{"on an event", list(span(1, "a", "", "chat", attrs{}, event(details, figures()))), tokens, list("100|0|0|5")},
		{"a cost as a string", chat(attrs{"input_tokens": "1", "cost_usd": "0.25"}), "SELECT body.cost_usd FROM events WHERE kind = 'usage'", list("0.25")},
		{"a span and its log record", list(log(2, details, figures(), inSpanA), span(1, "a", "", "chat", figures())), tokens, list("100|0|0|5")},
		{"two responses in one span", list(log(1, details, figures(), inSpanA), log(2, details, figures(), inSpanA), log(3, details, figures())),
			"SELECT count(*) FROM usage", list("3")},
		{"a total after its parts", list(span(1, "a", "r", "chat", figures()), span(2, "b", "r", "chat", figures()), span(0, "r", "", "agent", attrs{"gen_ai.usage.input_tokens": 200})),
			tokens, list("100|0|0|5", "100|0|0|5")},
	})
}

func TestMessages(t *testing.T) {
	exchange := func() attrs {
		return attrs{"gen_ai.input.messages": said("user", "Old.", "assistant", "Done.", "user", "Hi."), "gen_ai.output.messages": said("assistant", "Hello.")}
	}
	body := func(text string) string { return fmt.Sprintf(`"body":{"stringValue":%q}`, text) }
	want := list("user|Hi.", "agent|Hello.")
	check(t, []example{
		{"on a span's event", list(span(1, "a", "", "chat", attrs{}, event(details, exchange()))), messages, want},
		{"in a log record", list(log(1, details, exchange())), messages, want},
		{"in both", list(span(1, "a", "", "chat", exchange()), log(2, details, exchange(), inSpanA)), messages, want},
		{"a log record for each", list(
			log(1, "gen_ai.user.message", attrs{}, inSpanA, body(`{"content":"Old."}`)),
			log(2, "gen_ai.assistant.message", attrs{}, inSpanA, body(`{"content":"Done."}`)),
			log(3, "gen_ai.user.message", attrs{}, inSpanA, body(`{"content":"Hi."}`)),
			log(4, "gen_ai.choice", attrs{}, inSpanA, body(`{"index":0,"message":{"content":"Hello."}}`)),
		), messages, want},
		{"a lone message", list(span(1, "a", "", "chat", attrs{"gen_ai.output.messages": `{"role":"model","parts":[{"text":"Hm.","thought":true},{"text":"Hello."}]}`})),
			messages, list("agent|Hello.")},
		{"Copilot's clock", list(span(1, "a", "", "chat", attrs{"gen_ai.input.messages": said("user", "<current_datetime>now</current_datetime>\n\nHi.")})), messages, list("user|Hi.")},
		{"a subagent's brief", list(span(1, "a", "t", "chat", attrs{"gen_ai.input.messages": said("user", "Look.")}), span(0, "t", "", "execute_tool task", attrs{})),
			messages, list("system|Look.")},
	})
}

func TestToolSpans(t *testing.T) {
	tool := func(a attrs, members ...string) string { return span(1, "t", "", "execute_tool fetch", a, members...) }
	bash := func(command string, a attrs) []string {
		a["gen_ai.tool.call.arguments"] = marshal(map[string]string{"command": command})
		return list(span(1, "t", "", "execute_tool bash", a), span(5, "m", "", "chat", attrs{"gen_ai.output.messages": said("assistant", "All tests pass.")}))
	}
	check(t, []example{
		{"a failed stage", list(span(1, "c", "t", "tool.execution", attrs{}, failed), tool(attrs{})), "SELECT outcome, signature FROM tool_calls", list("failed|it broke")},
		{"a failed last child", list(tool(attrs{}), span(1, "c", "t", "GET", attrs{}, failed)), outcomes, list("failed")},
		{"a child that was tried again", list(span(1, "c", "t", "GET", attrs{}, failed), span(2, "d", "t", "GET", attrs{}), tool(attrs{})), outcomes, list("ok")},
		{"an answer despite a child", list(span(1, "c", "t", "GET", attrs{}, failed), tool(attrs{"gen_ai.tool.call.result": "cached"})), outcomes, list("ok")},
		{"a child that is a call", list(span(2, "c", "t", "execute_tool read", attrs{}, failed), tool(attrs{})), outcomes, list("ok", "failed")},
		{"a denial", list(tool(attrs{"error.type": "denied"})), outcomes, list("rejected")},
		{"an exit code", bash("pytest", attrs{"process.exit.code": 1}), verdicts, list("contradicted")},
		{"exit code 0", bash("pytest", attrs{"process.exit.code": 0}), verdicts, list("supported")},
		{"neither output nor exit code", bash("pytest", attrs{}), verdicts, list("unknown")},
		{"a pipe's exit code", bash("cargo build | tail", attrs{"process.exit.code": 0}), outcomes, list("unknown")},
	})
}

func TestRepeatsAreStoredOnce(t *testing.T) {
	long := func(word string) string { return word + strings.Repeat(" and so on", 30) }
	history := list("user", long("alpha"), "assistant", long("beta"), "user", long("gamma"), "assistant", long("delta"))
	request := func(n int) attrs {
		return attrs{
			"session.id": "s", "gen_ai.system_instructions": long("rules"), "gen_ai.input.messages": said(history[:2*n]...),
			"llm.tools.0.tool.json_schema": long("schema"), "request_text": long("opening") + fmt.Sprintf("...[TRUNCATED: original length %d]", n),
		}
	}
	db := storetest.Open(t)
	importtest.Text(t, db, span(1, "a", "", "chat", request(2)), span(2, "b", "", "chat", attrs{"session.id": "s"}, event("gen_ai.system.message", attrs{"content": long("rules")})))
	importtest.Text(t, db, log(3, details, request(3)), span(4, "c", "", "chat", attrs{"session.id": "s"}, event(details, request(4))))
	for _, word := range list("rules", "schema", "opening", "alpha", "beta", "delta") {
		storetest.Want(t, db, "SELECT body.record.value IS NOT NULL FROM events WHERE CAST(body AS TEXT) LIKE '%"+word+" and%'", "1")
	}
	importtest.Text(t, db, log(5, details, attrs{"session.id": "another", "gen_ai.system_instructions": long("rules")}))
	storetest.Want(t, db, "SELECT session FROM events WHERE body.type = 'gen_ai.system_instructions' ORDER BY seq", "s", "another")
}

func TestMetricsAreKnownAndHoldNoMessages(t *testing.T) {
	report := importtest.Text(t, storetest.Open(t), `{"resourceMetrics":[{"scopeMetrics":[{"metrics":[{"name":"claude_code.token.usage"}]}]}]}`)
	if report.Formats["otlp"] != 1 || len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], "no messages") {
		t.Errorf("got %+v", report)
	}
}

func TestLogRecords(t *testing.T) {
	prompt := log(1, "codex.user_prompt", attrs{"prompt": "Hi."})
	check(t, []example{
		{"an unknown one is kept", list(log(1, "app.started", attrs{})), "SELECT kind, body.type, session FROM events", list("other|app.started|s")},
		{"one that is sent again counts once", list(prompt, prompt, log(2, "codex.user_prompt", attrs{"prompt": "Hi."})), messages, list("user|Hi.", "user|Hi.")},
	})
}

func TestALogRecordIsTheSameHoweverItIsSpelled(t *testing.T) {
	db := storetest.Open(t)
	importtest.Text(t, db, `{"resourceLogs":[{"resource":{"attributes":[{"key":"session.id","value":{"stringValue":"s"}}]},"scopeLogs":[{"logRecords":[`+
		`{"timeUnixNano":"7000","eventName":"codex.user_prompt","attributes":[{"key":"prompt","value":{"stringValue":"café"}},{"key":"n","value":{"intValue":"4"}}]}]}]}]}`)
	report := importtest.Text(t, db, `{"resource_logs": [{"scope_logs": [{"log_records": [{`,
		`"attributes": [{"value": {"intValue": 4}, "key": "n"}, {"value": {"stringValue": "caf\u00e9"}, "key": "prompt"}],`,
		`"eventName": "codex.user_prompt", "timeUnixNano": 7000}]}]}]}`)
	if report.Appended != 0 || report.Duplicates != 2 {
		t.Errorf("got %+v", report)
	}
	storetest.Want(t, db, "SELECT session, text FROM messages", "s|café")
}
