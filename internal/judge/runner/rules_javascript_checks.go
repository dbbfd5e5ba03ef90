package runner

var javascriptChecks = []runner{
	{name: "tsc", sort: Types, language: "javascript", rules: []rule{
		{line: `(?P<path>[^\s:]+)\({row},\d+\): error TS\d+: `, has: "error TS", is: fails},
		{line: `(?P<path>[^\s:]+):{row}:\d+ - error TS\d+: `, has: "error TS", is: fails},
		{line: `error TS\d+: `, is: fails},
		{line: `Found {failed} errors? in (?:\d+ files\.$|the same file|\S+:\d+$)`, is: closes},
		{line: `(?:[AP]M )?(?:- )?Found {failed} errors?\. Watching for file changes`, has: ". Watching for", is: closes},
		{line: `Found {failed} errors?\.$`, is: follows | nearby | closes},
	}},
	{name: "svelte-check", sort: Types, language: "javascript", rules: []rule{
		{line: `svelte-check found {failed} errors? and `, is: closes},
	}},
	{name: "biome", sort: Lint, language: "javascript", rules: []rule{
		// The heading of a diagnostic doesn't say whether it is an error. The next line does.
		{line: `(?P<at>[^\s:]+:\d+):\d+ (?:lint/|assist/|parse)\S* .*━$`, has: " lint/| assist/| parse ", is: weak},
		{line: `(?P<here>[×✖]) (?:[^S]|S[^o])`, has: "^×|^✖", is: follows | adjacent | fails | stands},
		{line: `Checked \d+ files? in \d+\S*s\.`, is: closes},
		{line: `Found {failed} errors?\.$`, is: follows | adjacent | closes},
		{line: `[×✖] Some (?:errors|warnings) were emitted while `, has: " were emitted while ", is: trails | closes | fails | indented},
	}},
	{name: "eslint", sort: Lint, language: "javascript", rules: []rule{
		{line: `(?P<path>/\S+\.(?:[cm]?[jt]sx?|vue|svelte|astro))$`, has: "^/", is: weak},
		{line: `{row}:\d+ +error  +\S`, has: "  error  ", is: fails | indented},
		{line: `✖ \d+ problems? \({failed} errors?, \d+ warnings?\)$`, is: closes},
		{line: `ESLint found too many warnings`, is: trails | closes | fails},
		{line: `✔ No ESLint warnings or errors$`, is: closes},
	}},
	{name: "oxlint", sort: Lint, language: "javascript", rules: []rule{
		{line: `Found \d+ warnings? and {failed} errors?\.$`, is: closes},
	}},
	{name: "prettier", sort: Lint, language: "javascript", rules: []rule{
		{line: `\[warn\] (?P<unit>\S+\.\w+)$`, is: fails | weak},
		{line: `\[warn\] Code style issues found in (?:{failed} files)?`, is: closes | fails},
		{line: `All matched files use Prettier code style!$`, is: closes},
	}},
	{name: "astro", sort: Build, language: "javascript", rules: []rule{
		{line: `\d+ page\(s\) built in `, has: " page(s) built", is: closes},
	}},
	{name: "vite", sort: Build, language: "javascript", rules: []rule{
		{line: `✓ built in \d`, is: closes},
		{line: `[x✗] Build failed in \d`, has: " Build failed in ", is: closes | fails},
		{line: `error during build:$`, is: trails | closes | fails},
	}},
	{name: "next build", sort: Build, language: "javascript", rules: []rule{
		// Types are checked and pages made after this line, so it is not the verdict.
		{line: `✓ Compiled successfully`},
		{line: `Route \((?:app|pages)\)`, is: trails | closes},
		{line: `Failed to compile\.$`, is: closes | fails},
		{line: `> Build (?:error occurred|failed because of webpack errors)$`, is: trails | closes | fails},
	}},
	{name: "webpack", sort: Build, language: "javascript", rules: []rule{
		{line: `webpack (?:[\d.]+ )?compiled with {failed} errors?`, is: closes},
		{line: `webpack (?:[\d.]+ )?compiled (?:successfully|with \d+ warnings?)`, is: closes},
	}},
	{name: "tsup", sort: Build, language: "javascript", sums: true, rules: []rule{
		{line: `(?:ESM|CJS|DTS|IIFE) \S+ Build success in \d`, has: " Build success in ", is: closes},
		{line: `(?:ESM|CJS|DTS|IIFE) Build (?:failed|error)$`, has: " Build failed| Build error", is: closes | fails},
	}},
	{name: "esbuild", sort: Build, language: "javascript", rules: []rule{
		{line: `[✘X] \[ERROR\] `, has: " [ERROR] ", is: fails | weak},
		{line: `{path}:{row}:\d+:$`, has: ".js:|.ts:|.jsx:|.tsx:", is: follows | adjacent | indented},
		{line: `{failed} errors?$`, has: " error", is: follows | nearby | closes},
		{line: `⚡ Done in \d+m?s$`, is: closes},
	}},
	{name: "bun build", sort: Build, language: "javascript", rules: []rule{
		{line: `Bundled \d+ modules? in \d`, is: closes},
	}},
}
