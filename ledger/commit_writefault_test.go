package ledger

import (
	"errors"
	"fmt"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
)

// writeFault is a way for a disk to refuse writes.
type writeFault struct {
	name  string
	cause syscall.Errno
	lasts bool
}

func (f writeFault) hits(op errorfs.Op) bool {
	// A full disk still lets files be deleted.
	return f.cause != syscall.ENOSPC || op.Kind != errorfs.OpRemove && op.Kind != errorfs.OpRemoveAll
}

// strike runs steps with a fault that starts at the nth write. It returns what was
// being done then, or "" if there were fewer writes.
func (f writeFault) strike(o *ordeal, steps []step, nth int) (during string, err error) {
	var (
		writes int
		over   bool
	)
	o.onWrite = func(op errorfs.Op) error {
		if !f.hits(op) {
			return nil
		} else if writes++; writes < nth || over {
			return nil
		} else if writes == nth {
			during = o.doing
		}
		over = !f.lasts
		return f.cause
	}
	for _, s := range steps {
		failures := 0
		for err := o.do(s); err != nil; err = o.do(s) {
			_, damaged := errors.AsType[*IntegrityError](err)
			if failures++; damaged || !errors.Is(err, f.cause) || failures > 3 {
				return "", fmt.Errorf("%s failed, for time %d, with: %w", s.name, failures, err)
			}
			// The cause goes only once the step has been tried again in spite of it.
			o.locked(func() { over = over || failures == 2 })
		}
		if failures > 0 {
			// Success after a failure must be as durable as any. The copy shares the
			// real lock, so it is checked last.
			after := o.afterCut(0, nil)
			defer func() {
				if err == nil {
					err = after.survive(seeded(0))
				}
			}()
		}
	}
	o.locked(func() { over = true })
	return during, o.survive(seeded(0))
}

var (
	oneIOError      = writeFault{"one I/O error", syscall.EIO, false}
	lastingIOErrors = writeFault{"lasting I/O errors", syscall.EIO, true}
	fullDisk        = writeFault{"a full disk", syscall.ENOSPC, true}
)

// sweep runs steps on copies of start, with the fault beginning at one write in every
// stride. It counts the faults in during, by the work that they hit.
func (f writeFault) sweep(start *ordeal, steps []step, first, stride int, during map[string]int) {
	for nth := first; ; nth += stride {
		o := start.afterCut(0, nil)
		doing, err := f.strike(o, steps, nth)
		if err != nil {
			o.t.Fatalf("write %d: %v", nth, err)
		} else if doing == "" {
			if files := must(o.disk.List(o.dir + "/" + dbName)); len(files) > 16 {
				o.t.Errorf("nothing compacted %v", files)
			}
			return
		}
		during[doing]++
	}
}

func reportFailedWrites(t *testing.T, during map[string]int, kindsOfWork int) {
	struck := 0
	for _, n := range during {
		struck += n
	}
	t.Logf("%d writes failed in turn, during %v", struck, during)
	if len(during) < kindsOfWork {
		t.Error("the faults missed some kind of work")
	}
}

func TestAFailedWriteIsAnErrorAndLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	random := seeded(1)
	small := func() step { return appending(random, 3, 40, true) }
	workloads := []struct{ before, steps []step }{
		{steps: []step{small(), small(), appending(random, 3, 100_000, true), closing, small(), replaying(), erasing, small(), closing}},
		{before: shortLives(random, 16), steps: shortLives(random, 2)}, // These compact.
	}
	for i, fault := range []writeFault{oneIOError, lastingIOErrors, fullDisk} {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			dir, stride, during := ordealDir(t), share(31, 1), map[string]int{}
			for _, work := range workloads {
				start := newOrdeal(t, dir)
				for _, s := range work.before {
					check(t, start.do(s))
				}
				fault.sweep(start, work.steps, 1+seeded(i).IntN(stride), stride, during)
			}
			reportFailedWrites(t, during, share(2, 5))
		})
	}
}

// The upgrade has all that is particular to ansdb's own indexes: sessions, revisions,
// a masked copy, and readers that rebuild.
func TestAFailedWriteLosesNothingOfAnUpgrade(t *testing.T) {
	t.Parallel()
	for i, fault := range []writeFault{fullDisk, oneIOError}[:share(1, 2)] {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			random, stride, during := seeded(i), share(61, 3), map[string]int{}
			fault.sweep(newUpgradeOrdeal(t, ordealDir(t)), append(upgradeWork(random, 1), closing), 1+random.IntN(stride), stride, during)
			reportFailedWrites(t, during, share(2, 5))
		})
	}
}
