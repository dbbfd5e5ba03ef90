package ledger

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
)

// mixedWork does some of everything.
func mixedWork(random *rand.Rand) (steps []step) {
	for _, i := range random.Perm(12) {
		ids := random.IntN(2) == 0
		steps = append(steps, appending(random, 1+random.IntN(5), 40, ids))
		switch i {
		case 0, 1:
			steps = append(steps, erasing)
		case 2:
			steps = append(steps, replaying())
		case 3:
			steps = append(steps, replaying("bulky", "identity"))
		case 4:
			steps = append(steps, appending(random, 400, 100, ids))
		case 5:
			steps = append(steps, appending(random, 3, 100_000, ids), closing) // enough for closing to flush
		case 6, 7:
			steps = append(steps, closing)
		}
	}
	return steps
}

// shortLives leaves a table for each of n processes. Sixteen start a compaction.
func shortLives(random *rand.Rand, n int) (steps []step) {
	for range n {
		steps = append(steps, appending(random, 2, 40, true), closing)
	}
	return steps
}

// heavyWork fills memtables, so that they are flushed and WALs are reused under the appends.
func heavyWork(random *rand.Rand) (steps []step) {
	for range 9 {
		steps = append(steps, appending(random, 2, 400_000, false), appending(random, 1, 40, true))
	}
	return steps
}

// isCompaction knows the end of one by its deleting a table.
func isCompaction(op errorfs.Op) bool {
	return op.Kind == errorfs.OpRemove && strings.HasSuffix(op.Path, ".sst")
}

func TestAPowerCutLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	var (
		dir, wanted      = ordealDir(t), share(40, 1000)
		odds             = share(25, 8)
		cuts, compacted  int
		during, outcomes = map[string]int{}, map[string]int{}
		survivor         *ordeal
	)
	for life := 0; cuts < wanted || life < 2; life++ {
		random, chance := seeded(2*life), seeded(2*life+1)
		o := &ordeal{t: t, dir: dir, disk: newDisk(dir)}
		steps := mixedWork(random)
		switch {
		case life%8 == 1:
			steps = shortLives(random, 20)
		case life%16 == 4:
			steps = heavyWork(random)
		case life%4 == 3 && survivor != nil:
			o = survivor // One power cut follows another.
		}
		var left []*ordeal
		o.onWrite = func(op errorfs.Op) error {
			if isCompaction(op) {
				compacted++
			}
			if cuts < wanted && chance.IntN(odds) == 0 {
				percent := []int{0, 0, 30, 70, 100}[chance.IntN(5)]
				p := o.promise
				p.events = p.events[:len(p.events):len(p.events)]
				left = append(left, &ordeal{t: t, dir: dir, disk: o.disk.cut(percent, chance), promise: p, doing: o.doing})
				cuts++
			}
			return nil
		}
		for _, s := range append(steps, closing) {
			check(t, o.do(s))
		}
		for _, survivor = range left {
			doing, before := survivor.doing, survivor.promise
			if err := survivor.survive(random); err != nil {
				t.Fatalf("life %d, a cut during %s: %v", life, doing, err)
			}
			during[doing]++
			if before.appending != nil || before.erasing != nil {
				// Surviving adds two events.
				outcomes[doing+map[bool]string{false: " undone", true: " done"}[len(survivor.promise.events) > len(before.events)+2]]++
			}
		}
	}
	t.Logf("%d power cuts, during %v; what was under way: %v; %d tables were compacted", cuts, during, outcomes, compacted)
	if compacted == 0 || len(during) < share(2, 5) || len(outcomes) < share(1, 4) {
		t.Error("the cuts missed some kind of work")
	}
}
