// Package runner recognises the report of a test runner, compiler, type checker or
// linter in a command's output. It knows nothing of the command, so a run is found
// whatever started it: a task runner, a container, a commit hook or a script.
//
// Output is read in four steps:
//
//  1. lines.go and wrappers.go make each line plain, without colours or a wrapper's prefix.
//  2. index.go finds the few rules that a line could match, without running any.
//  3. gather.go makes parts, such as one Go package, of the lines that match and are not quoted.
//  4. runs.go sums the parts of a run into a Report.
//
// The runners are data. rule.go explains a row, and the rules_*.go files hold them.
// A false failure is the worst mistake, so a shape that no row knows gives no report.
package runner

import (
	"hash/maphash"
	"slices"
	"sync/atomic"
)

// Sort is the sort of check that a runner makes. The zero Sort is that of a task
// runner's verdict, which doesn't say what was checked.
type Sort uint8

// The sorts of check.
const (
	Build Sort = iota + 1
	Lint
	Types
	Tests
)

// String returns "build", "lint", "types" or "tests", and "" for any other Sort.
func (s Sort) String() string {
	names := [...]string{Build: "build", Lint: "lint", Types: "types", Tests: "tests"}
	if int(s) >= len(names) {
		return ""
	}
	return names[s]
}

// MaxReports is the most reports that one output gives. The latest are kept.
const MaxReports = 200

// The most entries that a Report's lists hold.
const (
	MaxFailing = 200
	MaxPassing = 5000
	MaxUnits   = 2000
	MaxPlaces  = 200
)

// Report is what one run of one runner said of itself.
type Report struct {
	// Runner is the usual name of the program, such as "pytest" or "go test".
	Runner string
	Sort   Sort
	// Language is "python", "go", "rust", "javascript" (with TypeScript), "ruby", "java"
	// (any on the JVM), "dotnet", "php", "swift", "c" (with C++), "elixir", or "" for any.
	Language string

	// Failed says that it reports a failure or an error. Warnings alone are neither.
	Failed bool
	// Final says that a closing verdict was seen, and not only the lines of a run that
	// was cut short. A compiler that prints errors and no total is Failed, and not Final.
	Final bool
	// Empty says that it ran no tests at all, and reports no failure.
	Empty bool
	// Counted says that Passed, Failures and Skipped are totals of tests. For the other
	// sorts it is false, and Failures is the number of errors if that was stated.
	Counted                   bool
	Passed, Failures, Skipped int
	// Filtered is the number of tests that the run's own arguments left out.
	Filtered int

	// Failing and Passing have the names of tests as printed, once each and in order.
	Failing, Passing []string
	// FailingUnits and PassingUnits have the packages, crates, modules or test files
	// that were given a verdict.
	FailingUnits, PassingUnits []string
	// Places has the "path:line" of errors.
	Places []string
	// Summary is the closing line, and that of a failing part if there is one. A run
	// with no closing line has its first line that told of a failure, if any.
	Summary string
}

// Reports returns the runs that output reports, in the order in which they begin.
// It takes any bytes, and reads at most half a mebibyte at each end of them.
// The reports share no memory with output. They may be shared, and must not be changed.
func Reports(output string) []Report {
	key := maphash.String(outputSeed, output)
	slot := &recentOutputs[key%uint64(len(recentOutputs))]
	if last := slot.Load(); last != nil && last.key == key && last.length == len(output) {
		return last.reports
	}
	reports, names := slices.Clip(read(output)), 0
	for _, r := range reports {
		names += 1 + len(r.Passing) + len(r.Failing) + len(r.PassingUnits) + len(r.FailingUnits) + len(r.Places)
	}
	if names <= maxRecentNames {
		slot.Store(&recent{key, len(output), reports})
	}
	return reports
}

// recentOutputs spares reading an output again for the importer, the index and each fold in turn.
var (
	recentOutputs [4096]atomic.Pointer[recent]
	outputSeed    = maphash.MakeSeed()
)

// maxRecentNames bounds the memory of one of recentOutputs.
const maxRecentNames = 128

type recent struct {
	key     uint64
	length  int
	reports []Report
}

func read(output string) []Report {
	lines, whole := candidateLines(output)
	if len(lines) == 0 {
		return nil
	}
	parts := gather(withoutCaptured(lines))
	return sum(withoutEnclosed(parts), whole)
}
