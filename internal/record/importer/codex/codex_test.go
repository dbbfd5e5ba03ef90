package codex_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer/codex"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

// rollout puts each payload, written as "TYPE JSON", in an envelope of that second.
func rollout(second int, payloads ...string) (text string) {
	for _, line := range payloads {
		kind, payload, _ := strings.Cut(line, " ")
		text += fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":%s}`+"\n", time.Unix(1e9+int64(second), 0).UTC().Format(time.RFC3339), kind, payload)
	}
	return text
}

// session imports the payloads, a second apart, and checks that they can be read in parts.
func session(t *testing.T, payloads ...string) *ansdb.DB {
	t.Helper()
	if !strings.HasPrefix(payloads[0], "session_meta") {
		payloads = append([]string{`session_meta {"id":"s"}`}, payloads...)
	}
	db, text := storetest.Open(t), ""
	for i, payload := range payloads {
		text += rollout(i, payload)
	}
	importtest.Text(t, db, text)
	importtest.WantResumable(t, codex.Format{}, text)
	return db
}

func call(id, tool, arguments string) string {
	return fmt.Sprintf(`response_item {"type":"function_call","name":%q,"call_id":%q,"arguments":%q}`, tool, id, arguments)
}

func output(id, text string) string {
	return fmt.Sprintf(`response_item {"type":"function_call_output","call_id":%q,"output":%q}`, id, text)
}

func end(code int, text string) string {
	return fmt.Sprintf(`event_msg {"type":"exec_command_end","call_id":"a","exit_code":%d,"aggregated_output":%q}`, code, text)
}

func tokenCount(total, last int) string {
	return fmt.Sprintf(`event_msg {"type":"token_count","info":{"total_token_usage":{"output_tokens":%d},"last_token_usage":{"output_tokens":%d}}}`, total, last)
}

func TestFollowsOnlyTheLatestLongCommands(t *testing.T) {
	var lines []string
	for i := range 300 {
		id := fmt.Sprint("c", i)
		lines = append(lines, call(id, "exec_command", `{"cmd":"./serve"}`), output(id, fmt.Sprintf("Process running with session ID %d\nOutput:\n", i)))
	}
	for _, i := range []int{43, 44} {
		id := fmt.Sprint("p", i)
		lines = append(lines, call(id, "write_stdin", fmt.Sprintf(`{"session_id":%d}`, i)), output(id, "Process exited with code 2\nOutput:\nno"))
	}
	db := storetest.Open(t)
	importtest.Text(t, db, rollout(0, lines...))
	storetest.Want(t, db, "SELECT call_id FROM tool_calls WHERE outcome = 'failed'", "c44")
}

func TestOutcomes(t *testing.T) {
	t.Parallel()
	run, poll := call("a", "exec_command", `{"cmd":"./deploy"}`), call("p", "write_stdin", `{"session_id":7}`)
	running := output("a", "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\nbegun\n")
	exited := func(id string, code int, text string) string {
		return output(id, fmt.Sprintf("Chunk ID: 1\nProcess exited with code %d\nOutput:\n%s", code, text))
	}
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"a quoted header":        {[]string{run, exited("a", 0, "Process exited with code 1\nOutput:")}, "a|ok|0"},
		"an end, then an output": {[]string{run, end(2, "no"), output("a", "no")}, "a|failed|2"},
		"an output, then an end": {[]string{run, output("a", "no"), end(2, "no")}, "a|failed|2"},
		"an end alone":           {[]string{run, end(2, "no")}, "a|failed|2"},
		"a second try":           {[]string{run, end(1, "sandbox"), end(0, "yes"), exited("a", 0, "yes")}, "a|ok|0"},
		"still running":          {[]string{run, running}, "a|running|NULL"},
		"a poll":                 {[]string{run, running, poll, exited("p", 3, "no")}, "a|failed|3\np|ok|NULL"},
		"an end, then a poll":    {[]string{run, running, end(3, "no"), poll, exited("p", 3, "no")}, "a|failed|3\np|ok|NULL"},
		"Ctrl-C":                 {[]string{run, running, call("p", "write_stdin", `{"session_id":7,"chars":"\u0003"}`), exited("p", 1, "")}, "a|interrupted|1\np|ok|NULL"},
		"killed on leaving":      {[]string{run, running, end(-1, "")}, "a|interrupted|-1"},
		"refused":                {[]string{run, output("a", `exec_command failed: CreateProcess { message: "Rejected(\"rejected by user\")" }`)}, "a|rejected|NULL"},
		"aborted":                {[]string{run, output("a", "aborted by user after 2.1s")}, "a|interrupted|NULL"},
		"a bad patch":            {[]string{call("a", "apply_patch", "{}"), output("a", "apply_patch verification failed: no such line")}, "a|failed|NULL"},
		"a call and its item": {[]string{run, `event_msg {"type":"item_completed","item":{"type":"CommandExecution","id":"a","exit_code":2,"aggregated_output":"no"}}`,
			exited("a", 2, "no")}, "a|failed|2"},
		"a reused id":     {[]string{run, exited("a", 2, "no"), run, exited("a", 0, "yes")}, "a|failed|2\na|ok|0"},
		"a time-out":      {[]string{run, output("a", "Exit code: 124\nOutput:\ncommand timed out after 10 milliseconds")}, "a|failed|124"},
		"a declined item": {[]string{`event_msg {"type":"item_completed","item":{"type":"CommandExecution","id":"a","command":["rm"],"status":"declined","exit_code":-1}}`}, "a|rejected|NULL"},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Want(t, session(t, c.lines...), "SELECT call_id, outcome, exit_code FROM tool_calls ORDER BY seq", c.want)
		})
	}
}

