package runner

// rustError is an error with no code, other than cargo's closing "error: could not compile".
const rustError = `error: (?:[^c]|c[^o]|co[^u])`

var rustRunners = []runner{
	{name: "cargo test", sort: Tests, language: "rust", sums: true, rules: []rule{
		{line: `Running .*deps[/\\](?P<part>\w+)-(?P<key>[0-9a-f]+)(?:\.exe)?\)?$`, is: opens | weak | indented},
		{line: `Doc-tests {part}$`, is: opens | weak},
		{line: `running \d+ tests?$`},
		{line: `test (?P<name>.+) \.\.\. ok$`, is: passes},
		{line: `test (?P<name>.+) \.\.\. FAILED$`, is: fails},
		{line: `---- (?P<name>.+) stdout ----$`, is: captures | fails | weak},
		{line: `failures:$`, is: resumes | weak},
		{line: `test result: (?:ok|FAILED)\. {tally}`, is: closes},
		{line: `error: (?:doc)?test failed, to rerun pass`, is: trails | closes | fails},
		{line: `error: \d+ targets? failed:`, is: trails | closes | fails},
	}},
	{name: "cargo nextest", sort: Tests, language: "rust", all: indented, rules: []rule{
		{line: `Starting \d+ tests? across \d+ binar`, is: opens},
		{line: `PASS \[ *[\d.]+s\] (?:\([ \d/]+\) )?\S+ {name}$`, is: passes},
		{line: `(?:FAIL|TIMEOUT|SIGSEGV|SIGABRT) \[ *[\d.]+s\] (?:\([ \d/]+\) )?\S+ {name}$`, has: "FAIL [|TIMEOUT [|SIGSEGV [|SIGABRT [", is: fails | trails},
		{line: `Summary \[ *[\d.]+s\] +[\d/]+ tests? run: {passed} passed(?: \(.*?\))?{tally}`, is: closes},
		{line: `error: test run failed$`, is: trails | closes | fails},
	}},
	// Clippy prints as the compiler does, and is known by the links to its lints.
	{name: "cargo clippy", sort: Lint, language: "rust", rules: []rule{
		{line: rustError, is: weak},
		{line: `--> (?P<path>\S+\.rs):{row}:\d+$`, is: follows | adjacent | weak | indented},
		{line: `= help: for further information visit \S+rust-clippy`, is: indented},
		{line: `error: could not compile .* due to {failed} previous error`, is: follows | closes},
		{line: `error: could not compile `, is: follows | afterVerdict},
		{line: `Finished .*target\(s\) in `, is: follows | closes | shared | indented},
	}},
	{name: "cargo build", sort: Build, language: "rust", rules: []rule{
		{line: `error\[E\d+\]: `, is: fails},
		{line: rustError, is: weak},
		{line: `--> (?P<path>\S+\.rs):{row}:\d+$`, is: follows | adjacent | weak | indented},
		{line: "error: could not compile `{unit}`", is: follows | afterVerdict | fails},
		{line: "error: could not compile `{unit}`(?:.* due to {failed} previous)?", is: closes | fails},
		{line: `error: aborting due to (?:{failed} )?previous error`, is: closes | fails},
		{line: `error: failed to (?:compile|run custom build command for) `, is: closes | fails},
		{line: `Finished .*target\(s\) in `, is: opens | closes | indented},
	}},
	{name: "rustfmt", sort: Lint, language: "rust", rules: []rule{
		{line: `Diff in (?P<path>\S+\.rs)(?::| at line ){row}:$`, is: fails},
	}},
}
