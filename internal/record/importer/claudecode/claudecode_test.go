package claudecode_test

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/claudecode"
	"github.com/ansdb/ansdb/internal/record/importer/format"
)

// log is a Sink that writes each event as "SECOND SESSION ID KIND BODY".
type log []string

func (l *log) Add(e format.Event) error {
	if _, occurrence, byContent := strings.Cut(e.ID, "#"); byContent {
		e.ID = "#" + occurrence
	}
	*l = append(*l, fmt.Sprint(e.Time.Unix(), " ", e.Session, " ", e.ID, " ", e.Kind, " ", string(e.Body.Done())))
	return nil
}
func (l *log) Damaged(line int, reason string) {
	*l = append(*l, fmt.Sprint("line ", line, ": ", reason))
}
func (l *log) Unfinished(line int)        { l.Damaged(line, "unfinished") }
func (*log) IDs(string) ([]string, error) { return nil, nil }

func (*log) Times(string) (map[string]time.Time, error) { return nil, nil }

func read(t *testing.T, lines ...string) log {
	t.Helper()
	var l log
	text := bufio.NewReader(strings.NewReader(strings.Join(lines, "\n")))
	if err := (claudecode.Format{}).Read(format.Source{Text: text, Stem: "stem", ModTime: time.Unix(99, 0)}, &l); err != nil {
		t.Fatal(err)
	}
	return l
}