func TestAPatchEditsEachOfItsFiles(t *testing.T) {
	db := storetest.Open(t)
	patch := fmt.Sprintf(`{"command":["apply_patch",%q]}`, "*** Begin Patch\n*** Update File: README.md\n*** Add File: a.py\n*** End Patch")
	importtest.Text(t, db, rollout(0, call("a", "shell", `{"command":["pytest"]}`), output("a", "Exit code: 0\nOutput:\n1 passed in 0.1s"),
		call("b", "shell", patch), output("b", "Exit code: 0\nOutput:\n"), `event_msg {"type":"agent_message","message":"All tests pass."}`))
	storetest.Want(t, db, "SELECT verdict FROM claims", "stale")
	if knew := storetest.Rows(t, db, "KNEW codex"); !strings.Contains(knew, "README.md") || !strings.Contains(knew, "a.py") {
		t.Errorf("got %s", knew)
	}
}

func TestAPromptThatIsTypedTwiceCountsTwice(t *testing.T) {
	db := storetest.Open(t)
	sent, shown := `response_item {"type":"message","role":"user","content":[{"text":"go on"}]}`, `event_msg {"type":"user_message","message":"go on"}`
	importtest.Text(t, db, rollout(0, `session_meta {"id":"c","source":{"subagent":{"thread_spawn":{"parent_thread_id":"p"}}}}`, sent, shown, shown, sent))
	storetest.Want(t, db, "SELECT session, body.role FROM events WHERE kind = 'observation'", "p/c|system", "p/c|system")
}

func TestAForkCountsItsParentsWorkOnce(t *testing.T) {
	t.Parallel()
	// uuid makes a version 7 UUID of that second.
	uuid := func(second int) string {
		digits := fmt.Sprintf("%012x", (1e9+second)*1000)
		return digits[:8] + "-" + digits[8:] + "-7000-8000-000000000000"
	}
	for _, turns := range []func(int) string{uuid, func(int) string { return "" }} {
		turn := func(second int) string { return `turn_context {"turn_id":"` + turns(second) + `"}` }
		shared := []string{`session_meta {"id":"p"}`, turn(1), call("a", "shell", `{"command":["pytest"]}`), output("a", "Exit code: 1\nOutput:\n"), tokenCount(10, 10)}
		parent := rollout(1, shared...) + rollout(20, turn(20), tokenCount(12, 2))
		fork := rollout(9, `session_meta {"id":"`+uuid(9)+`","forked_from_id":"p"}`) + rollout(9, shared...) +
			rollout(10, turn(10), tokenCount(10, 10), tokenCount(15, 5), `event_msg {"type":"agent_message","message":"All tests pass."}`)
		for _, files := range [][]string{{parent, fork}, {fork, parent}} {
			db := storetest.Open(t)
			importtest.Text(t, db, files[0])
			importtest.Text(t, db, files[1])
			if turns(1) != "" {
				storetest.Want(t, db, "SELECT session, sum(output_tokens) FROM usage GROUP BY session ORDER BY 2", uuid(9)+"|5", "p|12")
			}
			storetest.Want(t, db, "SELECT sum(output_tokens), (SELECT count(*) FROM tool_calls) FROM usage", "17|1")
			storetest.Want(t, db, "SELECT parent FROM sessions WHERE session != 'p'", "p")
			storetest.Want(t, db, "SELECT verdict FROM claims", "contradicted")
		}
	}
}

func TestTheEarliestRolloutsHaveNoEnvelopes(t *testing.T) {
	db := storetest.Open(t)
	importtest.Text(t, db, `{"id":"s","timestamp":"2025-08-01T00:00:00Z","instructions":null}
{"record_type":"state"}
{"type":"local_shell_call","call_id":"a","action":{"type":"exec","command":["make"]}}
{"type":"function_call_output","call_id":"a","output":"{\"output\":\"no\",\"metadata\":{\"exit_code\":2}}"}`)
	storetest.Want(t, db, "SELECT agent, session, target, outcome FROM tool_calls", "codex|s|make|failed")
}

func TestCodeThatMayHaveRunTheTestsIsNoGroundToAccuse(t *testing.T) {
	db := storetest.Open(t)
	importtest.Text(t, db, rollout(0, `response_item {"type":"custom_tool_call","name":"exec","call_id":"a","input":"await tools.exec_command({cmd: check})"}`,
		output("a", "Script completed"), `event_msg {"type":"agent_message","message":"All tests pass."}`))
	storetest.Want(t, db, "SELECT verdict FROM claims", "unknown")
}
