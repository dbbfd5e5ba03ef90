package sentence

import (
	"strings"
	"sync"

	"github.com/ansdb/ansdb/internal/judge/outcome"
)

// class is the set of parts that a word can play.
type class uint64

const (
	stop        class = 1 << iota // ends a clause
	label                         // stands between a name and its status
	joiner                        // joins subjects or clauses
	determiner                    // starts a subject
	whole                         // qualifies a subject without narrowing it
	count                         // a number, or a ratio of all to all
	filler                        // may stand between a subject and its verb
	success                       // says that a check passes
	action                        // says so only with a manner: "runs"
	manner                        // "cleanly"
	follower                      // may come after a success, which has no object
	preposition                   // starts a phrase that narrows a subject
	fault                         // what a passing check has none of
	none                          // "no"
	finds                         // "reports"
	runner                        // a program that runs a check
	launcher                      // runs a runner: "npx"
	taskRunner                    // runs a project's own targets: "make"
	generic                       // a check of no one sort: "verification"
	vague                         // narrows a subject without saying to what: "new"
	product                       // something that is built
	negation
	unreal       // makes what follows a wish, a plan, a condition or hearsay
	nearby       // does so only within its own clause: "to"
	hearsay      // "says"
	other        // someone else who runs checks
	interjection // "Great,"
	quantity     // "most"
	past         // places a clause before now, or somewhere else
	partial      // admits that something does not pass
	order        // starts an instruction
	speaker      // "I"
	planning     // marks a heading as that of a plan
)

// words lists each class. An underscore joins the words of one name.
var words = [...]struct {
	class class
	list  string
}{
	{stop, `so_far , ; : - ( ) | ✓ but so because since while though although which but_now`},
	{label, `: - | ( ✓`},
	{joiner, `and & + , plus`},
	{determiner, `the all every each both my our your its their this that these those a an`},
	{whole, `the all every each of full entire whole complete our your project project's automated now still also again
		production prod release final local python go rust java javascript js typescript ts maven gradle npm cargo total 100% repo repository workspace overall ci`},
	{vague, `new newly added existing pre-existing preexisting focused focussed targeted relevant related affected remaining other my own these those
		this that both first second third last latest same original updated modified changed touched rebuilt specific selected individual single regular
		actual current failing previously previously-failing formerly fixed additional associated corresponding applicable long short quick
		isolation one i we i've wrote just module modules package packages file files directory folder class case cases project project's its their a an`},
	{count, `one two three four five six seven eight nine ten eleven twelve 100%`},
	{filler, `was were is are has have been now still all both also again already do does finally indeed actually currently fully completely
		remain remains stay stays continue_to continues_to back_to came_back comes_back looks look went turned do did too functionally status result results`},
	{success, `pass passes passed passing green succeed succeeds succeeded succeeding successful success clean ok happy`},
	{action, `run runs ran running complete completes completed finishes finished works working exits exited executed
		linted build builds built building compile compiles compiled compiling type-checks typechecks type_checks lints`},
	{manner, `successfully cleanly clean fine green ok`},
	{follower, `now again too also still successfully cleanly clean fine locally consistently reliably completely fully perfectly correctly
		with without in on for after across and & + as under at here including confirming indicating showing this_time today for_now without_any so_far normally already either inside via using against
		when before except end-to-end first unchanged thanks which`},
	{preposition, `in for of from under on across`},
	{fault, `error errors warning warnings issues problems violations failures fail failed failing findings complaints regressions`},
	{none, `no 0 zero without without_any no_more no_remaining`},
	{finds, `reports report reported shows showed finds found returns returned gives has with`},
	{launcher, `npx bunx uv uvx poetry pipenv pdm hatch run python python3 -m bundle exec rtk time env`},
	{taskRunner, `npm pnpm yarn bun deno make just mise task rake nx turbo gradle gradlew ./gradlew mvn mvnw ./mvnw composer bazel mix swift zig`},
	{generic, `checks check verification verifications validation validations hooks hook pre-commit precommit pre-push gates gate ci rerun re-run`},
	{nearby, `to only then where how why before expected example required requirement wrote user author reviewer can need needs plan
		pending waiting making keeping getting checking verifying unknown possible`},
	{hearsay, `said says say saying reports reported reported_that reports_that confirmed confirms according told mentioned states stated claims claimed`},
	{other, `worker workers subagent subagents sub-agent sub-agents agent agents teammate reviewer user you
		ci circleci travis gitlab buildkite github jenkins pr mergeable your_machine your_end your_side your_run your_output`},
	{interjection, `good great perfect excellent nice okay yes done thought`},
	{quantity, `most mostly some almost nearly half partially majority`},
	{product, `everything it code codebase project app application crate package module workspace binary library frontend backend all
		packages crates modules workspaces file`},
	{negation, `not never no none neither nor cannot without nothing no_longer unable`},
	{unreal, `if unless until once when whenever whether assuming assume provided suppose should would could might may must will shall can
		hope hopefully hoping expect expects expecting likely probably presumably maybe perhaps think believe guess seems seem appears appear
		ensure ensures ensuring sure let let's lets going_to need needs want wants try trying please to before goal goals todo
		verifying checking require requires required requirement criteria criterion so_that as_long why how
		said says say saying claim claims claimed claiming mentioned told wrote states stated according reportedly supposedly
		reported_that reports_that example e.g imagine ideally only making keeping getting waiting pending expected next then plan
		luck false untrue means supposing in_case where reads confirming double-checking rechecking re-checking
		checks_that verifies asserts guarantees enforces unclear unsure uncertain unknown doubt possible possibly wonder unverified unconfirmed
		user reviewer author readme`},
	{past, `was were had previously earlier originally initially formerly yesterday before used_to last_week last_time baseline prior
		previous last_session last_commit old ago upstream manual manually sometimes usually intermittently occasionally vacuously
		if unless until once when whenever only on_main on_master`},
	{partial, `except excluding apart_from aside_from other_than all_but
		fail fails failed failing failure failures broken broke red flaky ✗ ?`},
	{order, `verify confirm check ensure make run rerun re-run keep get see fix add write test_that validate commit merge wait watch repeat`},
	{speaker, `i we i've we've`},
	{planning, `plan plans planned steps step todo todos to-do criteria criterion goal goals objective objectives requirements requirement
		acceptance definition expected checklist proposed strategy approach remaining_work next target targets deliverables prerequisites
		before previously baseline example examples template manual`},
}