func want(t *testing.T, l log, events ...string) {
	t.Helper()
	if got, want := strings.Join(l, "\n"), strings.Join(events, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// record writes a line of session s, with the uuid uN, at second N.
func record(kind string, n int, members string) string {
	return fmt.Sprintf(`{"type":%q,"sessionId":"s","uuid":"u%d","timestamp":"1970-01-01T00:00:%02dZ",%s}`, kind, n, n, members)
}

func user(n int, content string, members ...string) string {
	return record("user", n, strings.Join(append(members, `"message":{"content":`+content+`}`), ","))
}

func bash(n int, command string) string {
	return record("assistant", n, fmt.Sprintf(`"requestId":"r","message":{"id":"msg_m","content":[{"type":"tool_use","id":"c","name":"Bash","input":{"command":%q}}]}`, command))
}

func result(n int, block string, members ...string) string {
	return user(n, `[{"type":"tool_result","tool_use_id":"c",`+block+`}]`, members...)
}

func TestDetect(t *testing.T) {
	prompt := user(1, `"hi"`)
	for head, want := range map[string]bool{
		prompt:                           true,
		prompt[:len(prompt)-5]:           true,
		"\x00\x00" + prompt:              true,
		"of a line}\n" + prompt:          true,
		prompt + "\na\nb\nc\nd":          true,
		`{"type":"new"}` + "\n" + prompt: true,
		`{"type":"summary","summary":"Fix it","leafUuid":"u"}`:                     true,
		`{"type":"file-history-snapshot","snapshot":{}}`:                           true,
		`{"type":"queue-operation","sessionId":"s"}`:                               true,
		`{"type":"result","session_id":"s","num_turns":1}`:                         true,
		`[{"type":"system","subtype":"init","session_id":"s"}]`:                    true,
		"{\n \"type\": \"result\",\n \"session_id\": \"s\",\n \"num_turns\": 1\n}": true,

		"# Notes\n```json\n" + prompt + "\n```\n":                    false,
		`{"type":"result","sessionId":"s","exitCode":0}`:             false,
		`[{"role":"user","content":"hi"}]`:                           false,
		`{"type":"user","name":"Ada"}`:                               false,
		`{"display":"a prompt","sessionId":"s","timestamp":1}`:       false,
		`{"session_id":"s","hook_event_name":"Stop"}`:                false,
		`{"timestamp":"2025-01-01","type":"event_msg","payload":{}}`: false,
	} {
		if got := (claudecode.Format{}).Detect([]byte(head)); got != want {
			t.Errorf("%q: got %v", head, got)
		}
	}
}

func TestWhatEachRecordBecomes(t *testing.T) {
	want(t, read(t,
		user(1, `"cut \ud83d"`, `"cwd":"/app","gitBranch":"main","version":"2.0"`),
		record("assistant", 2, `"cwd":"/app/b","message":{"content":[{"type":"thinking","thinking":"hm","signature":"x"},{"type":"text","text":"ok"},{"type":"new"}]}`),
		record("assistant", 3, `"isApiErrorMessage":true,"message":{"model":"<synthetic>","usage":{},"content":"API Error"}`),
		record("system", 4, `"subtype":"compact_boundary","compactMetadata":{"trigger":"auto","preTokens":900}`),
		record("system", 5, `"subtype":"local_command","content":"done"`),
		user(6, `[{"type":"image"},{"type":"text","text":"a"},{"type":"text","text":"b"}]`),
		user(7, `"<ide_selection>x</ide_selection>\n<system-reminder>y</system-reminder> go"`),
		`{"type":"novel"}`, `{"type":"novel"}`, `{"a":1}`,
	),
		`1 s session:s session {"cwd":"/app","git_branch":"main","version":"2.0"}`,
		`1 s u1 observation {"text":"cut \ud83d"}`,
		`2 s u2 thinking {"text":"hm"}`,
		`2 s u2:1 message {"text":"ok"}`,
		`2 s u2:2 other {"type":"new","record":{"type":"new"}}`,
		`3 s u3 system {"text":"API Error"}`,
		`4 s u4 compaction {"trigger":"auto","pre_tokens":900}`,
		`5 s u5 system {"text":"done","type":"local_command"}`,
		`6 s u6:1 observation {"text":"a\nb","attachments":[{"type":"image"}]}`,
		`7 s u7:context system {"text":"<ide_selection>x</ide_selection>\n<system-reminder>y</system-reminder>"}`,
		`7 s u7 observation {"text":"go"}`,
		`7 s #1 other {"type":"novel","record":{"type":"novel"}}`,
		`7 s #2 other {"type":"novel","record":{"type":"novel"}}`,
		`7 s #1 other {"type":"untyped","record":{"a":1}}`,
	)
}

func TestOnlyWhatAPersonTypedIsAnObservation(t *testing.T) {
	for text, kind := range map[string]string{
		`"<command-name>/clear</command-name>"`:           "system",
		`"<local-command-stdout></local-command-stdout>"`: "system",
		`" <system-reminder>x</system-reminder> "`:        "system",
		`"[Request interrupted by user]"`:                 "system",
		`"what does <command-name> mean?"`:                "observation",
		`"<div>fix this</div>"`:                           "observation",
	} {
		want(t, read(t, user(1, text)), `1 s u1 `+kind+` {"text":`+text+`}`)
	}
	want(t, read(t, user(1, `"so far"`, `"isCompactSummary":true`)), `1 s u1:compaction compaction {}`, `1 s u1 system {"text":"so far","type":"summary"}`)
}

func TestResults(t *testing.T) {
	for _, c := range []struct{ command, block, details, want string }{
		{"ls", `"id":"own","content":"a"`, `{"stdout":"a","isImage":false,"lines":1}`, `"ok","outcome_by":"ansdb","is_error":false,"output":"a","details":{"lines":1}`},
		{"ls", `"content":[{"type":"text","text":"a"},{"type":"image"},"b"]`, `"a"`, `"ok","outcome_by":"ansdb","is_error":false,"output":"a\nb","attachments":[{"type":"image"}]`},
		{"make", `"is_error":true,"content":"Exit code 2"`, `null`, `"failed","outcome_by":"ansdb","exit_code":2,"is_error":true,"output":"Exit code 2"`},
		{"grep a b", `"is_error":true,"content":"Exit code 1"`, `null`, `"ok","outcome_by":"ansdb","exit_code":1,"is_error":true,"output":"Exit code 1"`},
		{"pytest | tail", `"content":"1 failed in 1s"`, `null`, `"failed","outcome_by":"ansdb","is_error":false,"output":"1 failed in 1s"`},
		{"rm a", `"is_error":true,"content":"User rejected tool use"`, `null`, `"rejected","outcome_by":"ansdb","is_error":true,"output":"User rejected tool use"`},
		{"make", `"content":""`, `{"interrupted":true}`, `"interrupted","outcome_by":"ansdb","is_error":false,"interrupted":true,"output":"","details":{"interrupted":true}`},
	} {
		want(t, read(t, bash(1, c.command), result(2, c.block, `"toolUseResult":`+c.details)),
			`1 s call:msg_m:c tool.call {"call_id":"c","tool":"Bash","input":{"command":"`+c.command+`"}}`,
			`2 s u2 tool.result {"call_id":"c","tool":"Bash","outcome":`+c.want+`}`)
	}
}

func TestAResultIsNeverBeforeItsCall(t *testing.T) {
	const call, body = `5 s call:msg_m:c tool.call {"call_id":"c","tool":"Bash","input":{"command":"ls"}}`, ` tool.result {"call_id":"c","tool":"Bash","outcome":"ok","outcome_by":"ansdb","is_error":false,"output":"a"}`
	want(t, read(t, bash(5, "ls"), result(2, `"content":"a"`)), call, `5 s u2`+body)
	want(t, read(t, result(2, `"content":"a"`), bash(5, "ls")), call, `5 s u2:paired`+body)
	want(t, read(t, result(7, `"content":"a"`), bash(5, "ls")), call, `7 s u7`+body)
	want(t, read(t, result(2, `"content":"a"`)), `2 s u2 tool.result {"call_id":"c","outcome":"ok","outcome_by":"ansdb","returned":true,"output":"a"}`)
}

func TestTimes(t *testing.T) {
	at := func(timestamp string) string {
		return `{"type":"user","sessionId":"s","uuid":"u","timestamp":` + timestamp + `,"message":{"content":"a"}}`
	}
	const rest = ` s u observation {"text":"a"}`
	want(t, read(t, at("null"), at("8"), at(`"1970-01-01 00:00:03"`), at(`""`)), "8"+rest, "8"+rest, "3"+rest, "3"+rest)
	want(t, read(t, at(`"now"`), at("8")), `line 1: it was imported at its neighbour's time, because the time "now" can't be read`, "8"+rest, "8"+rest)
	want(t, read(t, `{"type":"user","uuid":"u","message":{"content":"a"}}`), `99 stem u observation {"text":"a"}`)
}

func TestUsage(t *testing.T) {
	usage := func(n int, tokens string) string {
		return record("assistant", n, `"requestId":"r","message":{"id":"msg_m","model":"x","content":"a","usage":{"cache_read_input_tokens":2,"cache_creation_input_tokens":3,`+tokens+`}}`)
	}
	const body, said = ` usage {"response_id":"msg_m","model":"x","input_tokens":%d,"cache_read_tokens":2,"cache_write_tokens":3,"output_tokens":%d}`, ` message {"text":"a"}`
	want(t, read(t, usage(1, `"output_tokens":9`), usage(2, `"output_tokens":9`), usage(3, `"input_tokens":"1","output_tokens":159`)),
		"1 s usage:msg_m:9"+fmt.Sprintf(body, 0, 9), "1 s u1"+said, "2 s u2"+said, "3 s usage:msg_m:159"+fmt.Sprintf(body, 1, 159), "3 s u3"+said)
	want(t, read(t, usage(1, `"input_tokens":"n/a","output_tokens":null`)),
		`line 1: its input_tokens, "n/a", is no count, and was imported as 0`, "1 s usage:msg_m:0"+fmt.Sprintf(body, 0, 0), "1 s u1"+said)
}

func TestSubagents(t *testing.T) {
	want(t, read(t, user(1, `"look"`, `"isSidechain":true,"agentId":"a7"`)),
		`1 s/a7 session:s/a7 session {"parent":"s"}`, `1 s/a7 u1 observation {"text":"look","role":"system"}`)

	// Older files keep a subagent's lines inline, with no agentId.
	want(t, read(t,
		user(1, `"look"`, `"isSidechain":true,"parentUuid":null`),
		user(2, `"go on"`, `"isSidechain":false`),
		record("assistant", 3, `"isSidechain":true,"parentUuid":"u1","message":{"content":"seen"}`),
	),
		`1 s/u1 session:s/u1 session {"parent":"s"}`, `1 s/u1 u1 observation {"text":"look","role":"system"}`,
		`2 s u2 observation {"text":"go on"}`, `3 s/u1 u3 message {"text":"seen"}`)
}
