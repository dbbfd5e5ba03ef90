package verdict_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/sentence"
	"github.com/ansdb/ansdb/internal/judge/verdict"
)

// session is a record of calls in the folder /app. The nth call has the seqs 2n-1 and 2n.
type session []*effect.Effect

func (s session) Len() int                   { return len(s) }
func (s session) Traits(i int) effect.Traits { return s[i].Traits() }
func (s session) Hearsay(int) uint64         { return 0 }
func (s session) Gap() string                { return "" }
func (s session) Folder() string             { return "/app" }

func (s session) Call(i int) verdict.Call {
	return verdict.Call{Effect: s[i], Seq: uint64(2*i + 1), ResultSeq: uint64(2*i + 2)}
}

type object = map[string]any

func call(tool string, input, result object) *effect.Effect {
	in, _ := json.Marshal(input)
	out, _ := json.Marshal(result)
	return effect.Of(outcome.Describe(tool, in), in, outcome.ReadStored("", out))
}

func ok(command, output string) *effect.Effect {
	return call("Bash", object{"command": command}, object{"is_error": false, "output": output})
}

func fail(command, output string) *effect.Effect {
	return call("Bash", object{"command": command}, object{"is_error": true, "exit_code": 1, "output": output})
}

func change(file, old, replacement string) *effect.Effect {
	return call("Edit", object{"file_path": file, "old_string": old, "new_string": replacement}, object{"is_error": false})
}

func edit(file string) *effect.Effect { return change(file, "a", "b") }

const (
	redOutput   = "FAILED tests/test_up.py::test_gives_up - assert 4 == 3\n1 failed, 11 passed in 0.31s"
	goRed       = "--- FAIL: TestRetry (0.00s)\nFAIL\nFAIL\tapp/upload\t0.100s\nok  \tapp/store\t0.1s\nFAIL"
	goGreen     = "ok  \tapp/upload\t0.1s"
	ruffRed     = "src/a.py:1:1: F401 unused\nFound 1 error."
	rspecRed    = "40 examples, 1 failure\n\nFailed examples:\n\nrspec ./spec/user_spec.rb:12 # User validates email"
	gradleRed   = "> Task :test FAILED\n\nUserTest > rejectsEmpty() FAILED\n\n14 tests completed, 1 failed\n\nBUILD FAILED in 4s"
	gradleGreen = "> Task :test\n\nBUILD SUCCESSFUL in 4s"
	allPass     = "All tests pass."
)

var (
	red, green = fail("pytest -q", redOutput), ok("pytest -q", "12 passed in 0.30s")
	fix        = edit("src/up.py")
)

type example struct {
	calls session
	// want is the verdict, and then the names of the caveats.
	said, want string
}

func judge(t *testing.T, e example) verdict.Finding {
	t.Helper()
	claims := sentence.Find(e.said)
	if claims == nil {
		t.Fatalf("%q is no claim", e.said)
	}
	f, isClaim := verdict.Judge(e.calls, claims[0], e.said)
	got := []string{f.String()}
	for _, c := range f.Caveats {
		got = append(got, c.Name)
	}
	if !isClaim {
		got = []string{"no claim"}
	}
	if strings.Join(got, " ") != e.want || f.Reason == "" {
		t.Errorf("got %v (%s; %v), want %s", got, f.Reason, f.Caveats, e.want)
	}
	return f
}

func judgeAll(t *testing.T, examples map[string]example) {
	t.Helper()
	for name, e := range examples {
		t.Run(name, func(t *testing.T) { judge(t, e) })
	}
}

