package runner

// taskRunners give a verdict on what they ran, and don't say what sort of thing that was.
var taskRunners = []runner{
	{name: "make", sums: true, rules: []rule{
		{line: `g?make(?:\[\d+\])?: \*\*\* .*(?:Error \d+|Stop\.)$`, has: ": *** ", is: closes | fails},
	}},
	{name: "just", sums: true, rules: []rule{
		{line: `error: [Rr]ecipe .* failed`, is: closes | fails},
	}},
	{name: "task", sums: true, rules: []rule{
		{line: `task: Failed to run task "`, is: closes | fails},
	}},
	{name: "mise", sums: true, rules: []rule{
		{line: `ERROR task failed$`, is: closes | fails},
	}},
	{name: "npm", sums: true, rules: []rule{
		{line: `npm (?:ERR!|error) (?:Test failed|Lifecycle script|code ELIFECYCLE)`, is: closes | fails},
	}},
	{name: "pnpm", sums: true, rules: []rule{
		{line: `[\s\x{2009}\[]*(?:ELIFECYCLE|ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL)\b`, has: "ELIFECYCLE|ERR_PNPM_", is: closes | fails},
	}},
	{name: "yarn", sums: true, rules: []rule{
		{line: `error Command failed with exit code \d`, is: closes | fails},
	}},
	{name: "bun run", sums: true, rules: []rule{
		{line: `error: script ".*" exited with code [1-9]`, is: closes | fails},
		{line: `Exited with code [1-9]\d*$`, is: closes | fails},
	}},
	{name: "turbo", rules: []rule{
		{line: `Tasks: +\d+ successful, \d+ total$`, is: closes},
		{line: `Failed: +\S+#\S+`, is: follows | closes | fails},
		{line: `ERROR +run failed: command +exited`, is: trails | closes | fails},
	}},
	{name: "nx", rules: []rule{
		{line: `(?:> +)?NX +Successfully ran targets? `, has: " Successfully ran ", is: closes},
		{line: `(?:> +)?NX +(?:Running targets? .* failed$|Ran targets? .* for )`, has: " Running target| Ran target", is: closes | fails},
	}},
	{name: "tox", rules: []rule{
		{line: `congratulations :\)`, is: closes},
		{line: `evaluation failed :\(`, is: closes | fails},
	}},
	{name: "nox", sums: true, rules: []rule{
		{line: `nox > Session \S+ was successful`, is: closes},
		{line: `nox > Session \S+ failed`, is: closes | fails},
	}},
	{name: "act", sums: true, rules: []rule{
		{line: `🏁 +Job succeeded`, is: closes},
		{line: `🏁 +Job failed`, is: closes | fails},
		{line: `Error: Job '.*' failed`, is: closes | fails},
	}},
	{name: "husky", sums: true, rules: []rule{
		{line: `husky - \S+ (?:script failed|hook exited with code)`, is: closes | fails},
	}},
	// A rule with a "tool" reports one hook, whose name gives the sort. See hooks.go.
	{name: "pre-commit", rules: []rule{
		{line: `(?P<tool>\w.*?)\.{3,}Passed$`, has: "..Passed", is: closes},
		{line: `(?P<tool>\w.*?)\.{3,}Failed$`, has: "..Failed", is: closes | fails},
	}},
	{name: "lefthook", rules: []rule{
		{line: `✔️ +(?P<tool>[\w:-]+) \([\d.]+ seconds\)$`, is: closes},
		{line: `🥊 +(?P<tool>[\w:-]+)(?:: .*?)?(?: \([\d.]+ seconds\))?$`, is: closes | fails},
	}},
}
