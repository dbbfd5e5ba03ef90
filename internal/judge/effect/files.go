package effect

import (
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/pattern"
)

// languages has the source files and the settings of each language, as package runner names it.
var languages = []struct{ name, extensions, settings string }{
	{"python", ".py .pyi .pyx", "pyproject.toml setup.cfg pytest.ini tox.ini requirements.txt mypy.ini ruff.toml .flake8"},
	{"go", ".go", "go.mod .golangci.yml .golangci.yaml"},
	{"rust", ".rs", "cargo.toml"},
	{"javascript", ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte", "package.json tsconfig.json biome.json .eslintrc .eslintrc.json"},
	{"ruby", ".rb .erb", "gemfile .rubocop.yml"},
	{"java", ".java .kt .scala .groovy", "pom.xml build.gradle build.gradle.kts"},
	{"dotnet", ".cs .fs .csproj", ""},
	{"php", ".php", "composer.json phpunit.xml"},
	{"swift", ".swift", ""},
	{"c", ".c .h .cc .cpp .cxx .hpp .m", "cmakelists.txt"},
	{"elixir", ".ex .exs", ""},
	{"other", ".dart .zig .hs .ml .lua .pl .pm .r .jl .clj .erl .sol", ""},
}

// languageOf returns the language whose source or settings a file is, or "".
func languageOf(file string) string {
	name := strings.ToLower(path.Base(file))
	for _, l := range languages {
		if extension := path.Ext(name); extension != "" && shell.OneOf(extension, l.extensions) || shell.OneOf(name, l.settings) {
			return l.name
		}
	}
	return ""
}

func isSource(file string) bool { return languageOf(file) != "" }

var (
	testFile    = pattern.Lazy(`(?:^|/)(?:test_[^/]*\.py|tests\.py|[^/]*(?:_test|_spec|\.test|\.spec|Tests?)\.\w+)$`)
	testFolder  = pattern.Lazy(`(?:^|/)(?:tests?|specs?|__tests__|testdata|fixtures|__snapshots__)/`)
	scratchName = pattern.Lazy(`(?i)^_?(?:test_)?(?:repro|reproduce|reproduction|debug|scratch|tmp|temp|demo|try|verify|poc|playground)(?:[_.\d-]|$)|\.(?:bak|orig|tmp)$`)
	// sideFolder holds what no check of the project reads.
	sideFolder = pattern.Lazy(`(?:^|/)(?:\.claude|\.codex|\.gemini|\.cursor|\.git|\.github|scratch|tmp)/`)
)

// IsTestFile reports whether a file has tests.
func IsTestFile(file string) bool {
	return testFile().MatchString(file) || testFolder().MatchString(file) && isSource(file)
}

// IsTemporary reports whether a path is in the system's folders for scratch work.
func IsTemporary(file string) bool {
	return slices.ContainsFunc([]string{"/tmp/", "/private/tmp/", "/var/folders/", "/private/var/", "/var/tmp/", "/dev/"}, func(folder string) bool {
		return strings.HasPrefix(file+"/", folder)
	})
}

// within returns a file's path inside a folder, and whether it is there. A relative path is taken to be.
func within(folder, file string) (string, bool) {
	// With no record of the session's folder, a cd into a project is known only by its last names.
	if folder != "" && !strings.HasPrefix(folder, ".") && !shell.IsAbs(folder) && shell.IsAbs(file) {
		_, inner, found := strings.Cut(file, "/"+folder+"/")
		return inner, found
	}
	if folder == "" || folder == "." || shell.IsAbs(folder) != shell.IsAbs(file) {
		return file, !IsTemporary(file)
	}
	// A system may show one folder under two names, as macOS does with /private.
	return strings.CutPrefix(strings.TrimPrefix(file, "/private"), strings.TrimSuffix(strings.TrimPrefix(folder, "/private"), "/")+"/")
}

// DependsOn reports whether a change to a file could alter the run's outcome. folder is the
// session's, or "". It says no for prose, scratch files, and those of another language or project.
func (r *Run) DependsOn(file, folder string) bool {
	if file == "" {
		return true // It is a patch that doesn't show its files.
	}
	file, inside := within(shell.Resolve(folder, r.Dir), shell.Resolve(folder, file))
	if !inside || strings.Contains(file, "$") || sideFolder().MatchString(file) && !shell.IsAbs(file) || strings.Contains(file, "/.claude/") || strings.HasSuffix("/"+file, "/docs/conf.py") {
		return false
	}
	isPicked := slices.ContainsFunc(slices.Concat(r.Paths, r.Command.Args[:1]), func(picked string) bool {
		picked, _, _ = strings.Cut(picked, "::")
		return strings.Contains(file, strings.TrimPrefix(picked, "./")) && (r.Paths != nil || isSource(picked)) || strings.HasSuffix(picked, file)
	})
	language := languageOf(file)
	switch {
	case scratchName().MatchString(path.Base(file)) && (!strings.Contains(file, "/") || shell.IsAbs(file) || !isSource(file)):
		return isPicked
	case language == "":
		return r.Sort == outcome.Tests && testFolder().MatchString(file) && !shell.OneOf(path.Ext(file), ".md .log .rst")
	case r.Language != "" && language != r.Language:
		return false
	case r.Sort == outcome.Build && testFile().MatchString(file):
		return r.Command.Has("test") || r.Language == "javascript" && r.Runner == "tsc"
	// Tests that were picked by path don't read the other tests, nor a linter the other files.
	case r.Paths != nil && (r.Sort == outcome.Lint || testFile().MatchString(file)):
		return isPicked
	}
	return true
}
