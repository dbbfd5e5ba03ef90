package runner

var otherRunners = []runner{
	{name: "rspec", sort: Tests, language: "ruby", rules: []rule{
		{line: `(?P<tally>\d+ examples?, \d+ failures?.*)`, has: " example, | examples, ", is: closes},
		{line: `rspec '?(?:\./)?(?P<unit>[^\s:\[]+)\S* # (?P<name>.+)`, is: follows | fails},
	}},
	{name: "minitest", sort: Tests, language: "ruby", rules: []rule{
		{line: `(?P<name>[\w:]+#test_\S+) = [\d.]+ s = \.$`, has: "#test_", is: passes},
		{line: `(?:\d+\) )?(?:Failure|Error):$`, has: "Failure:|Error:", is: weak},
		{line: `(?P<name>[\w:]+#test_\S+?)(?: \[\S+\])?:$`, has: "#test_", is: follows | adjacent | fails},
		{line: `(?P<tally>\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors.*)`, has: " assertions, ", is: closes},
	}},
	{name: "bazel test", sort: Tests, rules: []rule{
		{line: `Executed \d+ out of \d+ tests?: (?:{passed} tests? pass(?:es)?)?(?:(?:,| and)? ?{failed} fails? (?:locally|remotely|to build))?`, is: closes},
	}},
	{name: "rubocop", sort: Lint, language: "ruby", rules: []rule{
		{line: `{path}:{row}:\d+: [CWEF]: `, has: ".rb:", is: fails | weak},
		// It doesn't fail if it corrected all that it found, so this form is left unjudged.
		{line: `\d+ files? inspected, (?:no|{failed}) offenses? detected(?:, \d+ offenses? auto-?correctable)?$`, has: " inspected, ", is: closes},
	}},

	{name: "dotnet test", sort: Tests, language: "dotnet", sums: true, rules: []rule{
		{line: `Passed (?P<name>\S.*) \[[<\d ]+m?s\]$`, is: passes | weak},
		{line: `Failed (?P<name>\S.*) \[[<\d ]+m?s\]$`, is: fails | weak},
		{line: `(?:Passed|Failed|Skipped)! +- (?P<tally>Failed: .*Total: +\d+)(?:.* - {part}(?P<key> \(.*\))?$)?`, has: "- Failed: ", is: closes},
		{line: `Test summary: (?P<tally>total: .*)`, is: closes},
	}},
	{name: "dotnet build", sort: Build, language: "dotnet", rules: []rule{
		{line: `(?P<path>\S+\.(?:cs|fs|vb))\({row},\d+\): error [A-Z]+\d+: `, has: "): error ", is: fails | trails},
		{line: `Build succeeded(?:\.$| in \d| with \d+ warning)`, is: closes},
		{line: `Build (?:FAILED\.$|failed with {failed} error\(s\))`, is: closes | fails},
	}},

	{name: "phpunit", sort: Tests, language: "php", rules: []rule{
		{line: `PHPUnit \d+\.\d+\S* by `, is: opens},
		{line: `OK \({passed} tests?, \d+ assertions?\)$`, is: closes},
		{line: `(?P<tally>Tests: \d+, Assertions: \d+.*)`, has: ", Assertions: ", is: closes},
		{line: `\d+\) (?P<name>[\w\\]+::\w+)`, has: "Test::", is: fails | weak},
		{line: `No tests executed!$`, is: closes | empty},
	}},
	{name: "pest", sort: Tests, language: "php", rules: []rule{
		{line: `Tests: +(?P<tally>\d+ .*) \(\d+ assertions?\)$`, is: closes},
	}},

	// XCTest prints totals after every suite. Those after the outermost are the run's.
	{name: "xctest", sort: Tests, language: "swift", rules: []rule{
		{line: `Test Case '(?P<name>.+)' passed \(`, is: passes},
		{line: `Test Case '(?P<name>.+)' failed \(`, is: fails},
		{line: `Test Suite '(?:All|Selected) tests' passed at `, is: closes},
		{line: `Test Suite '(?:All|Selected) tests' failed at `, is: closes | fails},
		{line: `Executed {total} tests?, with (?:{skipped} tests? skipped and )?{failed} failures? `, is: follows | afterVerdict | closes | indented},
		{line: `\*\* TEST SUCCEEDED \*\*`, is: trails | closes},
		{line: `\*\* TEST FAILED \*\*`, is: trails | closes | fails},
	}},
	{name: "swift-testing", sort: Tests, language: "swift", rules: []rule{
		{line: `\S+ +Test run with {passed} tests? (?:in \d+ suites? )?passed after `, has: " Test run with ", is: closes},
		{line: `\S+ +Test run with \d+ tests? (?:in \d+ suites? )?failed after `, has: " Test run with ", is: closes | fails},
		{line: `\S+ +Test (?P<name>.+) passed after [\d.]+ seconds`, has: " passed after ", is: passes},
		{line: `\S+ +Test (?P<name>.+) failed after [\d.]+ seconds`, has: " failed after ", is: fails},
	}},
	{name: "swift build", sort: Build, language: "swift", rules: []rule{
		{line: `(?P<path>\S+\.swift):{row}:\d+: error: `, has: ".swift:", is: fails},
		{line: `Build complete! \([\d.]+s\)$`, is: closes},
		{line: `\*\* BUILD SUCCEEDED \*\*`, is: closes},
		{line: `\*\* BUILD FAILED \*\*`, is: closes | fails},
	}},

	{name: "ctest", sort: Tests, language: "c", rules: []rule{
		{line: `\d+/\d+ +Test +#\d+: {name} \.* +Passed `, has: " Test ", is: passes},
		{line: `\d+/\d+ +Test +#\d+: {name} \.*\*\*\*(?:Failed|Exception|Timeout)`, has: " Test ", is: fails},
		{line: `\d+% tests passed(?:, {failed} tests? failed)? out of {total}$`, has: "% tests passed", is: closes},
		{line: `\d+ - {name} \((?:Failed|SEGFAULT|Timeout)\)`, has: "(Failed)|(SEGFAULT)|(Timeout)", is: follows | fails | indented},
		{line: `No tests were found!!!$`, is: closes | empty},
	}},
	{name: "googletest", sort: Tests, language: "c", rules: []rule{
		{line: `\[==========\] Running \d+ tests? from `, is: opens},
		{line: `\[       OK \] {name}`, is: passes},
		{line: `\[  PASSED  \] {passed} tests?\.$`, is: closes},
		{line: `\[  SKIPPED \] {skipped} tests?, listed below:$`, is: follows | closes},
		{line: `\[  FAILED  \] {failed} tests?, listed below:$`, is: trails | closes},
		{line: `\[  FAILED  \] (?P<name>[^\s,]+\.[^\s,]+)`, is: trails | fails},
	}},
	{name: "cc", sort: Build, language: "c", rules: []rule{
		{line: `(?P<path>\S+\.(?:[ch]|cc|[ch]pp|cxx|mm?)):{row}(?::\d+)?: (?:fatal )?error: `, has: " error: ", is: fails},
		{line: `{failed} errors? generated\.$`, has: " generated.", is: closes},
		{line: `(?:collect2|clang\S*): error: (?:ld returned|linker command failed)`, has: " error: ", is: closes | fails},
	}},
	{name: "ninja", sort: Build, rules: []rule{
		{line: `ninja: build stopped: `, is: closes | fails},
	}},

	{name: "exunit", sort: Tests, language: "elixir", rules: []rule{
		{line: `\d+\) (?P<name>(?:doc)?test .+ \([\w.]+\))$`, has: ") test |) doctest ", is: fails | weak},
		{line: `Finished in [\d.]+ seconds \(.*sync\)$`},
		{line: `(?P<tally>(?:\d+ (?:doctests?|propert\w+|tests?), )+\d+ failures?.*)`, has: " failure", is: follows | closes},
	}},

	{name: "prove", sort: Tests, rules: []rule{
		{line: `(?P<unit>\S+\.t) \.+ ok$`, has: ".t .", is: passes},
		{line: `(?P<unit>\S+) +\(Wstat: .* Failed: [1-9]\d*\)$`, has: "(Wstat: ", is: fails},
		{line: `Files=\d+, Tests=\d+, `},
		{line: `Result: PASS$`, is: follows | adjacent | closes},
		{line: `Result: FAIL$`, is: follows | adjacent | closes | fails},
		{line: `Result: NOTESTS$`, is: follows | adjacent | closes | empty},
	}},
	{name: "tap", sort: Tests, rules: []rule{
		{line: `1\.\.(?P<plan>\d+)$`, is: weak},
		{line: `(?:not )?ok \d+ .*# (?i:skip|todo)`, has: "# skip|# SKIP|# todo|# TODO", is: ends | skips | provisional},
		{line: `ok \d+ (?:- )?`, is: ends | passes | named | provisional},
		{line: `not ok \d+ (?:- )?`, is: ends | fails | named | provisional},
	}},
	// Bats ends so, and so does ExUnit when its other lines were cut off.
	{name: "tests", sort: Tests, rules: []rule{
		{line: `(?P<tally>(?:\d+ doctests?, )?\d+ tests?, \d+ failures?(?:, \d+ \w+)*)(?: in \d+ seconds?)?$`, has: " failure", is: closes},
	}},
	{name: "shellcheck", sort: Lint, rules: []rule{
		{line: `In (?P<path>\S+) line {row}:$`, is: weak},
		{line: `\^[-^]* SC\d{4}\b`, is: fails | indented},
		{line: `{path}:{row}:\d+: (?:error|warning|note): .* \[SC\d{4}\]$`, has: " [SC", is: fails},
	}},
}
