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

// blackout cuts the power of one store after another, and counts what it hit.
type blackout struct {
	// odds is the number of writes for each cut, and wanted the number of cuts.
	odds, wanted    int
	cuts, compacted int
	// during counts the cuts by the work, and outcomes by what became of a batch or an erasure.
	during, outcomes map[string]int
}

func newBlackout(wanted, odds int) *blackout {
	return &blackout{wanted: wanted, odds: odds, during: map[string]int{}, outcomes: map[string]int{}}
}

// strike runs steps, and checks what cuts among their writes would have left. It returns
// the last of those, or nil.
func (b *blackout) strike(o *ordeal, steps []step, life int) (survivor *ordeal) {
	var left []*ordeal
	chance := seeded(2*life + 1)
	o.onWrite = func(op errorfs.Op) error {
		if isCompaction(op) {
			b.compacted++
		}
		if b.cuts < b.wanted && chance.IntN(b.odds) == 0 {
			percent := []int{0, 0, 30, 70, 100}[chance.IntN(5)]
			left = append(left, o.afterCut(percent, chance))
			b.cuts++
		}
		return nil
	}
	for _, s := range append(steps, closing) {
		check(o.t, o.do(s))
	}
	for _, survivor = range left {
		doing, before := survivor.doing, survivor.promise
		if err := survivor.survive(chance); err != nil {
			o.t.Fatalf("life %d, a cut during %s: %v", life, doing, err)
		}
		b.during[doing]++
		switch {
		case before.appending == nil && before.erasing == nil:
		case len(survivor.promise.events) > len(before.events)+2: // Surviving adds two events.
			b.outcomes[doing+" done"]++
		default:
			b.outcomes[doing+" undone"]++
		}
	}
	return survivor
}

func (b *blackout) report(t *testing.T) {
	t.Logf("%d power cuts, during %v; what was under way: %v; %d tables were compacted", b.cuts, b.during, b.outcomes, b.compacted)
	if len(b.during) < share(2, 5) || len(b.outcomes) < share(1, 4) {
		t.Error("the cuts missed some kind of work")
	}
}

func TestAPowerCutLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	dir, b := ordealDir(t), newBlackout(share(40, 1000), share(25, 8))
	var survivor *ordeal
	for life := 0; b.cuts < b.wanted || life < 2; life++ {
		random := seeded(2 * life)
		o, steps := newOrdeal(t, dir), mixedWork(random)
		switch {
		case life%8 == 1:
			steps = shortLives(random, 20)
		case life%16 == 4:
			steps = heavyWork(random)
		case life%4 == 3 && survivor != nil:
			o = survivor // One power cut follows another.
		}
		survivor = b.strike(o, steps, life)
	}
	b.report(t)
	if b.compacted == 0 {
		t.Error("nothing was compacted")
	}
}

func TestAPowerCutLosesNoSessionOrRevision(t *testing.T) {
	t.Parallel()
	dir, b := ordealDir(t), newBlackout(share(10, 300), share(40, 8))
	for life := 0; b.cuts < b.wanted; life++ {
		b.strike(newProductOrdeal(t, dir), agentsWork(seeded(2*life)), life)
	}
	b.report(t)
}

func TestAPowerCutLosesNothingOfAnUpgrade(t *testing.T) {
	t.Parallel()
	dir, b := ordealDir(t), newBlackout(share(6, 120), share(30, 5))
	for life := 0; b.cuts < b.wanted; life++ {
		sessions := []int{1, 50}[life%2]
		b.strike(newUpgradeOrdeal(t, dir), upgradeWork(seeded(2*life), sessions), life)
	}
	b.report(t)
}
