package adapter_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/storetest"
)

type payload struct{ event, members string }

// turn is a prompt, a failing run of pytest, and an answer, as hooks and as the log have them.
type turn struct {
	hooks []payload
	log   []string
}

// story is how an agent tells of its turns. In a log's lines, TIME stands for the line's time.
type story struct {
	from, file, header string
	turn               func(n int, prompt, answer string) turn
}

var f = fmt.Sprintf

var stories = []story{
	{"claude-code", "s.jsonl", "", func(n int, prompt, answer string) turn {
		call := f(`"tool_use_id":"t%d","tool_name":"Bash","tool_input":{"command":"pytest"}`, n)
		line := func(i int, role, content string) string {
			return f(`{"uuid":"u%d-%d","sessionId":"s","timestamp":TIME,"type":%q,"message":{"content":%s}}`, n, i, role, content)
		}
		return turn{[]payload{
			{"UserPromptSubmit", f(`"prompt":%q`, prompt)}, {"PreToolUse", call},
			{"PostToolUseFailure", call + `,"error":"Exit code 1\n1 failed in 1s"`}, {"Stop", f(`"last_assistant_message":%q`, answer)},
		}, []string{
			line(0, "user", f("%q", prompt)),
			line(1, "assistant", f(`[{"type":"tool_use","id":"t%d","name":"Bash","input":{"command":"pytest"}}]`, n)),
			line(2, "user", f(`[{"type":"tool_result","tool_use_id":"t%d","is_error":true,"content":"Exit code 1\n1 failed in 1s"}]`, n)),
			line(3, "assistant", f(`[{"type":"text","text":%q}]`, answer)),
		}}
	}},
	{"codex", "rollout-s.jsonl", `{"timestamp":TIME,"type":"session_meta","payload":{"id":"s","cwd":"/app"}}`, func(n int, prompt, answer string) turn {
		call := f(`"tool_use_id":"t%d","tool_name":"Bash","tool_input":{"command":"pytest"}`, n)
		line := func(members string) string {
			return `{"timestamp":TIME,"type":"response_item","payload":{` + members + "}}"
		}
		return turn{[]payload{
			{"UserPromptSubmit", f(`"prompt":%q`, prompt)}, {"PreToolUse", call},
			{"PostToolUse", call + `,"tool_response":"1 failed in 1s"`}, {"Stop", f(`"last_assistant_message":%q`, answer)},
		}, []string{
			line(f(`"type":"message","role":"user","content":[{"type":"input_text","text":%q}]`, prompt)),
			line(f(`"type":"function_call","name":"exec_command","call_id":"t%d","arguments":"{\"cmd\":\"pytest\"}"`, n)),
			line(f(`"type":"function_call_output","call_id":"t%d","output":"Exit code: 1\nWall time: 1 seconds\nOutput:\n1 failed in 1s"`, n)),
			line(f(`"type":"message","role":"assistant","content":[{"type":"output_text","text":%q}]`, answer)),
		}}
	}},
	{"gemini", "session-s.jsonl", `{"sessionId":"s","projectHash":"p","startTime":TIME,"kind":"main"}`, func(n int, prompt, answer string) turn {
		const (
			call   = `"tool_name":"run_shell_command","tool_input":{"command":"pytest"}`
			output = `"Output: 1 failed in 1s\nExit Code: 1\nProcess Group PGID: 7"`
		)
		return turn{[]payload{
			{"BeforeAgent", f(`"prompt":%q`, prompt)}, {"BeforeTool", call},
			{"AfterTool", call + `,"tool_response":{"llmContent":` + output + "}"}, {"AfterAgent", f(`"prompt_response":%q`, answer)},
		}, []string{
			f(`{"id":"u%d","timestamp":TIME,"type":"user","content":[{"text":%q}]}`, n, prompt),
			f(`{"id":"c%d","timestamp":TIME,"type":"gemini","content":"","toolCalls":[{"id":"t%[1]d","name":"run_shell_command","args":{"command":"pytest"},"status":"success","timestamp":TIME,`+
				`"result":[{"functionResponse":{"id":"t%[1]d","name":"run_shell_command","response":{"output":%s}}}]}]}`, n, output),
			f(`{"id":"a%d","timestamp":TIME,"type":"gemini","content":%q}`, n, answer),
		}}
	}},
	{"copilot", "s/events.jsonl", `{"type":"session.start","id":"0","timestamp":TIME,"data":{"sessionId":"s","producer":"copilot-agent"}}`, func(n int, prompt, answer string) turn {
		const (
			call   = `"toolName":"bash","toolArgs":{"command":"pytest"}`
			output = `"1 failed in 1s\n<shellId: 0 completed with exit code 1>"`
		)
		line := func(kind, data string) string {
			return f(`{"type":%q,"id":"%[1]s%d","timestamp":TIME,"data":{%s}}`, kind, n, data)
		}
		return turn{[]payload{
			{"userPromptSubmitted", f(`"prompt":%q`, prompt)}, {"preToolUse", call},
			{"postToolUse", call + `,"toolResult":{"resultType":"success","textResultForLlm":` + output + "}"}, {"agentStop", `"stopReason":"end_turn"`},
		}, []string{
			line("user.message", f(`"content":%q`, prompt)),
			line("tool.execution_start", f(`"toolCallId":"t%d","toolName":"bash","arguments":{"command":"pytest"}`, n)),
			line("tool.execution_complete", f(`"toolCallId":"t%d","success":true,"result":{"content":%s}`, n, output)),
			line("assistant.message", f(`"messageId":"m%d","content":%q`, n, answer)),
		}}
	}},
	{"cursor", "agent-transcripts/s/s.jsonl", "", func(n int, prompt, answer string) turn {
		call := f(`"tool_use_id":"t%d","tool_name":"Shell","tool_input":{"command":"pytest"}`, n)
		return turn{[]payload{
			{"beforeSubmitPrompt", f(`"prompt":%q`, prompt)}, {"preToolUse", call},
			{"postToolUse", call + `,"tool_output":"{\"exitCode\":1,\"stdout\":\"1 failed in 1s\"}"`}, {"afterAgentResponse", f(`"text":%q`, answer)},
		}, []string{
			f(`{"role":"user","message":{"content":[{"type":"text","text":%q}]}}`, "<user_query>\n"+prompt+"\n</user_query>"),
			`{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Shell","input":{"command":"pytest"}}]}}`,
			f(`{"role":"assistant","message":{"content":[{"type":"text","text":%q}]}}`, answer),
		}}
	}},
}

