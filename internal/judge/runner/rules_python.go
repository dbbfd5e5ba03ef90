package runner

const (
	pytestCounts = `(?P<tally>(?:\d+ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests \w+)(?:, )?)+)`
	pytestName   = `(?P<name>\S+\.py::[^\s\[]+(?:\[.*?\])?)`
	pythonPlace  = `(?P<path>(?:[A-Z]:)?[^\s:]+\.(?:pyi?|ipynb)):{row}`
	// unittestName is as in "test_up (tests.Up.test_up)".
	unittestName = `(?P<name>\w+ \([\w.]+\))`
)

var pythonRunners = []runner{
	{name: "pytest", sort: Tests, language: "python", rules: []rule{
		{line: `test session starts$`, is: opens},
		{line: pytestName + ` PASSED\b`, has: " PASSED", is: passes},
		{line: pytestName + ` (?:FAILED|ERROR)\b`, has: " FAILED| ERROR", is: fails},
		{line: `(?:\[ *\d+%\] )?PASSED ` + pytestName + `$`, has: "PASSED ", is: passes},
		{line: `(?:\[ *\d+%\] )?(?:FAILED|ERROR) ` + pytestName + `(?: - |$)`, has: "FAILED |ERROR ", is: fails | shared},
		{line: `(?:FAILED|ERROR) (?P<unit>[^\s:]+\.py)(?:::| - |$)`, has: "FAILED |ERROR ", is: fails | weak},
		{line: `(?P<unit>\S+\.py) [.sxX]*\.[.sxX]* +\[ *\d+%\]$`, has: ".py ", is: passes},
		{line: `(?P<unit>\S+\.py) [.sxX]*[FE][.sxXFE]* +\[ *\d+%\]$`, has: ".py ", is: fails},
		{line: `-+ Captured \w+ \w+ -+$`, has: "- Captured ", is: captures | weak},
		{line: `short test summary info$`, is: resumes},
		{line: `!+ Interrupted: \d+ errors? during collection`, is: fails},
		// The tests that passed before an interruption are no verdict on the run.
		{line: `!+ KeyboardInterrupt !+$`, is: voids},
		{line: `ImportError while loading conftest '`, is: closes | fails},
		{line: `no tests ran in [\d.]+ ?s`, is: closes | empty},
		{line: pytestCounts + ` in [\d.]+ ?s(?:econds)?(?: \([\d:]+\))?$`, has: "ed in |error in |errors in |warning in |warnings in |rerun in ", is: closes},
		{line: `FAIL Required test coverage of `, is: follows | fails | stands},
	}},
	{name: "django", sort: Tests, language: "python", rules: []rule{
		{line: `Found \d+ test\(s\)\.$`, is: weak},
		{line: `Creating test database for alias `, is: weak},
		{line: unittestName + ` \.\.\. ok$`, has: " ... ok", is: follows | passes},
		{line: `(?:FAIL|ERROR): ` + unittestName, has: "FAIL: |ERROR: ", is: follows | fails},
		{line: `Ran {total} tests? in [\d.]+s$`, is: follows},
		{line: `OK(?: \({tally}\))?$`, is: follows | adjacent | closes},
		{line: `FAILED \({tally}\)$`, is: follows | closes | fails},
		{line: `NO TESTS RAN`, is: follows | closes | empty},
	}},
	{name: "unittest", sort: Tests, language: "python", rules: []rule{
		{line: unittestName + ` \.\.\. ok$`, has: " ... ok", is: passes},
		{line: unittestName + ` \.\.\. (?:FAIL|ERROR)$`, has: " ... FAIL| ... ERROR", is: fails},
		{line: `(?:FAIL|ERROR): (?P<name>\w+ \(\w+\.[\w.]+\))`, has: "FAIL: |ERROR: ", is: fails | weak},
		{line: `Ran {total} tests? in [\d.]+s$`},
		{line: `OK(?: \({tally}\))?$`, is: follows | adjacent | closes},
		{line: `FAILED \({tally}\)$`, is: follows | adjacent | closes | fails},
		{line: `FAILED \((?:failures|errors)=\d`, is: closes | fails},
		{line: `NO TESTS RAN`, is: follows | closes | empty},
	}},
	{name: "sympy", sort: Tests, language: "python", rules: []rule{
		{line: `tests finished: (?P<tally>\d+ passed.*) in [\d.]+ seconds$`, is: closes},
	}},
	{name: "mypy", sort: Types, language: "python", rules: []rule{
		{line: pythonPlace + `(?::\d+)?: error: `, has: ": error: ", is: fails},
		{line: `Success: no issues found in \d+ source file`, is: closes},
		{line: `Found {failed} errors? in \d+ files? \(`, is: closes},
	}},
	{name: "pyright", sort: Types, language: "python", rules: []rule{
		{line: pythonPlace + `:\d+ - error: `, has: " - error: ", is: fails},
		{line: `{failed} errors?, \d+ warnings?, \d+ (?:informations?|notes?)$`, has: " information| note", is: closes},
	}},
	// ty counts warnings among its diagnostics, so only its errors say that it failed.
	{name: "ty", sort: Types, language: "python", rules: []rule{
		{line: `error\[[a-z]+(?:-[a-z]+)+\]`, is: fails | weak | stands},
		{line: pythonPlace + `:\d+: error\[[a-z-]+\]`, has: ": error[", is: fails | stands},
		{line: `--> ` + pythonPlace + `:\d+$`, is: follows | adjacent | indented},
		{line: `Found \d+ diagnostics?$`, is: follows | closes},
	}},
	{name: "pylint", sort: Lint, language: "python", rules: []rule{
		{line: pythonPlace + `:\d+: [EF]\d{4}: `, has: ".py:", is: fails | stands},
		{line: `Your code has been rated at `, is: closes},
	}},
	{name: "ruff", sort: Lint, language: "python", rules: []rule{
		{line: pythonPlace + `:\d+: [A-Z]+\d{3,4} `, has: ".py:|.pyi:", is: fails | weak},
		{line: `--> ` + pythonPlace + `:\d+$`, is: fails | weak | indented},
		{line: `All checks passed!$`, is: opens | closes},
		{line: `Found \d+ errors? \(\d+ fixed, {failed} remaining\)\.$`, is: closes},
		{line: `Found {failed} errors?\.$`, is: follows | closes},
		{line: `(?:\[\*\] \d+ fixable with the|No fixes available \(\d+ hidden fix)`, has: " fixable with the|No fixes available", is: trails | closes | fails},
	}},
	{name: "flake8", sort: Lint, language: "python", rules: []rule{
		{line: pythonPlace + `:\d+: [A-Z]+\d{3} `, has: ".py:|.pyi:", is: fails | provisional},
	}},
	{name: "black", sort: Lint, language: "python", rules: []rule{
		{line: `would reformat {unit}$`, is: fails},
		{line: `Oh no! 💥`, is: fails},
		{line: `{failed} files? would be reformatted`, has: " would be reformatted", is: follows | closes},
		{line: `\d+ files? would be left unchanged\.$`, has: " would be left", is: closes},
	}},
	{name: "ruff format", sort: Lint, language: "python", rules: []rule{
		{line: `Would reformat: {unit}$`, is: fails},
		{line: `{failed} files? would be reformatted`, has: " would be reformatted", is: closes},
		{line: `\d+ files? already formatted$`, has: " already formatted", is: closes},
	}},
}
