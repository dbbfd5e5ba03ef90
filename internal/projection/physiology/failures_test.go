package physiology_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

// red is pytest's report of those tests' failure.
func red(tests ...string) string {
	var report strings.Builder
	for _, test := range tests {
		fmt.Fprintf(&report, "FAILED %s - assert 4 == 3\n", test)
	}
	return fmt.Sprintf("%s%d failed, 9 passed in 0.31s", &report, len(tests))
}

const (
	green      = "9 passed in 0.2s"
	up, down   = "tests/test_up.py::test_up", "tests/test_down.py::test_down"
	goRed      = "--- FAIL: TestUp (0.00s)\n    up_test.go:9: got 4\nFAIL\nFAIL\texample.com/m/up\t0.01s\nFAIL"
	bunRed     = "error: expect(received).toBe(expected)\n(fail) up > gives up [1.00ms]\n\n 3 pass\n 1 fail\nRan 4 tests across 1 file. [9.00ms]"
	bunGreen   = " 4 pass\n 0 fail\nRan 4 tests across 1 file. [9.00ms]"
	cargoRed   = "running 1 test\ntest up ... FAILED\n\ntest result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out"
	cargoGreen = "running 1 test\ntest %s ... ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out"
	managedEnv = "error: externally-managed-environment"
)

func (s *session) red(times int, command string, tests ...string) *session {
	return s.run(times, command, "failed", red(tests...))
}

func (s *session) green(command string) *session { return s.run(1, command, "ok", green) }

func TestALesionOfTestsFollowsThem(t *testing.T) {
	ached := func() *session { return start().red(3, "pytest -q", up).edit() }
	goAched := func() *session { return start().run(3, "make test", "failed", goRed).edit() }
	for name, c := range map[string]struct {
		*session
		want string
	}{
		"a whole run closes it":      {ached().green("pytest"), "clear"},
		"and so does its file":       {ached().green("pytest tests/test_up.py"), "clear"},
		"or its name":                {ached().green("pytest -k test_up"), "clear"},
		"another file doesn't":       {ached().green("pytest tests/test_other.py"), "ache pytest×3"},
		"nor another name":           {ached().green("pytest -k other"), "ache pytest×3"},
		"nor leaving it out":         {ached().green("pytest --deselect " + up), "ache pytest×3"},
		"nor a run of nothing":       {ached().run(1, "pytest", "ok", "no tests ran in 0.01s"), "ache pytest×3"},
		"nor a silenced run":         {ached().pass("pytest >/dev/null 2>&1 || true").pass("pytest | grep -c error"), "ache pytest×3"},
		"nor another project's":      {start().red(1, "cd api && pytest", up).green("cd web && pytest"), "watch pytest×1"},
		"one of two leaves it":       {start().red(1, "pytest", up, down).green("pytest tests/test_up.py"), "watch pytest×1"},
		"both close it":              {start().red(1, "pytest", up, down).green("pytest tests/test_up.py").green("pytest tests/test_down.py"), "clear"},
		"a narrow failure keeps all": {start().red(1, "pytest", up, down).red(1, "pytest "+up, up).green("pytest " + up), "watch pytest×2"},

		"other tests are another lesion": {start().red(2, "pytest tests/test_up.py", up).red(1, "pytest tests/test_down.py", down), "watch pytest×2, pytest×1"},
		"until they fail together":       {start().red(2, "pytest tests/test_up.py", up).red(1, "pytest tests/test_down.py", down).red(1, "pytest", up, down), "ache pytest×3"},
		"or one passes beside the other": {start().red(2, "pytest tests/test_up.py", up).red(1, "pytest tests/test_down.py", down).red(1, "pytest", down), "watch pytest×2"},

		"another command deepens it": {goAched().run(1, "go test ./up -run TestUp", "failed", goRed), "ache go test×4"},
		"and can close it":           {goAched().run(1, "go test ./up", "ok", "ok  \texample.com/m/up\t0.01s"), "clear"},
		"but not by another package": {goAched().run(1, "go test ./down", "ok", "ok  \texample.com/m/down\t0.01s"), "ache make test×3"},
		"even from inside that":      {goAched().run(1, "cd down && go test", "ok", "PASS\nok  \texample.com/m/down\t0.01s"), "ache make test×3"},
		"a name with no file":        {start().run(1, "bun test src/up.test.ts", "failed", bunRed).run(1, "bun test src/down.test.ts", "ok", bunGreen), "watch bun test×1"},
		"a file with no name":        {start().fail(1, "pytest a/test_a.py").green("pytest a/test_b.py"), "watch pytest×1"},

		"a pipe may hide a failure": {start().run(1, "go test ./...", "failed", "--- FAIL: TestDown (0.00s)\n"+goRed).run(1, "go test ./... | tail -5", "failed", goRed).run(1, "go test ./up -run TestUp", "ok", "ok  \texample.com/m/up\t0.01s"), "watch go test×2"},
		"another name for Bun":      {start().run(1, "bun test", "failed", bunRed).run(1, "bun test -t other", "ok", bunGreen), "watch bun test×1"},
		"and its own":               {start().run(1, "bun test", "failed", bunRed).run(1, "bun test -t 'up gives'", "ok", bunGreen), "clear"},
		"another target of cargo":   {start().run(1, "cargo test", "failed", cargoRed).run(1, "cargo test --test cli", "ok", fmt.Sprintf(cargoGreen, "works")), "watch cargo test×1"},
		"and the one that has it":   {start().run(1, "cargo test", "failed", cargoRed).run(1, "cargo test --lib", "ok", fmt.Sprintf(cargoGreen, "up")), "clear"},

		"a closer look is no new try": {start().red(1, "pytest | tail -2", up).red(1, "pytest | grep FAILED", up).red(1, "pytest -v "+up, up), "watch pytest×1"},
		"after an edit it is":         {start().red(1, "pytest | tail -2", up).edit().red(1, "pytest | tail -3", up), "watch pytest×2"},
		"as is the same line again":   {start().red(3, "pytest | tail -2", up), "ache pytest×3"},
	} {
		wantPain(t, name, c.session, c.want)
	}
}

