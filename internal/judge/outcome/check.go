package outcome

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Sort is what a check checks. A higher one says more about the work.
type Sort uint8

// The sorts of check.
const (
	Build Sort = iota + 1
	Lint
	Types
	Tests
)

// Check is a command that runs tests, a build, a type checker or a linter.
type Check struct {
	// Runner is the program, with the subcommand or target that makes it a check.
	Runner string
	Sort   Sort
	// dialect names the summaries that the runner prints. "" allows any.
	dialect string
	exit    exitFate
	muted   bool
}

// runner is a program that is a check when it has one of the verbs, if it lists
// any, and one of the flags, if it lists any.
type runner struct {
	programs, verbs, flags string
	sort                   Sort
	dialect                string
}

var runners = []runner{
	{programs: "pytest py.test", sort: Tests, dialect: "pytest"},
	{programs: "unittest nose2 nosetests", sort: Tests, dialect: "unittest"},
	{programs: "manage.py setup.py django-admin", verbs: "test", sort: Tests, dialect: "unittest"},
	{programs: "mypy pyright basedpyright pytype", sort: Types, dialect: "pytypes"},
	{programs: "ty pyrefly pyre", verbs: "check", sort: Types, dialect: "pytypes"},
	{programs: "ruff", verbs: "check", sort: Lint, dialect: "pylint"},
	{programs: "ruff", verbs: "format", flags: "--check --diff", sort: Lint, dialect: "pylint"},
	{programs: "flake8 pylint pyflakes pycodestyle bandit", sort: Lint, dialect: "pylint"},
	{programs: "black isort", flags: "--check --check-only", sort: Lint, dialect: "pylint"},
	{programs: "pre-commit prek", verbs: "run", sort: Lint},
	{programs: "hatch rye pdm", verbs: "test", sort: Tests},
	{programs: "uv poetry hatch pdm", verbs: "build", sort: Build},

	{programs: "go", verbs: "test", flags: "-c", sort: Build, dialect: "go"},
	{programs: "go", verbs: "test", sort: Tests, dialect: "go"},
	{programs: "gotestsum ginkgo", sort: Tests, dialect: "go"},
	{programs: "go", verbs: "build", sort: Build, dialect: "go"},
	{programs: "go", verbs: "vet", sort: Lint, dialect: "go"},
	{programs: "golangci-lint", verbs: "run", sort: Lint, dialect: "go"},
	{programs: "staticcheck", sort: Lint, dialect: "go"},

	{programs: "cargo", verbs: "test t nextest", flags: "--no-run", sort: Build, dialect: "cargo"},
	{programs: "cargo", verbs: "test t nextest", sort: Tests, dialect: "cargo"},
	{programs: "cargo", verbs: "build b", sort: Build, dialect: "cargo"},
	{programs: "cargo", verbs: "check c", sort: Types, dialect: "cargo"},
	{programs: "cargo", verbs: "clippy", sort: Lint, dialect: "cargo"},
	{programs: "cargo", verbs: "fmt", flags: "--check", sort: Lint, dialect: "cargo"},

	{programs: "jest vitest mocha ava jasmine karma tap", sort: Tests, dialect: "js"},
	{programs: "playwright bun deno ng", verbs: "test", sort: Tests, dialect: "js"},
	{programs: "cypress", verbs: "run", sort: Tests, dialect: "js"},
	{programs: "node", flags: "--test", sort: Tests, dialect: "js"},
	{programs: "tsc tsgo vue-tsc svelte-check", sort: Types, dialect: "tsc"},
	{programs: "deno", verbs: "check", sort: Types},
	{programs: "eslint oxlint stylelint", sort: Lint, dialect: "eslint"},
	{programs: "biome deno next ng", verbs: "lint check ci", sort: Lint},
	{programs: "prettier", flags: "--check -c", sort: Lint, dialect: "eslint"},
	{programs: "vite next nuxt astro ng", verbs: "build", sort: Build},
	{programs: "webpack rollup", sort: Build},

	{programs: "rspec phpunit pest ctest bats prove", sort: Tests},
	{programs: "dotnet swift mix flutter dart zig bazel stack cabal meson rails sbt", verbs: "test", sort: Tests},
	{programs: "dotnet swift flutter zig bazel stack cabal docker", verbs: "build", sort: Build},
	{programs: "mix meson sbt", verbs: "compile", sort: Build},
	{programs: "cmake", flags: "--build", sort: Build},
	{programs: "javac rustc xcodebuild", sort: Build},
	{programs: "rubocop shellcheck hadolint yamllint markdownlint actionlint swiftlint ktlint phpstan clang-tidy", sort: Lint},
}

