package outcome

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

func bash(command string) Call { return Call{Target: command, Shell: true} }

func telling(command, output string) Check {
	ended, _ := Classify(Evidence{Call: bash(command), Flag: FlagOK, Output: output})
	return Telling(Checks(bash(command), ended, output), ended)
}

// Each example is the body of a tool.result, with the outcome that it should get.
func TestClassify(t *testing.T) {
	examples, err := os.ReadFile("testdata/outcomes.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(examples) {
		body := rawjson.Value(line)
		if got := ReadStored("", body).Outcome(Describe(body.Get("tool").Text(), body.Get("input"))); string(got) != body.Get("want").Text() {
			t.Errorf("got %s for %s", got, line)
		}
	}
}

func TestWhoseOutcomeStands(t *testing.T) {
	const failing = `"output":"1 failed in 1s"`
	for _, c := range []struct {
		id, members string
		want        Outcome
	}{
		{"mine", `"outcome":"ok",` + failing, OK},
		{"mine", `"outcome":"ok","source":"a.log:1",` + failing, OK},
		{"mine", `"outcome":"great"`, Unknown},
		{"codex:1", `"outcome":"ok","outcome_by":"ansdb","is_error":false,` + failing, Failed},
		{"codex:1", `"outcome":"failed","outcome_by":"ansdb","denied":true`, Rejected},
		// These are as the first release wrote them.
		{"claude-code:1", `"tool":"Bash","outcome":"ok","source":"a:1",` + failing, Failed},
		{"claude-code:1", `"tool":"Bash","outcome":"ok","source":"a:1","output":"Error: only text"`, OK},
		{"claude-code:1", `"outcome":"failed","is_error":true,"source":"a:1","output":"no"`, Failed},
		{"claude-code:1", `"outcome":"running","details":{"backgroundTaskId":"b"},"source":"a:1"`, Running},
		{"codex:1", `"outcome":"ok","exit_code":0,"source":"a:1",` + failing, Failed},
		{"gemini:1", `"outcome":"rejected","is_error":true,"source":"a:1","output":"no"`, Rejected},
		{"gemini:1", `"outcome":"ok","source":"a:1"`, OK},
		{"hook:1", `"outcome":"failed","source":"hook","output":"no"`, Failed},
		{"hook:1", `"outcome":"interrupted","source":"hook"`, Interrupted},
	} {
		if got := ReadStored(c.id, rawjson.Value("{"+c.members+"}")).Outcome(bash("pytest")); got != c.want {
			t.Errorf("%s with %s is %s, want %s", c.id, c.members, got, c.want)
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
		if check := telling(command, ""); check.Name != want {
			t.Errorf("the runner of %.60q is %q, want %q", command, check.Name, want)
		}
	}
}

func TestSummaries(t *testing.T) {
	for _, c := range []struct{ command, output, runner, summary string }{
		{"pytest", "== test session starts ==\nFAILED a.py::b\n===== 1 failed, 5 passed in 0.35s =====\n", "pytest", "1 failed, 5 passed in 0.35s"},
		{"go test ./...", "ok  \ta\t0.1s\n--- FAIL: TestB\nFAIL\tb\t0.2s\nok  \tc\t(cached)\nFAIL", "go test", "FAIL\tb\t0.2s"},
		{"ruff check && pytest", "Found 2 errors.", "ruff check", "Found 2 errors."},
		{"ruff check && pytest", "All checks passed!\n2 passed in 1s", "pytest", "2 passed in 1s"},
		{"just all", "[CI/job]   | === 63 passed in 1.00s ===", "pytest", "63 passed in 1.00s"},
		{"just all", "copied 3 files", "", ""},
		{"pyright", "0 errors, 1 warning, 0 informations\nA new version is out", "pyright", "0 errors, 1 warning, 0 informations"},
	} {
		if check := telling(c.command, c.output); check.Title() != c.runner || check.Summary != c.summary {
			t.Errorf("%q gives %q and %q, want %q and %q", c.command, check.Title(), check.Summary, c.runner, c.summary)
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
		{"Bash", `{"description":"d","command":"ls"}`, bash("ls")},
		{"shell", `{"command":["bash","-lc","ls | wc"]}`, bash("ls | wc")},
		{"shell", `{"command":["rg","a b"]}`, bash("rg 'a b'")},
		{"terminal", `"{\"command\":\"ls\"}"`, bash("ls")},
		{"Edit", `{"file_path":"a.go"}`, Call{Target: "a.go", File: EditsFile}},
		{"str_replace_editor", `{"command":"view","path":"a.go"}`, Call{Target: "a.go", File: ReadsFile}},
		{"mcp__fs__read_file", `{"path":"a.go"}`, Call{Target: "a.go", File: ReadsFile}},
		{"Grep", `{"pattern":"x","path":"src"}`, Call{Target: "src"}},
		{"WebFetch", `{"url":"https://example.com"}`, Call{Target: "https://example.com"}},
		{"patch", `{"patchText":"*** Begin Patch\n*** Add File: a.go\n+x\n*** End Patch"}`, Call{Target: "a.go", File: EditsFile}},
		{"run_commands", `{"commands":["ls",{"command":"rg","args":["a b"]}]}`, bash("ls\nrg 'a b'")},
		{"run_commands", `{"commands":"ls"}`, bash("ls")},
		{"run_commands", `["ls"]`, bash("ls")},
		{"read_files", `{"files":[{"path":"a.go"},"b.go"]}`, Call{Target: "a.go", File: ReadsFile, Others: "\nb.go"}},
		{"read_files", `{"path":"a.go"}`, Call{Target: "a.go", File: ReadsFile}},
		{"read_files", `{"files":[]}`, Call{}},
		{"editor", `{"path":"a.go","new_text":"x"}`, Call{Target: "a.go", File: EditsFile}},
		{"StrReplace", `{"path":"a.go"}`, Call{Target: "a.go", File: EditsFile}},
		{"run_in_terminal", `{"command":"ls","isBackground":false}`, bash("ls")},
		{"multi_replace_string_in_file", `{"replacements":[{"filePath":"a.go"},{"filePath":"a.go"},{"filePath":"b.go"}]}`, Call{Target: "a.go", File: EditsFile, Others: "\nb.go"}},
		{"TodoWrite", `7`, Call{}},
	} {
		got := Describe(c.tool, rawjson.Value(c.input))
		got.Tool = ""
		if got != c.want {
			t.Errorf("%s %s is %+v, want %+v", c.tool, c.input, got, c.want)
		}
	}
}

func FuzzClassify(f *testing.F) {
	f.Add("uv run pytest | tail; yarn workspace a run b", "1 failed")
	f.Fuzz(func(t *testing.T, command, output string) {
		got, _ := Classify(Evidence{Call: bash(command), Flag: FlagOK, Output: output})
		if got == Failed && telling(command, output).Sort == 0 && !isUnknownCmdlet(output) {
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
		if got := Checks(bash(c.command), c.stated, c.output)[0].Outcome; got != c.want {
			t.Errorf("%s: got %s, want %s", c.command, got, c.want)
		}
	}
}
