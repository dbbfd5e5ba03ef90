package effect

import (
	"testing"

	"github.com/ansdb/ansdb/internal/judge/outcome"
)

func TestARunLeavesOutWhatItDoesNotReach(t *testing.T) {
	unreached := 0
	for _, f := range []Failing{
		{Tests: []string{"tests/test_a.py::test_x"}},
		{Tests: []string{"test_x"}},
		{Tests: []string{"test_x"}, Paths: []string{"tests.test_a"}},
		{Tests: []string{"tests/test_b.py::test_y", "test_x"}, Paths: []string{"other"}},
		{Units: []string{"tests/test_b.py"}},
		{Tests: []string{"test_x"}, Units: []string{"lib"}, Paths: []string{"tests/test_a.py"}},
	} {
		f.Name = "pytest"
		for _, paths := range [][]string{nil, {}, {"tests"}, {"tests/test_a.py"}, {"/src/test_b.py::test_y"}, {"*.py"}, {"docs", "lib"}, {"other/x.py"}} {
			r := new(Run)
			r.Sort, r.Name, r.Paths = outcome.Tests, "pytest", paths
			if r.Reach()(f.Places()) {
				continue
			}
			unreached++
			if left := f.LeftOutBy(r); left.Len() != f.Len() {
				t.Errorf("%q doesn't reach %+v, yet leaves only %+v", paths, f, left)
			}
		}
	}
	if unreached < 15 {
		t.Errorf("only %d sets were out of reach", unreached)
	}
}
