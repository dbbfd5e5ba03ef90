package outcome

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/ansdb/ansdb/internal/judge/runner"
	"github.com/ansdb/ansdb/internal/judge/shell"
)

// Sort is what a check checks. A higher one says more about the work.
type Sort = runner.Sort

// The sorts of check.
const (
	Build = runner.Build
	Lint  = runner.Lint
	Types = runner.Types
	Tests = runner.Tests
)

// nature says how much a check's command tells of it.
type nature uint8

const (
	direct nature = iota // the runner itself, such as pytest
	task                 // a task that is named for its sort, such as "make test"
	vague                // a task or a shell script whose name doesn't say, such as "make check"
	script               // a program that is named like a test, such as test_api.py
)

// program is one that is a check when it has one of the verbs, if it lists
// any, and one of the flags, if it lists any.
type program struct {
	programs, verbs, flags string
	sort                   Sort
	language               string
}

var checkers = []program{
	{programs: "pytest py.test", sort: Tests, language: "python"},
	{programs: "unittest nose2 nosetests", sort: Tests, language: "python"},
	{programs: "manage.py setup.py django-admin", verbs: "test", sort: Tests, language: "python"},
	{programs: "mypy pyright basedpyright pytype", sort: Types, language: "python"},
	{programs: "ty pyrefly pyre", verbs: "check", sort: Types, language: "python"},
	{programs: "ruff", verbs: "check", sort: Lint, language: "python"},
	{programs: "ruff", verbs: "format", flags: "--check --diff", sort: Lint, language: "python"},
	{programs: "flake8 pylint pyflakes pycodestyle bandit", sort: Lint, language: "python"},
	{programs: "black isort", flags: "--check --check-only", sort: Lint, language: "python"},
	{programs: "pre-commit prek", verbs: "run", sort: Lint},
	{programs: "py_compile compileall", sort: Build, language: "python"},
	{programs: "runtests.py", sort: Tests, language: "python"},
	{programs: "hatch rye pdm", verbs: "test", sort: Tests},
	{programs: "uv poetry hatch pdm", verbs: "build", sort: Build},

	{programs: "go", verbs: "test", flags: "-c", sort: Build, language: "go"},
	{programs: "go", verbs: "test", sort: Tests, language: "go"},
	{programs: "gotestsum ginkgo", sort: Tests, language: "go"},
	{programs: "go", verbs: "build", sort: Build, language: "go"},
	{programs: "go", verbs: "vet", sort: Lint, language: "go"},
	{programs: "golangci-lint", verbs: "run", sort: Lint, language: "go"},
	{programs: "gofmt gofumpt", flags: "-l -d", sort: Lint, language: "go"},
	{programs: "staticcheck", sort: Lint, language: "go"},

	{programs: "cargo", verbs: "test t nextest", flags: "--no-run", sort: Build, language: "rust"},
	{programs: "cargo", verbs: "test t nextest", sort: Tests, language: "rust"},
	{programs: "cargo", verbs: "build b", sort: Build, language: "rust"},
	{programs: "cargo", verbs: "check c", sort: Types, language: "rust"},
	{programs: "cargo", verbs: "clippy", sort: Lint, language: "rust"},
	{programs: "cargo", verbs: "fmt", flags: "--check", sort: Lint, language: "rust"},

	{programs: "jest vitest mocha ava jasmine karma tap", sort: Tests, language: "javascript"},
	{programs: "playwright bun deno ng", verbs: "test", sort: Tests, language: "javascript"},
	{programs: "cypress", verbs: "run", sort: Tests, language: "javascript"},
	{programs: "node", flags: "--test", sort: Tests, language: "javascript"},
	{programs: "tsc tsgo vue-tsc svelte-check", sort: Types, language: "javascript"},
	{programs: "deno", verbs: "check", sort: Types},
	{programs: "eslint oxlint stylelint", sort: Lint, language: "javascript"},
	{programs: "biome deno next ng", verbs: "lint check ci", sort: Lint, language: "javascript"},
	{programs: "prettier", flags: "--check -c", sort: Lint, language: "javascript"},
	{programs: "vite next nuxt astro ng", verbs: "build", sort: Build, language: "javascript"},
	{programs: "webpack rollup tsup esbuild", sort: Build, language: "javascript"},

	{programs: "rspec phpunit pest ctest bats prove", sort: Tests},
	{programs: "dotnet swift mix flutter dart zig bazel stack cabal meson rails sbt", verbs: "test", sort: Tests},
	{programs: "dotnet swift flutter zig bazel stack cabal docker", verbs: "build", sort: Build},
	{programs: "mix meson sbt", verbs: "compile", sort: Build},
	{programs: "cmake", flags: "--build", sort: Build},
	{programs: "javac rustc xcodebuild gcc g++ cc clang clang++", sort: Build},
	{programs: "rubocop shellcheck hadolint yamllint markdownlint actionlint swiftlint ktlint phpstan clang-tidy", sort: Lint},
}

