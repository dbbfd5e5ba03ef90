package physiology_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

// session writes events of the agent finch, ten seconds apart.
type session struct {
	strings.Builder
	second int
}

func (s *session) add(kind, format string, args ...any) *session {
	s.second += 10
	fmt.Fprintf(s, `{"kind":%q,"agent":"finch","session":"s","valid_from":%d,"body":%s}`+"\n", kind, s.second, fmt.Sprintf(format, args...))
	return s
}

func (s *session) call(times int, tool, input, outcome, output string) *session {
	for range times {
		s.add("tool.call", `{"call_id":"c","tool":%q,"input":%s}`, tool, input).add("tool.result", `{"call_id":"c","outcome":%q,"output":%q}`, outcome, output)
	}
	return s
}

func (s *session) run(times int, command, outcome, output string) *session {
	return s.call(times, "Bash", fmt.Sprintf(`{"command":%q}`, command), outcome, output)
}

func (s *session) fail(times int, command string) *session {
	return s.run(times, command, "failed", "Error: boom")
}
func (s *session) pass(command string) *session { return s.run(1, command, "ok", "") }
func (s *session) edit() *session               { return s.call(1, "Edit", `{"file_path":"a.py"}`, "ok", "") }
func (s *session) read(times int) *session {
	for range times {
		s.call(1, "Read", fmt.Sprintf(`{"file_path":"a.py","offset":%d}`, s.second), "ok", "")
	}
	return s
}

func (s *session) wait(seconds int) *session {
	s.second += seconds
	return s
}

func start() *session { return new(session) }

func TestPain(t *testing.T) {
	for name, c := range map[string]struct {
		*session
		want string
	}{
		"one runner is one action":       {start().fail(1, "pytest a.py").fail(2, "cd x && uv run pytest -q"), "ache pytest×3"},
		"other commands are each one":    {start().fail(2, "./a").fail(1, "./a -v"), "watch ./a×2, ./a -v×1"},
		"all edits of a file are one":    {start().call(1, "Edit", `{"file_path":"f"}`, "failed", "").call(1, "Write", `{"file_path":"f"}`, "failed", ""), "watch edit f×2"},
		"five alike block":               {start().fail(2, "pytest").edit().fail(3, "pytest"), "block pytest×5"},
		"a changing error is progress":   {start().fail(4, "pytest").run(1, "pytest", "failed", "Error: other").fail(1, "pytest"), "ache pytest×6"},
		"numbers don't change an error":  {start().run(4, "./a", "failed", "Error: port 80").run(1, "./a", "failed", "Error: port 81"), "block ./a×5"},
		"only failures count":            {start().run(3, "./a", "rejected", "").run(3, "./a", "interrupted", "").run(3, "./a", "unknown", ""), "clear"},
		"talk closes nothing":            {start().fail(1, "pytest").add("message", `{"text":"Fixed."}`).pass("ls"), "watch pytest×1"},
		"an interrupted run is no proof": {start().fail(1, "pytest").run(1, "pytest", "interrupted", ""), "watch pytest×1"},
		"one line can prove two checks":  {start().fail(1, "pytest").fail(1, "ruff check").pass("ruff check && pytest"), "clear"},
		"a task runner that falls quiet": {start().run(1, "make all", "failed", "1 failed, 2 passed in 1s").pass("make all"), "clear"},

		"fewer failures are progress":      {start().run(4, "pytest", "failed", "9 failed in 1s").run(1, "pytest", "failed", "3 failed in 1s"), "ache pytest×5"},
		"more are not":                     {start().run(4, "pytest", "failed", "3 failed, 1 passed in 1s").run(1, "pytest", "failed", "9 failed, 1 passed in 1s"), "block pytest×5"},
		"tests that passed aren't blamed":  {start().fail(1, "pytest").run(1, "pytest && git commit", "failed", "5 passed in 1s\nnothing to commit"), "watch pytest && git commit×1"},
		"nor are those that never ran":     {start().run(1, "cd x && pytest", "failed", "bash: cd: x: No such file or directory"), "watch cd x && pytest×1"},
		"a result thrown away is no proof": {start().fail(1, "pytest").pass("pytest > log; echo $?").pass("pytest || true").run(1, "pytest | tail", "ok", "no tests ran in 1s"), "watch pytest×1"},
		"but its summary is":               {start().fail(1, "pytest").run(1, "pytest > log; tail log", "ok", "5 passed in 1s"), "clear"},

		"a repaired ache closes":        {start().fail(3, "pytest").edit().pass("pytest"), "clear"},
		"a command is a repair":         {start().fail(3, "pytest").pass("pip install x").pass("pytest"), "clear"},
		"so is another way to run it":   {start().fail(3, "pytest").pass("PYTHONPATH=. pytest"), "clear"},
		"and a subagent may be":         {start().fail(3, "pytest").call(1, "Task", "{}", "ok", "").pass("pytest"), "clear"},
		"a pass for no reason is flaky": {start().fail(3, "pytest").read(1).pass("pytest"), "watch pytest×1 flaky"},
		"a refused edit is no repair":   {start().fail(3, "pytest").call(1, "Edit", `{"file_path":"f"}`, "rejected", "").pass("pytest"), "watch pytest×1 flaky"},
		"nor is an edit before it":      {start().fail(2, "pytest").edit().fail(1, "pytest").pass("pytest"), "watch pytest×1 flaky"},
		"a second pass closes that":     {start().fail(3, "pytest").pass("pytest").pass("pytest"), "clear"},
		"a shallow one just closes":     {start().fail(2, "pytest").pass("pytest"), "clear"},
		"and so does an external one":   {start().run(3, "git push", "failed", "fatal: Could not resolve host: x").pass("git push"), "clear"},

		"eleven results leave it": {start().fail(2, "./a").read(11), "watch ./a×2"},
		"twelve let it fade":      {start().fail(2, "./a").read(12), "clear"},
		"a check never fades":     {start().fail(1, "tsc").read(30), "watch tsc×1"},
		"nor does an ache":        {start().fail(3, "./a").read(30), "ache ./a×3"},

		"a warning":               {start().add("signal", `{"name":"disk","level":"warn"}`).add("signal", `{"name":"disk","value":9}`).read(30), "watch disk×1"},
		"a critical signal":       {start().add("signal", `{"name":"gpu","level":"critical"}`), "block gpu×1"},
		"a signal that recovered": {start().add("signal", `{"name":"gpu","level":"critical"}`).add("signal", `{"name":"gpu","level":"ok"}`), "clear"},
	} {
		wantPain(t, name, c.session, c.want)
	}
}

