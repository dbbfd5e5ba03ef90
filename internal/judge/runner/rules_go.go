package runner

const (
	goPlace = `(?P<path>(?:[A-Z]:)?[^\s:]+\.go):{row}:\d+: `
	// A program may print any message after a place, so only the compiler's usual ones
	// are known without the line "# package" above them.
	goCompileError = `(?:undefined: |syntax error: |cannot (?:use|convert|assign|infer|range|call) |invalid (?:operation|argument)|assignment mismatch|unknown field |missing |expected |too many |not enough |declared and not used|no required module|no new variables|could not import |"[^"]*" imported |\S+ (?:undefined|redeclared|declared and not used|is not a type))`
	vetCues        = " format %| call has | call needs | lock|arg list ends|unreachable code|self-assignment|struct field tag|the cancel function"
	// goPackageTime is what gotestsum prints after a package, but not after a test.
	goPackageTime = `(?: \((?:cached|[\d.]+[mµ]?s|\d+m[\d.]+s)\))?(?: \(coverage: .*\))?$`
)

var goRunners = []runner{
	{name: "go test", sort: Tests, language: "go", sums: true, rules: []rule{
		{line: `=== RUN `, is: starts},
		{line: `--- PASS: `, is: ends | passes | named | indented},
		{line: `--- FAIL: {name} \(\d`, is: ends | fails | indented},
		{line: `--- SKIP: `, is: ends | skips | indented},
		{line: `ok\s+{part}\s+(?:[\d.]+s|\(cached\))\s.*\[no tests to run\]$`, has: "[no tests to run]", is: closes | empty},
		{line: `ok\s+{part}\s+(?:[\d.]+s|\(cached\))(?:$|\s+coverage:)`, is: closes},
		{line: `\?\s+{part}\s+\[no test files\]$`, is: closes | empty},
		{line: `FAIL\s+{part}\s+(?:\d+\.\d+s|\[(?:build|setup) failed\])$`, is: closes | fails},
		// The last line of a failed run may be all that is left of the failure.
		{line: `FAIL$`, is: follows | adjacent | afterVerdict | closes | fails},
		{line: `panic: test timed out after `, is: fails},
		{line: `panic: `, is: follows | fails},
	}},
	{name: "gotestsum", sort: Tests, language: "go", rules: []rule{
		{line: `✓  {unit}` + goPackageTime, is: passes | weak},
		{line: `✖  {unit}` + goPackageTime, is: fails | weak},
		{line: `PASS \S*?\.(?P<name>(?:Test|Example|Fuzz)\S*) \([\d.]+s\)$`, is: passes},
		{line: `FAIL \S*?\.(?P<name>(?:Test|Example|Fuzz)\S*) \([\d.]+s\)$`, is: fails},
		{line: `=== FAIL: {unit} (?P<name>\S*) (?:\(re-run \d+\) )?\(`, is: fails},
		{line: `DONE (?P<tally>\d+ tests?(?:, \d+ \w+)*) in \d`, is: closes},
		// After reruns the totals include failures that then passed, so they tell nothing.
		{line: `DONE \d+ runs, \d+ tests`, is: closes | voids},
	}},
	{name: "golangci-lint", sort: Lint, language: "go", rules: []rule{
		{line: `(?P<path>[^\s:]+\.go):{row}(?::\d+)?: .* \([a-z][a-z0-9_]{2,}\)$`, has: ".go:", is: fails},
		{line: `0 issues\.$`, is: closes},
		// An issue tracker could print this line too, but not the count for each linter.
		{line: `{failed} issues:$`, has: " issues:", is: weak | closes},
		{line: `\* [a-z0-9_]+: \d+$`, is: follows | adjacent | afterVerdict},
	}},
	{name: "staticcheck", sort: Lint, language: "go", rules: []rule{
		{line: goPlace + `.* \((?:SA|ST|S|U|QF)\d{4}\)$`, has: " (SA| (ST| (S1| (U1| (QF", is: fails},
	}},
	{name: "go vet", sort: Lint, language: "go", rules: []rule{
		{line: goPlace + `(?:\S+ (?:format %|call (?:has|needs) |passes lock by value|arg list ends)|unreachable code$|self-assignment of |struct field tag |the cancel function |.* copies lock)`, has: vetCues, is: fails},
	}},
	{name: "go build", sort: Build, language: "go", rules: []rule{
		{line: `# [\w.-]+(?:/\S+)?(?: \[\S+\])?$`, is: weak},
		{line: `(?:vet: )?` + goPlace + goCompileError, has: ".go:", is: fails},
		{line: `(?:vet: )?` + goPlace + `\S`, has: ".go:", is: follows | adjacent | fails},
	}},
}