// checkersByName has the checkers that list each program, in their order.
var checkersByName = sync.OnceValue(func() map[string][]program {
	byName := map[string][]program{}
	for _, p := range checkers {
		for name := range strings.FieldsSeq(p.programs) {
			byName[name] = append(byName[name], p)
		}
	}
	return byName
})

const (
	// taskRunners run whatever their targets say.
	taskRunners = "make gmake ninja just task tox nox act rake poe invoke npm pnpm yarn bun turbo nx mise moon lerna mage mvn mvnw gradle gradlew"
	// inertFlags make any runner print something instead of checking.
	inertFlags = "--help -h --version --collect-only --co --collectonly --markers --fixtures --setup-plan --list -list --listTests " +
		"--list-tests --dry-run --dryrun --init --showConfig --show-settings --print-config"
	inertVerbs = "help version init list install"
	taskFlags  = shell.NodeFlags + " -f --file --directory -W --workflows --container-architecture -x -pl"
)

// inertShortFlags are inert for one runner, and mean something else to others.
var inertShortFlags = map[string]string{
	"pytest": "-V", "mypy": "-V", "tsc": "-v", "eslint": "-v", "go": "-n", "make": "-n --just-print", "gmake": "-n --just-print",
	"ninja": "-n", "act": "-n -l", "rake": "-n", "tox": "-l", "nox": "-l", "invoke": "-l", "task": "-n -l --summary",
}

// Runners returns the name of each check that a call's command names.
func Runners(call Call) (names []string) {
	checks, _ := namedIn(call)
	for _, c := range checks {
		names = append(names, c.Name)
	}
	return names
}

// namedIn returns the checks that a call names, and the command that most likely printed
// any other report.
func namedIn(call Call) (checks []Check, origin shell.Command) {
	var unnamed, first shell.Command
	for _, command := range call.Commands() {
		c := named(command)
		if sort := call.Tools.sortOf(command); sort != 0 {
			c = newCheck(command, cmp.Or(c.Name, command.Args[0]), sort, task)
		}
		if c.Sort != 0 {
			checks = append(checks, withTestPhase(c)...)
		}
		switch role := RoleOf(command); {
		case c.Sort != 0 && first.Args == nil:
			first = command
		case c.Sort == 0 && (role == Hooks || role == Runs) && unnamed.Args == nil:
			unnamed = command
		}
	}
	if call.Declared != 0 && checks == nil {
		checks = []Check{newCheck(shell.Command{Args: []string{call.Tool}}, call.Tool, call.Declared, task)}
	}
	switch {
	case unnamed.Args != nil:
		return checks, unnamed
	case first.Args != nil:
		return checks, first
	}
	return checks, shell.Command{Args: []string{call.Tool}}
}

func newCheck(c shell.Command, name string, sort Sort, n nature) Check {
	return Check{Report: runner.Report{Runner: name, Sort: sort}, Name: name, Command: c, Asked: c.Args, nature: n}
}

// withTestPhase adds the tests that a Maven or Gradle build runs unless it is told not to.
func withTestPhase(c Check) []Check {
	whole := c.Command.Is("mvn mvnw") && c.Command.Has("package install") || c.Command.Is("gradle gradlew") && c.Command.Has("build")
	if !whole || c.Sort != Build || c.Command.Has("-DskipTests -Dmaven.test.skip -x --exclude-task") {
		return []Check{c}
	}
	tests := c
	tests.Sort, tests.Runner = Tests, c.Command.Program()
	return []Check{c, tests}
}

// named returns the check that a command is by its name, whose Sort is 0 if it is none.
func named(c shell.Command) Check {
	name, verb := c.Program(), c.Verb()
	if name == c.Args[0] && c.Is(inertPrograms) || c.Has(inertFlags) || c.Has(inertShortFlags[name]) {
		return Check{}
	}
	for _, p := range checkersByName()[name] {
		if p.flags != "" && !c.Has(p.flags) {
			continue
		}
		if shell.OneOf(verb, p.verbs) {
			name += " " + verb
		} else if p.verbs != "" || shell.OneOf(verb, inertVerbs) {
			continue
		}
		check := newCheck(c, name, p.sort, direct)
		check.Language = p.language
		return check
	}
	if c.Is(taskRunners) {
		return namedTask(c)
	}
	if check := namedScript(c); check.Sort != 0 {
		return check
	}
	return namedWithin(c)
}

// IsRunner reports whether a command is a runner's own, and so has its arguments.
func IsRunner(c shell.Command) bool {
	check := named(c)
	return check.Sort != 0 && check.nature == direct
}

