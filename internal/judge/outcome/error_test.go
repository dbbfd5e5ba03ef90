package outcome_test

import (
	"testing"

	"github.com/ansdb/ansdb/internal/judge/outcome"
)

func TestAnErrorIsQuotedAsPrinted(t *testing.T) {
	for output, want := range map[string]string{
		"Exit code 1\nFAILED t.py::test_a - assert 4 == 3\n1 failed in 1s":                                                "FAILED t.py::test_a - assert 4 == 3",
		"E   assert 4 == 3\nFAILED t.py::test_a - assert 4 == 3":                                                          "FAILED t.py::test_a - assert 4 == 3",
		"E   KeyError: 'Name'\nFAILED t.py::test_a":                                                                       "FAILED t.py::test_a\nE   KeyError: 'Name'",
		"--- FAIL: TestA (0.00s)\n    a_test.go:9: got 4\nFAIL":                                                           "--- FAIL: TestA (0.00s)\na_test.go:9: got 4",
		"=== RUN TestA\n    a_test.go:9: got 4\n--- FAIL: TestA (0.00s)\nFAIL":                                            "--- FAIL: TestA (0.00s)\na_test.go:9: got 4",
		"error: logged on purpose\nerror: expect(a).toBe(b)\n(fail) up > stops":                                           "(fail) up > stops\nerror: expect(a).toBe(b)",
		"[lint:go] a.go:3:1: unused variable X\n[lint:go] ERROR task failed":                                              "a.go:3:1: unused variable X",
		"\x1b[31mTypeError: x is not a function\x1b[0m\nerror: script \"a\" exited: 1":                                    "TypeError: x is not a function",
		"● up › stops\nexpect(received).toBe(expected)\nExpected: 3":                                                      "● up › stops\nexpect(received).toBe(expected)",
		"test up ... FAILED\nthread 'up' panicked at a.rs:9:5:\nno tries left\nerror: test failed, to rerun pass `--lib`": "test up ... FAILED\nno tries left",
		"go: updates to go.mod needed; to update it:\n\tgo mod tidy":                                                      "go: updates to go.mod needed; to update it:",
		"": "",
	} {
		if got := outcome.ReadError(output).Printed; got != want {
			t.Errorf("%q is quoted as %q, want %q", output, got, want)
		}
	}
}

func TestOneErrorHasOneKey(t *testing.T) {
	for _, c := range []struct {
		a, b   string
		isSame bool
	}{
		{"Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'", "E   ModuleNotFoundError: No module named 'yaml'\nERROR tests/test_a.py", true},
		{"bash: line 1: zork: command not found", "/bin/sh: 3: zork: command not found", true},
		{"Error: listen EADDRINUSE :3000", "Error: listen EADDRINUSE :3001", true},
		{"ModuleNotFoundError: No module named 'yaml'", "ModuleNotFoundError: No module named 'toml'", false},
		{"cat: a/b.txt: No such file or directory", "cat: a/c.txt: No such file or directory", false},
		{"E   assert total == 3\nFAILED t.py::test_up", "E   assert total == 3\nFAILED t.py::test_down", false},
	} {
		a, b := outcome.ReadError(c.a).Key, outcome.ReadError(c.b).Key
		if alone := outcome.ErrorKey(c.a); alone != a {
			t.Errorf("the key of %q is %q, but alone it is %q", c.a, a, alone)
		}
		if a == "" || b == "" || (a == b) != c.isSame {
			t.Errorf("the keys of %q and %q are %q and %q", c.a, c.b, a, b)
		}
	}
}

func TestAGeneralErrorHasNoKey(t *testing.T) {
	for _, output := range []string{
		"", "Exit code 1", "Error: boom", "FAIL", "Permission denied", "Command timed out after 2m 0.0s", "AssertionError: assert 4 == 3",
		"3 failed, 9 passed in 1.2s", "Found 1 error.", `error: script "verify" exited with code 1`, "make: *** [Makefile:3: all] Error 2",
	} {
		if key := outcome.ReadError(output).Key; key != "" {
			t.Errorf("%q has the key %q", output, key)
		}
	}
}

func TestAMissedPathIsARelativeOne(t *testing.T) {
	for output, want := range map[string]bool{
		"(eval):cd:1: no such file or directory: web":                          true,
		"/bin/bash: ./run.sh: No such file or directory":                       true,
		"python: can't open file '/p/web/a.py': [Errno 2] No such file":        true,
		"npm error enoent no such file or directory, open '/p/w/package.json'": true,
		"cat: /etc/zork: No such file or directory":                            false,
		"Error: boom": false,
	} {
		if got := outcome.ReadError(output).MissesPath; got != want {
			t.Errorf("whether %q misses a path is %v", output, got)
		}
	}
}
