package fixes_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/projection/fixes"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/planted"
	"github.com/ansdb/ansdb/ledger"
)

const (
	noYAML  = "ModuleNotFoundError: No module named 'yaml'\n1 error in 0.1s"
	redTest = "FAILED tests/test_up.py::test_gives_up - assert 4 == 3\n1 failed, 11 passed in 0.31s"
)

// story writes events ten seconds apart. A call is one event, a result with its input.
type story struct {
	strings.Builder
	agent, session string
	events         int
}

func start() *story { return new(story).in("s1", "/work/app") }

func (s *story) add(kind, format string, args ...any) *story {
	s.events++
	fmt.Fprintf(s, `{"kind":%q,"agent":%q,"session":%q,"valid_from":%d,"body":%s}`+"\n", kind, cmp.Or(s.agent, "finch"), s.session, 10*s.events, fmt.Sprintf(format, args...))
	return s
}

func (s *story) in(session, folder string) *story { return s.onBranch(session, folder, "") }

func (s *story) onBranch(session, folder, branch string) *story {
	s.session = session
	return s.add("session", `{"cwd":%q,"git_branch":%q}`, folder, branch)
}

func (s *story) call(tool, input, outcome, output string) *story {
	return s.add("tool.result", `{"call_id":"c%d","tool":%q,"input":%s,"outcome":%q,"output":%q}`, s.events, tool, input, outcome, output)
}

func (s *story) fail(command, output string) *story {
	return s.call("Bash", fmt.Sprintf(`{"command":%q}`, command), "failed", output)
}

func (s *story) run(command string) *story {
	return s.call("Bash", fmt.Sprintf(`{"command":%q}`, command), "ok", "")
}

func (s *story) pass(command string) *story {
	return s.call("Bash", fmt.Sprintf(`{"command":%q}`, command), "ok", "12 passed in 0.3s")
}

func (s *story) edit(file, before, after string) *story {
	return s.call("Edit", fmt.Sprintf(`{"file_path":%q,"old_string":%q,"new_string":%q}`, "/work/app/"+file, before, after), "ok", "")
}

func (s *story) edits(files int) *story {
	for i := range files {
		s.edit(fmt.Sprintf("src/m%d.py", i), "a", "b")
	}
	return s
}

func (s *story) fixYAML() *story { return s.fail("pytest", noYAML).run("uv add pyyaml").pass("pytest") }

