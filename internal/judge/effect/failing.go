package effect

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
)

// maxFailing is how many tests, and how many of their packages or files, are followed.
const maxFailing = 50

// Failing is a set of tests that have failed, and not passed since. The zero one has none.
type Failing struct {
	// Runner printed them, in a run of the check Name in the folder Dir.
	Runner, Name, Dir string
	// Tests are their names, and Units their packages or files. Runners give one, or both.
	Tests, Units []string
	// Paths has where the tests may be, since no runner says which unit a name is in. They are all
	// the units that failed, or else what the run was limited to.
	Paths []string
}

// FailingIn returns the tests that a run names as failed.
func FailingIn(r *Run) Failing {
	if r.Sort != outcome.Tests {
		return Failing{}
	}
	f := Failing{Runner: r.Runner, Name: r.Name, Dir: r.Dir, Tests: union(r.Failing, nil), Units: union(r.FailingUnits, nil)}
	f.Paths = f.Units
	if len(f.Units) == 0 {
		f.Paths = union(r.Paths, nil)
	}
	if f.Len() == 0 && len(f.Paths) == 1 {
		f.Units = f.Paths
	}
	return f
}

// Len is 0 if the set is empty, and falls with each test or unit that leaves it.
func (f Failing) Len() int { return len(f.Tests) + len(f.Units) }

// With returns the set with another's tests after its own.
func (f Failing) With(other Failing) Failing {
	if other.Len() == 0 {
		return f
	}
	f.Tests, f.Units = union(f.Tests, other.Tests), union(f.Units, other.Units)
	if len(f.Paths) > 0 && len(other.Paths) > 0 {
		f.Paths = union(f.Paths, other.Paths)
	} else {
		f.Paths = nil
	}
	return f
}

// After returns the set as it stands after a run in which those tests failed. The others that the
// run took have passed, unless it didn't get as far as any test, or a pipe may have hidden them.
func (f Failing) After(r *Run, failed Failing) Failing {
	mayHideSome := len(r.Command.Pipe) > 0 && (!r.Counted || len(r.Failing) < r.Failures)
	switch {
	case failed.Len() == 0, len(failed.Tests) == 0 && len(f.Tests) > 0:
		return f
	case mayHideSome:
		return failed.With(f)
	}
	return failed.With(f.LeftOutBy(r))
}

func union(first, second []string) (both []string) {
	for _, name := range slices.Concat(first, second) {
		if len(both) < maxFailing && !slices.Contains(both, name) {
			both = append(both, name)
		}
	}
	return both
}

// Overlaps reports whether two sets have a test in common. Without names it goes by their units.
func (f Failing) Overlaps(other Failing) bool {
	own, others := f.Tests, other.Tests
	if len(own) == 0 || len(others) == 0 {
		own, others = f.Units, other.Units
	}
	return slices.ContainsFunc(own, func(name string) bool {
		// A name that holds a path is written from wherever the run began.
		return slices.ContainsFunc(others, func(other string) bool {
			return name == other || strings.HasSuffix(name, "/"+other) && strings.Contains(other, ".") || strings.HasSuffix(other, "/"+name) && strings.Contains(name, ".")
		})
	})
}

// LeftOutBy returns the tests that a later run plainly did not run. In doubt it ran them.
func (f Failing) LeftOutBy(r *Run) Failing {
	if !r.takesTests() || !f.isOfProject(r) {
		return f
	}
	// A runner that lists what it ran is believed, unless the same check was asked for everything:
	// then a pipe has cut the list, or the file has gone.
	listed := slices.Concat(r.PassingUnits, r.FailingUnits)
	isNarrowed := r.Scope != All || r.Name != f.Name || slices.Contains(r.Command.Args, "--")
	isWhole := len(r.Command.Pipe) == 0
	goesByList := len(listed) > 0 && r.Paths == nil && isNarrowed && isWhole
	// cargo names each test that it ran, and no file.
	goesByNames := r.Language == "rust" && r.Scope == Some && isWhole && r.Passed > 0 && len(r.Passing) == r.Passed
	leavesOut := func(test, unit string) bool {
		isListed := slices.ContainsFunc(listed, func(ran string) bool { return strings.Contains(ran, unit) || strings.HasSuffix(unit, ran) })
		return r.LeavesOut(test, unit) || goesByList && !isListed || goesByNames && test != "" && !slices.Contains(r.Failing, test)
	}
	units := f.Paths
	if len(units) == 0 {
		units = []string{""}
	}
	left := f
	left.Tests = slices.DeleteFunc(slices.Clone(f.Tests), func(test string) bool {
		return slices.Contains(r.Passing, test) || slices.ContainsFunc(units, func(unit string) bool { return !leavesOut(test, unit) })
	})
	// A run that took none of the names shows nothing of their units.
	if len(left.Tests) == 0 || len(left.Tests) < len(f.Tests) {
		left.Units = slices.DeleteFunc(slices.Clone(f.Units), func(unit string) bool { return !leavesOut("", unit) })
	}
	return left
}

// isOfProject reports whether a run may be of the same tests. A project's tests can be run in
// many ways, as by "make test" and by "go test".
func (f Failing) isOfProject(r *Run) bool {
	isSameCheck := r.Name == f.Name && r.Name != "" || r.Reported && r.Runner == f.Runner
	isApart := r.Dir != "" && f.Dir != "" && !strings.Contains(r.Dir, f.Dir) && !strings.Contains(f.Dir, r.Dir)
	return isSameCheck && !isApart
}

// stopsEarly lists the flags with which a runner stops at a failure.
const stopsEarly = "-x -xq -qx -xv -vx -xvs -xs --exitfirst --maxfail --bail -b -failfast --failfast --fail-fast --stop-on-failure"

// NamesAllFailures reports whether every test that a failed run took, and does not name, has passed.
func (r *Run) NamesAllFailures() bool {
	return r.Counted && r.Failures > 0 && len(r.Failing) >= r.Failures && r.Passed > 0 && !r.Command.Has(stopsEarly) && r.Language != "rust"
}