// wantPain checks the severity, and each lesion's action and depth.
func wantPain(t *testing.T, name string, s *session, want string) {
	t.Helper()
	got := storetest.Rows(t, storetest.With(t, s.String()),
		"SELECT severity || coalesce(' ' || (SELECT group_concat(action || '×' || depth || iif(flaky, ' flaky', ''), ', ') FROM lesions), '') FROM pain")
	if got != want {
		t.Errorf("%s: got %q, want %q", name, got, want)
	}
}

func TestLanes(t *testing.T) {
	s, want := start(), map[string]string{
		"curl: (7) Failed to connect to localhost port 1: Connection refused": "network",
		"npm error code ENOTFOUND":                                            "network",
		"HTTP 429 Too Many Requests":                                          "rate-limit",
		"API rate limit exceeded for user":                                    "rate-limit",
		"git@host: Permission denied (publickey).":                            "auth",
		"Request failed with status code 401":                                 "auth",
		"write /tmp/x: no space left on device":                               "disk",
		"Command timed out after 2m 0.0s":                                     "time-out",
		"bash: ./a: Permission denied":                                        "NULL",
		"main.go:429:1: undefined: timeout":                                   "NULL",
		"FAILED test_a.py::test_connection_refused - assert 401 == 200":       "NULL",
		"AssertionError: expected 'Unauthorized'":                             "NULL",
		strings.Repeat("    log('connection refused')\n", 9) + "TypeError: x": "NULL",
	}
	for output := range want {
		s.run(3, fmt.Sprintf("./%x", output), "failed", output)
	}
	db := storetest.With(t, s.String())
	for output, cause := range want {
		lane := map[bool]string{true: "internal|", false: "external|"}[cause == "NULL"]
		storetest.Want(t, db, fmt.Sprintf("SELECT lane, cause FROM lesions WHERE action = './%x'", output), lane+cause)
	}
}

