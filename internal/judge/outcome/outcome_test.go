package outcome

import (
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

func shell(command string) Call { return Call{Target: command, Shell: true} }

func TestClassify(t *testing.T) {
	read := Call{Target: "app.log", File: ReadsFile}
	for _, c := range []struct {
		call   Call
		flag   Flag
		output string
		want   Outcome
	}{
		{shell("make"), FlagError, "Exit code 2\nno rule", Failed},
		{shell("./x"), FlagError, "Exit code 126\nbash: ./x: Permission denied", Failed},
		{shell("./x"), FlagError, "Exit code 1\nThe user doesn't want to exist", Failed},
		{shell("ssh h"), FlagError, "Permission denied (publickey).", Failed},
		{shell("sleep 999"), FlagError, "Command timed out after 2m 0.0s", Failed},
		{Call{}, FlagError, "<tool_use_error>String to replace not found in file.</tool_use_error>", Failed},

		{Call{}, FlagError, "The user doesn't want to proceed with this tool use.", Rejected},
		{Call{}, FlagError, "Claude requested permissions to use WebSearch, but you haven't granted it yet.", Rejected},
		{shell("rm -r a"), FlagError, "Permission to use Bash with command rm\n -r a has been denied.", Rejected},
		{shell("a"), FlagError, "This command requires approval", Rejected},
		{shell("a | b"), FlagError, "This Bash command contains multiple operations. The following part requires approval: a", Rejected},
		{shell("ls ~"), FlagError, "ls in '~' was blocked. For security, only some folders may be listed.", Rejected},
		{shell("a"), FlagError, "PreToolUse:Bash hook error: [guard.sh]: no force pushes", Rejected},
		{read, FlagOK, "The user doesn't want to proceed with this tool use.", OK},

		{shell("a"), FlagError, "[Request interrupted by user for tool use]", Interrupted},
		{shell("a"), FlagError, "Exit code 137\n[Request interrupted by user for tool use]", Interrupted},
		{shell("a"), FlagError, "Exit code 130\n^C", Interrupted},
		{read, FlagError, "<tool_use_error>Sibling tool call errored</tool_use_error>", Interrupted},

		{shell("grep -r nope ."), FlagError, "Exit code 1", OK},
		{shell("cd src && git grep nope"), FlagError, "Error", OK},
		{shell("ls; ps aux | grep -c nope"), FlagError, "Exit code 1\na.go\n0", OK},
		{shell("diff a b"), FlagError, "Exit code 1\n< error: old\n> new", OK},
		{shell("[[ -f x ]]"), FlagError, "Exit code 1", OK},
		{shell("grep -q x f && echo yes"), FlagError, "Exit code 1", OK},
		{shell("diff a b && echo same"), FlagError, "Exit code 1\n1c1", OK},
		{shell("find . | xargs grep nope"), FlagError, "Exit code 123", OK},
		{shell("pkill -f server"), FlagError, "Exit code 1", OK},
		{shell("test -f x && cat x"), FlagError, "Exit code 1", Unknown},
		{shell("test -f x && ./x"), FlagError, "Exit code 1\nno database", Failed},
		{shell("test -f x; ./x"), FlagError, "Exit code 1", Failed},
		{shell("./x && echo done"), FlagError, "Exit code 1", Failed},
		{shell("ls | xargs grep x"), FlagError, "Exit code 123\ngrep: d: Is a directory", Failed},
		{shell("grep x gone"), FlagError, "grep: gone: No such file or directory", Failed},
		{shell("grep x gone"), FlagError, "Exit code 2\ngrep: gone: No such file or directory", Failed},
		{shell("cd gone && grep x y"), FlagError, "Exit code 1\nbash: cd: gone: No such file or directory", Failed},
		{shell("pytest && grep x y"), FlagError, "Exit code 1\n== 1 failed in 1s ==", Failed},
		{shell("pytest | grep FAILED"), FlagError, "Exit code 1", Unknown},

		{shell("cargo build 2>&1 | tail -20"), FlagOK, "error: could not compile `app`", Failed},
		{shell("pytest -q || true"), FlagOK, "\x1b[31m2 failed\x1b[0m, 5 passed in 0.1s", Failed},
		{shell("go test ./...; echo done"), FlagOK, "FAIL\tapp/a\t0.1s\nok  \tapp/b\t0.2s\ndone", Failed},
		{shell("go build 2>&1 | head"), FlagOK, "./a.go:3:2: invalid operation: x + y", Failed},
		{shell("npm test 2>&1 | tail"), FlagOK, "Tests:       1 failed, 4 passed, 5 total", Failed},
		{shell("npx tsc --noEmit | head"), FlagOK, "a.ts(1,2): error TS2304: Cannot find name 'x'.", Failed},
		{shell("mvn test | tail"), FlagOK, "[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 0", Failed},
		{shell("make test | tail"), FlagOK, "make: *** [Makefile:2: test] Error 1", Failed},
		{shell("pytest | tail"), FlagOK, "1 failed in 0.1s\n== 4 passed, 0 failed, 1 xfailed in 2s ==", OK},
		{shell("pytest | tail"), FlagOK, "error: could not compile `quoted`\n3 passed in 1s", OK},
		{shell("cargo test | tail"), FlagOK, "test result: ok. 3 passed; 0 failed; 0 ignored", OK},
		{shell("ruff check --fix | cat"), FlagOK, "Found 2 errors (2 fixed, 0 remaining).", OK},
		{shell("eslint . | cat"), FlagOK, "✖ 2 problems (0 errors, 2 warnings)", OK},
		{shell("pytest"), FlagOK, "1 failed in 0.1s", Failed},
		{shell("make test"), FlagOK, "1 failed in 0.1s\nretrying", OK},
		{Call{}, FlagReturned, `{"success":false}`, Failed},
		{Call{}, FlagReturned, "Error: only text", OK},
		{shell("cat old.log | tail"), FlagOK, "== 3 failed in 1s ==", OK},
		{shell("pytest > log &"), FlagOK, "", Running},

		{Call{}, NoFlag, `{"success":true,"failed":0}`, OK},
		{Call{}, NoFlag, `{"success":false}`, Failed},
		{Call{}, NoFlag, `{"error":"no such user"}`, Failed},
		{Call{}, NoFlag, `{"error":null,"status":"failed","job":7}`, OK},
		{Call{}, NoFlag, "Error: flight not found", Failed},
		{Call{}, NoFlag, "5 checked, 0 failed", OK},
		{Call{}, NoFlag, "", Unknown},
		{shell("grep -r nope ."), NoFlag, `{"output":"","exit_code":1,"error":null}`, OK},
		{shell("cat app.log"), NoFlag, `{"output":"ERROR: failed to start","exit_code":0}`, OK},
		{shell("make"), NoFlag, `{"output":"no rule","metadata":{"exit_code":2}}`, Failed},
		{shell("cat app.log"), NoFlag, "ERROR: failed to start", Unknown},
		{shell("cat reply.json"), NoFlag, `{"error":"stored"}`, OK},
		{read, NoFlag, `{"success":false}`, OK},
		{shell("pytest"), NoFlag, "2 failed, 5 passed", Failed},
		{shell("pytest"), NoFlag, "collecting ...", Unknown},
	} {
		if got, _ := Classify(Evidence{Call: c.call, Flag: c.flag, Output: c.output}); got != c.want {
			t.Errorf("%q with flag %d and output %q is %s, want %s", c.call.Target, c.flag, c.output, got, c.want)
		}
	}
}

func TestClassifyTakesStructuredFields(t *testing.T) {
	for want, e := range map[Outcome]Evidence{
		Interrupted: {Flag: FlagOK, Stop: StopInterrupted},
		Running:     {Flag: FlagOK, Stop: StopBackground},
		Rejected:    {Flag: FlagError, Stop: StopDenied},
		Failed:      {ExitCode: new(int64(3))},
		OK:          {Flag: FlagOK, ExitCode: new(int64(3))},
	} {
		if got, _ := Classify(e); got != want {
			t.Errorf("%+v is %s, want %s", e, got, want)
		}
	}
	if _, code := Classify(Evidence{Flag: FlagError, Output: "Exit code 7\nx"}); code == nil || *code != 7 {
		t.Errorf("the exit code is %v", code)
	}
}

func TestRunners(t *testing.T) {
	for command, want := range map[string]string{
		"cd app && uv run --with x pytest -q":       "pytest",
		"CI=1 timeout 60 python3.12 -m pytest":      "pytest",
		"env A=b .venv/bin/python -m unittest":      "unittest",
		"coverage run -m pytest":                    "pytest",
		"go test ./... 2>&1 | tail":                 "go test",
		"(cd x; time go -C y vet ./...)":            "go vet",
		"cargo +nightly clippy":                     "cargo clippy",
		"npx -y tsc@5 --noEmit":                     "tsc",
		"pnpm --filter web exec vitest run":         "vitest",
		"yarn jest a":                               "jest",
		"npm test -- --run":                         "npm test",
		"npm run test:unit":                         "npm test:unit",
		"npm run build":                             "npm build",
		"bash -lc 'ruff check . && mypy .'":         "mypy",
		"docker compose run --rm -e A=1 web pytest": "pytest",
		"bash -e scripts/verify_all.sh":             "verify_all.sh",
		"python test_api.py":                        "test_api.py",
		"make -C src -j4 lint":                      "make lint",
		"./gradlew :app:integrationTest":            "gradlew :app:integrationTest",
		"act --container-architecture a/b -j test":  "act test",
		"tox":                                 "tox",
		"out=$(pytest); echo $out":            "pytest",
		"for p in a b; do go build $p; done":  "go build",
		"ruff format --check":                 "ruff format",
		"node --test":                         "node",
		"pytest 'unclosed":                    "pytest",
		"tox -e py311,py312":                  "tox",
		"npm test -- -n 4":                    "npm test",
		"just test -n 4":                      "just test",
		"export OUT=$(pytest)":                "pytest",
		"just -n test":                        "",
		"npx tsc -v":                          "",
		"pytest -V":                           "",
		"go test -n":                          "",
		"ruff format":                         "",
		"pytest --collect-only":               "",
		"pytest --help":                       "",
		"go test -list .":                     "",
		"cat verify.sh":                       "",
		"grep pytest verify.sh":               "",
		"bash -n verify.sh":                   "",
		"chmod +x verify.sh":                  "",
		"echo pytest":                         "",
		"cat <<E > x\npytest\nE":              "",
		"f() { pytest; }":                     "",
		"git commit -m 'go test'":             "",
		"pip install pytest":                  "",
		"npm install jest":                    "",
		"npm ci":                              "",
		"npm run dev":                         "",
		"make clean":                          "",
		"make -n test":                        "",
		"act -l":                              "",
		"python latest.py":                    "",
		"python gen_test_data.py":             "",
		"python -c 'import pytest'":           "",
		"test -f x && /usr/bin/test -d y":     "",
		"which pytest":                        "",
		strings.Repeat("(", 100_000) + "true": "",
	} {
		if check, _, _ := FindCheck(shell(command), ""); check.Runner != want {
			t.Errorf("the runner of %.60q is %q, want %q", command, check.Runner, want)
		}
	}
}

func TestSummaries(t *testing.T) {
	for _, c := range []struct{ command, output, runner, summary string }{
		{"pytest", "== test session starts ==\nFAILED a.py::b\n===== 1 failed, 5 passed in 0.35s =====\n", "pytest", "1 failed, 5 passed in 0.35s"},
		{"go test ./...", "ok  \ta\t0.1s\n--- FAIL: TestB\nFAIL\tb\t0.2s\nok  \tc\t(cached)\nFAIL", "go test", "FAIL\tb\t0.2s"},
		{"ruff check && pytest", "Found 2 errors.", "ruff check", "Found 2 errors."},
		{"ruff check && pytest", "All checks passed!\n2 passed in 1s", "pytest", "2 passed in 1s"},
		{"just all", "[CI/job]   | === 63 passed in 1.00s ===", "just all", "63 passed in 1.00s"},
		{"just all", "copied 3 files", "", ""},
		{"pyright", "0 errors, 1 warning, 0 informations\nA new version is out", "pyright", "0 errors, 1 warning, 0 informations"},
	} {
		if check, summary, _ := FindCheck(shell(c.command), c.output); check.Runner != c.runner || summary != c.summary {
			t.Errorf("%q gives %q and %q, want %q and %q", c.command, check.Runner, summary, c.runner, c.summary)
		}
	}
}

func TestSignature(t *testing.T) {
	for output, want := range map[string]string{
		"Exit code 1\nStarting v2.1\nError: port 8080 in use\nbye":                                  "error: port <n> in use",
		"Traceback (most recent call last):\n  File \"/a/b.py\", line 3\nKeyError: 0xDEADbeef":      "keyerror: <hex>",
		"== session starts ==\nt.py::test_error PASSED\nFAILED t/a.py::test_b - x\n1 failed in 1s":  "failed <path>::test_b - x",
		"fatal: bad object 3f2a9c81d in C:\\Users\\me\\repo":                                        "fatal: bad object <hex> in <path>",
		"<tool_use_error>Found 2 matches. Be more specific.\nString: x = 1</tool_use_error>":        "found <n> matches. be more specific.",
		"WARN this is beta, expect errors\ncurl said: could not reach https://example.com/v1/items": "curl said: could not reach <path>",
		"": "",
	} {
		if got := Signature(output); got != want {
			t.Errorf("the signature of %q is %q, want %q", output, got, want)
		}
	}
}

func TestDescribe(t *testing.T) {
	for _, c := range []struct {
		tool, input string
		want        Call
	}{
		{"Bash", `{"description":"d","command":"ls"}`, shell("ls")},
		{"shell", `{"command":["bash","-lc","ls | wc"]}`, shell("ls | wc")},
		{"shell", `{"command":["rg","a b"]}`, shell("rg 'a b'")},
		{"terminal", `"{\"command\":\"ls\"}"`, shell("ls")},
		{"Edit", `{"file_path":"a.go"}`, Call{Target: "a.go", File: EditsFile}},
		{"str_replace_editor", `{"command":"view","path":"a.go"}`, Call{Target: "a.go", File: ReadsFile}},
		{"mcp__fs__read_file", `{"path":"a.go"}`, Call{Target: "a.go", File: ReadsFile}},
		{"Grep", `{"pattern":"x","path":"src"}`, Call{Target: "src"}},
		{"WebFetch", `{"url":"https://example.com"}`, Call{Target: "https://example.com"}},
		{"TodoWrite", `7`, Call{}},
	} {
		if got := Describe(c.tool, rawjson.Value(c.input)); got != c.want {
			t.Errorf("%s %s is %+v, want %+v", c.tool, c.input, got, c.want)
		}
	}
}

func FuzzClassify(f *testing.F) {
	f.Add("uv run pytest | tail; yarn workspace a run b", "1 failed")
	f.Fuzz(func(t *testing.T, command, output string) {
		got, _ := Classify(Evidence{Call: shell(command), Flag: FlagOK, Output: output})
		if _, _, isCheck := FindCheck(shell(command), output); got == Failed && !isCheck {
			t.Errorf("%q succeeded, is no check, and is called failed", command)
		}
	})
}

func TestACheckIsJudgedByItsSummaryWhateverItsCallIsSaidToBe(t *testing.T) {
	for _, c := range []struct {
		command, output string
		stated, want    Outcome
	}{
		{"pytest | tail", "1 failed in 0.1s", OK, Failed},
		{"go test ./... | grep FAIL", "", Failed, Unknown},
	} {
		if got := Judge(shell(c.command), c.stated, c.output)[0].Outcome; got != c.want {
			t.Errorf("%s: got %s, want %s", c.command, got, c.want)
		}
	}
}

func TestMayCheckUnseen(t *testing.T) {
	for command, want := range map[string]bool{"make": true, "cd a && make -j all": true, "make clean": false, "echo make": false} {
		if got := MayCheckUnseen(shell(command)); got != want {
			t.Errorf("%s: got %t", command, got)
		}
	}
}