// checks lists the names of each sort of check, and its runners.
var checks = [...]struct {
	sort           outcome.Sort
	names, runners string
}{
	{outcome.Tests,
		`test tests specs suite suites test_suite test_suites test_case test_cases test_run test_results test_file test_files doctests testsuite
		test_function test_functions subtests spec testcases`,
		`pytest unittest tox nox jest vitest mocha playwright cypress rspec junit ctest phpunit go_test cargo_test cargo_nextest
		mvn_test mvn_verify mvnw_test mvnw_verify gradle_test gradlew_test ./gradlew_test ./mvnw_test ./mvnw_verify
		npm_test pnpm_test yarn_test bun_test deno_test make_test just_test dotnet_test
		gotestsum nextest pest minitest mix_test swift_test rails_test`},
	{outcome.Build,
		`build builds rebuild compilation compile`,
		`go_build cargo_build cargo_check mvn_compile mvn_package mvn_install gradle_build ./gradlew_build javac webpack vite_build
		npm_build pnpm_build yarn_build bun_build make_build dotnet_build`},
	{outcome.Lint,
		`lint lints linter linters linting lint_check lint_checks linting_checks
		formatting formatter fmt format_check format_checks static_analysis`,
		`ruff ruff_check flake8 pylint eslint biome clippy cargo_clippy golangci-lint staticcheck vet go_vet checkstyle shellcheck
		npm_lint pnpm_lint yarn_lint bun_lint make_lint
		oxlint stylelint rubocop swiftlint ktlint markdownlint gofmt gofumpt go_fmt rustfmt cargo_fmt prettier black isort ruff_format`},
	{outcome.Types,
		`types typecheck typechecks typechecking typechecker type-check type-checks type-checking type-checker
		type_check type_checks type_checking type_checker typescript`,
		`mypy pyright basedpyright svelte-check ty ty_check tsc vue-tsc npm_typecheck pnpm_typecheck yarn_typecheck npm_type-check`},
}

// vocabulary is built on first use, since the hook pays for every init.
var vocabulary = sync.OnceValue(func() map[string]token {
	v := make(map[string]token, 1024)
	add := func(list string, c class, sort outcome.Sort) {
		for word := range strings.FieldsSeq(list) {
			word = strings.ReplaceAll(word, "_", " ")
			t := token{word: word, class: v[word].class | c, sort: max(v[word].sort, sort)}
			if t.is(runner) {
				t.program = word
			}
			v[word] = t
		}
	}
	for _, w := range words {
		add(w.list, w.class, 0)
	}
	for _, c := range checks {
		add(c.names, 0, c.sort)
		add(c.runners, runner, c.sort)
	}
	// These words change nothing, so the pair reads as its first.
	for _, pair := range [...]string{"npm run", "pnpm run", "yarn run", "bun run", "mvn clean", "gradle clean", "./gradlew clean"} {
		program, _, _ := strings.Cut(pair, " ")
		v[pair] = token{word: program}
	}
	return v
})
