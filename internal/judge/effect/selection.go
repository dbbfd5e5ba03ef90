package effect

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
)

// Scope is how much of a project's tests or files a check was asked to take.
type Scope string

// The scopes. It is "" if that can't be told.
const (
	All  Scope = "all"
	Some Scope = "some"
)

// Selection is what a check's arguments pick.
type Selection struct {
	Scope Scope
	// Paths has the files, folders, packages and tests that it was limited to.
	Paths []string
	// Filter is an expression that the names of its tests must match, and Omitted has what it
	// was told to leave out.
	Filter  string
	Omitted []string
}

const (
	filterFlags = "-k -run --run -t --testNamePattern --test-name-pattern -g --grep --example --name -Dtest --tests --filter -R"
	omitFlags   = "--deselect --ignore --ignore-glob -skip --skip --exclude --testPathIgnorePatterns"
	// narrowFlags pick some tests in a way that says nothing of which.
	narrowFlags = "-m --lf --last-failed --onlyChanged --changed --findRelatedTests --shard -short --lib --doc --bin --package -pl --testPathPattern --testPathPatterns"
	// valuedFlags take a word that is no test's path.
	valuedFlags = filterFlags + " " + omitFlags + " " + shell.NodeFlags + " -m -c -o -n -j -W -r --config --rootdir --cov --cov-report --junitxml --junit-xml --tb --maxfail " +
		"--timeout -timeout -count -tags -coverprofile -coverpkg -parallel --parallel --reporter --project --features --manifest-path --target --settings --verbosity " +
		"--ds --cov-config --dist --log-level --reruns --profile --env --durations --basetemp --preload --require --workers --test --bin -pl -f --format -e --output"
	// everything lists the paths that stand for a whole project, or all of its tests.
	everything = ". ... src test tests spec specs __tests__"
	verbs      = "run test t nextest check lint build vet ci format watch exec discover"
)

func selectionOf(check outcome.Check) (s Selection) {
	// A task's own arguments are handed to the runner, whether or not it echoes them.
	s.add(shell.Command{Args: check.Asked}, check)
	if !slices.Equal(check.Asked, check.Command.Args) && check.Name != "" {
		s.add(check.Command, check)
	}
	asked := shell.Command{Args: check.Asked}
	switch {
	case s.Scope == Some, s.Paths != nil, s.Filter != "", s.Omitted != nil, check.Filtered > 0, check.IsScript():
		s.Scope = Some
	case asked.Is("go") && !slices.ContainsFunc(asked.Args, func(arg string) bool { return strings.HasSuffix(arg, "...") }):
		// That is one package, which may be the only one.
	case outcome.IsRunner(asked), strings.HasSuffix(check.Name, " test"), strings.HasSuffix(check.Name, " "+check.Sort.String()):
		s.Scope = All
	}
	return s
}

