package parallel_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/ansdb/ansdb/internal/sys/parallel"
)

func TestEachVisitsEveryIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, 7, 8, 9, 1000} {
		visits := make([]int, n)
		err := parallel.Each(n, 8, func(i int) error { visits[i]++; return nil })
		if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("n = %d: %v, %v", n, visits, err)
		}
	}
}

func TestEachReturnsTheLowestFailureEvenIfItComesLast(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for range 100 {
		laterFailed := make(chan struct{})
		err := parallel.Each(100, 1, func(i int) error {
			switch i {
			case 3:
				<-laterFailed
			case 9:
				close(laterFailed)
			default:
				return nil
			}
			return fmt.Errorf("at %d", i)
		})
		if err == nil || err.Error() != "at 3" {
			t.Fatalf("got %v", err)
		}
	}
}
