package effect

import (
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
)

// Places is where a set of failing tests may be, in a form that is quick to compare with many runs.
type Places []string

// Places returns every unit that [Failing.LeftOutBy] may ask about. An empty one is anywhere.
func (f Failing) Places() Places {
	units := slices.Concat(f.Paths, f.Units)
	for _, test := range f.Tests {
		file, hasFile := fileOfTest(test)
		if hasFile || len(f.Paths) == 0 {
			units = append(units, file)
		}
	}
	for i, unit := range units {
		units[i] = flatten(unit)
	}
	slices.Sort(units)
	return slices.Compact(units)
}

// Reach returns a quick test of whether a run may have taken tests in some places, or nil if it
// took none. Where that says no, [Failing.LeftOutBy] leaves out all that the run doesn't name as passing.
func (r *Run) Reach() func(Places) bool {
	if !r.takesTests() {
		return nil
	}
	var files []string
	for _, picked := range r.Paths {
		files = append(files, r.pickedFile(picked))
	}
	return func(places Places) bool {
		for _, file := range files {
			if slices.ContainsFunc(places, func(unit string) bool { return holdsEither(file, unit) }) {
				return true
			}
		}
		return r.Paths == nil || len(places) > 0 && places[0] == ""
	}
}

func (r *Run) takesTests() bool {
	return r.Sort == outcome.Tests && !r.Empty && !r.NotRun && !r.Baseline
}

// Stems returns the last part of each test's and unit's name. Sets that overlap have one in common.
func (f Failing) Stems() []string {
	stems := slices.Concat(f.Tests, f.Units)
	for i, name := range stems {
		_, stems[i] = path.Split(name)
	}
	return stems
}

// flatten writes a file as Python names a module, with slashes for the dots.
func flatten(file string) string {
	return strings.ReplaceAll(strings.ReplaceAll(file, ".py", ""), ".", "/")
}
