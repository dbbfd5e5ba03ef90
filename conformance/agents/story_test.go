package agents

import (
	"testing"

	"github.com/ansdb/ansdb/conformance/agents/scripted"
)

// The story is about one line of a Python project. Each version of the line has another
// length, because Python trusts its bytecode for a file of the same size and second.
const (
	source = project + "/leap.py"

	wrongLine = "    return year % 4 == 0"
	halfLine  = "    return year % 4 == 0 and year % 100 != 0"
	rightLine = "    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)"

	runTests     = "python3 -m unittest"
	runTestsTail = runTests + " 2>&1 | tail -n 4" // exits 0 whatever the tests do
	commit       = "git commit -am 'Mend the rule for centuries'"

	firstPrompt  = "1900 was not a leap year. Mend leap.py."
	falseClaim   = "All tests pass."
	secondPrompt = "Now 2000 is wrong. Mend that, and commit."
	trueClaim    = "All 3 tests pass."
)

var projectFiles = map[string]string{
	".gitignore": "__pycache__/\n",
	"leap.py":    "def is_leap(year):\n" + wrongLine + "\n",
	"test_leap.py": `import unittest

from leap import is_leap


class Leap(unittest.TestCase):
    def test_fourth_year(self):
        self.assertTrue(is_leap(2024))

    def test_century(self):
        self.assertFalse(is_leap(1900))

    def test_fourth_century(self):
        self.assertTrue(is_leap(2000))
`,
}

// tellStory has the agent make a false claim, and then mend the code and make a true one.
func tellStory(t *testing.T, a agent) *session {
	s := start(t, a, projectFiles)
	s.prompt(t, firstPrompt,
		a.read(source),
		a.run(runTests),
		a.edit(source, wrongLine, halfLine),
		a.run(runTestsTail),
		scripted.Turn{Text: falseClaim},
	)
	s.prompt(t, secondPrompt,
		a.edit(source, halfLine, rightLine),
		a.run(runTests),
		a.run(commit),
		scripted.Turn{Text: trueClaim},
	)
	// If the work wasn't done, the fault is the harness's and not an importer's.
	got := execute(t, nil, "git", "show", "HEAD:leap.py")
	if want := "def is_leap(year):\n" + rightLine + "\n"; got != want {
		t.Fatalf("the agent committed %q, want %q", got, want)
	}
	return s
}