func (s *Selection) add(c shell.Command, check outcome.Check) {
	isRunner, isTests := outcome.IsRunner(c), check.Sort == outcome.Tests
	if !isRunner && check.Name == "" {
		return // The arguments of an unknown wrapper are its own.
	}
	own := c
	if i := slices.Index(c.Args, "--"); i > 0 && !isRunner {
		c.Args = c.Args[i:]
	} else if !isRunner && c.Has("--filter -F -w --workspace -p -pl") {
		s.Scope, c.Args = Some, c.Args[:1]
	}
	if filters := c.Values(filterFlags); isTests && len(filters) > 0 && (isRunner || c.Args[0] == "--" || !c.Has("-t")) {
		s.Filter = filters[0]
	}
	if isTests {
		s.Omitted = append(s.Omitted, c.Values(omitFlags)...)
	}
	if isTests && c.Has(narrowFlags) || own.Is("cargo") && c.Has("-p --test") {
		s.Scope = Some
	}
	if slices.Contains(check.Asked, "./...") {
		return
	}
	for _, operand := range c.Operands(valuedFlags) {
		clean := strings.TrimSuffix(path.Clean(strings.ReplaceAll(operand, `\`, "/")), "/...")
		switch {
		case shell.OneOf(operand, verbs), shell.OneOf(clean, everything), clean == "", strings.Trim(operand, "0123456789.") == "", strings.ContainsAny(operand, "$="):
		case strings.Contains(operand, "/"), strings.Contains(operand, "::"), strings.Contains(operand, ".") && (isRunner || isSource(operand)):
			s.Paths = append(s.Paths, clean)
		case isRunner && isTests && !own.Is("go"):
			// cargo, Jest and Django take a bare word as a part of a name.
			s.Scope = Some
			if own.Is("cargo") {
				s.Filter = operand
			}
		}
	}
}

// LeavesOut reports whether the arguments plainly keep a test from running. unit is its
// package or file, or "".
func (r *Run) LeavesOut(test, unit string) bool {
	if file, hasFile := fileOfTest(test); hasFile {
		unit = file
	}
	omits := func(omitted string) bool {
		return omitted != "" && strings.Contains(unit+" "+test, strings.TrimPrefix(omitted, "./"))
	}
	if slices.ContainsFunc(r.Omitted, omits) || r.Filter != "" && test != "" && r.filtersOut(test) {
		return true
	}
	return unit != "" && r.Paths != nil && !slices.ContainsFunc(r.Paths, func(picked string) bool { return r.mayPick(picked, test, unit) })
}

// fileOfTest returns the file that a test's name begins with, if it does.
func fileOfTest(test string) (string, bool) {
	file, _, found := strings.Cut(test, "::")
	if !found || !isSource(file) {
		return "", false
	}
	return file, true
}

func (r *Run) filtersOut(test string) bool {
	words := strings.Fields(strings.ToLower(r.Filter))
	switch {
	case r.Language == "python" && len(words) == 2 && words[0] == "not":
		return strings.Contains(strings.ToLower(test), words[1])
	case r.Language == "python":
		return len(words) == 1 && strings.Contains(test, "::") && !strings.Contains(strings.ToLower(test), words[0])
	case r.Language == "go":
		top, _, _ := strings.Cut(r.Filter, "/")
		name, _, _ := strings.Cut(test, "/")
		matches, err := regexp.MatchString(top, name)
		return err == nil && !matches
	case r.Language == "java" && !strings.ContainsAny(r.Filter, "*,#"):
		class, isOmitted := strings.CutPrefix(r.Filter, "!")
		// Gradle names a failing test's class without its package.
		mayPick := slices.ContainsFunc(strings.Split(class, "."), func(name string) bool { return strings.Contains(test, name) })
		return isOmitted && strings.Contains(test, class) || !isOmitted && !mayPick
	case r.Language == "javascript" && !strings.Contains(r.Filter, "^") && r.Command.Has("-t --testNamePattern"):
		// The pattern is matched against the names of the suites and the test, with spaces between.
		matches, err := regexp.MatchString("(?i)"+r.Filter, strings.NewReplacer(" › ", " ", " > ", " ").Replace(test))
		return err == nil && !matches
	case r.Language == "rust":
		return !strings.Contains(test, r.Filter)
	}
	return false
}

// mayPick reports whether an argument may include a test. The two may be written from
// different folders, so it is enough that one holds the other.
func (r *Run) mayPick(picked, test, unit string) bool {
	_, name, _ := strings.Cut(picked, "::")
	if name != "" && test != "" && !strings.Contains(test, name) {
		return false
	}
	return holdsEither(r.pickedFile(picked), flatten(unit))
}

// pickedFile returns the flattened file or folder of an argument, or "" if it may be any.
func (r *Run) pickedFile(picked string) string {
	file, _, _ := strings.Cut(picked, "::")
	if r.Language == "ruby" {
		file, _, _ = strings.Cut(file, ":")
	}
	if r.Language == "go" && path.Ext(file) == ".go" || strings.Contains(file, "*") {
		return ""
	}
	return flatten(file)
}

func holdsEither(file, unit string) bool {
	return strings.Contains(unit, file) || strings.Contains(file, unit) || shell.IsAbs(file) && strings.Contains(unit, path.Base(file))
}