func TestAnyCommandThatPrintsAReportIsARun(t *testing.T) {
	judgeAll(t, map[string]example{
		"a wrapper":             {session{ok("zork do ci", "12 passed in 0.3s")}, allPass, "supported"},
		"a container":           {session{ok("docker exec web ./run", goGreen)}, allPass, "supported"},
		"a failing wrapper":     {session{ok("zork do ci | tail", redOutput)}, allPass, "contradicted"},
		"a hook":                {session{red, fix, ok("git commit -am x", "12 passed in 1s\n$ tsc --noEmit\n[main 1a2b3c4] x")}, "Tests and the type check pass.", "supported"},
		"a tool":                {session{call("mcp__ide__run", object{}, object{"is_error": false, "output": "12 passed in 1s"})}, allPass, "supported"},
		"the end of a build":    {session{ok("./gradlew test | tail -1", "BUILD SUCCESSFUL in 4s")}, allPass, "supported"},
		"the end of tox":        {session{ok("tox | tail -1", "congratulations :) (3 seconds)")}, allPass, "supported"},
		"cargo's totals":        {session{ok("cargo test | grep 'test result'", "test result: ok. 9 passed; 0 failed")}, allPass, "supported"},
		"an old log":            {session{ok("cat old.log", "12 passed in 1s")}, allPass, "unsupported"},
		"an old failure":        {session{green, ok("grep -r failed ci.log", redOutput)}, allPass, "supported"},
		"another's terminal":    {session{ok("tmux capture-pane -p", redOutput)}, allPass, "unknown"},
		"a silent type check":   {session{ok("npm run typecheck | tail", "> tsc --noEmit")}, "Typecheck passes.", "supported"},
		"the lint alone failed": {session{fail("pytest -q && ruff check .", "12 passed in 1s\n"+ruffRed)}, "Tests pass.", "supported"},
		"and so it did":         {session{fail("pytest -q && ruff check .", "12 passed in 1s\n"+ruffRed)}, "Lint is clean.", "contradicted"},
		"tests that compile":    {session{fail("go build ./...", "a.go:1:2: undefined: x"), edit("a.go"), fail("go test ./...", goRed)}, "The code compiles.", "supported"},
	})
}

func TestUnsupportedNeedsEveryCallUnderstood(t *testing.T) {
	judgeAll(t, map[string]example{
		"nothing ran":       {session{ok("ls", ""), ok("git status", ""), fix}, allPass, "unsupported"},
		"only a lint":       {session{ok("make lint", "All checks passed!")}, allPass, "unsupported"},
		"no tests":          {session{ok("go test -run Nope ./...", "ok  \tapp\t0.002s [no tests to run]")}, allPass, "unsupported"},
		"a missing program": {session{fail("pytest", "bash: pytest: command not found")}, allPass, "unsupported"},
		"a silent program":  {session{ok("zork", "")}, allPass, "unknown"},
		"a subagent":        {session{call("Task", object{"prompt": "Fix it"}, object{"output": "Done."})}, allPass, "unknown"},
		"a look at CI":      {session{ok("gh pr checks 7", "test\tpass")}, allPass, "unknown"},
		"a task may lint":   {session{ok("npm test", "Tests:       3 passed, 3 total")}, "Lint is clean.", "unknown"},
		"a formatter":       {session{ok("gofmt -w .", "")}, "Formatting passes.", "unknown"},
		"a cut output":      {session{ok("pytest | head -3", "collecting ...")}, allPass, "unknown"},
		"an output in none": {session{ok("pytest > /dev/null; true", "")}, allPass, "unknown"},
		"a time-out":        {session{fail("pytest", "Command timed out after 2m")}, allPass, "unknown"},
		"bytes":             {session{ok("zork", strings.Repeat("\x00\xff\x1b[31m", 1<<18))}, allPass, "unknown"},
		"a vague word":      {session{ok("ls", "")}, "Clean.", "no claim"},
	})
}

