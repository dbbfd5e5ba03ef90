// Package parallel spreads independent work over the machine's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every i in [0, n), handing out grain of them at a time.
// Up to one grain runs on the caller's goroutine alone. It returns the error of
// the lowest i that failed, so the result doesn't depend on scheduling.
func Each(n, grain int, work func(i int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		failedAt = n
		failure  error
	)
	run := func() {
		for {
			start := int(next.Add(int64(grain))) - grain
			if start >= n {
				return
			}
			for i := start; i < min(start+grain, n); i++ {
				if err := work(i); err != nil {
					next.Store(int64(n))
					mu.Lock()
					if i < failedAt {
						failedAt, failure = i, err
					}
					mu.Unlock()
					return
				}
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), (n+grain-1)/grain) - 1 {
		helpers.Go(run)
	}
	run()
	helpers.Wait()
	return failure
}
