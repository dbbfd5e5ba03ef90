package runner

const (
	mavenLevel = `(?:\[(?:INFO|WARNING|ERROR)\] )?`
	gradleTest = `> Task \S*:(?:test|\w+Test|test\w+UnitTest)`
)

var jvmRunners = []runner{
	{name: "maven", sort: Tests, language: "java", sums: true, rules: []rule{
		{line: mavenLevel + `Tests run: \d+, Failures: 0, Errors: 0, .* in {unit}$`, has: "Tests run: ", is: passes},
		{line: mavenLevel + `Tests run: .*<<< (?:FAILURE|ERROR)!(?: -+ in {unit})?$`, has: "Tests run: ", is: fails},
		{line: `(?:\[ERROR\] )?{name} +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!$`, has: "Time elapsed: ", is: fails},
		{line: `\[ERROR\]   (?P<name>\w+\.\w+):\d+ `, has: "[ERROR]   ", is: fails | weak},
		{line: mavenLevel + `(?P<tally>Tests run: \d+, Failures: \d+, Errors: \d+(?:, Skipped: \d+)?)(?:, Flakes: \d+)?$`, has: "Tests run: ", is: closes},
		{line: `\[INFO\] (?:No tests to run|Tests are skipped)\.$`, is: opens | closes | empty},
	}},
	{name: "maven", sort: Build, language: "java", rules: []rule{
		{line: `\[ERROR\] COMPILATION ERROR`, is: fails},
		{line: `\[ERROR\] (?P<path>\S+\.(?:java|kt|scala)):\[{row},\d+\] `, is: fails | trails},
		{line: `\[INFO\] BUILD FAILURE$`, is: follows | closes | fails},
		{line: `\[INFO\] BUILD SUCCESS$`, is: closes},
	}},
	// Gradle prints no totals unless a test fails, so its tests are known by their task.
	{name: "gradle", sort: Tests, language: "java", rules: []rule{
		{line: gradleTest + `(?: UP-TO-DATE| FROM-CACHE)?$`},
		{line: gradleTest + ` FAILED$`, is: trails | fails | stands},
		{line: `(?P<name>[\w.$]+ > .+) PASSED$`, has: " PASSED", is: passes},
		{line: `(?P<name>[\w.$]+ > .+) FAILED$`, has: " FAILED", is: fails | stands},
		{line: `{total} tests? completed, (?P<tally>\d+ failed.*)`, has: " completed, ", is: closes},
		{line: `BUILD SUCCESSFUL in \d`, is: follows | closes | shared},
	}},
	{name: "gradle", sort: Build, language: "java", rules: []rule{
		{line: `> Task \S*:compile\w+ FAILED$`, is: fails},
		{line: `e: (?:file://)?(?P<path>\S+\.kts?):{row}:\d+ `, is: fails},
		{line: `BUILD FAILED in \d`, is: follows | closes | fails},
		{line: `BUILD SUCCESSFUL(?: in \d|$)`, is: closes},
	}},
	{name: "javac", sort: Build, language: "java", rules: []rule{
		{line: `(?P<path>\S+\.java):{row}: error: `, has: ".java:", is: fails},
		{line: `{failed} errors?$`, has: " error", is: follows | nearby | closes},
	}},
	// A build that fails for another reason than its compiler may have compiled well.
	{name: "maven", language: "java", rules: []rule{
		{line: `\[INFO\] BUILD FAILURE$`, is: closes | fails},
	}},
	{name: "gradle", language: "java", rules: []rule{
		{line: `BUILD FAILED(?: in \d|$)`, is: closes | fails},
	}},
}
