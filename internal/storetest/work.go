package storetest

import (
	"runtime"
	"runtime/debug"
	"testing"
)

// WantLinear fails if some work allocates over six times as much for an input that is four
// times as large. Unlike time, that doesn't depend on the machine. prepare makes an input of
// a size, and returns each piece of work on it by name. Nothing else may run meanwhile.
func WantLinear(t *testing.T, size int, prepare func(n int) map[string]func()) {
	t.Helper()
	small := map[string]uint64{}
	for name, work := range prepare(size) {
		small[name] = allocated(work)
	}
	for name, work := range prepare(4 * size) {
		if large := allocated(work); large > 6*small[name] {
			t.Errorf("%s allocated %d bytes for %d, and %d for %d", name, small[name], size, large, 4*size)
		}
	}
}

// allocated does the work twice, so that filling caches and building indexes don't count.
// It uses one processor and no collector, since a sync.Pool loses its items to either.
func allocated(work func()) uint64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	var before, after runtime.MemStats
	work()
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