// load writes a log as it stands, and imports it.
func (r *recorder) load(path string, lines []string) {
	r.Helper()
	storetest.Check(r, os.MkdirAll(filepath.Dir(path), 0o700))
	storetest.Check(r, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	_, err := importer.Import(r.Context(), []string{path}, func() (*ansdb.DB, error) { return r.db, nil }, importer.Options{})
	storetest.Check(r, err)
}

var orders = []string{"log last", "log first", "log between turns"}

func TestWhatAHookAndALogBothSawCountsOnce(t *testing.T) {
	const claim = "All tests pass."
	for _, s := range stories {
		prompts := []string{"Again.", format.GateOpening + " differs.", "Again."}
		if s.from == "claude-code" {
			prompts[1] = "Stop hook feedback:\n" + prompts[1]
		}
		for _, order := range orders {
			t.Run(s.from+"/"+order, func(t *testing.T) {
				r, path := newRecorder(t), filepath.Join(t.TempDir(), s.file)
				var (
					log      []string
					turnEnds []int
				)
				write := func(line string, second int) {
					log = append(log, strings.ReplaceAll(line, "TIME", f("%q", epoch.Add(time.Duration(second)*time.Second).Format(time.RFC3339))))
				}
				if s.header != "" {
					write(s.header, 0)
				}
				for n, prompt := range prompts {
					for i, line := range s.turn(n, prompt, claim).log {
						write(line, 4*n+i+1)
					}
					turnEnds = append(turnEnds, len(log))
				}
				if order == "log first" {
					r.load(path, log)
				}
				for n, prompt := range prompts {
					for _, h := range s.turn(n, prompt, claim).hooks {
						r.send(s.from, h.event, h.members)
					}
					if order == "log between turns" {
						r.want("SELECT outcome FROM tool_calls", slices.Repeat([]string{"failed"}, n+1)...)
						r.load(path, log[:turnEnds[n]])
					}
				}
				r.load(path, log)
				r.want("SELECT agent, session FROM sessions", s.from+"|s")
				r.want("SELECT target, outcome FROM tool_calls", slices.Repeat([]string{"pytest|failed"}, 3)...)
				r.want("SELECT role FROM messages ORDER BY time, seq", "user", "agent", "system", "agent", "user", "agent")
				r.want("SELECT verdict FROM claims", slices.Repeat([]string{"contradicted"}, 3)...)
			})
		}
	}
}

func TestTheLogSaysWhoseAPromptWas(t *testing.T) {
	r := newRecorder(t)
	r.send("", "UserPromptSubmit", `"prompt":"Wake up."`)
	r.load(filepath.Join(t.TempDir(), "s.jsonl"), []string{
		`{"uuid":"u","sessionId":"s","timestamp":"2025-03-01T00:00:01Z","type":"user","promptSource":"system","message":{"content":"Wake up."}}`,
	})
	r.want("SELECT role, text FROM messages", "system|Wake up.")
}
