package runner

const (
	scriptFile = `\S+\.[cm]?[jt]sx?`
	// vitestProject is the name that Vitest puts before a file, if there are several projects.
	vitestProject  = `(?:\|\S+\| )?`
	playwrightTest = `(?P<name>(?:\[.+?\] › )?` + scriptFile + `:\d+:\d+ › .+?)`
)

var javascriptTests = []runner{
	{name: "bun test", sort: Tests, language: "javascript", rules: []rule{
		{line: `bun test v\d`, is: opens},
		{line: `\(pass\) `, is: passes | named},
		{line: `\(fail\) `, is: fails | named},
		{line: `✓ `, is: passes | named | weak},
		{line: `✗ `, is: fails | named | weak},
		{line: `# Unhandled error between tests$`, is: fails},
		{line: `{passed} pass$`, has: " pass"},
		{line: `{skipped} skip$`, has: " skip", is: follows | adjacent},
		{line: `{skipped} todo$`, has: " todo", is: follows | adjacent},
		{line: `(?P<filtered>\d+) filtered out$`, has: " filtered out", is: follows | adjacent},
		{line: `{failed} fail$`, has: " fail", is: closes},
		{line: `[1-9]\d* errors?$`, has: " error", is: follows | adjacent | closes | fails},
		{line: `Ran {total} tests? across \d+ files?\.`, is: follows | afterVerdict},
		{line: `(?:The following filters did not match any test files|error: regex ".*" matched 0 tests|No tests found!$)`, has: "The following filters| matched 0 tests|No tests found!", is: closes | empty},
	}},
	{name: "vitest", sort: Tests, language: "javascript", all: indented, rules: []rule{
		{line: `RUN +v\d+\.\d+`, is: opens},
		{line: `✓ ` + vitestProject + `(?P<unit>` + scriptFile + `) +\(\d+(?: tests?)?[ )]`, is: passes},
		{line: `❯ ` + vitestProject + `(?P<unit>` + scriptFile + `) +\(\d+ tests? \| \d+ failed`, is: fails},
		{line: `✓ ` + vitestProject + `(?P<name>` + scriptFile + ` > .+?)(?: \d+ms)?$`, is: passes},
		{line: `FAIL +` + vitestProject + `(?P<name>(?P<unit>` + scriptFile + `) > .+)`, is: fails},
		{line: `FAIL +` + vitestProject + `(?P<unit>` + scriptFile + `) \[ `, is: fails},
		{line: `Test Files  [1-9]\d* failed`, is: closes | fails},
		{line: `Test Files  \d+ (?:passed|skipped)`, is: closes},
		{line: `Tests  (?P<tally>\d+ (?:passed|failed|skipped|todo).*) \(\d+\)$`, is: trails | closes},
		{line: `Errors  [1-9]\d* errors?$`, is: follows | closes | fails},
		{line: `No test files found, exiting with code`, is: closes | empty},
	}},
	{name: "jest", sort: Tests, language: "javascript", rules: []rule{
		{line: `PASS +(?:\S+ +)?(?P<unit>` + scriptFile + `)(?: \(.*\))?$`, is: passes},
		{line: `FAIL +(?:\S+ +)?(?P<unit>` + scriptFile + `)(?: \(.*\))?$`, is: fails},
		{line: `✓ `, is: passes | named | weak | indented},
		// These headings are no test's name.
		{line: `● (?:Console$|Test suite failed to run$|(?:Validation|Deprecation) Warning)`, is: follows},
		{line: `● `, is: follows | fails | named},
		{line: `Test Suites: +[1-9]\d* failed`, is: closes | fails},
		{line: `Test Suites: +\d+ (?:passed|skipped|total)`, is: closes},
		{line: `Tests: +(?P<tally>(?:\d+ \w+, )*\d+ total)$`, is: trails | closes},
		{line: `No tests found(?:, exiting with code| related to)`, is: closes | empty},
	}},
	{name: "mocha", sort: Tests, language: "javascript", rules: []rule{
		{line: `✔ `, is: passes | named | weak | indented},
		{line: `✓ `, is: passes | named | weak | indented},
		{line: `\d{1,3}\) (?P<name>.*[^:])$`, has: "^1)|^2)|^3)|^4)|^5)|^6)|^7)|^8)|^9)", is: fails | weak | indented},
		{line: `{passed} passing \(\d+m?s?\)$`, has: " passing (", is: closes},
		{line: `{skipped} pending$`, has: " pending", is: follows | closes},
		{line: `{failed} failing$`, has: " failing", is: trails | closes},
	}},
	{name: "node:test", sort: Tests, language: "javascript", rules: []rule{
		{line: `✔ `, is: passes | named | weak | indented},
		{line: `✖ (?P<name>.+) \([\d.]+ms\)$`, is: fails | weak | indented},
		{line: `ok \d+ - (?P<name>[^#]+)$`, is: passes | weak | indented},
		{line: `not ok \d+ - (?P<name>[^#]+)$`, is: fails | weak | indented},
		{line: `[#ℹ] pass +{passed}$`, has: "# pass |ℹ pass "},
		{line: `[#ℹ] fail +{failed}$`, has: "# fail |ℹ fail ", is: closes},
		{line: `# ok$`, is: follows | adjacent | closes},
		{line: `[#ℹ] cancelled {failed}$`, has: " cancelled ", is: follows | closes},
		{line: `[#ℹ] skipped {skipped}$`, has: " skipped ", is: follows | closes},
		{line: `[#ℹ] todo {skipped}$`, has: " todo ", is: follows | closes},
	}},
	{name: "deno test", sort: Tests, language: "javascript", rules: []rule{
		{line: `running \d+ tests? from `},
		{line: `(?P<name>.+) \.\.\. ok \(\d+m?s\)$`, has: " ... ok (", is: passes | weak},
		{line: `(?P<name>.+) \.\.\. FAILED \(\d+m?s\)$`, has: " ... FAILED (", is: fails | weak},
		{line: `ok \| (?P<tally>\d+ passed.*)`, is: closes},
		{line: `FAILED \| (?P<tally>\d+ passed.*)`, is: closes | fails},
	}},
	{name: "playwright", sort: Tests, language: "javascript", rules: []rule{
		{line: `Running \d+ tests? using \d+ workers?`, is: opens},
		{line: `✓ +\d+ ` + playwrightTest + ` \([\d.]+m?s?\)$`, is: passes},
		{line: `✘ +\d+ ` + playwrightTest + ` \([\d.]+m?s?\)$`, is: fails},
		{line: `\d+\) ` + playwrightTest + `(?: ─+)?$`, has: " › ", is: fails},
		{line: `{failed} failed$`, has: " failed", is: weak | closes | trails},
		// The failures are listed under their count, which keeps the next count in reach.
		{line: playwrightTest + `(?: ─+)?$`, has: " › ", is: follows | indented},
		{line: `(?P<flaky>\d+) flaky$`, has: " flaky", is: follows | closes},
		{line: `{skipped} skipped$`, has: " skipped", is: follows | closes},
		{line: `{passed} passed \([\d.]+(?:ms|s|m|h)\)$`, has: " passed (", is: trails | closes},
		{line: `Error: No tests found\.?$`, is: closes | empty},
	}},
	{name: "jasmine", sort: Tests, language: "javascript", rules: []rule{
		{line: `(?P<tally>\d+ specs?, \d+ failures?(?:, \d+ pending specs?)?)$`, has: " spec, | specs, ", is: closes},
	}},
}
