package otlp_test

import (
	"fmt"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

func command(text string) string { return marshal(map[string]string{"command": text}) }

func TestClaudeCode(t *testing.T) {
	result := func(second int, input, success string) string {
		return log(second, "tool_result", attrs{"tool_name": "Bash", "tool_use_id": fmt.Sprint("u", second), "tool_input": input, "success": success})
	}
	reply := func(text, source string) string {
		return log(9, "assistant_response", attrs{"response": text, "query_source": source, "request_id": source})
	}
	tool := span(1, "t", "", "claude_code.tool", attrs{"session.id": "s", "tool_name": "Bash", "tool_use_id": "u1", "full_command": "pytest"})
	stage := func(name string, a attrs) string {
		a["session.id"], a["tool_use_id"] = "s", "u1"
		return span(1, name, "t", "claude_code.tool."+name, a)
	}
	allowed := stage("blocked_on_user", attrs{"decision": "accept"})
	request := func(input int) attrs {
		return attrs{"session.id": "s", "request_id": "r", "input_tokens": input, "cache_read_tokens": 2, "output_tokens": 3}
	}
	check(t, []example{
		{"a failure on a child", list(allowed, stage("execution", attrs{"success": false}), tool), outcomes, list("failed")},
		{"a child after its parent", list(allowed, tool, stage("execution", attrs{"success": true})), outcomes, list("ok")},
		{"no child", list(tool, reply("All tests pass.", "sdk")), verdicts, list("unknown")},
		{"a refusal on a child", list(stage("blocked_on_user", attrs{"decision": "reject"}), tool), outcomes, list("rejected")},
		{"a refusal in the log", list(log(1, "tool_decision", attrs{"tool_name": "Bash", "tool_use_id": "u", "decision": "reject"})), outcomes, list("rejected")},
		{"a call in both", list(stage("execution", attrs{"success": true}), tool, result(1, `{"command":"pytest","timeout":5}`, "true")),
			"SELECT body.input.timeout FROM events WHERE kind = 'tool.call'", list("5")},
		{"an output", list(span(1, "t", "", "claude_code.tool", attrs{"tool_name": "Bash", "full_command": "pytest | tail"}, event("tool.output", attrs{"output": "1 failed in 0.1s"}))),
			outcomes, list("failed")},
		{"a pass", list(result(1, command("pytest"), "true"), reply("All tests pass.", "sdk")), verdicts, list("supported")},
		{"a failure", list(result(1, command("pytest"), "false"), reply("All tests pass.", "sdk")), verdicts, list("contradicted")},
		{"a pipe", list(result(1, command("cargo build 2>&1 | tail"), "true"), reply("The build passes.", "sdk")), verdicts, list("unknown")},
		{"the background", list(result(1, `{"command":"pytest","run_in_background":true}`, "true"), reply("All tests pass.", "sdk")), verdicts, list("unknown")},
		{"no command", list(result(1, "", "true"), reply("All tests pass.", "sdk")), verdicts, list("unknown")},
		{"a command that was cut", list(log(1, "tool_result", attrs{"tool_name": "Bash", "success": "true", "tool_input": command("cd a…"), "tool_parameters": `{"full_command":"cd a && make"}`})),
			"SELECT target FROM tool_calls", list("cd a && make")},
		{"a response in both", list(log(2, "api_request", request(10)), span(1, "a", "", "claude_code.llm_request", request(10))), tokens, list("10|2|0|3")},
		{"a gateway's one id", list(log(1, "api_request", request(10)), log(2, "api_request", request(20))), tokens, list("10|2|0|3", "20|2|0|3")},
		{"who spoke", list(
			log(1, "user_prompt", attrs{"prompt": "<REDACTED>"}), log(2, "user_prompt", attrs{"prompt": "/clear"}), log(3, "user_prompt", attrs{"prompt": "/tmp/a is gone"}),
			reply("A title", "generate_session_title"), reply("Found it.", "agent:builtin:Explore"), reply("Done.", "repl_main_thread"),
		), messages, list("system|/clear", "user|/tmp/a is gone", "system|Found it.", "agent|Done.")},
		{"a subagent", list(log(1, "tool_result", attrs{"tool_name": "Read", "success": "true", "agent_id": "a1"})), "SELECT session FROM tool_calls", list("s/a1")},
		{"a compaction", list(
			span(7, "a", "", "claude_code.llm_request", attrs{"session.id": "s", "request_id": "compact", "query_source": "compact"}),
			reply("<summary>So far.</summary>", "compact"), log(10, "compaction", attrs{"success": "true", "pre_tokens": "900"}),
		), "SELECT kind, body.pre_tokens, body.text FROM events WHERE kind != 'other' ORDER BY seq", list("compaction|900|NULL", "system|NULL|So far.")},
		{"a session that only started up", list(log(1, "claude_code.plugin_loaded", attrs{"session.id": "x"}), result(2, "", "true")),
			"SELECT DISTINCT session FROM events WHERE session != ''", list("s")},
	})
	t.Run("a failure on a child in an earlier file", func(t *testing.T) {
		db := storetest.Open(t)
		importtest.Text(t, db, stage("execution", attrs{"success": false}))
		importtest.Text(t, db, tool)
		storetest.Want(t, db, "SELECT target, outcome FROM tool_calls", "pytest|failed")
	})
}

func TestCodex(t *testing.T) {
	result := func(second int, tool, id, arguments, output string) string {
		return log(second, "codex.tool_result", attrs{"tool_name": tool, "call_id": id, "arguments": arguments, "output": output, "success": "true"})
	}
	run := func(text, output string) []string { return list(result(2, "exec_command", "c", command(text), output)) }
	check(t, []example{
		{"an exit code", run("make", "Wall time: 1 seconds\nProcess exited with code 2\nOutput:\nno"), outcomes, list("failed")},
		{"a quoted exit code", run("cat log", "Exit code: 0\nOutput:\nExit code: 1\nOutput:\n"), outcomes, list("ok")},
		{"no exit code", run("pytest", ""), outcomes, list("unknown")},
		{"still running", run("pytest", "Process running with session ID 7\nOutput:\n.."), outcomes, list("running")},
		{"a cut output", run("go vet | cat", "Exit code: 0\nOutput:\n[... telemetry preview truncated ...]"), outcomes, list("unknown")},
		{"a refusal", append(run("rm x", "no"), log(1, "codex.tool_decision", attrs{"call_id": "c", "decision": "denied"})), outcomes, list("rejected")},
		{"scripts", list(
			result(1, "exec_command", "exec-1", command("ls"), "Exit code: 0\nOutput:\n"), result(2, "exec", "a", "await tools.exec_command(x); y", "Script failed"),
			result(3, "exec", "b", "tools.(", "Script failed"),
		), "SELECT tool, outcome FROM tool_calls ORDER BY time", list("exec_command|ok", "exec|failed")},
		{"tokens", list(log(1, "codex.sse_event", attrs{}), log(2, "codex.sse_event", attrs{"input_token_count": "10", "cached_token_count": 4, "output_token_count": "5", "reasoning_token_count": 2})),
			tokens, list("6|4|0|5")},
	})
}

func TestGemini(t *testing.T) {
	const shell = "run_shell_command"
	respond := func(second int, role, part string) string {
		return log(second, "gemini_cli.api_response", attrs{
			"role": role, "input_token_count": 10, "output_token_count": 3, "thoughts_token_count": 2, "cached_content_token_count": 4,
			"response_text": `[{"candidates":[{"content":{"parts":[` + part + `]}}]}]`,
		})
	}
	asked := respond(1, "main", `{"functionCall":{"id":"run_shell_command__c","name":"run_shell_command","args":{"command":"make"}}}`)
	called := func(metadata string) string {
		return log(2, "gemini_cli.tool_call", attrs{"function_name": shell, "function_args": command("make"), "success": true, "metadata": metadata})
	}
	response := func(output string) string {
		return fmt.Sprintf(`{"functionResponse":{"id":"c","response":{"output":%q}}}`, output)
	}
	story := func(output string) []string {
		return list(asked, called(""), log(3, "gemini_cli.api_request", attrs{"request_text": `[{"role":"user","parts":[` + response(output) + `]}]`}))
	}
	toolSpan := func(answer string) string {
		return span(1, "t", "", "tool_call", attrs{
			"session.id": "s", "gen_ai.operation.name": "tool_call", "gen_ai.tool.name": shell, "gen_ai.tool.call_id": shell + "__c",
			"gen_ai.input.messages": `{"args":{"command":"make"}}`, "gen_ai.output.messages": answer,
		})
	}
	const passed = "Output: built\nProcess Group PGID: 5"
	modelSpan := span(1, "a", "", "llm_call", attrs{
		"session.id": "s", "gen_ai.operation.name": "llm_call", "gen_ai.prompt.name": "p", "gen_ai.usage.input_tokens": 10, "gen_ai.usage.output_tokens": 3,
		"gen_ai.input.messages":  `[{"role":"user","parts":[{"text":"<session_context>x</session_context>"},{"text":"Hi."}]}]`,
		"gen_ai.output.messages": `[{"role":"model","parts":[{"text":"Hel"}]},{"role":"model","parts":[{"text":"lo."}]}]`,
	})
	both := list(modelSpan, log(0, "gemini_cli.user_prompt", attrs{"prompt": "Hi.", "prompt_id": "p"}),
		log(1, "gemini_cli.api_request", attrs{"role": "main"}, inSpanA), respond(2, "main", `{"text":"Hello."}`))
	check(t, []example{
		{"an output in the next request", story(passed), "SELECT body.output, body.outcome FROM events WHERE kind = 'tool.result'", list("built|ok")},
		{"an exit code in it", story("Output: no\nExit Code: 2\nProcess Group PGID: 5"), outcomes, list("failed")},
		{"a signal", story("Output: (empty)\nSignal: 9\nProcess Group PGID: 5"), outcomes, list("failed")},
		{"a time-out", story("Command was automatically cancelled because it exceeded the timeout"), outcomes, list("failed")},
		{"a failure with no next request", list(asked, called(`{"exitCode":2}`)), outcomes, list("failed")},
		{"success alone", list(called("")), outcomes, list("unknown")},
		{"a refusal", list(log(1, "gemini_cli.tool_call", attrs{"function_name": shell, "success": false, "decision": "reject"})), outcomes, list("rejected")},
		{"a call in both", append(story(passed), toolSpan(`{"status":"success"}`)), outcomes, list("ok")},
		{"a span's error", list(toolSpan(`{"status":"error"}`)), outcomes, list("failed")},
		{"a span cut after its output", list(toolSpan(`{"status":"success","response":{"responseParts":[` + response(passed) + `],"display":"bu...[TRUNCATED`)), outcomes, list("ok")},
		{"a span cut in its output", list(toolSpan(`{"status":"success","response":{"responseParts":[{"functionResponse":{"response":{"output":"Out\`)), outcomes, list("unknown")},
		{"messages in a span", list(modelSpan), messages, list("user|Hi.", "agent|Hello.")},
		{"messages in both", both, messages, list("user|Hi.", "agent|Hello.")},
		{"tokens in both", both, tokens, list("6|4|0|5")},
		{"the harness's own requests", list(
			respond(1, "utility_router", `{"text":"flash"}`), respond(2, "utility_compressor", `{"text":"Draft."}`), respond(3, "utility_compressor", `{"text":"So far."}`),
			log(4, "gemini_cli.chat_compression", attrs{"tokens_before": 90, "tokens_after": 9}),
		), "SELECT kind, body.text FROM events WHERE kind NOT IN ('other', 'usage') ORDER BY seq", list("compaction|NULL", "system|So far.")},
	})
}