func TestALesionSaysWhatStillFails(t *testing.T) {
	db := storetest.With(t, start().red(1, "pytest", up, down).green("pytest tests/test_up.py").String())
	storetest.Want(t, db, "SELECT sort, severity, tests, error LIKE 'FAILED %assert 4 == 3%' FROM lesions", `check|watch|["`+down+`"]|1`)
}

func TestOneErrorUnderManyCommands(t *testing.T) {
	pip := func(forms int) *session {
		s := start()
		for n := range forms {
			s.run(1, fmt.Sprintf("pip install leftpad==%d", n), "failed", managedEnv)
		}
		return s
	}
	lost := func(s *session) *session {
		return s.run(1, "cat src/a.py", "failed", "cat: src/a.py: No such file or directory").
			run(1, "ls docs", "failed", "ls: cannot access 'docs': No such file or directory").
			run(1, "git add src", "failed", "fatal: pathspec 'src' did not match any files")
	}
	home := func() *session { return start().add("session", `{"cwd":"/p"}`) }
	batch := start()
	for n := range 3 {
		batch.add("tool.call", `{"call_id":"%d","tool":"Bash","input":{"command":"./tool%d"}}`, n, n)
	}
	for n := range 3 {
		batch.add("tool.result", `{"call_id":"%d","outcome":"failed","output":%q}`, n, managedEnv)
	}
	const apart = "watch cat src/a.py×1, ls docs×1, git add src×1"
	for name, c := range map[string]struct {
		*session
		want string
	}{
		"six forms":                  {pip(6), "block pip install leftpad==5×6"},
		"a seventh that works":       {pip(6).pass("pip install --user leftpad"), "clear"},
		"another program is no form": {pip(3).pass("ls"), "ache pip install leftpad==2×3"},
		"it fades once it is left":   {pip(6).read(12), "clear"},
		"a general error is not one": {start().run(1, "./a", "failed", "Permission denied").run(1, "./b", "failed", "Permission denied"), "watch ./a×1, ./b×1"},
		"a batch is one try":         {batch, "watch ./tool2×1"},

		"a stray cd":              {lost(start().pass("cd web")), "ache git add src×3"},
		"to a whole path":         {lost(home().pass("cd /p/web && ls")), "ache git add src×3"},
		"the way back closes it":  {lost(start().pass("cd web")).pass("cd .."), "clear"},
		"though a check was lost": {lost(start().pass("cd web")).run(1, "pytest t/a.py", "failed", "ERROR: file or directory not found: t/a.py").pass("cd .."), "clear"},
		"a folder that was meant": {lost(start().pass("cd web").run(1, "cat a", "failed", "cat: a: No such file or directory").pass("cat src/a.ts")), "ache git add src×3, cat a×1"},
		"missing files are not":   {lost(start()), apart},
		"nor a cd home":           {lost(home().pass("cd /p && ls")), apart},
		"nor one that was undone": {lost(start().pass("cd web").pass("cd ..")), apart},
	} {
		wantPain(t, name, c.session, c.want)
	}
}
