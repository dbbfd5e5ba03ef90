package runner

import (
	"slices"
	"strings"
)

// hookWords gives the sort of a commit hook by a word of its name. The first row counts.
var hookWords = []struct {
	words    string
	sort     Sort
	language string
}{
	{"pytest unittest", Tests, "python"},
	{"jest vitest mocha", Tests, "javascript"},
	{"rspec", Tests, "ruby"},
	{"mypy pyright basedpyright ty pyrefly", Types, "python"},
	{"tsc", Types, "javascript"},
	{"ruff flake8 pylint black isort bandit pydocstyle", Lint, "python"},
	{"eslint biome oxlint", Lint, "javascript"},
	{"golangci gofmt gofumpt goimports vet staticcheck", Lint, "go"},
	{"clippy rustfmt", Lint, "rust"},
	{"rubocop", Lint, "ruby"},
	{"lint linter format fmt prettier shellcheck yamllint markdownlint actionlint hadolint", Lint, ""},
	{"typecheck types type", Types, ""},
	// The hook "python tests naming" runs no tests.
	{"naming", 0, ""},
	{"test tests", Tests, ""},
	{"build compile", Build, ""},
}

// describeHook gives a hook's report the sort that its name shows, and reports whether
// to keep it. A hook that is no known check matters only if it failed.
func describeHook(r *Report, name string) (keep bool) {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r > 127 || !isWordByte(byte(r)) })
	for _, row := range hookWords {
		for word := range strings.FieldsSeq(row.words) {
			if !slices.Contains(words, word) {
				continue
			}
			r.Sort, r.Language = row.sort, row.language
			if row.language != "" {
				r.Runner = word
			}
			return r.Sort != 0 || r.Failed
		}
	}
	return r.Failed
}
