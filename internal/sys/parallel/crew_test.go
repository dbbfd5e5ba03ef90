package parallel_test

import (
	"slices"
	"testing"

	"github.com/ansdb/ansdb/internal/sys/parallel"
)

func TestACrewDoesEachJobOnce(t *testing.T) {
	for _, backlog := range []int{0, 1, 1000} {
		for _, jobs := range []int{1, 2, 500} {
			crew, done := parallel.NewCrew(backlog), make([]int, jobs)
			for i := range done {
				crew.Do(func() { done[i]++ })
			}
			if crew.Finish(); slices.Min(done) != 1 || slices.Max(done) != 1 {
				t.Errorf("with a backlog of %d, the jobs were done %v times", backlog, done)
			}
		}
	}
}