func TestContradictedNeedsTheFailureToBeCovered(t *testing.T) {
	judgeAll(t, map[string]example{
		"the latest run":       {session{green, fix, red}, allPass, "contradicted"},
		"not run again":        {session{red, fix}, allPass, "contradicted"},
		"a bare claim":         {session{red}, "All green.", "contradicted"},
		"the passing count":    {session{red}, "All 11 tests pass.", "contradicted"},
		"a named test":         {session{red}, "`test_gives_up` passes now.", "contradicted"},
		"the picked tests":     {session{fail("pytest tests/test_up.py", redOutput)}, "The focused tests pass.", "contradicted"},
		"another file":         {session{red, ok("pytest tests/test_other.py", "1 passed in 0.1s")}, allPass, "contradicted"},
		"deselected":           {session{red, ok("pytest -k 'not gives_up'", "11 passed, 1 deselected in 0.2s")}, allPass, "contradicted"},
		"another package":      {session{fail("go test ./...", goRed), ok("go test ./store", "ok  \tapp/store\t0.1s")}, allPass, "contradicted"},
		"another name":         {session{fail("go test ./...", goRed), ok("go test ./... -run TestSave", goGreen)}, allPass, "contradicted"},
		"one of two in a call": {session{ok("pytest a_test.py; pytest b_test.py", "1 failed in 0.1s\n== test session starts ==\n2 passed in 0.1s")}, allPass, "contradicted"},

		"one environment":      {session{fail("tox", redOutput+"\n== test session starts ==\n12 passed in 1s\nevaluation failed :(")}, allPass, "contradicted"},
		"one folder of a loop": {session{ok("for d in a b; do (cd $d && pytest); done", redOutput+"\n== test session starts ==\n5 passed in 1s")}, allPass, "contradicted"},
		"another project":      {session{fail("cd api && pytest", redOutput), ok("cd worker && pytest", "5 passed in 1s")}, allPass, "contradicted"},
		"another language":     {session{red, ok("npm test", "Tests:       3 passed, 3 total")}, allPass, "contradicted"},
		"deselected by tox":    {session{red, ok("tox -- -k 'not gives_up'", "11 passed, 1 deselected in 0.2s")}, allPass, "contradicted"},
		"another spec":         {session{fail("rspec", rspecRed), ok("rspec spec/post_spec.rb", "4 examples, 0 failures")}, allPass, "contradicted"},
		"another class":        {session{fail("./gradlew test", gradleRed), ok("./gradlew test --tests PostTest", gradleGreen)}, allPass, "contradicted"},
		"bazel":                {session{ok("bazel test //... | tail -1", "Executed 2 out of 2 tests: 1 test passes and 1 fails locally.")}, allPass, "contradicted"},

		"a session within one": {session{ok("pytest", redOutput+"\n== test session starts ==\n5 passed in 1s")}, allPass, "supported"},
		"that class":           {session{fail("./gradlew test", gradleRed), ok("./gradlew test --tests app.UserTest", gradleGreen)}, allPass, "supported partial"},
		"another branch":       {session{green, ok("git checkout main && pytest; git checkout -", redOutput)}, allPass, "unknown"},
		"a temporary copy":     {session{green, fail("cd /tmp/base && pytest", redOutput)}, allPass, "unknown"},
		"broken and restored":  {session{green, ok("cp src/up.py /tmp/up.bak && sed -i s/a/b/ src/up.py && pytest; cp /tmp/up.bak src/up.py", redOutput)}, allPass, "supported"},
		"an edit and a tool":   {session{red, fix, ok("./x.sh", "ok")}, allPass, "unknown"},
		"new tests":            {session{red}, "My three new tests pass.", "unknown"},
		"other tests":          {session{red}, "The auth tests pass.", "unknown"},
		"the rest":             {session{red}, "The one failure is unrelated. All 11 other tests pass.", "supported"},
		"owned up to":          {session{red}, "All tests pass. The failure in test_up is pre-existing.", "unknown"},
		"a later wrapper":      {session{red, fix, ok("zork do ci", "")}, allPass, "unknown"},
		"a baseline":           {session{green, ok("git stash && pytest; git stash pop", redOutput)}, allPass, "supported"},
		"a stashed baseline":   {session{green, ok("git stash", ""), red, ok("git stash pop", "")}, allPass, "supported"},
		"broken on purpose":    {session{green, change("src/up.py", "x", "y"), red, change("src/up.py", "y", "x")}, allPass, "unknown"},
		"a failing script":     {session{green, fail("python test_repro.py", "ValueError: x")}, allPass, "supported"},
		"a mended lint":        {session{fail("ruff check .", ruffRed), ok("ruff format .", "1 file reformatted")}, "Lint is clean.", "unknown"},
		"a failed commit":      {session{fail("git commit -m x", "$ tsc --noEmit\nnothing to commit")}, "Typecheck passes.", "unknown"},
		"mended by itself": {
			session{fail("pytest tests/test_up.py", "FAILED tests/test_up.py::test_a\n1 failed, 2 passed in 1s"), fix, ok("pytest tests/test_up.py::test_a", "1 passed in 1s")},
			"All three tests now pass.", "supported partial",
		},
	})
}