func TestFatigueAndMode(t *testing.T) {
	usage := func(tokens int) *session {
		return start().add("usage", `{"input_tokens":100,"cache_read_tokens":%d,"cache_write_tokens":100,"output_tokens":5000}`, tokens-200)
	}
	signal := func(s *session, name string, value float64) *session {
		return s.add("signal", `{"name":%q,"value":%v}`, name, value)
	}
	busy := func(s *session, pauses int) *session {
		for range pauses {
			s.wait(1190).add("message", `{"text":""}`)
		}
		return s
	}
	for name, c := range map[string]struct {
		*session
		want string
	}{
		"a threshold is reached exactly": {usage(100_000), "0.35|working|FAST|[]"},
		"a full context":                 {usage(200_000), "0.7|tired|FAST|[]"},
		"a larger one":                   {usage(250_000).add("usage", `{"input_tokens":100000}`), "0.0701|fresh|FAST|[]"},
		"the source's window":            {start().add("usage", `{"input_tokens":64000,"context_window":128000}`), "0.35|working|FAST|[]"},
		"a compaction empties it":        {usage(200_000).add("compaction", "{}"), "0.0501|fresh|FAST|[]"},
		"two hours":                      {busy(start(), 7), "0.075|fresh|FAST|[]"},
		"hours stop counting at four":    {busy(start(), 30), "0.15|fresh|FAST|[]"},
		"a gap starts them afresh":       {busy(start(), 30).wait(1790).add("message", `{"text":""}`), "0|fresh|FAST|[]"},
		"exhaustion":                     {busy(usage(200_000), 12), `0.85|exhausted|HANDOFF|["FATIGUE_HANDOFF"]`},
		"an ache":                        {start().fail(3, "pytest"), `0.0455|fresh|SLOW|["PAIN_ACHE"]`},
		"only 20 results are recent":     {start().fail(2, "pytest").read(19), "0.0193|fresh|FAST|[]"},
		"doubt":                          {signal(signal(start(), "confidence", 0.5), "ambiguity", 0.4), `0|fresh|SLOW|["LOW_CONFIDENCE"]`},
		"only the latest reading":        {signal(signal(start(), "complexity", 0.9), "complexity", 0.1), "0|fresh|FAST|[]"},
	} {
		if got := storetest.Rows(t, storetest.With(t, c.String()), "SELECT score, level, mode, reasons FROM fatigue"); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAPastAnswerUsesTheSettingsOfItsTime(t *testing.T) {
	db := storetest.With(t, `{"kind":"config","record_time":100,"body":{"key":"ans.hybridization.mode","value":"slow_bias"}}
		{"kind":"config","record_time":200,"body":{"key":"ans.pain.ache_depth","value":1}}
		{"kind":"config","record_time":250,"body":{"key":"ans.pain.ache_depth","value":"nonsense"}}
		{"kind":"config","record_time":300,"body":{"key":"ans.pain.ache_depth"}}`+start().fail(1, "pytest").String())
	storetest.Want(t, db, "SELECT unixepoch(time), severity FROM pain FOR VALID_TIME ALL", "10|clear", "20|watch", "200|ache", "300|watch")
	storetest.Want(t, db, "SELECT unixepoch(time), mode FROM fatigue FOR VALID_TIME FROM 50 TO 150", "20|FAST", "100|SLOW")
}

func TestASettingThatChangesALesserLesionIsAMoment(t *testing.T) {
	db := storetest.With(t, `{"kind":"config","record_time":200,"body":{"key":"ans.pain.ache_depth","value":1}}`+start().fail(3, "pytest").fail(1, "./a").String())
	storetest.Want(t, db, "SELECT unixepoch(time), severity FROM pain FOR VALID_TIME FROM 90 TO 300", "80|ache", "200|ache")
	storetest.Want(t, db, "SELECT unixepoch(time), until FROM lesions FOR VALID_TIME ALL WHERE action = './a'", "80|NULL")
}

func TestLesionsOverAPeriodSayHowTheyEnded(t *testing.T) {
	db := storetest.With(t, start().fail(2, "pytest").fail(1, "./a").pass("pytest").read(11).String())
	storetest.Want(t, db, "SELECT action, depth, unixepoch(time), unixepoch(until), closed, proof FROM lesions FOR VALID_TIME ALL ORDER BY time",
		"pytest|1|20|40|NULL|NULL", "pytest|2|40|80|passed|8", "./a|1|60|300|faded|NULL")
	storetest.Want(t, db, "SELECT action, evidence, until FROM lesions FOR VALID_TIME AS OF 50", "pytest|[2,4]|NULL")
}

func TestEventsWithNoSessionCountInEach(t *testing.T) {
	db := storetest.With(t, `{"kind":"signal","agent":"finch","valid_from":5,"body":{"name":"gpu","level":"warn"}}
		{"kind":"signal","agent":"finch","valid_from":99,"body":{"name":"gpu","level":"critical"}}
		{"kind":"fact","agent":"wren","body":{"predicate":"p","value":1}}
		{"kind":"message","agent":"wren","session":"s","valid_from":1,"body":{"text":""}}`+start().read(1).String())
	storetest.Want(t, db, "SELECT agent, session, unixepoch(time), severity FROM pain FOR VALID_TIME ALL ORDER BY agent, time",
		"finch||5|watch", "finch|s|10|watch", "finch|s|99|block", "wren|s|1|clear")
	storetest.Want(t, db, "SELECT session, severity FROM pain WHERE agent = 'finch'", "s|block")
}

func (s *session) say(text string) *session { return s.add("message", `{"text":%q}`, text) }

// delegate adds a subagent's run of a command.
func (s *session) delegate(outcome string) *session {
	const command = "pytest"
	sub := &session{second: s.second}
	s.WriteString(strings.ReplaceAll(sub.run(1, command, outcome, "").String(), `"session":"s"`, `"session":"s/sub"`))
	return s.wait(20)
}

func TestClaims(t *testing.T) {
	const tests = "All tests pass."
	for name, c := range map[string]struct {
		*session
		want string
	}{
		"no check":                        {start().pass("ls").say(tests), "unsupported [] FAST"},
		"a pass":                          {start().fail(1, "pytest").pass("pytest").say(tests), "supported [3,4] FAST"},
		"a failure":                       {start().pass("pytest").fail(1, "pytest").say(tests), "contradicted [3,4] SLOW"},
		"a later pass lifts the pressure": {start().fail(1, "pytest").say(tests).pass("tsc"), "contradicted [1,2] FAST"},
		"an edit since":                   {start().pass("pytest").edit().say(tests), "stale [1,2,3] FAST"},
		"prose is no source":              {start().pass("pytest").call(1, "Write", `{"file_path":"README.md"}`, "ok", "").say(tests), "supported [1,2] FAST"},
		"nor is a failed edit":            {start().pass("pytest").call(1, "Edit", `{"file_path":"a.py"}`, "failed", "").say(tests), "supported [1,2] FAST"},
		"a refused run didn't happen":     {start().pass("pytest").run(1, "pytest", "rejected", "").say(tests), "supported [1,2] FAST"},
		"an interrupted one":              {start().fail(1, "pytest").run(1, "pytest", "interrupted", "").say(tests), "unknown [3,4] FAST"},
		"one that is still running":       {start().fail(1, "pytest").add("tool.call", `{"call_id":"r","tool":"Bash","input":{"command":"pytest"}}`).say(tests).add("tool.result", `{"call_id":"r","outcome":"failed"}`), "unknown [3] FAST"},
		"a failed lint is another sort":   {start().pass("pytest").fail(1, "ruff check").say(tests), "supported [1,2] FAST"},
		"a passed lint is too":            {start().pass("ruff check").say(tests), "unsupported [] FAST"},
		"the worst of two sorts":          {start().pass("pytest").fail(1, "ruff check").say("Tests and lint pass."), "contradicted [3,4,1,2] SLOW"},
		"a push failed, not the tests":    {start().run(1, "pytest && git push", "failed", "5 passed in 1s\nrejected").say(tests), "supported [1,2] FAST"},
		"either check may have failed":    {start().fail(1, "tsc && jest").say(tests), "unknown [1,2] FAST"},
		"compiled tests show a build":     {start().fail(1, "go build ./...").pass("go test ./...").say("The build passes."), "supported [3,4] FAST"},
		"failed ones don't break it":      {start().pass("cargo build").fail(1, "cargo test").say("The build passes."), "supported [1,2] FAST"},
		"a script may have run the lint":  {start().pass("./verify.sh").say("Lint passes."), "unknown [1] FAST"},
		"so may a test target":            {start().pass("npm test").say("Lint passes."), "unknown [1] FAST"},
		"a claim about other tests":       {start().pass("pytest auth").fail(1, "pytest cart").say("The auth tests pass."), "supported [1,2] FAST"},
		"Java":                            {start().run(1, "./mvnw test", "failed", "Tests run: 3, Failures: 1, Errors: 0, Skipped: 0").say(tests), "contradicted [1,2] SLOW"},
		"a subagent's pass":               {start().fail(1, "pytest").delegate("ok").say(tests), "supported [3,4] FAST"},
		"a subagent's tree may differ":    {start().delegate("failed").say(tests), "unknown [1,2] FAST"},
		"so its failure undoes no pass":   {start().pass("pytest").delegate("failed").say(tests), "supported [1,2] FAST"},
		"a subagent that came later":      {start().say(tests).delegate("ok"), "unsupported [] FAST"},
	} {
		db := storetest.With(t, c.String())
		for _, condition := range []string{"true", "time >= (SELECT max(time) FROM messages)"} {
			got := storetest.Rows(t, db, "SELECT verdict || ' ' || evidence || ' ' || (SELECT mode FROM fatigue WHERE session = 's') FROM claims WHERE "+condition)
			if got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}
