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
			after := &ordeal{t: o.t, dir: o.dir, disk: o.disk.cut(0, nil), promise: o.promise}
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

func TestAFailedWriteIsAnErrorAndLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	random := seeded(1)
	small := func() step { return appending(random, 3, 40, true) }
	workloads := []struct{ before, steps []step }{
		{steps: []step{small(), small(), appending(random, 3, 100_000, true), closing, small(), replaying(), erasing, small(), closing}},
		{before: shortLives(random, 16), steps: shortLives(random, 2)}, // These compact.
	}
	for i, fault := range []writeFault{{"one I/O error", syscall.EIO, false}, {"lasting I/O errors", syscall.EIO, true}, {"a full disk", syscall.ENOSPC, true}} {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			dir, stride := ordealDir(t), share(31, 1)
			struck, during := 0, map[string]int{}
			for _, work := range workloads {
				start := &ordeal{t: t, dir: dir, disk: newDisk(dir)}
				for _, s := range work.before {
					check(t, start.do(s))
				}
				for nth := 1 + seeded(i).IntN(stride); ; nth += stride {
					o := &ordeal{t: t, dir: dir, disk: start.disk.cut(0, nil), promise: start.promise}
					doing, err := fault.strike(o, work.steps, nth)
					if err != nil {
						t.Fatalf("write %d: %v", nth, err)
					} else if doing == "" {
						if files := must(o.disk.List(dir + "/" + dbName)); len(files) > 16 {
							t.Errorf("nothing compacted %v", files)
						}
						break
					}
					struck++
					during[doing]++
				}
			}
			t.Logf("%d writes failed in turn, during %v", struck, during)
			if len(during) < share(2, 5) {
				t.Error("the faults missed some kind of work")
			}
		})
	}
}