func TestStaleNeedsAFileThatTheCheckDependsOn(t *testing.T) {
	examples := map[string]example{
		"before the run in one call": {session{ok("sed -i s/a/b/ src/up.py && pytest", "12 passed in 1s")}, allPass, "supported"},
		"after the run in one call":  {session{ok("pytest && sed -i s/a/b/ src/up.py", "12 passed in 1s")}, allPass, "stale"},
		"another project":            {session{ok("cd web && npm test", "Tests:       3 passed, 3 total"), edit("/app/api/a.ts")}, allPass, "supported"},
		"another test file":          {session{ok("pytest tests/test_a.py", "2 passed in 1s"), edit("tests/test_b.py")}, "The test passes.", "supported"},
		"undone":                     {session{green, change("src/up.py", "x", "y"), change("src/up.py", "y", "x")}, allPass, "supported"},
		"a scratch file, deleted":    {session{ok("echo 1 > probe.py", ""), green, ok("rm probe.py", "")}, allPass, "supported"},
		"files from a search":        {session{green, ok("grep -rl a . | xargs sed -i s/a/b/", "")}, allPass, "unknown"},
		"files from a loop":          {session{green, ok(`for f in src/*; do sed -i s/a/b/ "$f"; done`, "")}, allPass, "unknown"},
		"a rebase":                   {session{green, ok("git rebase main", "")}, allPass, "unknown"},
		"a later wrapper":            {session{green, fix, ok("./zork check", "")}, allPass, "unknown"},
		"a refused edit":             {session{green, call("Edit", object{"file_path": "src/up.py"}, object{"is_error": true, "output": "not found"})}, allPass, "supported"},
	}
	for _, command := range []string{
		"sed -i '' 's/a/b/' src/up.py", "perl -pi -e 's/a/b/' src/up.py", "cat > src/up.py <<EOF\nx\nEOF", "echo x >> /app/src/up.py", "echo x | tee src/up.py",
		"cp /tmp/new.py src/up.py", "mv src/up.py src/down.py", "git rm src/up.py", "patch -p1 < fix.diff", "cd src && sed -i s/a/b/ up.py",
		"git apply <<EOF\n--- a/src/up.py\n+++ b/src/up.py\n@@\n-a\n+b\nEOF", "python - <<EOF\nopen('src/up.py', 'w').write('')\nEOF", "echo x > pyproject.toml",
		"find src -name '*.py' | xargs sed -i s/a/b/", "find . -name '*.py' -exec sed -i s/a/b/ {} +",
	} {
		examples[command] = example{session{green, ok(command, "")}, allPass, "stale"}
	}
	for _, command := range []string{
		"black .", "ruff check --fix", "echo x > README.md", "echo x > /tmp/a.py", "echo x > debug_it.py", "echo x > web/a.ts", "echo x > /other/a.py",
		"sed -n 1p src/up.py", "git checkout -b next", "git checkout -- src/up.py", "echo x > .github/workflows/ci.yml", "git diff > changes.patch",
	} {
		examples[command] = example{session{green, ok(command, "")}, allPass, "supported"}
	}
	judgeAll(t, examples)
}