const (
	// taskRunners run whatever their targets say.
	taskRunners = "make gmake ninja just task tox nox act rake poe invoke npm pnpm yarn bun turbo nx mvn mvnw gradle gradlew"
	// inertFlags make any runner print something instead of checking.
	inertFlags = "--help -h --version --collect-only --co --collectonly --markers --fixtures --setup-plan --list -list --listTests " +
		"--list-tests --dry-run --dryrun --init --showConfig --show-settings --print-config"
	inertVerbs = "help version init list install"
	// verbFlags take a value, and may come before a runner's verb.
	verbFlags = "-C --config --manifest-path --color"
	taskFlags = nodeFlags + " -f --file --directory -W --workflows --container-architecture -x -pl"
)

// inertShortFlags are inert for one runner, and mean something else to others.
var inertShortFlags = map[string]string{
	"pytest": "-V", "mypy": "-V", "tsc": "-v", "eslint": "-v", "go": "-n", "make": "-n --just-print", "gmake": "-n --just-print",
	"ninja": "-n", "act": "-n -l", "rake": "-n", "tox": "-l", "nox": "-l", "invoke": "-l", "task": "-n -l --summary",
}

// FindCheck returns the check that a call runs, if any. Of several it returns
// the one whose failure the output reports, or else the one that says most.
// summary is the runner's own summary line, or "".
func FindCheck(call Call, output string) (check Check, summary string, found bool) {
	checks := checksIn(call.commands(), output)
	if len(checks) == 0 {
		return Check{}, "", false
	}
	slices.SortStableFunc(checks, func(a, b Check) int { return int(b.Sort) - int(a.Sort) })
	for _, c := range checks {
		if v := summarize([]Check{c}, output); v.failed {
			return c, v.line, true
		}
	}
	return checks[0], summarize(checks[:1], output).line, true
}

// Runners returns the runner of each check in a call, and of each task runner that
// its output could yet show to be one.
func Runners(call Call) (runners []string) {
	for _, c := range call.commands() {
		if check := c.check(""); check.Sort != 0 || check.Runner != "" && oneOf(c.program(), taskRunners) {
			runners = append(runners, check.Runner)
		}
	}
	return runners
}

func checksIn(commands []command, output string) (checks []Check) {
	for _, c := range commands {
		if check := c.check(output); check.Sort != 0 {
			check.exit, check.muted = c.exit, c.muted
			checks = append(checks, check)
		}
	}
	return checks
}

func (c command) check(output string) Check {
	program, verb := c.program(), ""
	if c.has(inertFlags) || c.has(inertShortFlags[program]) {
		return Check{}
	}
	if rest := skipFlags(c.args[1:], verbFlags); len(rest) > 0 {
		verb = rest[0]
	}
	for _, r := range runners {
		switch {
		case !oneOf(program, r.programs) || r.flags != "" && !c.has(r.flags):
		case r.verbs == "" && !oneOf(verb, inertVerbs):
			return Check{Runner: program, Sort: r.sort, dialect: r.dialect}
		case oneOf(verb, r.verbs):
			return Check{Runner: program + " " + verb, Sort: r.sort, dialect: r.dialect}
		}
	}
	if oneOf(program, taskRunners) {
		return c.taskCheck(output)
	}
	return c.scriptCheck()
}