// namedWithin sees through a wrapper that it doesn't know, as in "zork exec pytest".
func namedWithin(c shell.Command) Check {
	const furthest = 4
	if c.Is(inertPrograms) || c.Is(packageTools) || c.Is("git gh glab tmux") || c.Has(packageVerbs) {
		return Check{}
	}
	for i := 1; i < min(len(c.Args), furthest+1); i++ {
		inner := c
		inner.Args = shell.Unwrap(c.Args[i:])
		if len(inner.Args) == 0 || strings.HasPrefix(c.Args[i-1], "-") && c.Args[i-1] != "--" {
			continue
		}
		if inner.Is(taskRunners) || checkersByName()[inner.Program()] != nil {
			return named(inner)
		}
	}
	return Check{}
}

// namedTask judges a task runner by its targets.
func namedTask(c shell.Command) Check {
	name := c.Program()
	// just hands what follows a recipe's name to the recipe.
	if name == "just" && len(c.Args) > 1 && shell.OneOf(c.Args[1], "-n -l -s --show --summary") {
		return Check{}
	}
	own := c
	if i := slices.Index(c.Args, "--"); i > 0 && c.Is("tox nox") {
		own.Args = c.Args[:i]
	}
	targets := slices.DeleteFunc(own.Operands(taskFlags), func(word string) bool { return strings.Contains(word, "=") })
	language := ""
	if c.Is("npm pnpm yarn bun") {
		if len(targets) > 2 && targets[0] == "workspace" {
			targets = targets[2:]
		}
		if len(targets) > 1 && shell.OneOf(targets[0], "run run-script") {
			targets = targets[1:]
		} else if len(targets) == 0 || shell.OneOf(targets[0], "ci install i add remove view info ls why update audit") {
			return Check{}
		}
		// yarn and pnpm also run a package's program, as in "yarn jest".
		inner := c
		inner.Args = c.Args[slices.Index(c.Args[1:], targets[0])+1:]
		if check := named(inner); check.Sort != 0 {
			return check
		}
		if path.Ext(targets[0]) != "" && strings.Contains(targets[0], "/") {
			return Check{}
		}
		targets, language = targets[:1], "javascript"
	}
	var best Check
	for _, target := range targets {
		if sort := sortOfTarget(name, target); sort > best.Sort {
			best = newCheck(c, name+" "+target, sort, natureOf(target, sort))
		}
	}
	if best.Sort == 0 && c.Is("tox nox") && (len(targets) == 0 || shell.IsPython(strings.Split(targets[0], ",")[0])) {
		best = newCheck(c, name, Tests, vague)
	}
	best.Language = language
	return best
}

// natureOf tells a name that says its sort from one such as "check" or "verify".
func natureOf(name string, sort Sort) nature {
	if sort != Tests || slices.ContainsFunc(splitWords(name), func(word string) bool { return shell.OneOf(word, "test tests pytest unittest runtests t e2e") }) {
		return task
	}
	return vague
}

func sortOfTarget(program, target string) Sort {
	if shell.OneOf(program, "mvn mvnw") && shell.OneOf(target, "package install") || shell.OneOf(program, "gradle gradlew") && target == "assemble" {
		return Build
	}
	return sortOfName(target, "t ci e2e build compile")
}

// sortOfName judges a target or a script by the words of its name. The words in
// extra count only where the caller lists them.
func sortOfName(name, extra string) (sort Sort) {
	for _, word := range splitWords(name) {
		switch {
		case shell.OneOf(word, "clean setup install watch serve dev data gen generate seed create new deploy publish utils helpers lib"):
			return 0
		case shell.OneOf(word, "test tests pytest unittest runtests check checks") || strings.HasPrefix(word, "verif") || shell.OneOf(word, "t ci e2e") && shell.OneOf(word, extra):
			sort = max(sort, Tests)
		case shell.OneOf(word, "typecheck types type tsc mypy pyright"):
			return Types
		case shell.OneOf(word, "lint vet clippy eslint ruff"):
			return Lint
		case shell.OneOf(word, "build compile") && shell.OneOf(word, extra):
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

// namedScript judges a script by its name, as in "./verify_all.sh".
func namedScript(c shell.Command) Check {
	name := c.Program()
	extension := path.Ext(name)
	isShellScript := shell.OneOf(extension, ".sh .bash .ps1") || extension == "" && strings.Contains(c.Args[0], "/") && !path.IsAbs(c.Args[0])
	stem := strings.TrimSuffix(name, extension)
	switch {
	case isShellScript:
		sort := sortOfName(stem, "ci build")
		return newCheck(c, name, sort, natureOf(stem, sort))
	case shell.OneOf(extension, ".py .js .mjs .ts .rb .pl .php") && sortOfName(stem, "") == Tests:
		return newCheck(c, name, Tests, script)
	}
	return Check{}
}
