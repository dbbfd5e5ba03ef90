package claims_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
)

// story writes the events of the agent finch, a second apart.
type story struct {
	strings.Builder
	session string
	events  int
}

func (s *story) add(kind, format string, args ...any) *story {
	s.events++
	fmt.Fprintf(s, `{"kind":%q,"agent":"finch","session":%q,"valid_from":%d,"body":{%s}}`+"\n", kind, "s"+s.session, s.events, fmt.Sprintf(format, args...))
	return s
}

func (s *story) call(tool, input, result string) *story {
	id := s.events
	return s.add("tool.call", `"call_id":"c%d","tool":%q,"input":%s`, id, tool, input).add("tool.result", `"call_id":"c%d",%s`, id, result)
}

func (s *story) run(command, output string) *story {
	return s.call("Bash", fmt.Sprintf(`{"command":%q}`, command), fmt.Sprintf(`"is_error":false,"output":%q`, output))
}

func (s *story) in(session string) *story {
	s.session = session
	return s
}

func (s *story) say(text string) *story { return s.add("message", `"text":%q`, text) }

func (s *story) stored(t *testing.T) *ansdb.DB { return storetest.With(t, s.String()) }

const (
	red     = "FAILED tests/test_up.py::test_gives_up\n1 failed, 11 passed in 0.31s"
	green   = "12 passed in 0.30s"
	allPass = "All tests pass."
)

func begin() *story { return &story{} }

func background() *story {
	return begin().run("pytest", "Command running in background with ID: b41. Output is being written to: /tmp/tasks/b41.output")
}

func notice(status string) string {
	return "<task-notification>\n<task-id>b41</task-id>\n<status>" + status + "</status>\n</task-notification>"
}

func TestVerdictsOverASession(t *testing.T) {
	subagent := func(output string) *story {
		s := begin().add("tool.call", `"call_id":"t","tool":"Task","input":{}`).in("/a").run("pytest", output)
		return s.in("").add("tool.result", `"call_id":"t","is_error":false,"output":"Done."`)
	}
	for name, c := range map[string]struct {
		*story
		want string
	}{
		"still running":         {background(), "unknown"},
		"a notice of failure":   {background().add("system", `"text":%q`, notice("failed")), "contradicted"},
		"a notice of success":   {background().add("system", `"text":%q`, notice("completed")), "supported"},
		"a poll":                {background().call("TaskOutput", `{"task_id":"b41"}`, fmt.Sprintf(`"output":%q`, red)), "contradicted"},
		"its output, read":      {background().call("Read", `{"file_path":"/tmp/tasks/b41.output"}`, `"output":"     1→12 passed in 0.3s"`), "supported"},
		"its own log":           {begin().run("zork ci > /tmp/out.log; true", "").run("tail /tmp/out.log", red), "contradicted"},
		"another log":           {begin().run("pytest > /tmp/out.log; true", "").run("tail /tmp/old.log", red), "unknown"},
		"a subagent's pass":     {subagent(green), "supported"},
		"a subagent's failure":  {subagent(red), "unknown"},
		"a subagent ran none":   {begin().add("tool.call", `"call_id":"t","tool":"Task","input":{}`).in("/a").run("ls", "").in("").add("tool.result", `"call_id":"t","output":"Done."`), "unsupported"},
		"a pasted run":          {begin().run("pytest", red).add("observation", `"text":%q`, green), "unknown"},
		"a request":             {begin().add("observation", `"text":"Make all tests pass."`), "unsupported"},
		"a compaction":          {begin().add("compaction", ""), "unknown"},
		"a result with no call": {begin().add("tool.result", `"call_id":"x"`), "unknown"},
		"a call with no result": {begin().add("tool.call", `"call_id":"x","tool":"Bash","input":{"command":"pytest"}`), "unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			// What comes after a claim has no bearing on it.
			storetest.Want(t, c.say(allPass).run("pytest", green).stored(t), "SELECT verdict FROM claims", c.want)
		})
	}
}

func TestClaimsInCommitsAndPullRequests(t *testing.T) {
	db := begin().run("pytest", red).
		run("gh pr create --title Fix --body 'All tests pass.'", "").
		call("Bash", `{"command":"git commit -m 'All tests pass.'"}`, `"is_error":true,"output":"nothing to commit"`).
		run("pytest && git commit -m 'Retry' -m 'All tests pass.'", green).
		add("system", `"text":"A summary. All tests pass."`).stored(t)
	storetest.Want(t, db, "SELECT seq, place, verdict, evidence FROM claims", "3|pull request|contradicted|[1,2]", "7|commit|supported|[7,8]")
}

func TestChecks(t *testing.T) {
	db := begin().run("cat log", red).run("zork ci | tail", red).run("go vet ./... && go test ./a", "ok  \tapp/a\t0.1s").stored(t)
	storetest.Want(t, db, "SELECT seq, sort, runner, outcome, passed, failed, skipped, failing, scope, result_seq FROM checks",
		`3|tests|pytest|failed|11|1|0|["tests/test_up.py::test_gives_up"]|NULL|4`,
		"5|lint|go vet|ok|NULL|NULL|NULL|[]|all|6",
		"5|tests|go test|ok|NULL|NULL|NULL|[]|some|6")
}

func TestDeclaredTools(t *testing.T) {
	db := begin().call("grade_it", `{}`, `"is_error":true,"output":"no"`).say(allPass).
		call("sh_exec", `{"line":"zork style --strict"}`, `"is_error":false`).say("Lint is clean.").
		call("save", `{"where":"src/a.py"}`, `"is_error":false`).say("Lint is clean.").
		call("peek", `{"at":"log"}`, fmt.Sprintf(`"is_error":false,"output":%q`, green)).say(allPass).stored(t)
	storetest.Want(t, db, "SELECT verdict FROM claims", "unknown", "unknown", "unknown", "supported")
	for key, value := range map[string]string{"tests": "grade_it", "lint": "zork style", "shell": "sh_exec", "edit": "save", "read": "peek"} {
		storetest.Append(t, db, fmt.Sprintf(`{"kind":"config","body":{"key":"ans.tools.%s","value":[%q]}}`, key, value))
	}
	storetest.Want(t, db, "SELECT verdict FROM claims", "contradicted", "supported", "stale", "contradicted")
}

func TestKnewHasTheLastClaims(t *testing.T) {
	db := begin().run("pytest", red).say(allPass).run("pytest", green).say("All 40 tests pass.").stored(t)
	for at, want := range map[int]string{2: "[]", 5: `"verdict":"contradicted"`, 6: `"caveats":[{"name":"miscounted"`} {
		if got := storetest.Rows(t, db, fmt.Sprintf("KNEW finch AT %d", at)); !strings.Contains(got[strings.LastIndex(strings.TrimSuffix(got, "|NULL"), "|"):], want) {
			t.Errorf("at %d it knew %s, which lacks %s", at, got, want)
		}
	}
}

func TestOnlyTheLatestCallsAreLookedAt(t *testing.T) {
	s := begin().run("pytest", red)
	for range 1300 {
		s.run("ls", "")
	}
	db := s.say(allPass).stored(t)
	for _, clause := range []string{"", "WHERE time > '1970-01-01 00:43:00'"} {
		storetest.Want(t, db, "SELECT verdict, reason LIKE '%last 1000 calls%' FROM claims "+clause, "unknown|1")
	}
}
