package runner

const (
	// tick is a mark that may come before a script's or a condensed verdict.
	tick = `(?:[✓✔✅❌✗] *)?`
	// scriptTitle is what a script may call its totals. Any other word could make them
	// the totals of something else, as in "Uploads: 3 passed, 1 failed".
	scriptTitle = tick + `(?i:(?:(?:final |test |tests )?(?:results?|summary|totals?)|tests?|done): *)?`
)

// genericRunners come last, and take the lines that no particular runner did.
var genericRunners = []runner{
	// The wrapper rtk rewrites these runners' reports as one line.
	{name: "pytest", sort: Tests, language: "python", rules: []rule{
		{line: tick + `Pytest: (?P<tally>\d+ passed.*)`, has: "Pytest: ", is: closes},
	}},
	{name: "go test", sort: Tests, language: "go", rules: []rule{
		{line: tick + `Go test: (?P<tally>\d+ passed.*) in \d+ packages?$`, has: "Go test: ", is: closes},
	}},
	{name: "cargo test", sort: Tests, language: "rust", rules: []rule{
		{line: tick + `cargo test: (?P<tally>\d+ passed.*)`, has: "cargo test: ", is: closes},
	}},
	{name: "rtk", sort: Tests, language: "javascript", rules: []rule{
		{line: `PASS \({passed}\) FAIL \({failed}\)`, is: closes},
	}},
	{name: "tsc", sort: Types, language: "javascript", rules: []rule{
		{line: tick + `TypeScript: (?:No errors found$|{failed} errors? in \d+ files?$)`, has: "TypeScript: ", is: closes},
	}},
	{name: "eslint", sort: Lint, language: "javascript", rules: []rule{
		{line: tick + `ESLint: (?:No issues found$|{failed} errors?, \d+ warnings? in )`, has: "ESLint: ", is: closes},
	}},

	// Ruff, Biome and tsc all end with this line.
	{name: "linter", sort: Lint, rules: []rule{
		{line: `Found {failed} errors?\.$`, is: closes},
	}},
	{name: "script", sort: Tests, rules: []rule{
		{line: scriptTitle + `(?P<tally>(?:\d+ tests?, )?\d+ passed[,;] \d+ failed(?:[,;] \d+ (?:skipped|total|errors?))*)(?: \(.*\)| out of \d+(?: tests)?)?\.?$`, has: " passed, | passed; ", is: closes},
		{line: `(?P<tally>(?:\d+ failed, )?\d+ passed(?:, \d+ skipped)?)$`, has: " passed", is: closes},
		{line: scriptTitle + `{passed}(?:/| of | out of )(?P<outOf>\d+) tests passed[.!]?(?: \([\d.]+%\))?$`, has: " tests passed", is: closes},
		{line: tick + `All {passed} tests passed[.!]?$`, has: " tests passed", is: closes},
		{line: tick + `(?i:(?:test )?results?|tests): {passed}/(?P<outOf>\d+) passed[.!]?$`, has: " passed", is: closes},
	}},
}