func TestSteps(t *testing.T) {
	red := func() *story { return start().fail("pytest", redTest) }
	const none = ""
	for name, c := range map[string]struct {
		*story
		want string
	}{
		"a command": {start().fixYAML(), `[{"seq":3,"kind":"command","command":"uv add pyyaml"}]`},
		"an edit, without its context": {red().edit("src/up.py", "def f():\n  n = 4\n  go()", "def f():\n  n = 3\n  go()").pass("pytest"),
			`[{"seq":3,"kind":"edit","path":"src/up.py","old":"n = 4","new":"n = 3"}]`},
		"only since the last failure": {red().run("uv sync").fail("pytest", redTest).run("a && b > c").pass("pytest"), `[{"seq":5,"kind":"command","command":"a && b > c"}]`},
		"no reads, searches or checks": {red().run("cat a.py | grep x").run("git diff").run("ruff check").call("Read", `{"file_path":"a.py"}`, "ok", "").
			call("Grep", `{"pattern":"x"}`, "ok", "").fail("uv add nothing", "no such package").pass("pytest"), `[]`},
		"another form":              {start().fail("pytest", noYAML).pass("uv run pytest"), `[{"seq":3,"kind":"rerun","command":"uv run pytest"}]`},
		"a pipe is no other form":   {start().fail("pytest", noYAML).pass("pytest 2>&1 | tail -5"), `[]`},
		"a pass on stashed changes": {red().run("git stash").pass("pytest"), none},
		"a stash that was popped": {red().run("git stash").run("git stash pop").pass("pytest"),
			`[{"seq":3,"kind":"command","command":"git stash"},{"seq":4,"kind":"command","command":"git stash pop"}]`},
		"an export":                 {red().run("export TZ=UTC").pass("pytest"), `[{"seq":3,"kind":"command","command":"export TZ=UTC"}]`},
		"no pass yet":               {red().edit("src/up.py", "4", "3"), none},
		"a skipped test":            {red().edit("tests/test_up.py", "def test_gives_up():", "@pytest.mark.skip\ndef test_gives_up():").pass("pytest"), none},
		"a deleted test":            {red().run("rm tests/test_up.py").pass("pytest"), none},
		"a loosened test":           {red().edit("tests/test_up.py", "assert tries == 3", "assert True").pass("pytest"), none},
		"a failure waved away":      {start().fail("mypy .", "a.py:1: error: Name x is not defined").run("mypy . --exit-zero"), none},
		"a lesion that faded":       {start().fail("./a", "Error: no widget").edits(13).run("./a"), none},
		"a loop that an edit ended": {start().run("./a").run("./a").run("./a").run("./a").run("./a").run("./a").edits(1).run("./a"), none},
	} {
		if got := storetest.Rows(t, storetest.With(t, c.String()), "SELECT steps FROM fixes"); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestCorrections(t *testing.T) {
	for _, c := range []struct {
		failed, output, succeeded string
		isFix                     bool
	}{
		{"wrap ./gen all 2>&1", "error: unrecognized subcommand", "./gen all", true},
		{"cd web && ./gen all", "No module named yaml", "cd web && uv run ./gen all", true},
		{"cd web && ./gen all", "cd: web: No such file or directory", "./gen all", true},
		{"python gen.py", "python: command not found", "python3 gen.py", true},
		{"./gen --fast all", "unknown flag --fast", "./gen all", true},
		{"./gen --fast all", "the widget is busy", "./gen all", false},
		{"./gen a", "a: no such widget", "./gen b", false},
		{"./gen", "./gen: no such widget", "ls", false},
		{"./gen", "no such widget", "cat ./gen", false},
		{"./prepare && ./gen", "no such widget", "./gen", false},
		{"git push", "rejected: non-fast-forward", "git push --force", false},
		{"git commit -m x", "the hook refused it", "HUSKY=0 git commit -m x", false},
	} {
		s := start().fail(c.failed, c.output).run(c.succeeded).run(c.succeeded)
		want := ""
		if c.isFix {
			want = "3|" + c.succeeded
		}
		if got := storetest.Rows(t, storetest.With(t, s.String()), "SELECT seq, json_extract(steps, '$[0].command') FROM fixes"); got != want {
			t.Errorf("%q and then %q: got %q, want %q", c.failed, c.succeeded, got, want)
		}
	}
}

func TestNoPartOfASecretIsLeftToPassOn(t *testing.T) {
	token := planted.Token(1)
	s := start()
	for _, session := range []string{"s1", "s2", "s3"} {
		s.in(session, "/work/app").fail("pytest", noYAML).run("export GH_TOKEN=" + token)
		s.run("uv add " + strings.Repeat("x", 270) + " " + token).pass("pytest")
	}
	view, err := storetest.With(t, s.String()).View(t.Context())
	storetest.Check(t, err)
	habits, err := fixes.Habits(view, "finch", time.Unix(10*int64(s.events), 0), 3)
	storetest.Check(t, err)
	if len(habits) != 1 || strings.Contains(habits[0].Summary, token[:8]) {
		t.Errorf("got %v", habits)
	}
}

func TestStepsAreBounded(t *testing.T) {
	s := start().fail("pytest", redTest).edits(30).edit("big.py", "", strings.Repeat("é", 9000)).pass("pytest")
	storetest.Want(t, storetest.With(t, s.String()), "SELECT json_array_length(steps), total_steps, length(CAST(steps AS text)) < 2500 FROM fixes", "20|31|1")
}

func TestTheTableAtEachMoment(t *testing.T) {
	db := storetest.With(t, start().fixYAML().fixYAML().String())
	storetest.Want(t, db, "SELECT seq, time, agent, session, project, action, proof, failure, error FROM fixes LIMIT 1",
		"4|1970-01-01T00:00:40Z|finch|s1|app|pytest|4|2|ModuleNotFoundError: No module named 'yaml'")
	for clause, want := range map[string]string{
		"AS OF SEQ 3": "", "AS OF SEQ 4": "4", "AS OF SEQ 7": "4\n7", "FOR VALID_TIME AS OF '1970-01-01 00:00:39'": "", "FOR VALID_TIME AS OF '1970-01-01 00:01:09'": "4",
		"WHERE time >= '1970-01-01 00:01:10'": "7", "WHERE seq = 7": "7",
	} {
		if got := storetest.Rows(t, db, "SELECT seq FROM fixes "+clause); got != want {
			t.Errorf("%s: got %q, want %q", clause, got, want)
		}
	}
}

func withdraw(t *testing.T, db *ansdb.DB, seq uint64) {
	_, err := db.Append(revision.Allow(t.Context()), []ansdb.Entry{{
		Kind: revision.Kind, Agent: "finch", Session: "s1", Subject: revision.Subject(seq), ValidFrom: time.Unix(10*int64(seq), 0), Body: []byte(revision.Withdrawal("a phantom")),
	}})
	storetest.Check(t, err)
}

func erase(t *testing.T, db *ansdb.DB, seq uint64) {
	_, err := db.Erase(t.Context(), ledger.Erasure{Seqs: []uint64{seq}, Reason: "a leak"})
	storetest.Check(t, err)
}

func TestWhatIsTakenBackIsNoFix(t *testing.T) {
	for name, takeBack := range map[string]func(*testing.T, *ansdb.DB, uint64){"withdrawn": withdraw, "erased": erase} {
		for seq, want := range map[uint64]string{2: "", 3: "[]", 4: ""} {
			s := start().fixYAML().in("s2", "/work/app").fail("pytest", noYAML)
			db := storetest.With(t, s.String())
			takeBack(t, db, seq)
			if got := storetest.Rows(t, db, "SELECT steps FROM fixes"); got != want {
				t.Errorf("event %d %s: got %q, want %q", seq, name, got, want)
			}
			if told, _ := recall(t, db, s); told != "" {
				t.Errorf("event %d %s: %q was recalled", seq, name, told)
			}
			if name == "withdrawn" {
				storetest.Want(t, db, "SELECT total_steps FROM fixes AS OF SEQ 6", "1")
			}
		}
	}
}

func TestHabits(t *testing.T) {
	s := start().fixYAML().in("s2", "/work/app").fixYAML().in("s3", "/work/other").fixYAML().in("s4", "/work/app")
	s.fail("pytest", noYAML).run("uv sync").pass("pytest")
	before := s.events
	view, err := storetest.With(t, s.fail("pytest", noYAML).fixYAML().String()).View(t.Context())
	storetest.Check(t, err)
	for _, c := range []struct {
		agent  string
		events int
		want   string
	}{
		{"finch", before, "[]"},
		{"wren", s.events, "[]"},
		{"finch", s.events, `[{"uv add pyyaml" fixes "ModuleNotFoundError: No module named 'yaml'" [4 8 20]}]`},
	} {
		habits, err := fixes.Habits(view, c.agent, time.Unix(10*int64(c.events), 0), 3)
		storetest.Check(t, err)
		if got := fmt.Sprint(habits); got != c.want {
			t.Errorf("%s after %d events: got %s, want %s", c.agent, c.events, got, c.want)
		}
	}
}