// taskCheck judges a task runner by its targets, and then by its output.
func (c command) taskCheck(output string) Check {
	program := c.program()
	// just hands what follows a recipe's name to the recipe.
	if program == "just" && len(c.args) > 1 && oneOf(c.args[1], "-n -l -s --show --summary") {
		return Check{}
	}
	var targets []string
	for args := skipFlags(c.args[1:], taskFlags); len(args) > 0; args = skipFlags(args[1:], taskFlags) {
		if !strings.Contains(args[0], "=") {
			targets = append(targets, args[0])
		}
	}
	if oneOf(program, "npm pnpm yarn bun") {
		if len(targets) > 2 && targets[0] == "workspace" {
			targets = targets[2:]
		}
		if len(targets) > 1 && oneOf(targets[0], "run run-script") {
			targets = targets[1:]
		} else if len(targets) == 0 || oneOf(targets[0], "ci install i add remove view info ls why update audit") {
			return Check{}
		}
		// yarn and pnpm also run a package's program, as in "yarn jest".
		if inner := (command{args: c.args[slices.Index(c.args[1:], targets[0])+1:]}).check(output); inner.Sort != 0 {
			return inner
		}
		targets = targets[:1]
	}
	var best Check
	for _, target := range targets {
		if sort := sortOfTarget(program, target); sort > best.Sort {
			best = Check{Runner: program + " " + target, Sort: sort}
		}
	}
	switch {
	case best.Sort != 0:
		return best
	case oneOf(program, "tox nox") && (len(targets) == 0 || isPython(strings.Split(targets[0], ",")[0])):
		return Check{Runner: program, Sort: Tests}
	}
	return Check{Runner: strings.Join(append([]string{program}, targets[:min(len(targets), 1)]...), " "), Sort: summarize([]Check{{}}, output).sort}
}

func sortOfTarget(program, target string) Sort {
	if oneOf(program, "mvn mvnw") && oneOf(target, "package install") || oneOf(program, "gradle gradlew") && target == "assemble" {
		return Build
	}
	return sortOfName(target, "t ci e2e build compile")
}

// sortOfName judges a target or a script by the words of its name. The words in
// extra count only where the caller lists them.
func sortOfName(name, extra string) (sort Sort) {
	for _, word := range splitWords(name) {
		switch {
		case oneOf(word, "clean setup install watch serve dev data gen generate seed create new deploy publish utils helpers lib"):
			return 0
		case oneOf(word, "test tests pytest unittest runtests check checks") || strings.HasPrefix(word, "verif") || oneOf(word, "t ci e2e") && oneOf(word, extra):
			sort = max(sort, Tests)
		case oneOf(word, "typecheck types type tsc mypy pyright"):
			return Types
		case oneOf(word, "lint vet clippy eslint ruff"):
			return Lint
		case oneOf(word, "build compile") && oneOf(word, extra):
			sort = max(sort, Build)
		}
	}
	if lower := strings.ToLower(name); sort == Tests && (strings.Contains(lower, "fmt") || strings.Contains(lower, "format")) {
		return Lint
	}
	return sort
}

// splitWords splits at punctuation and at camelCase humps, and lower-cases.
func splitWords(name string) []string {
	var spaced strings.Builder
	before := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(before) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		before = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// scriptCheck judges a script by its name, as in "./verify_all.sh".
func (c command) scriptCheck() Check {
	name := c.program()
	extension := path.Ext(name)
	isShellScript := oneOf(extension, ".sh .bash .ps1") || extension == "" && strings.Contains(c.args[0], "/") && !path.IsAbs(c.args[0])
	stem := strings.TrimSuffix(name, extension)
	switch {
	case isShellScript:
		return Check{Runner: name, Sort: sortOfName(stem, "ci build")}
	case oneOf(extension, ".py .js .mjs .ts .rb .pl .php"):
		if sort := sortOfName(stem, ""); sort == Tests {
			return Check{Runner: name, Sort: sort}
		}
	}
	return Check{}
}