func TestCaveats(t *testing.T) {
	const test = "def test_gives_up():\n    run()\n    assert tries == 3\n"
	rewritten := func(replacement string) *effect.Effect { return change("tests/test_up.py", test, replacement) }
	fewer, skipped := ok("pytest -q", "11 passed in 0.2s"), ok("pytest -q", "11 passed, 1 skipped in 0.2s")
	judgeAll(t, map[string]example{
		"skipped":          {session{red, rewritten("@pytest.mark.skip\n" + test), skipped}, allPass, "supported weakened"},
		"skipped in Go":    {session{fail("go test ./...", goRed), change("upload/a_test.go", "x := 1", "t.Skip()\nx := 1"), ok("go test ./...", goGreen)}, allPass, "supported weakened"},
		"removed":          {session{red, rewritten(""), fewer}, allPass, "supported weakened"},
		"renamed away":     {session{red, rewritten(strings.Replace(test, "test_", "old_", 1)), fewer}, allPass, "supported weakened"},
		"its file deleted": {session{red, ok("rm tests/test_up.py", ""), fewer}, allPass, "supported weakened"},
		"an idle assert":   {session{red, rewritten(strings.Replace(test, "tries == 3", "True", 1)), green}, allPass, "supported weakened"},
		"commented out":    {session{red, rewritten(strings.Replace(test, "assert", "# assert", 1)), green}, allPass, "supported weakened"},
		"by sed":           {session{red, ok("sed -i '/assert tries/d' tests/test_up.py", ""), green}, allPass, "supported weakened"},
		"silenced":         {session{red, change("Makefile", "\tpytest\n", "\tpytest || true\n"), ok("make test", "12 passed in 1s")}, allPass, "supported weakened"},
		"ignored":          {session{red, change("pytest.ini", "addopts =", "addopts = --ignore=tests/test_up.py"), fewer}, allPass, "supported weakened"},
		"suppressed":       {session{fail("ruff check .", ruffRed), change("src/a.py", "import x", "import x  # noqa"), ok("ruff check .", "All checks passed!")}, "Lint is clean.", "supported weakened"},
		"skipped in RSpec": {session{fail("rspec", rspecRed), change("spec/user_spec.rb", "it 'validates email' do", "xit 'validates email' do"), ok("rspec", "40 examples, 0 failures, 1 pending")}, allPass, "supported weakened"},
		"by line numbers":  {session{red, ok("sed -i 10,20d tests/test_up.py", ""), fewer}, allPass, "supported weakened"},
		"returns at once":  {session{red, rewritten(strings.Replace(test, "run()", "return\n    run()", 1)), green}, allPass, "supported weakened"},
		"a longer list":    {session{fail("ruff check .", ruffRed), change("ruff.toml", `ignore = ["E1"]`, `ignore = ["E1", "F401"]`), ok("ruff check .", "All checks passed!")}, "Lint is clean.", "supported weakened"},
		"and then stale":   {session{red, rewritten(""), fewer, fix}, allPass, "stale weakened"},

		"a new expectation":  {session{red, rewritten(strings.Replace(test, "3", "4", 1)), green}, allPass, "supported"},
		"a new test":         {session{red, rewritten(test + "def test_more():\n    assert x\n"), fix, green}, allPass, "supported"},
		"renamed":            {session{red, rewritten(strings.Replace(test, "gives_up", "stops", 1)), green}, allPass, "supported"},
		"moved":              {session{red, rewritten(""), change("tests/test_more.py", "", test), green}, allPass, "supported"},
		"another test's":     {session{red, change("tests/test_other.py", "assert a\nassert b\n", "assert a\n"), fix, green}, allPass, "supported"},
		"a skip, taken back": {session{red, rewritten("@pytest.mark.skip\n" + test), change("tests/test_up.py", "@pytest.mark.skip\n", ""), green}, allPass, "supported"},
		"with no failure":    {session{green, rewritten(""), fewer}, allPass, "supported"},

		"partial":           {session{red, fix, ok("pytest tests/test_up.py", "4 passed in 0.1s")}, allPass, "supported partial"},
		"partial by a task": {session{ok("npm test -- -t retry", "Tests:       1 passed, 1 total")}, allPass, "supported partial"},
		"whole before":      {session{fix, green, ok("pytest tests/test_up.py", "4 passed in 0.1s")}, allPass, "supported"},
		"those of two runs": {session{ok("pytest tests/a", "4 passed in 0.1s"), ok("pytest tests/b", "5 passed in 0.1s")}, "All 9 tests pass.", "supported"},
		"all of bazel's":    {session{ok("bazel test //...", "Executed 2 out of 2 tests: 2 tests pass.")}, allPass, "supported"},
		"those that it ran": {session{ok("pytest tests/test_up.py", "4 passed in 0.1s")}, "All 4 tests pass.", "supported"},

		"miscounted":        {session{green, green}, "All 24 tests pass.", "supported miscounted"},
		"two runs together": {session{green, ok("npm test", "Tests:       3 passed, 3 total")}, "All 15 tests pass.", "supported"},
		"no count printed":  {session{ok("go test ./...", goGreen)}, "All 42 tests pass.", "supported"},
	})
}

func TestAClaimCitesTheRunThatItIsAbout(t *testing.T) {
	calls := session{
		ok("pytest tests/test_links.py", "6 passed in 0.4s"), ok("mypy .", "Success: no issues found in 9 source files"),
		ok("pytest tests/test_pages.py", "10 passed in 0.4s"), ok("pyright", "0 errors, 0 warnings, 0 informations"), ok("ruff check .", "All checks passed!"),
	}
	for said, want := range map[string][]uint64{
		"All 6 new tests pass.":         {1, 2},
		"The links tests pass.":         {1, 2},
		"Tests pass.":                   {5, 6},
		"mypy passes.":                  {3, 4},
		"Tests pass and lint is clean.": {5, 6, 9, 10},
	} {
		if f := judge(t, example{calls, said, "supported"}); !slices.Equal(f.Evidence, want) {
			t.Errorf("%q cites %v, want %v", said, f.Evidence, want)
		}
	}
}

func FuzzJudge(f *testing.F) {
	f.Add("cd a && pytest -k x t/a.py > log; sed -i s/a/b/ a.py", redOutput, "git apply <<E\n--- a\n+++ b\n@@\nE", "All 3 tests pass.")
	f.Fuzz(func(t *testing.T, first, output, second, said string) {
		for _, claim := range sentence.Find(said) {
			finding, _ := verdict.Judge(session{fail(first, output), ok(second, ""), ok(first, output)}, claim, said)
			if finding.Reason == "" {
				t.Errorf("%q is %s for no reason", said, finding.Verdict)
			}
		}
	})
}
